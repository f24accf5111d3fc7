"""Takes an endpoint through the steps of a scan: discovery, the handshake, the lists, and closing the session."""

import logging
import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from crawler.endpoint.history import EndpointHistory
from crawler.endpoint.settings import Credentials
from crawler.engine.resolver import is_out_of_resources
from crawler.engine.settings import Limits
from crawler.mcp.http import SSE, HttpConnection
from crawler.mcp.http_client import McpClient
from crawler.mcp.http_failures import failure_in
from crawler.mcp.inbox import EVENT_STREAM
from crawler.mcp.session import EndlessPagingError, Session, SessionLimits
from crawler.package.job import Services
from crawler.package.judge import observe_judge
from crawler.package.sandbox.redaction import Redactor, quoted
from crawler.package.source import ask_repository
from pipelines.endpoint import documents
from pipelines.endpoint.reading import is_server
from pipelines.endpoint.remotes import owns_host
from pipelines.endpoint.targets import PLACEHOLDER, Endpoint, is_same_url
from pipelines.formats.shapes import Json, load_json, mapping, text
from pipelines.mcp.captures import DISCOVER, failed_capture, read_capture
from pipelines.mcp.steps import gap_of
from pipelines.mcp.surface import surface_of
from pipelines.observations import REDACTED, GapError
from pipelines.package.signed_urls import shown_url
from pipelines.urls import origin_of, path_of
from warehouse.errors import UsageError
from warehouse.gaps import TEMPORARY_GAPS

FOREIGN_ORIGIN = "https://foreign-origin.invalid"
UNKNOWN_METHOD = "sweepmark/no-such-method"
_SESSION = re.compile(r"([?&]session\w{0,3}=)[^&]*", re.IGNORECASE)
_DOCUMENT_CAP = 256 * 1024
# The session's time limits would count the wait for a turn at a busy host. They are set so high that only the client's
# limits apply, which leave that wait out.
_A_DAY = 86_400
_LIMITS = SessionLimits(_A_DAY, _A_DAY, _A_DAY, pages=40, further_pages=8)
_DOCUMENT_REQUESTS = 12
# These gaps mean that a client would find no document, so they do not count as a failure to read one.
_ABSENT = ("needs_login", "needs_payment", "no_such_host", "address_refused", "private_redirect", "redirect_failed")

logger = logging.getLogger(__name__)


