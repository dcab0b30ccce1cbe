import random

from ecphora import Brain

SECRET = "The xylophonist Zebulon owes 4417 florins because the quokka escaped"


def files(store):
    return b"".join(path.read_bytes() for path in store.parent.rglob("*") if path.is_file()).lower()


def test_erased_text_and_its_rare_words_are_in_no_file(store):
    notes = [f"Note {n} " + "padding " * random.Random(n).randrange(40) for n in range(600)]
    with Brain(store, embedder=None) as brain, Brain(store, embedder=None) as reader:
        brain.remember_many(notes[:300])
        secret = brain.remember(SECRET, who="Zebulon", key="florins", tags=["quokka"])
        brain.remember_many(notes[300:])
        brain.link(secret.id, "ledger")
        brain.feedback(secret.id, "confirmed")
        brain.sleep()
        assert reader.recall("xylophonist").hits
        assert b"xylophonist" in files(store)
        brain.erase(secret.id)
        remains = files(store) + "".join(brain.export()).lower().encode()
        assert not any(word in remains for word in (b"xylophon", b"zebulon", b"quokka", b"florin"))
        assert (reader.recall("xylophonist").hits, reader.knows("xylophonist")) == ([], 0)
        assert reader.health().memories == brain.health().memories >= 600


def test_an_erased_text_can_be_remembered_afresh(store):
    with Brain(store) as brain, Brain(store) as other:
        first = brain.remember(SECRET, tags=["old"], episode="one")
        assert other.get(first.id)
        brain.erase(first.id)
        brain.remember(SECRET, episode="one")
        assert [hit.memory.tags for hit in other.recall("who plays the xylophone?").hits] == [()]
        assert other.health().unembedded == 0


def test_a_dropped_brain_leaves_nothing(store):
    with Brain(store, embedder=None) as brain:
        brain.remember(SECRET)
        brain.drop("default")
        assert b"xylophonist" not in files(store)
        assert brain.remember("Starting again").status == "current"


def test_a_pattern_made_while_an_erasure_is_on_its_way_goes_too(store, monkeypatch):
    with Brain(store, embedder=None) as brain, Brain(store, embedder=None) as sleeper:
        tries = [brain.finish(brain.attempt(SECRET, "pay up").id, 1.0).id for _ in range(3)]
        write, reports = brain._engine.store.write, []

        def sleep_first(name, batch):
            if not reports:
                reports.append(sleeper.sleep())
            write(name, batch)

        monkeypatch.setattr(brain._engine.store, "write", sleep_first)
        brain.erase(*tries)
        assert "xylophonist" in reports[0].patterns[0]
        assert b"xylophonist" not in files(store)
