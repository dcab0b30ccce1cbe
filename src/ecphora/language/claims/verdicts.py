"""Decide what a newer claim does to an older one.

A wrong "supersedes" hides a true fact, so it needs the same subject, relation and scope; a
relation that holds one value, or words that tell of a change; and plain evidence. Doubt gives
"contradicts", which keeps both.
"""

from collections.abc import Sequence
from typing import Literal

from ecphora.language.claims.claim import Claim
from ecphora.language.claims.evidence import is_plain
from ecphora.language.claims.lexicon import MANY_TOOLS, TOOL_VERBS, TOOLS
from ecphora.language.claims.values import AMOUNTS, PLAIN, TIMES, Item, texts

Verdict = Literal["supersedes", "contradicts", "refines"]
_STRONGEST_FIRST: tuple[Verdict, ...] = ("supersedes", "contradicts", "refines")
_LONGEST_NAME = 3  # words; more is a description, and a thing has many of those
_OPEN_KINDS = PLAIN | {"name", "code"}


def compare(older: Sequence[Claim], newer: Sequence[Claim]) -> Verdict | None:
    """What one text's claims do to an earlier text's. None means that both simply hold."""
    verdicts = set()
    for old in older:
        if any(_repeats(old, new) for new in newer):
            continue
        for new in newer:
            if new.once or (old.once and not new.changed):
                continue
            verdict = _compare(old, new)
            is_in_doubt = new.unsure or not old.alone or (old.unsure and not new.changed)
            if verdict == "supersedes" and (is_in_doubt or not is_plain(old, new)):
                verdict = "contradicts"
            verdicts.add(verdict)
    return next((verdict for verdict in _STRONGEST_FIRST if verdict in verdicts), None)


def _texts(claim: Claim) -> frozenset[str]:
    return texts(claim.value)


def _repeats(old: Claim, new: Claim) -> bool:
    is_alike = old[:2] == new[:2] and old.negated == new.negated and old.scope == new.scope
    return is_alike and _texts(old) == _texts(new)


def _compare(old: Claim, new: Claim) -> Verdict | None:
    is_same_topic = (old.subject, old.relation) == (new.subject, new.relation)
    if new.former and not old.negated and (verdict := _given_up(old, new, is_same_topic)):
        return verdict
    if not is_same_topic or (old.negated and new.negated):
        return None
    if old.negated != new.negated:
        return _denial(old, new)
    old_texts, new_texts = _texts(old), _texts(new)
    if old_texts <= new_texts:
        is_fuller = old_texts and old.scope <= new.scope and old.alone and new.alone
        return "refines" if is_fuller else None
    if new.adding or new_texts <= old_texts:
        return None
    removed = [item for item in old.value if item.text not in new_texts]
    added = [item for item in new.value if item.text not in old_texts]
    verdict = _exchange(old, new, removed, added)
    if verdict is None or old.scope == new.scope:
        return verdict
    is_nested = old.scope <= new.scope or new.scope <= old.scope
    return "contradicts" if is_nested and new.changed and verdict == "supersedes" else None


def _given_up(old: Claim, new: Claim, is_same_topic: bool) -> Verdict | None:
    """The newer claim names the value that it replaces."""
    if not new.former <= _texts(old):
        return None
    others = {item.text for item in old.value if item.kind not in AMOUNTS | PLAIN}
    is_all_of_it = others <= new.former | _texts(new)
    if is_same_topic:
        if old.scope and new.scope and old.scope.isdisjoint(new.scope):
            return "contradicts" if old.scope <= TOOL_VERBS else None
        return "supersedes" if is_all_of_it and new.scope <= old.scope else "contradicts"
    # "We replaced Jenkins" casts doubt on "the app builds on Jenkins", whoever's app it is.
    is_ours = new.subject == "we" and new.relation == "use" and old.relation in ("use", "be")
    if not is_ours or not others or new.scope:
        return None
    is_the_slot = old.subject in _kinds(new.value) and is_all_of_it and not old.scope  # "our CI"
    return "supersedes" if is_the_slot else "contradicts"


def _denial(old: Claim, new: Claim) -> Verdict | None:
    denied, asserted = (new, old) if new.negated else (old, new)
    is_same = _texts(denied) == _texts(asserted) and denied.scope == asserted.scope
    if not is_same and not (denied.changed and set() < _texts(denied) <= _texts(asserted)):
        return None
    if denied.scope and asserted.scope and denied.scope != asserted.scope:
        return None
    is_whole = _texts(old) == _texts(new) or (new.negated and old.room == "one")
    is_whole |= all(item.kind in AMOUNTS or item.text in _texts(new) for item in old.value)
    is_clear = is_whole and (new.changed or old.changed) and denied.scope <= asserted.scope
    return "supersedes" if is_clear else "contradicts"


