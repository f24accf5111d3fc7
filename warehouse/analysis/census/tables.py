"""The columns of the views that count a sweep."""

from warehouse.store.columns import BIG_INTEGER, FLAG, NUMBER, TEXT, Column, Table
from warehouse.store.tables import (
    CHECK_ID,
    DIMENSION,
    HOST,
    OUTCOMES,
    RUBRIC,
    SCAN_ID,
    SCORES,
    SWEEP,
    TARGET_ID,
    TARGETS,
)

_ECOSYSTEM = Column(
    "ecosystem",
    TEXT,
    "The list's ecosystem column or a package's registry, or else what SET VARIABLE ecosystem_by names.",
)
_GROUP = (SWEEP, RUBRIC, _ECOSYSTEM)
_ANY_GROUP = Column("ecosystem", TEXT, "The group, after SET VARIABLE ecosystem_by. Until then NULL: the whole sweep.")
_IS_REPEAT = Column("is_repeat", FLAG, "The origin counts in another group too. Leave these out of a sum over groups.")
_CRAWLER = Column("crawler", TEXT, "Its token, as its operator spells it.")
_CRAWLER_COLUMNS = (
    _CRAWLER,
    Column("operator", TEXT, "Who runs it."),
    Column("purpose", TEXT, "training, search, or user where a person's request sends it."),
)
VENDOR_FACTS = {"home_platform": TEXT, "home_cdn": TEXT, "signal_found": FLAG, "robots_managed_by": TEXT}
_COMPARED = (
    Column("sweep_before", TEXT, "What SET VARIABLE sweep_before names. The view is empty until both are set."),
    Column("sweep_after", TEXT, "What SET VARIABLE sweep_after names."),
    RUBRIC,
)
_PAIR = (
    TARGET_ID._replace(description="The target that counts for it, in the later sweep if that has one."),
    HOST,
    Column("scan_before", TEXT, "Its scan_id in the earlier sweep, if any."),
    Column("scan_after", TEXT, "Its scan_id in the later sweep, if any."),
)


def _borrowed(table: Table, *names: str) -> list[Column]:
    return [each for each in table.columns if each.name in names]


def _rate(prefix: str, hits: str, total: str) -> list[Column]:
    return [
        Column(f"{prefix}rate", NUMBER, f"{hits} / {total}."),
        Column(f"{prefix}low", NUMBER, "Lower end of its 95% Wilson interval."),
        Column(f"{prefix}high", NUMBER, "Upper end of its 95% Wilson interval."),
    ]


def _paired(prefix: str, verb: str) -> list[Column]:
    return [
        Column(f"{prefix}kept", BIG_INTEGER, f"Those that {verb} in both."),
        Column(f"{prefix}gained", BIG_INTEGER, f"Those that {verb} in the later sweep alone."),
        Column(f"{prefix}lost", BIG_INTEGER, f"Those that {verb} in the earlier sweep alone."),
        Column(f"{prefix}rate_before", NUMBER, "(kept + lost) / panel."),
        Column(f"{prefix}rate_after", NUMBER, "(kept + gained) / panel."),
        Column(f"{prefix}change", NUMBER, "The later rate less the earlier."),
        Column(f"{prefix}low", NUMBER, "Lower end of the change's 95% paired interval, by Newcombe's method."),
        Column(f"{prefix}high", NUMBER, "Upper end of that interval."),
        Column(f"{prefix}kappa", NUMBER, "Cohen's kappa of the two sweeps. NULL where all results in both are alike."),
    ]


CENSUS = Table(
    "census",
    "A scan under a rubric, with whether it counts. For totals; group_members has every group of an origin.",
    (
        *_GROUP,
        SCAN_ID,
        TARGET_ID,
        HOST,
        Column(
            "standing",
            TEXT,
            "scored, not_measured, excluded, or same_origin where another target counts for the origin it landed on.",
        ),
        *_borrowed(SCORES, "score", "score_max", "grade", "level", "blocked_reason"),
        Column("registry", TEXT, "Of a package: its type, such as npm."),
        Column("captured", FLAG, "Of a package: its server's tools, prompts and resources were read whole."),
        Column("is_vacant", FLAG, "It is a parked name or a placeholder, and so in no rate of adoption or blocking."),
        Column("origin", TEXT, "The origin that it counts for. NULL if it reached none of its own, and for a package."),
        *_borrowed(TARGETS, "rank", "rank_bucket", "labels"),
        *_borrowed(SCORES, "extractor_version"),
    ),
)

