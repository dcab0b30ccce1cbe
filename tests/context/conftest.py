from itertools import count

import pytest


@pytest.fixture
def chat(brain, clock):
    """Observe a conversation, the user and the assistant in turns, and let a week pass."""
    numbers = count(1)

    def observe(*texts):
        roles = ("user", "assistant")
        messages = [(roles[position % 2], text) for position, text in enumerate(texts)]
        memories = brain.observe(messages, episode=f"chat {next(numbers)}")
        clock.advance(days=7)
        return memories

    return observe
