"""Choose the memories that are likely to help with a prompt, if the agent is given them unasked.

A logistic regression weighs recall's best hits, the help judge (`BrainReader.help_judge`) reads the
hopeful ones, and a second regression adds its verdict. A third is for a brain with no vectors.
`python -m benchmarks.fit_helpfulness` fits them on model-judged pairs of a prompt and a hit.
"""

import json
import math
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ecphora.context.cues import Query
from ecphora.context.excerpts import sentences_of
from ecphora.core import Engine, View
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.models.base import unit
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.language.codes import code
from ecphora.language.needs import Need, read_need
from ecphora.language.words import terms
from ecphora.memories.filters import Filters
from ecphora.recall.recall import RecallWithRelevance, recall_with_relevance
from ecphora.recall.reranking import best_sentences, short_cue
from ecphora.recall.results import Hit

WEIGHTS_FILE = Path(__file__).with_name("helpfulness.json")

Stage = Literal["words", "meaning", "judged"]
Inputs = dict[str, float]

# These are hand-set, on the tuning sets of benchmarks/coding.py.
_HITS_WEIGHED = 8
_MIN_CHANCE_TO_JUDGE, _MAX_JUDGED = 0.05, 4
_MIN_CHANCE_OF_HELPING: dict[Stage, float] = {"words": 0.4, "meaning": 0.4, "judged": 0.72}
_SURE_CHANCE = 0.9  # so plain a match needs no judge
_MAX_GIVEN = 3
_RAREST_TERMS = 3  # a long text shares many common terms with any prompt, by chance
_MAX_TELLING_TERMS = 20  # "fix tests" says nothing, but past this length says no more
_EVEN_ODDS = 0.5
_LEAST_CHANCE = 0.002  # a logit is clipped here


class Weighed(NamedTuple):
    hit: Hit
    inputs: Inputs

    @property
    def stage(self) -> Stage:
        inputs = self.inputs
        return "judged" if "judge" in inputs else "meaning" if "cosine" in inputs else "words"

    @property
    def chance(self) -> float:
        weights = _load_weights()[self.stage]
        log_odds = sum(weights[name] * value for name, value in self.inputs.items())
        return 1 / (1 + math.exp(-log_odds))


def weigh_hits(
    engine: Engine, query: Query, need: Need, known_ids: Collection[str]
) -> tuple[RecallWithRelevance, list[Weighed]]:
    """The best hits that the agent lacks."""
    filters = Filters(without_ids=tuple(known_ids))
    result = recall_with_relevance(
        engine, query.text, limit=_HITS_WEIGHED, filters=filters, embedded=query.embedded
    )
    with engine.view() as view:
        entries = view.get_many(Entry, (hit.memory.id for hit in result.recall.hits))
        hits = [
            hit
            for hit in result.recall.hits
            if hit.memory.id in entries and not _only_asks(view, entries[hit.memory.id])
        ]
        result = result._replace(recall=replace(result.recall, hits=hits))
        return result, [
            Weighed(hit, _inputs(view, result, query, need, hit, entries[hit.memory.id]))
            for hit in hits
        ]


def most_helpful(engine: Engine, result: RecallWithRelevance, weighed: list[Weighed]) -> list[Hit]:
    """The likeliest first. This runs a model, so hold no view."""
    weighed = sorted(weighed, key=lambda one: -one.chance)[:_MAX_JUDGED]
    hopeful = [one for one in weighed if one.chance >= _MIN_CHANCE_TO_JUDGE]
    model = engine.model()
    # The judge knows only English, as the default model does.
    suits = hopeful and hopeful[0].stage == "meaning" and model and model.name == DEFAULT_MODEL
    if suits and (judge := engine.reader.help_judge()):
        sure = [one for one in hopeful if one.chance >= _SURE_CHANCE]
        doubtful = hopeful[len(sure) :]
        texts = [best_sentences(result.cue, hit.passage) for hit, _ in doubtful]
        logits = judge.scores(short_cue(result.cue.text), texts)
        hopeful = sure + [
            Weighed(hit, inputs | {"judge": logit})
            for (hit, inputs), logit in zip(doubtful, logits, strict=True)
        ]
    hopeful.sort(key=lambda one: -one.chance)
    likely = [one.hit for one in hopeful if one.chance >= _MIN_CHANCE_OF_HELPING[one.stage]]
    return likely[:_MAX_GIVEN]


def reply_to(view: View, turn: Entry) -> Entry | None:
    """The agent's reply to a turn of the user's in which nothing lasts."""
    memories = view.index.memories
    if (row := memories.row(turn.id)) is None or not _is_passing_turn(turn):
        return None
    after = memories.rows.values["after"][row]
    replies = view.entries([] if after == NO_ROW else [after])
    is_current = replies and view.status(replies[0].id) == "current"
    return replies[0] if is_current and voice_of(replies[0]) == "agent" else None


def _is_passing_turn(turn: Entry) -> bool:
    lasts = any(sentence.lasts for sentence in sentences_of(turn))
    return turn.is_turn and voice_of(turn) == "user" and not lasts


def _only_asks(view: View, turn: Entry) -> bool:
    """An earlier prompt matches a new one well, and is of use only for what the agent replied."""
    if not _is_passing_turn(turn):
        return False
    return reply_to(view, turn) is None or read_need(turn.text).resume > _EVEN_ODDS


def _inputs(
    view: View, result: RecallWithRelevance, query: Query, need: Need, hit: Hit, entry: Entry
) -> Inputs:
    cue, memory, memories = result.cue, hit.memory, view.index.memories
    own_terms = {code(term) for term in terms(hit.passage)}
    shared = cue.rarity[[term in own_terms for term in cue.terms.tolist()]].tolist()
    is_document, is_users = memory.voice == "document", memory.voice == "user"
    lasting = max((sentence.chance for sentence in sentences_of(entry)), default=0.0)
    inputs = {
        "bias": 1.0,
        "routine": max(_logit(need.routine), 0.0),
        "prompt_terms": math.log1p(len(cue.terms)),
        "relevance": _logit(result.relevance[memory.id]),
        "fit": result.fit[memory.id],
        "gap": math.log1p(max(result.recall.hits[0].score - hit.score, 0)),
        "rarest_shared": sum(sorted(shared)[-_RAREST_TERMS:]) / math.log(len(memories) + 2),
        "own_terms": math.log1p(min(len(own_terms), _MAX_TELLING_TERMS)),
        "document": float(is_document),
        "users_request": is_users * (1 - lasting),
        "users_statement": is_users * lasting,
    }
    embedding = query.embedded.first_if_usable(view) if query.embedded else None
    if embedding is not None and (row := memories.row(memory.id)) is not None:
        vectors = view.index.vectors.units(memories.passages_of(row))
        inputs["cosine"] = float((vectors @ unit(embedding.vector)).max())
    return inputs


def _logit(chance: float) -> float:
    chance = min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    return math.log(chance / (1 - chance))


@cache
def _load_weights() -> dict[Stage, Inputs]:
    weights: dict[Stage, Inputs] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights
