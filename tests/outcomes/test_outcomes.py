"""`predict`, `suggest` and `habits`, which read the same attempts."""

import random

import pytest

from ecphora import Brain

LOCKED = "sqlite3.OperationalError: database is locked at /srv/shop/db.py:41 (pid 2231)"
LOCKED_AGAIN = "sqlite3.OperationalError: database is locked at /home/kim/app/io.py:7 (pid 98)"
RELEASE = "Release the shop to production"


@pytest.fixture
def plain(clock):
    """A brain with no model, as a hook has."""
    with Brain(":memory:", clock=clock, embedder=None, settings={"seed": 1}) as brain:
        yield brain


def tried(brain, situation, action, rewards, *, context=None, **ending):
    for reward in rewards:
        brain.finish(brain.attempt(situation, action, context=context).id, reward, **ending)


def actions(suggestions):
    return [suggestion.action for suggestion in suggestions]


def test_a_forecast_gives_a_chance_an_interval_steps_and_evidence(plain):
    tried(plain, RELEASE, "deploy", [1, 1, 0, 1] * 4, steps=["build", "test", "ship"])
    forecast = plain.predict(RELEASE, "deploy")
    assert 0.4 < forecast.interval[0] < 0.65 < forecast.success < 0.8 < forecast.interval[1] < 1
    assert (forecast.steps, forecast.evidence) == (3, 16)
    assert plain.predict(RELEASE, "pray").evidence == 0


def test_a_forecast_follows_a_world_that_changes(plain):
    tried(plain, RELEASE, "deploy", [1] * 40 + [0] * 4)
    assert plain.predict(RELEASE, "deploy").success < 0.3
    assert plain.suggest(RELEASE)[0].warning == "Failed 4 of 44 times, including the last 4."


def test_two_failures_after_eight_successes_are_not_yet_a_change(plain):
    tried(plain, RELEASE, "deploy", [1] * 8 + [0] * 2)
    assert plain.predict(RELEASE, "deploy").success > 0.6


def test_old_evidence_is_less_sure(plain, clock):
    tried(plain, RELEASE, "deploy", [1] * 6)
    fresh = plain.predict(RELEASE)
    clock.advance(days=1000)
    assert 0.5 < plain.predict(RELEASE).success < fresh.success


def test_the_fix_comes_back_with_the_error_and_the_failure_is_warned_of(plain):
    tried(plain, LOCKED, "retry", [0, 0], outcome="still locked")
    tried(plain, LOCKED, "turn on WAL", [1], steps=["edit db.py", "pytest"], outcome="green")
    fix, dud = plain.suggest(LOCKED_AGAIN)
    assert (fix.action, fix.steps, fix.warning) == ("turn on WAL", ("edit db.py", "pytest"), None)
    assert fix.forecast.closeness > 0.9
    assert dud.warning == "Failed 2 of 2 times. Last time: still locked"


@pytest.mark.parametrize("fixture", ["plain", "brain"])
@pytest.mark.parametrize(
    "unrelated",
    [
        "Plan the team's summer picnic",
        "KeyError: 'user' at /srv/shop/db.py:41 (pid 2231)",
        "login failed",
        "今天晚饭吃什么",
    ],
)
def test_an_unrelated_situation_gets_no_suggestion(request, fixture, unrelated):
    brain = request.getfixturevalue(fixture)
    for situation in (LOCKED, "build failed", "数据库连接超时"):
        tried(brain, situation, "turn on WAL", [1], context={"project": "shop"})
    assert brain.suggest(unrelated, context={"project": "shop"}) == []
    assert brain.predict(unrelated).success == 0.5


def test_other_words_for_the_same_trouble_match_by_meaning(brain):
    tried(brain, "The TLS certificate has expired", "renew it", [1])
    assert actions(brain.suggest("our SSL cert is no longer valid")) == ["renew it"]


def test_the_fix_for_this_very_error_goes_before_the_fix_for_one_like_it(brain):
    tried(brain, "ModuleNotFoundError: No module named 'yaml'", "pip install pyyaml", [1])
    tried(brain, "ModuleNotFoundError: No module named 'numpy'", "pip install numpy", [1] * 6)
    suggestions = brain.suggest("ModuleNotFoundError: No module named 'yaml'")
    assert suggestions[0].action == "pip install pyyaml"


