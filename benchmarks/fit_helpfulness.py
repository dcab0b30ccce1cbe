"""Fit context/helpfulness.json: the chance that a hit helps with a prompt to a coding agent.

    python -m benchmarks.fit_helpfulness DATA FOLDER [--unjudged FILE]

It uses the tuning sets of coding_sets/, which the help judge has not learned from, and prints
figures that are cross-validated by set.
"""

import json

import numpy as np
from scipy.special import expit

from benchmarks import coding
from benchmarks.coding_pairs import judged_pairs_from_options
from benchmarks.fit_kinds import fit_yes_or_no
from ecphora.context.helpfulness import WEIGHTS_FILE
from ecphora.core.models.catalogue import HELP_ADAPTER
from ecphora.core.models.cross_encoder import CrossEncoder

PENALTY = 2.0  # on inputs that are scaled to a deviation of 1; chosen by the cross-validation
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def fit(inputs, labels):
    """The first input is the bias."""
    means, deviations = inputs.mean(axis=0), inputs.std(axis=0)
    means[0], deviations[0] = 0, 0.1  # so that it is hardly penalised
    targets = [(1 - label, label) for label in labels]
    weights = fit_yes_or_no((inputs - means) / deviations, targets, PENALTY) / deviations
    weights[0] -= weights @ means
    return weights


def fit_stage(stage, pairs):
    labels = np.array([pair.helps for pair in pairs], float)
    names = list(pairs[0].inputs)
    inputs = np.array([[pair.inputs[name] for name in names] for pair in pairs])
    sets, chances = np.array([pair.set for pair in pairs]), np.zeros(len(pairs))
    for name in set(sets):
        weights = fit(inputs[sets != name], labels[sets != name])
        chances[sets == name] = expit(inputs[sets == name] @ weights)
    print(f"{stage}: {len(pairs):,} pairs, of which {labels.sum():.0f} are relevant")
    for threshold in THRESHOLDS:
        given = labels[chances >= threshold]
        precision, recall = given.sum() / max(len(given), 1), given.sum() / labels.sum()
        print(f"  {threshold}: precision {precision:.2f}, recall {recall:.2f}")
    return dict(zip(names, fit(inputs, labels).round(4).tolist(), strict=True))


def fit_stages(pairs):
    by_meaning = [pair for pair in pairs if "cosine" in pair.inputs]
    judge = CrossEncoder(HELP_ADAPTER)
    judged = [
        pair._replace(inputs=pair.inputs | {"judge": judge.scores(pair.cue, [pair.excerpt])[0]})
        for pair in by_meaning
    ]
    by_words = [pair for pair in pairs if "cosine" not in pair.inputs]
    stages = {"words": by_words, "meaning": by_meaning, "judged": judged}
    return {stage: fit_stage(stage, own) for stage, own in stages.items()}


def main():
    pairs = judged_pairs_from_options(__doc__, coding.TUNING_SETS, ("default", "none"))
    WEIGHTS_FILE.write_text(json.dumps(fit_stages(pairs), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
