"""New words for the same memory, and what `forget` and `erase` then take with them."""

import pytest

from ecphora import Brain, InputError
from ecphora.importers import import_into

TYPO = "The gateway crashed yesterday for 40 minuts"
MENDED = "The gateway crashed yesterday for 40 minutes"


def texts(brain, **filters):
    return [memory.text for memory in brain.memories(**filters)]


def test_a_correction_keeps_the_date_speaker_episode_source_tags_and_cause(brain, clock):
    details = {"who": "Ines", "episode": "incident", "source": "pager", "tags": ["ops"]}
    old = brain.remember(TYPO, at="2026-03-02T09:00Z", data={"sev": 1}, pinned=True, **details)
    brain.remember("We restarted it.", at="2026-03-02T09:00Z", episode="incident")
    brain.link(old.id, brain.remember("The certificate expired").id, "caused_by")
    clock.advance(days=30)

    new = brain.correct(old.id, MENDED)
    for name in ("at", "when", "who", "episode", "source", "tags", "data", "pinned"):
        assert getattr(new, name) == getattr(old, name)
    assert texts(brain, episode="incident") == [MENDED, "We restarted it."]
    steps = brain.why("why did the gateway crash?")[0].steps
    assert [step.memory.text for step in steps] == [MENDED, "The certificate expired"]
    assert TYPO not in [memory.text for memory in brain.timeline("March 2026")]
    assert brain.correct(old.id, MENDED).id == new.id


def test_a_correction_can_be_undone_and_keeps_its_key(brain):
    first = brain.remember("The office is in Prto", key="office")
    second = brain.correct(first.id, "The office is in Porto")
    assert brain.get(key="office").id == second.id
    brain.correct(second.id, first.text)
    assert texts(brain) == [first.text] == [brain.get(key="office").text]


def test_a_memory_that_another_process_has_replaced_is_not_corrected(store):
    with Brain(store, embedder=None) as ours, Brain(store, embedder=None) as theirs:
        old = ours.remember(TYPO)
        newer = theirs.remember("The gateway was down for an hour", replaces=old.id)
        with pytest.raises(InputError, match=f"replaced by {newer.id}"):
            ours.correct(old.id, MENDED)
        assert texts(ours) == [newer.text]


def test_importing_the_unchanged_file_again_leaves_a_correction(brain, tmp_path):
    file = tmp_path / "notes.md"
    file.write_text(f"# Outage\n\n{TYPO}\n")
    import_into(brain, file)
    brain.correct(next(brain.memories()).id, MENDED)
    import_into(brain, file)
    assert texts(brain) == [MENDED]


def merged(brain, folder):
    brain.remember("Ana has diabetes.", at="2026-01-05")
    brain.remember("Ana has diabetes.", at="2026-02-05")
    brain.sleep()


def corrected(brain, folder):
    first = brain.correct(brain.remember("Ana has daibetes.").id, "Ana has diabetis.")
    brain.correct(first.id, "Ana has diabetes.")


def edited(brain, folder):
    for text in ("Ana may have diabetes.", "Ana has diabetes."):
        (folder / "notes.md").write_text(f"# Health\n\n{text}\n")
        import_into(brain, folder / "notes.md")


def redefined(brain, folder):
    brain.concepts.add("Ana", attributes={"has": "suspected diabetes"})
    brain.concepts.add("Ana", attributes={"has": "diabetes"})


@pytest.mark.parametrize("tell", [merged, corrected, edited, redefined])
def test_copies_and_earlier_wordings_are_forgotten_restored_and_erased_as_one(
    brain, tmp_path, tell
):
    tell(brain, tmp_path)
    assert len(texts(brain, history=True)) > 1
    [hit] = brain.recall("Ana diabetes").hits
    brain.forget(hit.memory.id)
    assert texts(brain, history=True) == []
    brain.restore(hit.memory.id)
    assert texts(brain) == [hit.memory.text]
    brain.erase(hit.memory.id)
    assert texts(brain, history=True, forgotten=True) == []
    assert "betes" not in "".join(brain.export())


def test_erasing_only_the_old_wording_leaves_the_new_one_in_its_place(brain):
    turns = ["Hello.", "My PIN is 7391, is that safe?", "It depends."]
    _, leak, _ = brain.remember_many({"text": text, "episode": "chat"} for text in turns)
    brain.correct(leak.id, "Is my PIN safe?")
    brain.erase(leak.id)
    assert texts(brain, episode="chat") == ["Hello.", "Is my PIN safe?", "It depends."]
    assert "7391," not in "".join(brain.export())


def test_a_pattern_does_not_repeat_words_that_were_forgotten_or_corrected(brain):
    for day in "123":
        last = brain.remember("Ana missed her insulin.", at=f"2026-03-0{day}")
    assert brain.sleep().patterns
    brain.forget(last.id)
    brain.sleep()
    assert texts(brain) == []
    brain.restore(last.id)
    assert "Happened 3 times" in brain.context("Ana").text
    brain.correct(last.id, "Ana missed her train.")
    brain.sleep()
    assert "insulin" not in str(texts(brain))


def test_withdrawing_a_correction_takes_back_the_words_that_were_shared(brain):
    ward = brain.sibling("ward")
    brain.packs.create("team", invite=["ward"], strategy="broadcast")
    ward.packs.join("team")
    dose = brain.remember("The dose is 500 mg")
    brain.packs.share("team", dose.id)
    assert brain.packs.withdraw("team", brain.correct(dose.id, "The dose is 50 mg").id) == 1
    assert texts(ward) == []
