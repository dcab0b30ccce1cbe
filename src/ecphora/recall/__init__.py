"""Reads: each module turns a view of a brain into a result, and none of them writes."""
