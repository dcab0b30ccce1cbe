"""Read working memory."""

from ecphora.engine import Engine


def leading(engine: Engine) -> list[tuple[str, str]]:
    """The kind and text of each goal and hypothesis, by priority."""
    return []
