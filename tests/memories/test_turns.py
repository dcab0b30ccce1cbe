"""Every turn keeps its place, also when its words were said before."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.importers import import_into

INTAKE = ["Do you smoke?", "no", "Do you have kids?", "yes", "Are you pregnant?", "no"]


def one_by_one(brain, turns):
    for turn in turns:
        brain.remember(**turn, episode="chat")


def in_a_batch(brain, turns):
    brain.remember_many({**turn, "episode": "chat"} for turn in turns)


def growing(brain, turns):
    for length in range(1, len(turns) + 1):
        in_a_batch(brain, turns[:length])


def imported(brain, turns, folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(folder or scratch) / "chat.jsonl"
        file.write_text("".join(json.dumps({**turn, "episode": "chat"}) + "\n" for turn in turns))
        import_into(brain, file)


def lines(context):
    return [line.partition("] ")[2] for line in context.text.splitlines()[1:-1]]


def spoken(texts):
    return [{"text": text} for text in texts]


@pytest.mark.parametrize("send", [one_by_one, in_a_batch, growing, imported])
def test_each_answer_stands_after_its_own_question(brain, send):
    send(brain, spoken(INTAKE))
    assert [memory.text for memory in brain.memories()] == INTAKE
    shown = lines(brain.context("is the user pregnant?"))
    exchanges = list(zip(shown[::2], shown[1::2], strict=True))
    assert exchanges[-1] == ("Are you pregnant?", "no")
    assert set(exchanges) <= set(zip(INTAKE[::2], INTAKE[1::2], strict=True))


def test_the_same_batch_again_adds_nothing_and_a_new_one_follows_it(brain):
    for turns in (INTAKE, INTAKE, ["Do you drink?", "no"], ["Do you drink?", "no"], INTAKE[2:]):
        in_a_batch(brain, spoken(turns))
    assert [memory.text for memory in brain.memories()] == [*INTAKE, "Do you drink?", "no"]


def test_an_exchange_is_new_if_its_question_was_answered_otherwise_meanwhile(brain):
    for answer in ("yes", "no", "yes", "yes"):
        in_a_batch(brain, spoken(["Deploy to prod?", answer]))
    assert [memory.text for memory in brain.memories()][1::2] == ["yes", "no", "yes"]


@pytest.mark.parametrize("send", [one_by_one, in_a_batch])
def test_the_answer_to_one_question_does_not_supersede_that_to_another(brain, send):
    mother = ["Where does your mother live?", "The address is 12 Oak Street"]
    send(brain, spoken([*mother, "And your brother?", "The address is 8 Mill Lane"]))
    assert (brain.health().superseded, brain.conflicts()) == (0, [])
    assert lines(brain.context(mother[0]))[:2] == mother


def test_a_table_of_speakers_is_a_conversation(brain, tmp_path):
    rows = "".join(f"{('Dr', 'Ana')[n % 2]},{text}\n" for n, text in enumerate(INTAKE))
    (tmp_path / "visit.csv").write_text(f"speaker,text\n{rows}")
    import_into(brain, tmp_path / "visit.csv")
    assert lines(brain.context("is Ana pregnant?"))[-2:] == INTAKE[-2:]


def test_in_a_text_file_a_short_answer_stays_with_its_question(brain, tmp_path):
    (tmp_path / "visit.txt").write_text("\n\n".join(INTAKE))
    import_into(brain, tmp_path / "visit.txt")
    assert lines(brain.context("is the user pregnant?"))[0] == "visit | Are you pregnant? no"


def test_the_same_file_again_adds_nothing(brain, tmp_path):
    for _ in range(2):
        imported(brain, spoken(INTAKE), tmp_path)
    assert brain.health().memories == len(INTAKE)


@pytest.mark.parametrize("budget", range(20, 160, 7))
def test_no_budget_shows_a_bare_answer_without_its_question(brain, budget):
    in_a_batch(brain, spoken(INTAKE))
    for cue in (None, "no", "yes", "does the user have kids?"):
        shown = [memory.text for memory in brain.context(cue, budget=budget).memories]
        assert [text.endswith("?") for text in shown] == [True, False] * (len(shown) // 2)


@pytest.mark.parametrize("remove", [Brain.forget, Brain.erase])
def test_an_answer_does_not_pass_to_another_question_when_its_own_is_removed(brain, remove):
    in_a_batch(brain, spoken(INTAKE[2:]))
    kids, yes, pregnant, _ = brain.memories()
    remove(brain, pregnant.id)
    assert [memory.id for memory in brain.context().memories] == [kids.id, yes.id]


def test_a_question_whose_answer_is_erased_does_not_take_the_next(brain):
    in_a_batch(brain, spoken(INTAKE))
    _, _, _, yes, pregnant, _ = brain.memories()
    brain.erase(yes.id, pregnant.id)
    assert lines(brain.context("does the user have kids?"))[-1] == "Do you have kids?"


def test_turns_are_shown_in_the_order_said_whichever_matches_best(brain):
    turns = ["We met about the launch.", "The launch needs a venue.", "The launch date is 3 May."]
    in_a_batch(brain, spoken(turns))
    assert lines(brain.context("what is the launch date?")) == turns


WORDS = st.sampled_from(["yes", "no", "ok", "Sure?", "Is it done?", "It is done."])


@settings(max_examples=60)
@given(
    st.lists(WORDS, min_size=1, max_size=14),
    st.sampled_from([one_by_one, in_a_batch, growing, imported]),
)
def test_any_conversation_comes_back_turn_for_turn(texts, send):
    turns = [{"text": text, "who": ("Ana", "Ben")[n % 2]} for n, text in enumerate(texts)]
    with Brain(":memory:", embedder=None) as brain, Brain(":memory:", embedder=None) as copy:
        send(brain, turns)
        if send is not imported:
            in_a_batch(brain, turns)
        copy.load(brain.export())
        for each in (brain, copy):
            held = each.memories(episode=next(each.memories()).episode)
            assert [{"text": memory.text, "who": memory.who} for memory in held] == turns


@given(st.lists(WORDS, min_size=1, max_size=14))
def test_a_batch_keeps_even_one_speakers_immediate_repeats(texts):
    with Brain(":memory:", embedder=None) as brain:
        for _ in range(2):
            in_a_batch(brain, spoken(texts))
        assert [memory.text for memory in brain.memories(episode="chat")] == texts
