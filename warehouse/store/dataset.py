"""The table [dataset] of sweepmark.toml, in which the authors of a citable copy describe it."""

import re
from typing import Annotated, Any

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, field_validator, model_validator

DEPOSIT_FILES = ("README.md", "data-dictionary.md", "CITATION.cff", "datapackage.json")
"""These files describe a citable copy. Its checksums leave them out, so a new title or DOI keeps the same digest."""

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_SPELLINGS = {"license": "licence", "author": "authors"}


class _DatasetTable(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        spelt = {_SPELLINGS.get(key.lower(), key.lower()): value for key, value in given.items()}
        if len(spelt) < len(given):
            raise ValueError("a key is there twice, in two spellings")
        return spelt


class Author(_DatasetTable):
    name: _Text
    """A person as "Family, Given". A name without a comma is cited as it stands."""
    affiliation: _Text | None = None
    orcid: str | None = None

    @field_validator("orcid")
    @classmethod
    def _as_url(cls, text: str) -> str:
        if not (match := re.fullmatch(r"(?:(?:https?://)?orcid\.org/)?((?:\d{4}-){3}\d{3}[\dX])", text.strip())):
            raise ValueError("an ORCID has four groups of four digits")
        return f"https://orcid.org/{match[1]}"


_Author = Annotated[Author, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)]


class Dataset(_DatasetTable):
    title: _Text | None = None
    description: _Text | None = None
    authors: Annotated[list[_Author], _ONE_OR_MORE] = []
    licence: str | None = None
    """An SPDX identifier or a URL."""
    doi: str | None = None

    @field_validator("licence")
    @classmethod
    def _as_spdx_id(cls, text: str) -> str:
        if re.fullmatch(r"https?://[^\s<>]+", text := text.strip()):
            return text
        try:
            name: str = canonicalize_license_expression("-".join(text.split()))
        except InvalidLicenseExpression:
            name = ""
        if not re.fullmatch(r"(?!LicenseRef-)[\w.-]+", name):
            raise ValueError("give one SPDX identifier, such as CC-BY-4.0 or CC0-1.0, or the licence's URL")
        return name

    @field_validator("doi")
    @classmethod
    def _as_bare_doi(cls, text: str) -> str:
        pattern = r"(?:(?:https?://)?(?:dx\.)?doi\.org/|doi:\s*)?(10\.\d{4,9}/[\w:/.()-]+)"
        if not (match := re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.ASCII)):
            raise ValueError("a DOI looks like 10.5281/zenodo.1234")
        return match[1]

    @property
    def licence_url(self) -> str | None:
        if self.licence is None or "://" in self.licence:
            return self.licence
        return f"https://spdx.org/licenses/{self.licence}.html"