GROUP_MEMBERS = Table(
    "group_members",
    "An origin or a package in one of the groups under which it was listed, with the scan that counts for it.",
    (
        *_GROUP,
        SCAN_ID,
        HOST,
        Column("standing", TEXT, "scored, not_measured or excluded."),
        *_borrowed(CENSUS, "score", "grade", "level", "blocked_reason", "registry", "captured", "is_vacant"),
        Column("listed", BIG_INTEGER, "Lines of the list in this group that lead to it."),
        _IS_REPEAT,
    ),
)

CEILINGS = Table(
    "ceilings",
    "An ecosystem in a sweep, under a rubric.",
    (
        *_GROUP,
        Column("targets", BIG_INTEGER, "Its targets, measured or not, less the excluded. An origin counts once."),
        Column("scored", BIG_INTEGER, "Those with a score: the n of every figure in this row."),
        Column("structural", NUMBER, "Of servers: the most that the rubric allows, given the ecosystem's gaps."),
        Column("configured", NUMBER, "Of servers: the same, less the checks that this sweep lacked the means for."),
        Column("composite", NUMBER, "The best score of a member that also did all that any other member does."),
        Column("best", NUMBER, "The best score seen."),
        Column("p90", NUMBER, "The 90th percentile, interpolated."),
        Column("median", NUMBER, "The median."),
        Column("mean", NUMBER, "The mean."),
        Column("captured", BIG_INTEGER, "Of packages: scored ones whose server was read whole."),
        *_rate("capture_", "captured", "scored"),
        Column("listed", BIG_INTEGER, "Its lines in the list that were scanned, with repeats and the excluded."),
    ),
)

OUTCOME_COUNTS = Table(
    "outcome_counts",
    "One way in which a check ended among the scored targets of an ecosystem.",
    (
        *_GROUP,
        CHECK_ID,
        DIMENSION,
        *_borrowed(OUTCOMES, "status", "na_reason", "gap_owner", "reason", "observed"),
        Column("targets", BIG_INTEGER, "How many ended so."),
        Column("points_lost", NUMBER, "Points of the 100 that it cost them, summed."),
        Column("points_to_gain", NUMBER, "How far their scores would rise if they passed it, summed. Allows for caps."),
        _IS_REPEAT,
    ),
)

LOST_POINTS = Table(
    "lost_points",
    "A share of the distance from an ecosystem's mean score to 100.",
    (
        *_GROUP,
        Column("dimension", TEXT, "Id of the dimension. NULL for what a cap on the whole score took."),
        Column("gap_owner", TEXT, "Whose gap it is. NULL where the check was measured and fell short."),
        Column("scored", BIG_INTEGER, "Scored targets of the ecosystem."),
        Column("points", NUMBER, "Points lost, as a mean over them."),
    ),
)

ADOPTION = Table(
    "adoption",
    "What a check observed in a sweep or a group of it, in scope or not, and whether or not a site has a score.",
    (
        SWEEP,
        RUBRIC,
        CHECK_ID,
        DIMENSION,
        Column("measured", BIG_INTEGER, "Origins where it was read, less the vacant and the one-sided."),
        Column("passed", BIG_INTEGER, "Those that pass."),
        Column("partial", BIG_INTEGER, "Those that warn."),
        *_rate("", "passed", "measured"),
        _ANY_GROUP,
        Column("published", BIG_INTEGER, "Those that pass or warn."),
        *_rate("published_", "published", "measured"),
        Column(
            "one_sided", BIG_INTEGER, "Origins with a result that are left out, since absence would not have shown."
        ),
    ),
)

RATED_OUTCOMES = Table(
    "rated_outcomes",
    "An origin in the denominator of a check: the rows that adoption counts.",
    (
        *(SWEEP, RUBRIC, SCAN_ID, HOST, CHECK_ID),
        Column("observed", TEXT, "pass, warn or fail."),
        *_borrowed(SCORES, "extractor_version"),
    ),
)

CRAWLERS = Table(
    "crawlers",
    "An AI crawler of this release's list.",
    (*_CRAWLER_COLUMNS, Column("list_version", TEXT, "Version of the list.")),
)

