"""The tables that only package scans fill."""

from warehouse.store.columns import FLAG, NUMBER, TEXT, TEXTS, TIME, Column, Table

_KEYS = (
    Column("scan_id", TEXT, "The scan."),
    Column("sweep", TEXT, "Name of the sweep."),
    Column("part_id", TEXT, "The batch of scans that was committed together."),
)
_DEPENDENCY = (
    Column("ecosystem", TEXT, "The ecosystem of the package that is depended on."),
    Column("name", TEXT, "Its name."),
    Column("version", TEXT, "Its resolved version."),
    Column("direct", FLAG, "It is the scanned package, or one that the scanned package declares."),
    Column("path", TEXTS, "A shortest chain of packages from the scanned one to it."),
)

PACKAGE_OBSERVATIONS = Table(
    "package_observations",
    "What one step of a package scan saw. Facts are made from these alone.",
    (
        *_KEYS,
        Column("name", TEXT, "The step, such as release, tree, advisories or capture."),
        Column("package", TEXT, "The package, the same for every version of it."),
        Column("version", TEXT, "The version that was scanned."),
        Column("observed_at", TIME, "When the scan that made it began. Matching advisories again keeps it."),
        Column("gap", TEXT, "Why the step could not be completed, as a code."),
        Column("content", TEXT, "The observation, as JSON."),
    ),
)

DEPENDENCIES = Table(
    "dependencies",
    "A package that installing the scanned one brings, or one in its image's SBOM.",
    (
        *_KEYS,
        *_DEPENDENCY,
        Column("deprecated", FLAG, "Its registry marks it deprecated, yanked or archived. NULL if not known."),
        Column("last_release_at", TIME, "When any version of it was last published."),
        Column("has_repository", FLAG, "It declares a source repository. NULL if not known."),
        Column(
            "production",
            FLAG,
            "False for a peer, a build requirement or the like. NULL in older scans, which had none.",
        ),
    ),
)

ADVISORIES = Table(
    "advisories",
    "An advisory, with its aliases merged, that affects a scanned package or one in its tree.",
    (
        *_KEYS,
        Column("advisory_id", TEXT, "Its id in OSV."),
        Column("aliases", TEXTS, "Its other ids."),
        *_DEPENDENCY,
        Column("malware", FLAG, "It is a record of known malware."),
        Column("severity", TEXT, "critical, high, medium or low. NULL if it is unrated."),
        Column("cvss", NUMBER, "Its CVSS base score."),
        Column("fixed_in", TEXT, "The version that fixes it. NULL if there is none."),
        Column(
            "graded",
            FLAG,
            "False for an SBOM whose signature was not verified, and for a package that is not for production.",
        ),
        Column("summary", TEXT, "Its summary."),
    ),
)
