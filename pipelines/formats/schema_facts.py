"""What the schema.org items of a site's pages state."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pipelines.formats.schema_types import FAMILIES
from pipelines.formats.shapes import is_web_url
from pipelines.formats.structured_data import Item, StructuredData, short_name

_CONTACTS = (
    "telephone",
    "email",
    "contactPoint",
    "vatID",
    "taxID",
    "leiCode",
    "duns",
    "iso6523Code",
    "companyRegistration",
)
_NOT_THE_NAME = re.compile(r"\b(?:ltd|limited|inc|llc|gmbh|co|corp|plc|bv|sa|com|official|store|shop)\b|\W")
# Items can share children by @id, so without a cap the offers of a page could grow with its square.
_MAX_PRODUCTS = 200
_MAX_OFFERS = 50


def summarise(pages: list[StructuredData]) -> dict[str, Any]:
    """The facts of the `schema` group."""
    items = [item for page in pages for item in page.items]
    types = {name for item in items for name in item.types}

    def of(*names: str) -> list[Item]:
        wanted = frozenset().union(*(FAMILIES.get(name, {name}) for name in names))
        return [item for item in items if not item.types.isdisjoint(wanted)]

    products = [(product, _offers(product)) for product in of("Product")[:_MAX_PRODUCTS]]
    offers = list({*of("Offer", "AggregateOffer"), *(offer for _, each in products for offer in each)})
    sellers = [seller for offer in offers for seller in offer.children("seller", "offeredBy")]
    seller_names = {name for offer in offers for name in offer.texts("seller")[:1]}
    seller_names |= {name for seller in sellers for name in seller.texts("name")[:1]}
    trails = [_judge_trail(trail) for trail in of("BreadcrumbList")]
    policies = {*of("MerchantReturnPolicy"), *(p for item in items for p in item.children("hasMerchantReturnPolicy"))}
    shipping = {*of("OfferShippingDetails", "ShippingConditions")}
    shipping.update(terms for item in items for terms in item.children("shippingDetails", "shippingConditions"))
    return {
        "pages": len(pages),
        "types": sorted(types),
        "families": [family for family, members in FAMILIES.items() if not members.isdisjoint(types)],
        "items": sum(not item.lenient for item in items),
        "lenient_items": sum(item.lenient for item in items),
        "broken_blocks": sum(page.broken_blocks for page in pages),
        "organization": _fullest(
            {"name": True, "url": item.has("url")} for item in of("Organization", "Person") if item.has("name")
        ),
        "article": _fullest(
            {name: item.has(name) for name in ("headline", "author", "datePublished")} for item in of("Article")
        ),
        "product": _fullest(_product_parts(product, each) for product, each in products),
        "seller": _fullest([*map(_seller_parts, (*sellers, *of("Organization"))), {"name": bool(seller_names)}]),
        "shipping": _fullest(map(_shipping_parts, shipping)),
        "inventory": _fullest(_inventory_parts(product, each) for product, each in products),
        "breadcrumbs": len(trails),
        "valid_breadcrumbs": sum(valid for valid, _ in trails),
        "linked_breadcrumbs": sum(valid and linked for valid, linked in trails),
        "priced_products": sum(any(_is_above_zero(p) for o in each for p in _prices(o)) for _, each in products),
        "sellers": len({_NOT_THE_NAME.sub("", name.casefold()) for name in seller_names}),
        "return_policies": len(policies),
        "complete_return_policies": sum(map(_is_complete_policy, policies)),
        "search_actions": sum(any(re.search(r"\{.+\}", t) for t in _targets(item)) for item in of("SearchAction")),
        "booking_actions": sum(bool(_targets(item)) for item in of("ReserveAction", "ScheduleAction")),
        "accepts_reservations": any(
            short_name(value).lower() not in ("false", "no")
            for item in items
            for value in item.texts("acceptsReservations")
        ),
        "has_opening_hours": any(item.has("openingHours", "openingHoursSpecification") for item in items),
    }


def _fullest(candidates: Iterable[dict[str, bool]]) -> list[str]:
    present = ([name for name, there in parts.items() if there] for parts in candidates)
    return max(present, key=lambda names: (len(names), names), default=[])


def _offers(product: Item) -> list[Item]:
    direct = [offer for holder in (product, *product.children("hasVariant")) for offer in holder.children("offers")[:5]]
    direct = [*product.children("offers"), *direct][:_MAX_OFFERS]
    return [*direct, *(inner for offer in direct for inner in offer.children("offers"))][: 2 * _MAX_OFFERS]


def _price_holders(offer: Item) -> list[Item]:
    return [offer, *offer.children("priceSpecification")[:5]]


def _prices(offer: Item) -> Iterator[str]:
    values = (price for holder in _price_holders(offer) for price in holder.texts("price", "lowPrice")[:5])
    return (price for price in values if re.search(r"\d", price))


def _is_above_zero(price: str) -> bool:
    return re.match(r"[^1-9-]*[1-9]", price) is not None


def _product_parts(product: Item, offers: list[Item]) -> dict[str, bool]:
    variants = (product, *product.children("hasVariant"))
    priced = [offer for offer in offers if any(_prices(offer))]
    return {
        "name": any(each.has("name") for each in variants),
        "image": any(each.has("image") for each in variants),
        "price": bool(priced),
        "currency": any(holder.has("priceCurrency") for offer in priced or offers for holder in _price_holders(offer)),
    }


def _inventory_parts(product: Item, offers: list[Item]) -> dict[str, bool]:
    available = any(offer.has("availability") for offer in offers)
    holders = (product, *(holder for offer in offers for holder in _price_holders(offer)))
    dates = (date for holder in holders for date in holder.texts("dateModified", "priceValidUntil", "validThrough"))
    return {
        "availability": available,
        "date": available and any(re.match(r"\d{4}-\d\d?-\d\d?", date) for date in dates),
    }


def _seller_parts(seller: Item) -> dict[str, bool]:
    return {
        "name": seller.has("name", "legalName"),
        "address": seller.has("address", "legalAddress"),
        "contact": seller.has(*_CONTACTS),
    }


def _shipping_parts(terms: Item) -> dict[str, bool]:
    return {
        "rate": terms.has("shippingRate"),
        "destination": terms.has("shippingDestination"),
        "time": terms.has("deliveryTime", "transitTime"),
    }


def _is_complete_policy(policy: Item) -> bool:
    categories = [*policy.texts("returnPolicyCategory"), *(each.id for each in policy.children("returnPolicyCategory"))]
    lacks_days = "MerchantReturnFiniteReturnWindow" in map(short_name, categories) and not policy.has(
        "merchantReturnDays"
    )
    return policy.has("merchantReturnLink") or (policy.has("applicableCountry") and bool(categories) and not lacks_days)


def _targets(action: Item) -> list[str]:
    return [
        *action.texts("target"),
        *(t for entry in action.children("target") for t in entry.texts("urlTemplate", "url")),
    ]


def _judge_trail(trail: Item) -> tuple[bool, bool]:
    """Returns whether a breadcrumb trail is valid, and whether its last entry has an item."""
    entries = trail.children("itemListElement")
    positions = [next(iter(entry.texts("position")), "") for entry in entries]
    if len(entries) < 2 or not all(re.fullmatch(r"[0-9]{1,6}(\.0)?", position) for position in positions):
        return False, False
    entries = [entry for _, entry in sorted(zip(map(float, positions), entries, strict=True), key=lambda pair: pair[0])]
    for entry in entries:
        things = entry.children("item")[:1]
        urls = entry.texts("item") or [url for thing in things for url in (thing.id, *thing.texts("url")) if url]
        named = entry.has("name") or any(thing.has("name") for thing in things)
        if not named or not (is_web_url(urls[0]) or urls[0].startswith("/") if urls else entry is entries[-1]):
            return False, False
    return True, entries[-1].has("item")
