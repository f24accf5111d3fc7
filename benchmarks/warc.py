"""What importing WARC files costs, beside FastWARC's bare read. Usage: python -m benchmarks.warc [ROBOTS] [PAGES]"""

import random
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import measure, rows
from tests.support.warc_files import gzipped, record, response

BARE_READ = """import sys, fastwarc
for record in fastwarc.ArchiveIterator(sys.argv[1]):
    record.reader.read()"""
PAGES_A_SITE = 50
WORDS = [random.Random(number).randbytes(3).hex() for number in range(2000)]


def robots_files(count):
    """Like Common Crawl's archives of robots.txt: each response is that of another site."""
    for number in range(count):
        rules = "".join(f"Disallow: /{word}/\n" for word in random.Random(number).choices(WORDS, k=40))
        blocked = "User-agent: GPTBot\nDisallow: /\n" * (number % 5 == 0)
        yield f"https://site{number}.test/robots.txt", f"User-agent: *\n{rules}{blocked}", "text/plain"


def pages(count):
    """Like the archive of a crawl: pages of 60 KB, of which a scan asks for few."""
    text = " ".join(random.Random(0).choices(WORDS, k=8500))
    for number in range(count):
        site, page = divmod(number, PAGES_A_SITE)
        html = f"<!doctype html><html lang=en><title>Page {number}</title><a href=/1>1</a><a href=/2>2</a><p>{text}"
        yield f"https://site{site}.test/{page or ''}", html, "text/html"


def write_archive(path, documents):
    with path.open("wb") as file:
        for url, body, media_type in documents:
            request = record("request", url, b"GET / HTTP/1.1\r\nUser-Agent: other\r\n\r\n")
            file.writelines(gzipped([request, response(url, body, headers=[f"Content-Type: {media_type}"])]))


def main(robots=20_000, crawled=10_000):
    with TemporaryDirectory() as scratch:
        archive, store = Path(scratch, "archive.warc.gz"), Path(scratch, "store")
        for documents, most, a_site in ((robots_files, robots, 1), (pages, crawled, PAGES_A_SITE)):
            for count in (most // 5, most):
                write_archive(archive, documents(count))
                bare = measure("-c", BARE_READ, archive)
                cost = measure("-m", "sweepmark", "import", archive, "--as", "archive", "--store", store)
                assert rows(store, "SELECT count(*) FROM scores") == [(count // a_site,)]
                shutil.rmtree(store)
                print(
                    f"{count:7,} {documents.__name__:<13}{archive.stat().st_size / 1e6:5.0f} MB: "
                    f"bare read {bare.cpu_seconds:5.2f} s of CPU and {bare.peak_mb:.0f} MB, "
                    f"import {cost.cpu_seconds:5.1f} s and {cost.peak_mb:.0f} MB (heap {cost.peak_heap_mb:.0f}), "
                    f"{cost.cpu_seconds / bare.cpu_seconds:.1f} times as long",
                    flush=True,
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
