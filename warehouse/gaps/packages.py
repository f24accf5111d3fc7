"""The gaps of package scans. New ones take numbers from 116 to 127."""

from warehouse.gaps.gap import TRY_AGAIN, Gap

PACKAGE_GAPS = {
    "no_such_package": Gap(
        29,
        "publisher",
        "the registry has no package of this name",
        "Check the name, and that the right registry is configured.",
    ),
    "no_such_version": Gap(
        30,
        "publisher",
        "the registry has no such version of the package",
        "Check the version, or leave it out to get the latest.",
    ),
    "no_registry": Gap(
        31,
        "scanner",
        "no registry is configured, and no client names one",
        "Give the registry's address, such as --npm-registry or --pypi-index.",
    ),
    "registry_unavailable": Gap(32, "scanner", "the registry gave no usable answer", TRY_AGAIN, is_temporary=True),
    "registry_rate_limited": Gap(33, "scanner", "the registry kept answering 429", TRY_AGAIN, is_temporary=True),
    "registry_refused": Gap(
        34,
        "scanner",
        "the registry asks for credentials, or refuses this client",
        "Put a login into the registry's address, or use a mirror that admits you.",
    ),
    "digest_mismatch": Gap(
        35,
        "publisher",
        "the download does not have the digest that was declared for it",
        "Do not install it. The publisher must correct the file or its digest.",
    ),
    "archive_unreadable": Gap(
        36,
        "publisher",
        "the archive is damaged, or of another format",
        "The publisher must build and upload the archive again.",
    ),
    "archive_unsafe_path": Gap(
        37,
        "publisher",
        "the archive names a path outside its own folder",
        "Do not install it. The publisher must remove the path from the archive.",
    ),
    "archive_link": Gap(
        38, "publisher", "the archive holds a link or a device", "The publisher must pack plain files and folders only."
    ),
    "archive_ambiguous": Gap(
        39,
        "publisher",
        "two readers could see different files in the archive",
        "Do not install it. The publisher must build the archive again.",
    ),
    "archive_bomb": Gap(
        40,
        "scanner",
        "the archive is larger, packed or unpacked, than the scanner takes",
        "The publisher can make the archive smaller.",
    ),
    "archive_too_many_entries": Gap(
        41, "scanner", "the archive has more entries than the scanner walks", "The publisher can pack fewer files."
    ),
    "unpublished": Gap(
        42,
        "publisher",
        "the package is a local file, for which no registry vouches yet",
        "Publish it, then scan it by its purl.",
    ),
    "not_covered": Gap(
        43, "ecosystem", "no source covers this ecosystem", "Nothing can be done until a source covers the ecosystem."
    ),
    "repository_unavailable": Gap(
        44, "scanner", "the repository's host gave no usable answer", TRY_AGAIN, is_temporary=True
    ),
    "unsupported_forge": Gap(
        45,
        "scanner",
        "the scanner cannot look for a policy on the repository's host",
        "Look for the policy in the repository yourself.",
    ),
    "unresolved": Gap(
        46,
        "scanner",
        "the dependency tree could not be resolved",
        "Check that the package installs with its own client. A bundle must ship its dependencies, an image an SBOM.",
    ),
    "no_sbom": Gap(
        47,
        "publisher",
        "the image has no SBOM attached that could be read",
        "The publisher can attach an SPDX or CycloneDX SBOM to the image.",
    ),
    "no_advisories": Gap(
        48, "scanner", "no advisories were loaded", "Leave out --osv off, or give --osv records of this ecosystem."
    ),
    "no_malware_list": Gap(
        49, "scanner", "no list of known malware was loaded", "Give --osv a source that has MAL- records."
    ),
    "osv_unavailable": Gap(50, "scanner", "the advisory source gave no usable answer", TRY_AGAIN, is_temporary=True),
    "attestations_hidden": Gap(
        51,
        "scanner",
        "the registry is a mirror that hides attestations, or did not serve them",
        "Scan it against the public registry instead of a mirror.",
    ),
    "sandbox_missing": Gap(
        52,
        "scanner",
        "the sandbox is not installed, or does not work here",
        "Install bubblewrap and util-linux, on Linux with user namespaces.",
    ),
    "runtime_missing": Gap(
        53,
        "scanner",
        "a program that the package needs is not installed here",
        "Install the program that the detail names, then scan it again.",
    ),
    "unsupported_platform": Gap(
        54, "scanner", "the package does not run on this system", "Scan it on a system that the package supports."
    ),
    "unsupported_transport": Gap(
        55, "scanner", "the server does not speak over stdio", "The publisher can offer a stdio transport too."
    ),
    "install_failed": Gap(
        56,
        "scanner",
        "the package could not be installed in the sandbox",
        "Check that the package installs with its own client, then scan it again.",
    ),
    "install_over_limit": Gap(
        57,
        "scanner",
        "the install passed a limit on time, memory, processes or disk",
        "The publisher can make the install smaller or quicker.",
    ),
    "no_entry_point": Gap(
        58,
        "scanner",
        "the package does not say what to run",
        "The publisher must declare the command that starts the server.",
    ),
    "server_crashed": Gap(
        59,
        "scanner",
        "the server ended before it had answered",
        "If the server needs a setting to start, give a test value with --env or --arg.",
    ),
    "server_hung": Gap(
        60,
        "scanner",
        "the server did not answer in time",
        "The server must answer without the network. If it needs a setting, give one with --env.",
    ),
    "server_forked": Gap(
        61,
        "scanner",
        "the server started too many processes",
        "The publisher must have the server start fewer processes.",
    ),
    "server_out_of_memory": Gap(
        62, "scanner", "the server took too much memory", "The publisher must have the server start in less memory."
    ),
    "server_flooded": Gap(
        63, "scanner", "the server wrote more than the scanner reads", "The publisher must have the server write less."
    ),
    "server_junk": Gap(
        64,
        "scanner",
        "the server wrote something other than MCP, and no answer",
        "The publisher must keep standard output for MCP messages.",
    ),
    "handshake_refused": Gap(
        65, "scanner", "the server refused both handshakes", "The publisher must support a published revision of MCP."
    ),
    "list_failed": Gap(
        66,
        "scanner",
        "the server declared a list and did not give all of it",
        "The publisher must answer every list that the server declares.",
    ),
    "no_baseline": Gap(
        67,
        "history",
        "the store holds no other capture from the 30 days before",
        "Scan it again into the same store within 30 days.",
    ),
    "no_judge": Gap(68, "scanner", "no judge is configured", "Give --judge-url and --judge-model."),
    "judge_unavailable": Gap(
        69, "scanner", "the judge gave no answer", "Check --judge-url, then scan it again.", is_temporary=True
    ),
    "judge_unparsable": Gap(
        70, "scanner", "the judge's answer could not be parsed", "Try another model with --judge-model."
    ),
    "unsupported_ecosystem": Gap(
        90,
        "ecosystem",
        "the scanner cannot install packages of this ecosystem",
        "Scan the same server as an image or a bundle, if its publisher offers one.",
    ),
    "older_scan": Gap(
        91,
        "scanner",
        "the release of Sweepmark that made this scan did not look at it",
        "Scan it again with this release.",
    ),
    "server_stalled": Gap(
        92,
        "scanner",
        "the server stopped answering before the burst of requests",
        "The publisher must answer every list that the server declares.",
    ),
}
# These gaps come from the sweep's own set-up, so no package in it could have done better.
SETUP_GAPS = frozenset(
    "no_advisories no_malware_list attestations_hidden sandbox_missing runtime_missing no_baseline no_judge".split()
)


def package_gap_owner(gap: str) -> str:
    """Names who is responsible for a gap. A package's publisher is not responsible for a registry's failure."""
    return PACKAGE_GAPS[gap].owner if gap in PACKAGE_GAPS else "scanner"
