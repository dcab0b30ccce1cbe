import pytest

from tests.tiny_models import write_model


@pytest.fixture
def folder(new_machine, tmp_path):
    """The folder of a tiny BERT."""
    write_model(tmp_path / "tiny")
    return tmp_path / "tiny"
