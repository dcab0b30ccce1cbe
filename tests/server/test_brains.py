"""The pool of open brains."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, StoreError
from ecphora.server.brains import BrainPool
from tests.servers import until


def pool(store, **options):
    return BrainPool(lambda: Brain(store, embedder=None), **options)


def fill(brain):
    brain.remember_many(f"Parcel {number} went to depot {number % 7}." for number in range(300))
    assert brain.health().sleep_due


def test_the_brain_used_longest_ago_is_closed_but_never_one_in_use(store):
    brains = pool(store, max_open=2)
    with brains.running(), brains.use("busy") as busy:
        with brains.use("first") as first:
            first.remember("I was first.")
        for name in ("second", "third"):
            with brains.use(name):
                pass
        assert len(brains) == 2
        busy.remember("I am still open.")
        with pytest.raises(StoreError, match="closed"):
            first.health()
        with brains.use("first") as again:
            assert again.health().memories == 1


def test_threads_that_push_each_other_out_lose_nothing(store):
    brains = pool(store, max_open=1)

    def write(number):
        with brains.use(f"brain {number % 5}", writes=True) as brain:
            brain.remember(f"Note {number}.")

    with brains.running(), ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(100)))
        assert len(brains) == 1
        for name in brains.names():
            with brains.use(name) as brain:
                assert brain.health().memories == 20


def test_a_brain_that_is_due_sleeps_once_it_is_idle(store):
    brains = pool(store, sleep_after=0.05)
    with brains.running(), Brain(store, "shop", embedder=None) as observer:
        with brains.use("shop", writes=True) as brain:
            with brains.use("shop", writes=True):
                fill(brain)
            time.sleep(0.3)
            assert observer.last_sleep() is None
        until(observer.last_sleep, "the sleep")


def test_what_hooks_wrote_is_slept_on_though_no_tool_was_called(store):
    with Brain(store, "shop", embedder=None) as hook:
        fill(hook)
        with pool(store, sleep_after=0.05).running(always=["shop"]):
            until(hook.last_sleep, "the sleep")
