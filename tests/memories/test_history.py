"""A memory's versions and its forgetting curve."""

import pytest

from ecphora import NotFoundError


def test_every_version_leads_to_all_the_others(brain, clock):
    ids = []
    for hour in ("nine", "ten", "eleven"):
        ids.append(brain.remember(f"Standup is at {hour}.", key="standup").id)
        clock.advance(days=1)
    for id in ids:
        assert [version.id for version in brain.history(id).versions] == ids
    with pytest.raises(NotFoundError):
        brain.history("0" * 16)


def test_the_curve_passes_through_the_strengths_that_the_memory_had(brain, clock):
    id = brain.remember("Backups run at 02:00.").id
    seen = []
    for use in (lambda: brain.feedback(id, "used"), lambda: brain.context("when do backups run?")):
        clock.advance(days=20)
        seen.append((clock.now, brain.get(id).strength))
        use()
        seen.append((clock.now, brain.get(id).strength))
    clock.advance(days=5)
    seen.append((clock.now, brain.get(id).strength))
    history = brain.history(id)
    assert history.uses == [seen[0][0], seen[2][0]]
    clock.now = history.curve[-1][0]
    seen.append((clock.now, brain.get(id).strength))
    for time, strength in seen:
        assert pytest.approx(strength) in [drawn for at, drawn in history.curve if at == time]


def test_a_pinned_memory_will_not_fade(brain, clock):
    id = brain.remember("The door code is 4711.", pinned=True).id
    clock.advance(days=90)
    history = brain.history(id)
    assert {strength for at, strength in history.curve if at > history.now} == {1.0}
