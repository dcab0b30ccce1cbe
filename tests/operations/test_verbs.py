"""Each operation, run on a real brain and read as an agent would read it."""

import json

import pytest

from ecphora import NotFoundError
from ecphora.operations import OPERATIONS, to_json_data


@pytest.fixture
def ask(brain):
    """Run an operation and give its text, or its JSON if it is only a route."""

    def ask(name, /, **arguments):
        before = list(brain.export())
        result = OPERATIONS[name].run(brain, **arguments)
        data = json.loads(json.dumps(to_json_data(result), allow_nan=False))
        if OPERATIONS[name].effect == "read" and name != "context":
            assert list(brain.export()) == before
        return data if OPERATIONS[name].route_only else OPERATIONS[name].text(result)

    return ask


def test_stated_causes_make_a_trail(ask, brain):
    rotation = brain.remember("Alice rotated the signing key.")
    ask("remember", text="Tokens were rejected.", because=[rotation.id])
    ask("remember", text="Checkout was down.", because=["Tokens were rejected."])
    outage, tokens, key = ask("why", cue="why was checkout down?").splitlines()
    assert outage.startswith("Checkout was down")
    assert tokens.startswith("  -caused_by-> Tokens were rejected")
    assert key.startswith("    -caused_by-> Alice rotated the signing key")


def test_a_cause_that_does_not_exist_stores_nothing(ask, brain):
    with pytest.raises(NotFoundError):
        ask("remember", text="Checkout was down.", because=["The disk", "0123456789abcdef"])
    assert brain.health().memories == 0


def test_a_replaced_memory_is_marked_in_history(ask, brain):
    old = brain.remember("The meeting room is Oak.")
    ask("remember", text="We meet in Birch.", replaces=old.id)
    assert "Oak" not in ask("list")
    assert f"id {old.id}, superseded] The meeting room is Oak." in ask("list", history=True)


@pytest.mark.parametrize("source", ["/home/ana/shop/docs/ops.md", r"C:\shop\docs\ops.md"])
def test_a_line_names_the_file_that_it_came_from(ask, brain, source):
    brain.remember("Backups run at 02:00.", source=source)
    assert "[2026-03-12, ops.md, id " in ask("recall", cue="backups")


def test_a_huge_memory_is_cut_in_lists_and_whole_when_shown(ask, brain):
    huge = brain.remember("All work and no play. " * 200)
    assert len(ask("list")) < 700 and ask("list").endswith("…")
    assert ask("show", id=huge.id).endswith(huge.text)


def test_pins_and_feedback(ask, brain):
    id = brain.remember("Backups run at 02:00.").id
    ask("pin", id=id)
    assert "pinned" in ask("list")
    ask("unpin", id=id)
    assert "pinned" not in ask("list")
    assert ask("feedback", id=id, signal="wrong").endswith(f"{brain.get(id).confidence:.0%}.")
    assert float(ask("knows", cue="backups")) > float(ask("knows", cue="giraffes"))


def test_links_and_aliases(ask):
    ask("link", start="Checkout", end="Postgres", kind="requires")
    assert "Checkout -requires-> Postgres" in ask("graph", cue="Checkout")
    ask("alias", name="Postgres", alias="pg")
    assert "-requires-> Postgres" in ask("path", start="Checkout", end="pg")
    assert ask("unlink", start="Checkout", end="Postgres") == "Removed 1 link."
    assert ask("path", start="Checkout", end="pg") == "No path is known."


def test_concepts_inherit(ask):
    ask("concepts_add", name="dog", attributes={"legs": 4})
    ask("concepts_add", name="beagle", parent="dog")
    assert ask("concepts_show", name="beagle") == "name: beagle\na kind of: dog\nattributes: legs=4"
    ask("concepts_remove", name="beagle")
    assert ask("concepts_list") == "dog: legs=4"


