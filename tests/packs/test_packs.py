"""Teams of brains that share memories."""

import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, EcphoraError, InputError, NotFoundError, StoreError


def team_of(ana, **rules):
    ben, cy = ana.sibling("ben"), ana.sibling("cy")
    ana.packs.create("team", invite=["ben", "cy"], **rules)
    ben.packs.join("team")
    cy.packs.join("team")
    return ana, ben, cy


def plain_team(store=":memory:", **rules):
    return team_of(Brain(store, "ana", embedder=None), **rules)


def tell(brain, text, pack="team", **arguments):
    return brain.packs.share(pack, brain.remember(text).id, **arguments)


def texts(brain):
    return [memory.text for memory in brain.memories()]


def test_a_shared_memory_is_recalled_by_meaning_and_keeps_its_origin(brain):
    ana, ben, cy = team_of(brain)
    original = ana.remember(
        "Deploys are frozen in December.", who="Lee", tags=["ops"], key="freeze"
    )
    assert ana.packs.share("team", original.id).recipients == ["ben", "cy"]
    copy = ben.recall("can we release over the winter holidays?").hits[0].memory
    assert (copy.text, copy.who, copy.at, copy.tags) == (
        original.text,
        "Lee",
        original.at,
        ("ops",),
    )
    assert (copy.origin, copy.key) == ("default", None)
    assert cy.packs.received("team") == [cy.get(copy.id)]
    assert ana.brains() == ["ben", "cy", "default"]


def test_trust_is_directed_and_starts_at_the_threshold():
    ana, ben, _ = plain_team(threshold=0.7)
    assert ben.packs.get("team").trust == {"ana": 0.7, "cy": 0.7}
    ben.packs.trust("team", "ana", 0.2)
    assert tell(ana, "Lunch is at noon.").recipients == ["cy"]
    assert tell(ana, "Tea is at four.", to="ben").recipients == []
    assert tell(ben, "The lift is broken.").recipients == ["ana", "cy"]
    assert texts(ben) == ["The lift is broken."]


def test_a_broadcast_reaches_all_and_a_selection_only_those_named():
    ana, ben, _ = plain_team(strategy="broadcast")
    ben.packs.trust("team", "ana", 0)
    assert tell(ana, "Fire drill at ten.").recipients == ["ben", "cy"]
    ana.packs.create("team", strategy="selective")
    assert tell(ana, "Your review is due.", to=["cy"]).recipients == ["cy"]
    assert texts(ben) == ["Fire drill at ten."]
    with pytest.raises(InputError, match="needs recipients"):
        tell(ana, "To whom it may concern.")


def test_offers_are_searched_and_taken_on_request():
    ana, ben, cy = plain_team(strategy="request")
    ana.remember("The signing keys are in the safe.")
    assert tell(ana, "Rotate the signing keys on Fridays.").offered
    assert texts(ben) == []
    [hit] = ben.packs.search("team", "signing keys").hits
    assert ben.packs.take("team", hit.memory.id).origin == "ana"
    assert texts(ben) == ["Rotate the signing keys on Fridays."]
    assert ana.packs.shared("team")[0].recipients == ["ben"]

    cy.packs.trust("team", "ana", 0.1)
    assert cy.packs.search("team", "signing keys").hits == []
    with pytest.raises(NotFoundError):
        cy.packs.take("team", hit.memory.id)


def test_a_memory_is_delivered_once_even_if_its_copy_was_erased():
    ana, ben, cy = plain_team()
    share = tell(ana, "The wifi password changes monthly.")
    ben.erase(ben.packs.received("team")[0].id)
    before = cy.packs.received("team")
    ana.packs.share("team", share.id)
    assert texts(ben) == []
    assert [memory.id for memory in cy.memories()] == [before[0].id]


def test_recall_follows_trust_as_it_changes():
    ana, ben, cy = plain_team(strategy="broadcast")
    tell(ana, "Cache warming speeds up the shop.")
    tell(cy, "Cache warming speeds up the shop.")
    for favourite, other in (("ana", "cy"), ("cy", "ana")):
        ben.packs.trust("team", favourite, 0.9)
        ben.packs.trust("team", other, 0.2)
        assert [hit.memory.origin for hit in ben.recall("cache warming").hits] == [favourite, other]


def test_feedback_moves_trust_and_each_memory_counts_once():
    ana, ben, cy = plain_team()
    tell(ana, "The backup runs at two.")
    [copy] = ben.packs.received("team")

    def trust_after(signal):
        ben.feedback(copy.id, signal)
        return ben.packs.get("team").trust["ana"]

    raised = trust_after("confirmed")
    assert raised > 0.5
    assert trust_after("confirmed") == trust_after("used") == raised
    assert trust_after("wrong") < 0.5
    assert tell(ana, "The restore takes an hour.").recipients == ["cy"]
    assert trust_after("confirmed") == raised
    assert cy.packs.get("team").trust["ana"] == 0.5


