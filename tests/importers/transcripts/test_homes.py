"""An import of a client's own folder, or of a part of it."""

import shutil
import subprocess

import pytest

from ecphora.importers import import_into, undo_import
from ecphora.projects import project_brain
from ecphora.projects.choices import set_capture
from tests.importers.transcripts.sessions import (
    ID,
    GeminiChat,
    OpencodeDatabase,
    Rollout,
    Session,
    folder_name,
)

TURNS = ["Fix the cart", "Done."]
OTHER_FILES = {
    ".claude": ".credentials.json settings.json history.jsonl CLAUDE.md plugins/a/README.md",
    ".codex": "auth.json config.toml history.jsonl AGENTS.md skills/a/SKILL.md",
    ".gemini": "oauth_creds.json settings.json tmp/shop/logs.json tmp/shop/tool-outputs/a.txt",
    "opencode": "auth.json tool-output/a.txt storage/session_diff/a.json",
}


@pytest.fixture
def client_home(tmp_path, project, write):
    def make(name):
        home = tmp_path / "ana" / name
        if name == ".claude":
            folder = Session(project).talk(*TURNS).save(home).with_suffix("")
            write(folder / "tool-results" / "a.txt", "hunter2")
            write(folder / "subagents" / "agent-a.meta.json", {"description": "hunter2"})
        elif name == ".codex":
            Rollout(project).talk(*TURNS).save(home)
        elif name == ".gemini":
            GeminiChat(project).user(TURNS[0]).agent(TURNS[1]).save(home)
        else:
            database = OpencodeDatabase(home).session(project).say("user", TURNS[0])
            database.say("assistant", TURNS[1]).connection.close()
        for path in OTHER_FILES[name].split():
            write(home / path, {"text": "hunter2"})
        return home

    return make


@pytest.mark.parametrize("name", OTHER_FILES)
@pytest.mark.parametrize("form", ["as it is", "renamed", "zipped", "its content zipped"])
def test_of_a_whole_home_only_the_conversations_come_in(
    client_home, here, said_in, project, tmp_path, name, form
):
    source = home = client_home(name)
    if form == "renamed":
        source = home.rename(home.with_name("backup"))
    elif form != "as it is":
        within = (home.parent, name) if form == "zipped" else (home,)
        source = shutil.make_archive(tmp_path / "backup", "zip", *within)
    report = import_into(here, source, by_project=True)
    assert (report.brains, report.skips) == ({project_brain(project): 2}, [])
    assert said_in(project_brain(project)) == TURNS
    assert any("client's own" in reason for reason in report.left_out)


@pytest.mark.parametrize(
    "part", [".claude/projects", ".claude/projects/*", ".gemini/tmp", ".gemini/tmp/shop"]
)
def test_tools_output_stays_out_of_a_part_of_a_home(client_home, brain, said, part):
    [folder] = client_home(part.split("/")[0]).parent.glob(part)
    assert import_into(brain, folder).skips == []
    assert [text for _, text in said()] == TURNS


@pytest.mark.parametrize("name", OTHER_FILES)
def test_a_home_without_transcripts_gives_nothing(brain, write, tmp_path, name):
    for path in OTHER_FILES[name].split():
        write(f"{name}/{path}", {"text": "hunter2"})
    assert import_into(brain, tmp_path / name).added == 0


def test_a_home_whose_settings_are_in_git_still_gives_its_transcripts(client_home, brain):
    home = client_home(".claude")
    subprocess.run(["git", "init", "--quiet", home], check=True)
    (home / ".gitignore").write_text("projects/")
    assert import_into(brain, home).added == 2


def test_the_users_own_files_are_read_beside_a_transcript_or_when_named(
    client_home, brain, write, project, tmp_path
):
    home = client_home(".claude")
    plan = write(home / "plans" / "cart.md", "The cart keeps prices in cents.")
    assert import_into(brain, plan.parent).added == 1
    note = write("downloads/heating.md", "The boiler is serviced in May.")
    shutil.copy(home / "projects" / folder_name(project) / f"{ID}.jsonl", note.parent)
    assert import_into(brain, note.parent).added == 3


def test_a_folder_that_only_resembles_a_home_is_read_whole(brain, write):
    write("work/projects/-old/plan.md", "The cart keeps prices in cents.")
    write("work/projects/shop/log.jsonl", '{"text": "The feed is fixed."}')
    assert import_into(brain, write("work/settings.json", ["Dark theme"]).parent).added == 3


def test_a_rollout_that_codex_has_compressed_is_named(client_home, brain, write):
    write(client_home(".codex") / "sessions/2025/01/01/rollout-a.jsonl.zst", b"\x28\xb5\x2f\xfd")
    assert (
        "zstd -dc"
        in import_into(brain, write("ana/a.md", "A note").parent / ".codex").skips[0].reason
    )


@pytest.fixture
def note(write, project):
    path = f"ana/.claude/projects/{folder_name(project)}/memory/deploys.md"
    return write(path, "# Deploys\n\nThe shop is deployed on Tuesdays.")


@pytest.mark.parametrize("has_transcripts", [True, False])
def test_claude_codes_notes_go_to_their_project_and_follow_their_edits(
    client_home, note, here, said_in, project, has_transcripts
):
    home = client_home(".claude") if has_transcripts else note.parents[2]
    report = import_into(here, home, by_project=True)
    assert report.brains == {project_brain(project): 1 + 2 * has_transcripts}
    note.write_text(note.read_text().replace("Tuesdays", "Mondays"))
    report = import_into(here, home, by_project=True)
    assert (report.added, report.superseded) == (1, 1)
    [text] = said_in(project_brain(project), source=str(note))
    assert "Mondays" in text


def test_notes_have_a_dry_run_and_an_undo(note, here, said_in, project):
    name, folder = project_brain(project), note.parents[2]
    assert import_into(here, folder, by_project=True, dry_run=True).brains == {name: 1}
    assert import_into(here, folder, by_project=True).added == 1
    assert (undo_import(here, folder, by_project=True), said_in(name)) == (1, [])


def test_notes_are_counted_once_in_the_callers_brain_and_obey_the_capture_switch(
    note, brain, project
):
    set_capture(project, is_on=False)
    assert import_into(brain, note).added == 0
    set_capture(project, is_on=True)
    report = import_into(brain, note)
    assert (report.read, report.added) == (1, 1)
