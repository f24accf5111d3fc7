"""OAuth and OpenID metadata, and the key directory of Web Bot Auth."""

from dataclasses import dataclass

from pipelines.formats.shapes import is_web_url, items, lacking, load_json, mapping, mappings, text

_PUBLIC_MEMBERS = {"OKP": ("crv", "x"), "EC": ("crv", "x", "y"), "RSA": ("n", "e")}
_PRIVATE_MEMBERS = {"d", "p", "q", "dp", "dq", "qi", "k"}


@dataclass(frozen=True)
class OAuthMetadata:
    subject_field: str
    """issuer or resource."""
    subject: str
    missing: list[str]
    servers: list[str]
    endpoints: list[str]


def parse_protected_resource(body: bytes) -> OAuthMetadata | None:
    document = mapping(load_json(body))
    resource = document.get("resource")
    if not is_web_url(resource) and "authorization_servers" not in document:
        return None
    servers = [text(server) for server in items(document.get("authorization_servers")) if is_web_url(server)]
    return OAuthMetadata("resource", text(resource), lacking(resource=is_web_url(resource)), servers, servers)


def parse_authorization_server(body: bytes) -> OAuthMetadata | None:
    return _parse_server(body, is_openid=False)


def parse_openid_configuration(body: bytes) -> OAuthMetadata | None:
    return _parse_server(body, is_openid=True)


def _parse_server(body: bytes, *, is_openid: bool) -> OAuthMetadata | None:
    document = mapping(load_json(body))
    names = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint")
    urls = {name: text(document[name]) for name in names if is_web_url(document.get(name))}
    if not urls.keys() & set(names[:3]):
        return None
    # RFC 8414 section 2 gives this default, and asks for an endpoint only where a grant uses it.
    grants = set(map(text, items(document.get("grant_types_supported")))) or {"authorization_code", "implicit"}
    missing = lacking(
        issuer="issuer" in urls,
        response_types_supported=items(document.get("response_types_supported")),
        authorization_endpoint="authorization_endpoint" in urls or not grants & {"authorization_code", "implicit"},
        token_endpoint="token_endpoint" in urls or grants == {"implicit"},
    )
    if is_openid:
        lists = ("subject_types_supported", "id_token_signing_alg_values_supported")
        missing += lacking(jwks_uri="jwks_uri" in urls, **{name: items(document.get(name)) for name in lists})
    issuer = urls.pop("issuer", "")
    return OAuthMetadata("issuer", issuer, missing, [], list(urls.values()))


def parse_key_directory(body: bytes) -> tuple[int, int] | None:
    """Counts the keys that have their public members, and the keys that have a private member."""
    keys = mapping(load_json(body)).get("keys")
    if not isinstance(keys, list):
        return None
    public = (
        all(text(key.get(name)) for name in _PUBLIC_MEMBERS.get(text(key.get("kty")), ("",))) for key in mappings(keys)
    )
    return sum(public), sum(bool(key.keys() & _PRIVATE_MEMBERS) for key in mappings(keys))
