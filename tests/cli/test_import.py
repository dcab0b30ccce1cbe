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
