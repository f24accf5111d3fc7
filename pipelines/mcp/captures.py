"""What a server said, read from the stored exchange."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from pipelines.formats.shapes import Json, items, mapping, text
from pipelines.mcp.tool_effects import Effects, effects_of
from pipelines.observations import GapError

DISCOVER, INITIALIZE = "server/discover", "initialize"
LISTS = {
    "tools/list": ("tools", "tools"),
    "prompts/list": ("prompts", "prompts"),
    "resources/list": ("resources", "resources"),
    "resources/templates/list": ("resources", "resourceTemplates"),
}
"""For each method, the capability that declares it and the member that holds its items."""


@dataclass(frozen=True)
class Burst:
    requests: int
    errors: int
    """Requests that got an error, or no answer in time."""
    latencies_ms: list[float]
    """Of the others."""


@dataclass(frozen=True)
class Capture:
    """Tools, prompts and resources are as the server sent them, so a member may be missing or of any type."""

    problem: GapError | None = None
    """If there is one, the lists are not whole."""
    handshake: str | None = None
    revision: str | None = None
    server_info: Json = field(default_factory=dict)
    capabilities: Json = field(default_factory=dict)
    instructions: str = ""
    tools: list[Json] = field(default_factory=list)
    prompts: list[Json] = field(default_factory=list)
    resources: list[Json] = field(default_factory=list)
    resource_templates: list[Json] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """The methods for prompts or resources whose lists are not whole."""
    junk_lines: int = 0
    """Lines on stdout that were not JSON-RPC."""
    burst: Burst | None = None

    @cached_property
    def tools_with_effects(self) -> list[tuple[Json, Effects]]:
        return [(tool, effects_of(tool)) for tool in self.tools]


def failed_capture(problem: GapError) -> Json:
    """The observation of a server that never ran."""
    return {"problem": problem.as_problem()}


def read_capture(observation: Json) -> Capture:
    greeting = mapping(observation.get("greeting"))
    modern_info = mapping(greeting.get("_meta")).get("io.modelcontextprotocol/serverInfo")

    def listed(method: str) -> list[Json]:
        """An entry that is not an object counts as an empty one, since clients still have to handle it."""
        pages = observation.get("pages", {}).get(method, [])
        return [mapping(item) for page in pages for item in items(page.get(LISTS[method][1]))]

    return Capture(
        problem=GapError(**observation["problem"]) if observation.get("problem") else None,
        handshake=observation.get("handshake"),
        revision=observation.get("revision"),
        server_info=mapping(greeting.get("serverInfo") or modern_info),
        capabilities=mapping(greeting.get("capabilities")),
        instructions=text(greeting.get("instructions")),
        tools=listed("tools/list"),
        prompts=listed("prompts/list"),
        resources=listed("resources/list"),
        resource_templates=listed("resources/templates/list"),
        unlisted=observation.get("unlisted", []),
        junk_lines=observation.get("junk_lines", 0),
        burst=Burst(**observation["burst"]) if observation.get("burst") else None,
    )


def capture_facts(capture: Capture) -> Json:
    problem = capture.problem.detail if capture.problem else None
    return {"handshake": capture.handshake, "revision": capture.revision, "problem": problem}


def load_facts(burst: Burst) -> Json:
    return {
        "requests": burst.requests,
        "errors": burst.errors,
        "median_ms": median(burst.latencies_ms) if burst.latencies_ms else None,
        "max_ms": max(burst.latencies_ms, default=None),
    }
