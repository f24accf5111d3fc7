"""What the client hands back: an answer, or the gap that names why there is none."""

from typing import NamedTuple

from pipelines.formats.shapes import Json, load_json
from pipelines.observations import Exchange
from pipelines.package.observations import GapError
from pipelines.package.signed_urls import shown_url
from pipelines.urls import origin_of

_REFUSALS = {"excluded": "--exclude names it", "address_refused": "it is not public, and no --allow-net covers it"}


class Response(NamedTuple):
    url: str
    """After redirects."""
    status: int
    headers: dict[str, str]
    body: bytes

    def require_ok(self) -> "Response":
        if not 200 <= self.status < 300:
            code = {401: "denied", 403: "denied", 404: "not_found", 410: "not_found"}.get(self.status, "bad_answer")
            raise GapError(code, f"{shown_url(self.url)} answered {self.status}.")
        return self

    def json(self) -> Json:
        """The object in a 2xx answer."""
        if isinstance(content := load_json(self.require_ok().body), dict):
            return content
        raise GapError("bad_answer", f"{shown_url(self.url)} did not answer with a JSON object.")


def failure(exchange: Exchange, cap: int) -> GapError:
    if exchange.error in _REFUSALS:
        return GapError(exchange.error, f"{origin_of(exchange.url)} was not asked: {_REFUSALS[exchange.error]}.")
    if exchange.status == 429 or exchange.error == "retry_after":
        return GapError("rate_limited", f"{origin_of(exchange.url)} limits the rate of our requests.")
    if exchange.error:
        return GapError("unreachable", f"{exchange.url} gave no whole answer ({exchange.error}).")
    if (exchange.status or 0) >= 500:
        return GapError("server_error", f"{exchange.url} answered {exchange.status}.")
    return GapError("too_large", f"{exchange.url} is over {cap // 2**20} MiB.")
