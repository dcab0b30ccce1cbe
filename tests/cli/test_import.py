import json
import sys

from ecphora.cli.app import run


def test_import_counts_what_came_in_and_names_what_did_not(tmp_path, store, capsys):
    path = tmp_path / "log.csv"
    path.write_text("date,text\n2025-03-01,We chose Postgres\nsoon,We launch\n")
    shared = ["--store", str(store), "--embedder", "none"]
    assert run(["import", str(path), *shared]) == 0
    printed = capsys.readouterr()
    assert "1 read, 1 added, 1 skipped" in printed.out
    assert "line 3: 'soon' is not a date" in printed.err

    assert run(["train", str(path), "--json", *shared]) == 0
    assert json.loads(capsys.readouterr().out)["added"] == 0
    assert run(["import", str(tmp_path / "missing"), *shared]) != 0


def test_many_skips_of_one_kind_fill_a_log_but_not_a_screen(ecphora, tmp_path, monkeypatch):
    (tmp_path / "log.csv").write_text(
        "date,text\n2025-03-01,We chose Postgres\n" + "soon,Go\n" * 40
    )
    words = ["import", "log.csv", "--embedder", "none"]
    assert ecphora(*words).err.count("is not a date") == 40
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    on_screen = ecphora(*words)
    assert on_screen.err.count("'soon'") == 3
    assert "more of the same" in on_screen.err and "40 skipped" in on_screen.out


def test_a_dry_run_shows_the_format_and_a_few_memories_and_stores_nothing(ecphora, tmp_path):
    rows = "".join(f"2025-03-{day},Ana,Note {day}\n" for day in range(10, 20))
    (tmp_path / "log.txt").write_text(f"Team log\ndate,author,text\n{rows}soon,Bo,A\nlater,Bo,B\n")
    lines = ecphora("import", "--dry-run", "log.txt", "--embedder", "none").out.splitlines()
    assert lines[:5] == [
        "log.txt: 10 read, nothing stored, 2 skipped",
        "  format: csv (1 file)",
        "  left out: title lines above a table's header (1)",
        "  skipped: … is not a date (2)",
        "  - [2025-03-10 00:00 Ana] Note 10",
    ]
    assert len(lines) == 9
    assert ecphora("health", "--json", "--embedder", "none").json["memories"] == 0


def test_one_command_forgets_or_erases_all_that_came_from_a_source(ecphora, tmp_path):
    def command(*words):
        return ecphora("import", *words, "--embedder", "none")

    (tmp_path / "todo.json").write_text('["Buy milk", "Call Bo"]')
    command("todo.json")
    assert "Would forget 2 memories" in command("--undo", "--dry-run", "todo.json").out
    assert "Forgot 2 memories" in command("--undo", "todo.json").out
    assert "Erased 2 memories" in command("--undo", "--erase", "todo.json").out
    assert "came from todo.json" in command("--undo", "--erase", "todo.json").err
    assert "goes with --undo" in command("--erase", "todo.json").err


def test_the_files_of_a_folder_that_are_not_read_are_counted_and_few_are_named(ecphora, tmp_path):
    folder = tmp_path / "in"
    (folder / ".cache").mkdir(parents=True)
    for name in [".cache/a.md", ".env", "note.md", *(f"{number}.jpg" for number in range(20))]:
        (folder / name).write_text("Bleed the radiators.")
    ran = ecphora("import", "in", "--embedder", "none")
    assert ran.err.count(".jpg") == 3
    assert "unless it is named (20)" in ran.out and "node_modules (2)" in ran.out
