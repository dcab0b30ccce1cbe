import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, InputError
from ecphora.core import Engine
from ecphora.core.stores.base import Batch
from tests.servers import until

# A worker whose sleep never ends.
STUCK = """
import sys, time
from ecphora import Brain
from ecphora.admin import worker

worker.sleep = lambda *_, **__: (print("sleeping", flush=True), time.sleep(600))
list(Brain(sys.argv[1], embedder=None).tend(lease=1))
"""


@pytest.fixture(params=["sqlite", "cluster"])
def location(request, store):
    return str(store) if request.param == "sqlite" else request.getfixturevalue("cluster_url")


@pytest.fixture
def brain(location, clock):
    with Brain(location, embedder=None, clock=clock) as brain:
        yield brain


def slept(brain, **options):
    return sorted(tended.brain for tended in brain.tend(**options) if tended.report)


def test_a_brain_is_slept_when_it_becomes_due_and_then_left_unopened(brain, clock, monkeypatch):
    brain.sibling("busy").remember_many(f"Parcel {number} was sent" for number in range(200))
    brain.sibling("quiet").remember("One thing happened.")
    assert slept(brain) == ["busy"]
    assert slept(brain) == []
    clock.advance(days=2)
    assert slept(brain) == ["quiet"]
    assert brain.brains() == ["busy", "quiet"]

    for _ in range(2):
        clock.advance(days=2)
        assert slept(brain) == []
    clock.advance(days=2)
    monkeypatch.setattr(Engine, "view", lambda _: pytest.fail("an idle brain was opened"))
    assert slept(brain) == []


def test_workers_share_the_brains_and_none_is_slept_twice(brain, clock):
    names = [f"user-{number:02}" for number in range(12)]
    for name in names:
        brain.sibling(name).remember("Something happened.")
    clock.advance(days=2)
    with ThreadPoolExecutor(3) as pool:
        shares = list(pool.map(slept, [brain] * 3))
    assert sorted(name for share in shares for name in share) == names


def test_a_living_worker_keeps_its_brain_and_a_dead_one_is_taken_over(brain, location, clock):
    brain.remember_many(f"Parcel {number} was sent" for number in range(200))
    with subprocess.Popen([sys.executable, "-c", STUCK, location], stdout=subprocess.PIPE) as stuck:
        try:
            assert stuck.stdout.readline().strip() == b"sleeping"
            time.sleep(1.5)  # longer than its lease
            assert slept(brain) == []
        finally:
            stuck.kill()
    assert until(lambda: slept(brain), "the lease to run out") == ["default"]
    assert not brain.health().sleep_due


def test_a_damaged_brain_is_reported_and_holds_up_no_other(brain, clock):
    brain.remember("Something happened.")
    brain._engine.store.write("damaged", Batch({"memory/0123456789abcdef": b"not a record"}))
    clock.advance(days=2)
    tended = {each.brain: each for each in brain.tend()}
    assert "damaged" in tended["damaged"].error
    assert tended["default"].report.reviewed == 1
    with pytest.raises(InputError, match="lease"):
        brain.tend(lease=0)
