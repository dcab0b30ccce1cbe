"""Numpy indexes that follow the change feed of a store, and their snapshots."""
