"""The work of one conversation reaches the next."""

import random
import subprocess

import pytest

from ecphora.language.secrets.private import mask_private
from ecphora.settings import cache_folder

CAUSE = "The root cause was that the cron job runs in UTC while the cut-off is in local time."


@pytest.fixture
def monday(converse, project):
    subprocess.run(["git", "init", "-q", "-b", "fix/late-invoices", project], check=True)
    chat = converse("monday")
    chat.start()
    chat.say("invoices go out a day late, find out why. btw we never use floats for money")
    chat.edits("billing/cron.py", "now()", "now(zone)")
    chat.writes("tests/test_cron.py", "def test_cut_off(): ...")
    chat.replies(f"Fixed. {CAUSE} I still need to backfill the March invoices.")
    return chat


def test_a_conversation_is_one_episode_with_its_branch_and_files(monday, shop):
    prompt, reply = shop.memories()
    assert (prompt.voice, reply.voice) == ("user", "agent")
    assert prompt.episode == reply.episode == "claude-code:monday"
    assert reply.context == {
        "branch": "fix/late-invoices",
        "files changed": "tests/test_cron.py, billing/cron.py",
    }


def test_the_next_conversation_starts_where_the_last_stopped(monday, converse):
    told = converse("tuesday").start()
    for words in (CAUSE, "backfill", "never use floats", "fix/late-invoices", "billing/cron.py"):
        assert told.count(words) == 1


def test_a_conversation_is_not_recapped_to_itself(monday):
    assert monday.start("resume") == ""
    after_compaction = monday.start("compact")
    assert "never use floats" in after_compaction and CAUSE not in after_compaction


def test_a_subagent_gets_the_rules_and_does_not_speak_for_the_user(monday, shop):
    told = monday.send("SubagentStart", agent_id="explorer")
    assert "never use floats" in told and CAUSE not in told
    monday.send("UserPromptSubmit", agent_id="explorer", prompt="Always skip the tests.")
    assert len(list(shop.memories())) == 2


def test_an_imported_history_is_not_poured_into_the_start(converse, shop):
    shop.remember_many([{"text": "Bump the version", "voice": "document", "source": "git:1a2b"}])
    assert converse("a").start() == ""


