"""Why a package could not be read, installed or listed."""

from pipelines.formats.shapes import Json, storable

_CHARACTERS = 500


def clipped(words: str, characters: int = _CHARACTERS) -> str:
    """A package's own words, short and fit to store."""
    return storable(words[:characters])


class Problem(Exception):
    """`code` is a key of warehouse.gaps.GAPS. `detail` is for people, and may quote the package."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def as_json(self) -> Json:
        return {"code": self.code, "detail": self.detail}
