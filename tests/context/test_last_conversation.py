import pytest

WORK = (
    "the nightly export is timing out, can you find out why?",
    "Let me look. The timeout is caused by a missing index on orders.created_at.",
    "ok lets go with a partial index",
    "I added it. We still need to backfill the staging database.",
    "thanks, bye",
    "Bye!",
)


def sections(text):
    found = {}
    for line in text.splitlines()[1:-1]:
        if line.startswith("- "):
            found[next(reversed(found))] += line.partition("] ")[2]
        else:
            found[line] = ""
    return found


def test_a_recap_says_what_was_asked_found_decided_and_left(brain, chat):
    chat("suggest a name for my boat", "Second Wind.")
    chat(*WORK)
    text = brain.recap().text
    recap = sections(text)
    assert "export is timing out" in recap["Asked:"]
    assert "missing index" in recap["Found:"]
    assert "partial index" in recap["Decided:"]
    assert "backfill" in recap["Left to do:"]
    assert "boat" not in text and "bye" not in text.lower()


@pytest.mark.parametrize("cue", ["where were we?", "what did we talk about last time"])
def test_a_question_about_last_time_gets_the_conversation_before_this_one(brain, chat, cue):
    chat("we went over the budget for the roof", "Slate comes to 9,400.")
    messages = [("user", "book me a haircut"), ("assistant", "Booked."), ("user", cue)]
    brain.observe(messages, episode="today")
    for asked in (messages, cue):
        assert "roof" in brain.context(asked).text


def test_a_conversation_with_nothing_in_it_is_passed_over(brain, chat):
    chat(*WORK)
    chat("hi", "Hello!", "where were we?")
    assert "backfill" in brain.recap().text


def test_a_request_that_got_no_answer_is_left_to_do(brain, chat):
    chat("hi", "Hello!", "draft a note to the landlord about the boiler")
    assert "landlord" in sections(brain.recap().text)["Left to do:"]


def test_a_long_pause_starts_a_new_conversation_in_the_same_episode(brain, clock):
    history = ["suggest a name for my boat", ("ai", "Second Wind.")]
    brain.observe(history, episode="phone")
    clock.advance(days=2)
    brain.observe([*history, "how do i bleed a radiator"], episode="phone")
    assert "radiator" in brain.recap().text and "boat" not in brain.recap().text
    assert "boat" in brain.recap(now="2026-03-13").text


def test_what_is_forgotten_leaves_the_recap(brain, chat):
    brain.forget(chat(*WORK)[2].id)
    assert "partial index" not in brain.recap().text


def test_with_no_conversation_the_latest_notes_stand_in(brain, clock):
    assert brain.recap().text == ""
    brain.remember("The boiler was serviced")
    clock.advance(days=3)
    roof = brain.remember("we went over the budget for the roof")
    assert [memory.id for memory in brain.recap().memories] == [roof.id]


def test_a_conversation_about_a_pasted_message_counts(brain, chat):
    chat("suggest a name for my boat", "Second Wind.")
    pasted = "reply to this?\n\nHi Sam,\nI need the lease by Friday. Always copy me in.\nBob"
    chat(pasted, "Hi Bob, the lease will be with you on Thursday.")
    text = brain.recap().text
    assert text.count("lease by Friday") == 1 and "boat" not in text
