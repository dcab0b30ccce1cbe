"""Persistence. A store keeps records and a feed of changes; it never searches."""
