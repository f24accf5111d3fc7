"""The fact columns of a package scan."""

from warehouse.mcp import facts as mcp
from warehouse.store.columns import BIG_INTEGER, FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, fact_group, records_of

# Raise it when the same observations come to give other facts.
EXTRACTOR_VERSION = 3
ECOSYSTEMS = ("npm", "pypi", "nuget", "oci", "mcpb")

FACT_GROUPS = (
    fact_group(
        "package",
        "the package's metadata",
        ecosystem=(TEXT, "npm, pypi, nuget, oci, mcpb or cargo. Set even if the metadata could not be read."),
        name=(TEXT, "Its name in that ecosystem."),
        version=(TEXT, "The version that was scanned."),
        purl=(TEXT, "Its package URL, with that version."),
        is_local=(FLAG, "It came from a file, not from a registry."),
        published_at=(TIME, "When this version was published."),
        repository=(TEXT, "URL of the source repository that it declares. NULL if it declares none."),
        license=(TEXT, "The licence as declared. NULL if it declares none."),
        license_is_spdx=(FLAG, "The licence is a valid SPDX expression."),
        problem=(TEXT, "Why the metadata or the artifact could not be read, in more words."),
    ),
    fact_group(
        "artifact",
        "the package's file or image",
        sha256=(TEXT, "SHA-256 of the file, or of an image's manifest, in hex."),
        bytes=(BIG_INTEGER, "Its size."),
    ),
    fact_group(
        "repository",
        "the source repository",
        is_public=(FLAG, "It answered an anonymous request. False if it is private or gone, NULL if none is declared."),
    ),
    fact_group(
        "policy",
        "the security policy",
        url=(TEXT, "Where the repository or its organisation has one. NULL if neither does."),
    ),
    fact_group(
        "tree",
        "the production dependency tree",
        source=(TEXT, "What it came from: resolver, bundle (what the artifact ships) or sbom."),
        packages=(INTEGER, "Dependencies, direct and transitive, less the package itself."),
        unresolved=(TEXTS, "What could not be resolved. Any entry makes the tree partial."),
        is_signed=(FLAG, "Of an SBOM: CI signed it for this image and repository. NULL if that cannot be verified."),
    ),
    fact_group(
        "health",
        "the registry's facts about the dependencies",
        dependencies=(
            records_of(name=TEXT, version=TEXT, is_deprecated=FLAG, last_release_at=TIME, has_repository=FLAG),
            "Each dependency that its registry answered for. last_release_at is that of its newest release.",
        ),
        unanswered=(INTEGER, "Dependencies that their registry did not answer for."),
    ),
    fact_group(
        "advisories",
        "the advisories",
        source=(TEXT, "Where they came from."),
        found=(
            records_of(id=TEXT, package=TEXT, version=TEXT, severity=TEXT, fixed=TEXT, is_direct=FLAG, path=TEXTS),
            "Advisories that match, aliases merged, less withdrawn and malware records. severity is critical, high, "
            "medium, low or NULL; fixed is NULL without a fix; is_direct holds for the package itself too.",
        ),
        unchecked=(INTEGER, "Packages of the tree that could not be looked up."),
    ),
    fact_group(
        "malware",
        "the list of known malware",
        found=(
            records_of(id=TEXT, package=TEXT, version=TEXT, path=TEXTS),
            "Records that name the package, or one that installing it brings.",
        ),
    ),
    fact_group(
        "hooks",
        "what runs at install or start-up",
        found=(
            records_of(name=TEXT, command=TEXT, kind=TEXT),
            "Hooks, even of an archive that was read only in part. kind is native_build, opaque or dropper.",
        ),
    ),
    fact_group(
        "provenance",
        "the attestations",
        attestations=(
            records_of(
                predicate_type=TEXT,
                signature=TEXT,
                issuer=TEXT,
                repository=TEXT,
                workflow=TEXT,
                digest_matches=FLAG,
                repository_matches=FLAG,
            ),
            "Build attestations. signature is verified, invalid or unsupported; issuer is the certificate's OIDC "
            "issuer; the matches are against this artifact and the declared repository.",
        ),
    ),
    mcp.CAPTURE,
    mcp.TOOL_COUNTS,
    mcp.MARKERS,
    mcp.STABILITY,
    mcp.JUDGE,
    fact_group(
        "load",
        "a burst of list requests",
        requests=(INTEGER, "Requests sent."),
        errors=(INTEGER, "Those that got an error, or no answer in time."),
        median_ms=(NUMBER, "Median time to an answer."),
        max_ms=(NUMBER, "Longest time to an answer."),
    ),
    fact_group(
        "peers",
        "what an install brings beyond the production tree",
        packages=(INTEGER, "Peers, build requirements, what a shrinkwrap pins, and whatever else is put on disk."),
    ),
    fact_group(
        "dependency_hooks",
        "what the dependencies run at install or start-up",
        found=(
            records_of(package=TEXT, version=TEXT, name=TEXT, command=TEXT, kind=TEXT),
            "Their hooks, worst first, even if only some were read. kind is as in hooks_found.",
        ),
    ),
    fact_group(
        "notice",
        "what the registry says against this version",
        kind=(TEXT, "compromised, withdrawn or deprecated. NULL if it says nothing."),
        message=(TEXT, "The registry's own term, and the reason that it gives."),
    ),
    mcp.CAUTIONS,
    mcp.HINTS,
    mcp.SURFACE,
    mcp.CHANGES,
    fact_group(
        "republication",
        "an earlier scan of this version",
        first_at=(TIME, "When this version was first scanned."),
        changes=(mcp.CHANGE_LIST, "Files that have another digest now, and texts that read otherwise."),
        texts_compared=(FLAG, "There is a capture of it from the 30 days before, of a server started in the same way."),
    ),
)
