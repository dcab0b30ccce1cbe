"""What the reader adds to `why`: causes with no signal word, and a veto of the rules."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.core.models.extractor import Extractor

STANDUP = "No standup today, half the team is away."


def causes(brain, cue):
    return [step.text for chain in brain.why(cue)[:1] for step in chain.steps[1:]]


@pytest.mark.parametrize(
    ("note", "question", "cause"),
    [
        (STANDUP, "why is there no standup", "half the team is away"),
        ("Retry uploads\n\nThey were failing on 503s.", "why do we retry uploads?", "503s"),
        pytest.param(
            "The Node upgrade broke the build.",
            "why did the build break?",
            "Node upgrade",
            marks=pytest.mark.xfail(reason="The extractor finds it, but with too little credence."),
        ),
        ("We moved to save money.", "why did we move?", "to save money"),
        ("Login fails when the clock drifts.", "why does login fail?", "the clock drifts"),
    ],
)
def test_a_cause_needs_no_signal_word(brain, note, question, cause):
    memory = brain.remember(note)
    [chain] = brain.why(question)
    assert cause in chain.steps[1].text
    assert [step.memory.id for step in chain.steps] == [memory.id] * 2


def test_a_trail_runs_across_turns(brain):
    turns = [
        ("ines", "not cycling to work this week"),
        ("kofi", "oh why"),
        ("ines", "my bike got stolen"),
        ("kofi", "no!! how"),
        ("ines", "i left the shed unlocked"),
    ]
    brain.remember_many({"text": text, "who": who, "episode": "chat"} for who, text in turns)
    assert causes(brain, "why isnt ines cycling to work") == [turns[2][1], turns[4][1]]
    assert brain.why("why isnt kofi cycling to work") == []


@pytest.mark.parametrize(
    ("note", "question"),
    [
        pytest.param(
            "Our neighbours moved house because the rent doubled.",
            "why did we move house?",
            marks=pytest.mark.xfail(
                reason='The extractor barely tells "our neighbours" from "we".'
            ),
        ),
        ("Priya moved to Lisbon because of a job.", "why did Ana move to Lisbon?"),
        ("We cleared the image cache because it was full.", "why did we clear the search cache?"),
    ],
)
def test_a_cause_of_something_else_is_refused(brain, note, question):
    brain.remember(note)
    assert brain.why(question) == []


def test_a_trail_does_not_wander_through_a_projects_other_commits(brain):
    commits = [
        "Keep hooks from downloading the model\n\nThe model is 400 MB, and an agent waits for it.",
        "Document the model\n\nA plain recall no longer loads the model.",
        "Share the tokenizer\n\nLoading the model's tokenizer twice made hooks slow.",
    ]
    brain.remember_many({"text": text, "who": "Ana", "voice": "document"} for text in commits)
    [cause] = causes(brain, "why don't hooks download the model?")
    assert "400 MB" in cause


@pytest.mark.parametrize(("minutes", "is_reason"), [(1, True), (60, False)])
def test_what_a_speaker_adds_after_a_pause_is_no_reason(brain, clock, minutes, is_reason):
    brain.remember("not cycling to work this week", who="ines", episode="chat")
    clock.advance(minutes=minutes)
    brain.remember("my bike got stolen", who="ines", episode="chat")
    assert bool(brain.why("why isnt ines cycling to work")) == is_reason


def test_a_memory_can_be_asked_about_by_its_id(brain):
    assert causes(brain, brain.remember(STANDUP).id) == ["half the team is away"]


def test_a_superseded_memory_is_not_read(brain):
    brain.remember(STANDUP, key="standup")
    brain.remember("Standup is at ten.", key="standup")
    assert brain.why("why is there no standup") == []


def test_context_brings_a_trail_that_only_the_reader_can_follow(brain):
    brain.remember("The nightly export is late. The reporting database is overloaded.")
    brain.remember("A runaway analytics query overloaded the reporting database.")
    brain.remember("The nightly export is written as CSV.")
    assert "runaway" in brain.context("why is the nightly export late?").text
    hits = brain.recall("why is the nightly export late?", rerank=True).hits
    assert "runaway" in hits[1].memory.text
    assert hits[1].via


def test_a_stated_link_comes_before_what_is_read(brain):
    brain.remember(STANDUP, because=["The room is being painted."])
    assert causes(brain, "why is there no standup today?")[0] == "The room is being painted."


@pytest.mark.parametrize("hide", ["erase", "forget"])
def test_what_is_hidden_while_it_is_being_read_is_not_given(brain, monkeypatch, hide):
    memory, read = brain.remember(STANDUP), Extractor.read

    def read_and_hide(*arguments):
        monkeypatch.undo()
        # Another thread can write only if no view is held while the model runs.
        writer = threading.Thread(target=getattr(brain, hide), args=[memory.id])
        writer.start()
        writer.join(30)
        assert not writer.is_alive()
        return read(*arguments)

    monkeypatch.setattr(Extractor, "read", read_and_hide)
    assert brain.why("why is there no standup") == []


PIECES = ["the build failed", "because", "disk full", "\n", "\n\n- ", ". ", ", ", "İ", "</s>", "…"]
PIECES += ["x" * 300, "東京", "so we", "(", "why?", "i", "\t", "😀", "rolled it back"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=60), min_size=1, max_size=3))
def test_every_step_is_verbatim_from_its_memory(turns):
    with Brain(":memory:") as brain:
        for place, pieces in enumerate(turns):
            text = " ".join(["the build failed", *pieces])
            brain.remember(text, who=["Ana (QA)", "user"][place % 2], episode="chat")
        for chain in brain.why("why did Ana's build fail?") + brain.why("why did the build fail"):
            assert 0 < chain.score <= 1
            assert all(step.text and step.text in step.memory.text for step in chain.steps)
