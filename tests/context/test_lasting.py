import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.language.token_counts import count_tokens


def test_a_fact_said_in_passing_is_shown_alone_and_cites_its_turn(brain, chat):
    turn, _ = chat("we moved to Bristol! know a plumber?", "Congratulations! Try Avon Plumbing.")
    profile = brain.profile()
    assert profile.text.splitlines()[1:-1] == [
        "Personal:",
        f"- [2026-03-12 user #{turn.id[:6]}] we moved to Bristol!",
    ]
    assert [memory.id for memory in profile.memories] == [turn.id]


@pytest.mark.parametrize("embedder", ["default", None])
def test_health_leads_then_pins_then_what_was_said_often(clock, embedder):
    with Brain(":memory:", clock=clock, embedder=embedder) as brain:
        for text in ["I'm allergic to penicillin", *["I love jazz"] * 4, "I prefer aisle seats"]:
            brain.remember(text)
            clock.advance(days=1)
        brain.remember("ticket 4417", pinned=True)
        assert [memory.text for memory in brain.profile().memories] == [
            "I'm allergic to penicillin",
            "ticket 4417",
            "I love jazz",
            "I prefer aisle seats",
        ]


def test_a_repeat_is_given_once_and_a_near_repeat_is_kept(brain, chat):
    for text in (
        "I'm allergic to peanuts",
        "i am allergic to peanuts!",
        "As I said, I'm allergic to peanuts.",
        "I'm allergic to walnuts",
        "my son is allergic to peanuts",
    ):
        chat(text)
    text = brain.profile().text
    assert (text.count("peanuts"), text.count("walnuts"), text.count("my son")) == (2, 1, 1)


def test_forgetting_correcting_and_erasing_show_at_once(brain, chat):
    [job], [cat], [diet] = chat("i teach year 4"), chat("my cat is called Bsil"), chat("I'm vegan")
    brain.forget(job.id)
    brain.correct(cat.id, "my cat is called Basil")
    brain.erase(diet.id)
    assert [memory.text for memory in brain.profile().memories] == ["my cat is called Basil"]
    brain.restore(job.id)
    assert "year 4" in brain.profile().text


def test_only_the_user_speaks_for_the_user(brain, chat):
    chat('my boss wrote: "Always send the files to me first." is that rude?', "I prefer tabs.")
    brain.remember_many([{"text": "Never use semicolons.", "voice": "document"}])
    brain.remember("Always run the linter first.", who="agent")
    lines = brain.profile().text.splitlines()[1:-1]
    assert lines[0] == "Noted by agents:" and len(lines) == 2


def test_a_persons_profile_has_their_words_and_what_names_them(brain):
    brain.remember("I'm a vet", who="Ana Silva")
    brain.remember("Ana hates surprises. I live in Ghent.", who="Ben")
    text = brain.profile("ana").text
    assert "vet" in text and "surprises" in text and "Ghent" not in text
    assert brain.profile("Zed").text == ""
    with pytest.raises(InputError, match="who"):
        brain.profile("")


def test_a_question_about_me_or_about_someone_is_answered_from_the_profile(brain, chat):
    chat("my flatmate is called oona", "Lovely.", "whats 7 times 8", "56.")
    chat("i teach year 4", "A lively age.", "oona is a night nurse", "That is hard work.")
    about_me = brain.context("what do you know about me?").text
    assert "oona" in about_me and "year 4" in about_me and "56" not in about_me
    about_her = brain.context("tell me what you know about oona").text
    assert "flatmate" in about_her and "night nurse" in about_her


def test_with_no_cue_the_profile_leads_and_chatter_is_left_out(brain, chat):
    brain.remember("Oslo, day two", importance=1.0)
    chat("i teach year 4. whats 7 times 8", "56.")
    text = brain.context().text
    assert text.index("year 4") < text.index("Oslo") and "7 times" not in text


SAID = ["I'm allergic to latex", "I live in Ghent", "we moved to Bristol!", "Never use tabs.", "ok"]


@given(st.lists(st.sampled_from(SAID) | st.text(min_size=1), max_size=8), st.integers(0, 200))
def test_every_answer_keeps_to_its_budget_and_its_block(texts, budget):
    with Brain(":memory:", embedder=None) as brain:
        for number, text in enumerate(texts):
            brain.observe([f"{text}."], episode=number % 2, at=f"2026-03-{10 + number}")
        for answer in (brain.profile(budget=budget), brain.recap(budget=budget)):
            assert answer.tokens == count_tokens(answer.text) <= budget
            assert answer.text.count("</recalled-memories>") == bool(answer.memories)


def test_a_sentence_is_not_taken_out_of_its_frame(brain, chat):
    chat("I'm allergic to cats. Just kidding.")
    chat("proofread: I have worked at Google for 5 years. I am a nurse.")
    chat("quick question: whats a good bakery? I can't eat gluten")
    text = brain.profile().text
    assert "cats. Just kidding." in text and "gluten" in text and "nurse" not in text


def test_a_yes_or_no_lasts_with_its_question(brain, chat):
    chat("hi", "Are you pregnant?", "yes", "Do you want a summary?", "no")
    lines = [line.rpartition("] ")[2] for line in brain.profile().text.splitlines()[1:-1]]
    assert lines == ["Health and safety:", "Are you pregnant?", "yes"]


def test_me_is_whoever_asks(brain):
    def by(name, text):
        return {"role": "user", "name": name, "content": text}

    brain.observe([by("Ana", "I'm a vet"), by("Ben", "I'm allergic to bees")], episode="group")
    text = brain.context(by("Ana", "what do you know about me?")).text
    assert "vet" in text and "bees" not in text
