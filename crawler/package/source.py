"""Whether a package's source repository is public, and where its security policy is."""

from crawler.package.job import Job, Services
from pipelines.formats.shapes import looks_like_html
from pipelines.observations import GapError
from pipelines.package.observations import Observation
from pipelines.package.repositories import GITHUB, GITLAB, repository_url
from pipelines.urls import origin_of, path_of

_GITHUB_FILES = "https://raw.githubusercontent.com"
_POLICY_FOLDERS = {GITHUB: ("", ".github/", "docs/"), GITLAB: ("", ".gitlab/", "docs/")}
_GIT_ANSWER = "application/x-git-upload-pack-advertisement"
_NOT_THERE = (401, 404, 410, 451)


def _server(job: Job | Services, repository: str) -> str | None:
    address = {GITHUB: job.settings.github_url, GITLAB: job.settings.gitlab_url}.get(origin_of(repository))
    return address and address.rstrip("/")


def _unavailable(error: GapError) -> GapError:
    return error if error.code in ("address_refused", "excluded") else GapError("repository_unavailable", error.detail)


async def observe_repository(job: Job) -> Observation:
    return await ask_repository(job, job.release["repository"])


async def ask_repository(job: Job | Services, declared: str | None) -> Observation:
    """Asks as an anonymous `git clone` would. That works on every host, and a catch-all page cannot pass
    for an answer.
    """
    if (repository := repository_url(declared)) is None:
        return {"url": None, "is_public": False if declared else None}
    server = _server(job, repository)
    clone_url = f"{server}{path_of(repository)}.git" if server else repository
    try:
        response = await job.client.get(
            f"{clone_url}/info/refs?service=git-upload-pack",
            "repository",
            server=server,
            headers={"Git-Protocol": "version=2"},
            keep=False,
        )
        if response.status not in _NOT_THERE:
            response.require_ok()
    except GapError as error:
        raise _unavailable(error) from None
    return {"url": repository, "is_public": response.headers.get("content-type", "").startswith(_GIT_ANSWER)}


async def observe_policy(job: Job, repository: str) -> Observation:
    if (server := _server(job, repository)) is None:
        raise GapError("unsupported_forge")
    forge, path = origin_of(repository), path_of(repository)
    # GitHub applies the policy in an owner's .github repository to each repository that has none of its own.
    paths = (path, f"{path.rpartition('/')[0]}/.github") if forge == GITHUB else (path,)
    marker = "" if forge == GITHUB else "/-"
    for owner, file in ((each, f"{folder}SECURITY.md") for each in paths for folder in _POLICY_FOLDERS[forge]):
        host, raw = (_GITHUB_FILES, "") if server == GITHUB else (server, f"{marker}/raw")
        try:
            response = await job.client.get(f"{host}{owner}{raw}/HEAD/{file}", "policy", server=host)
            if (
                response.status not in _NOT_THERE
                and response.require_ok().body.strip()
                and not looks_like_html(response.body)
            ):
                return {"url": f"{forge}{owner}{marker}/blob/HEAD/{file}"}
        except GapError as error:
            raise _unavailable(error) from None
    return {"url": None}
