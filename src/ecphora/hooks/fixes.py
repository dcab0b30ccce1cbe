"""Work out what fixed an error, and say so when the error comes back.

A try at a fix is an attempt whose situation is the error and whose steps are the agent's moves.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ecphora.admin.inbox import Write
from ecphora.hooks.journal import Move, Told, is_failure_of
from ecphora.hooks.risks import is_risky
from ecphora.hooks.shell import read_command
from ecphora.language.prompts import as_line, block
from ecphora.language.shapes import excerpt, shape, shape_terms
from ecphora.settings import digest

if TYPE_CHECKING:
    from ecphora import Brain, Suggestion

_RETRY = "run it again (no change was seen in between)"
_IT_WAS = " It had failed with: "
_THEN = "; then "
_RUN = re.compile(r"run (?:it as )?`(.*)`", re.DOTALL)
_MOST_STEPS = 8
_LONGEST_LINE = 1600  # characters
_SAME_ERROR = 0.9  # closeness
_LIKE_ERROR = 0.75  # one message about two different names stays under this
_PART_OF_ERROR = 0.4
_MOST_OFFERED = 2
_ABOUT_A_FILE = re.compile(r"no such file|cannot find the|(?:permission|access is) denied", re.I)
_VERBOSITY = re.compile(r"-[vqxs]+|--(?:verbose|quiet|silent|tb=\w+|no-header)")


def offer(brain: "Brain", error: str, told: Told, *, again: bool = False) -> Iterator[str]:
    """The advice for an error, unless the agent has already had it and needn't have it `again`."""
    key = digest("fix", shape(error))
    if (again or key not in told.keys) and (lines := advice(brain, error)):
        yield as_block(lines)
        told.add([key])


def advice(brain: "Brain", error: str) -> list[str]:
    """What fixed this error before, and what didn't. Empty unless a fix is known."""
    near = [each for each in brain.suggest(error) if _bears_on(each, error)]
    same = [each for each in near if each.forecast.closeness >= _SAME_ERROR]
    fixes = [each for each in near if each.score > 0.5 and not each.warning and _advised(each)]
    best = [each for each in fixes if each in same] or fixes[:1]
    lines = [_describe(fix, error, is_same=fix in same) for fix in best[:_MOST_OFFERED]]
    if lines and (duds := [each.action for each in same if each.warning]):
        lines.append(f"Tried before, and not enough: {'; '.join(duds[:_MOST_OFFERED])}.")
    return lines


def as_block(lines: Sequence[str]) -> str:
    return block(f"- {as_line(excerpt(line, _LONGEST_LINE))}" for line in lines)


def is_repeat(spell: list[Move], failure: Move) -> bool:
    return any(_is_same_failure(move, failure) for move in spell)


def learn_from_failure(spell: list[Move], failure: Move) -> Iterator[Write]:
    """The same error again: the commands that were run since were not enough."""
    places = _failures(spell, failure.tasks[-1])
    if places and _is_same_failure(spell[places[-1]], failure):
        since = spell[places[-1] + 1 :]
        if steps := _steps([move for move in since if move.kind != "edit"]):
            yield record(failure.error, _THEN.join(steps), 0, steps=steps)


def learn_from_pass(spell: list[Move], task: str, passed: Move) -> Iterator[Write]:
    """Credit each error of the spell to the moves after which it was gone."""
    for failure, steps in _cures([*spell, passed], task):
        subject = "It" if steps[-1].endswith(f"`{passed.text}`") else f"`{passed.text}`"
        outcome = f"{subject} then passed.{_IT_WAS}{failure.error}"
        yield record(failure.error, _THEN.join(steps), 1, outcome, steps=steps)


