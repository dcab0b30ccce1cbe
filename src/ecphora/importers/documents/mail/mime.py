"""Decode a mail message, or a web page that was saved as one (.mht)."""

import csv
import email
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import cast

from ecphora.errors import InputError
from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.charsets import BYTE_ORDER_MARKS, decode
from ecphora.importers.documents.flow import Document, Flow, check_depth
from ecphora.importers.documents.mail import history
from ecphora.importers.documents.recognition import PARSERS, is_html, kind_of
from ecphora.importers.documents.worker import parse_here
from ecphora.importers.items import Skipped
from ecphora.importers.notes.blocks import Block

_MAX_HEADER_CHARS = 100_000
_MAX_STUB_CHARS = 300  # a shorter plain part may only say "open this in a browser"
_STUB_RATIO = 5  # it is taken for that if the HTML has this many times its text; set by hand
_THUNDERBIRD_DELETED = 0x0008
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


@dataclass
class Mail:
    id: str  # "" if it has none
    thread: str  # the id of its first message
    subject: str
    date: datetime | None
    people: dict[str, list[tuple[str, str]]]  # by header, such as "To": names and addresses
    texts: list[history.Message] = field(default_factory=list)  # its own, then those it quotes
    attachments: list[tuple[str, list[Block]]] = field(default_factory=list)  # with their names
    enclosed: list["Mail"] = field(default_factory=list)  # messages forwarded as attachments
    left_out: Counter[str] = field(default_factory=Counter)


def parse(data: bytes) -> Mail | None:
    """The message, or None if its mailbox marks it as spam or as deleted."""
    if data.startswith(BYTE_ORDER_MARKS):  # a text editor or PowerShell saved it
        data = decode(data, None).encode()
    message = email.message_from_bytes(data)
    if not message.keys():
        raise InputError("it has no mail headers")
    status = re.fullmatch(r"[0-9a-fA-F]{4}", _raw_header(message, "X-Mozilla-Status"))
    is_deleted = status and int(status[0], 16) & _THUNDERBIRD_DELETED
    if is_deleted or {"Spam", "Trash"} & {*_header(message, "X-Gmail-Labels").split(",")}:
        return None
    return _read_message(message, depth=0)


def parse_web_archive(data: bytes) -> Document:
    parts = [part for part in email.message_from_bytes(data).walk() if not part.is_multipart()]
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise InputError("it is a web archive with no page in it")
    return cast("Document", parse_here("html:parse", _bytes(page), page.get_content_charset()))


def _read_message(message: Message, depth: int) -> Mail:
    ids = [
        "".join(_MESSAGE_ID.findall(_raw_header(message, name))[:1])
        for name in ("References", "In-Reply-To", "Message-ID")
    ]
    people = {name: _people(message, name) for name in ("From", "To", "Cc", "Bcc")}
    thread = next(filter(None, ids), "")
    mail = Mail(ids[-1], thread, _header(message, "Subject"), _date(message), people)
    mail.texts += history.split_history("\n\n".join(_read_part(message, mail, depth)))
    return mail


def _read_part(part: Message, mail: Mail, depth: int) -> Iterator[str]:
    """Yield the texts of the body, and add all else to `mail`."""
    check_depth(depth)
    kind = part.get_content_type()
    children = cast("list[Message]", part.get_payload()) if part.is_multipart() else []
    name = _decoded(part.get_filename() or "")
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise InputError("it is encrypted or sealed; save a decrypted copy from your mail program")
    if kind == "message/rfc822":
        mail.enclosed += [_read_message(child, depth + 1) for child in children]
    elif kind == "multipart/alternative" and children:
        yield _read_alternatives(children, mail, depth + 1)
    elif kind.startswith("multipart/"):
        if not children:
            raise InputError("it is damaged (its parts can't be told apart)")
        for child in children:
            yield from _read_part(child, mail, depth + 1)
    elif kind in ("text/plain", "text/html") and not name:
        text = _text(part)
        if kind == "text/html" or is_html(text):
            text = parse_here("html:mail_text", text.encode(errors="replace"), mail.left_out)
        yield text
    else:
        mail.attachments.append((name, _attachment_blocks(part, name, mail.left_out)))


