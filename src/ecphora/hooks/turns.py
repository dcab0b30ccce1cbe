"""Keep a conversation: the user's prompts and the agent's final replies, as one episode."""

from typing import TYPE_CHECKING, Any

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal
from ecphora.hooks.privacy import note_masked_words
from ecphora.projects import PERSONAL_BRAIN, branch_of

if TYPE_CHECKING:
    from ecphora.admin.inbox import PendingWrite

_MAX_CHARS_AT_EACH_END = 6000  # the middle of a longer turn is mostly pasted, and is not kept
_MIN_LETTERS_OF_SECRET = 6  # a password such as "test" must not mask that word everywhere
_MAX_FILES_NAMED = 12
_MAX_PATH_CHARS = 150


def prompt_writes(event: Event, prompt: str) -> tuple[list["PendingWrite"], list["PendingWrite"]]:
    """The writes for the project's brain, and those for the personal one.

    What is about the person moves there, so that no project is left with a copy that goes stale.
    The prompt has no branch, since a rule must be able to supersede one from another branch.
    """
    if event.agent or not event.is_captured:  # a subagent's prompt is the main agent's words
        return [], []
    from ecphora.admin.inbox import PendingWrite
    from ecphora.language.scope import without_the_person

    personal = []
    if event.brain_name != PERSONAL_BRAIN and not event.has_named_brain:
        prompt, passages = without_the_person(prompt)
        for passage in passages:
            note = {"text": passage, "who": "user", "source": event.episode}
            note["at"] = event.brains.event_time.isoformat()
            personal.append(PendingWrite("remember", note | {"tags": ["captured"]}))
    return [_observe(event, "user", prompt)], personal


def on_reply(event: Event) -> None:
    reply = event.text.strip()
    if not reply or event.agent or not event.is_captured or reply == "HEARTBEAT_OK":
        return
    from ecphora.language.secrets import mask_secrets

    text = mask_secrets(_without_middle(reply))
    write = _observe(event, "assistant", text, context=_setting(event))
    with event.open_brain(by_meaning=True, writes=[write]):
        pass  # closing the brain stores the write


def note_changed_files(event: Event) -> None:
    journal = Journal(event, "files")
    journal.add(event.repo_path(edit.path) for edit in event.edits if edit.path)


def keepable_prompt(event: Event, prompt: str) -> str:
    """The prompt without its private parts, its secrets, or its middle if it is very long."""
    from ecphora.language.secrets import mask_secrets
    from ecphora.language.secrets.private import mask_private

    public = mask_private(prompt, unclosed=True)
    note_masked_words(event, prompt, public)
    public = _without_middle(public)
    masked = mask_secrets(public)
    note_masked_words(event, public, masked, min_letters=_MIN_LETTERS_OF_SECRET)
    return masked


def _without_middle(text: str) -> str:
    if len(text) <= 2 * _MAX_CHARS_AT_EACH_END:
        return text
    from ecphora.language.quotations import without_quoted_instructions

    # The cut could take out the line which shows that some instructions are only quoted.
    text = without_quoted_instructions(text)
    if len(text) > 2 * _MAX_CHARS_AT_EACH_END:
        head, tail = text[:_MAX_CHARS_AT_EACH_END], text[-_MAX_CHARS_AT_EACH_END:]
        # Half a line may hold half a secret, which would not be recognised.
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        text = f"{head}\n[…]\n{tail}"
    return text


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
    from ecphora.context.results import FILES_CHANGED
    from ecphora.language.secrets import mask_data

    paths = [path[-_MAX_PATH_CHARS:] for path in reversed(Journal(event, "files").lines)]
    files = ", ".join(paths[:_MAX_FILES_NAMED])
    if len(paths) > _MAX_FILES_NAMED:
        files += f" and {len(paths) - _MAX_FILES_NAMED} more"
    setting = {"branch": branch_of(event.folder), FILES_CHANGED: files}
    return dict(mask_data({name: value for name, value in setting.items() if value}))
