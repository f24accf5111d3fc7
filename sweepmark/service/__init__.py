"""The web service: pages and routes over a store, and site scans on request."""
