"""The tables of a store, and the columns of the views over its scores."""

import pyarrow as pa

from warehouse.store.columns import (
    BIG_INTEGER,
    FLAG,
    INTEGER,
    NUMBER,
    TEXT,
    TEXT_MAP,
    TEXTS,
    TIME,
    Column,
    Table,
    records_of,
)

HEADERS = records_of(name=TEXT, value=TEXT)

SWEEP = Column("sweep", TEXT, "Name of the sweep.")
SCAN_ID = Column("scan_id", TEXT, "Identifies one attempt at one target in one sweep.")
PART_ID = Column("part_id", TEXT, "The batch of scans that was committed together.")
KIND = Column("kind", TEXT, "Kind of target, such as site, package or endpoint.")
TARGET = Column("target", TEXT, "The target as listed, less any credentials.")
TARGET_ID = Column("target_id", TEXT, "The target in normal form, the same in every sweep. A section's has its path.")
HOST = Column(
    "host",
    TEXT,
    "A site's or endpoint's host as listed: lower case, IDNA-encoded, no port. A package without its version.",
)
ECOSYSTEM = Column("ecosystem", TEXT, "The list's ecosystem column, or the kind of registry that a package is in.")
SCANNED_AT = Column(
    "scanned_at", TIME, "When the scan, or the one that a rematch copies, began. Scoring sees no other clock."
)
PROBE_PLAN = Column("probe_plan", TEXT, "Version of the requests, then each path that a rubric or plugin added.")
DECLARED_PROFILE = Column("declared_profile", TEXT, "The profile given with --profile.")
EXTRACTOR_VERSION = Column("extractor_version", INTEGER, "Version of the code that made the facts.")
RUBRIC = Column("rubric", TEXT, "Name and version of the rubric, such as site@0.8.")
RUBRIC_HASH = Column("rubric_hash", TEXT, "SHA-256 of the rubric's content.")
CHECK_ID = Column("check_id", TEXT, "Id of the check.")
DIMENSION = Column("dimension", TEXT, "Id of the dimension.")

SWEEPS = Table(
    "sweeps",
    "A sweep and its manifest.",
    (
        SWEEP,
        Column("kind", TEXT, "Kind of its targets. Several kinds have commas between them."),
        Column("started_at", TIME, "When the sweep was planned."),
        Column("finished_at", TIME, "When every target was stored and scored. NULL until then."),
        Column("held_back", FLAG, "True while Dagster holds the sweep back, since too few targets have a scan."),
        Column("list_name", TEXT, "File name of the list. NULL for a single scan."),
        Column("list_sha256", TEXT, "SHA-256 of the list file as given."),
        Column("listed", INTEGER, "Rows of the list, less its header, comments and empty rows."),
        Column("rejected", INTEGER, "Rows that name no valid target."),
        Column("duplicates", INTEGER, "Rows merged into an earlier one."),
        Column("planned", INTEGER, "Targets left after --kind, --top and --sample."),
        Column("top", INTEGER, "The value of --top."),
        Column("sample", INTEGER, "The value of --sample."),
        Column("seed", BIG_INTEGER, "The seed of the sample."),
        Column("keep_paths", FLAG, "True if the list's paths were kept as sections, with --keep-paths."),
        Column("shards", INTEGER, "Number of shards, fixed when the sweep is planned."),
        DECLARED_PROFILE,
        PROBE_PLAN,
        Column("user_agent", TEXT, "The User-Agent sent."),
        Column("robots_policy", TEXT, "obey or ignore."),
        Column("limits", pa.map_(TEXT, NUMBER), "Timeouts, caps and concurrency, with the unit in each name."),
        Column("vantage", TEXT_MAP, "The name of --vantage, resolvers, allowed networks, and the exclusions' hash."),
        Column("software", TEXT_MAP, "Versions of Sweepmark, Python, the parsers and the public suffix list."),
        Column("resumed_with", TEXTS, "For each resume that changed a setting, the changed columns as JSON."),
        Column("removed", INTEGER, "Targets left out by forget, export --exclude or a WARC import. No count has them."),
    ),
)

