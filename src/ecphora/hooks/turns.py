"""Keep a conversation: the user's prompts and the agent's final replies, as one episode."""

from typing import TYPE_CHECKING, Any

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal

if TYPE_CHECKING:
    from ecphora.admin.inbox import PendingWrite

_MAX_CHARS_AT_EACH_END = 6000  # the middle of a longer turn is mostly pasted, and is not kept
_MAX_FILES_NAMED = 12
_MAX_PATH_CHARS = 150


def prompt_write(event: Event, prompt: str) -> "PendingWrite":
    """The prompt has no branch: a rule must be able to supersede one from another branch."""
    return _observe(event, "user", prompt)


def on_reply(event: Event) -> None:
    reply = event.text.strip()
    if not reply or event.agent or not event.is_captured or reply == "HEARTBEAT_OK":
        return
    write = _observe(event, "assistant", keepable(reply), context=_setting(event))
    with event.open_brain(by_meaning=True, writes=[write]):
        pass  # closing the brain stores the write


def note_changed_files(event: Event) -> None:
    journal = Journal(event, "files")
    journal.add(event.repo_path(edit.path) for edit in event.edits if edit.path)


def keepable(text: str) -> str:
    """A turn's text with its secrets masked, and without its middle if it is very long."""
    from ecphora.language.secrets import mask_secrets

    if len(text) <= 2 * _MAX_CHARS_AT_EACH_END:
        return mask_secrets(text)
    from ecphora.language.quotations import without_quoted_instructions

    # The cut could take out the line which shows that some instructions are only quoted.
    text = without_quoted_instructions(text)
    if len(text) > 2 * _MAX_CHARS_AT_EACH_END:
        head, tail = text[:_MAX_CHARS_AT_EACH_END], text[-_MAX_CHARS_AT_EACH_END:]
        # Half a line may hold half a secret, which would not be recognised.
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        text = f"{head}\n[…]\n{tail}"
    return mask_secrets(text)


def _observe(event: Event, role: str, text: str, **arguments: Any) -> "PendingWrite":
    from ecphora.admin.inbox import PendingWrite

    turn = {
        "messages": [{"role": role, "content": text}],
        "episode": event.episode,
        "source": event.client,
        "at": event.brains.event_time.isoformat(),  # it may be stored much later
    }
    return PendingWrite("observe", turn | arguments)


def _setting(event: Event) -> dict[str, str]:
    """The branch, and the files that the conversation has changed so far, the latest first."""
    from ecphora.language.secrets import mask_data
    from ecphora.projects import branch_of

    paths = [path[-_MAX_PATH_CHARS:] for path in reversed(Journal(event, "files").lines)]
    files = ", ".join(paths[:_MAX_FILES_NAMED])
    if len(paths) > _MAX_FILES_NAMED:
        files += f" and {len(paths) - _MAX_FILES_NAMED} more"
    setting = {"branch": branch_of(event.folder), "files changed": files}
    return dict(mask_data({name: value for name, value in setting.items() if value}))
