"""Real Chromium that reaches only the servers which a test names."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.support.harness import program


@contextmanager
def chromium_page(*hosts):
    """Each of `hosts` leads to 127.0.0.1. A request for any other is blocked, and listed in `page.outside`."""
    rules = ", ".join([*(f"MAP {host} 127.0.0.1" for host in hosts), "MAP * ~NOTFOUND"])
    flags = ["--disable-background-networking", "--no-proxy-server", f"--host-resolver-rules={rules}"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.outside = []

        def block(route):
            page.outside.append(route.request.url)
            route.abort()

        page.route(lambda url: urlsplit(url).scheme != "file" and urlsplit(url).hostname not in hosts, block)
        try:
            yield page
        finally:
            browser.close()
