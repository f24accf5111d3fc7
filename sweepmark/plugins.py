"""What another package needs to add a probe or a kind of target. docs/plugins.md shows how."""

from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, search
from pipelines.site.site import Site
from sweepmark.url_kind import UrlKind
from warehouse.store.columns import BIG_INTEGER, FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, fact_group

__all__ = ["Probe", "Reading", "Site", "UrlKind", "document_facts", "fact_group", "search"]
__all__ += ["BIG_INTEGER", "FLAG", "INTEGER", "NUMBER", "TEXT", "TEXTS", "TIME"]
