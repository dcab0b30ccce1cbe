"""What do the hooks put before a coding agent, for prompts as people type them?

    python -m benchmarks.coding DATA FOLDER [SET ...] [--embedder NAME] [--unjudged FILE] [--misses]

Each set in coding_sets/ is played through the hooks, in a repository whose history is imported.
A memory that no judgement covers counts as irrelevant; --unjudged lists those, to be judged.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import product
from pathlib import Path

from ecphora import Brain
from ecphora.hooks.brains import Brains, Loans
from ecphora.hooks.events import Event
from ecphora.hooks.handlers import respond
from ecphora.importers import import_into
from ecphora.projects import PERSONAL_BRAIN, project_brain

SETS_FOLDER = Path(__file__).with_name("coding_sets")
JUDGEMENTS_FILE = SETS_FOLDER / "judgements.json"
TUNING_SETS = sorted(path.stem for path in SETS_FOLDER.glob("tuning_*.json"))
TRAINING_SETS = sorted(path.stem for path in SETS_FOLDER.glob("training_*.json"))
HELD_OUT_SETS = ["held_out", "held_out_2"]
SHOWN_ID = re.compile(r"^- \[[^\]\n]*?#([0-9a-f]+)", re.MULTILINE)
MIN_SHARE_OF_WORDS = 0.8  # of a statement, for it to count as shown


def read_set(name):
    return json.loads((SETS_FOLDER / f"{name}.json").read_bytes())


def read_judgements():
    """By a prompt's id and a memory's key: whether that memory is relevant to that prompt."""
    judged = json.loads(JUDGEMENTS_FILE.read_bytes())
    return {
        (prompt_id, key): is_relevant
        for prompt_id, lists in judged.items()
        for keys, is_relevant in zip(lists, (True, False), strict=True)
        for key in keys.split()
    }


def import_history(brain, played, data, scratch):
    """A set has its commits, names a commit of this repository, or else is about click."""
    if "revision" in played:
        clone = scratch / "history"
        subprocess.run(["git", "clone", "-qn", Path(__file__).parents[1], clone], check=True)
        subprocess.run(["git", "-C", clone, "checkout", "-q", played["revision"]], check=True)
        import_into(brain, clone / ".git")
        return
    if "commits" in played:
        numbered = enumerate(played["commits"])
        commits = [{"source": f"{number:08}", "text": text} for number, text in numbered]
    else:
        commits = map(json.loads, (data / "history" / "commits.jsonl").read_bytes().splitlines())
    as_imported = {"voice": "document", "kind": "event"}
    brain.remember_many(one | as_imported | {"source": f"git:{one['source']}"} for one in commits)


class Project:
    """A repository whose conversations are played as if beside a server, with its brains open."""

    def __init__(self, folder, brain):
        self.folder, self.brain, self.personal = folder, brain, brain.sibling(PERSONAL_BRAIN)
        self._keys = {}

    def send(self, conversation, kind, text="", **fields):
        by_name = {brain.name: brain for brain in (self.brain, self.personal)}
        loans = Loans(self.brain.store, lambda name: nullcontext(by_name[name]))
        event = Event(kind, "claude-code", conversation, str(self.folder), text=text, **fields)
        told = "\n".join(respond(event._replace(brains=Brains(loans.store, loans=loans))))
        for work in loans.after_reply():
            work()
        return told

    def name_new_memories(self, key):
        """The keys stay the same from run to run: "a02.3" is a prompt, and "a02.3r" its reply."""
        for brain, who in product((self.brain, self.personal), ("user", "assistant")):
            for memory in brain.memories(who=who):
                self._keys.setdefault(memory.id, key + "r" * (who == "assistant"))

    def key_of(self, memory):
        return self._keys.get(memory.id) or memory.source.removeprefix("git:")[:8]

    def memories_in(self, told):
        return [self.brain.get(id) or self.personal.get(id) for id in {*SHOWN_ID.findall(told)}]


@contextmanager
def project_for(played, data, folder, embedder="default", *, has_history=True) -> Iterator[Project]:
    """The imported history is kept in `folder`, for the next run."""
    with tempfile.TemporaryDirectory() as scratch_name:
        scratch = Path(scratch_name)
        os.environ["XDG_DATA_HOME"] = scratch_name
        # A new repository is named by its path, so the kept brain is this one's too.
        repository, store = folder / "project", scratch / "store.db"
        shutil.rmtree(repository, ignore_errors=True)
        subprocess.run(["git", "init", "-q", repository], check=True)
        name = project_brain(repository)
        kept = folder / f"{played['history']}-{embedder}-{name}.db"
        if has_history and not kept.exists():
            with Brain(kept, name, embedder=embedder) as brain:
                import_history(brain, played, data, scratch)
        if has_history:
            shutil.copy(kept, store)
        with Brain(store, name, embedder=embedder) as brain:
            yield Project(repository, brain)


def turns_of(conversation):
    for number, turn in enumerate(conversation["turns"], start=1):
        yield f"{conversation['id']}.{number}", turn


def is_shown(words, text):
    """Whether a line of the text has nearly all of some words: a clause may have been cut off."""
    wanted = re.findall(r"\w+", words.lower())
    lines = (set(re.findall(r"\w+", line.lower())) for line in text.splitlines())
    shares = (sum(word in line for word in wanted) / len(wanted) for line in lines)
    return max(shares, default=0) >= MIN_SHARE_OF_WORDS


def play(played, project, judgements, unjudged, report):
    """Count what the hooks gave. `report` is called with each miss."""
    counts = Counter()

    def count(name, is_met, text, *, is_wanted=True):
        counts[name, "met"] += is_met
        counts[name, "all"] += 1
        if is_met != is_wanted:
            report(name, text)

    for conversation in played["conversations"]:
        id = conversation["id"]
        project.send(id, "start")
        for prompt_id, turn in turns_of(conversation):
            given = project.memories_in(project.send(id, "prompt", turn["prompt"]))
            verdicts = [judgements.get((prompt_id, project.key_of(one))) for one in given]
            for memory, verdict in zip(given, verdicts, strict=True):
                count("injected memories that are relevant", bool(verdict), (turn, memory.text))
                if verdict is None:
                    unjudged.append((prompt_id, project.key_of(memory), memory.text))
            if turn["kind"] == "routine":
                count("routine prompts that bring nothing", not given, turn)
            elif turn.get("helps") and turn["kind"] != "resume":
                count("prompts that history helps, and get help", any(verdicts), turn)
            project.send(id, "reply", turn["reply"])
            project.name_new_memories(prompt_id)
        start = project.send(f"after {id}", "start")
        personal = start.partition('brain="personal"')[2]
        for turn in conversation["turns"]:
            for statement in turn.get("lasting", ()):
                words = statement["words"]
                count("lasting statements in the next start", is_shown(words, start), words)
                name = f"about the {statement['about']}, in the personal brain"
                is_wanted = statement["about"] == "person"
                count(name, is_shown(words, personal), words, is_wanted=is_wanted)
            for words in turn.get("passing", ()):
                is_met = is_shown(words, start)
                count("passing statements in the next start", is_met, words, is_wanted=False)
    report("the last start", start)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the imported histories are kept")
    parser.add_argument("sets", nargs="*", default=HELD_OUT_SETS, help=", ".join(TUNING_SETS))
    parser.add_argument("--embedder", default="default")
    parser.add_argument("--unjudged", type=Path)
    parser.add_argument("--misses", action="store_true", help="only for the tuning sets")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    counts, unjudged = Counter(), []
    for name in options.sets:
        report = print if options.misses and name in TUNING_SETS else lambda *miss: None
        played = read_set(name)
        with project_for(played, options.data, options.folder, options.embedder) as project:
            counts += play(played, project, read_judgements(), unjudged, report)
    for name in sorted({name for name, _ in counts}):
        met, total = counts[name, "met"], counts[name, "all"]
        print(f"{name:<46}{met / total:>5.0%}  ({met} of {total})")
    print(f"{len(unjudged)} memories are not judged.")
    if options.unjudged:
        options.unjudged.write_text(json.dumps(unjudged, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
