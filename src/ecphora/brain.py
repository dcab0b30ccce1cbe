"""`Brain`: the public verbs. Each hands its arguments to the feature that does the work."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ecphora import (
    admin,
    concepts,
    graph,
    memories,
    outcomes,
    packs,
    recall,
    sleep,
    timeline,
    working,
)
from ecphora import context as prompt_context
from ecphora.admin import inbox, opening
from ecphora.errors import InputError
from ecphora.settings import Settings, default_store

if TYPE_CHECKING:
    from ecphora import (
        Attempt,
        Chain,
        Conflict,
        Context,
        Copied,
        Day,
        Episode,
        Event,
        Forecast,
        Graph,
        Habit,
        Health,
        History,
        Link,
        Memory,
        Recall,
        SleepReport,
        Suggestion,
        Tended,
    )
    from ecphora.concepts import Concepts
    from ecphora.context.results import Unasked
    from ecphora.core import Engine
    from ecphora.core.embedder import EmbedderChoice
    from ecphora.core.reader import ReaderChoice
    from ecphora.memories.results import PastTurn
    from ecphora.outcomes import Skills
    from ecphora.packs import Packs
    from ecphora.working import Working

T = TypeVar("T")
Time = datetime | date | str
Messages = Iterable[Any] | Mapping[str, Any]
Progress = Callable[[int, int], None]


class Brain:
    """One agent's long-term memory. Any number of threads and processes can share it.

    - `store`: a file's path, ":memory:", or a redis://, rediss:// or valkey:// URL. By default
      $ECPHORA_STORE, or else a file in the user's data folder.
    - `name`: separates the brains of one store.
    - `clock`: a function that gives the time, in place of the system's.
    - `timezone`: the IANA zone in which days begin and end. The brain keeps it.
    - `embedder`: "multilingual", a model's name or folder, a function from a list of texts to their
      vectors, or None to load no model at all and work by words alone.
    - `reader`: the models that answer `why` and rerank. "default" downloads them at their first
      use, "local" uses them only if they are already downloaded, and None leaves it to rules.
    - `settings`: a `Settings`, or a mapping of its fields.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        name: str = "default",
        *,
        clock: Callable[[], datetime] | None = None,
        timezone: str | None = None,
        embedder: EmbedderChoice = "default",
        reader: ReaderChoice = "default",
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        self._options: dict[str, Any] = {
            "clock": clock,
            "timezone": timezone,
            "embedder": embedder,
            "reader": reader,
            "settings": settings,
        }
        self._engine = opening.open_engine(store, name, **self._options)
        self._given_store = default_store() if store is None else store  # with any password
        self._owns_store = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Brain({self.store!r}, {self.name!r})"

    def __reduce__(self) -> tuple[Callable[[], Brain], tuple[()]]:
        """Sent to another process, as `multiprocessing` does, it opens the same brain there."""
        if self.store == ":memory:":
            raise InputError("A brain in memory can't be sent to another process: use a file.")
        return partial(Brain, given_store(self), self.name, **self._options), ()

    @property
    def name(self) -> str:
        """The brain's name within its store."""
        return self._engine.name

    @property
    def store(self) -> str:
        """Where the store is, without any password."""
        return self._engine.store.location

    @property
    def now(self) -> datetime:
        """The time by the brain's clock, in its time zone."""
        return self._engine.now().astimezone(self._engine.zone)

    @property
    def settings(self) -> Settings:
        """The settings that the brain was opened with."""
        return self._engine.settings

    def close(self) -> None:
        """Release the store. Every write was already durable."""
        opening.close_engine(self._engine, with_store=self._owns_store)

    def _id(self, given: T) -> T | str:
        return memories.full_id(self._engine, given)

    # Remembering

    def remember(
        self,
        text: str,
        *,
        at: Time | None = None,
        who: str | None = None,
        episode: str | int | None = None,
        source: str | None = None,
        key: str | None = None,
        kind: str | None = None,
        tags: Iterable[str] = (),
        context: Mapping[str, str] | None = None,
        data: Any = None,
        importance: float | None = None,
        valence: float | None = None,
        pinned: bool = False,
        replaces: str | None = None,
        because: Iterable[str] = (),
    ) -> Memory:
        """Keep a text, verbatim. A repeat is the same memory, and strengthens it.

        - `text`: what to keep.
        - `at`: when it was said; by default now. "Yesterday" in the text is read against it.
        - `who`: the speaker or author. "I" in the text is this person.
        - `episode`: the conversation or task that it is a turn of. In one, words that are said
          again after another turn are a new turn.
        - `source`: where it came from. It never affects rank.
        - `key`: a name for one value. It supersedes the last memory with that key.
        - `kind`: by default "event" for what has a time or an episode, else "fact".
        - `tags`: labels to filter by.
        - `context`: names and values, such as the project. Recall can favour them.
        - `data`: any plain JSON, kept beside the text and not searched.
        - `importance`: from 0 to 1; by default read from the text. It slows fading.
        - `valence`: from -1 (bad) to 1 (good); by default read from the text. Either extreme
          slows fading.
        - `pinned`: it never fades.
        - `replaces`: the id of a memory that it supersedes.
        - `because`: its causes, for `why` to follow. Each is a memory's id, or a sentence that is
          remembered with it.
        """
        return memories.remember(
            self._engine,
            text=text,
            at=at,
            who=who,
            episode=episode,
            source=source,
            key=key,
            kind=kind,
            tags=tags,
            context=context,
            data=data,
            importance=importance,
            valence=valence,
            pinned=pinned,
            replaces=replaces,
            because=because,
        )

    def remember_many(
        self, items: Iterable[str | Mapping[str, Any]], *, rehearse: bool = True
    ) -> list[Memory]:
        """Keep many memories: all of them or none. The same batch again adds nothing.

        - `items`: texts, or mappings of the arguments of `remember`.
        - `rehearse`: whether an item that is already stored is strengthened.
        """
        return memories.remember_many(self._engine, items, rehearse=rehearse)

    def observe(
        self,
        messages: Messages,
        *,
        episode: str | int,
        at: Time | None = None,
        source: str | None = None,
        context: Mapping[str, str] | None = None,
    ) -> list[Memory]:
        """Keep a conversation's turns, verbatim but for secrets. Returns those that were new.

        - `messages`: the whole history or its latest turns, in the shapes of OpenAI, Anthropic or
          LangChain. System and tool traffic is left out, and so is what `context` gave.
        - `episode`: the conversation's name. A turn that was heard in it before adds nothing, even
          if it has been erased.
        - `at`: when the new turns were said; by default now.
        - `source`: where they came from. It never affects rank.
        - `context`: names and values, such as the project. Recall can favour them.
        """
        return memories.observe(
            self._engine, messages, episode=episode, at=at, source=source, context=context
        )

    def capture(self, /, text: str, **arguments: Any) -> Memory | None:
        """Keep a `text` that nobody asked to keep, if it is salient enough. Otherwise None.

        The other `arguments` are those of `remember`. Secrets are masked and quotations left out,
        and the memory is tagged "captured".
        """
        return memories.capture(self._engine, text, arguments)

    # Recalling

    def get(self, id: str | None = None, *, key: str | None = None) -> Memory | None:
        """The memory with an `id`, whatever its status, or the current one with a `key`."""
        return memories.get(self._engine, self._id(id), key)

    def memories(
        self,
        *,
        who: str | None = None,
        tags: Iterable[str] = (),
        kind: str | None = None,
        episode: str | int | None = None,
        source: str | None = None,
        key: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        history: bool = False,
        forgotten: bool = False,
        newest_first: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> Iterator[Memory]:
        """The current memories, in the order they were written; an episode's, in the order said.

        - `who`, `kind`, `episode`, `source`, `key`: only those with this value.
        - `tags`: only those with all of these.
        - `since`, `until`: only those said in this period. A bare date includes its whole day.
        - `history`: add the superseded ones.
        - `forgotten`: give the forgotten ones instead. With `history`, give all.
        - `newest_first`: reverse the order.
        - `offset`, `limit`: how many to skip, and the most to give.
        """
        return memories.list_memories(
            self._engine,
            who=who,
            tags=tags,
            kind=kind,
            episode=episode,
            source=source,
            key=key,
            since=since,
            until=until,
            history=history,
            forgotten=forgotten,
            newest_first=newest_first,
            offset=offset,
            limit=limit,
        )

    def recall(
        self,
        cue: str,
        *,
        limit: int = 10,
        now: Time | None = None,
        since: Time | None = None,
        until: Time | None = None,
        who: str | None = None,
        tags: Iterable[str] = (),
        kind: str | None = None,
        context: Mapping[str, str] | None = None,
        as_of: Time | None = None,
        history: bool = False,
        rerank: bool = False,
    ) -> Recall:
        """The memories that a cue brings back, best first, each with its reasons.

        - `cue`: a question, or any words. It has no query syntax.
        - `limit`: the most hits to give.
        - `now`: the time against which "yesterday" in the cue is read; by default the clock's.
        - `since`, `until`: only what was said in this period. A bare date includes its whole day.
        - `who`, `kind`: only memories with this value.
        - `tags`: only memories with all of these.
        - `context`: favour memories that were written with these values. It filters nothing.
        - `as_of`: search what held at this time, rather than what holds now.
        - `history`: include what has been superseded.
        - `rerank`: let the reader judge the best five. It is slower, and more often right first.
        """
        return recall.recall(
            self._engine,
            cue,
            limit=limit,
            now=now,
            since=since,
            until=until,
            who=who,
            tags=tags,
            kind=kind,
            context=context,
            as_of=as_of,
            history=history,
            rerank=rerank,
        )

    def knows(self, cue: str) -> float:
        """From 0 to 1, whether a recall of the `cue` would find anything. It calls no model."""
        return recall.knows(self._engine, cue)

    def fit(self, cue: str, texts: Iterable[str]) -> list[float]:
        """From 0 to 1, how well each of the `texts` fits the `cue`. Nothing is stored."""
        return recall.fit(self._engine, cue, texts)

    def context(
        self,
        cue: str | Messages | Unasked | None = None,
        *,
        budget: int = 1000,
        context: Mapping[str, str] | None = None,
        exclude: Iterable[str] = (),
        preview: bool = False,
        who: str | None = None,
        tags: Iterable[str] = (),
    ) -> Context:
        """Text for a prompt: goals, then what bears on the cue. What it gives is strengthened.

        - `cue`: what the agent was asked, or the latest messages as `observe` takes them. With
          none, it gives the profile and then the strongest notes.
        - `budget`: the most tokens that the text may take.
        - `context`: favour memories that were written with these values.
        - `exclude`: ids that were given before. One comes again only as a new answer's question.
        - `preview`: only look, and strengthen nothing.
        - `who`: only what this speaker said.
        - `tags`: only memories with all of these.
        """
        return prompt_context.assemble(
            self._engine,
            cue,
            budget=budget,
            context=context,
            exclude=exclude,
            preview=preview,
            who=who,
            tags=tags,
        )

    def profile(self, who: str | None = None, *, budget: int = 400) -> Context:
        """Text for a prompt: the facts, preferences, rules and decisions that last, as said.

        - `who`: only what this person said, and what was said that names them.
        - `budget`: the most tokens that the text may take. Health, safety and pins come first.
        """
        return prompt_context.profile(self._engine, who, budget=budget)

    def recap(self, *, budget: int = 400, now: Time | None = None) -> Context:
        """Text for a prompt: what the last conversation asked, found, decided and left to do.

        - `budget`: the most tokens that the text may take.
        - `now`: leave out what was said after this time; by default the clock's.
        """
        return prompt_context.recap(self._engine, budget=budget, now=now)

    # Why, and how related

    def why(self, cue: str, *, limit: int = 3, now: Time | None = None) -> list[Chain]:
        """Trails of causes, best first. Empty where no cause is known.

        - `cue`: a question, an event or a memory's id.
        - `limit`: the most trails to give.
        - `now`: the time against which a date in the cue is read; by default the clock's.
        """
        return graph.why(
            self._engine, self._id(cue), limit=limit, now=now, search=recall.best_passages
        )

    def path(self, start: str, end: str) -> Chain | None:
        """The typed path from `start` to `end`, each a name or a memory's id; or None."""
        return graph.path(self._engine, self._id(start), self._id(end))

    def graph(self, cue: str, *, depth: int = 2) -> Graph:
        """A neighbourhood of up to 150 nodes.

        - `cue`: its centre: a name, a period or a memory's id; else what these words recall.
        - `depth`: how many links to follow outward, up to 10.
        """
        return graph.neighbourhood(self._engine, self._id(cue), depth=depth, search=recall.best_ids)

    def whole_graph(self) -> Graph:
        """Every current memory with all its nodes and links, for export."""
        return graph.whole_graph(self._engine)

    def link(self, start: str, end: str, kind: str = "related_to", *, weight: float = 1.0) -> Link:
        """State a link, which reads as "start, kind, end".

        - `start`, `end`: each a memory's id or a name.
        - `kind`: such as "caused_by", "is_a" or "requires".
        - `weight`: from 0 to 10, how strongly recall follows it. Stating it again sets this.
        """
        return graph.link(self._engine, self._id(start), self._id(end), kind, weight=weight)

    def links(self, start: str, kind: str | None = None) -> list[Link]:
        """The stated links from `start`, a name or a memory's id, oldest first.

        With a `kind`, only those of that kind.
        """
        return graph.links(self._engine, self._id(start), kind)

    def unlink(self, start: str, end: str, kind: str | None = None) -> int:
        """Remove the stored links from `start` to `end`, or those of one `kind`. Says how many."""
        return graph.unlink(self._engine, self._id(start), self._id(end), kind)

    def alias(self, name: str, alias: str) -> None:
        """Say that `alias` is another word for `name`, so that either finds both."""
        graph.alias(self._engine, name, alias)

    # When, and what has changed

    def timeline(
        self,
        period: str | None = None,
        *,
        cue: str | None = None,
        now: Time | None = None,
        limit: int = 100,
    ) -> list[Memory]:
        """What was said in a period, or about it; oldest first.

        - `period`: in words or ISO dates, such as "last Tuesday". By default, all time.
        - `cue`: only what bears on these words.
        - `now`: the time against which the period is read; by default the clock's.
        - `limit`: the most to give: the best for a cue, the first of a period, or else the latest.
        """
        return timeline.timeline(self._engine, period, cue=cue, now=now, limit=limit)

    def activity(self, *, since: Time | None = None, until: Time | None = None) -> list[Day]:
        """How many memories were said on each day that has any, from `since` to `until`."""
        return timeline.activity(self._engine, since=since, until=until)

    def episodes(
        self,
        *,
        since: Time | None = None,
        until: Time | None = None,
        offset: int = 0,
        limit: int = 100,
    ) -> list[Episode]:
        """Conversations and tasks, the latest first.

        - `since`, `until`: count only what was said in this period.
        - `offset`, `limit`: how many to skip, and the most to give.
        """
        return timeline.episodes(self._engine, since=since, until=until, offset=offset, limit=limit)

    def history(self, id: str) -> History:
        """The versions, latest uses and forgetting curve of the memory with this `id`."""
        return memories.history(self._engine, self._id(id))

    def conflicts(self, *, limit: int | None = None) -> list[Conflict]:
        """Pairs of current memories that seem to disagree: the latest first, up to `limit`."""
        return memories.conflicts(self._engine, limit)

    def settle(self, first: str, second: str, *, keep: str = "both") -> None:
        """Settle a conflict, or undo a wrong guess that one memory supersedes another.

        - `first`, `second`: the ids of the two memories, in either order.
        - `keep`: the id of the one that supersedes the other, or "both" to leave both current.
        """
        memories.settle(self._engine, self._id(first), self._id(second), keep=self._id(keep))

    # Correcting

    def correct(self, id: str, text: str) -> Memory:
        """Give the current memory with this `id` a new `text`.

        It keeps its time, speaker, place, tags and links. The result has a new id, and the old
        words stay in its history.
        """
        return memories.correct(self._engine, self._id(id), text)

    def feedback(self, id: str, signal: str, *, source: str | None = None) -> Memory:
        """Say how the memory with this `id` turned out.

        - `signal`: "used" strengthens it; "confirmed" and "wrong" move its confidence.
        - `source`: who says so. Each source counts once, by its latest word.
        """
        return memories.feedback(self._engine, self._id(id), signal, source=source)

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """Keep the memory with this `id` from fading; with `pinned` false, let it fade again."""
        return memories.pin(self._engine, self._id(id), pinned)

    def forget(self, id: str) -> Memory:
        """Hide the memory with this `id`, with its copies and earlier wordings.

        A fact that it had replaced comes back.
        """
        return memories.forget(self._engine, self._id(id))

    def restore(self, id: str) -> Memory:
        """Bring back the forgotten memory with this `id`."""
        return memories.restore(self._engine, self._id(id))

    def trim(self, keep: int, *, tags: Iterable[str] = ()) -> list[Memory]:
        """Forget the weakest unpinned memories with all these `tags`, until `keep` are left."""
        return memories.trim(self._engine, keep, tags=tags)

    def erase(self, id: str, *more: str) -> None:
        """Destroy a memory or an attempt by its `id`, and any `more`, in every file.

        All that was derived from it goes too, with its copies and earlier wordings. A fact that it
        had replaced comes back.
        """
        # A write that still waited in the inbox could bring the same words back afterwards.
        inbox.store_pending(self._engine, wait=True)
        memories.erase(self._engine, [self._id(one) for one in (id, *more)])

    # Learning from outcomes

    def attempt(
        self,
        situation: str,
        action: str,
        *,
        context: Mapping[str, str] | None = None,
        expected: float | None = None,
    ) -> Attempt:
        """Record that an action is being tried, with a forecast of how it will go.

        - `situation`: the problem or task, such as an error message.
        - `action`: what is being tried.
        - `context`: names and values, such as the project. Attempts that share them count more.
        - `expected`: your own forecast of the reward, against which surprise is measured.
        """
        return outcomes.attempt(self._engine, situation, action, context=context, expected=expected)

    def finish(
        self, id: str, reward: float, *, steps: Sequence[str] = (), outcome: str | None = None
    ) -> Attempt:
        """Record how the attempt with this `id` went.

        - `reward`: from 0 to 1. From 0.5 up, it counts as a success.
        - `steps`: what was done, in order.
        - `outcome`: what happened, in words.
        """
        return outcomes.finish(self._engine, id, reward, steps=steps, outcome=outcome)

    def predict(
        self, situation: str, action: str | None = None, *, context: Mapping[str, str] | None = None
    ) -> Forecast:
        """The chance of success and the steps to expect, from attempts in a like `situation`.

        - `action`: the one to forecast. By default, whatever was tried.
        - `context`: names and values. Attempts that share them count more.
        """
        return outcomes.predict(self._engine, situation, action, context=context)

    def suggest(
        self,
        situation: str,
        *,
        done: Sequence[str] | None = None,
        options: Sequence[str] | None = None,
        context: Mapping[str, str] | None = None,
        explore: bool = False,
    ) -> list[Suggestion]:
        """Actions ranked by what they have earned in a like `situation`.

        - `done`: the steps taken so far. With it, next steps are ranked in place of actions.
        - `options`: rank exactly these, tried or not.
        - `context`: names and values. Attempts that share them count more.
        - `explore`: rank by a random draw, so that uncertain actions get their turn.
        """
        return outcomes.suggest(
            self._engine, situation, done=done, options=options, context=context, explore=explore
        )

    def habits(self) -> list[Habit]:
        """The actions that have proved reliable, and the runs of steps that recur."""
        return outcomes.habits(self._engine)

    def attempts(self, *, limit: int = 100) -> list[Attempt]:
        """The latest attempts, newest first, up to `limit`."""
        return outcomes.attempts(self._engine, limit=limit)

    # Upkeep

    def sleep(self, *, dry_run: bool = False) -> SleepReport:
        """Consolidate what is new: replay, merge, link, prune, dream and find patterns.

        A `dry_run` reports what would be done, and writes nothing.
        """
        return sleep.sleep(self._engine, dry_run=dry_run)

    def last_sleep(self) -> SleepReport | None:
        """The report of the last sleep that did anything."""
        return sleep.last_sleep(self._engine)

    def enrich(self, *, limit: int | None = None) -> int:
        """Have the settings' language model read the memories that it has not, up to `limit`.

        Returns how many links were added.
        """
        return graph.enrich(self._engine, limit=limit)

    def health(self) -> Health:
        """The brain's size, and advice on what needs attention."""
        return admin.health(self._engine)

    def reindex(self, *, progress: Progress | None = None) -> int:
        """Bring old memories up to this version's reader, and to the embedder it was opened with.

        Returns how many were read again or embedded. If it is stopped, the next call does the rest.
        `progress` is called along the way with how many are done, and how many there are.
        """
        return memories.reindex(self._engine, progress)

    def export(self) -> Iterator[str]:
        """The whole brain as versioned JSON Lines."""
        return memories.export(self._engine)

    def load(self, lines: Iterable[str | bytes], *, progress: Progress | None = None) -> int:
        """Add what the brain lacks from an export. Returns how many memories were new.

        - `lines`: those of the export, such as an open file.
        - `progress`: called with how many memories are done, and how many there are.
        """
        return memories.load(self._engine, lines, progress)

    def watch(self, *, timeout: float | None = None) -> Iterator[Event]:
        """Events from now on, by any process. It ends after `timeout` seconds without one."""
        return admin.watch(self._engine, timeout=timeout)

    # The other brains of the store

    def brains(self) -> list[str]:
        """The names of the store's brains."""
        return admin.brains(self._engine)

    def sibling(self, name: str) -> Brain:
        """The store's brain with this `name`, opened in the same way and on these connections."""
        return self._beside(opening.open_sibling(self._engine, name))

    def _beside(self, engine: Engine) -> Brain:
        other = object.__new__(Brain)
        other._engine = engine
        other._options, other._given_store = self._options, self._given_store
        other._owns_store = False
        return other

    def drop(self, name: str) -> None:
        """Destroy the store's brain with this `name`, whole."""
        admin.drop(self._engine, name)

    def copy(self, to: str | os.PathLike[str], brains: Iterable[str] = ()) -> list[Copied]:
        """Copy brains to another store, and check what arrived. Nothing is overwritten.

        - `to`: the other store's path or URL.
        - `brains`: their names. By default all of them, with their packs.
        """
        return admin.copy(self._engine.store, to, brains)

    def backup(self, path: str | os.PathLike[str]) -> list[Copied]:
        """Copy the whole store, while it is in use, to a new file at `path`. That is a store."""
        return admin.backup(self._engine.store, path)

    def tend(self, *, lease: float = 60.0) -> Iterator[Tended]:
        """Sleep each of the store's brains that is due and that no other worker has taken.

        If this worker dies, another can take over its brain after `lease` seconds.
        """
        return admin.tend(self._engine, lease=lease)

    # Parts with verbs of their own

    @cached_property
    def working(self) -> Working:
        """A small, fading scratchpad for goals and hypotheses."""
        return working.Working(self._engine)

    @cached_property
    def concepts(self) -> Concepts:
        """Concepts, with attributes and a hierarchy."""
        return concepts.Concepts(self._engine)

    @cached_property
    def skills(self) -> Skills:
        """Skills, with practice, prerequisites and mastery."""
        return outcomes.Skills(self._engine)

    @cached_property
    def packs(self) -> Packs:
        """Groups of brains that share memories, by trust."""
        return packs.Packs(self._engine)


def borrow(brain: Brain, *, with_models: bool) -> Brain:
    """An open brain, opened again for one event of a hook. Closing it leaves `brain` open."""
    return brain._beside(opening.borrow_engine(brain._engine, with_models=with_models))


def for_import(brain: Brain, current_file: Callable[[], str]) -> Brain:
    """An open brain, opened again for an import. What it writes records `current_file()`."""
    from ecphora.admin.lending import ImportingEngine

    return brain._beside(ImportingEngine(brain._engine, current_file))


def remove_imported(
    brain: Brain, is_wanted: Callable[[str, str, str], bool], *, erase: bool, dry_run: bool
) -> int:
    """Forget or erase the memories whose file, source or episode is wanted. Returns how many."""
    inbox.store_pending(brain._engine, wait=True)
    ids = memories.find_imported(brain._engine, is_wanted, with_forgotten=erase)
    if not dry_run:
        memories.undo_import(brain._engine, ids, is_wanted, erase=erase)
    return len(ids)


def redo_conversation(brain: Brain, episode: str) -> list[Memory]:
    """Bring back what `remove_imported` forgot of a conversation."""
    return memories.redo_conversation(brain._engine, episode)


def load_models(brain: Brain) -> None:
    """Load a brain's models now, so that no hook waits for them."""
    opening.load_models(brain._engine)


def unheard(brain: Brain, turns: Sequence[PastTurn], *, episode: str) -> list[PastTurn]:
    """Those of a whole conversation's turns that `observe_past` would store."""
    return memories.unheard(brain._engine, turns, episode=episode)


def observe_past(
    brain: Brain, turns: Sequence[PastTurn], *, episode: str, source: str
) -> list[Memory]:
    """`observe` a whole conversation, whose turns have their own times. Returns the new ones."""
    return memories.observe_past(brain._engine, turns, episode=episode, source=source)


def given_store(brain: Brain) -> str:
    """Where a brain's store is, with any password."""
    return os.fspath(brain._given_store) if "://" in brain.store else brain.store
