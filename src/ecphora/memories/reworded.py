"""Find the memories that were superseded only by another wording of themselves."""

from ecphora.core import View
from ecphora.core.records.links import CORRECTION, StoredLink


def merged_rows(view: View) -> list[int]:
    """The rows of duplicates that sleep merged away."""
    links = view.index.links
    nodes = links.table.values["end"][links.merges.values]
    rows = map(view.index.memories.ids.last, nodes.tolist())
    return [row for row in rows if row is not None]


def corrected_rows(view: View) -> list[int]:
    """The rows of memories that were corrected."""
    ids = view.index.catalog.ids(StoredLink.prefix, f"origin:{CORRECTION}")
    links = view.get_many(StoredLink, ids).values()
    rows = (view.index.memories.row(link.end) for link in links if link.until is None)
    return [row for row in rows if row is not None]
