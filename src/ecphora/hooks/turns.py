"""Keep a conversation: the user's prompts and the agent's final replies, as one episode."""

from typing import TYPE_CHECKING, Any

from ecphora.conversations.turns import keepable_reply, personal_note, setting_of_reply
from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal
from ecphora.projects import PERSONAL_BRAIN, branch_of

if TYPE_CHECKING:
    from ecphora.admin.inbox import PendingWrite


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
            note = personal_note(passage, event.episode, event.brains.event_time)
            personal.append(PendingWrite("remember", note))
    return [_observe(event, "user", prompt)], personal


def on_reply(event: Event) -> None:
    if event.agent or not event.is_captured or not (reply := keepable_reply(event.text)):
        return
    setting = setting_of_reply(branch_of(event.folder), Journal(event, "files").lines)
    write = _observe(event, "assistant", reply, context=setting)
    with event.open_brain(by_meaning=True, writes=[write]):
        pass  # closing the brain stores the write


def note_changed_files(event: Event) -> None:
    journal = Journal(event, "files")
    journal.add(event.repo_path(edit.path) for edit in event.edits if edit.path)


def _observe(event: Event, role: str, text: str, **arguments: Any) -> "PendingWrite":
    from ecphora.admin.inbox import PendingWrite

    turn = {
        "messages": [{"role": role, "content": text}],
        "episode": event.episode,
        "source": event.client,
        "at": event.brains.event_time.isoformat(),  # it may be stored much later
    }
    return PendingWrite("observe", turn | arguments)
