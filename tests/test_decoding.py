"""The encoding of text is found from its bytes."""

import pytest

from ecphora.decoding import MAX_EXAMINED_BYTES, ROUND_TRIP_ENCODINGS, detect_encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "utf-8") for text in ["", "hi", "25°C", "ok 👍", "\x1b[31mred\x1b[0m"]),
        *(("naïve 東京", encoding) for encoding in ["utf-8-sig", "utf-16", "utf-32"]),
        *(("The café opens", encoding) for encoding in ["utf-16-le", "utf-16-be"]),
        *((text, "cp1252") for text in ["café", "£5 each", "Rent is €900", "Größe ändern"]),
        ("Привет, мир", "cp1251"),
        ("東京で会議", "shift_jis"),
        ("我们周五迁移数据库，因为旧服务器已经不堪重负。", "gbk"),
    ],
)
def test_a_short_text_is_read_as_it_was_written(text, encoding):
    data = text.encode(encoding)
    assert data.decode(detect_encoding(data)) == text


@pytest.mark.parametrize("start", ["", "é"])
@pytest.mark.parametrize("room", [-5, 1, 2, 3])
def test_utf8_may_cross_or_follow_the_end_of_the_examined_bytes(start, room):
    data = start.encode().ljust(MAX_EXAMINED_BYTES - room) + "😀".encode()
    assert detect_encoding(data[: MAX_EXAMINED_BYTES + 1]) == "utf-8"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_a_round_trip_encoding_keeps_the_byte_order_and_its_mark(mark, encoding):
    data = f'{mark}{{"name": "Zoë"}}'.encode(encoding)
    assert detect_encoding(data, ROUND_TRIP_ENCODINGS) == encoding
