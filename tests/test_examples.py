"""Every example runs, and shows what it sets out to show."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
SHOWN = {
    "agent_loop": "it now suggests: clear the logs",
    "basic_usage": "episodic   The van would not start",
    "chat_loop": "I can't eat gluten",
    "memory_consolidation": "Still in hand: ['snack']",
    "memory_sharing": "Second tip reached: ['tester']",
    "skill_development": "stir-frying: Expert",
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example(example, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    # The chat loop prints the profile too, so only what it gives for the request counts.
    assert SHOWN[example.stem] in capsys.readouterr().out.rpartition("the model is given:")[2]
