"""What many single scans cost each command: python -m benchmarks.single_scans [SCANS] [REPEATS]"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.loopback import measure
from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.single_scans import single_scan_name, store_single_scan
from pipelines.lists.target_lists import single_target
from sweepmark.demo import features
from sweepmark.demo.server import made_up_web
from tests.support.cloned_scans import clone_scans, scan_name
from tests.support.harness import ROOT, network_flags, write_list
from warehouse.rubric.loading import current_rubric
from warehouse.store.packing import LOOSE_SCANS, joins_merge, pack_single_scans
from warehouse.store.store import Store
from warehouse.store.sweep_folder import new_id


def pack_sizes(scans):
    """The packs that so many scans leave when they come one at a time, and how often a scan was copied."""
    packs, copied = [], 0
    for _ in range(scans // LOOSE_SCANS):
        merged = LOOSE_SCANS
        for size in sorted(packs):
            if joins_merge(size, merged):
                packs.remove(size)
                merged += size
        packs.append(merged)
        copied += merged
    return packs, copied / scans


def add_packs(store, originals, sizes, first=0):
    for size in sizes:
        clone_scans(originals, store.folder(f"scan-pack-{new_id()}"), [*map(scan_name, range(first, first + size))])
        first += size


def megabytes(root):
    return sum(path.stat().st_size for path in root.glob("sweeps/**/*.*")) / 1e6


def time_merge(scratch, originals, packs):
    """Less the writing of warehouse.duckdb, which every scan pays for."""
    store = Store.open_or_create(scratch / new_id())
    add_packs(store, originals, packs, LOOSE_SCANS)
    for name in map(scan_name, range(LOOSE_SCANS)):
        clone_scans(originals[:1], store.folder(name), [name])
    started = time.process_time()
    with patch("warehouse.store.packing.write_warehouse"):
        pack_single_scans(store)
    assert len(store.sweep_names()) == 1
    return time.process_time() - started


def main(scans="10000", repeats="2"):
    with TemporaryDirectory() as scratch, made_up_web() as web:
        few, many = Path(scratch, "few"), Path(scratch, "many")
        measure("-m", "sweepmark", "rescore", "--store", shutil.copytree(ROOT / "tests" / "golden" / "store", few))
        sites = [web.add("a.test", *features.COMMON), web.add("b.test", features.readable_page)]
        for site in sites:
            request = SweepRequest(single_target(site.origin), [current_rubric()], web.network(Limits()))
            store_single_scan(Store(few), single_scan_name(), request)
        originals = [each for each in Store(few).sweeps() if each.is_single_scan]
        sizes, copies = pack_sizes(int(scans))
        add_packs(Store(shutil.copytree(few, many)), originals, sizes)
        each = 1000 * (megabytes(many) - megabytes(few)) / sum(sizes)
        print(f"{sum(sizes):,} single scans in packs of {sizes}: {each:.1f} KB each, copied {copies:.0f} times")

        for packs in ([], [32, 288, 2592]):
            seconds = time_merge(Path(scratch), originals, packs)
            print(f"  a merge of {sum(packs) + LOOSE_SCANS:,} scans: {seconds:.1f} CPU s")

        commands = {
            "sql": ("sql", "SELECT count(*), avg(score) FROM latest_scores"),
            "show": ("show", sites[0].origin),
            "export": ("export", "--sweep", "demo"),
            "report": ("report",),
            "diff": ("diff", "demo:site@0.7", "demo:site@0.8"),
            "rescore, of one sweep": ("rescore", "--sweep", "demo"),
            "rescore, of every scan": ("rescore",),
            "sweep": ("sweep", write_list(Path(scratch), [site.origin for site in sites]), *network_flags(web)),
            "scan": ("scan", sites[0].origin, "--fresh", *network_flags(web)),
        }
        runs = {name: [(*given, "--store", each) for each in (few, many)] for name, given in commands.items()}
        runs["show, of a packed scan"] = [runs["show"][0], ("show", f"{scan_name(2)}.test", "--store", many)]
        for name, pair in runs.items():
            # A second scan would set off a merge, which is timed above, and a second sweep has nothing left to do.
            rounds = range(1 if name in ("scan", "sweep") else int(repeats))
            seconds = [[measure("-m", "sweepmark", *each).cpu_seconds for each in pair] for _ in rounds]
            without, with_many = map(min, zip(*seconds, strict=True))
            print(f"  {name}: {without:.2f} and {with_many:.2f} CPU s, {with_many / without:.2f} times", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
