"""Opens homepages in Chromium, which reaches the web only through the scan's own fetcher."""
