"""What the benchmarks' sites serve. Each function writes a site's files and returns nginx's rules for serving them."""

import gzip
import itertools
import random
import sys
import zlib
from functools import cache
from pathlib import Path

CORPUS = Path(__file__).parents[2] / "shared" / "corpus" / "real-web" / "homepages"


@cache
def _vocabulary():
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    return words, list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))


def made_up_page(seed, size=60_000):
    chance, (vocabulary, frequencies) = random.Random(seed), _vocabulary()

    def words(count):
        return " ".join(chance.choices(vocabulary, cum_weights=frequencies, k=count))

    head = (
        f'<title>{words(5)}</title><meta name="description" content="{words(20)}"><script type="application/ld+json">'
        f'{{"@context": "https://schema.org", "@type": "Organization", "name": "{words(2)}"}}</script>'
    )
    page = f'<!doctype html><html lang="en"><head>{head}</head><body><main><h1>{words(4)}</h1>'
    while len(page) < size:
        link = f'<a href="/{words(2).replace(" ", "/")}">{words(3)}</a>'
        page += f'<div class="card {words(1)}"><h2>{link}</h2><p>{words(18)}</p></div>'
    return page + "</main></body></html>"


def small_pages(folder, addresses):
    """A 60 KB homepage, not compressed, and nginx's own short 404."""
    for number, address in enumerate(addresses):
        (folder / address).write_text(made_up_page(number))
    return "location = / { try_files /$server_addr =404; } location / { return 404; }"


def real_pages(folder, addresses, source=CORPUS):
    """The homepages in `source` in turn, gzipped. Every third site answers a miss with a page as large as that.

    A closing comment makes each page differ from every other, so that no body is stored once for two sites.
    """
    files = sorted(source.glob("*.html.gz")) or sys.exit(f"{source} has no *.html.gz; give --pages a folder of them.")
    for first, file in enumerate(files[: len(addresses)]):
        compressor = zlib.compressobj(6, wbits=31)
        start = compressor.compress(gzip.decompress(file.read_bytes()))
        for number in range(first, len(addresses), len(files)):
            for name in ("home", "miss") if number % 3 == 0 else ("home",):
                ending, comment = compressor.copy(), f"<!-- {name} {number} -->".encode()
                (folder / f"{name}-{addresses[number]}").write_bytes(start + ending.compress(comment) + ending.flush())
    coded = "add_header Content-Encoding gzip always;"
    return f"""
        location = / {{ {coded} try_files /home-$server_addr =404; }}
        location / {{ if (-f $document_root/miss-$server_addr) {{ error_page 404 /miss; }} return 404; }}
        location = /miss {{ internal; {coded} try_files /miss-$server_addr =404; }}"""


def echoing_pages(folder, addresses, status):
    """Every miss gets this status and a 600 KB page, in which the path and a nonce stand at the start and the end."""
    echo = '<p>Nothing at <!--# echo var="request_uri" --> <!--# echo var="request_id" --></p>'
    for number, address in enumerate(addresses):
        (folder / f"home-{address}").write_text(made_up_page(number, 2000))
        page = made_up_page(address, 600_000)
        (folder / f"miss-{address}").write_text(page.replace("<main>", f"<main>{echo}") + echo)
    return f"""
        location = / {{ try_files /home-$server_addr =404; }}
        location / {{ error_page 404 ={status} /miss; return 404; }}
        location = /miss {{ internal; ssi on; try_files /miss-$server_addr =404; }}"""
