"""Pair each prompt of some coding sets with its hits, and with the judgement of each."""

import argparse
import json
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks import coding
from ecphora.context import helpfulness, unasked
from ecphora.context.results import Unasked
from ecphora.recall.reranking import best_sentences, short_cue


class Pair(NamedTuple):
    set: str
    prompt_id: str
    key: str
    text: str
    cue: str  # this and the excerpt are what the help judge reads
    excerpt: str
    inputs: dict[str, float]
    helps: bool | None  # None if it has not been judged


def pairs_in(name, project, judgements, *, has_start):
    """With no start, the rules are still to be found. A routine prompt needs no judgement."""
    engine = project.brain._engine
    for conversation in coding.read_set(name)["conversations"]:
        id = conversation["id"]
        start = project.memories_in(project.send(id, "start") if has_start else "")
        for prompt_id, turn in coding.turns_of(conversation):
            cue = Unasked(episode=f"claude-code:{id}", prompt=turn["prompt"])
            with engine.view() as view:
                known = {*unasked.ids_from(view, cue.episode), *(one.id for one in start)}
            query, need = unasked.read_need_of(engine, cue)
            result, weighed = helpfulness.weigh_hits(engine, query, need, known)
            for hit, inputs in weighed:
                key = project.key_of(hit.memory)
                helps = False if turn["kind"] == "routine" else judgements.get((prompt_id, key))
                read = short_cue(query.text), best_sentences(result.cue, hit.passage)
                yield Pair(name, prompt_id, key, hit.memory.text, *read, inputs, helps)
            project.send(id, "prompt", turn["prompt"], can_tell=False)
            project.send(id, "reply", turn["reply"])
            project.name_new_memories(prompt_id)


def collect(data, folder, names, embedders):
    """Each set is played in a repository with a history, and in a new one."""
    judgements = coding.read_judgements()
    for name, embedder, is_old in product(names, embedders, (True, False)):
        played = coding.read_set(name)
        with coding.project_for(played, data, folder, embedder, has_history=is_old) as project:
            yield from pairs_in(name, project, judgements, has_start=is_old)


def judged_pairs_from_options(description, names, embedders):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the imported histories are kept")
    parser.add_argument("--unjudged", type=Path, help="list the pairs that are left out")
    options = parser.parse_args()
    pairs = list(collect(options.data, options.folder, names, embedders))
    if options.unjudged:
        left_out = {(one.prompt_id, one.key, one.text) for one in pairs if one.helps is None}
        options.unjudged.write_text(json.dumps(sorted(left_out), indent=1), encoding="utf-8")
    return [pair for pair in pairs if pair.helps is not None]
