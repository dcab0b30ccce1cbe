"""Make the items of a file of mail. They are documents, even where the user is the sender."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from ecphora.errors import InputError
from ecphora.importers.documents.mail.mailboxes import messages
from ecphora.importers.documents.mail.mime import Mail
from ecphora.importers.documents.reading import placed
from ecphora.importers.documents.worker import parse_in_worker
from ecphora.importers.files import File
from ecphora.importers.items import (
    Item,
    LeftOut,
    MailText,
    Note,
    SectionsEnd,
    SectionsStart,
    Skipped,
)
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.passages import Passage, split_into_passages
from ecphora.language.secrets import mask_secrets

_MAX_RECIPIENTS = 10  # of one header. More would crowd the message out of a prompt.
_MAX_HEADER_CHARS = 1000  # each part of a message repeats its headers
_SIGNATURE = re.compile(r"^-- ?\n(?>(?:.*+\n?){0,10})\Z", re.MULTILINE)
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)


def read_mail(file: File) -> Iterator[Item]:
    with file.open() as stream:
        for number, data in enumerate(messages(stream), 1):
            place = f"{file.name}, message {number}"
            try:
                mail = parse_in_worker("mail.mime:parse", data)
            except InputError as error:
                yield Skipped(place, str(error))
            else:
                yield from _items(mail, file, place) if mail else [LeftOut("spam and deleted mail")]
    # Format 1 stored a file of mail as raw text, in sections. This empty list supersedes them.
    yield SectionsStart(file.name)
    yield SectionsEnd()


def _items(mail: Mail, file: File, place: str) -> Iterator[Item]:
    own, *earlier = mail.texts
    sender = next((name or address for name, address in mail.people["From"]), None)
    subject = mail.subject[:_MAX_HEADER_CHARS] or "(no subject)"
    id = _digest(mail.id or f"{sender} {mail.date} {subject}")
    episode = f"mail:{_digest(mail.thread) if mail.thread else id}"
    in_thread = Note(text="", source=file.name, episode=episode, at=mail.date or file.modified)
    if mail.date:
        in_thread["kind"] = "event"  # or its time would count as that of its file
    by_sender: Note = {**in_thread, "who": sender}

    heading = "\n".join([subject, *_people_lines(mail)])
    yield _message_text(by_sender, id, heading, own.text)
    for number, (name, blocks) in enumerate(mail.attachments, 1):
        for block in placed(blocks, f"{place}, {name}"):
            if isinstance(block, LeftOut | Skipped):
                yield block
        if any(isinstance(block, Heading | Text) for block in blocks):
            yield MailText(_notes(by_sender, f"{id}:file {number}", f"{subject} › {name}", blocks))
    for quote in earlier:
        heading = f"{subject}\nQuoted by {sender or 'the sender'}. {quote.attribution}".rstrip()
        id = _digest(episode + mask_secrets(quote.attribution))
        yield _message_text(in_thread, id, heading, quote.text, quote.attribution)
    for enclosed in mail.enclosed:
        yield from _items(enclosed, file, place)
    yield from (LeftOut(reason, count) for reason, count in mail.left_out.items())


def _people_lines(mail: Mail) -> Iterator[str]:
    for header, people in mail.people.items():
        names = [f"{name} <{at}>" if name and at else name or at for name, at in people]
        if len(names) > _MAX_RECIPIENTS:
            mail.left_out["recipients of mail to many"] += len(names) - _MAX_RECIPIENTS
            names[_MAX_RECIPIENTS:] = [f"and {len(names) - _MAX_RECIPIENTS} more"]
        if names:
            yield f"{header}: {', '.join(names)}"[:_MAX_HEADER_CHARS]


def _message_text(
    template: Note, id: str, heading: str, text: str, attribution: str | None = None
) -> MailText:
    text = mask_secrets(text)  # before it is cut or hashed
    # Quoting wraps lines anew, and some programs drop the signature or a short quotation.
    words = re.findall(r"\w+", _QUOTED_LINE.sub("", _SIGNATURE.sub("", text)).casefold())
    fingerprint = _digest("".join(words) or text)
    blocks = [Text(paragraph) for paragraph in text.split("\n\n")]
    notes = _notes(template, f"{id}:{fingerprint}", heading, blocks)
    return MailText(notes, fingerprint, attribution)


def _notes(template: Note, name: str, heading: str, blocks: Iterable[Block]) -> list[Note]:
    """A note for each part of a text. Their keys are the same whatever file they come from."""
    passages = split_into_passages([Heading(0, heading), *blocks])
    texts = [
        f"{' › '.join(one.headings)}\n{one.text}".rstrip()
        for one in passages
        if isinstance(one, Passage)
    ]
    return [
        {**template, "text": text, "key": f"mail:{name}#{number}"}
        for number, text in enumerate(texts or [heading], 1)
    ]


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
