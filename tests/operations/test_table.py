"""What every door relies on in the table of operations."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from ecphora import InputError
from ecphora.operations import OPERATIONS, to_json_data
from ecphora.operations.plain_text import escape_controls, one_line


def test_listing_the_operations_loads_no_engine():
    program = "import sys, ecphora.operations; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_an_operation_has_help_and_types_that_json_can_carry(operation):
    assert operation.summary.endswith(".") and len(operation.summary) <= 64
    assert TypeAdapter(operation.result).json_schema() is not None
    for parameter in operation.parameters:
        assert parameter.help.endswith(".")
        if not parameter.required:
            TypeAdapter(parameter.type).validate_json(json.dumps(to_json_data(parameter.default)))


def test_a_wrong_or_missing_argument_is_named(brain):
    with pytest.raises(InputError, match="no argument 'query': it takes cue, limit"):
        OPERATIONS["recall"].run(brain, query="backups")
    with pytest.raises(InputError, match="needs the argument cue"):
        OPERATIONS["recall"].run(brain)


def test_none_stands_for_the_default(brain):
    assert OPERATIONS["list"].run(brain, limit=None, tags=None) == []


@given(st.text())
def test_any_text_is_made_harmless(text):
    assert all(
        char in "\n\t" or not (char < " " or "\x7f" <= char <= "\x9f")
        for char in escape_controls(text)
    )
    assert len(one_line(text).splitlines()) <= 1
    assert escape_controls(escape_controls(text)) == escape_controls(text)