def test_a_shared_memory_contradicts_ones_own_and_never_supersedes_it():
    ana, ben, _ = plain_team()
    own = ben.remember("The staging port is 5432.")
    keyed = ben.remember("Use tabs.", key="style")
    tell(ana, "The staging port is now 6543.")
    ana.packs.share("team", ana.remember("Use spaces.", key="style").id)
    assert ben.get(own.id).status == "current"
    assert ben.get(key="style").id == keyed.id
    assert [conflict.older.id for conflict in ben.conflicts()] == [own.id]


def test_a_senders_new_version_supersedes_its_earlier_copy():
    ana, ben, _ = plain_team()
    for text in ("Use tabs.", "Use spaces.", "Use tabs."):
        ana.packs.share("team", ana.remember(text, key="style").id)
        assert texts(ben) == [text]


def test_erasing_the_original_wipes_every_copy_from_the_files(store):
    ana, ben, cy = plain_team(store)
    share = tell(ana, "The vault code is zebra-quartz.")
    ana.packs.share("team", share.id, strategy="request")
    tell(ana, "The vault is in the cellar.")
    ana.erase(share.id)
    assert texts(ben) == texts(cy) == ["The vault is in the cellar."]
    assert ben.packs.search("team", "vault code").hits == []
    files = [path for path in store.parent.rglob("*") if path.is_file()]
    assert not any(b"zebra-quartz" in path.read_bytes() for path in files)
    assert tell(ana, "The vault code is zebra-quartz.").recipients == ["ben", "cy"]
    assert len(texts(ben)) == 2


def test_dropping_a_brain_erases_its_copies_and_its_membership():
    ana, ben, cy = plain_team()
    tell(ana, "Ana's note.")
    tell(ben, "Ben's note.")
    cy.drop("ana")
    assert texts(ben) == texts(cy) == ["Ben's note."]
    assert cy.packs.get("team").members == ["ben", "cy"]


def test_leaving_ends_access_and_erasure_still_reaches_what_was_left_behind():
    ana, ben, cy = plain_team()
    tell(ana, "The roadmap is secret.")
    given_before = tell(ben, "Ben likes tea.")
    tell(ben, "Ben knows Perl.", strategy="request")
    ben.packs.leave("team")
    assert texts(ben) == ["Ben likes tea.", "Ben knows Perl."]
    assert tell(ana, "Ben has left.").recipients == ["cy"]
    assert cy.packs.search("team", "Perl").hits == []
    for refused in (ben.packs.join, ben.packs.received, ben.packs.get, ben.packs.leave):
        with pytest.raises(InputError, match="not a member"):
            refused("team")
    assert "Ben likes tea." in texts(cy)
    ben.erase(given_before.id)
    assert "Ben likes tea." not in texts(cy)


def test_rejoining_clears_no_name_and_only_the_leader_expels():
    ana, ben, cy = plain_team()
    cy.packs.trust("team", "ben", 0.1)
    with pytest.raises(InputError, match="leads the pack"):
        ben.packs.expel("team", "cy")
    ana.packs.expel("team", "ben")
    ana.packs.invite("team", "ben")
    ben.packs.join("team")
    assert tell(ben, "I am back.").recipients == ["ana"]


def test_a_copy_that_came_through_two_packs_stays_until_both_are_gone():
    ana, ben, _ = plain_team()
    ana.packs.create("pair", invite="ben")
    ben.packs.join("pair")
    share = tell(ana, "Standup moved to nine.")
    ana.packs.share("pair", share.id)
    ben.packs.leave("team")
    assert texts(ben) == ["Standup moved to nine."]
    assert ana.packs.withdraw("pair", share.id) == 1
    assert texts(ben) == []
    assert ana.get(share.id).status == "current"


