"""The demo is the first thing that people see, so each of its answers must be right."""

import re
from datetime import UTC, datetime, timedelta

from ecphora.demo import open_demo


def test_the_tour_shows_what_it_promises(ecphora, store):
    ran = ecphora("demo")
    assert (ran.code, ran.err) == (0, "")
    assert not store.exists()
    assert max(map(len, ran.out.splitlines())) <= 80
    answers = iter(" ".join(part.split()) for part in re.split(r"(?m)^\$ ecphora ", ran.out)[1:])
    for expected in (
        r"^recall .* Known .*/restore_db\.sh .* meaning █",
        r"^recall .* Nothing known",
        r"^context .* must be idempotent",
        r"^why .* rejected every token .* rotated the signing key .* security audit",
        r"^path .* auth service .* Redis",
        r"^timeline .* 27 gift subscriptions .* Thursday .* two gift emails bounced",
        r"^recall .* 1 We moved the staging server to Dublin.* Frankfurt.* superseded",
        r"^conflicts .* 250 requests .* 100 requests",
        r"^observe .* Kept 4 new turns",
        r"^observe .* Kept 2 new turns",
        r"^context .* I can't eat gluten",
        r"^profile (?=.*gluten).* may have changed.* I live in Leeds.* We moved to Bristol",
        r"^recap (?!.*gluten).* Know a plumber.* Pipe Pals",
        r"^suggest .* Nothing like this has been tried",
        *[r"^attempt ", r"^finish "] * 2,
        r"^suggest .*8080.* make stop .* retry .* Failed",
        r"^sleep .* Pattern: .*without a dry run",
    ):
        assert re.search(expected, next(answers))


def test_the_team_answers_your_own_questions(ecphora):
    [answer] = ecphora("demo", "who is on call?", "--json").json
    assert "Tomas is on call" in answer["result"]["hits"][0]["passage"]


def test_without_a_model_the_tour_still_runs(ecphora):
    assert "Dublin" in ecphora("demo", "--embedder", "none").out


def test_the_demo_asks_for_the_reader_once_and_goes_on_without_it(no_reader, ecphora):
    no_reader.revisions.clear()
    ran = ecphora("demo")
    assert "rotated the signing key" in ran.out
    assert ran.err.count("could not be downloaded") == ran.err.count("\n") == 1


def test_the_month_ended_last_friday():
    with open_demo(embedder=None) as brain:
        times = [memory.at for memory in brain.memories()]
    assert max(times).weekday() == 4
    assert timedelta(0) < datetime.now(UTC) - max(times) < timedelta(days=8)
    assert (max(times) - min(times)).days == 25
