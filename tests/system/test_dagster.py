"""Dagster's assets, checks, schedules and sensors, run in this process on made-up sites."""

import json
import os
import socket
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
from dagster._daemon.auto_run_reexecution.auto_run_reexecution import get_reexecution_strategy, should_retry

from crawler.engine.settings import Limits
from orchestration.dagster import instance as serving
from orchestration.dagster import observations
from orchestration.dagster.assets import Replay
from orchestration.dagster.definitions import build_definitions
from orchestration.dagster.project import SHARD_POOL, Project
from orchestration.dagster.settings import parse_settings
from sweepmark.demo.mcp_server import MadeUpServer
from tests.support.few_checks import write_few_checks
from tests.support.harness import network_flags, program, query, sweep, write_list
from tests.support.package_builders import npm_tarball
from tests.support.registries import Registries
from tests.support.site_changes import everywhere
from warehouse.store.store import Store

pytestmark = pytest.mark.usefixtures("uncommented_warehouse")

DRAFT = 'name: site\nversion: "0.9-draft"\nextends: ../few.yaml\nchecks:\n  llms-txt: {weight: %d}\n'
UP_TO_PUBLISHING = ("target_list", "observations", "facts", "scores", "compacted_sweep")


class Deployed:
    def __init__(self, folder, network, targets, workers=2, **schedule):
        self.store = folder / "store"
        self.rubrics = folder / "rubrics"
        tables = {
            "dagster": {"workers": workers, "rubrics": self.rubrics},
            "schedule": {"monthly": {"list": str(write_list(folder, targets)), **schedule}},
        }
        self.project = Project(Store.open_or_create(self.store), parse_settings(tables), network)
        self.definitions = build_definitions(self.project)
        self.instance = dg.DagsterInstance.ephemeral()

    def run(self, name, assets=UP_TO_PUBLISHING):
        self.instance.add_dynamic_partitions("sweeps", [name])
        result = self.definitions.resolve_job_def("sweep").execute_in_process(
            instance=self.instance, partition_key=name, raise_on_error=False, asset_selection=list(map(dg.AssetKey, assets))
        )  # fmt: skip
        made = (event.materialization for event in result.get_asset_materialization_events())
        return SimpleNamespace(
            success=result.success,
            shown={each.asset_key.path[0]: {key: value.value for key, value in each.metadata.items()} for each in made},
            checks={each.check_name: each for each in result.get_asset_check_evaluations()},
        )

    def tick(self, sensor, instance):
        reference = None if instance.is_ephemeral else instance.get_ref()
        given = {"definitions": self.definitions, "resources": {"project": self.project}}
        with dg.build_sensor_context(instance, instance_ref=reference, **given) as context:
            return self.definitions.resolve_sensor_def(sensor).evaluate_tick(context)


@pytest.fixture(scope="module", autouse=True)
def quick_retries():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(observations, "FIRST_RETRY_SECONDS", 0)
        yield


@pytest.fixture(scope="module")
def instance_on_disk():
    """A tick that requests a partition needs one."""
    with dg.instance_for_test() as instance:
        yield instance


@pytest.fixture(scope="module")
def origins(module_web):
    return [module_web.add(f"site-{number}.test", scheme="http").origin for number in range(4)]


@pytest.fixture(scope="module")
def swept(module_web, origins, tmp_path_factory):
    network = module_web.network(Limits(), frozenset({"site-3.test"}))
    listed = [*origins, origins[0], "not a site", "gone.test"]
    deployed = Deployed(tmp_path_factory.mktemp("dagster"), network, listed, cron="0 3 1 * *", timezone="asia/tokyo")
    deployed.first = deployed.run("monthly-1")
    return deployed


def test_materialisations_show_counts_rates_and_the_funnel(swept):
    shown = swept.first.shown
    assert swept.first.success
    assert all(check.passed for check in swept.first.checks.values()) and len(swept.first.checks) == 3
    assert (shown["target_list"]["planned"], shown["observations"]["scans"], shown["facts"]["rows"]) == (5, 5, 5)
    assert shown["observations"]["scans_per_second"] > 0
    assert {row.data["step"]: row.data["targets"] for row in shown["scores"]["funnel"].records if row.data["targets"]} == {
        "listed": 7, "rejected": 1, "merged duplicates": 1, "excluded": 1, "not measured: no_such_host": 1, "scored": 3,
    }  # fmt: skip
    assert shown["scores"]["not_measured_share"] == 0.25


