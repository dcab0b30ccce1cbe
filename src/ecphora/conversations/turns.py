"""The words in which a prompt or a reply is kept, and what is kept beside them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from ecphora.conversations.privacy import PrivateWords

_MAX_ID_CHARS = 200
_MAX_CHARS_AT_EACH_END = 6000  # the middle of a longer turn is mostly pasted, and is not kept
MAX_TURN_CHARS = 2 * _MAX_CHARS_AT_EACH_END
_MAX_FILES_NAMED = 12
_MAX_PATH_CHARS = 150


def episode_of(client: str, conversation: str) -> str:
    return f"{client}:{conversation[:_MAX_ID_CHARS]}"


def keepable_prompt(prompt: str, private: PrivateWords) -> str:
    """The prompt without its private parts, its secrets, or its middle if it is very long.

    The words that it masks are noted in `private`.
    """
    from ecphora.language.secrets.private import mask_private

    public = mask_private(prompt, unclosed=True)
    private.note(prompt, public)
    return private.without_secrets(_without_middle(public))


def keepable_reply(reply: str) -> str:
    """The reply without its secrets, or its middle if it is very long. Empty if it says nothing."""
    reply = reply.strip()
    if reply in ("", "HEARTBEAT_OK"):
        return ""
    from ecphora.language.secrets import mask_secrets

    return mask_secrets(_without_middle(reply))


def personal_note(passage: str, episode: str, at: datetime) -> dict[str, Any]:
    """The arguments of `remember` for a passage of a prompt that moves to the personal brain."""
    said = {"text": passage, "who": "user", "source": episode, "at": at.isoformat()}
    return said | {"tags": ["captured"]}


def setting_of_reply(branch: str | None, changed_paths: Sequence[str]) -> dict[str, str]:
    """The branch, and the files that the conversation has changed so far, the latest first."""
    from ecphora.context.results import FILES_CHANGED
    from ecphora.language.secrets import mask_data

    named = reversed(changed_paths[-_MAX_FILES_NAMED:])
    files = ", ".join(path[-_MAX_PATH_CHARS:] for path in named)
    if len(changed_paths) > _MAX_FILES_NAMED:
        files += f" and {len(changed_paths) - _MAX_FILES_NAMED} more"
    setting = {"branch": branch, FILES_CHANGED: files}
    return dict(mask_data({name: value for name, value in setting.items() if value}))


def _without_middle(text: str) -> str:
    if len(text) <= MAX_TURN_CHARS:
        return text
    from ecphora.language.quotations import without_quoted_instructions

    # The cut could take out the line which shows that some instructions are only quoted.
    text = without_quoted_instructions(text)
    if len(text) > MAX_TURN_CHARS:
        head, tail = text[:_MAX_CHARS_AT_EACH_END], text[-_MAX_CHARS_AT_EACH_END:]
        # Half a line may hold half a secret, which would not be recognised.
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        text = f"{head}\n[…]\n{tail}"
    return text
