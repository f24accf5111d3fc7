"""Asks a model on any OpenAI-compatible server about a captured schema."""

import hashlib
import json
from contextlib import suppress

from yarl import URL

from crawler.package.job import Job, Services
from pipelines.formats.shapes import Json, load_json, mapping, mappings, text
from pipelines.mcp.captures import Capture
from pipelines.mcp.judging import OPTIONS, judge_facts, judge_messages
from pipelines.observations import GapError
from pipelines.package.observations import Observation
from warehouse.files import create_exclusively

_SECONDS = 300
_ANSWER_CAP = 2**20
_PATH = "/chat/completions"


async def observe_judge(job: Job | Services, capture: Capture) -> Observation:
    """Asks the judge. Valid answers are cached, so a model sees each schema only once for each prompt."""
    address, model = job.settings.judge_url, job.settings.judge_model
    if not address:
        raise GapError("no_judge")
    if not capture.tools:
        return {"model": model}
    question = {"model": model, "messages": judge_messages(capture)}
    digest = hashlib.sha256(json.dumps(question).encode()).hexdigest()
    kept = job.cache / "judge" / f"{digest}.json"
    with suppress(FileNotFoundError):
        if observation := mapping(load_json(kept.read_bytes())):
            return observation
    try:
        answer = await _ask(job, address, question)
    except GapError as error:
        raise GapError("judge_unavailable", error.detail) from None
    observation = {"model": model, "question_sha256": digest, "answer": answer}
    with suppress(GapError):
        judge_facts(observation)
        create_exclusively(kept, json.dumps(observation))
    return observation


async def _ask(job: Job | Services, address: str, question: Json) -> str:
    base, key = URL(address), job.settings.judge_key
    url = base.with_path((base.path.rstrip("/") or "/v1").removesuffix(_PATH) + _PATH, keep_query=True)
    login = {"Authorization": f"Bearer {key}"} if key else {}
    # Retry without options, since servers differ in what they accept and reasoning models refuse a temperature.
    for content in (question | OPTIONS, question):
        # An error response can repeat the API key, so only the model's own words are stored.
        reply = await job.client.post(
            str(url), "judge", content, server=address, credentials=login, cap=_ANSWER_CAP, keep=False, seconds=_SECONDS
        )
        if reply.status not in (400, 422):
            break
    choice = next(iter(mappings(reply.json().get("choices"))), {})
    return text(mapping(choice.get("message")).get("content"))
