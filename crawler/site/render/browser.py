"""Keeps a browser's processes within their time and memory, whatever a page does."""

import asyncio
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from crawler.engine.process import kill_tree, resident_bytes
from warehouse.errors import UsageError

MEMORY_CAP_BYTES = 3 * 2**30
_LAUNCH_SECONDS = 180
_PAGES_PER_LAUNCH = 200
_WATCH_SECONDS = 0.2


class Browser:
    """Shows one page at a time, so that a page which passes a limit affects no other page."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._cleanup = ExitStack()
        self._pages = 0
        self._reader = ThreadPoolExecutor(1)

    async def launch(self) -> None:
        scratch = self._cleanup.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        self._process = self._cleanup.enter_context(
            Popen(
                [sys.executable, "-P", "-m", "crawler.site.render.driver", _find_chromium()],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=os.environ | {"TMPDIR": scratch, "XDG_CONFIG_HOME": scratch, "XDG_CACHE_HOME": scratch},
                # Ctrl-C must not reach it, or the page that it was showing would be stored as a failure.
                start_new_session=True,
            )
        )
        self._cleanup.callback(kill_tree, self._process.pid)
        answer = await self._answer(_LAUNCH_SECONDS)
        if answer["state"] != "left_page":
            self.close()
            cause = answer.get("cause", answer["state"])
            raise UsageError(f"Chromium did not start ({cause}); check that `chromium --headless` runs for this user.")

    async def show(self, url: str, proxy: str, user_agent: str, seconds: float) -> dict[str, Any]:
        """Returns the columns of `renders`. The page has a third of the time to settle, and the rest is for
        reading it.
        """
        if self._process is None or self._process.poll() is not None or self._pages == _PAGES_PER_LAUNCH:
            self.close()
            await self.launch()
        assert self._process and self._process.stdin
        order = {"url": url, "proxy": proxy, "user_agent": user_agent, "seconds": seconds / 3}
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), f"{json.dumps(order)}\n".encode())
        self._pages += 1
        answer = await self._answer(seconds)
        if answer["state"] not in ("read", "left_page"):
            self.close()
        return answer

    def close(self) -> None:
        self._cleanup.close()
        self._process, self._pages = None, 0

    async def _answer(self, seconds: float) -> dict[str, Any]:
        assert self._process and self._process.stdout
        deadline = monotonic() + seconds
        line = asyncio.get_running_loop().run_in_executor(self._reader, self._process.stdout.readline)
        try:
            while not (await asyncio.wait([line], timeout=_WATCH_SECONDS))[0]:
                if resident_bytes(self._process.pid) > MEMORY_CAP_BYTES:
                    return {"state": "memory_cap"}
                if monotonic() > deadline:
                    return {"state": "timeout"}
        finally:
            line.cancel()
        return json.loads(line.result()) if line.result().endswith(b"\n") else {"state": "browser_error"}


def _find_chromium() -> str:
    for path in filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return path
    raise UsageError("Rendering needs Chromium, and there is none on PATH; install your system's chromium package.")
