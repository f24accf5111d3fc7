"""Static reports on a sweep, and the views that hold their figures."""
