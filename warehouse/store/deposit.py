"""Writes what a data repository asks for beside a citable copy: a README, a data dictionary and metadata."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from warehouse.kind import Row
from warehouse.registry import kinds
from warehouse.store.columns import Table
from warehouse.store.dataset import DEPOSIT_FILES, Author, Dataset
from warehouse.store.dictionary import dictionary_blocks
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES
from warehouse.store.views import all_views

_FIELD_TYPES = {
    "string": pa.types.is_string,
    "integer": pa.types.is_integer,
    "number": pa.types.is_floating,
    "boolean": pa.types.is_boolean,
    "datetime": pa.types.is_timestamp,
}


def write_deposit_files(copy: Store, dataset: Dataset, checksums: Mapping[str, str], digest: str) -> None:
    """`checksums` has the SHA-256 of each file by its key, and `digest` identifies the copy. No clock is read."""
    folders = copy.sweeps()
    sweeps = [folder.description() for folder in folders]
    title = dataset.title or f"Sweepmark sweep{'s' * (len(sweeps) > 1)} {', '.join(each.name for each in folders)}"
    description = dataset.description or _summary(folders, sweeps)
    dataset = dataset.model_copy(update={"title": title, "description": description})
    of_other_kinds = {table for kind in kinds().values() for table in kind.part_tables}
    of_other_kinds -= {table for folder in folders for kind in folder.kinds for table in kind.part_tables}
    views = [view for view in all_views() if view not in of_other_kinds]
    contents = (
        _readme(copy, dataset, sweeps, digest),
        "\n\n".join(("# Data dictionary", *dictionary_blocks(views))) + "\n",
        yaml.safe_dump(_citation_file(dataset, sweeps, digest), sort_keys=False, allow_unicode=True),
        json.dumps(_data_package(dataset, folders, views, checksums, digest), indent=1, ensure_ascii=False) + "\n",
    )
    for name, content in zip(DEPOSIT_FILES, contents, strict=True):
        copy.storage.create(name, content)


def _summary(folders: list[SweepFolder], sweeps: list[Row]) -> str:
    things = " and ".join(dict.fromkeys(kind.plural for folder in folders for kind in folder.kinds))
    first, last = min(each["started_at"] for each in sweeps), max(each["finished_at"] for each in sweeps)
    return (
        f"How ready {things} are for AI agents: what Sweepmark observed from {first:%Y-%m-%d} to {last:%Y-%m-%d}, "
        "the facts that it read from that, and their scores."
    )


def _as_markdown_text(value: object) -> str:
    """Names of lists and the like come from users, and must not turn into markup."""
    return re.sub(r"[\\`*\[\]<>|&]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(str(value).split()))


def _readme(copy: Store, dataset: Dataset, sweeps: list[Row], digest: str) -> str:
    templates = Environment(
        loader=PackageLoader("warehouse.store", "."),
        undefined=StrictUndefined,
        finalize=_as_markdown_text,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("deposit_readme.md").render(
        dataset=dataset,
        sweeps=sweeps,
        digest=digest,
        rubrics=sorted(copy.rubrics(), key=lambda rubric: rubric.id),
        has_bodies=any(folder.files(BODIES.name) for folder in copy.sweeps()),
    )


def _present(fields: Row) -> Row:
    return {key: value for key, value in fields.items() if value}


def _citation_file(dataset: Dataset, sweeps: list[Row], digest: str) -> Row:
    """Citation File Format 1.2.0, which requires an author."""
    licence = {"license-url" if dataset.licence == dataset.licence_url else "license": dataset.licence}
    return _present(
        {
            "cff-version": "1.2.0",
            "message": "If you use these data, please cite them as below.",
            "type": "dataset",
            "title": dataset.title,
            "abstract": dataset.description,
            "authors": [_cited_author(each) for each in dict.fromkeys(dataset.authors)] or [{"name": "anonymous"}],
            "version": ", ".join(each["sweep"] for each in sweeps),
            "date-released": f"{max(each['finished_at'] for each in sweeps):%Y-%m-%d}",
            "doi": dataset.doi,
            **licence,
            "identifiers": [{"type": "other", "value": f"sha256:{digest}", "description": "The digest of SHA256SUMS."}],
        }
    )


def _cited_author(author: Author) -> Row:
    family, comma, given = map(str.strip, author.name.partition(","))
    # The format gives an affiliation only to a person.
    if comma or author.affiliation:
        person = {"family-names": family, "given-names": given, "affiliation": author.affiliation}
        return _present(person | {"orcid": author.orcid})
    return _present({"name": author.name, "orcid": author.orcid})


def _data_package(
    dataset: Dataset, folders: list[SweepFolder], views: list[Table], checksums: Mapping[str, str], digest: str
) -> Row:
    """A Frictionless Data Package, with a resource for each Parquet file."""
    licence = {"name": dataset.licence != dataset.licence_url and dataset.licence, "path": dataset.licence_url}
    contributors = (
        _present({"title": each.name, "role": "author", "organization": each.affiliation, "path": each.orcid})
        for each in dataset.authors
    )
    return _present(
        {
            "name": f"sweepmark-{digest[:12]}",
            "id": f"https://doi.org/{dataset.doi}" if dataset.doi else f"sha256:{digest}",
            "title": dataset.title,
            "description": dataset.description,
            "licenses": dataset.licence and [_present(licence)],
            "contributors": list(contributors),
            "resources": [each for folder in folders for each in _resources(folder, views, checksums)],
        }
    )


def _resources(folder: SweepFolder, views: list[Table], checksums: Mapping[str, str]) -> Iterator[Row]:
    sizes, tables = folder.storage.sizes(folder.prefix), {view.name: view for view in views}
    for file in folder.all_files():
        meanings = {column.name: column.description for column in tables[file.table].columns}
        with folder.open(file) as parquet:
            fields = [_field(each, meanings.get(each.name)) for each in parquet.schema_arrow]
        yield {
            "name": f"{folder.name}-{file.path.removesuffix('.parquet').replace('/', '-')}".lower(),
            "path": folder.key(file),
            "description": tables[file.table].description,
            "format": "parquet",
            "mediatype": "application/vnd.apache.parquet",
            "bytes": sizes[file.path],
            "hash": f"sha256:{checksums[folder.key(file)]}",
            "schema": {"fields": fields, "missingValues": []},
        }


def _field(field: pa.Field, meaning: str | None) -> dict[str, Any]:
    type_name = next((name for name, is_type in _FIELD_TYPES.items() if is_type(field.type)), "any")
    return _present({"name": field.name, "type": type_name, "description": meaning})