def record(
    situation: str,
    action: str,
    reward: float,
    outcome: str | None = None,
    *,
    steps: Sequence[str] = (),
    context: dict[str, str] | None = None,
) -> Write:
    # Tests fail and pass all day. With even odds expected, no such turn becomes a memory.
    start = {"situation": situation, "action": action, "context": context, "expected": 0.5}
    return Write("attempt", {**start, "reward": reward, "steps": list(steps), "outcome": outcome})


def has_changes(spell: list[Move], task: str) -> bool:
    """Whether anything that might mend a task was done since it last failed."""
    return bool(spell and _steps(spell[_failures(spell, task)[-1] + 1 :]))


def _describe(fix: "Suggestion", error: str, *, is_same: bool) -> str:
    outcome = fix.outcome or ""
    if outcome.endswith(_IT_WAS + error):
        outcome = outcome.removesuffix(_IT_WAS + error)
    elif _ABOUT_A_FILE.search(error):
        is_same = False  # a shape leaves out the path, which here is what went wrong
    which = "This error" if is_same else "A similar error"
    advised = _advised(fix)
    if advised != fix.action:
        advised += " (other steps, which destroy or publish work, are left out)"
    return f"{which} was fixed before by: {advised}. {outcome}"


def _advised(fix: "Suggestion") -> str:
    """The steps of a fix. After one pass, which may be chance, only those that are harmless."""
    if len(fix.attempts) - len(fix.failures) > 1:
        return fix.action
    steps = re.split(rf"{_THEN}(?=run |edit |write |change )", fix.action)
    runs = (_RUN.fullmatch(step) for step in steps)
    return _THEN.join(
        step for step, run in zip(steps, runs, strict=True) if not (run and is_risky(run[1]))
    )


def _bears_on(past: "Suggestion", error: str) -> bool:
    """An error may come back with more lines, or fewer. With a name changed, it is another."""
    if past.forecast.closeness >= _LIKE_ERROR:
        return True
    _, _, earlier = (past.outcome or "").partition(_IT_WAS)
    if not earlier or past.forecast.closeness < _PART_OF_ERROR:
        return False
    then, now = set(shape_terms(shape(earlier))), set(shape_terms(shape(error)))
    return then <= now or now <= then


def _cures(spell: list[Move], task: str) -> Iterator[tuple[Move, list[str]]]:
    places = _failures(spell, task)
    sightings: dict[str, list[int]] = {}
    for place in places:
        sightings.setdefault(shape(spell[place].error), []).append(place)
    for seen in sightings.values():
        first, last = seen[0], seen[-1]
        gone = next((place for place in places if place > last), len(spell) - 1)
        # An edit stays in force, so those before the last sighting are part of the fix.
        edits = [move for move in spell[first:last] if move.kind == "edit"]
        steps = _steps([*edits, *spell[last + 1 : gone]]) + _rewording(spell[last], spell[gone])
        if steps or spell[gone].kind == "passed":
            yield spell[last], steps or [_RETRY]


def _steps(moves: list[Move]) -> list[str]:
    steps = []
    for move in moves:
        if move.kind == "edit":
            steps.append(move.text)
        elif move.kind != "failed" and (run := read_command(move.text)) and not run.only_checks:
            steps.append(f"run `{move.text}`")
    return list(dict.fromkeys(steps))[-_MOST_STEPS:]


def _rewording(failure: Move, rerun: Move) -> list[str]:
    """The fix may be in the command itself: an option, a variable, a wrapper or its folder."""
    steps = [] if rerun.folder == failure.folder else [f"change to the folder `{rerun.folder}`"]
    changed = set(rerun.text.split()) ^ set(failure.text.split())
    if not all(map(_VERBOSITY.fullmatch, changed)):
        steps.append(f"run it as `{rerun.text}`")
    return steps


def _failures(spell: list[Move], task: str) -> list[int]:
    return [place for place, move in enumerate(spell) if is_failure_of(task, move)]


def _is_same_failure(move: Move, failure: Move) -> bool:
    return is_failure_of(failure.tasks[-1], move) and shape(move.error) == shape(failure.error)
