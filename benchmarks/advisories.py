"""What a whole OSV export costs to index, beside only parsing it. Usage: python -m benchmarks.advisories [RECORDS]"""

import json
import random
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.replay import in_own_process


def write_export(export, records):
    """Nine records in ten are of malware, as in npm's export. Each is about 2 KB."""
    chance = random.Random(0)
    with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(records):
            name = f"{'MAL' if number % 10 else 'GHSA'}-{number}"
            events = [{"introduced": "0"}, {"fixed": "2.0.0"}]
            affected = {
                "package": {"ecosystem": "npm", "name": f"package-{number // 2}"},
                "ranges": [{"type": "SEMVER", "events": events}],
                "versions": [f"1.{minor}.0" for minor in range(chance.randrange(20))],
            }
            record = {"id": name, "modified": "2026-01-01T00:00:00Z", "affected": [affected]}
            archive.writestr(f"{name}.json", json.dumps(record | {"details": chance.randbytes(800).hex()}))


def report(label, started):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{label:<32}{time.process_time() - started:7.2f} s of CPU {peak:6} MiB at most", flush=True)


def only_parse(export):
    started = time.process_time()
    with zipfile.ZipFile(export) as archive:
        for member in archive.infolist():
            json.loads(archive.read(member))
    report("unzip and parse, keep nothing", started)


def index_and_look_up(label, export):
    from crawler.package.osv_files import OsvIndex

    started = time.process_time()
    index = OsvIndex(export, export.parent)
    assert all(index.records(("npm", f"package-{number}")) for number in range(1000))
    report(label, started)


def main(records=300_000):
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "all.zip")
        in_own_process(write_export, export, records)
        in_own_process(only_parse, export)
        in_own_process(index_and_look_up, "index, and 1,000 lookups", export)
        in_own_process(index_and_look_up, "the same in a later process", export)
        print(f"the index has {next(Path(folder).rglob('*.sqlite')).stat().st_size // 2**20} MiB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
