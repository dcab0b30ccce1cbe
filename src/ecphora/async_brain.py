"""`AsyncBrain`: each method of `Brain`, run in a worker thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ecphora.brain import Brain

P = ParamSpec("P")
T = TypeVar("T")


def _threaded(
    verb: Callable[Concatenate[Brain, P], T],
) -> Callable[Concatenate["AsyncBrain", P], Coroutine[Any, Any, T]]:
    @wraps(verb)
    async def run(self: "AsyncBrain", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(verb, self.sync, *args, **kwargs)

    return run


def _streamed(
    verb: Callable[Concatenate[Brain, P], Iterator[T]],
) -> Callable[Concatenate["AsyncBrain", P], AsyncIterator[T]]:
    @wraps(verb)
    async def run(self: "AsyncBrain", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = await asyncio.to_thread(verb, self.sync, *args, **kwargs)
        while (item := await asyncio.to_thread(next, items, None)) is not None:
            yield item

    return run


def _opening(opener: Callable[P, Brain]) -> Callable[Concatenate["AsyncBrain", P], None]:
    @wraps(Brain.__init__)
    def initialise(self: "AsyncBrain", /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.sync = opener(*args, **kwargs)

    return initialise


class _Part:
    """Wraps a part of the brain, such as `brain.working`, so that its methods can be awaited."""

    def __init__(self, part: object) -> None:
        self._part = part

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._part, name)
        return partial(asyncio.to_thread, member) if callable(member) else member


class AsyncBrain:
    """A `Brain` for asyncio. It takes the same arguments, and its verbs are awaited."""

    sync: Brain  # the same brain, for code that is not async

    __init__ = _opening(Brain)

    name = property(lambda self: self.sync.name)
    store = property(lambda self: self.sync.store)
    now = property(lambda self: self.sync.now)
    settings = property(lambda self: self.sync.settings)
    working = property(lambda self: _Part(self.sync.working))
    concepts = property(lambda self: _Part(self.sync.concepts))
    skills = property(lambda self: _Part(self.sync.skills))
    packs = property(lambda self: _Part(self.sync.packs))

    close = _threaded(Brain.close)
    remember = _threaded(Brain.remember)
    remember_many = _threaded(Brain.remember_many)
    observe = _threaded(Brain.observe)
    capture = _threaded(Brain.capture)
    get = _threaded(Brain.get)
    recall = _threaded(Brain.recall)
    knows = _threaded(Brain.knows)
    fit = _threaded(Brain.fit)
    context = _threaded(Brain.context)
    profile = _threaded(Brain.profile)
    recap = _threaded(Brain.recap)
    why = _threaded(Brain.why)
    path = _threaded(Brain.path)
    graph = _threaded(Brain.graph)
    whole_graph = _threaded(Brain.whole_graph)
    link = _threaded(Brain.link)
    links = _threaded(Brain.links)
    unlink = _threaded(Brain.unlink)
    alias = _threaded(Brain.alias)
    timeline = _threaded(Brain.timeline)
    activity = _threaded(Brain.activity)
    episodes = _threaded(Brain.episodes)
    history = _threaded(Brain.history)
    conflicts = _threaded(Brain.conflicts)
    settle = _threaded(Brain.settle)
    correct = _threaded(Brain.correct)
    feedback = _threaded(Brain.feedback)
    pin = _threaded(Brain.pin)
    forget = _threaded(Brain.forget)
    restore = _threaded(Brain.restore)
    trim = _threaded(Brain.trim)
    erase = _threaded(Brain.erase)
    attempt = _threaded(Brain.attempt)
    finish = _threaded(Brain.finish)
    predict = _threaded(Brain.predict)
    suggest = _threaded(Brain.suggest)
    habits = _threaded(Brain.habits)
    attempts = _threaded(Brain.attempts)
    sleep = _threaded(Brain.sleep)
    last_sleep = _threaded(Brain.last_sleep)
    enrich = _threaded(Brain.enrich)
    health = _threaded(Brain.health)
    reindex = _threaded(Brain.reindex)
    load = _threaded(Brain.load)
    brains = _threaded(Brain.brains)
    drop = _threaded(Brain.drop)
    copy = _threaded(Brain.copy)
    backup = _threaded(Brain.backup)
    tend = _streamed(Brain.tend)
    memories = _streamed(Brain.memories)
    export = _streamed(Brain.export)
    watch = _streamed(Brain.watch)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
