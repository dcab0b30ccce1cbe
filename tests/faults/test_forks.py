"""A child works with what its parent had open: the store, the locks, the threads and the model."""

import multiprocessing
import pickle
import subprocess
import sys

import pytest

from ecphora import Brain, InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")

# Each runs in a process of its own, since a test run has threads that are not Ecphora's.
OPENING = """
import multiprocessing, os, signal, sys, threading
from ecphora import Brain

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        work()
        os._exit(0)
    return child

def finish(child):
    assert os.waitpid(child, 0)[1] == 0

brain = Brain(sys.argv[1])
brain.remember("The parent wrote first.")
"""
PARENT_CLOSES = """
(wrote, has_written), (closed, has_closed) = os.pipe(), os.pipe()

def write():
    own = brain if sys.argv[2] == "inherited" else Brain(sys.argv[1])
    for number in range(20):
        own.remember(f"The child wrote note {number}.")
        if number == 0:
            os.write(has_written, b".")
            os.read(closed, 1)

child = in_child(write)
os.read(wrote, 1)
brain.close()
os.write(has_closed, b".")
finish(child)
"""
THREADS_RECALL = """
is_done = threading.Event()

def recall():
    while not is_done.is_set():
        assert brain.recall("who wrote?").hits

def write():
    brain.remember(f"Process {os.getpid()} was here.")
    assert brain.recall("who was here?").hits[0].votes["meaning"]

threads = [threading.Thread(target=recall, daemon=True) for _ in range(2)]
for thread in threads:
    thread.start()
for _ in range(10):
    finish(in_child(write))
is_done.set()
for thread in threads:
    thread.join()
"""
POOL = """
def write(number):
    return brain.remember_many(f"Worker {number} wrote part {part}." for part in range(5))[0].text

with multiprocessing.get_context("fork").Pool(3) as pool:
    assert len(set(pool.map(write, range(6)))) == 6
assert brain.health().memories == 31
"""


@pytest.fixture(params=["store", "valkey_url"])
def location(request):
    return request.getfixturevalue(request.param)


def memories_after(script, location, *arguments):
    command = [sys.executable, "-c", OPENING + script, location, *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert (ran.returncode, ran.stderr) == (0, "")
    with Brain(location) as brain:
        assert brain.health().unembedded == 0
        return brain.health().memories


@pytest.mark.parametrize("through", ["inherited", "its own"])
def test_a_childs_writes_outlast_its_parents_closing(location, through):
    assert memories_after(PARENT_CLOSES, location, through) == 21


def test_a_fork_while_other_threads_recall_leaves_a_working_child(location):
    assert memories_after(THREADS_RECALL, location) == 11


def test_a_pool_of_workers_shares_the_brain_that_was_loaded_before_it(location):
    assert memories_after(POOL, location) == 31


def test_a_brain_that_is_sent_to_a_new_process_opens_the_same_store(store):
    with Brain(store, "shop", embedder=None) as brain:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            memory = pool.apply(brain.remember, ["Sent from afar."])
        assert brain.get(memory.id).text == "Sent from afar."


def test_a_brain_in_memory_cannot_be_sent(brain):
    with pytest.raises(InputError, match="use a file"):
        pickle.dumps(brain)
