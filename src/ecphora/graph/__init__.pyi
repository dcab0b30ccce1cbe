from .enrichment import enrich
from .enrichment_thread import enrich_later
from .links import alias, link, links, unlink
from .neighbourhood import neighbourhood, whole_graph
from .path import path
from .why import why

__all__ = [
    "alias",
    "enrich",
    "enrich_later",
    "link",
    "links",
    "neighbourhood",
    "path",
    "unlink",
    "whole_graph",
    "why",
]
