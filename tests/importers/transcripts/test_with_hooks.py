"""One conversation, heard by hooks and read from its transcript, in any order."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.importers import import_into
from ecphora.projects import project_brain
from tests.importers.transcripts.sessions import ID, MARCH, Session, json_lines

EPISODE = f"claude-code:{ID}"
PERSONAL = "I prefer short answers."
TURNS = [
    f"{PERSONAL} Find out why the totals are wrong. <private>My badge is Osprey.</private>",
    "The cause is the coupon, Osprey. The key is API_TOKEN=c2VjcmV0LXZhbHVlLTEyMzQ1",
    "Here is the log:\n" + "".join(f"line {number} of the log\n" for number in range(900)),
    "Shall I fix it?",
    "yes",
    "Shall I push it?",
    "yes",
    "It is pushed.",
]


@pytest.fixture
def hear(converse):
    """Send turns to the hooks, starting with a prompt."""

    def hear(*texts):
        hooks = converse(ID)
        for position, text in enumerate(texts):
            (hooks.replies if position % 2 else hooks.say)(text)

    return hear


@pytest.fixture
def run(here, project, tmp_path):
    """Import a transcript of some turns, as the command does."""

    def run(*texts, start=MARCH):
        path = Session(project, start=start).talk(*texts).save(tmp_path)
        return import_into(here, path, by_project=True)

    return run


@pytest.fixture
def shop(project, store):
    with Brain(store, project_brain(project), embedder=None) as brain:
        yield brain


def turns_of(brain):
    return [memory.text for memory in brain.memories(episode=EPISODE)]


def test_an_import_keeps_what_hooks_keep_and_adds_nothing_to_it(hear, run, shop, here, said_in):
    hear(*TURNS)
    by_hooks = turns_of(shop)
    assert run(*TURNS).added == 0
    here.drop(shop.name)
    here.drop("default")
    assert run(*TURNS).brains == {shop.name: 8, "default": 1}
    assert (said_in(shop.name), said_in("default")) == (by_hooks, [PERSONAL])
    assert not any(hidden in str(by_hooks) for hidden in ("Osprey", "c2Vj", "line 450 ", PERSONAL))


def test_hooks_go_on_from_an_import_and_the_next_import_adds_nothing(hear, run, shop):
    run(*TURNS[:6])
    hear(*TURNS[6:])
    assert run(*TURNS).added == 0
    assert turns_of(shop)[3:] == TURNS[3:]


def test_what_was_said_before_the_hooks_were_installed_takes_its_place(hear, run, shop):
    hear(*TURNS[6:])
    assert run(*TURNS).brains[shop.name] == 6
    assert turns_of(shop)[3:] == TURNS[3:]


def test_a_reply_that_late_hooks_did_not_mask_is_not_doubled(hear, run, shop):
    turns = ["<private>Osprey</private> is my badge", "Noted.", "Which badge?", "It is Osprey."]
    hear(*turns[2:])
    assert run(*turns).added == 2


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_reply_that_hooks_got_in_other_words_is_the_same_reply(hear, run, shop, is_erased):
    hear("Fix the cart", "Let me look.\nIt is fi xed.")  # as Gemini CLI joins what it streamed
    if is_erased:
        shop.erase(list(shop.memories())[-1].id)
    assert run("Fix the cart", "It is fixed.", "Thanks").added == 1


def test_a_reply_that_came_after_an_import_is_not_taken_for_a_remark_before_it(
    shop, project, tmp_path
):
    session = Session(project).talk("Fix the cart", "Let me look.")
    import_into(shop, session.save(tmp_path))
    assert import_into(shop, session.tool().agent("It is fixed.").save(tmp_path)).added == 1


def test_a_grown_transcript_adds_only_its_new_turns(run, shop):
    run(*TURNS[:5])
    assert run(*TURNS).added == 3
    assert turns_of(shop)[3:] == TURNS[3:]


@pytest.mark.parametrize("door", ["hear", "run"])
def test_turns_that_were_erased_forgotten_or_corrected_stay_so(request, door, run, shop, said_in):
    request.getfixturevalue(door)(*TURNS)
    turns = list(shop.memories(episode=EPISODE))
    shop.erase(turns[0].id, turns[4].id)
    shop.forget(turns[1].id)
    shop.correct(turns[7].id, "It is merged.")
    with shop.sibling("default") as personal:
        personal.erase(next(personal.memories()).id)
    before = turns_of(shop)
    assert run(*TURNS).added == 0
    assert (turns_of(shop), said_in("default")) == (before, [])


@pytest.mark.parametrize("is_named_first", [True, False])
def test_naming_the_projects_brain_doubles_nothing(run, shop, project, tmp_path, is_named_first):
    path = Session(project).talk(*TURNS).save(tmp_path)
    import_into(shop, path, by_project=not is_named_first)
    assert import_into(shop, path, by_project=is_named_first).added == 0


def test_what_the_first_release_imported_is_not_doubled(run, shop, project, tmp_path, said_in):
    """It stored every block of text, whole, with the episode as its source."""
    session = Session(project).user(TURNS[0]).agent("Let me look.").tool().agent(TURNS[1])
    for line in session.talk(*TURNS[2:]).lines:
        content = line["message"]["content"]
        if text := content if isinstance(content, str) else content[0].get("text"):
            said = {"who": line["type"], "at": line["timestamp"]}
            shop.remember(text, **said, episode=EPISODE, source=EPISODE)
    path = session.talk("Thanks", "You are welcome.").save(tmp_path)
    assert import_into(shop, path, by_project=True).added == 2
    assert said_in("default") == []


def test_an_old_transcript_is_not_the_last_work_and_overrules_nothing(converse, run, shop):
    converse("today").say("The staging port is 8047. Find out why the invoices are late.")
    run("The staging port is 8041. We always keep prices in cents. Fix the coupon.", "It is fixed.")
    assert "invoices" in shop.recap().text and "coupon" not in shop.recap().text
    assert "8047" in shop.recall("staging port").hits[0].memory.text
    assert "prices in cents" in shop.profile().text


def test_a_recent_transcript_is_the_last_work(run, shop):
    start = datetime.now(UTC) - timedelta(hours=1)
    run("Find out why the totals are wrong.", "The cause is the coupon.", start=start)
    assert "The cause is the coupon." in shop.recap().text


def test_a_long_conversation_of_the_same_words_keeps_every_turn(run, shop):
    turns = ["continue", "Done."] * 300
    assert [run(*turns[:length]).added for length in (550, 600, 600)] == [550, 50, 0]
    assert turns_of(shop) == turns


@given(st.lists(st.tuples(st.sampled_from(["yes", "no", "go on", "why?"]), st.booleans())))
def test_whichever_exchanges_were_heard_each_turn_is_there_once(tmp_path_factory, exchanges):
    session = Session(tmp_path_factory.getbasetemp()).user("Hello")
    with Brain(":memory:", embedder=None) as brain:
        for number, (prompt, was_heard) in enumerate(exchanges):
            session.talk(prompt, f"Reply {number}")
            for turn in [("user", prompt), ("assistant", f"Reply {number}")] * was_heard:
                brain.observe(turn, episode=EPISODE, at=session.now)
        path = tmp_path_factory.getbasetemp() / "heard.jsonl"
        path.write_text(json_lines(session.lines))
        import_into(brain, path)
        replies = [f"Reply {number}" for number in range(len(exchanges))]
        assert sorted(turns_of(brain)) == sorted(["Hello", *replies, *(p for p, _ in exchanges)])
        assert import_into(brain, path).added == 0
