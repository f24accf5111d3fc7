"""JSON-RPC with one server, over any transport."""

from abc import ABC, abstractmethod
from itertools import count

from pydantic_core import from_json

from pipelines.formats.shapes import Json, mapping

METHOD_NOT_FOUND = -32601


class RpcConnection(ABC):
    def __init__(self) -> None:
        self._ids = count(1)

    @abstractmethod
    def send(self, message: Json) -> None:
        """Messages go out in order, at the latest when a response is awaited."""

    @abstractmethod
    async def response(self) -> Json:
        """Returns the next response to any request, with an id and a result or an error. Raises GapError if none can
        come.
        """

    @abstractmethod
    def reset_output_limit(self) -> None:
        """Resets the limit on how much the server may send."""

    def request(self, method: str, params: Json) -> int:
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        return number

    async def ask(self, method: str, params: Json) -> Json:
        number = self.request(method, params)
        while (response := await self.response())["id"] != number:
            pass
        return response


def load_message(content: bytes) -> Json:
    """Parses a message. The result is empty if it is not a JSON object."""
    try:
        return mapping(from_json(content, allow_inf_nan=False))
    except ValueError:
        return {}


def id_of(message: Json) -> int | None:
    """Accepts an id that comes back as a string, as the official SDK does."""
    number = str(message.get("id"))
    return int(number) if number.isdecimal() and len(number) < 10 else None


def reply_to(request: Json) -> Json:
    """Answers a request from the server. The client declares no capability, so only a ping gets a result."""
    refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
    return {"id": request["id"]} | ({"result": {}} if request["method"] == "ping" else refusal)