def test_a_partition_of_no_schedule_fails_once_and_names_the_schedules(swept):
    with dg.instance_for_test({"run_retries": {"enabled": True, "max_retries": 5}}) as instance:
        instance.add_dynamic_partitions("sweeps", ["monthly_2"])
        result = swept.definitions.resolve_job_def("sweep").execute_in_process(
            instance=instance, partition_key="monthly_2", raise_on_error=False
        )
        assert "begin its name with monthly-" in result.failure_data_for_node("target_list").error.message
        assert not should_retry(instance.get_run_by_id(result.run_id), instance)


def test_a_schedule_names_its_sweep_by_the_local_date(swept, instance_on_disk):
    schedule = swept.definitions.resolve_schedule_def("sweep_monthly")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 3 1 * *", "Asia/Tokyo")
    due = datetime(2027, 2, 1, 3, tzinfo=ZoneInfo("Asia/Tokyo"))
    context = dg.build_schedule_context(instance_on_disk, due, repository_def=swept.definitions.get_repository_def())
    assert [request.partition_key for request in schedule.evaluate_tick(context).run_requests] == ["monthly-2027-02-01"]  # fmt: skip


def test_the_sensor_replays_a_new_or_changed_rubric_file(swept, instance_on_disk):
    swept.rubrics.mkdir()
    write_few_checks(swept.rubrics.parent)
    (swept.rubrics / "broken.yaml").write_text("name: [")
    assert "broken.yaml" in swept.tick("rubric_files", instance_on_disk).skip_message
    for weight in (1, 7):
        (swept.rubrics / "Draft.YML").write_text(DRAFT % weight)
        (request,) = swept.tick("rubric_files", instance_on_disk).run_requests
        job = swept.definitions.resolve_job_def("replay")
        job.execute_in_process(request.run_config, swept.instance, partition_key=request.partition_key)
        assert query(swept.store, "SELECT weight FROM checks WHERE rubric = 'site@0.9-draft' AND check_id = 'llms-txt'") == [(weight,)]  # fmt: skip
        assert not swept.tick("rubric_files", instance_on_disk).run_requests


def test_a_schedule_sweeps_the_endpoints_of_a_list(module_web, tmp_path):
    site = module_web.add("mcp.test", MadeUpServer())
    deployed = Deployed(
        tmp_path, module_web.network(Limits()), [site.origin, f"mcp+{site.origin}/mcp"], workers=1, kind="endpoint"
    )
    swept = deployed.run("monthly")
    assert swept.success and all(check.passed for check in swept.checks.values())
    assert query(deployed.store, "SELECT rubric, score > 0 FROM scores") == [("endpoint@1.0", True)]


def test_a_jump_in_the_not_measured_share_warns_and_blocks_nothing(swept, module_web, monkeypatch):
    monkeypatch.setattr(module_web.sites["site-1.test"], "address", None)
    second = swept.run("monthly-2")
    check = second.checks["steady_coverage"]
    assert (check.passed, check.severity) == (False, dg.AssetCheckSeverity.WARN)
    assert check.metadata["compared_with"].value == "monthly-1"
    assert second.success and "compacted_sweep" in second.shown


def test_a_sweep_of_the_command_line_is_shown(swept, module_web, origins):
    sweep(module_web, swept.store.parent, origins[:1], name="by-hand")
    (event,) = swept.tick("stored_sweeps", swept.instance).asset_events
    assert (event.partition, event.metadata["scored"].value) == ("by-hand", 1)


def test_packages_are_swept_from_a_registry_as_on_the_command_line(web, tmp_path, cli):
    program("bwrap"), program("npm")
    with Registries() as registries:
        registries.add_npm(npm_tarball())
        for name in ("tiny-server", "unpublished"):
            registries.add_server(f"test.example/{name}", {"registryType": "npm", "identifier": name, "version": "1.0.0"})  # fmt: skip
        network = replace(web.network(Limits()), kinds=(registries.settings(),))
        deployed = Deployed(tmp_path, network, [], workers=1, list=registries.url)
        assert deployed.run("monthly").success
        assert cli("sweep", registries.url, *registries.flags(), *network_flags(web)).code == 0
    result = "SELECT host, score IS NOT NULL, fingerprint FROM scores ORDER BY host"
    assert [row[:2] for row in query(deployed.store, result)] == [("pkg:npm/tiny-server", True), ("pkg:npm/unpublished", False)]  # fmt: skip
    assert query(deployed.store, result) == query("sweepmark-store", result)


def test_a_schedule_may_render(module_web, origins, tmp_path):
    program("chromium")
    deployed = Deployed(tmp_path, module_web.network(Limits(scan_seconds=240)), origins[:1], render=True)
    assert deployed.run("monthly", ["target_list", "observations"]).shown["observations"]["unrendered"] == 0
    assert query(deployed.store, "SELECT state, words FROM renders") == [("read", 20)]


