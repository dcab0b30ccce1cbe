"""Real git repositories for tests."""

import os
import subprocess


def git(folder, *arguments, date=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    local = ["-c", "protocol.file.allow=always", "-c", "init.defaultBranch=main"]
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
    command = ["git", *identity, *local, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | dates, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def clone(source, folder, *options, url=None):
    """Clone a local repository. With `url`, the result is as if it had come from there."""
    git(source, "clone", *options, source.as_uri(), folder)
    if url:
        git(folder, "remote", "set-url", "origin", url)
    return folder
