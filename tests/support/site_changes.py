"""Small changes to a made-up site. In text, ORIGIN and HOST stand for the site's own."""

import json
from dataclasses import replace

from aiohttp import web as server

from sweepmark.demo.sites import ANY_PATH, Reply, json_ld


def fill(site, text):
    return text.replace("ORIGIN", site.origin).replace("HOST", site.host) if isinstance(text, str) else text


def serve(path, body="", type="text/plain", status=200, delay=0, **headers):
    """A body that is a dict or a list is served as JSON."""
    if isinstance(body, dict | list):
        body, type = json.dumps(body), "application/json" if type == "text/plain" else type

    def change(site):
        pairs = [(name.replace("_", "-"), fill(site, value)) for name, value in headers.items()]
        site.routes[path] = Reply(fill(site, body), type, status, pairs, delay)

    return change


def everywhere(*arguments, **options):
    """The same answer on every path, the homepage included."""
    return together(serve("/", *arguments, **options), serve(ANY_PATH, *arguments, **options))


def handle(path, handler):
    return lambda site: site.routes.update({path: handler})


def raw(answer):
    async def handler(request):
        request.transport.write(answer)
        request.transport.close()
        return server.Response()

    return handler


def moved(path, location):
    return serve(path, status=301, Location=location)


def retype(path, media_type):
    return lambda site: site.routes.update({path: replace(site.routes[path], type=media_type)})


def rewrite(path, old, new):
    def change(site):
        assert fill(site, old) in site.routes[path].body
        site.routes[path] = replace(
            site.routes[path], body=site.routes[path].body.replace(fill(site, old), fill(site, new))
        )

    return change


def remove(path):
    return lambda site: site.routes.pop(path)


def head(markup):
    return lambda site: site.head.append(fill(site, markup))


def body(markup):
    return lambda site: site.body.append(fill(site, markup))


def header(name, value):
    return lambda site: site.headers.append((name, fill(site, value)))


def robots(*lines):
    return lambda site: site.robots.extend(fill(site, line) for line in lines)


def item(type, **properties):
    return head(json_ld({"@type": type, **properties}))


def setting(**attributes):
    return lambda site: vars(site).update(attributes)


def record(label, type, value):
    return lambda site: site.records.append((f"{label}.{site.host}", type, value))


def together(*changes):
    def change(site):
        for each in changes:
            each(site)

    return change
