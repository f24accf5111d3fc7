"""A forwarder on loopback that can cut its servers off, in each way that a network can."""

import asyncio
import threading
from contextlib import suppress

WAYS = ("refused", "dropped", "hanging")


class Forwarder:
    """Passes connections from `port` on to a server. `on_traffic` runs whenever a client sends something."""

    def __init__(self, server_port):
        self.port, self.on_traffic, self.cuts = 0, lambda: None, 0
        self._server_port, self._way, self._writers = server_port, None, set()
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self, way, seconds):
        self.cuts += 1
        self._way = way
        asyncio.run_coroutine_threadsafe(self._stay_cut(way, seconds), self._loop)

    def cut_when(self, condition, way, seconds):
        self.on_traffic = lambda: not self.cuts and condition() and self.cut(way, seconds)

    async def _stay_cut(self, way, seconds):
        if way == "hanging":
            self._flowing.clear()
        else:
            for writer in list(self._writers):
                writer.transport.abort()
        if way == "refused":
            self._listener.close()
        await asyncio.sleep(seconds)
        if way == "refused":
            await self._listen()
        self._way = None
        self._flowing.set()

    async def _listen(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", self.port, backlog=4096)
        self.port = self._listener.sockets[0].getsockname()[1]

    async def _close(self):
        self._listener.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _serve(self, reader, writer):
        self._writers.add(writer)
        with suppress(OSError, asyncio.CancelledError):
            server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self._server_port)
            await asyncio.gather(
                self._copy(reader, server_writer, lambda: self.on_traffic()), self._copy(server_reader, writer, bool)
            )
        self._writers.discard(writer)
        writer.close()

    async def _copy(self, reader, writer, on_data):
        try:
            while data := await reader.read(65536):
                on_data()
                await asyncio.sleep(0)
                await self._flowing.wait()
                if self._way:
                    break
                writer.write(data)
        finally:
            writer.close()
