"""The HTTP client that every spider uses: address guard, DNS, pacing, bodies and outages."""
