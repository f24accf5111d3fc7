"""The rubric format. The published JSON Schema and the format's reference page come from these classes."""

import hashlib
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from warehouse.kind import TargetKind
from warehouse.registry import kind_named, kinds

Id = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")]
SqlName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,63}$")]
Sql = Annotated[str, Field(min_length=1, max_length=20_000)]
Weight = Annotated[float, Field(ge=0, le=1e6, strict=True)]
Score = Annotated[float, Field(ge=0, le=100, strict=True)]
UrlPath = Annotated[str, Field(pattern=r"^/[^\s#\\]{0,500}$")]
LevelNumber = Annotated[int, Field(ge=0, le=100)]

# The rubric of a kind without profiles has one tier, one scope and one profile, which its file need not declare.
_ONLY = "all"
WITHOUT_PROFILES: dict[str, Any] = {
    "tiers": {_ONLY: 100},
    "commercial": "false",
    "scopes": {_ONLY: {"when": "true"}},
    "detection": {"threshold": 0, "margin": 0, "fallback": _ONLY},
    "profiles": {_ONLY: {}},
}
_CHECK_WITHOUT_PROFILES = {"tier": _ONLY, "reproduce": "sweepmark scan {target} --fresh"}


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


class Rule(_Section):
    """One way in which a check can end."""

    when: Sql | None = None
    """Condition. The last rule has none, and catches the rest."""
    status: Literal["pass", "warn", "fail", "na"]
    """The outcome."""
    na_reason: Literal["not_measured", "not_collected", "out_of_scope"] | None = None
    """Required with status na."""
    gap_owner: Literal["publisher", "scanner", "ecosystem", "history"] | None = None
    """With status na: whose gap it is. The publisher's if left out."""
    points: Annotated[float, Field(ge=0, le=1, strict=True)] | Sql | None = None
    """With status warn: the share earned, as a number or SQL. 0.5 if left out."""
    reason: Id
    """Stable code, shown in the outcomes view."""
    detail: str = ""
    """Sentence for records. SQL between braces is replaced by its value."""


class Check(_Section):
    """One question about a target."""

    dimension: Id
    """One of the rubric's dimensions."""
    tier: Id
    """One of the rubric's tiers. Sites only."""
    weight: Weight
    """Weight within its dimension and tier."""
    scope: str | list[Id] = "all"
    """One of the rubric's scopes, a profile, or a list of profiles."""
    rationale: str
    """Why it matters to an agent."""
    impact: Literal["high", "medium", "low"] = "medium"
    """How much an agent loses without it."""
    maturity: Literal["adopted", "draft", "experimental"] = "adopted"
    """How settled the standard behind it is."""
    proves_document: bool = False
    """A pass shows that a document is there, not that the service it describes runs."""
    requests: str = ""
    """What the scan asks for."""
    observes: str = ""
    """What passes, and what is partial."""
    reproduce: str = "curl -sSiL {url}"
    """Shell command. {url} becomes the URL of the first evidence, {origin} and {host} those of the site.
    For a package, {target} becomes its target."""
    fix: str = ""
    """What to ship."""
    reads: dict[SqlName, UrlPath] = {}
    """Binds each name to the final response to a plain GET of a path."""
    depends_on: list[SqlName] = []
    """Groups of facts that must have been read for a fail, besides those that its rules use."""
    not_scored: SqlName | None = None
    """A fact that lists declared endpoints. Each becomes a "Not scored:" sentence."""
    not_covered: list[Id] = []
    """Ecosystems whose packages can never earn it. For them it is a gap, unless it fails and caps the score."""
    caps_score: Score | None = None
    """The most that a package can score if this check fails."""
    rules: Annotated[list[Rule], Field(min_length=1, max_length=100)]
    """The first that matches wins. With `extends`, a mapping by reason changes some fields of inherited rules."""


class Scope(_Section):
    """A set of sites to which checks apply."""

    when: Sql
    """Condition over profile and commercial."""
    note: str = ""
    """Says why a check was left out."""


class Profile(_Section):
    """A kind of site."""

    dimensions: dict[Id, Weight] = {}
    """Dimension weights that differ from the rubric's."""
    levels: dict[LevelNumber, list[Id]] = {}
    """Checks that a level also needs."""


class Signal(_Section):
    """Evidence for a profile."""

    profile: Id
    """The profile that it supports."""
    weight: Weight
    """What it adds to that profile's total."""
    when: Sql
    """Condition."""


class Detection(_Section):
    """How signals choose a profile."""

    threshold: Weight
    """The least total that identifies a profile."""
    margin: Weight
    """The least lead over the runner-up."""
    fallback: Id
    """The profile of an unknown or ambiguous site."""


class Blocker(_Section):
    """A reason to give no score."""

    when: Sql
    """Condition."""
    note: str
    """Sentence for blocked_note. SQL between braces is replaced by its value."""


