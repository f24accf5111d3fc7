"""Endpoints as users and registries name them, their headers, and the documents and streams that they serve."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.endpoint.settings import parse_headers
from pipelines.endpoint.documents import issuer_defects, issuer_urls, resource_defects, resource_urls
from pipelines.endpoint.remotes import listing_of, owns_host
from pipelines.endpoint.targets import name_endpoint, parse_endpoint
from pipelines.formats.event_stream import EventStream
from pipelines.lists.server_lists import server_rows
from pipelines.lists.target_lists import read_target_list
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError
from warehouse.rubric.loading import current_rubric, load_rubric

KEY = "ZjQ4NTk3YWItMmM0Zi00YjEx"


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" MCP+HTTPS://Example.COM:443/Mcp#top ", "https://example.com/Mcp"),
        ("mcp+http://localhost:3000", "http://localhost:3000/"),
        ("mcp+https://me:pw@example.com/mcp/", "https://example.com/mcp/"),
        ("mcp+https://example.com/mcp?tools=a,b&apiKey=abc&login", "https://example.com/mcp?tools=a,b&apiKey={apiKey}&login"),
        ("mcp+https://example.com/@acme-ai/server-sequential-thinking-v2/mcp", "https://example.com/@acme-ai/server-sequential-thinking-v2/mcp"),
        ("mcp+https://example.com/[YOUR_TOKEN]", "https://example.com/[YOUR_TOKEN]"),
        ("mcp+https://{Tenant}.example.com:{port}/${ID}/mcp", "https://{Tenant}.example.com:{port}/${ID}/mcp"),
    ],
)  # fmt: skip
def test_names(typed, name):
    assert name_endpoint(typed).target_id == name_endpoint(f"mcp+{name}").target_id == f"mcp+{name}"


@pytest.mark.parametrize("secret", [KEY, "sk-ak-4Fh2kd93Jd02Lsm1", "0b9f2c1e-7a4d-4c3b-9e21-5d6f7a8b9c0d", "a1" * 16])
@pytest.mark.parametrize("form", ["/s/{}/mcp", "/mcp?config={}"])
def test_what_looks_like_a_key_is_in_no_name(secret, form):
    endpoint, other = (parse_endpoint(f"mcp+https://example.com{form.format(each)}") for each in (secret, secret + "x"))
    assert (secret in endpoint.id, secret in endpoint.url, endpoint.secrets) == (False, True, [secret])
    assert (endpoint.id == other.id, parse_endpoint(endpoint.id).url) == (False, None)


@pytest.mark.parametrize(
    "typed", ["mcp+", "mcp+example.com/mcp", "mcp+ws://example.com", "mcp+https://a b/", "mcp+https://a/\x1b"]
)
def test_what_is_no_endpoint(typed):
    with pytest.raises(InvalidTargetError):
        parse_endpoint(typed)


@given(st.text("a1/:?&={}<>$@.%#-", max_size=20))
def test_a_name_names_itself(rest):
    try:
        name = name_endpoint(f"mcp+https://h{rest}").target_id
    except InvalidTargetError:
        return
    assert name_endpoint(name).target_id == name


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffmcp+https://a.com/mcp\r\n\r\nmcp+https://a.com/sse\r\n",
        "name;url\nA;mcp+https://a.com/mcp\nB;mcp+https://a.com/sse\n",
        "Endpoint,owner\nhttps://a.com/mcp,A\nmcp+https://a.com/sse,B\n",
        json.dumps({"name": "com.a/b", "remotes": [{"url": "https://a.com/mcp"}, {"url": "https://a.com/sse"}]}),
    ],
)
def test_lists(tmp_path, content):
    (path := tmp_path / "list").write_text(content)
    assert read_target_list(str(path)).targets["target_id"].to_pylist() == [
        "mcp+https://a.com/mcp",
        "mcp+https://a.com/sse",
    ]


@pytest.mark.parametrize("heading", ["url", "Website", "domain"])
def test_a_list_of_sites_may_have_a_column_of_endpoints(tmp_path, heading):
    (path := tmp_path / "list").write_text(f"endpoint,{heading}\nhttps://api.a.com/v1,a.com\n")
    assert read_target_list(str(path)).targets["target_id"].to_pylist() == ["a.com"]


def test_a_remote_is_filled_from_defaults_and_choices_and_keeps_no_secret():
    variables = {"region": {"choices": ["eu", "us"]}, "v": {"default": 2}, "key": {"default": "hush", "isSecret": True}}
    headers = [
        {"name": "X-Mode", "value": "v{v}"},
        {"name": "X-Org", "isRequired": True},
        {"name": "Host", "value": "b.com"},
    ]
    headers += [{"name": "Authorization", "value": "Bearer hush"}, {"name": "X-Id", "value": "{key}"}]
    urls = (
        "https://{region}.a.com/v{v}",
        "https://a.com/{key}",
        "https://a.com/?token=hush",
        "{base}/mcp",
        f"https://a.com/{KEY}",
    )
    server = {"name": "com.a/b", "remotes": [{"url": url, "variables": variables, "headers": headers} for url in urls]}
    rows = list(server_rows([server], latest_only=True))
    assert [parse_endpoint(row["target"]).url for row in rows] == ["https://eu.a.com/v2", None, None, None, urls[-1]]
    listing = listing_of(rows[0]["labels"])
    assert (listing["headers"], listing["lacking"], listing["declares_key"]) == ({"X-Mode": "v2"}, ["X-Org"], True)
    assert "hush" not in str(rows)
    own = list(server_rows([server], latest_only=False))
    assert (listing["server"], listing_of(own[0]["labels"])["server"], KEY in str(own)) == ("com.a/b", None, False)


def test_a_namespace_owns_its_domain_and_what_is_under_it():
    hosts = ("acme.com", "mcp.acme.com", "notacme.com", "acme.com.evil.net")
    assert [owns_host("com.Acme/x", host) for host in hosts] + [owns_host("com/x", "acme.com")] == [
        True,
        True,
        False,
        False,
        False,
    ]


def test_headers_as_users_type_them():
    settings = parse_headers(
        ["x-key=a=b:c", "Authorization: Bearer t0ken-value ", "mcp+http://me:pw@[::1]:80/mcp::X-Org=a::b"]
    )
    assert settings.of("mcp+https://a.com/", is_alone=True).headers == {
        "X-Key": "a=b:c",
        "Authorization": "Bearer t0ken-value",
    }
    assert settings.of("mcp+http://[::1]/mcp", is_alone=False).headers == {
        "Authorization": "Basic bWU6cHc=",
        "X-Org": "a::b",
    }
    assert not settings.of("mcp+https://a.com/", is_alone=False) and "t0ken" not in repr(settings)


@pytest.mark.parametrize("login", ["me:wom%40bat", "wom%40bat"])
def test_a_login_is_a_secret_in_its_decoded_form_too(login):
    settings = parse_headers([f"mcp+https://{login}@a.com/mcp::X-Org=a"])
    assert "wom@bat" in settings.of("mcp+https://a.com/mcp", is_alone=False).secrets


@pytest.mark.parametrize(
    "typed", ["hush", "X-Key=", "X-Key=hush\r\nA: b", "X Key=hush", "Host=hush", "mcp+hush::A=b", "A=hush\u2019"]
)
def test_a_wrong_header_is_refused_without_being_repeated(typed):
    with pytest.raises(UsageError) as refusal:
        parse_headers([typed])
    assert "hush" not in str(refusal.value)


@given(st.sampled_from([b"\n", b"\r", b"\r\n"]), st.lists(st.integers(0, 90)))
def test_an_event_stream_reads_alike_however_it_is_cut(line_end, cuts):
    body = b"\xef\xbb\xbfdata: a\ndata:  b\n\n: hi\nid: 4\n\nevent: endpoint\ndata:/m\nretry: 5\n\ndata\n\ndata: cut".replace(
        b"\n", line_end
    )
    stream, cuts = EventStream(), sorted(cuts)
    events = [
        event for start, end in zip([0, *cuts], [*cuts, None], strict=True) for event in stream.feed(body[start:end])
    ]
    assert (events, stream.last_id, stream.retry_ms) == (
        [("message", b"a\n b"), ("endpoint", b"/m"), ("message", b"")],
        "4",
        5,
    )


def test_where_oauth_metadata_is_looked_for():
    assert resource_urls("https://a.com/x/mcp?v=1", "Bearer") == [
        f"https://a.com/.well-known/oauth-protected-resource{path}" for path in ("/x/mcp", "")
    ]
    assert resource_urls("https://a.com/mcp", 'Bearer error="x", resource_metadata="https://b.com/m"') == [
        "https://b.com/m"
    ]
    assert [url.removeprefix("https://b.com") for url in issuer_urls("https://b.com/t/")] == [
        "/.well-known/oauth-authorization-server/t", "/.well-known/openid-configuration/t", "/t/.well-known/openid-configuration",
    ]  # fmt: skip


def test_what_oauth_metadata_must_say():
    resources = ("https://a.com/mcp/", "https://a.com", "https://a.com/mc", "http://a.com/mcp", None)
    documents = ({"resource": each, "authorization_servers": ["https://b.com"]} for each in resources)
    assert [not resource_defects(each, ["https://a.com/mcp"]) for each in documents] == [
        True,
        True,
        False,
        False,
        False,
    ]
    metadata = {
        "issuer": "https://b.com/",
        "authorization_endpoint": "https://b.com/a",
        "token_endpoint": "http://b.com/t",
    }
    assert issuer_defects(metadata, "https://b.com", was_named=True) == [
        "https://b.com as its issuer",
        "HTTPS endpoints",
        "S256",
    ]


def test_the_shared_core_is_that_of_packages():
    endpoint, package = current_rubric("endpoint"), current_rubric("package")
    core = {name: weight for name, weight in endpoint.dimensions.items() if package.dimensions.get(name) == weight}
    assert (sum(core.values()), sum(endpoint.dimensions.values())) == (50, 100)

    def scoring(rubric):
        checks = {
            name: c
            for name, c in rubric.checks.items()
            if c.dimension in core and c.weight and name != "surface-stability"
        }
        return {
            n: (c.weight, c.caps_score, [(r.when, r.status, r.points, r.reason) for r in c.rules])
            for n, c in checks.items()
        }

    assert scoring(endpoint) == scoring(package)


def test_a_rubric_can_change_inherited_rules_by_their_reason(tmp_path):
    text = "name: mine\nversion: '1'\nextends: endpoint@1.0\nchecks: {access: {rules: {%s: {points: 0.1}}}}"
    (path := tmp_path / "mine.yaml").write_text(text % "open_writes")
    assert [rule.points for rule in load_rubric(str(path)).checks["access"].rules] == [None, 0.1, None]
    path.write_text(text % "open_write")
    with pytest.raises(UsageError, match="did you mean open_writes"):
        load_rubric(str(path))


@pytest.mark.parametrize("name", ["list.txt", "server.json"])
def test_a_mistyped_url_is_rejected_without_its_key(tmp_path, name):
    urls = ["https://a.test/mcp", "htps://a.test/sk-4f9A2c7E1b8D3a6F5c0B/mcp?token=hunter2"]
    server = {"name": "test.acme/a", "remotes": [{"url": url} for url in urls]}
    (tmp_path / name).write_text(json.dumps(server) if "json" in name else "\n".join(f"mcp+{url}" for url in urls))
    (rejected,) = read_target_list(str(tmp_path / name)).rejected["text"].to_pylist()
    assert rejected.endswith("htps://a.test/[redacted]/mcp?token=[redacted]")