def test_what_fails_in_one_project_is_not_held_against_another(plain):
    shop, blog = {"project": "shop"}, {"project": "blog"}
    tried(plain, "run the tests", "npm test", [0] * 3, context=shop)
    tried(plain, "run the tests", "npm test", [1] * 150, context=blog)
    [in_shop] = plain.suggest("run the tests", options=["npm test"], context=shop)
    [in_blog] = plain.suggest("run the tests", options=["npm test"], context=blog)
    assert (in_shop.warning, in_shop.habit) == ("Failed 3 of 3 times.", False)
    assert (in_blog.warning, in_blog.habit) == (None, True)


def test_options_limit_the_choice_and_an_untried_one_beats_a_failed_one(plain):
    tried(plain, LOCKED, "retry", [0])
    tried(plain, LOCKED, "turn on WAL", [1])
    assert actions(plain.suggest(LOCKED, options=["retry", "wait"])) == ["wait", "retry"]
    assert plain.suggest(LOCKED, options=[]) == []


def test_exploring_varies_and_a_seed_repeats_it():
    def picks():
        with Brain(":memory:", embedder=None, settings={"seed": 7}) as brain:
            draws = (brain.suggest(LOCKED, options=list("abc"), explore=True) for _ in range(20))
            return [suggestions[0].action for suggestions in draws]

    assert picks() == picks()
    assert set(picks()) == set("abc")


def test_an_exploring_agent_finds_the_best_action_and_then_the_new_best(plain):
    rng = random.Random(0)
    for best in "bd":
        chosen = []
        for _ in range(60):
            chosen.append(plain.suggest(LOCKED, options=list("abcd"), explore=True)[0].action)
            tried(plain, LOCKED, chosen[-1], [rng.random() < (0.9 if chosen[-1] == best else 0.2)])
        assert chosen[-20:].count(best) >= 18


def test_the_next_step_follows_the_run_so_far(plain):
    tried(plain, RELEASE, "deploy", [1] * 3, steps=["build", "test", "ship"])
    assert plain.suggest(RELEASE, done=[])[0].action == "build"
    following = plain.suggest(RELEASE, done=["build"])[0]
    assert (following.action, following.steps) == ("test", ("test", "ship"))
    assert following.forecast.steps == 2
    assert plain.suggest(RELEASE, done=["build", "test", "ship"]) == []


def test_a_step_that_ends_badly_loses_to_a_rarer_one_that_ends_well(plain):
    for _ in range(3):
        tried(plain, RELEASE, "deploy", [1], steps=["build", "dry run", "migrate"])
        tried(plain, RELEASE, "deploy", [0] * 3, steps=["build", "migrate"])
    first, second = plain.suggest(RELEASE, done=["build"])
    assert (first.action, first.warning) == ("dry run", None)
    assert (second.action, second.warning) == ("migrate", "Failed 9 of 9 times.")


def test_the_same_run_of_steps_matches_whatever_the_words(plain):
    tried(plain, RELEASE, "deploy", [1], steps=["build", "test", "ship"])
    assert plain.suggest("Publish my blog", done=["build", "test"])[0].action == "ship"
    assert plain.suggest("Publish my blog", done=["write", "spell"]) == []


def test_a_habit_forms_across_wordings_and_ends_when_it_keeps_failing(brain):
    for wording in ("The TLS certificate has expired", "our SSL certificate expired again"):
        assert brain.habits() == []
        tried(brain, wording, "renew it", [1] * 4)
    [habit] = brain.habits()
    assert (habit.kind, habit.action, habit.attempts) == ("action", "renew it", 8)
    assert brain.suggest(habit.situation)[0].habit
    tried(brain, habit.situation, "renew it", [0] * 3)
    assert brain.habits() == []
    assert not brain.suggest(habit.situation)[0].habit


def test_a_habit_belongs_to_its_kind_of_situation(plain):
    for _ in range(10):
        tried(plain, LOCKED, "retry", [1])
        tried(plain, RELEASE, "retry", [0])
    assert [habit.situation for habit in plain.habits()] == [LOCKED]


def test_steps_that_recur_become_a_named_routine(plain):
    for before, after in ["ab", "cd", "ef"]:
        tried(plain, RELEASE, "deploy", [1], steps=[before, "add", "commit", "push", after])
    [routine] = plain.habits()
    assert (routine.kind, routine.action, routine.attempts) == ("routine", "add → commit → push", 3)
