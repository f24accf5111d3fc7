"""The command that runs the web service."""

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
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Serve the store's reports and records on the web, and scan sites on request."""
    require_extra("serve", "fastapi", "uvicorn", "python_multipart")
    from ipaddress import ip_address

    from pipelines.urls import make_origin, normal_host, normal_url, origin_of, path_of
    from sweepmark.config import network_settings
    from sweepmark.service.app import create_app, listen, server_for
    from sweepmark.service.scanning import ScanLimits
    from sweepmark.service.state import Service
    from warehouse.store import Store

    network = network_settings(**options)
    if (name := normal_host(host.strip())) is None:
        raise UsageError(f"{host!r} is no address; give --host one such as 127.0.0.1, and the port with --port.")
    public = None if url is None else normal_url(url)
    if url is not None and (public is None or path_of(public) != "/"):
        raise UsageError(f"{url!r} is no origin; give --url one without a path, such as https://scan.example.org.")
    with listen(name, port) as listener:
        address, port = listener.getsockname()[:2]
        if (public or not ip_address(address).is_loopback) and not network.contact:
            raise UsageError("A service that others can reach must say who runs its scans; add --contact.")
        service = Service(Store.open_or_create(store), network, ScanLimits())
        app = create_app(service, name, public and origin_of(public))
        say(f"Serving {store} at {make_origin('http', name, port)}/ until Ctrl-C.")
        server_for(app, behind_proxy=bool(public)).run([listener])
