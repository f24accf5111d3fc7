"""The made-up sites that get a score: eight ecosystems of five, before and after a month of changes."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sweepmark.demo import features, vendors
from sweepmark.demo.features import Feature, agent_protocols, llms_txt, markdown, usage_policy
from sweepmark.demo.server import MadeUpWeb
from sweepmark.demo.sites import ANY_PATH, MadeUpSite, json_ld


def _saas(site: MadeUpSite) -> None:
    site.head.append(json_ld({"@type": "SoftwareApplication", "name": site.host}))
    site.body.append('<a href="/pricing">Pricing</a> <a href="/signup">Sign up</a>')


def _public_body(site: MadeUpSite) -> None:
    site.head.append(json_ld({"@type": "GovernmentOrganization", "name": site.host}))


class _Ecosystem(NamedTuple):
    every_site: tuple[Feature, ...]
    best_site: tuple[Feature, ...] = ()
    no_site: tuple[Feature, ...] = ()
    """What none of them has, which sets the ecosystem's ceiling."""


_WORDPRESS = vendors.built_with("WordPress 6.9")
_ECOSYSTEMS = {
    "homepage": _Ecosystem((_WORDPRESS,), no_site=(features.identity, markdown, agent_protocols)),
    "shop": _Ecosystem((features.products, vendors.cloudflare), (features.checkout_protocols,), (markdown,)),
    "market": _Ecosystem((partial(features.products, sellers=3), vendors.cloudflare), no_site=(llms_txt, markdown)),
    "news": _Ecosystem((features.articles, vendors.fastly, _WORDPRESS), no_site=(markdown, agent_protocols)),
    "api": _Ecosystem((features.api, vendors.built_with("Mintlify")), (features.api_operations,)),
    "app": _Ecosystem((_saas, vendors.cloudflare), (features.api, features.api_operations), (usage_policy,)),
    "restaurant": _Ecosystem(
        (features.bookings, vendors.built_with("Wix.com Website Builder"), vendors.builder_llms_txt),
        no_site=(llms_txt, usage_policy, markdown, agent_protocols),
    ),
    "council": _Ecosystem((_public_body,), no_site=(llms_txt, usage_policy, markdown, agent_protocols)),
}
_EFFORTS = {"bare": 0, "basic": 2, "tidy": 4, "keen": 6, "ready": len(features.COMMON)}
# Extra features of some sites: first those in both sweeps, then those only in the later one.
_ALL_ALONG: dict[Feature, str] = {
    vendors.blocks("GPTBot", "CCBot"): "basic-news tidy-news",
    vendors.blocks(*vendors.TRAINING_CRAWLERS, "PerplexityBot", "ChatGPT-User"): "keen-news ready-news",
    vendors.managed_robots: "basic-shop tidy-market",
    vendors.plugin_llms_txt: "tidy-homepage keen-homepage tidy-news",
    vendors.own_llms_txt: "ready-homepage ready-news ready-shop keen-shop ready-app keen-app",
}
_SINCE: dict[Feature, str] = {
    vendors.managed_robots: "bare-shop tidy-shop bare-market basic-market keen-market basic-app tidy-app",
    vendors.plugin_llms_txt: "bare-homepage basic-homepage bare-news basic-news keen-news",
    vendors.blocks("ClaudeBot"): "tidy-news",
    markdown: "tidy-api",
}


def scored_sites(web: MadeUpWeb, *, is_later: bool) -> Iterator[tuple[MadeUpSite, str]]:
    """Each with its ecosystem."""
    extras = [*_ALL_ALONG.items(), *(_SINCE.items() if is_later else ())]
    for name, ecosystem in _ECOSYSTEMS.items():
        for effort, steps in _EFFORTS.items():
            common = (feature for feature in features.COMMON[:steps] if feature not in ecosystem.no_site)
            best = ecosystem.best_site if effort == "ready" else ()
            own = (feature for feature, sites in extras if f"{effort}-{name}" in sites.split())
            yield web.add(f"{effort}-{name}.test", *common, *ecosystem.every_site, *best, *own), name
    catch_all = web.add("catch-all.test", features.readable_page)
    catch_all.routes[ANY_PATH] = catch_all.homepage()
    yield catch_all, "homepage"
    neglected = web.add("neglected.test", scheme="http")
    neglected.head.append('<meta name="robots" content="noindex">')
    yield neglected, "homepage"
