"""How a crawl behaves, and the checks on what users give for it."""

import hashlib
import ipaddress
import re
import ssl
from dataclasses import dataclass, field, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import certifi

from crawler.engine.guard import AddressGuard
from pipelines.lists.exclusions import Network
from pipelines.observations import BODY_CAP, OPENAPI_BODY_CAP, PAGE_BODY_CAP, ROBOTS_TOKEN
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError

DOH_OFF = "off"
DEFAULT_CONCURRENCY = 100

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    request_seconds: float = 12
    scan_seconds: float = 60
    requests_per_site: int = 80
    requests_at_once_per_site: int = 4
    requests_at_once_per_address: int = 32
    crawl_delay_seconds: float = 10
    retry_after_seconds: float = 30
    """The most that one scan pauses for Retry-After, in all."""
    dns_seconds: float = 3
    dns_tries: int = 3
    sites_at_once: int = DEFAULT_CONCURRENCY
    outage_seconds: float = 600
    """How long a sweep waits for our own network to come back."""
    dead_list_seconds: float = 60
    """How long it waits where too little has answered to tell an outage from dead targets."""
    recovery_seconds: float = 10
    """After an outage, failed scans are repeated until no repeat has succeeded for this long."""
    rate_limit_pause_seconds: float = 0
    """The pause after a 429 without Retry-After. With 0, such a request is not made again."""

    def gentler(self) -> "Limits":
        """Sends one request at a time, and extends the scan's time limit to match. A request's limit is unchanged."""
        return replace(
            self,
            scan_seconds=self.scan_seconds * self.requests_at_once_per_site,
            requests_at_once_per_site=1,
            rate_limit_pause_seconds=1,
            requests_at_once_per_address=max(1, self.requests_at_once_per_address // 4),
        )

    def as_map(self) -> dict[str, float]:
        caps = {"body_bytes": BODY_CAP, "openapi_body_bytes": OPENAPI_BODY_CAP, "page_body_bytes": PAGE_BODY_CAP}
        return {
            name: float(value) for name, value in ({f.name: getattr(self, f.name) for f in fields(self)} | caps).items()
        }


@dataclass(frozen=True)
class NetworkSettings:
    contact: str | None = None
    guard: AddressGuard = field(default_factory=AddressGuard)
    ignore_robots: bool = False
    nameserver: tuple[str, int] | None = None
    doh: str | None = None
    ca_bundle: Path | None = None
    limits: Limits = field(default_factory=Limits)
    kinds: tuple[object, ...] = ()
    """The settings of each kind of target that has its own, such as PackageSettings."""
    vantage_name: str | None = None

    def __post_init__(self) -> None:
        if self.contact is not None and not re.fullmatch(r"[ -'*-\[\]-~]{3,200}", self.contact):
            raise UsageError(
                "--contact goes into a header; give a URL or e-mail address in plain ASCII, without brackets."
            )
        if self.doh not in (None, DOH_OFF) and normal_url(self.doh or "") is None:
            raise UsageError(f"{self.doh!r} is no DoH server; give --doh an http or https URL, or off.")
        self._trust_ca_bundle(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))

    def of(self, settings: type[T]) -> T:
        """Returns a kind's own settings, or their defaults."""
        return next((each for each in self.kinds if isinstance(each, settings)), None) or settings()

    @property
    def user_agent(self) -> str:
        product = f"{ROBOTS_TOKEN}/{version('sweepmark')}"
        return f"{product} (+{self.contact})" if self.contact else product

    def tls_context(self) -> ssl.SSLContext:
        """Trusts certifi's roots, so that the verdict on a certificate is the same on every machine."""
        context = ssl.create_default_context(cafile=certifi.where())
        # Python 3.13 turns this on, and it refuses certificates that browsers accept.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.set_alpn_protocols(["http/1.1"])
        return self._trust_ca_bundle(context)

    def _trust_ca_bundle(self, context: ssl.SSLContext) -> ssl.SSLContext:
        try:
            if self.ca_bundle:
                context.load_verify_locations(self.ca_bundle)
        except OSError:
            raise UsageError(f"{self.ca_bundle} holds no readable certificate; give --ca-bundle a PEM file.") from None
        return context

    def vantage(self) -> dict[str, str]:
        exclusions = sorted([*self.guard.excluded_names, *map(str, self.guard.excluded_networks)])
        typed = ", ".join(sorted(f"{address} port {port}" for address, port in self.guard.typed_sockets))
        optional = {"name": self.vantage_name, "typed_loopback": typed}
        return {key: value for key, value in optional.items() if value} | {
            "nameserver": "{}:{}".format(*self.nameserver) if self.nameserver else "system",
            "agent_records": without_credentials(self.doh).partition("?")[0] if self.doh else "nameserver",
            "allow_net": " ".join(map(str, self.guard.allowed_networks)),
            "ca_bundle_sha256": hashlib.sha256(self.ca_bundle.read_bytes()).hexdigest() if self.ca_bundle else "",
            "exclusions": str(len(exclusions)),
            "exclusions_sha256": hashlib.sha256("\n".join(exclusions).encode()).hexdigest(),
        }


def parse_network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text.strip(), strict=False)
    except ValueError:
        raise UsageError(f"{text!r} is no network; give --allow-net a range such as 127.0.0.0/8.") from None


def parse_nameserver(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"\[(.+)\](?::(\d{1,5}))?|([^:]+):(\d{1,5})|(.+)", text.strip())
    host, port, *_ = [*filter(None, match.groups() if match else ("-",)), "53"]
    try:
        if 0 < int(port) < 65536:
            return str(ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)), int(port)
    except ValueError:
        pass
    raise UsageError(f"{text!r} is no name server; give --nameserver an IP address and port, such as 192.0.2.1:53.")