def _exchange(old: Claim, new: Claim, removed: list[Item], added: list[Item]) -> Verdict | None:
    """Some of the value has given way to something else."""
    if "many" in (old.room, new.room):
        return None
    before, after = _kinds(removed), _kinds(added)
    has_frame = len(removed) < len(old.value)
    if "one if told" in (old.room, new.room) and not new.changed:
        return None
    if (before | after) & (AMOUNTS | TIMES):
        return _new_amount(old, new, before, after, has_frame)
    if old.value[0].kind in AMOUNTS:  # "2 sisters" and "2 brothers"
        return None
    if old.relation == "be" and old.sense and new.sense and old.sense != new.sense:
        return None
    verdict = _new_value(old, new, before, after, has_frame)
    # "Moved from Rome to Paris" says little about a home in Porto.
    return "contradicts" if verdict and new.former else verdict


def _new_value(
    old: Claim, new: Claim, before: set[str], after: set[str], has_frame: bool
) -> Verdict | None:
    shared_groups = (before & after) - _OPEN_KINDS
    if old.room == new.room == "one":
        is_alike = (
            before == after or shared_groups or (before | after) <= TOOLS.keys() | _OPEN_KINDS
        )
        if ("country" in before) != ("country" in after):  # Porto is in Portugal
            return "contradicts" if new.changed else None
        if old.relation in ("home", "employer") and "word" in after - before:
            return "contradicts" if new.changed else None
        return "supersedes" if is_alike else None
    if shared_groups:
        is_rival = old.relation != "use" or bool(old.scope)
        return "supersedes" if new.changed else "contradicts" if is_rival else None
    if not (before | after) & _OPEN_KINDS:  # a cache and a database are rivals only if told so
        is_told = new.changed and old.relation == "use" and old.scope
        is_one_job = old.scope == new.scope and not old.scope <= MANY_TOOLS
        return "supersedes" if is_told and is_one_job else None
    return _new_thing(old, new, before == after, has_frame)


def _kinds(found: Sequence[Item]) -> set[str]:
    return {item.kind for item in found}


def _new_amount(
    old: Claim, new: Claim, before: set[str], after: set[str], has_frame: bool
) -> Verdict | None:
    is_clear = new.changed or old.room == new.room == "one"
    if before | after <= TIMES:
        if before == after and len(before) == 1 and (not has_frame or new.changed):
            return "supersedes" if is_clear else "contradicts"
        if new.changed and (before <= after or {"day", "days"} == before | after):
            return "supersedes"
        return "contradicts" if new.changed and before & after else None
    if new.changed and before <= after and before <= AMOUNTS - {"number"} and old.room == "one":
        return "supersedes"  # "9 euros" and "now 11 euros a month"
    if not before | after <= AMOUNTS:  # "2 cats" and "3 dogs"
        is_tool = old.relation == "use" and new.changed and (before & after) - AMOUNTS - _OPEN_KINDS
        return "supersedes" if is_tool else None
    if before != after:  # a unit was left out, or it is another measure
        is_bare = "number" in before | after and len(before | after) == 2
        return "supersedes" if new.changed and is_bare else None
    is_version = old.relation == "use" and has_frame
    return "supersedes" if is_clear or is_version else "contradicts"


def _new_thing(old: Claim, new: Claim, is_alike: bool, has_frame: bool) -> Verdict | None:
    """Nothing is known about the two values but their shape."""
    kinds = _kinds(new.value)
    if max(len(old.value), len(new.value)) > _LONGEST_NAME:
        return None
    if old.relation == "use":
        has_purpose = bool(old.scope) and old.scope == new.scope
        if has_purpose:
            return "supersedes" if new.changed else "contradicts"
        is_same_slot = (old.sense and old.sense == new.sense) or (is_alike and kinds == {"code"})
        if new.changed and is_same_slot:
            return "supersedes"
        return "contradicts" if new.changed and is_alike and not kinds <= PLAIN else None
    if not is_alike and not (old.relation == "prefer" and has_frame):
        return "contradicts" if new.changed and old.relation != "be" else None
    if old.relation == "prefer" and not has_frame:
        return "contradicts" if new.changed else None
    if old.relation == "be" and kinds <= PLAIN and not has_frame:  # names in lower case, perhaps
        return "contradicts"
    return "supersedes" if new.changed else "contradicts"
