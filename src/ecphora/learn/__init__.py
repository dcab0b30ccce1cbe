"""Writes: each module turns a view of a brain into a batch of changes."""
