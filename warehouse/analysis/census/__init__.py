"""How a sweep is counted: the views behind summaries, diffs, reports and notebooks."""
