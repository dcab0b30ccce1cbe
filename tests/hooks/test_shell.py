import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora.hooks.output import error_in, shows_failure
from ecphora.hooks.shell import parse_command


@pytest.mark.parametrize(
    "line",
    [
        "",
        "ls -la && git status",
        "cd src; grep -rn 'a|b; make' . 2>/dev/null | head -20",
        "sed -n 1,40p app.py  # then make",
        "find . -name '*.py' | xargs wc -l",
        "for f in *.md; do cat $f; done",
        "python3 --version",
        "docker compose logs db",
        "ecphora recall 'the error'",
    ],
)
def test_looking_around(line):
    assert parse_command(line) is None


@pytest.mark.parametrize(
    ("line", "text", "tasks", "hides_status"),
    [
        ("CI=1 uv run pytest -x tests/", None, ["pytest tests"], False),
        (
            ".venv/bin/python3.12 -m pytest 2>&1",
            ".venv/bin/python3.12 -m pytest",
            ["pytest"],
            False,
        ),
        ("cd web && npm ci && npm test | tail", "cd web && npm ci && npm test", None, True),
        (".venv/Scripts/python.exe -m pytest", None, ["pytest"], False),
        ("npm.cmd test > NUL", "npm.cmd test", ["npm test"], False),
        ("make || true", "make", ["make"], True),
        ("(cd web && make) && echo done", "(cd web && make)", ["make"], False),
        ("set -o pipefail; make | tee log", "set -o pipefail; make", ["make"], False),
        ("sed -i s/a/b/ app.py", None, ["sed s/a/b app.py"], False),
        ("echo 3.12 > .python-version", None, ["echo 3.12"], False),
        ("cat > a.py <<'EOF'\nrm x\nEOF\npython3 a.py", ..., ["cat", "python a.py"], False),
    ],
)
def test_work(line, text, tasks, hides_status):
    command = parse_command(line)
    assert text is ... or command.text == (text or line)
    assert command.tasks == (tasks or ["npm ci", "npm test"])
    assert command.hides_status == hides_status


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (
            "Exit code 127\nbash: line 1: pnpm: command not found",
            "pnpm: command not found",
        ),
        (
            "   Compiling shop\nwarning: unused\nerror[E0432]: unresolved import `rand`\n"
            " --> src/main.rs:1:5\nerror: could not compile `shop`",
            "error[E0432]: unresolved import `rand`",
        ),
        (
            "  throw err;\n  ^\n\x1b[31mError: Cannot find module 'zod'\x1b[0m\n    at a.js:1",
            "Error: Cannot find module 'zod'",
        ),
        (
            "=== RUN TestSum\n--- FAIL: TestSum (0.00s)\n    sum_test.go:9: 3",
            "make all: --- FAIL: TestSum (0.00s)",
        ),
        ("FAILED tests/a.py::test_load - KeyError: 'price'", "KeyError: 'price'"),
        ("building\n(eval):1: command not found: pnpm", "command not found: pnpm"),
        (
            "/usr/bin/ld: /tmp/cc1.o: in function `main':\n"
            "m.c:(.text+0x23): undefined reference to `sqrt'\n"
            "collect2: error: ld returned 1 exit status",
            "undefined reference to `sqrt'",
        ),
        (
            "> shop build\r\n'vite' is not recognized as an internal or external command,\r\n",
            "'vite' is not recognized as an internal or external command,",
        ),
        ("Exit code 1", "make all: failed"),
        ("Killed", "make all: Killed"),
    ],
)
def test_the_error_in_an_output(output, error):
    assert error_in(output, "make all") == error


@pytest.mark.parametrize(
    "output",
    [
        "test result: ok. 12 passed; 0 failed",
        "Found 0 errors.",
        "caught ValueError: bad price\n4 passed in 0.1s",
        "npm warn deprecated: error: old",
    ],
)
def test_a_good_run_that_speaks_of_errors(output):
    assert not shows_failure(output)


@given(st.text(alphabet="ab =-|&;<>()'\"\\$#\n/E:1"))
def test_any_line_and_any_output_can_be_read(text):
    command = parse_command(text)
    assert command is None or (command.text and command.tasks)
    assert error_in(text, "make").strip()
