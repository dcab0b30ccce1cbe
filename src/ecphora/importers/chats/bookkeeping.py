"""Leave out the files of an export that describe the account, and are no part of a conversation.

Their names are ordinary, so each counts as such only beside the file that marks the export.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.chats import chatgpt, slack
from ecphora.importers.files import READ_ERRORS, File, Format
from ecphora.importers.items import Item, LeftOut
from ecphora.language.grammar import word_set


class _Export(NamedTuple):
    bookkeeping_files: frozenset[str]
    marking_files: tuple[str, ...]
    is_marking_file: Callable[[File], bool]


_EXPORTS = (
    _Export(
        word_set(
            "user.json user_settings.json export_manifest.json message_feedback.json chat.html "
            "model_comparisons.json shared_conversations.json library_files.json sora.json "
            "conversation_asset_file_names.json shopping.json"
        ),
        ("conversations.json", "conversations-000.json"),
        chatgpt.FORMAT.matches,
    ),
    _Export(
        word_set(
            "users.json org_users.json channels.json groups.json dms.json mpims.json lists.json "
            "integration_logs.json canvases.json content_flags.json file_conversations.json "
            "huddle_transcripts.json"
        ),
        ("channels.json", "groups.json", "dms.json"),
        slack.is_channel_list,
    ),
)


def _matches(file: File) -> bool:
    name = PurePath(file.name).name
    with suppress(InputError, *READ_ERRORS):  # a neighbour's damage is reported in its turn
        return any(
            (neighbour := file.nearby(marking_name)) and export.is_marking_file(neighbour)
            for export in _EXPORTS
            if name in export.bookkeeping_files
            for marking_name in export.marking_files
        )
    return False


def _read(file: File) -> Iterator[Item]:
    yield LeftOut("files of an export that hold no conversation, such as its list of users")


FORMAT = Format("bookkeeping", "binary", _matches, _read)
