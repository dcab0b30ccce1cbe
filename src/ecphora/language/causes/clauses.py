"""Cut a sentence into its cause and effect, around the signals that it holds."""

from collections.abc import Sequence
from typing import NamedTuple

from ecphora.language.causes.edges import LONGEST, clause_after, clause_before, listed, trimmed
from ecphora.language.causes.guards import TROUBLE
from ecphora.language.causes.reasons import PURPOSES, REASONS
from ecphora.language.causes.results import BOTH_SIDES_FOLLOW, OTHER_KINDS, RESULTS
from ecphora.language.causes.signals import Signal
from ecphora.language.grammar import WORD, Range, is_clause, pattern
from ecphora.language.phrasebook import Phrasebook


class Cause(NamedTuple):
    """A cause and its effect. A side that is None was said in the previous turn.

    `kind` is `caused_by` or `leads_to` (as the effect or the cause was said first), `enables`,
    `prevents`, or `resolved_by` (the effect is the problem, the cause its fix). Two more kinds
    are no links: `ruled_out` denies the cause, and `asked` leaves it to the next turn.
    """

    kind: str
    cause: Range | None
    effect: Range | None


class _Mark(NamedTuple):
    start: int
    end: int
    signal: Signal


_SIGNALS = Phrasebook([*REASONS, *PURPOSES, *RESULTS, *BOTH_SIDES_FOLLOW, *OTHER_KINDS])
_CONTEXT = 120  # how many characters a signal's conditions see on either side
_CROWD = 10  # no sentence has more signals in that stretch; "so so so ..." is passed over
_ASKS_WHY = (
    r"\W*(?:(?:so|but|and|oh|wow|ok|hey|q)\W+)?(?:why(?! not| don't)|how come"
    r"|what (?:made|caused|led|inspired|prompted|motivated|got \w+ into))\b"
)
NO_ANSWER = (
    r"\W*(?:(?:i|we)\W+(?:\w+ )?(?:don't|dont|do not|have no|'m not|m not|am not)"
    r"(?! (?:want|need|like|trust|use|support)\b)"
    r"|no (?:idea|clue|one)|not sure|dunno|idk|who knows|nobody knows|good question|unknown"
    r"|unclear|tbd|n/a|let me|sorry"
    r"|(?:still |under )?investigat|not (?:yet )?(?:known|found)|to be determined|none\b)"
)
_DENIED = (
    r"(?:\bnot|n't|\bnever|\bisnt|\bwasnt|\bdidnt|\brather than|\binstead of|\bno longer|\bneither"
    r"|\bnor)(?: (?:be|been|actually|really|directly|even|at all|in fact|what|to be))* $"
)
_DOUBTED = (
    r"\b(?:thought|assumed|suspected|doubt|whether|wonder\w*|no (?:evidence|sign|proof)|not true"
    r"|(?:don't|do not|didn't) (?:think|believe|know)|not sure|unlikely|unclear)\b(?! (?:of|about))"
    r"(?:(?!\bbut\b)[^,;])*$"
)
_AT_FIRST = r"\b(?:first|initially|originally|wrongly|mistakenly),? (?:\w+ ){0,2}$"
_NOT_THAT = r"\bit (?:wasn't|isn't|was not|is not) [^,;]+ that $"
_SUPPOSED = r"\b(?:could|would|might|may)(?: \w+ly| also| have)? $|^\W*(?:nothing|none|neither)\b"
_CORRECTED = (
    r"(?:[,;—–]| -|\bbut)\s*(?:but )?(?:(?:it|that) (?:was|is)|it's|by|to|rather)(?: actually"
    r"| really)? "
)
_AGAIN = r"\b(?:it|that|they)(?:'s| was| is| were| are| \w+ed)?(?: \w+ly)? $"  # the same effect
_MAIN_CLAUSE = r"(?<=\w) (?=(?:i|we|he|she|they)(?:'\w+)? )"


def causes_in_sentence(lower: str, spans: Sequence[Range], place: int) -> list[Cause]:
    """The causes that one sentence states. It may point back to the sentence before it."""
    start, end = spans[place]
    if "?" in lower[max(start, end - 3) : end] or lower.startswith(("why did", "why is"), start):
        return _question(lower, spans, place)
    marks = _marks(lower, start, end)
    if not marks:
        return []
    return _Sentence(lower, spans[place], _previous(lower, spans, place), marks).causes()