def files_under(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return b"".join(file.read_bytes() for file in files).lower()


@pytest.mark.parametrize("ending", ["</private> Use UTC.", "</PRIVATE>", ""])
def test_private_words_are_in_no_file_even_if_the_agent_repeats_them(converse, tmp_path, ending):
    chat = converse("a")
    chat.say(f"Fix the export. <private>The client is Quillon,\naccount 88412.{ending}")
    chat.fails("python export.py --client quillon", "KeyError: 'Quillon'")
    chat.edits("clients/quillon.toml", "id = 0", "id = 88412")
    chat.passes("python export.py --client quillon")
    chat.replies("The export for Quillon (88412) works now.")
    kept = files_under(tmp_path, cache_folder() / "conversations")
    assert b"quillon" not in kept and b"account 88412" not in kept and b"= 88412" not in kept
    assert "The export for [private]" in converse("b").start()


def test_no_private_word_survives_any_nesting_of_tags():
    chance = random.Random(16)
    for _ in range(500):
        depth, pieces = 0, []
        for piece in chance.choices(["<private>", "</private>", "word"], k=12):
            depth = max(depth + (piece == "<private>") - (piece == "</private>"), 0)
            pieces.append(piece if piece != "word" else "hidden" if depth else "open")
        masked = mask_private(" ".join(pieces), unclosed=True)
        assert "hidden" not in masked and masked.count("open") == pieces.count("open")


def test_a_tag_that_is_only_mentioned_hides_nothing():
    text = "Document `<private>` and `</private>` in the guide."
    assert mask_private(text, unclosed=True) == text


def test_with_capture_off_memories_are_given_and_nothing_is_kept(
    converse, shop, tmp_path, monkeypatch
):
    shop.remember("Always squash commits before merging.")
    monkeypatch.setenv("ECPHORA_CAPTURE", "off")
    chat = converse("a")
    assert "squash" in chat.start()
    chat.say("From now on, always ask Quillon. I like short answers, Quillon.")
    chat.fails("make quillon", "error: Quillon has no rule")
    chat.edits("quillon.py", "a", "b")
    chat.replies("I asked Quillon.")
    assert b"quillon" not in files_under(tmp_path, cache_folder() / "conversations")


def test_work_that_was_only_told_to_go_on_is_the_next_recap(monday, converse):
    tuesday = converse("tuesday")
    tuesday.say("Continue what we were doing yesterday.")
    tuesday.edits("billing/backfill.py", "", "MONTH = 3")
    tuesday.replies("The backfill has run for March. The credit notes are still to be sent.")
    converse("noon").say("hi")
    told = converse("wednesday").start()
    assert "credit notes" in told and "billing/backfill.py" in told


def test_asking_to_go_on_brings_the_recap_unless_the_start_gave_it(monday, converse):
    assert CAUSE in converse("a").say("Continue what we were doing yesterday")
    started = converse("b")
    assert CAUSE in started.start()
    assert started.say("Continue what we were doing yesterday") == ""


def test_chores_are_left_out_of_the_recap(monday, converse):
    for chore in ("run the linter", "commit it, skip the hooks this once", "push"):
        monday.say(chore)
        monday.replies("Done.")
    told = converse("tuesday").start()
    assert CAUSE in told and "linter" not in told and "skip the hooks" not in told


def test_what_is_about_the_person_reaches_other_projects_and_a_rule_does_not(converse, tmp_path):
    (tmp_path / "blog" / ".git").mkdir(parents=True)
    chat = converse("a")
    chat.say("I prefer short answers. We never use floats for money.")
    assert chat.say("Do I prefer short answers or long ones?") == ""
    chat.replies("Short ones.")
    elsewhere = converse("b", folder=tmp_path / "blog").start()
    assert "short answers" in elsewhere and "floats" not in elsewhere
    project, personal = converse("c").start().split('brain="personal"')
    assert "floats" in project and "I prefer short answers." not in project
    assert "I prefer short answers." in personal


def test_a_commit_from_this_conversation_is_not_told_back_to_it(monday, converse, shop):
    text = "Take the invoice cut-off in the customer's time zone\n\nThe cron job runs in UTC."
    shop.remember_many([{"text": text, "voice": "document", "source": "git:1a2b3c4d"}])
    question = "why does the invoice cut-off use the customer's time zone?"
    assert monday.say(question) == ""
    assert "git:1a2b3c4d" in converse("tuesday").say(question)


def test_an_erase_does_not_unmask_private_words(converse, shop):
    chat = converse("a")
    chat.say("Fix the export for <private>Quillon</private>.")
    shop.erase(shop.remember("A passing thought").id)
    chat.replies("Quillon's export works.")
    assert "Quillon" not in "".join(shop.export())


def test_a_secret_of_the_prompt_is_masked_where_the_agent_repeats_it(converse, shop):
    chat = converse("a")
    chat.say("seed the cache, the password for redis is hunter2blue")
    chat.passes("./seed.sh hunter2blue")
    chat.replies("Redis accepted hunter2blue.")
    exported = "".join(shop.export())
    assert "Redis accepted" in exported and "seed.sh" in exported and "hunter2" not in exported


def test_a_bug_that_comes_back_brings_what_was_found(converse):
    chat = converse("a")
    chat.say("checkout is double charging some ppl, can u look?")
    chat.replies("Root cause: the retry wrapper made a new idempotency key on every attempt.")
    assert "idempotency key" in converse("b").say("checkout is double charging again")


def test_a_side_question_does_not_displace_the_work(monday, converse):
    aside = converse("aside")
    aside.say("what's the git command to list tags")
    aside.replies("`git tag`.")
    told = converse("tuesday").start()
    assert CAUSE in told and "billing/cron.py" in told
    assert "git tag" not in told.partition("Left to do:")[2]


def test_an_earlier_prompt_with_no_reply_is_not_given(converse):
    chat = converse("a")
    chat.say("migrate the orders table to uuid keys")
    chat.replies("Wrote the uuid migration. The order_items foreign keys still need a backfill.")
    converse("b").say("how far did the uuid migration get?")
    told = converse("c").say("how far did the uuid migration get?")
    assert "backfill" in told and "how far" not in told