_LISTING = (
    KIND,
    TARGET,
    TARGET_ID,
    HOST,
    Column("line", INTEGER, "Line of the list that first names the target."),
    Column("shard", INTEGER, "Shard, from a hash of the registrable domain."),
    Column("rank", BIG_INTEGER, "Exact rank in the list."),
    Column("rank_bucket", BIG_INTEGER, "Upper bound of the rank, in lists that give only that (CrUX, Radar)."),
    ECOSYSTEM,
    Column("labels", TEXT_MAP, "The list's other columns, by lower-case name."),
)

LISTED_COLUMNS = ("rank", "rank_bucket", "ecosystem", "labels")
"""What a list says of a site."""

TARGETS = Table("targets", "A target that a sweep planned, scanned yet or not.", (SWEEP, *_LISTING))

REPEATED_LINES = Table(
    "repeated_lines",
    "A line of a list that names a planned target again, perhaps in another group.",
    (
        SWEEP,
        TARGET_ID,
        Column("line", INTEGER, "Line number."),
        *(each for each in _LISTING if each.name in ("rank", "rank_bucket", "ecosystem", "labels")),
    ),
)

REJECTED_LINES = Table(
    "rejected_lines",
    "A line of a list that names no valid target.",
    (
        SWEEP,
        Column("line", INTEGER, "Line number."),
        Column("text", TEXT, "What stood where a target should."),
        Column("reason", TEXT, "What is wrong with it."),
    ),
)

SCAN_ATTEMPTS = Table(
    "scan_attempts",
    "An attempt at a listed target, whatever became of it.",
    (
        SCAN_ID,
        SWEEP,
        PART_ID,
        *_LISTING,
        Column(
            "final_origin",
            TEXT,
            "Origin on which the homepage or endpoint landed, or that served the package. NULL if none did.",
        ),
        SCANNED_AT,
        Column("attempt", INTEGER, "1 for the first attempt at the target in this sweep."),
        PROBE_PLAN,
        DECLARED_PROFILE,
        Column("read_less", FLAG, "It read less than an earlier attempt, which therefore counts instead."),
    ),
)

SCANS = Table("scans", "A listed target in a sweep: the attempt that read most.", SCAN_ATTEMPTS.columns)

REQUESTS = Table(
    "requests",
    "One HTTP exchange, redirect hop or refusal to ask. The pages of an MCP registry's listing have no scan_id.",
    (
        SCAN_ID,
        SWEEP,
        PART_ID,
        Column("seq", INTEGER, "Position in the scan, from 0. The evidence columns of the facts refer to it."),
        Column("probe", TEXT, "What the request was first made for."),
        Column("method", TEXT, "HTTP method."),
        Column("url", TEXT, "The URL, in normal form."),
        Column("sent", FLAG, "False where the crawler declined to ask, or found no address."),
        Column("status", INTEGER, "HTTP status. NULL without an answer."),
        Column("error", TEXT, "Why there is no whole answer: one of the gaps."),
        Column("error_detail", TEXT, "The error in more words."),
        Column("request_headers", HEADERS, "Headers sent, in order, less Host."),
        Column("response_headers", HEADERS, "Headers received, in order. Cookies and credentials are redacted."),
        Column("body_sha256", TEXT, "SHA-256 of the stored body. NULL if it is empty."),
        Column("body_bytes", INTEGER, "Size of the stored body, with its content coding undone."),
        Column("truncated", FLAG, "The body went on past what is stored."),
        Column("elapsed_ms", INTEGER, "Time on the wire, less the crawler's own waits."),
        Column("ip", TEXT, "The address that answered, or was refused."),
    ),
)

BODIES = Table(
    "bodies",
    "A body, stored once per part. Join on part_id and body_sha256.",
    (
        SWEEP,
        PART_ID,
        Column("body_sha256", TEXT, "SHA-256 of the body."),
        Column("body", pa.binary(), "The bytes, with the content coding undone."),
    ),
)