def _question(lower: str, spans: Sequence[Range], place: int) -> list[Cause]:
    """A question states no cause, but what follows a "why" does."""
    if not (asked := pattern(_ASKS_WHY).match(lower, *spans[place])):
        return []
    effect = trimmed(lower, asked.end(), spans[place][1]) or _previous(lower, spans, place)
    if place + 1 == len(spans) or pattern(r"\byour?\b").search(lower, *spans[place]):
        is_whole = effect is not None and effect[0] >= spans[place][0]
        question = trimmed(lower, *spans[place]) if is_whole else effect
        return [Cause("asked", None, question)] if question else []
    start, end = spans[place + 1]
    if lower[end - 1] == "?" or pattern(NO_ANSWER).match(lower, start, end):
        return []
    if opening := pattern(r"(?:a: )?(?:because)?").match(lower, start, end):
        start = opening.end()
    cause = trimmed(lower, start, end)
    return [Cause("caused_by", cause, effect)] if cause else []


def _previous(lower: str, spans: Sequence[Range], place: int) -> Range | None:
    """The sentence that "this" points to, passing over one like "Why?" or "Wow!"."""
    for start, end in reversed(spans[max(0, place - 2) : place]):
        if asked := pattern(_ASKS_WHY).match(lower, start, end):
            start = asked.end()
        found = trimmed(lower, start, end)
        if found and len(WORD.findall(lower, *found)) > 1:
            return found
    return None


def _marks(lower: str, start: int, end: int) -> list[_Mark]:
    marks: list[_Mark] = []
    places: list[int] = []
    for first, last, signals in _SIGNALS.find(lower, start, end):
        places.append(first)
        if len(places) > _CROWD and first - places[-_CROWD - 1] < _CONTEXT:
            continue
        before = lower[max(start, first - _CONTEXT) : first].replace("\n", " ")
        after = lower[last : min(end, last + _CONTEXT)].replace("\n", " ").lstrip()
        for signal in signals:
            if signal.holds(before, after):
                marks.append(_Mark(first, last, signal))
                break
    return marks


