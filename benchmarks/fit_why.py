"""Fit the weights in graph/credence.json, on the tuning half of the sets of benchmarks/why.py.

    python -m benchmarks.fit_why DATA FOLDER

Every lead of every question is read, and each answer is marked right or wrong. A trail's later
steps are asked from its right earlier steps. Each question is asked of the large brain, and again
of a small one, where a search finds something however far from the question it is.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.corpora import NOW
from benchmarks.why import (
    SCENARIO_SETS,
    Case,
    is_cause,
    open_brain,
    read_cases,
    read_half,
    scenario_cases,
    scenario_memories,
    words,
)
from ecphora import Brain
from ecphora.graph.credence import WEIGHTS_FILE
from ecphora.graph.embeddings import EmbeddingCache
from ecphora.graph.questions import parse_question
from ecphora.graph.reader import CauseReader
from ecphora.graph.reasons import first_query, later_query
from ecphora.graph.rules import Rules
from ecphora.recall import best_passages

SCENARIOS_IN_SMALL_BRAIN = 2
LEADS_READ = 4  # for each question, the first few and any that holds the answer
L2_PENALTY = 2.0  # on the weights of standardized features
# A weight may have only the sign that makes sense, which keeps it from fitting one set's quirks.
AGAINST = {
    "brain_size",
    "score_gap",
    "relevance_gap",
    "shares_no_word",
    "effect_is_incompatible",
}
EITHER_WAY = {"is_on_trail", "only_rules"}


class Collector:
    """Gathers, for each kind of step and each stage, rows of features and whether each is right."""

    def __init__(self, brain, rows):
        self.engine = engine = brain._engine
        models = (engine.reader.cross_encoder(), engine.reader.extractor())
        self.reader = CauseReader(engine, best_passages, *models)
        self.rows = rows

    def add(self, case):
        question, embeddings = parse_question(case.ask, NOW), EmbeddingCache(self.engine)
        with self.engine.view() as view:
            query = first_query(view, question)
            matches = Rules(view, embeddings).for_question(question)
        trail = []
        for causes in right_answers(case):
            unclear = [cause for cause in case.causes if cause not in causes]
            if not (right := self.read(query, matches, causes, unclear)):
                return
            trail = [*trail, right[0]]
            query = later_query(trail)
            with self.engine.view() as view:
                matches = Rules(view, embeddings).for_cause(trail[-1])

    def read(self, query, matches, causes, unclear):
        """Returns the right answers. One that is `unclear`, such as a deeper cause, is left out."""
        kind = "later" if query.trail else "first"
        matches = [one for one in matches if one.origin == "text" and one.kind != "ruled_out"]
        leads = self.reader.leads(query, matches)
        for lead in leads:
            self.rows[kind, "found"].append((lead.features, holds(lead, causes)))
        kept = [one for at, one in enumerate(leads) if at < LEADS_READ or holds(one, causes)]
        right = []
        for lead in self.reader.reranked(query, kept):
            self.rows[kind, "reranked"].append((lead.features, holds(lead, causes)))
            for reason, features in self.reader.answers(query, lead):
                is_right = is_any_of(reason.cause, causes)
                if is_right or not is_any_of(reason.cause, unclear):
                    self.rows[kind, "read"].append((features, is_right))
                right += [reason] * is_right
        return right


def right_answers(case):
    """For each step whose answers are known, those that are right."""
    if case.is_trail:
        return [*([cause] for cause in case.causes), []]
    # The public texts have every reason for a question listed, so any other step is wrong.
    return [case.causes, []] if case.family in ("commits", "decisions") else [case.causes]


def is_any_of(clause, causes):
    return any(is_cause(clause.text, clause.entry.text, cause) for cause in causes)


def holds(lead, causes):
    text = " ".join(words(lead.evidence.text))
    return any(" ".join(words(cause)) in text for cause in causes)


def fit_logistic(rows):
    names = list(rows[0][0])
    table = np.array([[features[name] for name in names] for features, _ in rows], float)
    signs = np.array([1 if is_right else -1 for _, is_right in rows])
    means, spreads = table.mean(axis=0), np.maximum(table.std(axis=0), 0.01)
    standard = (table - means) / spreads

    def loss(parameters):
        bias, weights = parameters[0], parameters[1:]
        errors = np.logaddexp(0, -signs * (bias + standard @ weights))
        return errors.sum() + L2_PENALTY * weights @ weights

    limits = [(None, None), *map(bounds, names)]
    bias, *weights = minimize(loss, np.zeros(len(limits)), bounds=limits).x
    weights = np.array(weights) / spreads
    fitted = {"bias": bias - weights @ means, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def bounds(name):
    return (None if name in AGAINST | EITHER_WAY else 0, 0 if name in AGAINST else None)


def collect_from_small_brains(family, rows):
    scenarios = read_half(family, "tuning")
    for start in range(0, len(scenarios), SCENARIOS_IN_SMALL_BRAIN):
        kept = scenarios[start : start + SCENARIOS_IN_SMALL_BRAIN]
        with Brain(":memory:", clock=lambda: NOW, timezone="UTC") as brain:
            for number, scenario in enumerate(kept):
                brain.remember_many(scenario_memories(scenario, str(number)))
            cases = [case for scenario in kept for case in scenario_cases(family, scenario)]
            off_topic = scenario_cases(family, scenarios[start - 1])
            for case in cases + [Case(family, case.ask, []) for case in off_topic]:
                Collector(brain, rows).add(case)


def fit(brain, cases):
    all_rows = defaultdict(list)
    for case in cases:
        Collector(brain, all_rows).add(case)
    for family in SCENARIO_SETS:
        collect_from_small_brains(family, all_rows)
    weights = defaultdict(dict)
    for (kind, stage), rows in all_rows.items():
        weights[kind][stage] = fit_logistic(rows)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with open_brain(arguments.data, arguments.folder) as brain:
        fit(brain, read_cases(arguments.data, "tuning"))


if __name__ == "__main__":
    main()
