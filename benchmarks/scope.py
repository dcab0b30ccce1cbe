"""Does `about_the_person` find what is about the person, and leave the project's details behind?

    python -m benchmarks.scope [--errors]

It cross-validates on sentences/scope.tsv. One writer made those examples and the settings were
chosen on them, so expect less of real prompts. sentences/blind.tsv is by another writer, but is
labelled with kinds: it shows only how much is returned of each kind.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.fit_kinds import Turn, read_turns
from benchmarks.fit_scope import PERSONAL_SCOPES, fit
from benchmarks.kinds import read_half
from ecphora.language.kinds import kinds_in
from ecphora.language.scope import about_the_person, without_joints

FOLDS = 5


def prompt_of(turn: Turn) -> str:
    return " ".join(example.text for example in turn)


def personal_parts(turn: Turn) -> list[str]:
    is_limited = any(example.kind == "limit" for example in turn)
    scopes = ("bio",) if is_limited else PERSONAL_SCOPES
    return [example.text for example in turn if example.kind in scopes]


def held_out_passages(turns: list[Turn]) -> Iterator[tuple[Turn, list[str]]]:
    """Each turn, with what is found in it by weights that were fitted without it."""
    shuffled = random.Random(0).sample(turns, len(turns))
    with tempfile.TemporaryDirectory() as folder:
        for fold in range(FOLDS):
            file = Path(folder, f"{fold}.safetensors")
            fit([turn for index, turn in enumerate(shuffled) if index % FOLDS != fold], file)
            for turn in shuffled[fold::FOLDS]:
                yield turn, about_the_person(prompt_of(turn), file)


def report_cross_validation(turns: list[Turn], show_errors: bool) -> None:
    """A right passage is all personal. A part is found if a right passage has half of it."""
    returned = right = wanted = found = 0
    for turn, passages in held_out_passages(turns):
        parts = personal_parts(turn)
        good = [passage for passage in passages if passage in " ".join(parts)]
        words = set(" ".join(good).split())
        split_parts = [without_joints(part).split() for part in parts]
        hits = sum(2 * sum(word in words for word in part) >= len(part) for part in split_parts)
        returned, right = returned + len(passages), right + len(good)
        wanted, found = wanted + len(parts), found + hits
        if show_errors and (good != passages or hits < len(parts)):
            print("  missed" if good == passages else "  wrong ", prompt_of(turn), passages)
    print(f"{FOLDS}-fold cross-validation on {len(turns)} prompts")
    print(f"  precision {right / returned:.3f} of {returned} passages")
    print(f"  recall {found / wanted:.3f} of {wanted} personal parts")


def report_other_writer() -> None:
    examples = read_half(is_tuning=False)
    returned = Counter(kind for kind, text in examples if about_the_person(text))
    print("Sentences of blind.tsv's reported half from which something is returned")
    for kind, count in sorted(Counter(kind for kind, _ in examples).items()):
        print(f"  {kind}: {returned[kind]} of {count}")


def median_milliseconds(read: Callable[[str], object], prompts: list[str]) -> float:
    times = []
    for prompt in prompts:
        start = time.perf_counter()
        read(prompt)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def report_speed(turns: list[Turn]) -> None:
    prompts = [". ".join(map(prompt_of, turns[first::500])) for first in range(500)]
    own, baseline = (median_milliseconds(read, prompts) for read in (about_the_person, kinds_in))
    length = median(map(len, prompts))
    print(f"A prompt of {length:.0f} characters: {own:.2f} ms, {own / baseline:.1f} x `kinds_in`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="list cross-validation's mistakes")
    turns = read_turns("scope")
    report_cross_validation(turns, parser.parse_args().errors)
    report_other_writer()
    report_speed(turns)


if __name__ == "__main__":
    main()
