"""Seeded mutations of sound files. Set FUZZ_ROUNDS for a longer run."""

import gzip
import io
import json
import os
import random
import zipfile

import pytest

from ecphora import Brain
from ecphora.importers import import_into

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
TABLE = (
    'Log\nDate,Time,Name,Notes,Kg\n,,,,kg\n25/03/2025,9:16,Zoë,"a, ""b""\nc",3.5\n45717,,Bo,,1\n'
)
RECORDS = {
    "id": 7,
    "created_at": 1.7e9,
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}], "tags": ["a"]}],
    "data": {"ana": {"date": "2025-03-25T09:00+01:00", "time": "9:00", "pets": [[1, None]]}},
}
PIECES = [
    b'"',
    b",",
    b"\n",
    b"\0",
    b"\xff",
    b"[",
    b"{}",
    b"[]",
    b"null",
    b"9" * 30,
    b"\\ud83d",
    b"-",
]


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.csv"), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


SOUND = {
    "a.csv": TABLE.encode(),
    "a.json": json.dumps(RECORDS).encode(),
    "a.jsonl": "\n".join([json.dumps(RECORDS)] * 2).encode(),
    "a.zip": zipped(TABLE),
    "a.csv.gz": gzip.compress(TABLE.encode(), mtime=0),
}


def mutated(content, chance):
    for _ in range(chance.randint(1, 4)):
        start, other = (chance.randrange(len(content) + 1) for _ in range(2))
        piece = chance.choice([*PIECES, b"", chance.randbytes(1), content[other : other + 12]])
        content = content[:start] + piece + content[start + chance.choice([0, 1, len(piece), 5]) :]
    return content


@pytest.mark.parametrize("name", SOUND)
def test_a_damaged_file_costs_that_file_alone(write, name):
    chance = random.Random(name)
    folder = write("in/z.json", ["Zebras sleep standing"]).parent
    for _ in range(ROUNDS):
        write(f"in/{name}", mutated(SOUND[name], chance))
        with Brain(":memory:", embedder=None) as brain:
            import_into(brain, folder)
            assert list(brain.memories())[-1].text == "Zebras sleep standing"
