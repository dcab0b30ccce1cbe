"""Read Rich Text Format, by version 1.9.1 of Microsoft's specification.

striprtf is not used: it drops footnotes, and gives deleted and struck-out words as plain text.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.charsets import BYTE_ORDER_MARKS, decode
from ecphora.importers.documents.flow import Document, Flow, check_depth
from ecphora.language.grammar import word_set

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n\0]+)",
    re.DOTALL,
)
_CHARACTERS = {
    **{"line": "\n", "tab": " ", "emspace": " ", "enspace": " ", "~": " ", "_": "-"},
    **{"emdash": "—", "endash": "–", "bullet": "•", "nestcell": "; ", "nestrow": "\n"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
_CODECS_BY_CHARSET = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"},
    **{222: "cp874", 238: "cp1250"},
}
# Groups whose text is no part of the paragraph around them. So is any that starts with "\*".
_SIDE_GROUPS = word_set(
    "fonttbl colortbl stylesheet info title author pict sp shprslt nonshppict nonesttables xe tc "
    "listtext pntext footnote annotation atnauthor shptxt fldinst NeXTGraphic "
    "header headerl headerr headerf footer footerl footerr footerf"
)
_REASONS_BY_WORD = {
    **dict.fromkeys(("pict", "NeXTGraphic"), reasons.IMAGES),
    "objdata": reasons.EMBEDDED,
}
_SWITCHES = {
    **{"strike": "is_struck", "striked": "is_struck", "super": "is_raised"},
    **{"v": "is_hidden", "deleted": "is_deleted"},
}


@dataclass
class _Group:
    """What holds between a pair of braces."""

    flow: Flow
    name: str = ""  # of the side group that this is, or is in
    address: str = ""  # of the link that this group is
    font: int = 0
    style: int = 0
    fallback_length: int = 1  # how many characters follow a Unicode one, for older programs
    heading_level: int = 0
    is_in_table: bool = False
    is_struck: bool = False
    is_raised: bool = False
    is_hidden: bool = False
    is_deleted: bool = False


def parse(data: bytes) -> Document:
    if data.startswith(BYTE_ORDER_MARKS):
        data = decode(data, None).encode()
    with suppress(UnicodeDecodeError):  # RTF has no UTF-8, but scripts put it into templates
        data = re.sub(r"[^\0-\x7f]+", _escaped, data.decode()).encode()
    return _Reader().read(data)


def _escaped(text: re.Match[str]) -> str:
    code_units = memoryview(text[0].encode("utf-16")).cast("H")[1:]  # after the byte-order mark
    return r"{\uc0" + "".join(rf"\u{unit}" for unit in code_units) + "}"


def _tokens(data: bytes) -> Iterator[tuple[str, int | None] | bytes]:
    """Control words and braces, each with its number, and the text between them."""
    position = 0
    while match := _TOKEN.search(data, position):
        position = match.end()
        if match["word"] == b"bin":
            position += max(int(match["number"] or 0), 0)
        elif match["hex"]:
            yield bytes.fromhex(match["hex"].decode())
        elif match["text"] or match["symbol"] in (b"\\", b"{", b"}"):
            yield match["text"] or match["symbol"]
        else:
            word = (match["word"] or match["symbol"] or match["brace"]).decode("latin-1")
            yield word, int(match["number"]) if match["number"] else None


class _Reader:
    def __init__(self) -> None:
        self._body = Flow()
        self._group = _Group(self._body)
        self._outer_groups: list[_Group] = []
        self._codec = "cp1252"
        self._codecs_by_font: dict[int, str] = {}
        self._levels_by_style: dict[int, int] = {}
        self._texts_by_group: dict[str, str] = {}  # the latest, such as that of "title"
        self._margins: dict[str, None] = {}  # the texts of headers and footers
        self._bytes = bytearray()  # not decoded yet, since a character may take two
        self._code_units = ""  # not added yet, since an emoji takes two
        self._fallback_left = 0
        self._is_starred = False
        self._cell = self._body.inner()
        self._row: list[str] = []
        self._rows: list[list[str]] = []

    def read(self, data: bytes) -> Document:
        for token in _tokens(data):
            if isinstance(token, bytes):
                self._bytes += token[self._fallback_left :]
                self._fallback_left = max(self._fallback_left - len(token), 0)
            else:
                self._obey(*token)
        self._add_pending_text()
        self._end_table()
        self._body.end_paragraph()
        for text in self._margins:
            self._body.add_text(text)
        if self._outer_groups:
            self._body.skip("its end", "the file is cut short")
        texts = self._texts_by_group
        return Document(self._body.blocks(), texts.get("title"), texts.get("author"))

    def _obey(self, word: str, number: int | None) -> None:
        if word == "u" and not self._bytes:
            self._code_units += chr((number or 0) % 0x10000)
            self._fallback_left = self._group.fallback_length
            return
        if word != "uc":
            self._add_pending_text()
        is_starred, self._is_starred = self._is_starred, word == "*"
        self._fallback_left = 0
        if word == "u":
            self._obey(word, number)
        elif word == "{":
            self._outer_groups.append(self._group)
            self._group = replace(self._group, address="")
            check_depth(len(self._outer_groups))
        elif word == "}":
            self._end_group()
        elif word in _SIDE_GROUPS or (is_starred and word not in ("shpinst", "nesttableprops")):
            if word in _REASONS_BY_WORD:
                self._body.left_out[_REASONS_BY_WORD[word]] += 1
            self._group = replace(self._group, flow=self._body.inner(), name=word)
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        else:
            self._break_text(word)
            self._format_paragraph(word, number or 0)
            self._format_characters(word, number)

    def _break_text(self, word: str) -> None:
        group = self._group
        if word in ("par", "sect", "page", "\n", "\r"):
            self._flow().end_paragraph(group.heading_level)
        elif word == "cell" and not group.name:
            self._row.append(self._cell.as_line())
            self._cell = self._body.inner()
        elif word == "cell":
            self._add("; ")
        elif word == "row" and not group.name:
            self._rows.append(self._row)
            self._row = []

    def _format_paragraph(self, word: str, number: int) -> None:
        group = self._group
        if word == "pard":
            group.heading_level, group.is_in_table = 0, False
        elif word == "intbl":
            group.is_in_table = True
        elif word == "outlinelevel" and number < 9:  # 9 is for ordinary text
            group.heading_level = number + 1
        elif word == "s":
            group.style, group.heading_level = number, self._levels_by_style.get(number, 0)

    def _format_characters(self, word: str, number: int | None) -> None:
        group = self._group
        if word in _SWITCHES:
            setattr(group, _SWITCHES[word], number != 0)
        elif word == "plain":
            group.is_struck = group.is_raised = group.is_hidden = group.is_deleted = False
        elif word == "nosupersub":
            group.is_raised = False
        elif word == "uc":
            group.fallback_length = max(number or 0, 0)
        elif word in ("f", "deff"):
            group.font = number or 0
        elif word == "fcharset" and number in _CODECS_BY_CHARSET:
            self._codecs_by_font[group.font] = _CODECS_BY_CHARSET[number]
        elif word in ("ansicpg", "mac"):
            with suppress(LookupError):
                codec = f"cp{number}" if number else "mac_roman"
                "a".encode(codec)
                self._codec = codec

    def _end_group(self) -> None:
        if not self._outer_groups:
            return
        ended, self._group = self._group, self._outer_groups.pop()
        if ended.flow is not self._group.flow:
            self._end_side_group(ended.name, ended.flow)
        elif ended.address:
            self._flow().add_address(ended.address)
        elif ended.name == "stylesheet":  # one style's definition, which ends in its name
            if match := re.fullmatch(r"heading (\d);", ended.flow.as_line(), re.IGNORECASE):
                self._levels_by_style[ended.style] = int(match[1])
            self._group.flow = Flow()

    def _end_side_group(self, name: str, flow: Flow) -> None:
        text = flow.as_line()
        if name in ("title", "author", "atnauthor"):
            self._texts_by_group[name] = text
        elif self._group.is_deleted:
            return
        elif name in ("footnote", "shptxt"):
            self._flow().add_aside("footnote" if name == "footnote" else "text box", text)
        elif name == "annotation":
            author = self._texts_by_group.get("atnauthor")
            self._flow().add_aside(f"comment by {author}" if author else "comment", text)
        elif name in ("listtext", "pntext"):
            self._flow().marker = f"{text} " if re.search(r"\d|\w[.)]", text) else "- "
        elif name == "fldinst" and (link := re.search('HYPERLINK "(.+?)"', text)):
            self._group.address = link[1]
        elif name.startswith(("header", "footer")) and not text.isdigit():
            self._margins[text] = None

    def _add_pending_text(self) -> None:
        text = self._code_units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if self._group.name not in ("pict", "objdata"):
            codec = self._codecs_by_font.get(self._group.font, self._codec)
            text += self._bytes.decode(codec, "replace")
        self._code_units, self._bytes = "", bytearray()
        if text:
            self._add(text)

    def _add(self, text: str) -> None:
        group = self._group
        if group.is_deleted or group.is_hidden:
            self._body.left_out[reasons.DELETIONS if group.is_deleted else reasons.HIDDEN] += 1
        elif text.strip() or group.is_in_table or not self._rows:
            self._flow().add(text, is_struck=group.is_struck, is_raised=group.is_raised)

    def _flow(self) -> Flow:
        """Where text goes now."""
        if self._group.name:
            return self._group.flow
        if self._group.is_in_table:
            return self._cell
        self._end_table()
        return self._body

    def _end_table(self) -> None:
        if rest := self._cell.as_line():
            self._row.append(rest)
        if self._rows or self._row:
            self._body.end_paragraph()
            self._body.add_table([*self._rows, self._row])
            self._cell, self._row, self._rows = self._body.inner(), [], []
