"""Ecphora inside other frameworks. Each adapter needs the extra of the same name."""
