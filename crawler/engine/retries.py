"""When a failed request is sent again, and how Retry-After is obeyed."""

import asyncio
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from crawler.engine.pacing import OriginGate
from crawler.engine.settings import Limits
from pipelines.observations import Exchange
from pipelines.urls import origin_of

_MOST_SCAN_TRIES = 3
_LONGEST_SERVICE_PAUSE = 60
_TEMPORARY_ERRORS = ("timeout", "cut_short", "connection_error", "connection_refused")


class ScanRetries:
    """For a target's own server, whose failures are findings. It retries only when asked to or after a lost socket."""

    def __init__(self, limits: Limits) -> None:
        self._default_pause = limits.rate_limit_pause_seconds or None
        self._pause_left = limits.retry_after_seconds
        self._answered: set[str] = set()

    def obey(self, exchange: Exchange, gate: OriginGate) -> None:
        """Pauses the origin if the response asks for that."""
        if exchange.status is not None:
            self._answered.add(origin_of(exchange.url))
        if (pause := self._pause_asked(exchange)) is not None:
            self._pause_left -= gate.pause(pause)
            gate.closed |= self._pause_left < 0
            gate.is_slowed = True

    def wait(self, exchange: Exchange, tries: int) -> float | None:
        """The seconds to wait before the next try, beyond the origin's pause. None if there is to be no next try."""
        # A server may close a kept-alive connection just as we reuse it.
        was_dropped = tries == 1 and exchange.error == "connection_error" and origin_of(exchange.url) in self._answered
        return 0 if tries < _MOST_SCAN_TRIES and (was_dropped or self._pause_asked(exchange) is not None) else None

    def _pause_asked(self, exchange: Exchange) -> float | None:
        pause = retry_after_seconds(exchange.headers) if exchange.status in (429, 503) else None
        return self._default_pause if pause is None and exchange.status == 429 else pause


class ServiceRetries:
    """For a service that many scans depend on, such as a registry. It retries every temporary failure."""

    def __init__(self, waits: tuple[float, ...]) -> None:
        self._waits = waits

    def obey(self, exchange: Exchange, gate: OriginGate) -> None:
        pause = exchange.is_busy and retry_after_seconds(exchange.headers)
        if pause and pause > _LONGEST_SERVICE_PAUSE:
            gate.closed = True
            asyncio.get_running_loop().call_later(min(pause, 3600), setattr, gate, "closed", False)
        elif pause:
            gate.pause(pause)

    def wait(self, exchange: Exchange, tries: int) -> float | None:
        if tries > len(self._waits) or not (exchange.is_busy or exchange.error in _TEMPORARY_ERRORS):
            return None
        return 0 if exchange.is_busy and retry_after_seconds(exchange.headers) is not None else self._waits[tries - 1]


def retry_after_seconds(headers: dict[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    try:
        if value.isdecimal():
            return float(value)
        # The server's own Date cancels any difference between its clock and ours.
        now = parsedate_to_datetime(headers["date"]) if "date" in headers else datetime.now(UTC)
        return max(0.0, (parsedate_to_datetime(value).replace(tzinfo=UTC) - now.replace(tzinfo=UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None
