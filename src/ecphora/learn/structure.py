"""Read the causes and relations of a new text."""

from ecphora.records.structure import Structure


def read_structure(text: str, who: str | None) -> tuple[Structure | None, list[str]]:
    """The structure, and the labels by which its memory is to be found."""
    return None, []
