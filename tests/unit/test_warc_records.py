"""Reading WARC records: each whole one comes out, and each damaged one is counted."""

import gzip
import random

import pytest

from pipelines.formats.warc import Damage, dechunked, header_fields, read_records
from tests.support.warc_files import gzipped, record, response

RECORDS = [
    response(f"http://s{n}.test/", random.Random(n).randbytes(size)) for n, size in enumerate((9, 300, 200_000, 50))
]
MEMBERS = gzipped(RECORDS)


def read(tmp_path, pieces, limit=2**20):
    (path := tmp_path / "a.warc").write_bytes(b"".join(pieces))
    records = list(read_records(path, limit, damage := Damage()))
    return [int(each.headers["WARC-Target-URI"][8]) for each in records], damage, records


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :]


def with_length(data, change):
    head, rest = data.split(b"Content-Length: ", 1)
    length, rest = rest.split(b"\r\n", 1)
    return b"%sContent-Length: %d\r\n%s" % (head, int(length) + change, rest)


@pytest.mark.parametrize(
    "pieces", [RECORDS, MEMBERS, [gzip.compress(b"".join(RECORDS))]], ids=["plain", "gzip", "whole"]
)
def test_a_sound_file_has_no_damage_and_a_long_block_is_cut(tmp_path, pieces):
    numbers, damage, records = read(tmp_path, pieces, limit=1000)
    assert (numbers, damage) == ([0, 1, 2, 3], Damage(0, 0))
    assert [len(each.block) < each.length for each in records] == [False, False, True, False]


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize(
    ("pieces", "spoil"),
    [
        (MEMBERS, lambda data: flipped(data, len(data) // 2)),
        (MEMBERS, lambda data: flipped(data, len(data) - 6)),
        (MEMBERS, lambda data: flipped(data, 0)),
        (MEMBERS, lambda data: data[: len(data) // 2]),
        (MEMBERS, lambda data: data[:15]),
        (MEMBERS, lambda data: gzip.compress(with_length(gzip.decompress(data), -9))),
        (MEMBERS, lambda data: gzip.compress(with_length(gzip.decompress(data), 30))),
        (RECORDS, lambda data: flipped(data, 0)),
        (RECORDS, lambda data: data[:-20]),
        (RECORDS, lambda data: with_length(data, -9)),
        (RECORDS, lambda data: with_length(data, 30)),
        (RECORDS, lambda data: data.replace(b"\r\n", b"\r\nWARC-Block-Digest: sha1:" + b"A" * 32 + b"\r\n", 1)),
    ],
    ids="middle checksum magic half stub gz-short gz-long version cut short long digest".split(),
)
def test_one_damaged_record_costs_that_record_alone(tmp_path, pieces, spoil, number):
    spoilt = spoil(pieces[number])
    numbers, damage, _ = read(tmp_path, [*pieces[:number], spoilt, *pieces[number + 1 :]])
    assert (numbers, damage) == ([n for n in range(4) if n != number], Damage(1, len(spoilt)))


def test_wherever_a_byte_is_changed_no_other_record_is_lost_and_none_is_wrong(tmp_path):
    small = [MEMBERS[0], MEMBERS[1], MEMBERS[3]]
    blocks = [each.block for each in read(tmp_path, small)[2]]
    for position in range(len(small[1])):
        _, damage, records = read(tmp_path, [small[0], flipped(small[1], position), small[2]])
        assert ([each.block for each in records], damage.records) in ((blocks, 0), (blocks[::2], 1)), position


def test_a_record_inside_a_payload_is_no_record(tmp_path):
    nesting = record("resource", "http://s0.test/", RECORDS[3])
    assert read(tmp_path, [nesting, b"junk\r\n", RECORDS[1]])[:2] == ([0, 1], Damage(1, 6))


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (b"2\r\nab\r\nA;x=y\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n", (b"ab0123456789", True)),
        (b"2\r\nab\r\n5\r\nc", (b"abc", False)),
        (b"User-agent: *\n", (b"User-agent: *\n", True)),
    ],
)
def test_chunks(payload, expected):
    assert dechunked(payload) == expected


def test_header_fields_may_be_folded_or_end_in_a_bare_line_feed():
    assert header_fields(b"HTTP/1.0 200 A: b\nLink: a,\r\n\tb\r\nno colon\r\nX :") == [(b"Link", b"a, b"), (b"X", b"")]
