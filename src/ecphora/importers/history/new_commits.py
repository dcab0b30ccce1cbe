"""Import the commits that a repository has gained since its history was imported."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from ecphora import Memory
from ecphora.brain import Brain, for_import
from ecphora.core.results import COMMIT_PREFIX
from ecphora.importers.history import git
from ecphora.importers.history.commit_ledger import Commit, Ledger, commit_from, commit_of
from ecphora.importers.items import FileStart, Item, Note, Skipped
from ecphora.importers.writer import Writer
from ecphora.language.secrets import mask_secrets

_BATCH_COMMITS = 25  # the time is checked between batches
_MAX_STOPS = 100  # git is told to stop at so many known commits, to spare it a long history


class NewCommits:
    def __init__(self, brain: Brain, folder: Path, ledger: Ledger) -> None:
        self._brain = for_import(brain, lambda: str(folder))
        self._folder, self._ledger = folder, ledger

    def is_history_imported(self, *, was_before: bool) -> bool:
        """Whether the brain holds this repository's history. It may have been dropped since."""
        if not any(self._commit_memories()):
            return False
        if was_before:
            return True
        known, hashes = self._ledger.commits, self._ever_here
        is_recorded = any(not known[hash].is_inferred for hash in hashes & known.keys())
        return is_recorded or self._infer_ledger(hashes)

    def import_for(self, seconds: float, on_skip: Callable[[Skipped], None]) -> bool:
        """Import new commits, oldest first, until the time is up. True if none is left."""
        known = self._ledger.commits
        stops = [f"^{hash}" for hash in list(known)[-_MAX_STOPS:]]
        arguments = ["--reverse", "--topo-order", "--ignore-missing", "HEAD", *stops]
        hashes = [hash for hash in git.list_commits(self._folder, *arguments) if hash not in known]
        start = FileStart(str(self._folder), "git")
        deadline = time.monotonic() + seconds
        for first in range(0, len(hashes), _BATCH_COMMITS):
            if first and time.monotonic() > deadline:
                return False
            batch = hashes[first : first + _BATCH_COMMITS]
            commits = {hash: Commit(hash) for hash in batch}  # a plain merge gets no note
            items = self._without_rewrites(git.read_commits(self._folder, batch), commits)
            Writer(self._brain, None, on_skip).write_uncounted(chain([start], items))
            self._ledger.add(commits.values())
        return True

    def _commit_memories(self) -> Iterator[Memory]:
        events = self._brain.memories(kind="event", history=True, forgotten=True)
        return (memory for memory in events if (memory.source or "").startswith(COMMIT_PREFIX))

    def _infer_ledger(self, hashes: set[str]) -> bool:
        """Work out what an import that left no ledger had read. False if it read none of `hashes`.

        A commit that was there at the time, and has no memory now, has been erased.
        """
        stored: dict[str, Commit] = {}
        times = []
        for memory in self._commit_memories():
            commit = commit_from(memory.source or "", memory.who, memory.at, memory.text)
            if commit.hash in hashes and commit.hash not in stored:  # else it is a correction
                times.append(memory.recorded_at)
            stored.setdefault(commit.hash, commit)
        if not times:
            return False
        read = git.list_commits(self._folder, tips=hashes & stored.keys())
        read += git.commits_in_head_at(self._folder, max(times))
        missing = [hash for hash in dict.fromkeys(read) if hash not in stored]
        items = git.read_commits(self._folder, missing, with_files=False)
        erased = [commit_of(item) for item in items if isinstance(item, dict)]
        inferred = [*map(Commit, missing), *erased, *stored.values()]
        known = self._ledger.commits
        self._ledger.add(
            one._replace(is_inferred=True) for one in inferred if one.hash not in known
        )
        return True

    def _without_rewrites(
        self, items: Iterator[Item], commits: dict[str, Commit]
    ) -> Iterator[Item]:
        """The items, less new versions of known commits. Each commit is entered in `commits`."""
        for item in items:
            if not isinstance(item, dict):
                yield item
                continue
            commit = commit_of(item)
            if earlier := self._earlier_version(commit):
                commit = commit._replace(stored_as=earlier.stored_as)
                if commit.text != earlier.text and self._is_abandoned(earlier):
                    self._reword(commit, item)
            else:
                yield item
            commits[commit.hash] = commit
            self._by_authorship[commit.authorship].append(commit)

    def _earlier_version(self, commit: Commit) -> Commit | None:
        """The known commit that this one is a rebase, a cherry-pick or an amendment of.

        A script can make several commits in one second, so the authorship alone is not enough.
        """
        candidates = self._by_authorship[commit.authorship][::-1]
        tests: list[Callable[[Commit], bool]] = [
            lambda other: other.text == commit.text,
            lambda other: other.subject == commit.subject and other.hash not in self._in_head,
            self._is_abandoned,
        ]
        return next((other for test in tests for other in candidates if test(other)), None)

    def _is_abandoned(self, commit: Commit) -> bool:
        """Whether a commit was in this clone, and no version of it is on a local branch now."""
        if commit.hash in self._on_branches or commit.hash not in self._ever_here:
            return False
        return not any(
            other.stored_as == commit.stored_as and other.hash in self._on_branches
            for other in self._by_authorship[commit.authorship]
        )

    def _reword(self, commit: Commit, note: Note) -> None:
        """Correct the commit's memory. One that is erased or forgotten stays so."""
        for memory in self._brain.memories(source=COMMIT_PREFIX + commit.stored_as, limit=1):
            if note["text"].strip():
                self._brain.correct(memory.id, mask_secrets(note["text"]))

    @cached_property
    def _in_head(self) -> set[str]:
        return set(git.list_commits(self._folder, "HEAD"))

    @cached_property
    def _on_branches(self) -> set[str]:
        return set(git.list_commits(self._folder, "--branches", "HEAD"))

    @cached_property
    def _ever_here(self) -> set[str]:
        return set(git.list_commits(self._folder, "--all", "--reflog"))

    @cached_property
    def _by_authorship(self) -> defaultdict[str, list[Commit]]:
        groups = defaultdict(list)
        for commit in self._ledger.commits.values():
            groups[commit.authorship].append(commit)
        return groups
