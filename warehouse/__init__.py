"""The store, its schemas and views, and the rubric engine that scores it."""
