"""Procedures are kept in formats that run no code when they are read."""

import pickle
from collections import OrderedDict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, FormatError, InputError, StoreError
from ecphora.python_values import from_data, to_data
from ecphora.regions import Cerebellum

keys = st.none() | st.integers() | st.text() | st.binary() | st.sampled_from(["$type", "value"])
values = st.recursive(
    keys | st.booleans() | st.floats(allow_nan=False) | st.sets(keys) | st.just("archive"),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=8,
)


@given(values)
def test_any_plain_value_comes_back_as_it_was(value):
    assert from_data(to_data(value)) == value


@pytest.mark.parametrize("has_brain", [False, True])
def test_workflows_and_weights_survive_a_restart(tmp_path, store, has_brain):
    def cerebellum():
        return Cerebellum(
            tmp_path / "skills", brain=Brain(store, embedder=None) if has_brain else None
        )

    weights = OrderedDict(small=np.eye(3, dtype="f2"), rate=np.float32(0.5), large=np.ones(300_000))
    workflow = {"steps": ("build", "ship"), "blob": b"\0\xff", 1: None}
    assert cerebellum().store_procedure("deploy", workflow) == "Stored procedure: deploy"
    cerebellum().store_procedure("model v1.2", weights)

    assert cerebellum().load_procedure("deploy") == workflow
    loaded = cerebellum().load_procedure("model v1.2")
    assert type(loaded) is OrderedDict
    for name, array in weights.items():
        assert type(loaded[name]) is type(array)
        np.testing.assert_array_equal(loaded[name], array, strict=True)
    assert cerebellum().load_procedure("dance") == "Procedure not found"


@pytest.mark.parametrize("value", [Fraction(1, 3), [len], np.array([Fraction(1)])])
def test_other_objects_need_allow_pickle_and_a_refusal_keeps_the_old_one(tmp_path, value):
    careful, trusting = Cerebellum(tmp_path), Cerebellum(tmp_path, allow_pickle=True)
    careful.store_procedure("job", "first")
    with pytest.raises(InputError, match="allow_pickle=True"):
        careful.store_procedure("job", value)
    with pytest.raises(InputError, match="can't be pickled"):
        trusting.store_procedure("job", lambda: None)
    assert careful.load_procedure("job") == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["job.procedure"]

    trusting.store_procedure("job", value)
    assert trusting.load_procedure("job") == value
    with pytest.raises(InputError, match="allow_pickle=True"):
        careful.load_procedure("job")


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_an_old_pickle_is_read_only_when_allowed(tmp_path, protocol):
    (tmp_path / "job.pkl").write_bytes(pickle.dumps(["old"], protocol))
    cerebellum = Cerebellum(tmp_path)
    with pytest.raises(InputError, match="allow_pickle=True"):
        cerebellum.load_procedure("job")
    cerebellum.store_procedure("job", cerebellum.load_procedure("job", allow_pickle=True))
    assert cerebellum.load_procedure("job") == ["old"]


@pytest.mark.parametrize(
    "name", ["../out", "a/b", "a\\b", "..", "", "a\0", "n" * 300, "link", None]
)
def test_a_name_cannot_reach_outside_the_folder(tmp_path, name):
    cerebellum = Cerebellum(tmp_path / "skills")
    (tmp_path / "skills" / "link.procedure").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError):
        cerebellum.store_procedure(name, 1)
    with pytest.raises(InputError):
        cerebellum.load_procedure(name)
    assert [path.name for path in tmp_path.iterdir()] == ["skills"]


@pytest.mark.parametrize("has_brain", [False, True])
def test_names_that_windows_or_macos_would_confuse_get_files_of_their_own(tmp_path, has_brain):
    names = ["job", "Job", "JOB", "job.", "job ", "c:job", "job:v2", "why?", "J" * 240]
    names += ["CON", "nul", "nul .v2", "com1.old", "caf\u00e9", "cafe\u0301"]
    cerebellum = Cerebellum(tmp_path, brain=Brain(":memory:", embedder=None) if has_brain else None)
    for number, name in enumerate(names):
        cerebellum.store_procedure(name, Fraction(number), allow_pickle=True)
    loaded = [cerebellum.load_procedure(name, allow_pickle=True) for name in names]
    assert loaded == list(range(len(names)))

    files = {path.name.lower() for path in tmp_path.iterdir()}
    assert len(files) == len(names)
    for file in files:
        assert file.isascii() and not set(file) & set('<>:"|?*')
        assert file.partition(".")[0].strip() not in ("con", "nul", "com1")


def test_an_old_pickle_is_found_by_its_exact_name(tmp_path):
    (tmp_path / "Ranker.pkl").write_bytes(pickle.dumps("old"))
    cerebellum = Cerebellum(tmp_path, allow_pickle=True)
    assert cerebellum.load_procedure("Ranker") == "old"
    assert cerebellum.load_procedure("ranker") == "Procedure not found"


@pytest.mark.parametrize("kept", [0, 3, 100])
def test_a_damaged_file_says_so(tmp_path, kept):
    cerebellum, path = Cerebellum(tmp_path), tmp_path / "job.procedure"
    cerebellum.store_procedure("job", np.arange(100))
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(FormatError, match="damaged"):
        cerebellum.load_procedure("job")


def test_a_large_procedure_that_is_in_another_folder_is_not_called_unknown(tmp_path):
    brain = Brain(":memory:", embedder=None)
    Cerebellum(tmp_path / "here", brain=brain).store_procedure("model", np.ones(300_000))
    with pytest.raises(StoreError, match="in a file"):
        Cerebellum(tmp_path / "there", brain=brain).load_procedure("model")
