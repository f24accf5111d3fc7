"""The commands that crawl."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sweepmark.cli.options import (
    DEFAULT_STORE,
    NETWORK_OPTIONS,
    PACKAGE_OPTIONS,
    AllFixesOption,
    JsonOption,
    MarkdownOption,
    OneRubricOption,
    ProfileOption,
    SarifOption,
    StoreOption,
    WorkersOption,
    one_format,
    with_options,
)
from sweepmark.cli.targets import Selection, allowing_typed_address, registry_listing, target_to_scan
from sweepmark.cli.terminal import progress, progress_of, say
from warehouse.errors import UsageError


def demo(store: StoreOption = DEFAULT_STORE) -> None:
    """Sweep a bundled web of made-up sites and MCP servers on loopback."""
    from sweepmark.cli.sweep_report import print_demo_endpoints, print_demo_scores, print_summary
    from sweepmark.demo.run import ENDPOINTS, run_demo
    from warehouse.analysis.report.writing import write_report
    from warehouse.rubric.loading import current_rubric
    from warehouse.store.store import Store

    opened = Store.open_or_create(store)
    say("Sweeping made-up sites, served over TLS from this machine. None of them is real.", to_stderr=True)
    with progress() as stage:
        name = run_demo(opened, stage)
    say("These sites are made up, and so are their scores.", "bold")
    print_demo_scores(opened, name)
    say()
    say(f"So are these remote MCP servers, in sweep {name}{ENDPOINTS}.", "bold")
    print_demo_endpoints(opened, name + ENDPOINTS)
    say()
    print_summary(opened, store, name, current_rubric())
    say()
    say(f"Report: {write_report(opened, sweep=name)}")


@with_options(NETWORK_OPTIONS | PACKAGE_OPTIONS)
def scan(
    target: Annotated[
        str,
        Argument(
            metavar="TARGET", help="A site or section, mcp+URL, or a purl, bundle, tarball, wheel or server.json."
        ),
    ],
    production: Annotated[
        str | None, Option("--as", metavar="URL", help="TARGET is a preview of this site, which is never asked.")
    ] = None,
    as_json: JsonOption = False,
    sarif: SarifOption = False,
    markdown: MarkdownOption = False,
    everything: AllFixesOption = False,
    rubric: OneRubricOption = None,
    profile: ProfileOption = None,
    fresh: Annotated[bool, Option("--fresh", help="Reuse no record, and ask for newer advisories.")] = False,
    fail_under: Annotated[
        float | None,
        Option(
            metavar="N",
            min=0,
            max=100,
            help="Scan anew, and exit 1 if the score is under N, there is none, or a server's verdict forbids it.",
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        Option(metavar="RECORD", help="Scan anew, and exit 1 if a check got worse than in this output of --json."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Scan one site, package or endpoint: its score, the evidence, and fixes in order of points gained."""
    from orchestration.planning import SweepRequest, rubrics_for
    from orchestration.single_scans import scan_one
    from sweepmark.cli.gates import compare_with_baseline, gate_failures, read_baseline
    from sweepmark.cli.record_report import print_record
    from sweepmark.config import network_settings
    from warehouse.rubric.loading import load_rubric
    from warehouse.store.store import Store

    output = one_format(json=as_json, sarif=sarif, markdown=markdown)
    is_gate = fail_under is not None or baseline is not None
    network = allowing_typed_address(network_settings(**options), target)
    listing = target_to_scan(target, production, is_gate=is_gate)
    if options.get("header") and not listing.kinds[0].takes_headers:
        raise UsageError("--header is for an endpoint; put mcp+ in front of the server's URL, or leave it out.")
    network = listing.kinds[0].with_secrets_of(target, network)
    given, earlier = None if rubric is None else load_rubric(rubric), None
    if baseline:
        earlier, given = read_baseline(baseline, given)
        if given.of not in listing.kinds:
            raise UsageError(
                f"{baseline} is a record of another kind, {given.kind}; give --baseline one of this target."
            )
        if earlier["profileBasis"] == "declared":
            profile = profile or earlier["profile"]
    request = SweepRequest(
        listing, rubrics_for(listing.kinds, [given] if given else []), network, profile and profile.lower()
    )
    if production is not None and given and "https" in given.checks and "is_preview" not in given.values:
        say(f"{given.id} is older than previews, so its https check judges the preview's own address.", to_stderr=True)
    opened = Store.open_or_create(store)
    # A preview changes with each commit, and a stored scan may lack the paths that a rubric reads.
    fresh = fresh or is_gate or production is not None or bool(given and given.read_paths)
    with progress_of(listing.kinds):
        record, reused = scan_one(opened, request, fresh=fresh)
    if reused:
        say(f"Reusing the scan of {record['scannedAt']}; --fresh scans again.", to_stderr=True)
    comparison = compare_with_baseline(earlier, record) if earlier else None
    print_record(opened, record, request.rubrics[0], output, everything=everything, comparison=comparison)
    if is_gate and (failures := gate_failures(record, fail_under, comparison)):
        for failure in failures:
            say(failure, to_stderr=True)
        raise typer.Exit(1)


