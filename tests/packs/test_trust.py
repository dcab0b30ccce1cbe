from hypothesis import given
from hypothesis import strategies as st

from ecphora.packs.trust import after_verdict


@given(st.floats(0, 1))
def test_trust_moves_the_right_way_and_stays_in_bounds(trust):
    lowered, raised = (after_verdict(trust, confirmed=verdict) for verdict in (False, True))
    assert 0 <= lowered <= trust <= raised <= 1


def test_one_error_outweighs_one_confirmation():
    assert after_verdict(after_verdict(0.5, confirmed=True), confirmed=False) < 0.5