CRAWLER_POLICY = Table(
    "crawler_policy",
    "A site that counts in a scored sweep, whose robots.txt was read or is absent, and an AI crawler.",
    (
        SWEEP,
        SCAN_ID,
        HOST,
        *_CRAWLER_COLUMNS,
        Column("named", FLAG, "robots.txt has a group for its token. Otherwise the * group applies."),
        Column(
            "access",
            TEXT,
            "blocked if it may fetch nothing but the homepage or robots.txt, partial if its own group forbids more "
            "than the * group does, and otherwise allowed.",
        ),
        Column("may_fetch_homepage", FLAG, "It may fetch /."),
        *(Column(name, each, "As in site_facts.") for name, each in VENDOR_FACTS.items()),
        *_borrowed(SCORES, "extractor_version"),
    ),
)

CRAWLER_BLOCKING = Table(
    "crawler_blocking",
    "An AI crawler in a sweep or a group of it.",
    (
        SWEEP,
        _ANY_GROUP,
        *_CRAWLER_COLUMNS,
        Column("sites", BIG_INTEGER, "Origins whose robots.txt was read or is absent, less the vacant."),
        Column("named", BIG_INTEGER, "Those with a group for it."),
        Column("blocked", BIG_INTEGER, "Those that block it, by name or through *."),
        Column("blocked_by_name", BIG_INTEGER, "Those that block it by name."),
        Column("partial", BIG_INTEGER, "Those that forbid it more than others, without blocking it."),
        *_rate("", "blocked", "sites"),
        *_rate("named_", "named", "sites"),
        *_rate("partial_", "partial", "sites"),
    ),
)

PANEL = Table(
    "panel",
    "An origin or a package that counts in either of two sweeps, under a rubric that has scored both.",
    (
        *_COMPARED,
        *_PAIR,
        Column("score_before", NUMBER, "Its score in the earlier sweep."),
        Column("score_after", NUMBER, "Its score in the later sweep."),
        Column("membership", TEXT, "stayed with a score in both, left or joined with one, and unscored with none."),
        Column(
            "reason",
            TEXT,
            "Why it has no score in the later sweep, or else in the earlier: a blocked_reason, same_origin or "
            "not_in_sweep.",
        ),
        Column("is_vacant", FLAG, "It is a parked name or a placeholder in either sweep."),
    ),
)

_EARLIER_GROUP = _ANY_GROUP._replace(
    description="The group in the earlier sweep, after SET VARIABLE ecosystem_by. Until then NULL: the whole panel."
)

ADOPTION_CHANGE = Table(
    "adoption_change",
    "How a check's result changed between two sweeps.",
    (
        *_COMPARED,
        _EARLIER_GROUP,
        CHECK_ID,
        Column("panel", BIG_INTEGER, "Origins that are in its denominator in both sweeps."),
        *_paired("", "pass"),
        *_paired("published_", "pass or warn"),
    ),
)

POLICY_CHANGES = Table(
    "policy_changes",
    "A site that changed an AI crawler's access between two sweeps.",
    (
        *_COMPARED,
        *_PAIR,
        _CRAWLER,
        Column("access_before", TEXT, "As in crawler_policy."),
        Column("access_after", TEXT, "As in crawler_policy."),
        Column("named_before", FLAG, "As in crawler_policy."),
        Column("named_after", FLAG, "As in crawler_policy."),
    ),
)

BLOCKING_CHANGE = Table(
    "blocking_change",
    "How the blocking of an AI crawler changed between two sweeps.",
    (
        *_COMPARED,
        _EARLIER_GROUP,
        _CRAWLER,
        Column("panel", BIG_INTEGER, "Origins whose robots.txt was read or is absent in both sweeps."),
        *_paired("", "block it"),
        Column("changed", BIG_INTEGER, "Those that changed its access at all, to or from partial too."),
    ),
)

CENSUS_VIEWS = (
    *(CENSUS, GROUP_MEMBERS, CEILINGS, OUTCOME_COUNTS, LOST_POINTS, ADOPTION, RATED_OUTCOMES),
    *(CRAWLERS, CRAWLER_POLICY, CRAWLER_BLOCKING),
    *(PANEL, ADOPTION_CHANGE, POLICY_CHANGES, BLOCKING_CHANGE),
)