class _Sentence:
    """Reads the signals of a sentence from left to right."""

    def __init__(self, lower: str, span: Range, previous: Range | None, marks: list[_Mark]) -> None:
        self.lower = lower
        self.start, self.end = span
        self.previous = previous
        self.marks = marks
        self.unread = self.start  # where the clause before the next signal can start
        self.last: tuple[Signal, Range | None] | None = None  # a signal, and its first side
        self.was_denied = False

    def causes(self) -> list[Cause]:
        found = []
        for place, mark in enumerate(self.marks):
            if mark.start >= self.unread:
                found += self._read(mark, self._limit(place))
        return found

    def _limit(self, place: int) -> int:
        """Where the words that belong to a signal end: at the next, unless that is their verb."""
        mark = self.marks[place]
        for following in self.marks[place + 1 : place + 4]:
            between = self.lower[mark.end : following.start][-LONGEST:]
            if not following.signal.verb and not mark.signal.split and WORD.search(between):
                return following.start
            if joint := pattern(r"(?:,|\band|\bwhich)(?: \S+){0,3} $").search(between):
                return following.start - len(joint.group())
        return min(self.end, mark.end + 2 * LONGEST)

    def _read(self, mark: _Mark, limit: int) -> list[Cause]:
        lower, signal = self.lower, mark.signal
        before = lower[max(self.unread, mark.start - _CONTEXT) : mark.start]
        denial = pattern(_DENIED).search(before[-40:])
        first, start = self._sides(mark, mark.start - len(denial.group() if denial else ""), limit)
        second = clause_after(lower, start, limit, set_off=before.endswith(", ") and signal.lists)
        if first is None and signal.opens and (fronted := self._fronted(start, limit)):
            second, first = fronted
        elif second is None and signal.verb and lower[start:limit].strip(" .!") in ("it", "this"):
            second = self.previous
        elif second is None and first and signal.first == "cause" and not signal.verb:
            first, second = self._ended_by(mark, first)
        self.unread = max(mark.end, start)
        self.last, self.was_denied = (signal, first), bool(denial) or signal.denies
        if second is None or self._is_supposed(mark, before, first):
            return []
        first = first or self.previous
        if first == second:
            return []
        cause, effect = (first, second) if signal.first == "cause" else (second, first)
        if (
            self.was_denied
            or self._is_doubted(mark, before)
            or self._is_withdrawn(mark, before, limit)
        ):
            return self._denied(signal, cause, effect, start, limit)
        causes = listed(lower, cause) if cause and signal.lists else [cause]
        return [Cause(signal.kind, each, effect) for each in causes]

    def _sides(self, mark: _Mark, end: int, limit: int) -> tuple[Range | None, int]:
        """The side that is said first, if this sentence has it, and where the other starts."""
        lower, signal = self.lower, mark.signal
        if signal.split and (joint := pattern(signal.split).search(lower, mark.end, limit)):
            first = trimmed(lower, mark.end, joint.start())
            return first or clause_before(lower, self.unread, end, whole=False), joint.end()
        start = mark.start if signal.kept else mark.end
        if self.last:
            earlier, its_first = self.last
            goes_on = pattern(r"\b(?:and|but|or)(?: \w+ly| also| rather)?\W*$|, $")
            joined = goes_on.search(lower, max(self.unread, end - 20), end)
            corrects = self.was_denied and pattern(_AGAIN).search(lower, max(0, end - 30), end)
            if (joined or corrects) and earlier.first == signal.first == "effect":
                return its_first, start  # "X because of Y, and because of Z"
            is_result = earlier.first == "effect" and signal.first == "cause" and not signal.verb
            if is_result and "; " not in lower[self.unread : end - 1]:
                return its_first, start  # "X because Y, so Z"
            if earlier.kept and earlier.verb and its_first and signal.first == "effect":
                # In "X broke Y because Z", the reason is for all that came before it.
                return clause_before(lower, its_first[0], end, whole=True), start
        return clause_before(lower, self.unread, end, whole=self.last is None), start

    def _fronted(self, start: int, limit: int) -> tuple[Range | None, Range] | None:
        """The two sides of "Because X, Y". In "Because of that, Y", X is the sentence before."""
        lower = self.lower
        limit = min(self.end, max(limit, start + LONGEST))
        joints = [
            *pattern(r",\s(?!and |but |which |not )").finditer(lower, start, limit),
            *pattern(_MAIN_CLAUSE).finditer(lower, start + 1, limit),
        ]
        for joint in joints[:6]:
            main = clause_after(lower, joint.end(), limit)
            if main and (joint is joints[0] or is_clause(lower[main[0] : main[1]])):
                reason = trimmed(lower, start, joint.start())
                if joint.group() != " " or reason is None or " " in lower[reason[0] : reason[1]]:
                    return reason or self.previous, main
        return None

    def _ended_by(self, mark: _Mark, clause: Range) -> tuple[Range | None, Range | None]:
        """The cause and effect of "X, and Y as a result", and of "Y. X, that's why"."""
        lower = self.lower
        if not lower.startswith("as a", mark.start):
            comma = lower.find(", ", *clause)
            if clause[0] == self.start and comma > 0 and is_clause(lower[self.start : comma]):
                clause = (comma + 2, clause[1])
            return clause, trimmed(lower, self.start, clause[0]) or self.previous
        joint = lower.rfind(" and ", self.start, clause[1])
        if joint < 0:
            return self.previous, clause
        return trimmed(lower, self.start, joint), trimmed(lower, joint + 1, clause[1])

    def _is_supposed(self, mark: _Mark, before: str, first: Range | None) -> bool:
        """Whether the cause is only imagined, or "it turned out" follows nothing to explain."""
        if self.lower.startswith(("turn", "the problem", "the issue"), mark.start) and not first:
            return not (self.previous and pattern(TROUBLE).search(self.lower, *self.previous))
        if pattern(r"\W*(?:(?:if|unless|suppose)\b(?:[^,]*|.*\b[cw]ould .*)|just )$").match(before):
            return True
        return mark.signal.verb and bool(pattern(_SUPPOSED).search(before))

    def _is_doubted(self, mark: _Mark, before: str) -> bool:
        """Whether the cause is only suspected, or is one that was blamed at first."""
        is_blame = self.lower.startswith(("blam", "attribut"), mark.start)
        doubts = f"{_DOUBTED}|{_NOT_THAT}" + (f"|{_AT_FIRST}" if is_blame else "")
        return bool(pattern(doubts).search(before))

    def _is_withdrawn(self, mark: _Mark, before: str, limit: int) -> bool:
        """ "I didn't leave because of the pay, I left because of the hours"."""
        if not self.lower.startswith(("because", "due"), mark.start):
            return False
        restated = r"(?:[,;—–]| -) (?:but )?(?:i|we|he|she|it|they) [\w ]{1,30}$|\bbut $"
        return (
            self.lower.startswith(("because", "due"), limit)
            and bool(pattern(r"n't |\bnot ").search(before))
            and bool(pattern(restated).search(self.lower, max(mark.end, limit - 50), limit))
        )

    def _denied(
        self, signal: Signal, cause: Range | None, effect: Range | None, start: int, limit: int
    ) -> list[Cause]:
        """A cause that is ruled out, and the true one if it follows: "not by X but by Y"."""
        if signal.kind not in ("caused_by", "leads_to"):
            return []
        found = [Cause("ruled_out", cause, effect)]
        instead = pattern(_CORRECTED).search(self.lower, start, limit)
        if instead and (signal.first == "effect" or "it " in instead.group()):
            if true_cause := clause_after(self.lower, instead.end(), limit):
                found.append(Cause(signal.kind, true_cause, effect))
            self.unread = instead.end() - 1
        return found
