"""All that touches the outside: the HTTP client, the spiders, the sandbox and the browser."""
