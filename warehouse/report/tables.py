"""The columns of the views behind reports."""

from warehouse.columns import BIG_INTEGER, FLAG, NUMBER, TEXT, Column, Table
from warehouse.tables import CHECK_ID, DIMENSION, HOST, OUTCOMES, RUBRIC, SCAN_ID, SCORES, SWEEP, TARGET_ID

_ECOSYSTEM = Column(
    "ecosystem",
    TEXT,
    "The list's ecosystem column or a package's registry, or else what SET VARIABLE ecosystem_by names.",
)
_GROUP = (SWEEP, RUBRIC, _ECOSYSTEM)


def _borrowed(table: Table, *names: str) -> list[Column]:
    return [each for each in table.columns if each.name in names]


def _interval(prefix: str) -> list[Column]:
    return [
        Column(f"{prefix}{end}", NUMBER, f"{word} end of its 95% Wilson interval. NULL unless the sweep is a sample.")
        for end, word in (("low", "Lower"), ("high", "Upper"))
    ]


CENSUS = Table(
    "census",
    "A scan under a rubric, as reports count it.",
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
    ),
)

CEILINGS = Table(
    "ceilings",
    "An ecosystem in a sweep, under a rubric.",
    (
        *_GROUP,
        Column("targets", BIG_INTEGER, "Its targets, measured or not, less the excluded. An origin counts once."),
        Column("scored", BIG_INTEGER, "Those with a score: the n of every figure in this row."),
        Column("structural", NUMBER, "Of packages: the most that the rubric allows, given the ecosystem's gaps."),
        Column("configured", NUMBER, "Of packages: the same, less the checks that this sweep lacked the means for."),
        Column("composite", NUMBER, "The best score of a member that also did all that any other member does."),
        Column("best", NUMBER, "The best score seen."),
        Column("p90", NUMBER, "The 90th percentile, interpolated."),
        Column("median", NUMBER, "The median."),
        Column("mean", NUMBER, "The mean."),
        Column("captured", BIG_INTEGER, "Of packages: scored ones whose server was read whole."),
        Column("capture_rate", NUMBER, "captured / scored."),
        *_interval("capture_"),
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
    "What a check observed among the scored targets of a sweep, in scope or not.",
    (
        SWEEP,
        RUBRIC,
        CHECK_ID,
        DIMENSION,
        Column("measured", BIG_INTEGER, "Targets for which it could be read."),
        Column("passed", BIG_INTEGER, "Those that pass."),
        Column("partial", BIG_INTEGER, "Those that warn."),
        Column("rate", NUMBER, "passed / measured."),
        *_interval(""),
    ),
)

REPORT_VIEWS = (CENSUS, CEILINGS, OUTCOME_COUNTS, LOST_POINTS, ADOPTION)
