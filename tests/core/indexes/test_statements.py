import numpy as np

from ecphora import Brain
from tests.memories.test_embedding import hashing

TURN = "We moved to Bristol! Know a plumber? My son is deaf."


def indexed(brain):
    """The text of each statement that has a vector."""
    with brain._engine.view() as view:
        statements = view.index.statements
        slots = np.flatnonzero(statements.vectors.filled.values)
        return [
            view.entries([row])[0].text[statement["start"] : statement["end"]]
            for row, statement in zip(
                statements.owner.values[slots], statements.table.values[slots], strict=True
            )
        ]


def test_the_users_lasting_sentences_get_vectors_of_their_own(brain):
    turn, _ = brain.observe([TURN, ("assistant", "I prefer copper pipes.")], episode="chat")
    assert indexed(brain) == ["We moved to Bristol!", "My son is deaf."]
    brain.erase(turn.id)
    assert indexed(brain) == []


def test_statements_are_embedded_late_and_by_a_new_model(store):
    with Brain(store, embedder=None) as brain:
        brain.observe([TURN], episode="chat")
    for embedder in ("default", hashing(64)):
        with Brain(store, embedder=embedder) as brain:
            assert (brain.reindex(), brain.reindex()) == (1, 0)
            assert indexed(brain) == ["We moved to Bristol!", "My son is deaf."]
