"""The versioned list of AI crawlers."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml


class Crawler(NamedTuple):
    token: str
    operator: str
    purpose: str


class CrawlerList(NamedTuple):
    version: str
    crawlers: list[Crawler]


@cache
def crawler_list() -> CrawlerList:
    content = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return CrawlerList(content["version"], [Crawler(token, *rest) for token, rest in content["crawlers"].items()])
