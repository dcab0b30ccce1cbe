import pytest

from ecphora import Brain, FormatError, InputError


@pytest.fixture
def lines(brain):
    old = brain.remember("We met on Monday\u2028in Porto", who="Ines", key="met", data={"n": 1})
    new = brain.remember("We met in Madrid", key="met", tags=["travel"], pinned=True)
    brain.feedback(new.id, "confirmed", source="Bob")
    brain.forget(brain.remember("Never mind").id)
    brain.link(old.id, "Portugal", "at_location")
    brain.finish(brain.attempt("tests fail", "rerun").id, 1.0)
    return list(brain.export())


@pytest.fixture
def other(clock):
    with Brain(":memory:", clock=clock, timezone="UTC") as other:
        yield other


def everything(brain):
    return list(brain.memories(history=True, forgotten=True))


def with_trust(lines, trust):
    return [line.replace('"trust":1.0', f'"trust":{trust}') for line in lines]


def test_an_export_is_lossless_and_a_second_import_adds_nothing(brain, lines, other):
    assert other.load("".join(lines).splitlines()) == brain.health().memories
    assert everything(other) == everything(brain)
    assert other.predict("tests fail", "rerun") == brain.predict("tests fail", "rerun")
    assert other.health().unembedded == 0
    assert other.load(lines) == 0


def test_an_export_saved_on_windows_reads_the_same(brain, lines, other):
    saved = ("\ufeff" + "\n".join(lines).replace("\n", "\r\n")).encode()
    other.load(saved.splitlines(keepends=True))
    assert everything(other) == everything(brain)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda lines: lines[:-1], "incomplete"),
        (lambda lines: lines[:2] + lines[3:], "incomplete"),
        (lambda lines: [*lines[:3], lines[3][:20], *lines[4:]], "Line 4"),
        (lambda lines: [lines[0].replace('"format":', '"format":9'), *lines[1:]], "newer version"),
        (lambda lines: [line.replace(':00Z"', ':00"') for line in lines], "no offset"),
        (lambda lines: lines[:-2] + lines, "incomplete"),
        (lambda lines: [*lines, lines[1]], "incomplete"),
        (lambda lines: [line.replace("2026-03-12", "0001-01-01") for line in lines], "time"),
        (lambda lines: [line.replace('ility":', 'ility":-') for line in lines], "stability"),
        (lambda lines: [line.replace('"data":"{', '"data":"') for line in lines], "can't be read"),
        (lambda lines: with_trust(lines, 1.5), "a trust of 1.5"),
        (lambda lines: with_trust(lines, -1), "a trust of -1"),
        (lambda lines: [1], "must be text"),
        (lambda lines: ["hello"], "not an Ecphora export"),
        (lambda lines: [], "empty"),
    ],
)
def test_a_bad_export_is_refused_whole(lines, other, damage, complaint):
    with pytest.raises(FormatError, match=complaint):
        other.load(damage(lines))
    assert other.health().memories == 0


@pytest.mark.parametrize("given", [None, "export.jsonl"])
def test_what_is_not_lines_is_refused(other, given):
    with pytest.raises(InputError, match="such as an open file"):
        other.load(given)


def test_a_key_that_both_brains_hold_keeps_its_latest_value_alone(brain, other, clock):
    brain.remember("Red", key="colour")
    other.remember("Small", key="size")
    clock.advance(days=1)
    other.remember("Blue", key="colour")
    brain.remember("Large", key="size")
    other.load(brain.export())
    assert {memory.text for memory in other.memories()} == {"Blue", "Large"}
    assert (other.get(key="colour").text, other.health().superseded) == ("Blue", 2)
