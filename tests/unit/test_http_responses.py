"""How responses are read off a connection. Expected values are those of RFC 9112."""

import asyncio
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.engine.connection import BrokenResponseError, Connection
from crawler.engine.guard import AddressGuard
from crawler.engine.pool import ConnectionPool

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
TWO_BYTES = b"Content-Length: 2\r\n\r\nab"
CLOSE = None
# What arrives, then the status, the body, whether it is whole, and whether the connection can be used again.
CASES = {
    "length": ([OK + TWO_BYTES], 200, b"ab", True, True),
    "chunks": ([CHUNKED + b"1;x=y\r\na\r\n1 \r\nb\r\n0\r\nA: b\r\n\r\n"], 200, b"ab", True, True),
    "until the close": ([OK + b"\r\nab", CLOSE], 200, b"ab", True, False),
    "another coding": ([OK + b"Transfer-Encoding: identity\r\n" + TWO_BYTES + b"c", CLOSE], 200, b"abc", True, False),
    "interim": ([b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + TWO_BYTES], 200, b"ab", True, True),
    "bare line feeds": ([b"\r\nHTTP/1.1 404\nContent-Length: 2, 2\n\nab"], 404, b"ab", True, True),
    "asks to close": ([OK + b"Connection: close\r\n" + TWO_BYTES], 200, b"ab", True, False),
    "offers an upgrade": ([OK + b"Upgrade: h2\r\nConnection: Upgrade\r\n" + TWO_BYTES], 200, b"ab", True, True),
    "HTTP/1.0": ([b"HTTP/1.0 200 OK\r\n" + TWO_BYTES], 200, b"ab", True, False),
    "no content": ([b"HTTP/1.1 204 No Content\r\n\r\n"], 204, b"", True, True),
    "not modified": ([b"HTTP/1.1 304 Not Modified\r\nContent-Length: 2\r\n\r\n"], 304, b"", True, True),
    "switching": ([b"HTTP/1.1 101 Switching\r\nUpgrade: a\r\nConnection: upgrade\r\n\r\n"], 101, b"", True, False),
    "past its length": ([OK + TWO_BYTES + b"cd"], 200, b"ab", True, False),
    "a second response": ([OK + TWO_BYTES + OK + TWO_BYTES], 200, b"ab", True, False),
    "short of its length": ([OK + TWO_BYTES[:-1], CLOSE], 200, b"a", False, False),
    "no last chunk": ([CHUNKED + b"1\r\na\r\n", CLOSE], 200, b"a", False, False),
    "bad chunk": ([CHUNKED + b"1\r\na\r\nxyz\r\n"], 200, b"a", False, False),
    "two lengths": ([OK + b"Content-Length: 1\r\n" + TWO_BYTES], None, b"", False, False),
    "half a head": ([OK + b"A: b", CLOSE], None, b"", False, False),
    "bad status": ([b"HTTP/1.1 OK\r\n\r\n"], None, b"", False, False),
    "not HTTP": ([b"<html>"], None, b"", False, False),
}


def receive(pieces, expects_body=True):
    connection, transport = Connection(), Mock(is_closing=lambda: False, get_extra_info=lambda _: ("127.0.0.1", 80))

    async def read():
        status, body = None, b""
        try:
            status = (response := await connection.send(b"", expects_body=expects_body)).status
            while chunk := await connection.read(response):
                body += chunk
        except BrokenResponseError:
            return status, body, False
        finally:
            connection.finish()
        return status, body, True

    async def run():
        connection.connection_made(transport)
        reading = asyncio.create_task(read())
        for piece in pieces:
            await asyncio.sleep(0)
            connection.connection_lost(None) if piece is CLOSE else connection.data_received(piece)
        return *await asyncio.wait_for(reading, 5), connection.is_open

    return asyncio.run(run())


@pytest.mark.parametrize("name", CASES)
def test_a_response_reads_the_same_however_it_is_split(name):
    (sent, *close), *expected = CASES[name]
    for size in (1, 2, 3, 7, 20, len(sent)):
        assert receive([sent[n : n + size] for n in range(0, len(sent), size)] + close) == tuple(expected)


def test_the_answer_to_head_has_no_body():
    assert receive([OK + b"Content-Length: 9\r\n\r\n"], expects_body=False) == (200, b"", True, True)


@pytest.mark.parametrize(
    ("count", "size", "status"),
    [(199, 1, 200), (200, 1, None), (3, 32_000, 200), (1, 33_000, None), (5, 30_000, None), (1, 300_000, None)],
)
def test_the_limits_on_headers(count, size, status):
    assert receive([OK + (b"A: " + b"a" * size + b"\r\n") * count + TWO_BYTES])[0] == status


@given(st.lists(st.sampled_from([OK, CHUNKED, TWO_BYTES, b"\r\n", b"1", b"HTTP/1.1 100\n\n", b"\0", b" ", b":"])))
def test_no_response_hangs_or_raises_another_error(pieces):
    assert receive([*pieces, CLOSE])[3] is False


def test_a_request_is_written_whole_and_no_header_can_forge_another():
    pool = ConnectionPool(None, AddressGuard(), None)
    assert pool.message("POST", "http://[::1]:81/a?b", {"A": "b"}, b"{}") == (
        b"POST /a?b HTTP/1.1\r\nHost: [::1]:81\r\nA: b\r\nContent-Length: 2\r\n\r\n{}"
    )
    with pytest.raises(ValueError, match="control character"):
        pool.message("GET", "http://a.test/", {"A": "b\r\nC: d"}, b"")
