"""One parser for each kind of document. None of them knows of requests, sites or points."""
