"""Ecphora inside other frameworks: `anthropic`, `langgraph`, `openai_agents` and `popoto`.

Each needs the extra of the same name. Only the names in their `__all__` are public.
"""

__all__: list[str] = []
