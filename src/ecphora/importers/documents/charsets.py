"""Decode text that says what its encoding is, as a web page or a part of a mail does."""

import codecs
from contextlib import suppress

from ecphora.decoding import detect_encoding

BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(data: bytes, declared: str | None) -> str:
    """The text, in the declared encoding unless the bytes show that to be wrong."""
    if not data.startswith(BYTE_ORDER_MARKS):
        # A file that is saved again as UTF-8 keeps its old label, and text in another encoding is
        # almost never valid UTF-8, unless it is all in seven bits as ISO-2022-JP is.
        for encoding in (declared if data.isascii() else None, "utf-8", declared):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(encoding or "").name
                # Browsers and mail programs write Windows' curly quotes under this label too.
                return data.decode("cp1252" if name == "iso8859-1" else name)
    return data.decode(detect_encoding(data), "replace")
