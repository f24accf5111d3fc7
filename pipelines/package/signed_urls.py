"""Keeps the credentials that a URL may carry out of the store."""

import re

from pipelines.urls import without_credentials

_SECRET_PARAMETER = re.compile(
    r"([?&][\w.-]{0,40}(?:sig|token|credential|key|secret|jwt|verify|auth|pass)[\w.-]{0,40}=)[^&#]*", re.I
)


def shown_url(url: str) -> str:
    """Registries redirect to URLs that are signed, and so are credentials."""
    return _SECRET_PARAMETER.sub(r"\1[redacted]", without_credentials(url))
