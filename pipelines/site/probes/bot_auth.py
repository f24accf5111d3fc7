"""The key directory of Web Bot Auth."""

from pipelines.formats.oauth import parse_key_directory
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, search
from pipelines.site.site import Site
from warehouse.store.columns import FLAG, INTEGER


def read_botauth(site: Site) -> Reading:
    result = search(site, parse_key_directory, BOTAUTH.asks(site))
    if result.document is None:
        return result.reading()
    public, private = result.document
    return result.reading(redirected=len(result.answer.hops) > 1, public_keys=public, private_keys=private)


BOTAUTH = Probe(
    document_facts(
        "botauth",
        "a Web Bot Auth key directory",
        redirected=(FLAG, "It was reached through a redirect."),
        public_keys=(INTEGER, "Keys with their public members."),
        private_keys=(INTEGER, "Keys with a private member."),
    ),
    read_botauth,
    paths=("/.well-known/http-message-signatures-directory",),
)
