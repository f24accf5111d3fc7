"""The fact columns of a site scan. Columns are only ever added.

Facts come in groups, one for each thing that a scan reads. A group's `_state` column says whether it could be read,
which lets the rubric engine withhold a verdict without any rule asking for that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from warehouse.store.columns import FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, Column, records_of


class FactGroup(NamedTuple):
    name: str
    subject: str
    facts: tuple[Column, ...]

    def columns(self) -> Iterator[Column]:
        yield Column(f"{self.name}_state", TEXT, f"read, or the gap that kept {self.subject} from being read.")
        yield Column(f"{self.name}_evidence", pa.list_(INTEGER), "The seq of each request behind these facts.")
        for fact in self.facts:
            yield fact._replace(name=f"{self.name}_{fact.name}")


def fact_group(name: str, subject: str, /, **facts: tuple[pa.DataType, str]) -> FactGroup:
    return FactGroup(name, subject, tuple(Column(fact, *declared) for fact, declared in facts.items()))


def _document(name: str, subject: str, /, **facts: tuple[pa.DataType, str]) -> FactGroup:
    return fact_group(
        name,
        subject,
        found=(FLAG, f"A body parsed as {subject}, and is not a catch-all."),
        url=(TEXT, "Where it was asked for."),
        media_type=(TEXT, "Its media type, in lower case. Empty if it has none."),
        **facts,
    )


_ENDPOINTS = (records_of(url=TEXT, answer=TEXT), "Declared endpoints, with the status or gap of those requested.")
_DEFECTS = (TEXTS, "Required members that are missing or malformed.")
_HEADINGS = (INTEGER, "Headings in its first 32 KiB.")

FACT_GROUPS = (
    fact_group(
        "scan",
        "the scan",
        hit_deadline=(FLAG, "The scan reached its deadline."),
        requests=(INTEGER, "Requests sent."),
        failed_requests=(INTEGER, "Requests to the site that failed for a reason which may be temporary."),
        suffix=(TEXT, "Public suffix of the host on which the homepage landed."),
        paths=(
            records_of(path=TEXT, seq=INTEGER, state=TEXT, is_catch_all=FLAG),
            "For each path asked with a plain GET, the request at which it ended. A rubric's reads use this.",
        ),
    ),
    fact_group(
        "home",
        "the homepage",
        url=(TEXT, "The URL on which it landed."),
        status=(INTEGER, "Its final status."),
        kind=(
            TEXT,
            "What it is: site, challenge, refused, login, gate, parked, placeholder, no_homepage, server_error, "
            "javascript_only or unrecognised. NULL without a usable answer, and before extractor version 2.",
        ),
        is_page=(FLAG, "It answered 2xx with HTML."),
        words=(INTEGER, "Readable words."),
        markup_chars=(INTEGER, "Characters of HTML."),
        title=(TEXT, "Its title."),
        has_description=(FLAG, "It has a meta description."),
        lang=(TEXT, "The lang attribute of html."),
        lang_well_formed=(FLAG, "That attribute is a well-formed BCP 47 tag."),
        content_language=(TEXT, "The Content-Language header or its meta equivalent."),
        has_main=(FLAG, "It has a main landmark."),
        has_h1=(FLAG, "It has an h1."),
        controls=(INTEGER, "Links, buttons and fields that are not hidden."),
        named_controls=(INTEGER, "Those with an accessible name."),
        validators=(TEXTS, "Which of etag and last-modified it sends."),
        noindex=(FLAG, "X-Robots-Tag or a robots meta element says noindex."),
        header_rels=(TEXTS, "Relations in Link headers. A Markdown alternate is markdown-alternate."),
        element_rels=(TEXTS, "Relations in link elements, likewise."),
        canonicals=(INTEGER, "Different canonical URLs."),
        relative_canonicals=(INTEGER, "Those that are relative."),
        own_canonicals=(INTEGER, "Those on this registrable domain."),
        tool_forms=(INTEGER, "Forms with toolname and tooldescription."),
        tool_scripts=(INTEGER, "Inline scripts that call registerTool on a model context."),
        platform=(TEXT, "The shop system, site builder or documentation host that its markup or headers show."),
        generator=(TEXT, "Its meta generator, in lower case and without a version. Of several, the platform's."),
        cdn=(TEXT, "The CDN that its headers or those of robots.txt show, also where the site is walled."),
        link_topics=(TEXTS, "Which of cart, pricing, sign-up and returns it links to."),
        copy_topics=(TEXTS, "Which of sell-on, sdk and booking its text speaks of."),
    ),
    fact_group("markup", "the homepage's markup, to its end,"),
    fact_group("control", "the made-up path", url=(TEXT, "The made-up URL."), status=(INTEGER, "Its final status.")),
    _document(
        "robots",
        "robots.txt",
        is_utf16=(FLAG, "It is UTF-16, which RFC 9309 does not allow."),
        groups=(INTEGER, "Groups."),
        sitemaps=(INTEGER, "Sitemap lines."),
        agents=(TEXTS, "Product tokens that have a group, in lower case, * included."),
        root_denied=(TEXTS, "Those whose group forbids /."),
        blocked=(
            TEXTS,
            "Those that may fetch nothing but the homepage and robots.txt. NULL before extractor version 2, and for a "
            "file with too many wildcard rules to work out.",
        ),
        restricted=(TEXTS, "The others whose own group forbids a path that the * group allows."),
        managed_by=(TEXT, "The CDN, platform or plugin whose comment shows that it wrote the file, or a part of it."),
    ),
    _document(
        "signal",
        "a Content-Signal line or header",
        values=(TEXTS, "Its valid key=value pairs."),
    ),
    fact_group("usage", "the usage preferences", sources=(TEXTS, "Which of Content-Usage, usage group and TDMRep.")),
    fact_group(
        "policy",
        "the usage policy",
        sources=(TEXTS, "Where a usage policy is stated."),
        conflicts=(TEXTS, "Uses of / that one statement allows and another forbids."),
    ),
    _document("rsl", "an RSL licence", declared=(INTEGER, "RSL licences declared.")),
    _document(
        "security",
        "security.txt",
        at_legacy_path=(FLAG, "It is only at /security.txt."),
        contacts=(INTEGER, "Contact fields that hold a URI."),
        bare_contacts=(INTEGER, "Contact fields that hold a bare e-mail address or number, as drafts allowed."),
        expires_fields=(INTEGER, "Expires fields."),
        expires=(TIME, "The first of them, if it is an RFC 3339 time."),
        armour=(TEXT, "PGP armour: none, whole, loose (a BOM, a leading blank line or LF endings) or broken."),
        endpoints=_ENDPOINTS,
    ),
    _document(
        "botauth",
        "a Web Bot Auth key directory",
        redirected=(FLAG, "It was reached through a redirect."),
        public_keys=(INTEGER, "Keys with their public members."),
        private_keys=(INTEGER, "Keys with a private member."),
    ),
    fact_group(
        "ratelimit",
        "the response headers",
        headers=(TEXTS, "RateLimit headers seen on the site's origin."),
        legacy_headers=(TEXTS, "X-RateLimit headers seen there."),
    ),
    _document(
        "sitemap",
        "a sitemap that lists a URL",
        form=(TEXT, "xml, text or feed."),
        gzipped=(FLAG, "The file is gzip."),
        defects=(TEXTS, "What a strict reader would refuse it for."),
        urls=(INTEGER, "Entries read, over all files."),
        dated_urls=(INTEGER, "Those with a valid lastmod."),
        foreign_urls=(INTEGER, "Those on another origin."),
        has_news=(FLAG, "A file uses the news extension."),
    ),
    fact_group(
        "dns",
        "the agent records",
        is_address=(FLAG, "The host is an IP address or localhost, so nothing was asked."),
        questions=(TEXTS, "Each name and type asked."),
        valid_records=(INTEGER, "Valid agent records."),
        defective_records=(INTEGER, "Agent records with defects."),
        other_type_records=(INTEGER, "Records of a type that was not asked for, such as a CNAME."),
    ),
    _document(
        "llms",
        "an llms.txt with an H1",
        generator=(TEXT, "The generator that its marker names, or else skeleton: and a hash of its outline."),
        h1_first=(FLAG, "Its first block is the H1."),
        has_summary=(FLAG, "A blockquote follows the H1 before any lower heading."),
        links=(INTEGER, "Markdown links in its first 128 KiB."),
        links_sampled=(INTEGER, "Links judged."),
        broken_links=(TEXTS, "Sampled links that did not answer 2xx, each with its status."),
        unanswered_links=(INTEGER, "Sampled links without a usable answer."),
    ),
    _document("llms_full", "a Markdown llms-full.txt", headings=_HEADINGS),
    _document("agents_md", "a Markdown agents.md", headings=_HEADINGS),
    _document("auth_md", "a Markdown auth.md", headings=_HEADINGS),
    _document(
        "twin",
        "a Markdown twin of the homepage",
        html_md_asked=(FLAG, "/index.html.md was asked for. NULL if a twin was found before."),
    ),
    _document(
        "negotiation",
        "Markdown negotiated for the homepage",
        varies=(FLAG, "Vary names Accept."),
        overlap=(NUMBER, "Share of its words, or of its first heading's if that is more, found on the homepage."),
    ),
    _document("feed", "a linked feed", entries=(INTEGER, "Entries read.")),
    _document("opensearch", "a linked OpenSearch description"),
    fact_group(
        "schema",
        "the pages' structured data",
        pages=(INTEGER, "Pages read, the homepage included."),
        types=(TEXTS, "The schema.org types seen."),
        families=(TEXTS, "The broad types that they fall under, such as Article or LocalBusiness."),
        items=(INTEGER, "Typed items in well-formed JSON-LD or microdata."),
        lenient_items=(INTEGER, "Typed items that only a lenient reader finds."),
        broken_blocks=(INTEGER, "JSON-LD blocks that are not JSON."),
        organization=(TEXTS, "Which of name and url the fullest named Organization or Person has."),
        article=(TEXTS, "Which of headline, author and datePublished the fullest Article has."),
        product=(TEXTS, "Which of name, image, price and currency the fullest Product has."),
        seller=(TEXTS, "Which of name, address and contact the fullest seller or Organization has."),
        shipping=(TEXTS, "Which of rate, destination and time the fullest shipping terms have."),
        inventory=(TEXTS, "Which of availability and date the fullest Product with availability has."),
        breadcrumbs=(INTEGER, "BreadcrumbLists."),
        valid_breadcrumbs=(INTEGER, "Those without defects."),
        linked_breadcrumbs=(INTEGER, "Valid ones whose last entry has an item too."),
        priced_products=(INTEGER, "Products with an offer above zero."),
        sellers=(INTEGER, "Different sellers named in offers."),
        return_policies=(INTEGER, "MerchantReturnPolicy items."),
        complete_return_policies=(INTEGER, "Those that are complete."),
        search_actions=(INTEGER, "SearchActions with a URL template."),
        booking_actions=(INTEGER, "ReserveActions and ScheduleActions with a target."),
        accepts_reservations=(FLAG, "An item accepts reservations."),
        has_opening_hours=(FLAG, "An item states opening hours."),
    ),
    _document(
        "openapi",
        "an OpenAPI or Swagger document",
        missing=(TEXTS, "Which of info.title, info.version and an operation it lacks."),
        operations=(INTEGER, "Operations under paths."),
        described_operations=(INTEGER, "Those with an operationId and a summary or description."),
        endpoints=_ENDPOINTS,
    ),
    _document("catalog", "an RFC 9727 linkset", apis=(INTEGER, "Links that name an API."), endpoints=_ENDPOINTS),
    fact_group(
        "docs",
        "the documentation",
        pages=(records_of(url=TEXT, words=INTEGER, chars=INTEGER), "Requested pointers that gave a page."),
        requested=(INTEGER, "Pointers requested."),
        unanswered=(INTEGER, "Those without a usable answer."),
        unrequested=(TEXTS, "Pointers that were not requested."),
        unrequested_declared=(INTEGER, "Those that the site declares with service-doc."),
        text_anchors=(INTEGER, "Homepage links whose text alone names documentation."),
    ),
    fact_group(
        "sandbox", "the API's descriptions", sources=(TEXTS, "Which of them name a sandbox or test environment.")
    ),
    _document("status", "a linked status page", newest_entry=(TIME, "Time of the newest entry in its feed.")),
    _document(
        "oauth",
        "OAuth or OpenID metadata",
        defects=_DEFECTS,
        dangling_servers=(TEXTS, "Same-origin authorization servers that were asked for metadata and have none."),
        endpoints=_ENDPOINTS,
    ),
    _document(
        "mcp",
        "an MCP server card with a name",
        name=(TEXT, "The server's name."),
        transports=(TEXTS, "The MCP transports that it offers."),
        remotes=(
            records_of(url=TEXT, transport=TEXT, status=INTEGER, sign=TEXT),
            "Requested remotes. sign is gap, unreachable, catch_all (a web page too), resource_metadata, json_rpc "
            "or plain.",
        ),
        running=(TEXTS, "Those that answer a GET as an MCP endpoint would."),
        local=(TEXTS, "Remotes on localhost or a private address, which are not requested."),
        unrequested=(TEXTS, "Remotes that were not requested."),
    ),
    _document(
        "skills",
        "an Agent Skills index",
        entries=(INTEGER, "Named skills."),
        defects=(TEXTS, "How it departs from version 0.2."),
        matched=(INTEGER, "Sampled artifacts that match their digest."),
        mismatched=(TEXTS, "Sampled artifacts that do not."),
        missing=(TEXTS, "Sampled artifacts that are absent."),
        unanswered=(INTEGER, "Sampled artifacts that could not be read whole."),
    ),
    _document("a2a", "an A2A agent card", version=(TEXT, "The shape that it is nearest to."), defects=_DEFECTS),
    _document("ard", "an ARD or AI catalog", entries=(INTEGER, "Entries with an identifier and a URL or data.")),
    _document("products", "a product feed or product sitemap", items=(INTEGER, "Items read.")),
    _document("ucp", "a UCP profile", defects=_DEFECTS),
    _document("acp", "an ACP discovery document", defects=_DEFECTS),
    fact_group("ap2", "the A2A card and the UCP profile", sources=(TEXTS, "Which of them declare AP2.")),
    fact_group("x402", "the x402 documents", sources=(TEXTS, "URLs of valid challenges and discovery documents.")),
    fact_group("mpp", "the payment terms", sources=(TEXTS, "URLs of valid Payment challenges and x-payment-info.")),
)

FACT_COLUMNS = tuple(column for group in FACT_GROUPS for column in group.columns())
GROUP_OF_FACT = {column.name: group.name for group in FACT_GROUPS for column in group.columns()}