@pytest.fixture
def failing(monkeypatch):
    """Shard 0 meets a full disk as many times as `failures` says."""
    state = SimpleNamespace(failures=0, workers=set())
    scan_shards = observations.scan_shards

    def scan(folder, shards, network, on_scan, workers, retry):
        state.workers.add(workers)
        if 0 in shards and state.failures:
            state.failures -= 1
            raise OSError("No space left on device")
        scan_shards(folder, shards, network, on_scan, workers, retry)

    monkeypatch.setattr(observations, "scan_shards", scan)
    return state


def test_a_shard_is_retried_and_a_sweep_without_it_is_not_published(module_web, tmp_path, failing, cli):
    names = [f"gone-{number}.test" for number in range(12)]
    deployed = Deployed(tmp_path, module_web.network(Limits()), names)
    failing.failures = 5 + 4
    blocked = deployed.run("monthly")
    assert (blocked.success, blocked.checks["accounted_for"].passed, failing.failures) == (False, False, 4)
    assert not any(deployed.run("monthly", [asset]).success for asset in ("scores", "compacted_sweep"))
    replay = dg.RunConfig({"replayed_scores": Replay(rubric="site@0.8")})
    with pytest.raises(dg.Failure, match="Too little"):
        deployed.definitions.resolve_job_def("replay").execute_in_process(replay, deployed.instance, partition_key="monthly")  # fmt: skip
    assert query(deployed.store, "SELECT count(*) > 0 FROM scans") == [(True,)]
    assert query(deployed.store, "FROM scores") == []

    rescored = cli("rescore", "--store", deployed.store)
    assert (rescored.code, "monthly is held back" in rescored.err) == (0, True)
    assert query(deployed.store, "SELECT DISTINCT held_back FROM sweeps JOIN scores USING (sweep)") == [(True,)]
    assert query(deployed.store, "FROM latest_scores") == []

    assert deployed.run("monthly").success
    assert query(deployed.store, "SELECT count(*), any_value(held_back) FROM latest_scores, sweeps") == [(12, None)]
    assert (failing.failures, failing.workers) == (0, {2})
    assert query(deployed.store, "SELECT count(*), count(DISTINCT target) FROM scores") == [(12, 12)]
    assert query(deployed.store, "SELECT finished_at IS NOT NULL FROM sweeps") == [(True,)]


@pytest.mark.parametrize(("lost", "published"), [(1, True), (2, False)])
def test_99_of_100_targets_are_enough(module_web, tmp_path, monkeypatch, lost, published):
    # A domain's hosts share a shard.
    names = [f"{number}.{'lost' if number < lost else 'kept'}.test" for number in range(100)]
    deployed = Deployed(tmp_path, module_web.network(Limits(), frozenset({"test"})), names)
    deployed.run("monthly", ["target_list"])
    ((shard,),) = query(deployed.store, "SELECT DISTINCT shard FROM targets WHERE host LIKE '%lost%'")
    scan_shards = observations.scan_shards
    monkeypatch.setattr(observations, "scan_shards", lambda folder, shards, *rest: scan_shards(folder, set(shards) - {shard}, *rest))  # fmt: skip
    result = deployed.run("monthly")
    assert result.checks["accounted_for"].metadata["accounted_for"].value == 100 - lost
    assert result.success == (deployed.store / "warehouse.duckdb").exists() == published
    assert query(deployed.store, "SELECT count(*) FROM latest_scores") == [(99 * published,)]
    assert query(deployed.store, "SELECT finished_at FROM sweeps") == [(None,)]
    warning = result.checks["nothing_left"]
    assert (warning.passed, warning.severity, warning.metadata["unscanned"].value) == (False, dg.AssetCheckSeverity.WARN, lost)  # fmt: skip


