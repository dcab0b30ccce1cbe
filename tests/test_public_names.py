"""The names that packages list, and the docstrings of the public verbs."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import ecphora
from ecphora import Brain
from ecphora.concepts import Concepts
from ecphora.outcomes import Skills
from ecphora.packs import Packs
from ecphora.working import Working

SOURCE = Path(ecphora.__file__).parent
PACKAGES = [
    ".".join(stub.parent.relative_to(SOURCE.parent).parts) for stub in SOURCE.rglob("__init__.pyi")
]
VERBS = [
    verb
    for owner in (Brain, Concepts, Packs, Skills, Working)
    for name, verb in vars(owner).items()
    if inspect.isfunction(verb) and not name.startswith("_")
]


@pytest.mark.parametrize("name", sorted(PACKAGES))
def test_every_name_that_a_package_lists_is_a_function_or_a_class(name):
    package = import_module(name)
    assert package.__all__
    assert all(callable(getattr(package, listed)) for listed in package.__all__)


def test_results_and_errors_are_imported_without_the_engine():
    names = ", ".join(name for name in ecphora.__all__ if not name.endswith("Brain"))
    program = f"import sys; from ecphora import {names}; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb.__qualname__)
def test_a_verb_explains_every_argument(verb):
    _, *arguments = inspect.signature(verb).parameters
    assert [name for name in arguments if f"`{name}`" not in verb.__doc__] == []
