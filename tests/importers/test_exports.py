import gzip
import io
import json

import pytest

from ecphora import Brain, InputError
from ecphora.importers import import_into


@pytest.fixture
def export():
    with Brain(":memory:", embedder=None) as other:
        other.remember("The wifi password is hunter22", key="wifi", pinned=True)
        other.forget(other.remember("I keep wasps").id)
        return "".join(other.export())


def records(export):
    return [json.loads(line) for line in export.splitlines()]


@pytest.mark.parametrize(
    "saved",
    [
        lambda export: export,
        lambda export: f"```json\n{export}```\n",
        lambda export: f"// Monday's backup\n{export}",
        lambda export: json.dumps(records(export), indent=2),
        lambda export: "\n".join(json.dumps(record, indent=2) for record in records(export)),
    ],
    ids=["as written", "fenced", "commented", "as a list", "indented"],
)
def test_a_brains_own_export_comes_back_whole(brain, said, export, saved):
    assert import_into(brain, io.BytesIO(saved(export).encode())).skipped == 0
    assert said() == [(None, "The wifi password is hunter22")]
    assert brain.get(key="wifi").pinned


@pytest.mark.parametrize(
    ("damaged", "fault"),
    [
        (lambda export: export[: export.rindex(b"{")], "incomplete"),
        (lambda export: export.replace(b'wasps"', b"wasps"), "broken JSON at line"),
        (lambda export: gzip.compress(export * 500)[:-20], "can't be read"),
    ],
)
def test_nothing_of_a_damaged_export_comes_in(brain, said, export, damaged, fault):
    with pytest.raises(InputError, match=fault):
        import_into(brain, io.BytesIO(damaged(export.encode())))
    assert said() == []
