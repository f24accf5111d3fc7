"""The command that runs the web service."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sweepmark.cli.options import DEFAULT_STORE, NETWORK_OPTIONS, StoreOption, with_options
from sweepmark.cli.terminal import say
from warehouse.errors import UsageError, require_extra


@with_options(NETWORK_OPTIONS)
def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="The port. 0 is any free one.")] = 8000,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where visitors find it, if by a name or through a proxy.")
    ] = None,
    publish: Annotated[
        list[str] | None,
        Option(
            metavar="SWEEP",
            help="A sweep to show, or a pattern such as 'monthly-*'. Can be repeated. "
            "Default: all on loopback, and none where others can reach the service.",
        ),
    ] = None,
    trust: Annotated[
        Path | None, Option(metavar="FILE", help="The keys against which the verify page checks a verdict.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Serve the store's reports and records on the web, and scan sites on request."""
    require_extra("serve", "fastapi", "uvicorn", "python_multipart", "mcp")
    from ipaddress import ip_address

    from pipelines.urls import make_origin, normal_host, normal_url, origin_of, path_of
    from sweepmark.config import network_settings
    from sweepmark.service.app import create_app, listen, server_for
    from sweepmark.service.scanning import ScanLimits
    from sweepmark.service.state import Service
    from warehouse.store.store import Store
    from warehouse.verdicts.keys import load_trust_anchor

    if trust:
        load_trust_anchor(trust)
    if (name := normal_host(host.strip())) is None:
        raise UsageError(f"{host!r} is no address; give --host one such as 127.0.0.1, and the port with --port.")
    public = None if url is None else normal_url(url)
    if url is not None and (public is None or path_of(public) != "/"):
        raise UsageError(f"{url!r} is no origin; give --url one without a path, such as https://scan.example.org.")
    with listen(name, port) as listener:
        address, port = listener.getsockname()[:2]
        is_reachable = bool(public) or not ip_address(address).is_loopback
        # A range that sweepmark.toml opens for one's own sweeps must not be opened to strangers with it.
        network = network_settings(**options | ({"allow_net": options["allow_net"] or []} if is_reachable else {}))
        if is_reachable and not network.contact:
            raise UsageError("A service that others can reach must say who runs its scans; add --contact.")
        for sweep in (each for each in publish or () if not set(each) & set("*?[")):
            Store(store).sweep(sweep)
        published = publish or ([] if is_reachable else None)
        service = Service(Store.open_or_create(store), network, ScanLimits(), published, trust)
        app = create_app(service, name, public and origin_of(public))
        say(f"Serving {store} at {make_origin('http', name, port)}/ until Ctrl-C.")
        if published is not None:
            shown = (
                f"{', '.join(published)}, with every label" if published else "no sweep; --publish names those to show"
            )
            say(f"Visitors see each other's scans, and {shown}.", to_stderr=True)
        server_for(app, behind_proxy=bool(public)).run([listener])
