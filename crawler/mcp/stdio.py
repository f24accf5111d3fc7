"""JSON-RPC over a server's stdio. The SDK's client has no bound on a line, and keeps only what fits its models."""

import asyncio
import json
from itertools import count

from pydantic_core import from_json

from crawler.engine.process import MEMORY, OUTPUT, PROCESSES, Process
from pipelines.formats.shapes import Json
from pipelines.observations import GapError

_LEAST_LINE_COST = 256
METHOD_NOT_FOUND = -32601
_OVER_LIMIT = {PROCESSES: "server_forked", MEMORY: "server_out_of_memory", OUTPUT: "server_flooded"}


class Connection:
    def __init__(self, process: Process, output_bytes: int) -> None:
        self.process = process
        self._output_bytes = self._bytes_left = output_bytes
        self.junk_lines = 0
        self._ids = count(1)

    def request(self, method: str, params: Json) -> int:
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        return number

    def send(self, message: Json) -> None:
        if not self.process.stdin.is_closing():
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")

    async def ask(self, method: str, params: Json) -> Json:
        number = self.request(method, params)
        while (response := await self.response())["id"] != number:
            pass
        return response

    async def response(self) -> Json:
        """The next one, to any request. It has an id, and a result or an error."""
        while True:
            try:
                message = from_json(await self._line(), allow_inf_nan=False)
            except ValueError:
                message = None
            if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
                self.junk_lines += 1
            elif "method" in message and "id" in message:
                refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
                self.send({"id": message["id"]} | ({"result": {}} if message["method"] == "ping" else refusal))
            elif "result" in message or "error" in message:
                # The SDK takes an id that comes back as a string, too.
                number = str(message.get("id"))
                return message | {"id": int(number) if number.isdecimal() and len(number) < 10 else None}

    def reset_output_limit(self) -> None:
        self._bytes_left = self._output_bytes

    def check_limits(self) -> None:
        if self.process.over:
            raise GapError(_OVER_LIMIT[self.process.over], f"The server {self.process.excess()}.")

    async def _line(self) -> bytes:
        try:
            line = await self.process.stdout.readline()
            # Many tiny lines cost time, not bytes.
            self._bytes_left -= max(len(line), _LEAST_LINE_COST)
        except ValueError:
            line, self._bytes_left = b"", -1
        if self._bytes_left < 0:
            self.process.stop(OUTPUT)
        self.check_limits()
        if not line:
            status = await self.process.wait()
            self.check_limits()
            raise GapError("server_crashed", f"The server ended with status {status} before it had answered.")
        # A buffer full of lines is read without a pause, which would hold up deadlines and other scans.
        await asyncio.sleep(0)
        return line
