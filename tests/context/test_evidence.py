import pytest

from ecphora import Brain, InputError


@pytest.fixture
def small_talk(chat):
    chat("convert 5 miles to km", "About 8 km.", "thanks", "Any time!")
    chat("write a limerick about a heron", "A heron who lived by the Tees / Had knobbly knees.")
    chat("my flatmate is called oona", "Noted.", "i teach year 4", "That is a lively age.")


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("I can't eat gluten, it makes me really ill.", "find me a good bakery"),
        ("I have bad vertigo.", "what should I see in Dubai?"),
        ("Fix the typo in my cv. Btw I don't drive.", "how should i get to the airport on friday"),
    ],
)
def test_a_request_brings_the_constraint_that_bears_on_it(brain, chat, small_talk, said, request_):
    constraint, _ = chat(said, "Understood.")
    assert constraint.id[:6] in brain.context(request_, budget=300).text


@pytest.mark.parametrize(
    "cue",
    ["thanks!", "morning :)", "commit this", "push it", "still failing", "why is the sky blue?"],
)
def test_small_talk_and_other_matters_bring_nothing(brain, small_talk, cue):
    brain.remember("Commit 4f2a made the push tests stop failing")
    assert brain.context(cue).text == ""


def test_a_follow_up_is_read_with_the_messages_before_it(brain, small_talk):
    fix = brain.remember("The docker build runs out of memory unless NODE_OPTIONS is raised")
    messages = [
        {"role": "system", "content": "You are a coding agent."},
        {"role": "user", "content": "the docker build keeps dying"},
        {"role": "assistant", "content": "Try clearing the cache."},
        {"role": "user", "content": "still failing"},
    ]
    assert fix.text in brain.context(messages).text


def test_the_conversation_under_way_is_not_echoed(brain, small_talk):
    messages = [("user", "hi"), ("assistant", "Hello!"), ("user", "what year do i teach?")]
    brain.observe(messages, episode="today")
    for cue in (messages, "what year do i teach?"):
        text = brain.context(cue).text
        assert "year 4" in text and "what year" not in text


def test_no_message_of_the_users_is_no_cue(brain, small_talk):
    assert brain.context([("system", "Be brief.")]).text == brain.context().text != ""
    with pytest.raises(InputError, match="no role"):
        brain.context([{"content": "hi"}])


def test_a_list_gets_each_distinct_answer(brain, clock):
    repeats = [
        "I love painting",
        "Painting is my favourite hobby",
        "My hobby is painting, I love it",
    ]
    for day, text in enumerate([*repeats * 3, "I go kayaking most weekends", "I play the oboe"]):
        brain.remember(f"{text}{'!' * (day // 3)}", who="Mara", episode=day)
        clock.advance(days=1)
    text = brain.context("what are Mara's hobbies?", budget=160).text
    assert all(word in text.lower() for word in ("painting", "kayaking", "oboe"))


def test_a_long_message_is_cut_to_the_sentences_that_answer(brain, chat):
    padding = "Lists help to keep a move calm and orderly. " * 12
    chat("plan my move", f"{padding}The removal firm is Hartwell and Sons. {padding}")
    assert "Hartwell and Sons." in brain.context("which removal firm was it?", budget=120).text


def test_who_and_tags_filter_every_part(brain):
    brain.remember("I'm allergic to shellfish", who="Ana", tags=["home"])
    brain.remember("I'm allergic to sesame", who="Ben", tags=["work"])
    for cue in (None, "suggest a restaurant", "what do you know about me?", "allergies"):
        assert [one.who for one in brain.context(cue, who="Ana").memories] == ["Ana"]
        assert [one.who for one in brain.context(cue, tags=["work"]).memories] == ["Ben"]


@pytest.mark.parametrize("embedder", ["default", None])
@pytest.mark.parametrize("keyword", ["indents", "tea", "yoga", "jwt"])
def test_a_bare_keyword_is_looked_up(embedder, keyword):
    with Brain(":memory:", embedder=embedder) as brain:
        brain.remember_many(["We use tabs for indents.", "I have tea after yoga.", "JWT is used."])
        assert keyword in brain.context(keyword).text.lower()


def test_a_time_in_a_request_does_not_shut_out_what_bears_on_it(brain, chat, small_talk):
    chat("I strictly avoid gluten, I have coeliac disease.")
    assert "gluten" in brain.context("recommend some dishes for my trip to Italy next month").text


def test_a_routine_command_brings_only_a_rule_that_names_it(brain, chat):
    rule, _ = chat("dont push to main", "Will do.")
    assert [memory.id for memory in brain.context("push to main").memories] == [rule.id]


def test_a_follow_up_may_be_to_an_earlier_conversation(brain, chat):
    chat("my order arrived broken", "I've issued a refund of $59, reference RF-2291.")
    assert "RF-2291" in brain.context("still no refund").text
