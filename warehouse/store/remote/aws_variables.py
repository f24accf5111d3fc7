"""Checks the AWS variables before obstore reads them, since bad values make it panic or ask an unexpected host."""

import os
import re
from pathlib import Path

from warehouse.errors import UsageError

_ENDPOINTS = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
_SIGNED = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION")
_CREDENTIALS = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)


def endpoint() -> str:
    """Returns the URL of the S3 server, or an empty string for AWS itself."""
    return next(filter(None, map(os.environ.get, _ENDPOINTS)), "")


def ca_bundle() -> bytes | None:
    return Path(path).expanduser().read_bytes() if (path := os.environ.get("AWS_CA_BUNDLE")) else None


def check() -> None:
    for name in filter(os.environ.__contains__, _ENDPOINTS):
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w./-]*)?", os.environ[name], re.ASCII):
            raise UsageError(f"{name} is no URL of a server; set it to one such as https://s3.example.org.")
    for name in _SIGNED:
        if re.search(r"[^!-~]", os.environ.get(name, "")):
            raise UsageError(f"{name} holds a space, a line break or a character that is not ASCII; set it again.")
    # Without credentials the library asks EC2's metadata service, and on any other machine that only times out.
    if not (
        any(all(map(os.environ.get, names)) for names in _CREDENTIALS)
        or os.environ.get("AWS_SKIP_SIGNATURE", "").lower() == "true"
        or os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "false"
    ):
        raise UsageError(
            "A bucket needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true "
            "for a public bucket, or AWS_EC2_METADATA_DISABLED=false for an EC2 instance's role."
        )
