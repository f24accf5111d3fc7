"""Made-up sites whose homepage request does not simply get the site."""

from collections.abc import Iterator

from aiohttp import web as aiohttp_web

from sweepmark.demo import features
from sweepmark.demo.server import MadeUpWeb
from sweepmark.demo.sites import ANY_PATH, Handler, MadeUpSite, Reply, page, prose, redirect

OPTED_OUT = "opted-out.test"


def _respond(reply: Reply) -> aiohttp_web.Response:
    headers = [("Content-Type", reply.type or ""), *reply.headers]
    return aiohttp_web.Response(text=str(reply.body), status=reply.status, headers=headers)


def first_then(first: Reply, then: Reply) -> Handler:
    """Answers the first request one way, and all later ones another."""
    replies = iter([first])

    async def handler(request: aiohttp_web.BaseRequest) -> aiohttp_web.StreamResponse:
        return _respond(next(replies, then))

    return handler


def needs_cookie(site: MadeUpSite) -> None:
    async def handler(request: aiohttp_web.BaseRequest) -> aiohttp_web.StreamResponse:
        if "seen" in request.cookies:
            return _respond(site.homepage())
        return aiohttp_web.Response(status=302, headers={"Location": "/", "Set-Cookie": "seen=yes; Path=/"})

    site.routes["/"] = handler


def awkward_sites(web: MadeUpWeb) -> Iterator[MadeUpSite]:
    """These get a score, though it takes a cookie, a second page or a second pass."""
    yield web.add("cookie-redirect.test", features.readable_page, needs_cookie)
    site = web.add("meta-refresh.test", features.readable_page)
    site.routes |= {"/": page("", '<meta http-equiv="refresh" content="0; url=/en/">'), "/en/": site.homepage()}
    yield site
    site = web.add("bad-minute.test", features.readable_page)
    site.routes["/llms.txt"] = first_then(Reply(status=503), Reply(status=404))
    yield site
    site = web.add("partly-down.test", features.readable_page)
    site.routes["/.well-known/security.txt"] = site.routes["/agents.md"] = Reply(status=503)
    yield site


async def _hang_up(request: aiohttp_web.BaseRequest) -> aiohttp_web.StreamResponse:
    assert request.transport
    request.transport.abort()
    return aiohttp_web.Response()


def unmeasured_sites(web: MadeUpWeb) -> Iterator[MadeUpSite]:
    sign_in = page('<form><input name="user"><input type="password"><button>Weiter</button></form>')
    consent = web.add("choices.test")
    consent.routes["/"] = page(f"<p>{prose(200)}</p><form><button>Oui</button><button>Non</button></form>")
    answers: dict[str, dict[str, Reply | Handler]] = {
        "bot-wall": {"/": page("Checking your browser before you go on.", "<title>Just a moment...</title>")},
        "members-only": {"/": Reply("Forbidden", status=403)},
        "sign-in": {"/": redirect("/konto?ziel=%2F"), "/konto": sign_in},
        "consent-first": {"/": redirect(f"{consent.origin}/?retour=%2F")},
        "for-sale": {"/": page("<h1>for-sale.test is for sale</h1><p>Make an offer today.</p>")},
        "new-server": {"/": page("<h1>Welcome to nginx!</h1><p>Further configuration is required.</p>")},
        "files-only": {"/": Reply("Not found", status=404)},
        "says-ok": {"/": page("OK")},
        "javascript-only": {"/": page('<div id="app"></div>', '<script src="/app.js"></script>')},
        "mostly-down": {ANY_PATH: Reply(status=500)},
        "overloaded": {"/": Reply("Slow down", status=429, headers=[("Retry-After", "3600")])},
        "broken": {"/": Reply("Oops", status=500)},
        "silent": {"/": Reply(delay=30)},
        "hangs-up": {"/": _hang_up},
        "redirect-loop": {"/": redirect("/")},
        # Its second attempt reads less than its first, which therefore counts.
        "sluggish": {
            ANY_PATH: Reply(status=404, delay=0.6),
            "/robots.txt": first_then(Reply(status=404), Reply(status=503)),
        },
        "no-crawlers": {"/robots.txt": Reply("User-agent: *\nDisallow: /\n")},
        "long-delay": {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 600\n")},
        "robots-down": {"/robots.txt": Reply(status=503)},
    }
    for name, routes in answers.items():
        site = web.add(f"{name}.test")
        site.routes |= routes
        yield site
    web.sites["mostly-down.test"].robots.append("User-agent: *")
    web.add("wrong-certificate.test").has_valid_certificate = False
    web.add("private-address.test").address = "127.0.0.2"
    web.add("lapsed.test").address = None
    web.add("broken-dns.test").records.append(("broken-dns.test", "RCODE", "SERVFAIL"))
    web.add(OPTED_OUT)
    for name in ("wrong-certificate.test", "private-address.test", "lapsed.test", "broken-dns.test", OPTED_OUT):
        yield web.sites[name]