def _read_alternatives(parts: list[Message], mail: Mail, depth: int) -> str:
    """The plain version, unless it is only a stub. Attachments may be within another version."""
    text = ""
    for part in sorted(parts, key=lambda part: part.get_content_type() != "text/plain"):
        if part.get_content_type() == "text/html" and len(text) > _MAX_STUB_CHARS:
            continue
        try:
            other = "\n\n".join(_read_part(part, mail, depth)).strip()
        except InputError:
            if not text:
                raise
        else:
            if len(text) <= _MAX_STUB_CHARS and len(other) > _STUB_RATIO * len(text):
                text = other
    return text


def _attachment_blocks(part: Message, name: str, left_out: Counter[str]) -> list[Block]:
    data = _bytes(part)
    suffix = "." + name.rpartition(".")[2].lower()
    flow = Flow()
    try:
        kind = kind_of(data, suffix, lambda: io.BytesIO(data))
        if kind in PARSERS:
            return cast("Document", parse_here(PARSERS[kind], data)).blocks
        if not kind and suffix in (".csv", ".tsv"):
            text = _text(part)
            delimiter = max(",;\t", key=text.partition("\n")[0].count)
            rows = csv.reader(io.StringIO(text), delimiter=delimiter)
            flow.add_table([[" ".join(cell.split()) for cell in row] for row in rows])
        elif not kind and suffix in (".txt", ".md"):
            for paragraph in _text(part).split("\n\n"):
                flow.add_text(paragraph)
        else:
            is_image = part.get_content_maintype() == "image"
            left_out[reasons.IMAGES if is_image else "attachments of other kinds"] += 1
    except (InputError, csv.Error) as error:
        return [Skipped("", str(error))]
    return flow.blocks()


def _bytes(part: Message) -> bytes:
    return cast("bytes | None", part.get_payload(decode=True)) or b""


def _text(part: Message) -> str:
    text = decode(_bytes(part), part.get_content_charset())
    text = re.sub(r"\r\n?", "\n", text)
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # RFC 3676: a line that ends in a space goes on in the next one, if that is quoted as deeply.
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    pieces: list[str] = []
    open_marks = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        marks, words = line[: len(line) - len(words)], words.removeprefix(" ")
        start = f"\n{marks} " if marks else "\n"
        pieces.append(space if marks == open_marks else start)
        open_marks = marks if words.endswith(" ") and words != "-- " else None
        pieces.append(words if open_marks is None else words[:-1])
    return "".join(pieces)[1:]


def _raw_header(message: Message, name: str) -> str:
    values = [value for key, value in message.raw_items() if key.lower() == name.lower()]
    data = ", ".join(values)[:_MAX_HEADER_CHARS].encode("ascii", "surrogateescape")
    return " ".join(decode(data, message.get_content_charset()).split())


def _header(message: Message, name: str) -> str:
    return _decoded(_raw_header(message, name))


def _decoded(text: str) -> str:
    """Decode words such as "=?utf-8?q?Jos=C3=A9?="."""
    with suppress(HeaderParseError, ValueError):
        text = "".join(
            words
            if isinstance(words, str)
            else (decode(words, charset) if charset else words.decode("raw-unicode-escape"))
            for words, charset in decode_header(text)
        )
    return " ".join(text.split())


def _people(message: Message, header: str) -> list[tuple[str, str]]:
    text = _raw_header(message, header)
    people = [(_decoded(name), address) for name, address in getaddresses([text])]
    if text and not all("@" in address for _, address in people):
        return [(_decoded(text), "")]  # such as "Ana Ruiz", or a name with an unquoted comma
    return people if text else []


def _date(message: Message) -> datetime | None:
    received = str(message.get("Received", "")).rpartition(";")[2]
    for text in (_raw_header(message, "Date"), received):
        for read in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError):
                date = read(text)
                return date.replace(tzinfo=UTC) if text.endswith("-0000") else date
    return None