def test_a_goal_leads_the_context_until_it_is_let_go(ask):
    ask("working_put", key="now", value="Fix the checkout", kind="goal")
    ask("working_put", key="ports", value=[80, 443])
    assert "goal: Fix the checkout" in ask("context")
    assert "ports: [80, 443]" in ask("working_list")
    assert ask("working_remove", key="now") == "Let go of 1 item."
    ask("working_remove", key="ports")
    assert ask("context") == ""


def test_attempts_become_forecasts_warnings_and_habits(ask, brain):
    assert "unknown" in ask("predict", situation="port 80 is taken")
    for port in range(12):
        for action, reward in (("retry", 0), ("make stop", 1)):
            brain.finish(brain.attempt(f"port {port} is taken", action).id, reward)
    advice = ask("suggest", situation="port 8080 is taken")
    assert advice.startswith("make stop: ") and "Warning: " in advice.partition("retry: ")[2]
    assert "from 12 attempts" in ask("predict", situation="port 80 is taken", action="retry")
    assert ask("habits").startswith("make stop (action, 100% of 12 attempts)")
    assert ask("attempts", limit=1).endswith("port 11 is taken -> make stop")


def test_skills(ask):
    ask("skills_add", name="deploying", prerequisites=["git"])
    ask("skills_practice", name="deploying")
    ask("skills_practice", name="deploying", success=False)
    assert "deploying: Novice (1 of 2 practices went well); still needs git" in ask("skills_list")


def test_sleep_reports_what_it_did(ask, brain):
    brain.remember_many(["Backups run at 02:00", "Backups run at 02:00."])
    assert ask("sleep", dry_run=True).startswith("A dry run: nothing was changed.")
    assert ask("last_sleep") is None
    assert "merged 1" in ask("sleep")
    assert ask("last_sleep")["merged"] == 1
    assert ask("sleep") == "There was nothing new to consolidate."


def test_looking_back(ask, brain):
    old = brain.remember("Standup is at nine.", at="2026-03-02", key="standup", episode="planning")
    brain.remember("Standup is at ten.", key="standup")
    assert [day["day"] for day in ask("activity")] == ["2026-03-02", "2026-03-12"]
    assert [episode["name"] for episode in ask("episodes", offset=1)] == ["planning"]
    first, second, uses = ask("history", id=old.id).splitlines()
    assert "superseded" in first and second.endswith("at ten.") and "not been used" in uses


def test_a_warning_lasts_until_the_action_works(ask, brain):
    for reward in (0, 0):
        brain.finish(brain.attempt("the port is taken", "retry").id, reward)
    assert "Failed 2 of 2" in ask("warnings")[0]["suggestion"]["warning"]
    for reward in (1, 1, 1, 1):
        brain.finish(brain.attempt("the port is taken", "retry").id, reward)
    assert ask("warnings") == []


def test_a_conversation_is_observed_once_and_gives_a_profile_and_a_recap(ask):
    said = [{"role": "user", "name": "Ana", "content": "I teach year 4. Can you plan a quiz?"}]
    assert ask("observe", messages=said, episode="monday") == "Kept 1 new turn."
    assert ask("observe", messages=said, episode="monday") == "No turn was new."
    assert "I teach year 4." in ask("profile", who="Ana")
    assert ask("profile", who="Ben") == ""
    assert "plan a quiz" in ask("recap")
    assert ask("recap", now="2020-01-01") == ""


def test_a_context_takes_messages_a_speaker_and_tags(ask, brain):
    brain.remember("Backups run at 02:00.", who="Ana", tags=["ops"])
    brain.remember("Backups are kept for a month.", who="Ben")
    cue = [{"role": "user", "content": "tell me how the backups work"}]
    assert "02:00" in ask("context", cue=cue) and "a month" in ask("context", cue=cue)
    assert "02:00" not in ask("context", cue=cue, who="Ben")
    assert "a month" not in ask("context", cue=cue, tags=["ops"])


def test_a_memory_that_is_named_twice_is_erased_once(ask, brain):
    memory = brain.remember("The meeting room is Oak.")
    assert ask("erase", ids=[memory.id, f"#{memory.id[:6]}"]) == "Erased 1 record."
