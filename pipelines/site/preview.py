"""A server that is scanned as if it were production. Readers see production's URLs, and the store the real ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pipelines.urls import host_of, normal_url, origin_of, path_of
from warehouse.site.target_ids import PREVIEW_MARK

_THIS_MACHINE = re.compile(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=:|$)")


class Preview(NamedTuple):
    origin: str
    production: str

    def as_production(self, url: str) -> str:
        """Maps a URL of the preview to production. Production's host also counts as production under another scheme or
        port, and with or without www. A preview on this machine is the same under each of the machine's usual names.
        """
        is_production = host_of(url).removeprefix("www.") == host_of(self.production).removeprefix("www.")
        is_preview = _THIS_MACHINE.sub("", origin_of(url)) == _THIS_MACHINE.sub("", self.origin)
        return self.production + path_of(url) if is_production or is_preview else url

    def really_at(self, url: str) -> str:
        return self.origin + path_of(url) if origin_of(url) == self.production else url


def in_production(preview: Preview | None, references: Iterable[str]) -> Iterable[str]:
    """Development servers write their own address into pages and sitemaps, where a build has production's."""
    if preview is None:
        return references
    urls = ((each, "//" in each and normal_url(each, f"{preview.origin}/")) for each in references)
    return [preview.as_production(url) if url else written for written, url in urls]


def preview_in(target_id: str) -> Preview | None:
    address, _, production = target_id.partition(PREVIEW_MARK)
    if not production:
        return None
    return Preview(origin_of(f"{address}/" if address.startswith("http://") else f"https://{address}/"), production)