class Grade(_Section):
    """A band of scores."""

    score: Score
    """The least score."""
    label: str = ""
    """The band in plain words."""


class Level(_Section):
    """A step of readiness. Levels are cumulative."""

    name: str
    """Its name."""
    score: Score = 0
    """The least score."""
    requires: list[Id] = []
    """Checks that must pass, unless out of scope."""


class Rubric(_Section):
    """A whole rubric. A file with `extends` gives only what differs, and null drops an entry."""

    name: Id
    """With the version, it makes the id: site@0.8."""
    version: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
    """Text, so write it in quotes. Only a version that ends in -draft may change once it has scored a store."""
    kind: SqlName = "site"
    """The kind of target that it scores, such as site or package. Only a site rubric has tiers, commercial, scopes,
    detection, profiles, signals and levels."""
    description: str = ""
    """What this version is for. Not inherited."""
    changes: list[str] = []
    """How it differs from its neighbour versions. Not inherited."""
    extractor_version: Annotated[int, Field(ge=1, le=1000, strict=True)] = 1
    """The oldest extractor whose facts it can score. `rescore` first rebuilds facts that are older."""
    tiers: Annotated[dict[Id, Weight], Field(min_length=1, max_length=10)]
    """Each tier's pool of points."""
    dimensions: Annotated[dict[Id, Weight], Field(min_length=1, max_length=30)]
    """Dimension weights, for every profile that does not give its own."""
    values: dict[SqlName, Sql] = {}
    """Named SQL that any other SQL in the rubric can use."""
    commercial: Sql
    """The commercial signal."""
    scopes: dict[str, Scope]
    """Scopes by name."""
    detection: Detection
    """How signals choose a profile."""
    profiles: Annotated[dict[Id, Profile], Field(min_length=1, max_length=50)]
    """Profiles by id."""
    signals: Annotated[dict[Id, Signal], Field(max_length=200)] = {}
    """Signals by id."""
    blockers: Annotated[dict[Id, Blocker], Field(max_length=100)] = {}
    """By blocked_reason. The first that matches wins."""
    max_range: Score | None = None
    """With it, score_max is the score had every check that was not measured passed. A site whose score_max is more than
    this above its score gets none, and the blocked_reason partly_read."""
    grades: Annotated[dict[Annotated[str, Field(pattern=r"^[\w+-]{1,20}$")], Grade], Field(min_length=1)]
    """Grades by name. One must start at 0."""
    levels: dict[LevelNumber, Level] = {}
    """Levels by number."""
    checks: Annotated[dict[Id, Check], Field(min_length=1, max_length=300)]
    """Checks by id."""

    @model_validator(mode="before")
    @classmethod
    def _complete_without_profiles(cls, fields: Any) -> Any:
        if not (isinstance(fields, dict) and "kind" in fields):
            return fields
        if (kind := kinds().get(str(fields["kind"]))) is None:
            raise RubricError("kind", f"there is no kind of target {fields['kind']}; give one of {', '.join(kinds())}")
        if kind.has_profiles:
            return fields
        if isinstance(checks := fields.get("checks"), dict):
            checks = {name: _CHECK_WITHOUT_PROFILES | c if isinstance(c, dict) else c for name, c in checks.items()}
            fields = fields | {"checks": checks}
        return WITHOUT_PROFILES | fields

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def of(self) -> TargetKind:
        """Returns the kind of target that the rubric scores."""
        return kind_named(self.kind)

    @property
    def is_draft(self) -> bool:
        return self.version.endswith("-draft")

    @cached_property
    def canonical_json(self) -> str:
        # Defaults are left out, so that a field added to the format changes no existing hash.
        return self.model_dump_json(exclude_defaults=True)

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(self.canonical_json.encode()).hexdigest()

    @property
    def read_paths(self) -> list[str]:
        return sorted({path for check in self.checks.values() for path in check.reads.values()})

    def dimension_weights(self, profile: str) -> dict[str, float]:
        return self.dimensions | self.profiles[profile].dimensions

    def capping_check(self, failed: set[str]) -> str | None:
        """Of the failed checks that cap the score, the one with the lowest cap."""
        caps = {name: check.caps_score for name, check in self.checks.items() if check.caps_score is not None}
        return min((name for name in caps if name in failed), key=caps.__getitem__, default=None)

    def scope_name(self, check: Check) -> str:
        return check.scope if isinstance(check.scope, str) else ", ".join(check.scope)

    def scope_profiles(self, check: Check) -> list[str] | None:
        """The profiles that a check names, or None where it names one of the rubric's scopes."""
        if isinstance(check.scope, list):
            return check.scope
        return None if check.scope in self.scopes else [check.scope]

    def __hash__(self) -> int:
        return hash(self.content_hash)


class RubricError(Exception):
    """A fault at one place in a rubric. `load_rubric` adds the file's name."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
