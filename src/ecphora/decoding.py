"""Find the encoding of text that comes as bytes: standard input, imports and clients' settings."""

from collections.abc import Sequence

# Only this many bytes are examined. A caller that streams a longer file must pass at least one
# byte more, or a character that the limit cuts in two would count as invalid.
MAX_EXAMINED_BYTES = 1 << 18

# These codecs read a byte-order mark as the character U+FEFF and add no mark when they write, so
# decoding and encoding again gives back the same bytes.
ROUND_TRIP_ENCODINGS = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")

# cp1252 is the only code page for Latin letters here. If cp1250 and cp1257 are allowed too,
# chardet misreads short texts: "£5" as the Polish "Ł5", and "naïve" as the Latvian "naļve".
_COMMON_ENCODINGS = (
    *ROUND_TRIP_ENCODINGS,
    *("utf-8-sig", "utf-16", "utf-32"),  # these remove a byte-order mark
    "cp1252",  # Western European
    *("cp1251", "koi8-r"),  # Cyrillic
    *("cp1253", "cp1255", "cp1256", "cp874"),  # Greek, Hebrew, Arabic, Thai
    *("cp932", "euc_jis_2004"),  # Japanese: the supersets of Shift-JIS and EUC-JP
    *("gb18030", "big5hkscs", "cp949"),  # Chinese, Korean: supersets of GBK, Big5 and EUC-KR
)


def detect_encoding(data: bytes, candidates: Sequence[str] = _COMMON_ENCODINGS) -> str:
    """The name of the codec, among the `candidates`, that `data` is most likely written in.

    Decoding with that codec can still fail, so the caller must handle `UnicodeDecodeError`.
    """
    if data.isascii() and b"\0" not in data:  # chardet takes a form feed for a sign of a code page
        return "utf-8"
    import chardet  # slow to import, and most commands read no text

    encoding = chardet.detect(
        data,
        max_bytes=MAX_EXAMINED_BYTES,
        include_encodings=candidates,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    # chardet names no encoding for text with many control characters, such as a coloured log.
    # "ascii" becomes UTF-8 too, since other characters may come after the bytes that were examined.
    return "utf-8" if encoding in (None, "ascii") else encoding
