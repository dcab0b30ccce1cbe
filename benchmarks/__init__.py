"""Measurements of quality and speed. docs/benchmarks.md gives the commands and the figures."""
