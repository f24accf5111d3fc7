"""A sweep and its replays in a bucket on SeaweedFS, beside the same in a folder.

Usage: python -m benchmarks.bucket [SITES]
"""

import os
import sys

import psutil

from benchmarks.loopback import loopback, measure, rows
from benchmarks.replay import in_own_process, make_store
from tests.support import s3_server

FINGERPRINTS = "SELECT target, fingerprint FROM scores ORDER BY ALL"
ONE_CHECK = "SELECT avg((observed = 'pass')::INT) FROM outcomes WHERE check_id = 'llms-txt'"


def compare(name, stores, run):
    (server,) = (child for child in psutil.Process().children() if child.name() == "weed")
    in_folder = run(stores[0])
    server_before = sum(server.cpu_times()[:2])
    in_bucket = run(stores[1])
    print(f"{name} (the server took {sum(server.cpu_times()[:2]) - server_before:.1f} CPU s)")
    for figure in ("cpu_seconds", "seconds", "peak_heap_mb"):
        folder, bucket = getattr(in_folder, figure), getattr(in_bucket, figure)
        print(f"  {figure}: {folder:.1f} in a folder, {bucket:.1f} in a bucket, {bucket / folder:.2f} times")


def command(*arguments):
    return lambda store: measure("-m", "sweepmark", *arguments, "--store", store)


def main(sites=1000):
    s3_server.forget_aws_variables()
    with loopback(sites=sites) as web:
        (server := web.folder / "s3").mkdir()
        with s3_server.seaweedfs(server) as port:
            os.environ |= s3_server.variables(port) | {"XDG_CACHE_HOME": str(web.folder / "cache")}
            swept = (web.folder / "swept", s3_server.new_location())
            compare(f"sweep of {sites:,}", swept, lambda store: web.sweep(sites, "http-names", store=store)[0])
            print("  the same fingerprints:", rows(swept[0], FINGERPRINTS) == rows(swept[1], FINGERPRINTS))
            compare("rescore --reextract", swept, command("rescore", "--reextract"))

            in_own_process(make_store, swept[0], web.folder / "made", scans := 100 * sites)
            large = (web.folder / "large", s3_server.new_location())
            compare(f"import of {scans:,}", large, command("import", web.folder / "made"))
            compare(f"rescore of {scans:,}", large, command("rescore"))
            compare("one check's adoption", large, command("sql", ONE_CHECK))
            with s3_server.proxy(port) as proxy:
                os.environ |= s3_server.variables(proxy.port)
                command("sql", ONE_CHECK)(large[1])
            stored = sum(path.stat().st_size for path in large[0].rglob("*.parquet"))
            print(f"  {len(proxy.seen)} requests fetched {sum(size for *_, size in proxy.seen):,} of {stored:,} bytes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
