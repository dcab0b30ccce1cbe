"""Real Popoto models, on a real server."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import popoto
import pytest
from popoto.redis_db import set_REDIS_DB_settings

from ecphora import InputError, NotFoundError
from ecphora.adapters.popoto import RecallableMixin, ReplayField, SalienceField, StrengthField
from tests.servers import HOST, Server


class Episode(popoto.Model):
    name = popoto.KeyField()
    replay = ReplayField(salience="salience", reward="reward")
    strength = StrengthField(salience="salience")
    salience = SalienceField(surprise="surprise", valence="valence")
    surprise = popoto.FloatField(null=True)
    valence = popoto.FloatField(null=True)
    reward = popoto.FloatField(null=True)


class Ticket(RecallableMixin, popoto.Model):
    number = popoto.KeyField()
    text = popoto.StringField(default="")
    author = popoto.StringField(null=True)

    def to_memory(self):
        return {"text": self.text, "who": self.author, "tags": "support"}


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        set_REDIS_DB_settings(host=HOST, port=server.port, db=1)
        yield server


@pytest.fixture(autouse=True)
def empty(server, brain):
    server.client.flushall()
    Ticket._brain = brain


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days)


def names(rows):
    return [row.name for row in rows]


def test_salience_is_computed_on_save_and_can_be_queried():
    Episode.create(name="routine")
    praise = Episode.create(name="praise", valence=0.9)
    outage = Episode.create(name="outage", valence=-0.9)
    assert outage.salience > praise.salience > 0
    assert names(Episode.query.filter(salience__gt=0.1, order_by="-salience")) == [
        "outage",
        "praise",
    ]
    praise.surprise = 1.0
    praise.save()
    assert names(Episode.query.filter(salience__gt=outage.salience)) == ["praise"]


def test_a_value_out_of_range_saves_nothing():
    with pytest.raises(InputError, match="field valence must be a number from -1 to 1"):
        Episode.create(name="odd", valence=7.0)
    assert popoto.get_redis().keys() == []


def test_spaced_uses_beat_massed_ones_and_salient_rows_fade_slowly():
    spaced, massed, unused = (Episode.create(name=name) for name in ("spaced", "massed", "unused"))
    vivid = Episode.create(name="vivid", surprise=1.0)
    for day in (3, 6, 9):
        Episode.strength.use(spaced, now=in_days(day))
        Episode.strength.use(massed, now=in_days(9))
    left = [Episode.strength.of(row, now=in_days(90)) for row in (spaced, massed, unused, vivid)]
    assert 1 > left[0] > left[1] > left[2] > 0
    assert left[3] > left[2]


def test_strength_survives_a_stale_save_a_new_key_and_an_export(server):
    stale = Episode.create(name="first")
    later = in_days(60)
    Episode.strength.use(Episode.query.get(name="first"), now=in_days(30))
    strength = Episode.strength.of(stale, now=later)
    stale.save()
    stale.name = "second"
    stale.save(migrate_key=True)
    assert Episode.strength.of(stale, now=later) == strength

    exported = io.StringIO()
    Episode.export_records(stream=exported)
    server.client.flushall()
    Episode.import_records(io.StringIO(exported.getvalue()))
    assert Episode.strength.of(Episode.query.get(name="second"), now=later) == strength


def test_deleting_a_row_leaves_no_key_behind():
    row = Episode.create(name="brief", valence=0.5)
    row.delete()
    with pytest.raises(NotFoundError, match="save it first"):
        Episode.strength.use(row)
    assert popoto.get_redis().keys() == []


def test_replay_gives_what_teaches_most_first_and_once():
    Episode.create(name="routine", reward=0.5)
    Episode.create(name="shock", surprise=1.0, reward=0.0)
    Episode.create(name="failure", reward=0.0)
    assert names(Episode.replay.peek(2)) == names(Episode.replay.take(2)) == ["shock", "failure"]
    failure = Episode.query.get(name="failure")
    failure.save()
    assert names(Episode.replay.peek()) == ["routine"]
    failure.valence = -1.0
    failure.save()
    assert names(Episode.replay.take()) == ["failure", "routine"]
    assert Episode.replay.take() == []


def test_workers_share_the_replay_queue():
    Episode.bulk_create([Episode(name=f"row{number}") for number in range(40)])
    with ThreadPoolExecutor(4) as pool:
        taken = [name for rows in pool.map(Episode.replay.take, [5] * 9) for name in names(rows)]
    assert len(taken) == len(set(taken)) == 40


def test_rows_are_recalled_as_they_are_saved_changed_and_deleted(brain):
    brain.remember("The office printer was bought in May.")
    ticket = Ticket.create(number="1", text="The printer jams on thick paper.", author="Mina")
    Ticket.create(number="2", text="My laptop will not charge.")
    assert Ticket.recall("battery trouble")[0].number == "2"
    assert [row.number for row in Ticket.recall("printer", who="Mina")] == ["1"]

    for text in ("The scanner streaks.", "The printer jams on thick paper."):
        ticket.text = text
        ticket.save()
        assert brain.get(key="Ticket:1").text == text

    ticket.delete()
    assert [row.number for row in Ticket.recall("printer")] in ([], ["2"])
    assert not any("jams" in line or "scanner" in line for line in brain.export())


def test_only_a_pipeline_that_is_executed_reaches_the_brain(brain):
    abandoned = popoto.get_redis().pipeline()
    Ticket(number="1", text="Never sent.").save(pipeline=abandoned)
    Ticket.bulk_create([Ticket(number="2", text="The VPN drops."), Ticket(number="3")])
    assert [row.number for row in Ticket.recall("VPN")] == ["2"]
    assert [memory.text for memory in brain.memories()] == ["The VPN drops."]
    Ticket.delete_all()
    Ticket.sync()
    assert brain.health().memories == 0


def test_a_new_key_and_an_async_save_are_followed(brain):
    ticket = Ticket(number="1", text="The VPN drops.")
    asyncio.run(ticket.async_save())
    ticket.number = "2"
    ticket.save(migrate_key=True)
    assert [memory.key for memory in brain.memories(history=True)] == ["Ticket:2"]


def test_a_full_sync_finds_what_happened_behind_the_mixins_back(brain):
    Ticket.create(number="1", text="This one expires.")
    popoto.get_redis().delete("Ticket:1")
    popoto.Model.save(Ticket(number="2", text="From before the mixin."))
    Ticket.sync(everything=True)
    assert [memory.text for memory in brain.memories()] == ["From before the mixin."]


def test_a_row_that_the_brain_refuses_holds_up_no_other(brain):
    with pytest.raises(InputError, match="Ticket:1 is saved, but not recallable"):
        Ticket.create(number="1", text="Hello.", author="x" * 5000)
    Ticket.create(number="2", text="The VPN drops.")
    assert brain.health().memories == 1
