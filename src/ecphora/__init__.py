"""Ecphora: long-term memory for AI agents."""
