"""Events fade at `decay_rate`, and with `mastery_decay` an idle skill loses levels."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.tiers import (
    EpisodicMemory,
    HierarchicalMemory,
    MasteryLevel,
    MemoryRetrieval,
    ProceduralMemory,
)
from tests.conftest import Clock


def episodic_memory(clock, capacity=1000, decay_rate=0.1):
    return EpisodicMemory(capacity, decay_rate, brain=Brain(":memory:", clock=clock, embedder=None))


def contents(episodic):
    return {event.content for event in episodic.get_recent_events(100)}


def retrieval_for(episodic=None, procedural=None):
    memory = HierarchicalMemory(brain=(procedural if episodic is None else episodic).brain)
    return MemoryRetrieval(
        memory.working,
        memory.episodic if episodic is None else episodic,
        memory.semantic,
        memory.procedural if procedural is None else procedural,
    )


def strengths(episodic, query):
    results = retrieval_for(episodic).hybrid_search(query, {"temporal": 1}, top_k=100)
    return {result.content: result.score for result in results}


@pytest.mark.parametrize(
    ("decay_rate", "days", "survivor"),
    [
        (0, 10_000, "Signed the lease"),
        (0.05, 100, "Signed the lease"),
        (0.1, 10, "Signed the lease"),
        (0.1, 10_000, "Ate lunch"),
        (1, 10, "Ate lunch"),
    ],
)
def test_the_rate_decides_when_a_trifle_outlasts_an_old_milestone(
    clock, decay_rate, days, survivor
):
    episodic = episodic_memory(clock, 1, decay_rate)
    episodic.add("Signed the lease", importance=0.9)
    clock.advance(days=days)
    episodic.add("Ate lunch", importance=0.1)
    assert contents(episodic) == {survivor}


def test_at_any_rate_only_the_tiers_unpinned_events_go_and_they_can_be_restored(clock):
    episodic = episodic_memory(clock, 2, decay_rate=0)
    brain = episodic.brain
    brain.remember("Written straight to the brain", kind="event", importance=0)
    brain.pin(episodic.add("Pinned", importance=0))
    dropped = episodic.add("Ate lunch", importance=0.2)
    episodic.add("Signed the lease", importance=0.9)
    assert contents(episodic) == {"Written straight to the brain", "Pinned", "Signed the lease"}
    assert brain.restore(dropped).text == "Ate lunch"


def test_consolidation_drops_events_at_the_tiers_rate(clock):
    memory = HierarchicalMemory(episodic_capacity=1, clock=clock, embedder=None)
    memory.episodic.decay_rate = 0
    memory.episodic.add("Signed the lease", importance=1.0)
    clock.advance(days=10_000)
    memory.working.add("note", "Renew the domain", importance=0.7)
    memory.consolidate()
    assert contents(memory.episodic) == {"Signed the lease"}


@pytest.mark.parametrize(("decay_rate", "power"), [(0, 0), (0.05, 0.5), (0.1, 1), (0.3, 3)])
def test_a_hybrid_search_scores_the_strength_at_the_rate(clock, decay_rate, power):
    episodic = episodic_memory(clock, decay_rate=decay_rate)
    id = episodic.add("Signed the lease")
    clock.advance(days=40)
    expected = episodic.brain.get(id).strength ** power
    assert strengths(episodic, "lease") == {"Signed the lease": pytest.approx(expected)}


def test_a_search_puts_the_older_of_two_equal_matches_further_behind_at_a_higher_rate(clock):
    episodic = episodic_memory(clock)
    episodic.add("Oiled the lathe")
    clock.advance(days=20)
    episodic.add("Oiled the press")

    def lead_of_the_newer(decay_rate):
        tier = EpisodicMemory(decay_rate=decay_rate, brain=episodic.brain)
        scores = {event.content: score for event, score in tier.search("oiled")}
        results = retrieval_for(tier).search("oiled", tier="episodic")
        assert {result.content: result.score for result in results} == scores
        assert len(tier.search("oiled", limit=1)) == 1 and tier.search("oiled", limit=0) == []
        return scores["Oiled the press"] - scores["Oiled the lathe"]

    assert lead_of_the_newer(0) == pytest.approx(0, abs=1e-6)
    assert 0 < lead_of_the_newer(0.05) < lead_of_the_newer(0.1) < lead_of_the_newer(0.5)


@pytest.mark.parametrize("decay_rate", [-0.1, 1.5, float("nan"), "fast", None])
def test_a_rate_is_a_number_from_0_to_1(decay_rate):
    with pytest.raises(InputError, match="decay_rate"):
        EpisodicMemory(decay_rate=decay_rate)
    with pytest.raises(InputError, match="decay_rate"):
        EpisodicMemory().decay_rate = decay_rate


# Each event's importance, and the days that pass before it. No two importances are equal.
HISTORIES = st.lists(
    st.tuples(st.integers(0, 100), st.integers(0, 400)),
    min_size=1,
    max_size=8,
    unique_by=lambda event: event[0],
)


def after_history(history, capacity, decay_rate):
    clock = Clock()
    episodic = episodic_memory(clock, capacity, decay_rate)
    for percent, days in history:
        clock.advance(days=days)
        episodic.add(f"Event {percent}", importance=percent / 100)
        assert len(episodic) <= capacity
    return episodic


@given(HISTORIES, st.integers(1, 4))
def test_at_rate_0_the_most_important_events_stay_whatever_their_age(history, capacity):
    highest = sorted(percent for percent, _ in history)[-capacity:]
    assert contents(after_history(history, capacity, 0)) == {f"Event {top}" for top in highest}


@given(HISTORIES, st.integers(1, 4))
def test_a_rate_next_to_the_default_drops_what_the_brains_trim_drops(history, capacity):
    by_tier = after_history(history, capacity, 0.1 + 1e-12)
    assert contents(by_tier) == contents(after_history(history, capacity, 0.1))


@given(HISTORIES, st.floats(0, 1), st.floats(0, 1))
def test_no_event_is_stronger_at_a_higher_rate(history, one_rate, other_rate):
    slow_rate, fast_rate = sorted((one_rate, other_rate))
    brain = after_history(history, 100, 0.1).brain
    slow = strengths(EpisodicMemory(decay_rate=slow_rate, brain=brain), "")
    fast = strengths(EpisodicMemory(decay_rate=fast_rate, brain=brain), "")
    assert len(fast) == len(history)
    assert all(0 <= fast[content] <= slow[content] <= 1 for content in fast)


def procedural_memory(clock, store=":memory:", mastery_decay=True):
    """A skill rises a level with every two practices."""
    brain = Brain(store, clock=clock, embedder=None, settings={"practice_threshold": 2})
    return ProceduralMemory(mastery_decay=mastery_decay, brain=brain)


def train(procedural, name, times, prerequisites=()):
    procedural.add_skill(name, prerequisites=prerequisites)
    for _ in range(times):
        procedural.practice(name)


def test_an_idle_skill_loses_a_level_every_30_days_down_to_novice(clock):
    procedural = procedural_memory(clock)
    train(procedural, "welding", 10)
    levels = []
    for days in (29, 1, 30, 1000):
        clock.advance(days=days)
        levels.append(procedural.get_mastery_level("welding"))
    assert levels == [6, 5, 4, 1]


def test_a_clock_that_is_set_back_adds_no_levels(clock):
    procedural = procedural_memory(clock)
    train(procedural, "welding", 4)
    clock.now = datetime(2020, 1, 1, tzinfo=UTC)
    assert procedural.get_mastery_level("welding") == 3


def test_each_success_wins_back_one_level_and_a_failure_none(clock):
    procedural = procedural_memory(clock)
    train(procedural, "welding", 10)
    clock.advance(days=90)
    levels = []
    for success in (False, True, True, False, True, True):
        procedural.practice("welding", success)
        levels.append(procedural.get_mastery_level("welding"))
    assert levels == [3, 4, 5, 5, 6, 6]
    assert procedural.get_skill("welding").attributes == {}


def test_every_method_shows_the_lowered_level(clock):
    procedural = procedural_memory(clock)
    train(procedural, "welding", 10)
    train(procedural, "bridge building", 0, ["welding"])
    clock.advance(days=110)
    train(procedural, "painting", 4)
    assert procedural.can_perform("bridge building")
    clock.advance(days=10)

    assert not procedural.can_perform("bridge building")
    assert procedural.get_skill("welding").mastery_name == "Apprentice"
    expected = [("painting", 3), ("welding", 2), ("bridge building", 1)]
    for skills in (procedural.get_top_skills(), procedural.get_neglected_skills()):
        assert [(skill.name, skill.mastery_level) for skill in skills] == expected
    stats = procedural.get_stats()
    assert stats["mastery_distribution"] == {1: 1, 2: 1, 3: 1, 4: 0, 5: 0, 6: 0}
    assert stats["mastered_skills"] == 0
    [result] = retrieval_for(procedural=procedural).search("welding", tier="procedural")
    assert result.metadata["mastery_level"] == 2


def test_a_prerequisite_that_has_fallen_below_competent_holds_a_skill_back(clock):
    procedural = procedural_memory(clock)
    train(procedural, "welding", 4)
    clock.advance(days=30)
    train(procedural, "bridge building", 4, ["welding"])
    assert procedural.get_mastery_level("bridge building") == MasteryLevel.NOVICE

    procedural.practice("welding")
    procedural.practice("bridge building")
    assert procedural.get_mastery_level("bridge building") == MasteryLevel.APPRENTICE


def test_the_loss_survives_a_restart_and_so_does_the_earned_level(clock, store):
    procedural = procedural_memory(clock, store)
    train(procedural, "welding", 10)
    clock.advance(days=90)
    procedural.practice("welding")
    procedural.brain.close()

    for mastery_decay, level in ((True, 4), (False, 6), (True, 4)):
        procedural = procedural_memory(clock, store, mastery_decay)
        skill = procedural.get_skill("welding")
        assert (skill.mastery_level, skill.practice_count, skill.attributes) == (level, 11, {})
        procedural.brain.close()


def test_a_hierarchical_memory_follows_its_procedural_tier(clock):
    memory = HierarchicalMemory(practice_threshold=2, clock=clock, embedder=None)
    train(memory.procedural, "welding", 10)
    clock.advance(days=30)
    assert memory.get_stats()["procedural"]["mastered_skills"] == 1
    memory.procedural.mastery_decay = True
    assert memory.get_stats()["procedural"]["expert_skills"] == 1
    assert memory.search("welding")[0].metadata["mastery_level"] == 5


SKILLS = ("welding", "bridge building")
# The days that pass, the skill that is then practised, and whether that goes well.
PRACTICES = st.lists(
    st.tuples(
        st.sampled_from([0, 0, 0, 20, 45, 200]),
        st.sampled_from(SKILLS),
        st.sampled_from([True, True, True, False]),
    ),
    max_size=30,
)


@given(PRACTICES)
def test_time_only_lowers_practice_only_raises_and_the_earned_level_is_kept(practices):
    clock = Clock()
    decaying, lasting = procedural_memory(clock), procedural_memory(clock, mastery_decay=False)
    for procedural in (decaying, lasting):
        train(procedural, "welding", 6)
        train(procedural, "bridge building", 0, ["welding"])
    with_flag_off = ProceduralMemory(brain=decaying.brain)

    for days, name, success in practices:
        before_waiting = decaying.get_mastery_level(name)
        clock.advance(days=days)
        before_practice = decaying.get_mastery_level(name)
        for procedural in (decaying, lasting):
            procedural.practice(name, success)
        assert 1 <= before_practice <= before_waiting
        assert before_practice <= decaying.get_mastery_level(name)
        assert decaying.get_mastery_level(name) <= lasting.get_mastery_level(name)
        assert with_flag_off.get_top_skills() == lasting.get_top_skills()

    for name in SKILLS:  # five successes regain the most that can be lost
        train(decaying, name, 5)
        assert decaying.get_mastery_level(name) == with_flag_off.get_mastery_level(name)