def test_nothing_reaches_a_brain_that_was_only_invited():
    ana = Brain(":memory:", "ana", embedder=None)
    ana.packs.create("team", invite="ben", strategy="broadcast")
    assert tell(ana, "Anyone there?").recipients == []
    assert ana.sibling("ben").packs.all()[0].invited == ["ben"]
    ana.packs.leave("team")
    assert ana.sibling("ben").packs.all() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ana, ben: ana.packs.create("x", strategy="gossip"), "no strategy 'gossip'"),
        (lambda ana, ben: ana.packs.create("x", threshold=2), "from 0 to 1"),
        (lambda ana, ben: ana.packs.create("x", invite=[".packs"]), "dot"),
        (lambda ana, ben: ana.packs.create(" "), "empty"),
        (lambda ana, ben: ben.packs.create("team"), "already"),
        (lambda ana, ben: ana.packs.join("nowhere"), "no pack named"),
        (lambda ana, ben: ana.sibling("eve").packs.join("team"), "must be invited"),
        (lambda ana, ben: ana.sibling("eve").packs.search("team", "hello"), "not a member"),
        (lambda ana, ben: tell(ana.sibling("eve"), "Trust me."), "not a member"),
        (lambda ana, ben: tell(ana, "Psst.", to="eve"), "not a member"),
        (lambda ana, ben: ana.packs.trust("team", "eve", 0.5), "not a member"),
        (lambda ana, ben: ana.packs.trust("team", "ana", 0.5), "is this brain"),
        (lambda ana, ben: ana.packs.trust("team", "ben", float("nan")), "from 0 to 1"),
        (lambda ana, ben: ana.packs.share("team", "0" * 16), "no memory"),
        (lambda ana, ben: ben.packs.share("team", next(ben.memories()).id), "came from 'ana'"),
    ],
)
def test_bad_calls_are_refused_with_a_reason(call, message):
    ana, ben, _ = plain_team()
    tell(ana, "Hello.")
    with pytest.raises(EcphoraError, match=message):
        call(ana, ben)
    assert texts(ben) == ["Hello."]


class Outage:
    """Lets so many writes through to a brain's store, and then runs `interrupt` before the next."""

    def __init__(self, brain, writes, interrupt=None):
        self.store, self.left, self.interrupt = brain._engine.store, writes, interrupt

    def __enter__(self):
        write = self.store.write

        def failing(name, batch):
            self.left -= 1
            if self.left < 0 and self.interrupt is None:
                raise StoreError("The store went away.")
            if self.left == -1:
                self.interrupt()
            write(name, batch)

        self.store.write = failing

    def __exit__(self, kind, *_):
        del self.store.write
        return kind is StoreError


@given(st.integers(0, 4), st.integers(0, 9), st.booleans())
def test_a_crash_between_any_two_commits_is_mended_by_calling_again(sharing, erasing, shares_again):
    ana, ben, cy = plain_team()
    memory = ana.remember("The launch is on Monday.")
    with Outage(ana, sharing):
        ana.packs.share("team", memory.id)
    if shares_again:
        ana.packs.share("team", memory.id)
        assert texts(ben) == texts(cy) == [memory.text]
    with Outage(ana, erasing):
        ana.erase(memory.id)
    with suppress(NotFoundError):
        ana.erase(memory.id)
    assert texts(ana) == texts(ben) == texts(cy) == []


@pytest.mark.parametrize("writes", range(3))
def test_an_erasure_that_overtakes_a_delivery_leaves_no_copy(writes):
    ana, ben, cy = plain_team()
    memory = ana.remember("The launch is on Monday.")
    with Outage(ana, writes, lambda: ana.sibling("ana").erase(memory.id)):
        ana.packs.share("team", memory.id)
    assert texts(ana) == texts(ben) == texts(cy) == []


@pytest.mark.parametrize("writes", range(3))
def test_leaving_while_a_delivery_is_on_its_way_leaves_no_copy(writes):
    ana, ben, cy = plain_team()
    memory = ana.remember("The launch is on Monday.")
    with Outage(ana, writes, lambda: ben.packs.leave("team")):
        ana.packs.share("team", memory.id)
    assert (texts(ben), texts(cy)) == ([], [memory.text])


MEMBER = """
import sys
from ecphora import Brain

with Brain(sys.argv[1], sys.argv[2], embedder=None) as brain:
    for number in range(5):
        brain.packs.share("team", brain.remember(f"Finding {number} by {brain.name}.").id)
"""


@pytest.mark.parametrize("where", ["store", "cluster_url"])
def test_three_processes_share_and_the_untrusted_one_reaches_no_one(where, request):
    store = request.getfixturevalue(where)
    ana, ben, cy = plain_team(store)
    with ana:
        for member in (ana, ben):
            member.packs.trust("team", "cy", 0.1)
        commands = [
            [sys.executable, "-c", MEMBER, str(store), name] for name in ("ana", "ben", "cy")
        ]
        assert [process.wait() for process in [*map(subprocess.Popen, commands)]] == [0, 0, 0]
        heard = [
            sorted(copy.origin for copy in one.packs.received("team")) for one in (ana, ben, cy)
        ]
        assert heard == [["ben"] * 5, ["ana"] * 5, ["ana"] * 5 + ["ben"] * 5]
