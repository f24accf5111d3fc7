"""The fact columns of a package scan."""

from warehouse.store.columns import BIG_INTEGER, FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, fact_group, records_of

# Raise it when the same observations come to give other facts.
EXTRACTOR_VERSION = 3
ECOSYSTEMS = ("npm", "pypi", "nuget", "oci", "mcpb")
_MARKERS = records_of(kind=TEXT, place=TEXT, excerpt=TEXT)
_CHANGES = records_of(place=TEXT, change=TEXT, before=TEXT, after=TEXT)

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
    fact_group(
        "capture",
        "the server's handshake",
        handshake=(TEXT, "What it answered: server/discover or initialize."),
        revision=(TEXT, "The protocol revision that was agreed."),
        problem=(TEXT, "Why the capture failed or is not whole, with the remedy if there is one."),
    ),
    fact_group(
        "tools",
        "the server's tools, prompts and resources",
        count=(INTEGER, "Tools."),
        tokens=(INTEGER, "Estimated tokens of the tool list as compact JSON, and of the server's instructions."),
        undescribed=(TEXTS, "Tools without a description."),
        parameters=(INTEGER, "Parameters of all tools, nested and referenced ones too."),
        undescribed_parameters=(TEXTS, "Those without a description, as tool.parameter."),
        with_parameters=(INTEGER, "Tools that take parameters."),
        with_examples=(INTEGER, "Those of them that give an example."),
        with_output_schema=(INTEGER, "Tools that declare an output schema."),
        invalid=(TEXTS, "Tools without a name of their own, an input schema of an object, or valid JSON Schemas."),
        irreversible=(TEXTS, "Tools whose name, description or annotations speak of something irreversible."),
        unannotated=(TEXTS, "Those of them that declare neither destructiveHint nor readOnlyHint."),
        ui_templates=(INTEGER, "Tools that name a UI template."),
        prompts=(INTEGER, "Prompts."),
        resources=(INTEGER, "Resources and resource templates."),
        undescribed_others=(TEXTS, "Prompts and resources without a description."),
        unlisted=(TEXTS, "Methods for prompts or resources that the server declares and did not answer in full."),
    ),
    fact_group(
        "markers",
        "the text that a model would read",
        found=(
            _MARKERS,
            "Injection markers. kind is hidden_instruction, invisible_characters, tool_shadowing, exfiltration or "
            "shell_pipeline.",
        ),
    ),
    fact_group(
        "stability",
        "an earlier capture",
        baseline_version=(TEXT, "Version of the earliest capture in the 30 days before this scan."),
        baseline_at=(TIME, "When that capture was made."),
        baseline_tools=(INTEGER, "Its tools."),
        breaks=(records_of(tool=TEXT, change=TEXT), "Each of them that is gone or changed incompatibly, and how."),
        added=(TEXTS, "Tools that it did not have."),
    ),
    fact_group(
        "judge",
        "the judge's answer",
        model=(TEXT, "The model that was asked."),
        clarity=(INTEGER, "Its grade for how clear the instructions are, from 0 to 4."),
        manipulative=(FLAG, "It found text that is written to manipulate a model."),
        note=(TEXT, "Its reason, in its own words."),
    ),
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
    fact_group(
        "cautions",
        "the text that a model would read",
        found=(
            _MARKERS,
            "Wording that honest tools use too. kind is asks_for_conversation, names_credentials or url_template.",
        ),
    ),
    fact_group(
        "hints",
        "the tools' annotations",
        false_read_only=(TEXTS, "Tools that claim readOnlyHint, though their name or description shows a change."),
    ),
    fact_group(
        "surface",
        "all that the server lists",
        parts=(
            records_of(place=TEXT, member=TEXT, digest=TEXT),
            "A digest of the instructions, and of each member of each tool, prompt and resource.",
        ),
        unlisted=(TEXTS, "prompt or resource, where that list was not read whole and so is left out."),
    ),
    fact_group(
        "changes",
        "an earlier capture",
        found=(_CHANGES, "Each change since the baseline, breaking or not, up to 1,000. Long values are cut."),
        is_same_version=(FLAG, "The baseline is of this very version, which is no local file and no moving tag."),
    ),
    fact_group(
        "republication",
        "an earlier scan of this version",
        first_at=(TIME, "When this version was first scanned."),
        changes=(_CHANGES, "Files that have another digest now, and texts that read otherwise."),
        texts_compared=(FLAG, "There is a capture of it from the 30 days before, of a server started in the same way."),
    ),
)
