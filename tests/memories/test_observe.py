from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError


def chat(*texts):
    """The user and the assistant, in turns."""
    return [
        {"role": ("user", "assistant")[position % 2], "content": text}
        for position, text in enumerate(texts)
    ]


def said(brain):
    return [memory.text for memory in brain.memories(episode="chat")]


@pytest.fixture
def brain(clock):
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        yield brain


def test_every_turn_is_kept_with_its_speaker_and_only_new_ones_are_returned(brain):
    first, reply = brain.observe(chat("hi", "Hello!"), episode="chat", context={"app": "shop"})
    assert (first.who, first.voice, first.context) == ("user", "user", {"app": "shop"})
    assert (reply.who, reply.voice) == ("assistant", "agent")
    [new] = brain.observe(chat("hi", "Hello!", "i teach year 4"), episode="chat")
    assert new.text == "i teach year 4"
    assert new.salience > first.salience
    assert brain.observe(chat("hi", "Hello!", "i teach year 4"), episode="chat") == []


def test_a_named_assistant_does_not_speak_for_the_user(brain):
    message = {"role": "assistant", "name": "Planner", "content": "Never use tabs."}
    [memory] = brain.observe(message, episode="chat")
    assert (memory.who, memory.voice) == ("Planner", "agent")


def test_a_history_that_comes_with_a_new_time_or_source_is_not_doubled(brain):
    brain.observe(chat("hi", "Hello!"), episode="chat", at="2026-03-01", source="web")
    brain.observe(chat("hi", "Hello!", "bye"), episode="chat", at="2026-03-02", source="app")
    assert [memory.at.day for memory in brain.memories()] == [1, 1, 2]


words = st.lists(st.sampled_from(["yes", "no", "ok?", "Noted."]), min_size=1, max_size=12)


@given(words, st.integers(1, 3))
def test_the_whole_history_at_every_turn_keeps_each_turn_once(texts, step):
    with Brain(":memory:", embedder=None) as brain:
        for length in [*range(1, len(texts), step), len(texts), len(texts)]:
            brain.observe(chat(*texts[:length]), episode="chat")
        assert said(brain) == texts


@given(st.integers(1, 7), st.integers(1, 7))
def test_a_window_on_the_history_keeps_each_turn_once(exchange_count, width):
    texts = [text for number in range(exchange_count) for text in (f"step {number}", "Noted.")]
    with Brain(":memory:", embedder=None) as brain:
        for length in range(1, len(texts) + 1):
            brain.observe(chat(*texts[:length])[-width:], episode="chat")
        assert said(brain) == texts


def test_an_answer_given_again_in_a_later_call_is_a_turn_of_its_own(brain):
    texts = ["yes", "Do you smoke?", "no", "Do you drive?", "yes", "Do you cycle?", "no", "Noted."]
    for start in range(0, len(texts), 2):
        brain.observe(chat(*texts[start : start + 2]), episode="chat")
    assert said(brain) == texts


def test_an_edited_or_regenerated_turn_adds_only_itself(brain):
    brain.observe(chat("hi", "Hello!", "book friday", "Booked."), episode="chat")
    brain.observe(chat("hi", "Hello!", "book friday", "Done."), episode="chat")
    for _ in range(2):
        brain.observe(chat("hi", "Hello!", "book monday", "Done.", "ta"), episode="chat")
    assert said(brain)[2:] == ["book friday", "Booked.", "Done.", "book monday", "Done.", "ta"]


def test_turns_that_were_missing_take_their_places(brain):
    history = chat("hi", "Hello!", "book friday", "Booked.", "ta")
    brain.observe(history[2:4], episode="chat")
    brain.observe(history, episode="chat")
    assert said(brain) == [message["content"] for message in history]


def test_a_resent_history_undoes_no_erasure_forgetting_or_correction(brain):
    history = chat("i have gout", "Sorry.", "im at 4 elm road", "Noted.", "my cat is Bsil")
    gout, _, address, _, cat = brain.observe(history, episode="chat")
    brain.erase(gout.id)
    brain.forget(address.id)
    brain.correct(cat.id, "my cat is Basil")
    with Brain(":memory:", embedder=None) as moved:
        moved.load(brain.export())
        for one in (brain, moved):
            one.observe([*history, {"role": "assistant", "content": "Nice."}], episode="chat")
            assert said(one) == ["Sorry.", "Noted.", "my cat is Basil", "Nice."]


def test_an_episode_that_remember_began_is_continued(brain):
    brain.remember("hi", who="user", episode="chat")
    brain.remember("Hello!", who="assistant", episode="chat")
    brain.observe(chat("hi", "Hello!", "bye"), episode="chat")
    assert said(brain) == ["hi", "Hello!", "bye"]


def test_secrets_are_masked(brain):
    history = chat("the db password is hunter2!x9")
    brain.observe(history, episode="chat", source="redis://ana:hunter2@localhost")
    assert "hunter2" not in "".join(brain.export())
    assert brain.observe(history, episode="chat") == []


def test_only_new_turns_are_embedded():
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return [[len(text), 1.0] for text in texts]

    with Brain(":memory:", embedder=embed) as brain:
        history = chat(*(f"step {number}" for number in range(200)))
        brain.observe(history[:-1], episode="chat")
        embedded.clear()
        brain.observe(history, episode="chat")
    assert embedded == ["assistant: step 199"]


def test_writers_that_observe_one_conversation_at_once_keep_each_turn_once(store):
    texts = ["yes", "Noted."] * 8

    def send(_):
        with Brain(store, embedder=None) as brain:
            for length in range(2, len(texts) + 1):
                brain.observe(chat(*texts[:length]), episode="chat")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(send, range(3)))
    with Brain(store, embedder=None) as brain:
        assert said(brain) == texts


def test_a_bad_message_stores_nothing(brain):
    with pytest.raises(InputError, match="Message 1"):
        brain.observe(["hi", {"content": "hello"}], episode="chat")
    with pytest.raises(InputError, match="episode"):
        brain.observe(["hi"], episode=None)
    assert said(brain) == []


@pytest.mark.parametrize("earlier", [(), ("hi", "Hello!")])
def test_asking_for_another_reply_does_not_bring_back_an_erased_turn(brain, earlier):
    *_, turn, _ = brain.observe(chat(*earlier, "I have epilepsy.", "Sorry."), episode="chat")
    brain.erase(turn.id)
    assert brain.observe(chat("I have epilepsy."), episode="chat") == []


def test_a_card_is_masked_and_an_order_number_is_not(brain):
    text = "order 4000123412341235 went on my card {} cvv {}, my ssn is {}"
    [turn] = brain.observe(text.format("4111 1111 1111 1111", 123, "078-05-1120"), episode="chat")
    assert turn.text == text.format(*["[secret]"] * 3)
