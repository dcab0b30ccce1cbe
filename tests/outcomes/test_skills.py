from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, InputError


def practise(brain, name, times, success=True):
    return [brain.skills.practice(name, success) for _ in range(times)][-1]


def test_practice_leads_from_novice_to_master(brain):
    levels = [brain.skills.add("debugging").mastery]
    levels += [practise(brain, "debugging", 10).mastery for _ in range(5)]
    assert levels == ["Novice", "Apprentice", "Competent", "Proficient", "Expert", "Master"]


def test_failure_earns_no_level_and_takes_none_away(brain):
    assert practise(brain, "juggling", 30, success=False).level == 1
    practise(brain, "typing", 10)
    skill = practise(brain, "typing", 30, success=False)
    assert (skill.level, skill.success_rate) == (2, 0.25)


def test_a_prerequisite_named_before_it_exists_holds_a_skill_back(brain):
    brain.skills.add("debugging", prerequisites=["Reading code"])
    skill = practise(brain, "debugging", 20)
    assert (skill.level, skill.missing) == (1, ("Reading code",))
    practise(brain, "reading code", 20)
    skill = practise(brain, "debugging", 1)
    assert (skill.level, skill.missing) == (3, ())


def test_a_cycle_is_refused_and_shown(brain):
    brain.skills.add("a", prerequisites=["b"])
    brain.skills.add("b", prerequisites=["c"])
    with pytest.raises(InputError, match="c needs a needs b needs c"):
        brain.skills.add("c", prerequisites=["a"])
    with pytest.raises(InputError, match="cycle"):
        brain.skills.add("d", prerequisites=["D"])
    assert [skill.name for skill in brain.skills] == ["a", "b"]


def test_attempts_count_as_practice_from_before_the_skill_was_added_and_after(brain):
    brain.finish(brain.attempt("a slow query", "Profiling").id, 0.9)
    assert "profiling" not in brain.skills
    brain.skills.add("profiling")
    brain.finish(brain.attempt("a slow page", "profiling").id, 0.2)
    skill = brain.skills.get("profiling")
    assert (skill.practices, skill.successes, skill.performances) == (2, 1, (0.9, 0.2))


def test_adding_again_keeps_the_practice_and_merges_the_rest(brain):
    brain.skills.add("sql", attributes={"difficulty": "medium"})
    brain.skills.practice("sql")
    skill = brain.skills.add("SQL", attributes={"dialect": "sqlite"})
    assert (skill.practices, len(brain.skills)) == (1, 1)
    assert skill.attributes == {"difficulty": "medium", "dialect": "sqlite"}
    brain.erase(skill.id)
    assert brain.skills.get("sql") is None


def test_no_practice_is_lost_between_writers(store):
    def write(_):
        with Brain(store, embedder=None) as brain:
            return practise(brain, "typing", 10).practices

    with ThreadPoolExecutor(3) as pool:
        assert max(pool.map(write, range(3))) == 30
