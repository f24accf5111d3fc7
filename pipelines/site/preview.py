"""A server that is scanned as if it were production. Readers see production's URLs, and the store the real ones."""

from typing import NamedTuple

from pipelines.urls import host_of, origin_of, path_of
from warehouse.site.target_ids import PREVIEW_MARK


class Preview(NamedTuple):
    origin: str
    production: str

    def as_production(self, url: str) -> str:
        """Maps a URL of the preview to production. Production's host also counts as production under another scheme or
        port, and with or without www.
        """
        is_production = host_of(url).removeprefix("www.") == host_of(self.production).removeprefix("www.")
        return self.production + path_of(url) if is_production or origin_of(url) == self.origin else url

    def really_at(self, url: str) -> str:
        return self.origin + path_of(url) if origin_of(url) == self.production else url


def preview_in(target_id: str) -> Preview | None:
    address, _, production = target_id.partition(PREVIEW_MARK)
    if not production:
        return None
    return Preview(origin_of(f"{address}/" if address.startswith("http://") else f"https://{address}/"), production)
