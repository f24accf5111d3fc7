"""What the status of an answer, and a wall in its body, say about whether it can be used."""

from pipelines.formats.signatures import has_wall_header
from pipelines.formats.walls import wall_in
from pipelines.observations import NOT_FOUND, Exchange
from pipelines.site.responses import ExchangeLog

_REFUSALS = (401, 402, 403, 406, 407, 451)
_BY_STATUS = {408: "timeout", 425: "timeout", 429: "rate_limited"}


def gap_in(log: ExchangeLog, exchange: Exchange) -> str | None:
    # A true 404 may say anything.
    return gap_by_status(exchange, None if exchange.status in NOT_FOUND else log.parse(exchange, wall_in))


def gap_by_status(exchange: Exchange, wall: str | None) -> str | None:
    status = exchange.status or 0
    if has_wall_header(exchange.headers) or wall == "challenge":
        return "challenge"
    if 200 <= status < 300:
        return "challenge" if wall or (status == 202 and not exchange.body_bytes) else None
    if status < 400:
        return "redirect_failed"
    if 500 <= status < 600:
        return "server_error"
    # Statuses past 599, such as 999, are made up for bots.
    return _BY_STATUS.get(status, "forbidden" if wall or status in _REFUSALS or status >= 600 else None)
