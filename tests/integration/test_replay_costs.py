"""What makes replay quick, or keeps it in little memory, changes no result."""

import duckdb
import pyarrow as pa
import pytest

from pipelines import part_writer, reextraction
from sweepmark.demo import features
from tests.support.few_checks import quick_sweep
from tests.support.harness import query
from warehouse.rubric.expressions import ExpressionParser, Source
from warehouse.sql import in_little_memory, open_database
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter


def test_facts_rebuilt_in_several_processes_are_those_of_the_crawl(web, tmp_path, monkeypatch, cli):
    for number in range(7):
        web.add(f"s{number}.test", *features.COMMON[: 2 * number])
    monkeypatch.setattr(part_writer, "PART_SCANS", 1)
    monkeypatch.setattr(reextraction, "SCANS_PER_TASK", 2)
    started, start = [], reextraction.in_processes
    monkeypatch.setattr(reextraction, "in_processes", lambda *given: started.append(given) or start(*given))
    swept = quick_sweep(web, tmp_path)
    crawled, files = query(swept.store, "FROM site_facts"), Store(swept.store).sweep("test").files("site_facts")

    assert (
        cli("rescore", "--reextract", "--workers", "2", "--rubric", swept.rubric.id, "--store", swept.store).code == 0
    )
    assert [([len(task.part_ids) for task in tasks], workers) for _, tasks, workers in started] == [([2, 2, 2, 1], 2)]
    assert Store(swept.store).sweep("test").files("site_facts") != files
    assert query(swept.store, "FROM site_facts") == crawled


def test_a_file_is_read_from_any_row(tmp_path):
    folder, rows = Store.open_or_create(tmp_path).folder("s"), pa.table({"n": range(12)})
    writer = FileWriter(folder, "numbers", rows.schema)
    for start in (0, 5, 10):
        writer.write(rows.slice(start, 5))
    file = writer.close()
    for start in range(13):
        read = [n for batch in folder.batches(file, rows.schema, 2, start) for n in batch["n"].to_pylist()]
        assert read == list(range(start, 12))


@pytest.mark.parametrize("function", ["regexp_matches", "regexp_full_match", "regexp_extract"])
def test_a_choice_of_patterns_gives_what_it_gives_as_written(function):
    written = f"{function}(word, if(one, 'a', if(other, 'b.', NULL)))"
    (rebuilt,) = ExpressionParser({}).parse([Source(written, "", {name: name for name in ("word", "one", "other")})])
    flags = "unnest([true, false, NULL])"
    rows = f"unnest(['a', 'ab', 'bb', NULL]) AS w(word), {flags} AS a(one), {flags} AS b(other)"
    is_same = duckdb.sql(f"SELECT bool_and({rebuilt.sql} IS NOT DISTINCT FROM {written}) FROM {rows}").fetchall()
    assert (is_same, rebuilt.sql.count(function)) == ([(True,)], 3)


def test_work_that_cannot_spill_gets_more_memory():
    tries = []

    def work(limit):
        tries.append(limit)
        with open_database() as database:
            return database.execute(f"{limit}; SELECT len(list(range)) FROM range(2000000)").fetchall()

    assert in_little_memory(2, 1, work) == [(2_000_000,)]
    assert len(tries) > 1
