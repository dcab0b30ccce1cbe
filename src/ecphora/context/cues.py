"""Read the cue of `context`: a text, or the latest messages of a conversation."""

from typing import Literal, NamedTuple

import numpy as np

from ecphora import checks
from ecphora.context.heads import bearing_vector, head_votes
from ecphora.core import Engine, View
from ecphora.core.engine import Embeddings
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.records.memories import Entry
from ecphora.language.grammar import pattern
from ecphora.language.intents import Intent, read_intent
from ecphora.language.kinds import Votes
from ecphora.language.messages import Message, read_messages
from ecphora.language.names import find_names
from ecphora.language.secrets import mask_secrets
from ecphora.language.shapes import excerpt
from ecphora.language.words import terms
from ecphora.recall.cue import embed_cue

_MAX_MESSAGE_CHARS = 4000  # the middle of a longer message is not searched by
_MAX_BACKGROUND_MESSAGES = 4
_MAX_BACKGROUND_CHARS = {True: 400, False: 160}  # of a user's message, and of an assistant's
_MIN_FOLLOWUP_CHANCE = 0.15
_MAX_FOLLOWUP_TERMS = 3
_POINTS_BACK = r"(?i)\b(?:he|she|it|they|him|her|them|his|their|that|those|there|one|same|again)\b"
_MAX_POINTING_TERMS = 8  # a longer message has a topic of its own
_AFTER_PREPOSITION = r"(?i)\b(?:about|on|of|with|who(?:'?s| is| was)) (?:(?:my|our|the) )?([\w-]+)"
_MAX_ROWS_SEARCHED = 12  # the conversation under way is looked for among this many newest memories
_MAX_UNOBSERVED = 2  # of its last messages, this many may not have been stored yet
_MESSAGES_COMPARED = 4


class Query(NamedTuple):
    text: str
    embedded: Embeddings | None
    bearing: Array | None  # a unit vector, close to the statements that bear on the text


class Prompt(NamedTuple):
    messages: list[Message]
    intent: Intent  # of the user's last message
    own: Query  # that message
    with_background: Query | None  # with the messages before it, if it seems to need them

    @property
    def speaker(self) -> str | None:
        """The name of whoever said the last message, if it has one."""
        who = next(message.who for message in reversed(self.messages) if message.is_users)
        return None if who == "user" else who


def read_prompt(engine: Engine, cue: object) -> Prompt | None:
    """None if there is no cue, or the user has said nothing yet. This embeds, so hold no view."""
    if cue is None:
        return None
    is_text = isinstance(cue, str | bytes | int | float)
    messages = [Message(True, "user", checks.cue(cue))] if is_text else read_messages(cue)
    users = [position for position, message in enumerate(messages) if message.is_users]
    if not users:
        return None
    text = messages[users[-1]].text
    text = text if is_text else checks.cue(excerpt(text, _MAX_MESSAGE_CHARS))
    own = embed_query(engine, text)
    intent = read_intent(text, votes_on(engine, own, "intent"))
    earlier = messages[: users[-1]][-_MAX_BACKGROUND_MESSAGES:]
    with_background = None
    if earlier and _needs_background(text, intent):
        with_background = _with_background(engine, earlier, text)
    return Prompt(messages, intent, own, with_background)


def embed_query(engine: Engine, text: str) -> Query:
    embedded, model = embed_cue(engine, text), engine.model()
    if embedded is None or model is None:
        return Query(text, None, None)
    return Query(text, embedded, bearing_vector(model.name, embedded.embeddings[0].vector))


def votes_on(engine: Engine, query: Query, head: Literal["intent", "need"]) -> Votes | None:
    if query.embedded is None or (model := engine.model()) is None:
        return None
    return head_votes(model.name, head, query.embedded.embeddings[0].vector)


def name_asked_about(text: str) -> str | None:
    """In a cue for all that is known of someone: "oona" in "what have I told you about oona"."""
    if names := find_names(text):
        return names[-1].removesuffix("'s")
    objects = pattern(_AFTER_PREPOSITION).findall(text)
    return next((words for words in reversed(objects) if terms(words)), None)


def turns_under_way(view: View, messages: list[Message]) -> tuple[list[str], str | None]:
    """The ids of these messages, if they have been stored, and their episode.

    The agent has them before it already, and they would match the cue better than any memory.
    """
    memories = view.index.memories
    fields = memories.rows.values
    newest = np.arange(len(memories))[-_MAX_ROWS_SEARCHED:][::-1]
    ends = newest[fields["in_episode"][newest] & (fields["after"][newest] == NO_ROW)]
    if not len(ends):
        return [], None
    latest = messages[-_MESSAGES_COMPARED - _MAX_UNOBSERVED :]
    texts = [mask_secrets(message.text).strip() for message in latest]
    for row in ends.tolist():
        rows = [row]
        while len(rows) < len(messages) and (before := int(fields["before"][rows[-1]])) != NO_ROW:
            rows.append(before)
        turns = view.entries(rows[:_MESSAGES_COMPARED])
        for unobserved in range(min(_MAX_UNOBSERVED, len(messages) - 1) + 1):
            if turns and _end_alike(turns, texts[: len(texts) - unobserved]):
                return memories.ids_of(rows[: len(messages) - unobserved]), turns[0].episode
    return [], None


def _end_alike(turns_latest_first: list[Entry], texts: list[str]) -> bool:
    pairs = zip(turns_latest_first, reversed(texts), strict=False)
    return all(turn.text.strip() == text for turn, text in pairs)


def _needs_background(text: str, intent: Intent) -> bool:
    term_count = len(terms(text))
    points_back = term_count <= _MAX_POINTING_TERMS and pattern(_POINTS_BACK).search(text)
    is_bare = term_count <= _MAX_FOLLOWUP_TERMS or intent.followup >= _MIN_FOLLOWUP_CHANCE
    return bool(is_bare or points_back)


def _with_background(engine: Engine, earlier: list[Message], text: str) -> Query:
    parts = [excerpt(one.text, _MAX_BACKGROUND_CHARS[one.is_users]) for one in earlier]
    return embed_query(engine, checks.cue("\n".join([*parts, text])))
