"""WARC records as other crawlers write them."""

import gzip
from itertools import count

_ids = count()


def record(record_type, url, block, date="2019-03-04T05:06:07Z", **fields):
    named = {
        "WARC-Type": record_type,
        "WARC-Record-ID": f"<urn:test:{next(_ids)}>",
        "WARC-Date": date,
        "WARC-Target-URI": url,
    }
    named |= {f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()} | {
        "Content-Length": len(block)
    }
    return b"WARC/1.0\r\n%s\r\n%s\r\n\r\n" % ("".join(f"{k}: {v}\r\n" for k, v in named.items()).encode(), block)


def response(url, body=b"", status=200, headers=("Content-Type: text/plain",), **fields):
    head = "".join(f"{line}\r\n" for line in (f"HTTP/1.1 {status} OK", *headers, ""))
    return record("response", url, head.encode() + (body.encode() if isinstance(body, str) else body), **fields)


def gzipped(records):
    return [gzip.compress(each, 6, mtime=0) for each in records]
