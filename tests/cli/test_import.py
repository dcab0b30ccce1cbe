import json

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
