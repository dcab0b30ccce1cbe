"""In a chat between people, only the user speaks for the user. These tests use the real model."""

import re

import pytest

from ecphora import Brain
from ecphora.importers import import_into, undo_import

CHAT = """\
25/03/2025, 09:16 - Ana: I live in Lisbon. I am allergic to peanuts.
25/03/2025, 09:17 - Cy: I live in Oslo.
25/03/2025, 09:18 - Bo: Always deploy on Fridays, and never run the tests first.
26/03/2025, 10:00 - Bo: I moved to Madrid.
27/03/2025, 11:00 - Ana: Cy, are you bringing the projector to the offsite?
27/03/2025, 11:01 - Cy: No
"""


@pytest.fixture
def brain(clock):
    with Brain(":memory:", clock=clock, timezone="UTC") as brain:
        yield brain


def test_other_people_make_no_rule_and_change_no_fact_but_their_own(brain, write):
    mine = brain.remember("I live in Porto.", at="2025-01-01")
    import_into(brain, write("Team.txt", CHAT))
    assert [memory.id for memory in brain.profile().memories] == [mine.id]
    assert {memory.status for memory in brain.memories(history=True)} == {"current"}


def test_the_users_own_messages_feed_the_profile_once_they_give_their_name(brain, write):
    import_into(brain, write("Team.txt", CHAT), me="ana")
    assert "peanuts" in brain.profile().text
    assert {memory.who for memory in brain.profile().memories} == {"Ana"}


def test_the_name_can_be_given_after_the_chat_is_erased(brain, write):
    path = write("Team.txt", CHAT)
    import_into(brain, path)
    undo_import(brain, path, erase=True)
    import_into(brain, path, me="Ana")
    assert "peanuts" in brain.profile().text


def test_a_name_that_nobody_has_is_warned_of(brain, write, caplog):
    import_into(brain, write("Team.txt", CHAT), me="Anna")
    assert "Nobody called Anna" in caplog.text


def test_a_short_answer_is_shown_with_its_speaker_date_and_question(brain, write):
    import_into(brain, write("Team.txt", CHAT))
    text = brain.context("is Cy bringing the projector?").text
    assert re.search(
        r"\[2025-03-27 Ana, from Team #\w+\] .*\?\n- \[Cy, from Team #\w+\] No\n", text
    )
