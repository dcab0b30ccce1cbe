import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.outcomes.maths.evidence import outcome_weights, relevance, step_weights


def weigh(rewards, closeness=None, ages=None, actions=None):
    count = len(rewards)
    outcomes = np.array(actions or [0] * count, np.intp), np.array(rewards, float)
    relevant = relevance(np.array(closeness or [1] * count, float), *outcomes)
    return outcome_weights(relevant, *outcomes, np.array(ages or [0] * count, float))


def test_a_steady_world_keeps_its_old_evidence():
    assert weigh([1, 1, 0, 1] * 8)[0] > 0.4


def test_outcomes_from_before_a_change_count_for_almost_nothing():
    weights = weigh([1] * 30 + [0] * 4)
    assert weights[:28].max() < 0.05 < 0.8 < weights[-3:].min()


def test_further_situations_count_only_while_they_turn_out_alike():
    closeness = [1, 0.6] * 8
    assert weigh([1, 1] * 8, closeness)[-1] > 0.7
    assert weigh([1, 0] * 8, closeness)[-1] < 0.05


def test_last_year_counts_less_than_today():
    old, new = weigh([1, 1], ages=[365, 0])
    assert old < new / 2


def test_close_runs_crowd_out_further_ones():
    alone = step_weights(np.array([0.5]), np.zeros(1))[-1]
    assert step_weights(np.array([1.0] * 10 + [0.5]), np.zeros(11))[-1] < alone / 3


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(1e-6, 1), st.integers(0, 3), st.floats(0, 1)), max_size=128))
def test_weights_lie_between_nothing_and_one(attempts):
    closeness, actions, rewards = np.array(attempts).reshape(-1, 3).T.tolist()
    weights = weigh(rewards, closeness, actions=actions)
    assert ((weights > 0) & (weights <= 1 + 1e-9)).all()