_SCORED_SCAN = (SCAN_ID, SWEEP, TARGET, HOST, ECOSYSTEM, RUBRIC)

SCORES = Table(
    "scores",
    "A scan under a rubric. Of several attempts at a target, only the one that read most.",
    (
        *_SCORED_SCAN,
        TARGET_ID,
        SCANNED_AT,
        Column("score", NUMBER, "0 to 100, to one decimal. NULL if the target was not measured."),
        Column("grade", TEXT, "A letter, or a package's band. NA if the target was not measured."),
        Column("level", INTEGER, "A site's readiness level. NULL if it was not measured."),
        Column("confidence", NUMBER, "Share of the in-scope worth that was measured, 0 to 1."),
        Column("profile", TEXT, "The profile that weighed a site's checks."),
        Column("profile_basis", TEXT, "How it was reached: declared, identified, ambiguous or unknown."),
        Column("commercial", FLAG, "A commercial signal was seen."),
        Column("blocked_reason", TEXT, "Why the target was not measured, as a code."),
        Column("blocked_note", TEXT, "Why the target was not measured, as a sentence."),
        Column("fingerprint", TEXT, "SHA-256 over host and section, purl or endpoint, rubric version and outcomes."),
        EXTRACTOR_VERSION,
        RUBRIC_HASH,
        Column("ceiling", NUMBER, "Of a server: the most that it could have scored, given the gaps that are others'."),
        Column(
            "score_max", NUMBER, "A site's score had every check that was not measured passed. NULL before site@0.8."
        ),
    ),
)

LATEST_SCORES = Table(
    "latest_scores",
    "A target's newest score under the current rubric or, if it has none, under the newest shipped one that scored it. "
    "Sweeps that are held back are left out.",
    SCORES.columns,
)

OUTCOMES = Table(
    "outcomes",
    "A check of a scan under a rubric.",
    (
        *_SCORED_SCAN,
        CHECK_ID,
        Column("status", TEXT, "pass, warn, fail or na."),
        Column("points", NUMBER, "0 to 1, in thousandths."),
        Column("counted", FLAG, "The check is in the score's denominator."),
        Column("na_reason", TEXT, "For na: not_measured, not_collected or out_of_scope."),
        Column("gap_owner", TEXT, "For what was not read, whose gap it is: publisher, scanner, ecosystem or history."),
        Column("reason", TEXT, "Stable code of the rule or gap behind observed."),
        Column("observed", TEXT, "The status that the check would have in scope. The adoption view counts it."),
        TARGET_ID,
        *(each for each in _LISTING if each.name in ("rank", "rank_bucket", "labels")),
    ),
)

DIMENSION_SCORES = Table(
    "dimension_scores",
    "A dimension of a scan under a rubric.",
    (
        *_SCORED_SCAN,
        DIMENSION,
        Column("score", NUMBER, "The formula over this dimension alone. NULL if none of its checks counted."),
    ),
)

PROFILE_SIGNALS = Table(
    "profile_signals",
    "A profile signal that fired for a scan under a rubric.",
    (
        *_SCORED_SCAN,
        Column("signal", TEXT, "Id of the signal."),
        Column("profile", TEXT, "The profile that it supports."),
        Column("weight", NUMBER, "Its weight."),
    ),
)

REASONS = Table(
    "reasons",
    "A gap or a blocked_reason, explained.",
    (
        Column("reason", TEXT, "Its code, as in scores.blocked_reason, outcomes.reason and requests.error."),
        Column("meaning", TEXT, "What happened, in one sentence."),
        Column("remedy", TEXT, "What can be done about it."),
    ),
)

CHECKS = Table(
    "checks",
    "A check of a rubric that has scored this store. Of a draft, the content that scored last.",
    (
        RUBRIC,
        CHECK_ID,
        DIMENSION,
        Column("tier", TEXT, "Id of the tier. A package rubric has one, all."),
        Column("weight", NUMBER, "Weight within its dimension and tier."),
        Column("scope", TEXT, "Which sites it applies to."),
        Column("rationale", TEXT, "Why it matters to an agent."),
    ),
)