@with_options(NETWORK_OPTIONS | PACKAGE_OPTIONS)
def sweep(
    target_list: Annotated[
        str,
        Argument(metavar="LIST", help="A file of targets, - for standard input, or an MCP registry's URL."),
    ],
    name: Annotated[str | None, Option(metavar="SWEEP", help="Name of the sweep. An existing one is resumed.")] = None,
    rubric: Annotated[
        list[str] | None,
        Option(metavar="R", help="A rubric's name or file. Can be repeated. Default: the current one."),
    ] = None,
    profile: ProfileOption = None,
    workers: WorkersOption = 1,
    concurrency: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=5000,
            help="Targets at once in each worker. Default: 100 sites or endpoints, or a package for each core.",
        ),
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option("--kind", metavar="KIND", help="Only targets of this kind, such as site. Can be repeated."),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", min=1, max=2**31 - 1, help="Only the N best ranked.")] = None,
    sample: Annotated[int | None, Option(metavar="N", min=1, max=2**31 - 1, help="A random N, after --top.")] = None,
    seed: Annotated[
        int | None, Option(metavar="S", min=0, max=2**63 - 1, help="Seed of the sample. Default: 0.")
    ] = None,
    keep_paths: Annotated[
        bool, Option("--keep-paths", help="Scan a URL with a path as that section, not as its whole site.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Count targets and requests. Send and store nothing.")] = False,
    retry_unmeasured: Annotated[
        bool, Option("--retry-unmeasured", help="Retry targets that failed for a temporary reason, such as a timeout.")
    ] = False,
    render: Annotated[
        bool, Option("--render", help="Also open each homepage in Chromium. No rubric scores it.")
    ] = False,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Of an MCP registry, only the servers that changed since then.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Sweep a list of sites, packages or endpoints: crawl, store and score."""
    from orchestration.listings import is_registry, listing_to_retry, parse_since, read_listing
    from orchestration.planning import SweepRequest, choose_name, rubrics_for
    from orchestration.steps import require_contact, run_sweep
    from pipelines.lists.target_lists import EmptyListError, select_targets
    from sweepmark.cli.sweep_report import print_dry_run, print_resume_hint, print_retry_hint, print_summary
    from sweepmark.cli.warnings import warn_of_errors
    from sweepmark.config import network_settings
    from warehouse.rubric.loading import current_id, load_rubric
    from warehouse.store.store import Store, check_sweep_name

    if seed is not None and sample is None:
        raise UsageError("--seed only steers a sample; add --sample N, or leave it out.")
    if name is not None:
        check_sweep_name(name)
    network = network_settings(concurrency=concurrency, **options)
    given = list(map(load_rubric, rubric or []))
    only = [each.lower() for each in kind or ()]
    changed_since = None if since is None else parse_since(since)
    try:
        if retry_unmeasured and name and Store.is_at(store) and Store(store).folder(name).exists:
            listing = listing_to_retry(Store(store), name, only, top=top, sample=sample, seed=seed)
        elif is_registry(target_list):
            selection = Selection(top, sample, seed, only)
            listing = registry_listing(
                target_list, changed_since, network, store, name, selection, retry=retry_unmeasured, dry_run=dry_run
            )
        else:
            listing = read_listing(target_list, network, changed_since, keep_paths=keep_paths)
            listing = select_targets(listing, top, sample, seed, only)
    except EmptyListError:
        if since is None:
            raise
        say(f"No server has changed since {since}.")
        return
    rubrics = rubrics_for(listing.kinds, given)
    request = SweepRequest(listing, rubrics, network, profile and profile.lower())
    if dry_run:
        print_dry_run(request)
        return
    require_contact(request)
    opened = Store.open_or_create(store)
    name = name or choose_name(opened, request, or_finished=retry_unmeasured)
    if (folder := opened.folder(name)).exists:
        crawled = "only its passing failures are tried again" if retry_unmeasured else "nothing is crawled"
        # Refuses a sweep that is in use before promising to resume it.
        with folder.running():
            finished = folder.description()["finished_at"]
        state = f"is finished, so {crawled}" if finished else "is unfinished; resuming it"
        say(f"Sweep {name} {state}.", to_stderr=True)
    elif retry_unmeasured:
        say(f"Found no sweep to retry, so {name} begins anew. To retry another, give its --name.", to_stderr=True)
    try:
        with progress_of(listing.kinds) as stage:
            run_sweep(opened, name, request, workers, stage, retry_unmeasured=retry_unmeasured, render=render)
    except KeyboardInterrupt:
        print_resume_hint(name)
        raise
    for each in rubrics:
        warn_of_errors(opened, each, [name])
        print_summary(opened, store, name, each)
    print_retry_hint(opened, name)
    for current in sorted({current_id(each.kind) for each in rubrics} - {each.id for each in rubrics}):
        say(f"latest_scores prefers {current}; sweepmark rescore adds its scores.", to_stderr=True)
