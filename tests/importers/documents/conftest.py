import pytest

from ecphora.importers import import_into


@pytest.fixture
def read(brain, write):
    """Import a file, and give all the brain's text. `read.report` is then the import's report."""

    def read(name, content, **options):
        path = write(name, content)
        read.report = import_into(brain, path, **options)
        assert import_into(brain, path, **options).added == 0
        return "\n\n".join(memory.text for memory in brain.memories())

    return read
