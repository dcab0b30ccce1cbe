"""`Brain`: the public verbs. It holds the resources and delegates; the work is done elsewhere.

A verb beyond remembering and recalling imports its module when it is first called, since a hook
starts a new process for every prompt and should pay only for what it uses.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from ecphora import checks, inbox
from ecphora.engine.meaning import EmbedderChoice
from ecphora.errors import InputError
from ecphora.opening import open_engine, open_sibling
from ecphora.recall import listing
from ecphora.recall.filters import check_filters
from ecphora.results.memories import Context, Health, Link, Memory, Recall
from ecphora.settings import Settings, default_store

if TYPE_CHECKING:
    from ecphora.engine import Draft
    from ecphora.parts.concepts import Concepts
    from ecphora.parts.packs import Packs
    from ecphora.parts.skills import Skills
    from ecphora.parts.working import Working
    from ecphora.results.changes import Conflict
    from ecphora.results.copies import Copied
    from ecphora.results.events import Event
    from ecphora.results.graph import Chain, Graph
    from ecphora.results.history import Day, Episode, History
    from ecphora.results.outcomes import Attempt, Forecast, Habit, Suggestion
    from ecphora.results.sleep import SleepReport
    from ecphora.results.worker import Tended

Time = datetime | date | str
Progress = Callable[[int, int], None]

_ANY_NUMBER = 2**40


class Brain:
    """One agent's long-term memory. Any number of threads and processes can share it.

    `store` is a file's path, ":memory:", or a redis://, rediss:// or valkey:// URL; by default
    $ECPHORA_STORE, or else a file in the user's data folder. `name` separates brains within it.
    `timezone` gives days their bounds, and the brain keeps it. `embedder` is an ONNX model's name
    or folder, a function from a list of texts to their vectors, or None to work by words alone.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        name: str = "default",
        *,
        clock: Callable[[], datetime] | None = None,
        timezone: str | None = None,
        embedder: EmbedderChoice = "default",
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        self._engine = open_engine(
            store, name, clock=clock, timezone=timezone, embedder=embedder, settings=settings
        )
        self._owns_store = True
        options: dict[str, Any] = {
            "clock": clock,
            "timezone": timezone,
            "embedder": embedder,
            "settings": settings,
        }
        self._opened_with = (default_store() if store is None else store, options)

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
        given, options = self._opened_with
        return partial(
            Brain, given if "://" in self.store else self.store, self.name, **options
        ), ()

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
        inbox.deliver(self._engine, with_held=True)
        self._engine.close()
        if self._owns_store:
            self._engine.store.close()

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
    ) -> Memory:
        """Keep a text, verbatim. A repeat is the same memory, and strengthens it.

        In an `episode`, words that are said again after another turn are a new turn. A memory with
        an existing `key`, or with `replaces`, supersedes the old one.
        """
        from ecphora.learn.notes import check_note
        from ecphora.learn.remember import remember

        provenance = {"at": at, "who": who, "episode": episode, "source": source}
        filing = {"key": key, "kind": kind, "tags": tags, "context": context, "data": data}
        weight = {"importance": importance, "valence": valence, "pinned": pinned}
        item = {"text": text, "replaces": replaces, **provenance, **filing, **weight}
        return remember(self._engine, [check_note(item, self._engine.zone)])[0]

    def remember_many(
        self, items: Iterable[str | Mapping[str, Any]], *, rehearse: bool = True
    ) -> list[Memory]:
        """Keep texts, or mappings of the arguments of `remember`: all of them or none.

        The same batch again adds nothing. With `rehearse=False`, it strengthens nothing either.
        """
        from ecphora.learn.notes import check_notes
        from ecphora.learn.remember import remember

        notes = check_notes(items, self._engine.zone)
        return remember(self._engine, notes, rehearse=checks.flag(rehearse, "rehearse"))

    def capture(self, /, text: str, **arguments: Any) -> Memory | None:
        """Like `remember`, for text that nobody asked to keep: only what is salient is kept.

        Secrets are masked and quotations left out, and the memory is tagged "captured".
        """
        from ecphora.learn.capture import capture

        return capture(self._engine, text, arguments)

    # Recalling

    def get(self, id: str | None = None, *, key: str | None = None) -> Memory | None:
        """The memory with an id, whatever its status, or the current one with a key."""
        return listing.get(self._engine, id, key)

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

        `history` adds the superseded ones. `forgotten` gives the forgotten ones; both give all.
        """
        filing = {"who": who, "tags": tags, "kind": kind, "episode": episode, "source": source}
        standing = {"since": since, "until": until, "history": history, "forgotten": forgotten}
        return listing.memories(
            self._engine,
            check_filters(self._engine.zone, key=key, **filing, **standing),
            newest_first=checks.flag(newest_first, "newest_first"),
            offset=checks.count(offset, "offset", 0, _ANY_NUMBER),
            limit=None if limit is None else checks.count(limit, "limit", 0, _ANY_NUMBER),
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
    ) -> Recall:
        """The memories that a cue brings back, best first, each with its reasons.

        `since`, `until`, `who`, `tags` and `kind` filter; `context` only favours. `as_of` asks
        what held at a time, and `history` includes what has been superseded.
        """
        from ecphora.recall.recall import recall

        zone = self._engine.zone
        times = {"since": since, "until": until, "as_of": as_of}
        return recall(
            self._engine,
            checks.cue(cue),
            limit=checks.count(limit, "limit"),
            now=checks.optional_moment(now, "now", zone),
            context=checks.context(context),
            filters=check_filters(zone, who=who, tags=tags, kind=kind, history=history, **times),
        )

    def knows(self, cue: str) -> float:
        """From 0 to 1, whether a recall is likely to find anything. It calls no model."""
        from ecphora.recall.recall import knows

        return knows(self._engine, checks.cue(cue))

    def fit(self, cue: str, texts: Iterable[str]) -> list[float]:
        """From 0 to 1, how well each text fits a cue in meaning and words. Nothing is stored."""
        from ecphora.recall.fit import fit

        return fit(self._engine, cue, texts)

    def context(
        self,
        cue: str | None = None,
        *,
        budget: int = 1000,
        context: Mapping[str, str] | None = None,
        exclude: Iterable[str] = (),
        preview: bool = False,
    ) -> Context:
        """Text for a prompt: goals, then what bears on the cue, within a budget of tokens.

        With no cue, it gives the pinned and the strongest memories. `exclude` leaves out ids that
        were given before, but for the question that a new answer needs. What is given is
        strengthened a little, unless this is a `preview`.
        """
        from ecphora.learn.use import delivered
        from ecphora.recall.context import context as assemble
        from ecphora.recall.working import leading

        given, best_first = assemble(
            self._engine,
            None if cue is None else checks.cue(cue),
            budget=checks.count(budget, "budget", 0, 10_000_000),
            held=leading(self._engine),
            favour=checks.context(context),
            exclude=checks.ids(exclude, "exclude"),
        )
        if not checks.flag(preview, "preview") and cue is not None and given.memories:
            delivered(self._engine, best_first)
        return given

    # Why, when and how related

    def why(self, cue: str, *, limit: int = 3, now: Time | None = None) -> list[Chain]:
        """Trails of causes, best first. Empty where no cause is known."""
        from ecphora.recall.why import why

        return why(self._engine, cue, limit=limit, now=now)

    def path(self, start: str, end: str) -> Chain | None:
        """The typed path between two names or memories."""
        from ecphora.recall.path import path

        return path(self._engine, start, end)

    def graph(self, cue: str, *, depth: int = 2) -> Graph:
        """A bounded neighbourhood of a name, a memory's id or a cue."""
        from ecphora.recall.graph import graph

        return graph(self._engine, cue, depth=depth)

    def whole_graph(self) -> Graph:
        """Every current memory with all its nodes and links, for export."""
        from ecphora.recall.graph import whole_graph

        return whole_graph(self._engine)

    def link(self, start: str, end: str, kind: str = "related_to", *, weight: float = 1.0) -> Link:
        """State a link. Each end is a memory's id or a name."""
        from ecphora.learn.links import link

        return link(self._engine, start, end, kind, weight=weight)

    def links(self, start: str, kind: str | None = None) -> list[Link]:
        """The stated links from a name or a memory, oldest first."""
        from ecphora.recall.stated import links

        return links(self._engine, start, kind)

    def unlink(self, start: str, end: str, kind: str | None = None) -> int:
        """Remove the stored links from `start` to `end`. Returns how many there were."""
        from ecphora.learn.links import unlink

        return unlink(self._engine, start, end, kind)

    def alias(self, name: str, alias: str) -> None:
        """Say that two names are one thing."""
        from ecphora.learn.links import add_alias

        add_alias(self._engine, name, alias)

    def timeline(
        self,
        period: str | None = None,
        *,
        cue: str | None = None,
        now: Time | None = None,
        limit: int = 100,
    ) -> list[Memory]:
        """What was said in, or about, a period such as "last Tuesday"; oldest first."""
        from ecphora.recall.timeline import timeline

        return timeline(self._engine, period, cue=cue, now=now, limit=limit)

    def activity(self, *, since: Time | None = None, until: Time | None = None) -> list[Day]:
        """How many memories were said on each day that has any, oldest first."""
        from ecphora.recall.activity import activity

        return activity(self._engine, since=since, until=until)

    def episodes(
        self,
        *,
        since: Time | None = None,
        until: Time | None = None,
        offset: int = 0,
        limit: int = 100,
    ) -> list[Episode]:
        """The conversations and tasks of a period, the latest first."""
        from ecphora.recall.activity import episodes

        return episodes(self._engine, since=since, until=until, offset=offset, limit=limit)

    def history(self, id: str) -> History:
        """A memory's versions, its latest uses and its forgetting curve."""
        from ecphora.recall.history import history

        return history(self._engine, id)

    def conflicts(self, *, limit: int | None = None) -> list[Conflict]:
        """Pairs of current memories that seem to disagree."""
        from ecphora.recall.conflicts import conflicts

        return conflicts(self._engine, None if limit is None else checks.count(limit, "limit"))

    def settle(self, first: str, second: str, *, keep: str = "both") -> None:
        """Settle a conflict, or undo a wrong guess. `keep` is one of the two ids, or "both"."""
        from ecphora.learn.changes import settle

        settle(self._engine, first, second, keep=keep)

    # Correcting

    def correct(self, id: str, text: str) -> Memory:
        """Give a current memory new words. It keeps its time, speaker, place, tags and links.

        The result has a new id, and the old words stay in its history.
        """
        from ecphora.learn.correct import correct

        return correct(self._engine, id, text)

    def feedback(self, id: str, signal: str, *, source: str | None = None) -> Memory:
        """Say that a memory was "used", "confirmed" or "wrong". A source counts once."""
        from ecphora.learn.feedback import feedback

        memory = feedback(self._engine, id, signal, source=source)
        if memory.origin and signal != "used":
            from ecphora.learn.courier import Courier

            Courier(self._engine).judge(id, signal)
        return memory

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """Keep a memory from fading, or let it fade again."""
        pinned = checks.flag(pinned, "pinned")
        return self._change(id, lambda draft, id: draft.change(id, pinned=pinned))

    def forget(self, id: str) -> Memory:
        """Hide a memory, with its copies and earlier wordings. A fact it replaced comes back."""
        from ecphora.learn.wordings import forget

        return self._change(id, forget)

    def restore(self, id: str) -> Memory:
        """Bring back a forgotten memory."""
        from ecphora.learn.wordings import restore

        return self._change(id, restore)

    def trim(self, keep: int, *, tags: Iterable[str] = ()) -> list[Memory]:
        """Forget the weakest unpinned memories with these tags, until `keep` are left."""
        from ecphora.parts.trimming import trim

        filters = check_filters(self._engine.zone, tags=tags, history=True)
        return trim(self._engine, checks.count(keep, "number to keep", 0, _ANY_NUMBER), filters)

    def erase(self, id: str, *more: str) -> None:
        """Destroy memories or attempts, and all that was derived from them, in every file.

        A memory's copies and earlier wordings go with it. A fact that it had replaced comes back.
        """
        from ecphora.learn.erase import erase

        inbox.deliver(self._engine, to_the_end=True)  # or the same words could arrive afterwards
        erase(self._engine, [id, *more])

    # Learning from outcomes

    def attempt(
        self,
        situation: str,
        action: str,
        *,
        context: Mapping[str, str] | None = None,
        expected: float | None = None,
    ) -> Attempt:
        """Record that an action is being tried, with a forecast of how it will go."""
        from ecphora.learn.attempts import attempt

        return attempt(self._engine, situation, action, context=context, expected=expected)

    def finish(
        self, id: str, reward: float, *, steps: Sequence[str] = (), outcome: str | None = None
    ) -> Attempt:
        """Record how an attempt went, with a reward from 0 to 1."""
        from ecphora.learn.attempts import finish

        return finish(self._engine, id, reward, steps=steps, outcome=outcome)

    def predict(
        self, situation: str, action: str | None = None, *, context: Mapping[str, str] | None = None
    ) -> Forecast:
        """The chance of success and the steps to expect, from attempts in like situations."""
        from ecphora.recall.predict import predict

        return predict(self._engine, situation, action, context=context)

    def suggest(
        self,
        situation: str,
        *,
        done: Sequence[str] | None = None,
        options: Sequence[str] | None = None,
        context: Mapping[str, str] | None = None,
        explore: bool = False,
    ) -> list[Suggestion]:
        """Actions ranked by what they have earned; with `done`, the next step."""
        from ecphora.recall.suggest import suggest

        return suggest(
            self._engine, situation, done=done, options=options, context=context, explore=explore
        )

    def habits(self) -> list[Habit]:
        """The actions that have proved reliable, and the runs of steps that recur."""
        from ecphora.recall.habits import habits

        return habits(self._engine)

    def attempts(self, *, limit: int = 100) -> list[Attempt]:
        """The latest attempts, newest first."""
        from ecphora.recall.predict import attempts

        return attempts(self._engine, limit=limit)

    # Upkeep

    def sleep(self, *, dry_run: bool = False) -> SleepReport:
        """Consolidate what is new: replay, merge, link, prune, dream and find patterns."""
        from ecphora.sleep import sleep

        return sleep(self._engine, dry_run=checks.flag(dry_run, "dry_run"))

    def last_sleep(self) -> SleepReport | None:
        """The report of the last sleep that did anything."""
        from ecphora.sleep.progress import last_report

        return last_report(self._engine)

    def enrich(self, *, limit: int | None = None) -> int:
        """Have the settings' language model read what it has not. Returns the links added."""
        from ecphora.learn.enrich import enrich

        return enrich(self._engine, limit=limit)

    def health(self) -> Health:
        """The brain's size, and advice on what needs attention."""
        from ecphora.recall.health import health
        from ecphora.sleep.progress import is_due

        return health(self._engine, is_due)

    def reindex(self, *, progress: Progress | None = None) -> int:
        """Move the brain to the embedder it was opened with. Returns how many were embedded."""
        from ecphora.learn.embedding import reindex

        return reindex(self._engine, progress)

    def export(self) -> Iterator[str]:
        """The whole brain as versioned JSON Lines."""
        from ecphora.learn.transfer import export

        return export(self._engine)

    def load(self, lines: Iterable[str | bytes], *, progress: Progress | None = None) -> int:
        """Add what the brain lacks from an export. Returns how many memories were new."""
        from ecphora.learn.transfer import load

        return load(self._engine, lines, progress)

    def watch(self, *, timeout: float | None = None) -> Iterator[Event]:
        """Events from now on, by any process. It ends after `timeout` seconds without one."""
        from ecphora.recall.watch import watch

        return watch(self._engine, timeout=timeout)

    # The other brains of the store

    def brains(self) -> list[str]:
        """The names of the store's brains."""
        return [name for name in self._engine.store.brains() if not name.startswith(".")]

    def sibling(self, name: str) -> Brain:
        """Another brain of the store, opened in the same way and sharing its connections."""
        other = object.__new__(Brain)
        other._engine = open_sibling(self._engine, name)
        other._opened_with = self._opened_with
        other._owns_store = False
        return other

    def drop(self, name: str) -> None:
        """Destroy the named brain of the store, whole."""
        from ecphora.learn.erase import drop

        drop(self._engine, checks.brain_name(name))
        inbox.discard(self.store, name)

    def copy(self, to: str | os.PathLike[str], brains: Iterable[str] = ()) -> list[Copied]:
        """Copy the store's brains, or the named ones, to another store, and check what arrived."""
        from ecphora.parts.copying import copy

        return copy(self._engine.store, to, brains)

    def backup(self, path: str | os.PathLike[str]) -> list[Copied]:
        """Copy the whole store, while it is in use, to a new file that opens as a store."""
        from ecphora.parts.copying import backup

        return backup(self._engine.store, path)

    def tend(self, *, lease: float = 60.0) -> Iterator[Tended]:
        """Sleep each of the store's brains that is due and that no other worker has taken."""
        from ecphora.parts.worker import tend

        return tend(self._engine, lease=lease)

    # Parts with verbs of their own

    @cached_property
    def working(self) -> Working:
        """A small, fading scratchpad for goals and hypotheses."""
        from ecphora.parts.working import Working

        return Working(self._engine)

    @cached_property
    def concepts(self) -> Concepts:
        """Concepts, with attributes and a hierarchy."""
        from ecphora.parts.concepts import Concepts

        return Concepts(self._engine)

    @cached_property
    def skills(self) -> Skills:
        """Skills, with practice, prerequisites and mastery."""
        from ecphora.parts.skills import Skills

        return Skills(self._engine)

    @cached_property
    def packs(self) -> Packs:
        """Groups of brains that share memories, by trust."""
        from ecphora.parts.packs import Packs

        return Packs(self._engine)

    def _change(self, id: str, change: Callable[[Draft, str], object]) -> Memory:
        self._engine.commit(lambda draft: change(draft, id))
        with self._engine.view() as view:
            return view.memory(id)
