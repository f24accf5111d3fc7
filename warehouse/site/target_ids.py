"""Reads the section and production origin from a site's id, as in http://localhost:4321/docs/ as https://example.com.

The listed text cannot tell these, since a list's paths are dropped unless the sweep keeps them.
"""

import re

PREVIEW_MARK = " as "
_AFTER_ORIGIN = "^(?:http://)?[^/ ]*(.*)$"

WHOLE_SITE_SQL = "regexp_full_match(target_id, '(http://)?[^/]*')"
"""The target is no section and no preview."""
AFTER_ORIGIN_SQL = f"if(contains(target_id, '/'), regexp_extract(target_id, '{_AFTER_ORIGIN}', 1), '')"
"""Empty for a whole site."""


def section_and_production(target_id: str) -> tuple[str | None, str | None]:
    """Returns the path of a section, and the origin that a preview stands in for."""
    section, _, production = re.sub(_AFTER_ORIGIN, r"\1", target_id).partition(PREVIEW_MARK)
    return section or None, production or None


def after_origin(section: str | None, production: str | None) -> str:
    return (section or "") + (f"{PREVIEW_MARK}{production}" if production else "")
