import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora.clients import jsonc

keys = st.text('ab/*",é', max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(keys, values, max_size=4)
indents = st.sampled_from([None, 2, 4, "\t"])


@given(objects, values, indents)
def test_adding_and_removing_a_value_gives_back_the_same_text(settings, value, indent):
    text = json.dumps(settings, indent=indent)
    added = jsonc.put(text, ["new"], value)
    assert json.loads(added) == {**settings, "new": value}
    restored = jsonc.remove(added, ["new"])
    assert json.loads(restored) == settings
    assert restored == text


@given(objects.filter(bool), indents, st.data())
def test_any_member_can_be_removed_and_the_comments_stay(settings, indent, data):
    lines = json.dumps(settings, indent=indent).splitlines()
    text = "\n".join(f"{line} // {number}" for number, line in enumerate(lines))
    key = data.draw(st.sampled_from(list(settings)))
    edited = jsonc.remove(text, [key])
    del settings[key]
    assert jsonc.loads(edited) == settings
    assert "// 0" in edited
    assert f"// {len(lines) - 1}" in edited


@pytest.mark.parametrize(
    "text", ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{a: 1}", "{} {}", "{,}", "/* {}", "[" * 5000]
)
def test_broken_text_is_refused(text):
    with pytest.raises(ValueError):
        jsonc.loads(text)