class EndpointScan:
    def __init__(self, client: McpClient, limits: Limits, listing: Json, credentials: Credentials) -> None:
        self.seen: dict[str, Json] = {"listing": listing}
        """The observation of each step. A step that fails stores its gap, and the other steps go on."""
        self.redact = Redactor(credentials.secrets)
        self._hops: list[str] = []
        self._client, self._limits, self._listing, self._credentials = client, limits, listing, credentials

    async def observe(self, endpoint: Endpoint, services: Services, history: EndpointHistory, at: datetime) -> None:
        listing, url = self._listing, self._credentials.url or endpoint.url
        if url is None:
            detail = f"Its URL needs a value for {quoted(', '.join(PLACEHOLDER.findall(endpoint.id)))}."
            self.seen["capture"] = failed_capture(GapError("needs_configuration", detail))
            return
        await self._step("access", partial(self._access, url))
        if "capture" not in self.seen:
            self.seen["capture"] = failed_capture(GapError(self.seen["access"]["gap"]))
        if "connection" not in self.seen:
            return
        self._client.allow(_DOCUMENT_REQUESTS, 2 * self._limits.request_seconds)
        hops = self._hops
        await self._step("resource", partial(self._resource, hops[-1]))
        await self._step("issuer", partial(self._issuer, hops[-1]))
        is_card = partial(documents.is_card_for, hops)
        await self._step("card", partial(self._document, "card", documents.card_urls(hops[-1]), is_card))
        is_unproven = listing["server"] and not owns_host(listing["server"], listing["host"])
        await self._step(
            "repository", partial(ask_repository, services, listing["repository"] if is_unproven else None)
        )
        if not gap_of(capture := self.seen["capture"]):
            earlier, asked = history.earlier(endpoint.id, at, with_credentials=bool(self._credentials))
            await self._step("baseline", partial(self._baseline, earlier))
            await self._step("history", partial(self._history, url, earlier, asked))
            await self._step("judge", partial(observe_judge, services, read_capture(capture)))

    def shown(self, url: str) -> str:
        """Returns the URL with its secrets and session ids redacted, so that it can be stored."""
        return origin_of(url) + str(self.redact(_SESSION.sub(rf"\1{REDACTED}", shown_url(path_of(url)))))

    async def _step(self, name: str, observe: Callable[[], Awaitable[Json]]) -> None:
        first = len(self._client.exchanges)
        try:
            observation = await observe()
        except GapError as error:
            observation = GapError(error.code, self.redact(error.detail)).observation()
        except Exception as error:
            # An error such as a full disk says nothing about the endpoint, and must stop the sweep.
            if is_out_of_resources(error) or isinstance(error, UsageError):
                raise
            logger.warning(
                "The %s of %s raised an internal error", name, self._listing["host"], exc_info=not self._credentials
            )
            observation = GapError("internal_error", type(error).__name__).observation()
        self.seen[name] = {"requests": list(range(first, len(self._client.exchanges)))} | observation

    async def _access(self, url: str) -> Json:
        """Lists the tools without credentials, to learn whether any are needed. If the user gave credentials, it lists
        the tools again with them.
        """
        given = self._credentials
        public_url = _without(given.url_secrets, url)
        anonymous, challenge = await self._capture(public_url, {}, is_last=not given)
        capture, gap = anonymous, gap_of(anonymous)
        if given:
            self._client.allow(self._limits.requests_per_site, self._limits.scan_seconds)
            capture, _ = await self._capture(url, given.headers, is_last=True)
        self.seen["capture"] = capture
        # If the tools are listed only with credentials, the server needs a login, however it words its refusal.
        is_guarded = gap in ("not_mcp", "forbidden", "handshake_refused", "list_failed") and not gap_of(capture)
        if gap and gap != "needs_login" and not is_guarded:
            raise GapError(gap)
        # Later scans look for this step. It is not stored if removing a secret changed the path, since the answer of
        # another path says nothing about this one.
        if gap and is_same_url(public_url, url):
            self.seen["challenge"] = {"header": self.redact(challenge)}
        tools = {"tools": read_capture(anonymous).tools} if given and not gap else {}
        return {
            "asks_login": bool(gap),
            "challenge": self.redact(challenge),
            "requests": anonymous["requests"],
            **tools,
        }

    def _connect(self, url: str, credentials: dict[str, str]) -> HttpConnection:
        # A server may echo a credential, so a scan with credentials stores no bodies, only redacted observations.
        return HttpConnection(self._client, url, self._listing["headers"], credentials, keep=not self._credentials)

    async def _capture(self, url: str, credentials: dict[str, str], *, is_last: bool) -> tuple[Json, str]:
        """Runs one session. Returns its observation and the server's WWW-Authenticate header."""
        connection, first = self._connect(url, credentials), len(self._client.exchanges)
        session, problem = Session(connection, _LIMITS), None
        try:
            try:
                await session.list_all(discover=True)
            except GapError as error:
                problem = self._explained(error, session).as_problem()
            challenge = connection.latest.headers.get("www-authenticate", "") if connection.latest else ""
            capture = session.observation(problem, self.redact) | {
                "transport": connection.transport,
                "has_sessions": connection.has_session,
                "requests": list(range(first, len(self._client.exchanges))),
            }
            if is_last and is_server(capture):
                self._hops = connection.hops
                self.seen["connection"] = {"hops": list(map(self.shown, connection.hops))}
                await self._step("origin", partial(_ask_from_foreign_origin, connection, session))
                if not problem:
                    await self._step("conformance", partial(_conformance, connection, session))
        finally:
            await connection.close()
        return capture, challenge

    def _explained(self, error: GapError, session: Session) -> GapError:
        code, detail = "endless_paging" if isinstance(error, EndlessPagingError) else error.code, error.detail
        if code in ("handshake_refused", "list_failed") and session.refusal:
            detail += f" It said: {quoted(self.redact(session.refusal))}"
        if code == "needs_login" and self._credentials:
            detail += " It did not accept the credentials that were given."
        given = {name.lower() for name in self._credentials.headers}
        lacking = [name for name in self._listing["lacking"] if name.lower() not in given]
        if lacking and code in ("not_mcp", "handshake_refused", "list_failed"):
            code, detail = "needs_configuration", f"It requires the headers {quoted(', '.join(lacking))}. {detail}"
        return GapError(code, self.redact(detail).strip())

    async def _document(self, probe: str, urls: list[str], is_it: Callable[[Json, str], bool]) -> Json:
        """Returns the first document at these URLs that `is_it` accepts. The document counts as absent only if every
        URL answered.
        """
        unread = None
        for url in urls:
            response = await self._client.get(
                url,
                probe,
                headers={"Accept": "application/json, */*;q=0.8"},
                cap=_DOCUMENT_CAP,
                keep=not self._credentials,
                on_chunk=lambda exchange, _: exchange.media_type == EVENT_STREAM,
            )
            document = mapping(load_json(response.body)) if response.status == 200 else {}
            if document and is_it(document, url):
                return {"url": self.shown(url), "document": self.redact(document)}
            failure = failure_in(response)
            if not failure and response.exchanges[-1].truncated and response.body.lstrip().startswith(b"{"):
                failure = GapError("truncated")
            unread = unread or (failure if failure and failure.code not in _ABSENT else None)
        if unread:
            raise unread
        return {"url": None}

    async def _resource(self, url: str) -> Json:
        if gap := gap_of(access := self.seen["access"]):
            raise GapError(gap)
        urls = documents.resource_urls(url, access["challenge"]) if access["asks_login"] else []
        return await self._document("resource", urls, lambda found, _: documents.is_resource_metadata(found))

    async def _issuer(self, url: str) -> Json:
        """A server of revision 2025-03-26 has no resource metadata, and is its own authorization server."""
        if gap := gap_of(resource := self.seen["resource"]):
            raise GapError(gap)
        named = documents.issuer_named(resource.get("document", {}))
        urls = documents.issuer_urls(named or origin_of(url)) if self.seen["access"]["asks_login"] else []
        found = await self._document("issuer", urls, lambda found, _: documents.is_issuer_metadata(found))
        return found | {"issuer": named or origin_of(url), "was_named": named is not None}

    async def _baseline(self, earlier: Json | None) -> Json:
        if earlier is None:
            raise GapError("no_baseline")
        capture = read_capture(earlier)
        version = text(capture.server_info.get("version"))[:200] or "unknown"
        about = {"scan_id": earlier["scan_id"], "version": version, "captured_at": earlier["observed_at"].isoformat()}
        return about | {key: self.redact(value) for key, value in surface_of(capture).items()}

    async def _history(self, url: str, earlier: Json | None, asked_login: bool) -> Json:
        if earlier is None and not asked_login:
            raise GapError("no_baseline")
        was = earlier["transport"] if earlier else None
        # Streamable HTTP is tried first, so HTTP+SSE may still be served beside it.
        is_kept = was in (None, self.seen["capture"]["transport"]) or (was == SSE and await self._serves_sse(url))
        return {"asked_login": asked_login, "lost_transport": None if is_kept else was}

    async def _serves_sse(self, url: str) -> bool:
        try:
            return await self._connect(url, self._credentials.headers).serves_sse()
        except GapError as error:
            if error.code in TEMPORARY_GAPS:
                raise
            return False


