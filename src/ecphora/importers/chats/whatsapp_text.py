"""Tell what a person wrote from what WhatsApp added, which is in the phone's language.

An iPhone puts a left-to-right mark before each of its own phrases. Android puts most of its own in
angle brackets.
"""

import re
from collections.abc import Iterator

from ecphora.importers.chats.turns import DELETED, EMPTY
from ecphora.importers.chats.whatsapp_stamps import MARKS
from ecphora.importers.content import MEDIA
from ecphora.importers.items import LeftOut

OWN_PHRASE_MARK = "\u200e"
WITHOUT_MARKS = str.maketrans("", "", MARKS)

_PLACEHOLDER = LeftOut("notices, and placeholders for pictures or deleted messages")
_EDIT_MARK = LeftOut("marks that a message was edited")
# <attached: 00000012-PHOTO-2025-03-25.jpg>, from an iPhone. The group is the file's name.
_ATTACHED = re.compile(r"<[^<>:：\n]{1,30}[:：] ?\d{8}-([^<>\n]{1,255})>")
_IPHONE_MEDIA_NAME = re.compile(r"[A-Z]+-\d{4}-\d\d-\d\d[\d-]*\.\w+")
# IMG-20250325-WA0001.jpg (file attached), from Android. A document's line has its real name.
_ANDROID_MEDIA = re.compile(r"[A-Z]{3}-\d{8}-WA\d+\.\w* \([^()]+\)")
# <Media omitted> or <This message was edited>, but not <div>, <3 or <ana@example.com>.
_PHRASE = r"<(?![a-z])[^\s\d<>@/=][^\d<>@/=\n]{2,60}>"
_WHOLE_PHRASE, _LAST_PHRASE = re.compile(_PHRASE), re.compile(rf"[ {OWN_PHRASE_MARK}]({_PHRASE})\Z")
_MIN_SENTENCE_WORDS, _MIN_SENTENCE_CHARS = 3, 8  # the second is for scripts without spaces
# Nothing but their words shows these on Android, so in another language they stay, as said.
_DELETED_ON_ANDROID = ("This message was deleted", "You deleted this message")


def written_parts(body: str, *, is_iphone: bool, has_attachment: bool) -> Iterator[str | LeftOut]:
    """The text that the sender wrote, if there is any, and an item for whatever was taken out."""
    body = body.strip()
    if last := _LAST_PHRASE.search(body[-100:]):
        is_marked = last[0].startswith(OWN_PHRASE_MARK)
        if (is_marked or _is_sentence(last[1][1:-1])) and (
            rest := body.removesuffix(last[0]).strip()
        ):
            body = rest
            yield _EDIT_MARK
    is_left_out = True
    first_line, _, caption = body.translate(WITHOUT_MARKS).partition("\n")
    if _ATTACHED.search(body):
        body = _ATTACHED.sub(_document_name, body)
        yield LeftOut(MEDIA)
    elif _ANDROID_MEDIA.fullmatch(first_line) or _is_whole_phrase(first_line, is_iphone):
        body = caption
        yield LeftOut(MEDIA)
    elif is_iphone and (kept := _without_own_phrase(body, has_attachment)) != body:
        body = kept
        yield _PLACEHOLDER
    elif body.rstrip(".") in _DELETED_ON_ANDROID:
        body = ""
        yield DELETED
    else:
        is_left_out = False
    text = body.translate(WITHOUT_MARKS).strip()
    if text and text != "null":  # Android's word for what it can't export, such as a call
        yield text
    elif not is_left_out:
        yield EMPTY


def _is_sentence(phrase: str) -> bool:
    """A few words or a name in angle brackets, such as <Your name>, may be the writer's."""
    words = phrase.split()
    if phrase[0] > "\u3000":
        return len(phrase) >= _MIN_SENTENCE_CHARS
    return len(words) >= _MIN_SENTENCE_WORDS and not words[-1].istitle()


def _is_whole_phrase(line: str, is_iphone: bool) -> bool:
    is_one_latin_word = line.isascii() and " " not in line
    return not is_iphone and not is_one_latin_word and bool(_WHOLE_PHRASE.fullmatch(line))


def _document_name(attached: re.Match[str]) -> str:
    return "" if _IPHONE_MEDIA_NAME.fullmatch(attached[1]) else f"File: {attached[1]}"


def _without_own_phrase(body: str, has_attachment: bool) -> str:
    """A poll, which has several lines, and a location, which has a link, are kept whole."""
    before, mark, phrase = body.rpartition(OWN_PHRASE_MARK)
    if not mark or "\n" in phrase or "://" in phrase:
        return body
    if body.startswith(mark):
        return body if "\n" in body else ""
    return before if has_attachment else body
