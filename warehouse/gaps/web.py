"""The gaps of HTTP requests and of sites. New ones take numbers from 71 to 89."""

from warehouse.gaps.gap import TRY_AGAIN, Gap

WEB_GAPS = {
    "not_collected": Gap(
        0,
        "scanner",
        "this sweep never planned the request, or its archive lacks it",
        "Scan it again; a new scan makes the request.",
    ),
    "internal_error": Gap(
        1,
        "scanner",
        "an internal error stopped the reading",
        "Scan it again, and report the error if it comes back.",
        is_temporary=True,
    ),
    "rule_error": Gap(
        2,
        "scanner",
        "a rule of the rubric raised an error, or gave points outside 0 to 1",
        "Correct the rule, and run rescore again.",
    ),
    "site_refused": Gap(
        3, "publisher", "the scan ended at the homepage", "See blocked_reason for why the homepage could not be read."
    ),
    "excluded": Gap(
        4,
        "scanner",
        "the exclusion list names the host or its address",
        "If its owner agrees, remove it from the --exclude file, or from the store's forgotten hosts.",
    ),
    "address_refused": Gap(
        5,
        "scanner",
        "the address is not public, and --allow-net does not cover it",
        "If the address is yours, allow its range with --allow-net.",
    ),
    "no_such_host": Gap(
        6,
        "publisher",
        "the name has no address",
        "Check the spelling, in your list or in the link that names it. A listed name may need www. in front.",
    ),
    "dns_failure": Gap(
        7,
        "scanner",
        "the resolver gave no usable answer",
        "Check --nameserver and the domain's name servers, then scan it again.",
        is_temporary=True,
    ),
    "resolver_off": Gap(8, "scanner", "agent-record lookups were turned off", "Scan it again without --doh off."),
    "invalid_certificate": Gap(
        9,
        "publisher",
        "the certificate is invalid",
        "The owner must renew or correct the certificate. For a private authority, give --ca-bundle.",
    ),
    "tls_error": Gap(
        10, "publisher", "the TLS handshake failed", "The owner must offer TLS 1.2 or later for this name."
    ),
    "connection_refused": Gap(
        11,
        "publisher",
        "no connection could be opened",
        "Check the scheme and the port, then scan it again.",
        is_temporary=True,
    ),
    "connection_error": Gap(
        12, "publisher", "the connection broke before an HTTP answer", TRY_AGAIN, is_temporary=True
    ),
    "timeout": Gap(13, "publisher", "timeout, no whole answer came in time", TRY_AGAIN, is_temporary=True),
    "deadline": Gap(14, "publisher", "the scan reached its deadline", TRY_AGAIN, is_temporary=True),
    "cut_short": Gap(15, "publisher", "the server cut the body short", TRY_AGAIN, is_temporary=True),
    "undecodable": Gap(
        16,
        "publisher",
        "the body's content coding could not be undone",
        "The owner must make Content-Encoding match the body.",
    ),
    "redirect_failed": Gap(
        17,
        "publisher",
        "a redirect looped, ran too long or named no HTTP URL",
        "The owner must make the redirect end at a page, in 8 steps at most.",
    ),
    "robots_disallowed": Gap(
        18,
        "publisher",
        "robots.txt forbids the request",
        "The owner can allow the user agent sweepmark. On your own site, give --ignore-robots.",
    ),
    "robots_unreachable": Gap(
        19,
        "publisher",
        "robots.txt could not be read, which forbids every request",
        "Scan it again later. The owner must answer /robots.txt with 200 or 404.",
        is_temporary=True,
    ),
    "crawl_delay": Gap(
        20,
        "publisher",
        "robots.txt asks for a longer delay than the crawler waits",
        "The owner can set a Crawl-delay of 10 or less for the user agent sweepmark.",
    ),
    "retry_after": Gap(
        21, "publisher", "Retry-After asks for a longer pause than the crawler waits", TRY_AGAIN, is_temporary=True
    ),
    "request_cap": Gap(
        22,
        "scanner",
        "a cap on requests kept it from being asked",
        "The owner can name the most useful document first, since only the first few are requested.",
    ),
    "rate_limited": Gap(23, "publisher", "the server answered 429", TRY_AGAIN, is_temporary=True),
    "server_error": Gap(24, "publisher", "the server answered 5xx", TRY_AGAIN, is_temporary=True),
    "challenge": Gap(
        25, "publisher", "a bot wall answered", "The owner can let the user agent sweepmark through the bot protection."
    ),
    "forbidden": Gap(
        26,
        "publisher",
        "the server refused the request",
        "The owner can allow the user agent sweepmark, or the address that it scans from.",
    ),
    "truncated": Gap(
        27,
        "scanner",
        "the body is over the size cap, and what was read does not settle it",
        "The owner can make the page or document smaller.",
    ),
    "off_origin": Gap(
        28,
        "scanner",
        "the document is on another origin, where this scan did not follow",
        "Scan it again; a new scan follows documents to other origins.",
    ),
    "login": Gap(
        71,
        "publisher",
        "a sign-in page answered",
        "The owner can serve a public homepage. Otherwise list the site's public host.",
    ),
    "gate": Gap(
        72,
        "publisher",
        "a consent, age, region or browser check answered",
        "The owner can show the page's content without a click first.",
    ),
    "parked": Gap(
        73, "publisher", "the name is parked or for sale", "Take it off the list, or scan it again once it has a site."
    ),
    "placeholder": Gap(
        74, "publisher", "a default, suspended or coming-soon page answered", "Scan it again once it has a site."
    ),
    "unrecognised": Gap(
        75,
        "publisher",
        "the page has too little in it to show that it is a site",
        "The owner can give the homepage some text and links to its other pages.",
    ),
    "other_site": Gap(
        76,
        "publisher",
        "the answer came from another site",
        "The owner can serve the homepage from the site's own origin.",
    ),
    "no_section": Gap(
        78,
        "publisher",
        "the section's address leads out of it, or gives the same page as a made-up path",
        "Check the path, or leave it out to scan the whole site.",
    ),
    "no_document": Gap(77, "publisher", "the address holds no such document", "Check the address in the list."),
}