def _without(secrets: tuple[str, ...], url: str) -> str:
    """Returns the URL without its secrets, as a client that does not know them would request it."""
    for secret in secrets:
        url = re.sub(rf"(?<=[?&;])[^=&;]+={re.escape(secret)}(?:[&;]|$)", "", url).rstrip("?&;")
        url = re.sub(rf"(?<=[^/]/){re.escape(secret)}(?=[/?]|$)", "anonymous", url)
    return url


async def _ask_from_foreign_origin(connection: HttpConnection, session: Session) -> Json:
    """Sends a harmless request with a foreign Origin header. If the handshake failed, it repeats the handshake."""
    method = DISCOVER if session.handshake == DISCOVER else "ping"
    message = {"method": method, "params": session.params} if session.handshake else connection.latest_message
    response = await connection.post(message | {"id": "foreign-origin"}, {"Origin": FOREIGN_ORIGIN})
    if (failure := failure_in(response)) and failure.code not in ("needs_login", "forbidden"):
        raise failure
    return {
        "status": response.exchanges[-1].status,
        "usual_status": None if session.handshake or not connection.latest else connection.latest.status,
        "allows_origin": response.headers.get("access-control-allow-origin") == FOREIGN_ORIGIN,
        "allows_credentials": response.headers.get("access-control-allow-credentials") == "true",
    }


async def _conformance(connection: HttpConnection, session: Session) -> Json:
    """Checks how the server uses the protocol. If a list failed for a temporary reason, this step takes the same gap,
    so that a sweep tries the endpoint again.
    """
    if gap := next((each for each in connection.gaps if each in TEMPORARY_GAPS), None):
        raise GapError(gap)
    try:
        answer = await connection.ask(UNKNOWN_METHOD, session.params)
        is_refused = isinstance(mapping(answer.get("error")).get("code"), int)
    except GapError as error:
        if error.code not in ("endless_stream", "server_error", "needs_login", "forbidden"):
            raise
        is_refused = isinstance(mapping(connection.latest_answer.get("error")).get("code"), int)
    defects = connection.defects | ({"paging"} if session.looping else set())
    return {"defects": sorted(defects | (set() if is_refused else {"unknown_method"}))}
