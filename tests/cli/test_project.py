from tests.repositories import clone, repository


def test_a_clone_says_why_it_has_its_brain(ecphora, tmp_path):
    remote = repository(tmp_path / "remote")
    brain = ecphora("project", clone(remote, tmp_path / "shop"), "--json").json["brain"]
    shown = ecphora("project", clone(remote, tmp_path / "fresh")).out
    assert f"brain    {brain}\nwhy      an earlier clone" in shown
    assert "capture  on" in shown


def test_capture_is_turned_off_and_on(ecphora, tmp_path):
    shop = repository(tmp_path / "shop")
    assert f"capture  off, by {shop}" in ecphora("project", shop, "--capture", "off").out
    assert ecphora("project", shop, "--json").json["capture"] is False
    assert ecphora("project", shop, "--capture", "on", "--json").json["capture"] is True


def test_it_says_what_keeps_capture_off(ecphora, tmp_path):
    ecphora("project", "--capture", "off")
    ran = ecphora("project", repository(tmp_path / "shop"), "--capture", "on")
    assert ran.code != 0 and f"because of {tmp_path}." in ran.err


def test_other_commands_use_the_chosen_brain(ecphora, tmp_path, monkeypatch):
    ecphora("remember", "--brain", "work", "We keep prices in cents.")
    monkeypatch.chdir(repository(tmp_path / "shop"))
    assert "is new" in ecphora("project", "--use", "wrok").err
    assert ecphora("project", "--use", "work").err == ""
    assert "in cents" in ecphora("recall", "prices").out


def test_bad_input_is_explained(ecphora, tmp_path):
    assert "no folder" in ecphora("project", "missing", "--capture", "off").err
    assert "no git repository" in ecphora("project", "--use", "work").err
    assert "dot" in ecphora("project", repository(tmp_path / "shop"), "--use", ".packs").err
