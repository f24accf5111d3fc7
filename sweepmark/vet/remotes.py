"""Plans the scan of an entry's remote server. Credentials stay in memory, and the stored name holds none."""

import ipaddress
import json
import os
import re
from collections.abc import Callable
from functools import partial

from crawler.endpoint.settings import EndpointSettings
from crawler.engine.guard import is_public
from pipelines.configs.masking import WITHHELD, Masker
from pipelines.configs.runners import UnsupportedEntry
from pipelines.configs.servers import RemoteServer
from pipelines.configs.variables import VARIABLE, expand, variable_name
from pipelines.endpoint.remotes import OWN_HEADERS, REMOTE_LABEL
from pipelines.endpoint.targets import PREFIX, name_endpoint, parse_endpoint
from pipelines.urls import host_of, is_address, is_localhost, normal_url, path_of, without_credentials
from sweepmark.vet.scanning import ScanTask
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

_BEFORE_THE_PATH = re.compile(r"(?:\w+://)?(?:\$\{[^{}]*\}|[^/?])*")
_NO_URL = "Its URL is not a valid http or https URL."


def remote_task(remote: RemoteServer, masker: Masker, refusal: str | None) -> tuple[ScanTask, bool]:
    """Returns the scan task, and whether the entry has credentials. A `refusal` says why they may not be sent."""
    headers = {
        name: value
        for name, value in remote.headers.items()
        if value.strip() and not OWN_HEADERS.fullmatch(name) and name.lower() != "user-agent"
    }
    shown = masker.entry(headers, ("headers",))
    public = {name: value for name, value in headers.items() if shown.get(name) == value and not VARIABLE.search(value)}
    private = {name: value for name, value in headers.items() if name not in public}
    labels = ((REMOTE_LABEL, json.dumps({"headers": public, "declares_key": bool(private)})),)
    has_credentials = bool(private) or without_credentials(remote.url) != remote.url
    try:
        if refusal is None:
            return _with_credentials(remote, masker, private, labels), has_credentials
        if WITHHELD in (url := _masked(expand(remote.url), masker)) or VARIABLE.search(url):
            raise UnsupportedEntry(f"Its URL has a variable, or a part that may be a secret. {refusal}")
        return ScanTask(name_endpoint(PREFIX + url), labels), has_credentials
    except InvalidTargetError:
        raise UnsupportedEntry(_NO_URL) from None


def _masked(url: str, masker: Masker) -> str:
    if not re.match(r"https?://|[$%]", url, re.IGNORECASE):
        raise UnsupportedEntry(_NO_URL)
    return without_credentials(masker.value("url", url, ""))


def _with_credentials(
    remote: RemoteServer, masker: Masker, headers: dict[str, str], labels: tuple[tuple[str, str], ...]
) -> ScanTask:
    def look_up(name: str) -> str | None:
        return _filled(remote.env[name], os.environ.get) if name in remote.env else os.environ.get(name)

    filled = partial(_filled, look_up=look_up)
    if (url := normal_url(given := filled(remote.url))) is None:
        raise UnsupportedEntry(_NO_URL)
    # A variable may give the host, which names the endpoint. Anywhere else its value may be a secret.
    end = len(_BEFORE_THE_PATH.findall(remote.url)[0])
    hidden = expand(remote.url[end:], lambda name: look_up(name) and WITHHELD)
    naming = name_endpoint(PREFIX + _masked(filled(remote.url[:end]) + hidden, masker).replace(WITHHELD, "{secret}"))
    secrets = tuple(sorted(_parts(path_of(url)) - _parts(naming.target_id)))
    try:
        settings = EndpointSettings().adding(PREFIX + given, {name: filled(value) for name, value in headers.items()})
    except UsageError as error:
        raise UnsupportedEntry(str(error)) from None
    sent = settings.of(parse_endpoint(PREFIX + given).id, is_alone=False).headers
    if (sent or secrets) and url.startswith("http:") and not _is_local(host_of(url)):
        raise UnsupportedEntry("Its credentials would cross the network unencrypted, so they are not sent. Use https.")
    return ScanTask(naming, labels, tuple(sent.items()), url if secrets else None, secrets)


def _filled(template: str, look_up: Callable[[str], str | None]) -> str:
    for found in VARIABLE.finditer(template):
        if found["default"] is None and not look_up(name := variable_name(found)):
            raise UnsupportedEntry(f"It needs the variable {name}, which is not set.")
    return expand(template, look_up).strip()


def _parts(url: str) -> set[str]:
    """Returns the segments of the URL's path and the values of its query."""
    path, _, query = url.partition("?")
    return {*path.split("/"), *(each.partition("=")[2] or each for each in query.split("&"))} - {""}


def _is_local(host: str) -> bool:
    return is_localhost(host) or (is_address(host) and not is_public(ipaddress.ip_address(host)))
