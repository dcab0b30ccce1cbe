import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.shapes import error_codes, shape

TRACEBACK = """Traceback (most recent call last):
  File "{}", line {}, in main
    {}
    ^^^^^^
KeyError: 'user'"""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cannot open /srv/app/a.db", r"cannot open C:\Users\kim\b.db"),
        ("No such file: 'data/x.csv'", "No such file: 'settings.yaml'"),
        ("main.go:12:3: undefined: foo", "cmd/api/run.go:7: undefined: foo"),
        ("connect 127.0.0.1:5432 took 30ms", "connect 10.2.0.14:6543 took 1.5s"),
        ("job 9f8c2a1b at 2026-05-01T10:00:00Z", "job deadbeef1 at 2027-01-09T23:59:01Z"),
        ("lost 123e4567-e89b-12d3-a456-426614174000", "lost aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"),
        ("GET https://a.example/x?y=1 timed out", "GET http://b.example timed out"),
        ("\x1b[31mbuild failed\x1b[0m\r\n", "build  failed"),
        (TRACEBACK.format("/a/b.py", 3, "load(x)"), TRACEBACK.format("c.py", 90, "rows[name]")),
        ("Error: boom\n    at run (/a/b.js:1:2)", "Error: boom\n    at go (c.js:9:9)\n    at x:3"),
    ],
)
def test_two_sightings_of_an_error_have_one_shape(first, second):
    assert shape(first) == shape(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("got HTTP 404", "got HTTP 503"),
        ("error[E0308] in src/a.rs", "error[E0502] in src/a.rs"),
        ("No module named 'yaml'", "No module named 'requests'"),
        ("/srv/a", "/srv/b"),
        ("磁盘已满", "连接超时"),
    ],
)
def test_different_errors_keep_different_shapes(first, second):
    assert shape(first) != shape(second)


def test_codes_name_the_error():
    assert error_codes(shape("ValueError after status code: 502 on line 7")) == {
        "ValueError",
        "502",
    }


def test_a_long_output_keeps_its_start_and_its_end():
    shaped = shape("make all\n" + "compiling\n" * 9000 + "linker failed")
    assert shaped.startswith("make all")
    assert shaped.endswith("linker failed")
    assert len(shaped) <= 2001


@settings(derandomize=True)
@given(st.text())
def test_any_text_has_a_shape_on_one_line(text):
    assert "\n" not in shape(text)
