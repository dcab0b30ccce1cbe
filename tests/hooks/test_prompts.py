import pytest

from ecphora.hooks.dialects.fields import read_fields


def test_the_start_gives_pins_and_goals_and_compaction_gives_them_again(converse, shop):
    shop.remember("Releases are cut from the stable branch.", pinned=True)
    shop.working.put("goal", "ship the coupon feature", kind="goal")
    shop.sibling("default").remember("Ines prefers British spelling.")
    chat = converse("a")
    told = chat.start()
    project, personal = told.split('brain="personal"')
    assert "stable branch" in project and "coupon" in project and "British" in personal
    assert chat.say("Which branch are releases cut from?") == ""
    assert chat.start("resume") == ""
    assert chat.start("compact") == told


def test_what_the_user_just_said_is_not_told_back(converse):
    chat = converse("a")
    chat.say("No, use pnpm instead of npm in this repo.")
    assert chat.say("Should I install with npm or pnpm?") == ""
    assert "use pnpm" in converse("b").say("Should I install with npm or pnpm?")


def test_another_project_hears_nothing(converse, tmp_path):
    (tmp_path / "blog" / ".git").mkdir(parents=True)
    converse("a").say("No, use pnpm instead of npm in this repo.")
    assert converse("b", folder=tmp_path / "blog").start() == ""


def test_the_project_is_the_one_that_the_client_started_in(converse, project, monkeypatch, shop):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    converse("a", folder=project.parent).say("Always squash commits before merging.")
    assert len(list(shop.memories())) == 1


def test_it_does_not_feed_on_itself(converse, shop):
    converse("a").say("We decided to keep prices in integer cents.")
    (before,) = shop.memories()
    own = converse("b").start()
    turns = ["/compact", "HEARTBEAT_OK", "heartbeat 12:00:05", own, f"<system-reminder>{own}"]
    for turn in turns * 10:
        converse("b").say(turn)
    converse("b").replies(own)
    converse("b").replies("HEARTBEAT_OK")
    (after,) = shop.memories()
    assert (after.id, after.confidence) == (before.id, before.confidence)


def test_a_rule_is_given_without_the_log_that_was_pasted_beside_it(converse, shop):
    log = "\n".join(f"12:00:{second} worker {second} took a job" for second in range(50_000))
    converse("a").say(f"Look at this.\n{log}\nFrom now on, log in UTC.")
    assert len(next(shop.memories()).text) < 13_000
    assert lasting_lines(shop) == ["From now on, log in UTC."]


def test_only_what_outlasts_the_task_is_in_the_profile(converse, shop):
    for prompt in [
        "We keep prices in integer cents, never floats. Add a cart module.",
        "Don't touch the README for now.",
        "No, not that file, the other one.",
        "Actually, make it a dataclass instead.",
        "ugh this is still broken, the tests fail again and I'm really annoyed with it",
        "The login page has a bug. Fix it.",
        "No, that's wrong, we use pnpm.",
        "ci is flaky again, can you look? we deploy from the release branch",
        "Wir deployen nur dienstags. Kannst du den Test reparieren?",
    ]:
        converse("a").say(prompt)
    assert lasting_lines(shop) == [
        "No, that's wrong, we use pnpm.",
        "We keep prices in integer cents, never floats.",
        "Wir deployen nur dienstags.",
        "we deploy from the release branch",
    ]


def test_a_rule_comes_with_its_steps(converse):
    converse("a").say("Always release in two steps. Run the build. Push the tag.")
    converse("b").say("Add a cart module.")
    assert "Run the build. Push the tag." in converse("c").start()


def lasting_lines(brain):
    lines = brain.profile().text.splitlines()
    return sorted(line.partition("] ")[2] for line in lines if line.startswith("- ["))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_event_in_any_of_jsons_encodings(encoding):
    given = '{"hook_event_name": "UserPromptSubmit", "prompt": "東京 \\ud83d"}'.encode(encoding)
    assert read_fields(given).text("prompt") == "東京 ?"
