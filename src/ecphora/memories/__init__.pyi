from .capture import capture
from .conflicts import conflicts, settle
from .correct import correct
from .erase import erase
from .feedback import feedback
from .forget import forget, restore
from .history import history
from .listing import get, list_memories
from .observe import observe
from .past_turns import observe_past, unheard
from .pin import pin
from .redo import redo_conversation
from .remember import prepare, remember, remember_many, store_notes, write
from .reread import reindex
from .short_ids import full_id
from .transfer import export, load
from .trimming import trim
from .undo import find_imported, undo_import

__all__ = [
    "capture",
    "conflicts",
    "correct",
    "erase",
    "export",
    "feedback",
    "find_imported",
    "forget",
    "full_id",
    "get",
    "history",
    "list_memories",
    "load",
    "observe",
    "observe_past",
    "pin",
    "prepare",
    "redo_conversation",
    "reindex",
    "remember",
    "remember_many",
    "restore",
    "settle",
    "store_notes",
    "trim",
    "undo_import",
    "unheard",
    "write",
]
