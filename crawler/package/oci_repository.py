"""Reads one repository of an OCI registry by the distribution protocol, and checks every digest."""

import asyncio
import hashlib
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

from crawler.engine.client import HttpResponse
from crawler.package.client import basic_login
from crawler.package.job import Job
from pipelines.formats.shapes import Json, load_json, mapping, mappings, text
from pipelines.observations import GapError
from pipelines.urls import normal_url, origin_of, without_credentials

_MANIFEST_TYPES = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
)
_DOCKER_HUB = ("docker.io", "index.docker.io")
_MANIFEST_CAP = 4 * 2**20
_ERROR_CAP = 2**16
_MAX_REFERRER_PAGES = 10
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}")


class ImageManifest(NamedTuple):
    digest: str
    content: Json


def digest_of(descriptor: Json) -> str:
    if not _DIGEST.fullmatch(digest := text(descriptor.get("digest"))):
        raise GapError("archive_unreadable", "The image has a descriptor without a valid digest.")
    return digest


def size_of(descriptor: Json) -> int:
    if not isinstance(size := descriptor.get("size"), int) or size < 0:
        raise GapError("archive_unreadable", "The image has a descriptor without a valid size.")
    return size


class Repository:
    """The pull token is kept only in this object, and is never stored."""

    def __init__(self, job: Job) -> None:
        host, _, self._name = job.target.name.partition("/")
        configured = job.settings.oci_registry
        is_served = configured and (
            host in _DOCKER_HUB or host == urlsplit(without_credentials(configured)).netloc.lower()
        )
        self._server = configured if is_served else None
        public = "https://registry-1.docker.io" if host in _DOCKER_HUB else f"https://{host}"
        self._api = without_credentials(self._server or public).rstrip("/").removesuffix("/v2") + "/v2/"
        self._client = job.client
        self._authorization: dict[str, str] = {}

    def url(self, kind: str, reference: str) -> str:
        return f"{self._api}{self._name}/{kind}/{reference}"

    async def manifest(self, reference: str) -> ImageManifest:
        """Fetches a manifest by tag or by digest."""
        answer = (await self._get(self.url("manifests", reference))).require_ok()
        declared = reference if ":" in reference else answer.headers.get("docker-content-digest", "")
        algorithm = "sha512" if declared.startswith("sha512:") else "sha256"
        digest = f"{algorithm}:{hashlib.new(algorithm, answer.body).hexdigest()}"
        content = answer.json()
        # The digest of a manifest in Docker's first schema leaves out its signatures.
        if declared and declared != digest and not (content.get("schemaVersion") == 1 and declared != reference):
            raise GapError("digest_mismatch", f"The manifest is {digest}, not the declared {declared}.")
        return ImageManifest(digest, content)

    async def tagged(self, tag: str) -> Json:
        """Fetches the manifest with this tag. The result is empty if there is no such tag."""
        try:
            return (await self.manifest(tag)).content
        except GapError as error:
            if error.code != "not_found":
                raise
            return {}

    async def referrers(self, digest: str) -> list[Json]:
        answer = await self._get(self.url("referrers", digest))
        if 400 <= answer.status < 500:
            return mappings((await self.tagged(digest.replace(":", "-")[:71])).get("manifests"))
        found = mappings(answer.json().get("manifests"))
        for _ in range(_MAX_REFERRER_PAGES):
            if not (following := re.search(r'<([^<>]*)>\s*;\s*rel="?next', answer.headers.get("link", ""))):
                return found
            if not (url := urljoin(answer.url, following[1])).startswith(self._api):
                raise GapError("bad_answer", "The next page of referrers is on another server.")
            answer = await self._get(url)
            found += mappings(answer.json().get("manifests"))
        raise GapError("too_large", f"The image has over {_MAX_REFERRER_PAGES} pages of referrers.")

    async def blob(self, descriptor: Json, cap: int) -> Path:
        """Downloads a blob into the cache, unless it is there already."""
        digest, size = digest_of(descriptor), size_of(descriptor)
        if size > cap:
            raise GapError("too_large", f"{digest} is over {cap // 2**20} MiB.")
        try:
            return await self._download(digest, size)
        except GapError as error:
            # A token may run out between two layers.
            if error.code != "denied" or not await self._authorize(await self._ask(self._api, {})):
                raise
        return await self._download(digest, size)

    async def document(self, descriptor: Json, cap: int) -> Json:
        """Fetches a blob as a JSON object. The result is empty if the blob is anything else."""
        path = await self.blob(descriptor, cap)
        return mapping(await asyncio.to_thread(lambda: load_json(path.read_bytes())))

    async def _download(self, digest: str, size: int) -> Path:
        try:
            blob = await self._client.download(
                self.url("blobs", digest),
                "image-blob",
                digest=digest,
                server=self._server,
                credentials=self._authorization,
                cap=max(size, _ERROR_CAP),
            )
        except GapError as error:
            if error.code == "too_large":
                raise GapError("digest_mismatch", f"{digest} is longer than its declared size.") from None
            raise
        return blob.path

    async def _get(self, url: str) -> HttpResponse:
        answer = await self._ask(url, self._authorization)
        return await self._ask(url, self._authorization) if await self._authorize(answer) else answer

    async def _ask(self, url: str, authorization: dict[str, str]) -> HttpResponse:
        headers = {"Accept": ", ".join(_MANIFEST_TYPES)}
        return await self._client.get(
            url, "image-manifest", server=self._server, headers=headers, credentials=authorization, cap=_MANIFEST_CAP
        )

    async def _authorize(self, answer: HttpResponse) -> bool:
        """Gets a token to pull with, if the answer asks for one."""
        scheme, _, listed = answer.headers.get("www-authenticate", "").partition(" ")
        if answer.status != 401 or scheme.lower() != "bearer":
            return False
        challenge = parse_keqv_list([item for item in parse_http_list(listed) if re.match(r"\w+=.", item)])
        if not (realm := challenge.get("realm")):
            return False
        asked = {"service": challenge.get("service"), "scope": f"repository:{self._name}:pull"}
        url = f"{realm}{'&' if '?' in realm else '?'}{urlencode({k: v for k, v in asked.items() if v})}"
        login = self._login_for(answer.url, realm)
        reply = await self._client.get(
            url, "image-token", server=self._server, credentials=login, cap=_ERROR_CAP, keep=False
        )
        granted = reply.json()
        if not re.fullmatch(r"[!-~]+", token := text(granted.get("token")) or text(granted.get("access_token"))):
            raise GapError("denied", "The registry's token service gave no token.")
        self._authorization = {"Authorization": f"Bearer {token}"}
        return True

    def _login_for(self, challenger: str, realm: str) -> dict[str, str]:
        """Sends the login only to the token service that the configured registry names, and never from HTTPS down to
        HTTP.
        """
        own = origin_of(normal_url(self._api) or "")
        is_downgraded = own.startswith("https:") and not realm.lower().startswith("https:")
        return basic_login(self._server) if origin_of(challenger) == own and not is_downgraded else {}
