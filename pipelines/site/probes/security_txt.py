"""security.txt."""

from pipelines.formats.security_txt import parse_security_txt
from pipelines.observations import Ask
from pipelines.site.probe import ENDPOINTS, Probe, document_facts
from pipelines.site.reading import Reading, declared_endpoints, search
from pipelines.site.site import Site
from warehouse.store.columns import FLAG, INTEGER, TEXT, TIME


def read_security(site: Site) -> Reading:
    current, legacy = SECURITY.asks(site)
    result = search(site, parse_security_txt, [current], [legacy])
    if (document := result.document) is None:
        return result.reading()
    base = result.answer.final.url
    own = [url for url in site.resolve(document.endpoints, base) if site.is_own(url)]
    called = site.answers(Ask(url, "endpoint") for url in own[:1])
    return result.reading(
        *called,
        at_legacy_path=result.answer.ask == legacy,
        contacts=document.contacts,
        bare_contacts=document.bare_contacts,
        expires_fields=document.expires_fields,
        expires=document.expires,
        armour=document.armour,
        endpoints=declared_endpoints(document.endpoints, base, called),
    )


SECURITY = Probe(
    document_facts(
        "security",
        "security.txt",
        at_legacy_path=(FLAG, "It is only at /security.txt."),
        contacts=(INTEGER, "Contact fields that hold a URI."),
        bare_contacts=(INTEGER, "Contact fields that hold a bare e-mail address or number, as drafts allowed."),
        expires_fields=(INTEGER, "Expires fields."),
        expires=(TIME, "The first of them, if it is an RFC 3339 time."),
        armour=(TEXT, "PGP armour: none, whole, loose (a BOM, a leading blank line or LF endings) or broken."),
        endpoints=ENDPOINTS,
    ),
    read_security,
    paths=("/.well-known/security.txt", "/security.txt"),
)