def test_a_run_cut_off_by_a_restart_is_retried_waits_for_its_shards_and_keeps_its_list(module_web, tmp_path, monkeypatch):  # fmt: skip
    names = [f"gone-{number}.test" for number in range(6)]
    deployed = Deployed(tmp_path, module_web.network(Limits()), names)
    store, deployment = deployed.project.store, deployed.project.settings.dagster
    deployed.run("monthly", ["target_list"])
    write_list(tmp_path, ["refreshed.test"])
    monkeypatch.setenv("DAGSTER_HOME", str(store.root / "dagster"))
    monkeypatch.setattr(serving, "_run_together", lambda *_, **__: None)
    serving.serve(store, deployment, "unused", "127.0.0.1", 0)
    with dg.DagsterInstance.get() as stored:
        job = deployed.definitions.resolve_job_def("sweep")
        cut_off = stored.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED, tags=job.tags).run_id
        stored.event_log_storage.set_concurrency_slots(SHARD_POOL, 1)
        stored.event_log_storage.claim_concurrency_slot(SHARD_POOL, cut_off, "a step")
        serving.serve(store, deployment, "unused", "127.0.0.1", 0)
        run = stored.get_run_by_id(cut_off)
        assert should_retry(run, stored) and get_reexecution_strategy(run, stored).name == "ALL_STEPS"
        assert job.run_tags == job.tags
        assert not stored.event_log_storage.get_concurrency_info(SHARD_POOL).active_run_ids

    def finish_the_old_shard(_):
        observations.scan_shards(folder, [0, 1, 2], deployed.project.network, lambda: None)
        old_shard.close()

    monkeypatch.setattr("orchestration.dagster.project.sleep", finish_the_old_shard)
    with ExitStack() as old_shard:
        old_shard.enter_context((folder := store.sweep("monthly")).running(shared=True))
        assert deployed.run("monthly", ["target_list", "observations"]).success
    assert query(deployed.store, "SELECT target FROM scan_attempts ORDER BY 1") == [(name,) for name in names]


def test_settings_that_change_in_mid_run_are_refused_or_recorded(module_web, tmp_path, monkeypatch):
    monkeypatch.setattr(observations, "SHARD_TRIES", 1)
    network = replace(module_web.network(Limits(), frozenset({"org"})), contact="first@example.org")
    deployed = Deployed(tmp_path, network, [f"{number}.example.org" for number in range(101)])
    deployed.run("monthly", ["target_list"])

    def scans_with(**changes):
        deployed.definitions = build_definitions(replace(deployed.project, network=replace(network, **changes)))
        return deployed.run("monthly", ["observations"]).shown["observations"]["scans"]

    assert [scans_with(ignore_robots=True), scans_with(contact=None), scans_with(contact="next@example.org")] == [0, 0, 101]  # fmt: skip
    (change,) = deployed.project.store.sweep("monthly").description()["resumed_with"]
    assert "next@example.org" in json.loads(change)["user_agent"]


def test_a_schedule_may_retry_the_unmeasured_once(web, tmp_path):
    targets = [web.add("down.test", everywhere(status=500), scheme="http").origin, "gone.test"]
    deployed = Deployed(tmp_path, web.network(Limits()), targets, retry_unmeasured=True)
    assert deployed.run("monthly").checks["nothing_left"].passed
    assert deployed.run("monthly", ["observations"]).shown["observations"]["scans"] == 3
    assert dict(query(deployed.store, "SELECT s.host, attempt FROM scores s JOIN scans USING (scan_id)")) == {"down.test": 2, "gone.test": 1}  # fmt: skip
    sweep = deployed.project.store.sweep("monthly").description()
    assert sweep["finished_at"] and json.loads(sweep["resumed_with"][-1])["limits"]["requests_at_once_per_site"] == 1


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('[schedule.a]\nlist = "sites.txt"\ncron = "monthly"', "schedule.a.cron"),
        ('[schedule.a]\nlist = "sites.txt"\ncorn = "@daily"', "did you mean cron"),
        ('[schedule.a]\nlist = "sites.txt"\ntimezone = "Mars"', "time zone"),
        ('[schedule.a]\nlist = "missing.txt"', "missing.txt"),
        ('[schedule.a]\nlist = "sites.txt"\nrubric = "site@9"', "site@9"),
        ('[schedule.a]\nlist =\u00a0"sites.txt"', "NO-BREAK SPACE"),
        ("[schedule.a]\nlist = \u201csites.txt\u201d", "LEFT DOUBLE QUOTATION MARK"),
        ("```toml\n[dagster]\n```", "code fence"),
        ('[schedule]\nlist = "sites.txt"', "[schedule.monthly]"),
        ('[schedule.scan]\nlist = "sites.txt"', "not scan"),
        ('[dagster]\nbroker = "redis://127.0.0.1:CLOSED"', "database"),
        ('[dagster]\ndatabase = "postgresql://a:b@127.0.0.1:CLOSED/c"', "database cannot be used"),
    ],
)
def test_a_wrong_setting_is_told_before_dagster_starts(cli, tmp_path, monkeypatch, text, told):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    write_list(tmp_path, ["a.test"])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        (tmp_path / "sweepmark.toml").write_text(text.replace("CLOSED", str(closed.getsockname()[1])))
        result = cli("dagster", "ui")
    assert (result.code, told in result.err) == (2, True)
