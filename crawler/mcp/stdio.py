"""JSON-RPC over a server's stdio. The SDK's client has no bound on a line, and keeps only what fits its models."""

import asyncio
import json

from crawler.engine.process import MEMORY, OUTPUT, PROCESSES, Process
from crawler.mcp.connection import RpcConnection, id_of, load_message, reply_to
from pipelines.formats.shapes import Json
from pipelines.observations import GapError

_LEAST_LINE_COST = 256
OVER_LIMIT = {PROCESSES: "server_forked", MEMORY: "server_out_of_memory", OUTPUT: "server_flooded"}


class StdioConnection(RpcConnection):
    def __init__(self, process: Process, output_bytes: int) -> None:
        super().__init__()
        self.process = process
        self._output_bytes = self._bytes_left = output_bytes
        self.junk_lines = 0

    def send(self, message: Json) -> None:
        if not self.process.stdin.is_closing():
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")

    async def response(self) -> Json:
        while True:
            message = load_message(await self._line())
            if message.get("jsonrpc") != "2.0":
                self.junk_lines += 1
            elif "method" in message and "id" in message:
                self.send(reply_to(message))
            elif "result" in message or "error" in message:
                return message | {"id": id_of(message)}

    def reset_output_limit(self) -> None:
        self._bytes_left = self._output_bytes

    def check_limits(self) -> None:
        if self.process.over:
            raise GapError(OVER_LIMIT[self.process.over], f"The server {self.process.excess()}.")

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
