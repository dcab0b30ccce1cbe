"""Find the signals in a sentence, and cut out the cause and the effect of each.

A signal is a phrase such as "because" or "led to". Its cause and effect are its two sides. The
first side is the one that is normally said first: the effect for "because", and the cause for "led
to". The second side is the one that follows the signal.
"""

from typing import NamedTuple

from ecphora.language.causes.boundaries import (
    MAX_CLAUSE_CHARS,
    clause_after,
    clause_before,
    split_list,
    trim_clause,
)
from ecphora.language.causes.cause import Cause
from ecphora.language.causes.cause_first import RESULT_SIGNALS
from ecphora.language.causes.effect_first import PURPOSE_SIGNALS, REASON_SIGNALS
from ecphora.language.causes.other_signals import FIX_ENABLE_PREVENT_SIGNALS, TWO_PART_SIGNALS
from ecphora.language.causes.signals import Signal
from ecphora.language.grammar import WORD, Range, is_clause, pattern
from ecphora.language.phrasebook import Phrasebook
from ecphora.language.trouble import TROUBLE

# If a phrase is listed more than once, the first of its signals that applies is used.
_SIGNALS = Phrasebook(
    [
        *REASON_SIGNALS,
        *PURPOSE_SIGNALS,
        *RESULT_SIGNALS,
        *TWO_PART_SIGNALS,
        *FIX_ENABLE_PREVENT_SIGNALS,
    ]
)

_CONTEXT_CHARS = 120  # how much text on either side of a phrase its signal's conditions see
# Real sentences have fewer signal phrases than this within `_CONTEXT_CHARS`. Any more are skipped,
# so that a text such as "so so so ..." is not slow to read.
_MAX_PHRASES_IN_CONTEXT = 10
# These limits bound the work that is done for one signal.
_MAX_SIGNALS_AHEAD = 3  # later signals that are tried as the end of a second side
_MAX_MAIN_CLAUSE_CANDIDATES = 6  # places that are tried as the start of Y in "Because X, Y"
# How many characters before a signal are searched for `_NEGATION`, `_CONJUNCTION` and so on.
_NEGATION_CHARS = 40
_CONJUNCTION_CHARS = 20
_PRONOUN_SUBJECT_CHARS = 30
_RESTATED_EFFECT_CHARS = 50

# The next patterns are searched for in the text before a signal.
# The "not" of "was not caused by", the "n't really" of "wasn't really due to".
_NEGATION = (
    r"(?:\bnot|n't|\bnever|\bisnt|\bwasnt|\bdidnt|\brather than|\binstead of|\bno longer|\bneither"
    r"|\bnor)(?: (?:be|been|actually|really|directly|even|at all|in fact|what|to be))* $"
)
# A word of doubt in the same clause: "we thought it was due to", "no evidence that it was due to".
_DOUBT = (
    r"\b(?:thought|assumed|suspected|doubt|whether|wonder\w*|no (?:evidence|sign|proof)|not true"
    r"|(?:don't|do not|didn't) (?:think|believe|know)|not sure|unlikely|unclear)\b(?! (?:of|about))"
    r"(?:(?!\bbut\b)[^,;])*$"
)
# Words before "blamed" which show that the blame was later dropped: "at first we blamed".
_AT_FIRST = r"\b(?:first|initially|originally|wrongly|mistakenly),? (?:\w+ ){0,2}$"
# "It wasn't the deploy that caused".
_IT_WAS_NOT_X_THAT = r"\bit (?:wasn't|isn't|was not|is not) [^,;]+ that $"
# Words that make the verb after them hypothetical or denied: "could lead to", "may have caused",
# "nothing caused".
_VERB_NOT_ASSERTED = (
    r"\b(?:could|would|might|may)(?: \w+ly| also| have)? $|^\W*(?:nothing|none|neither)\b"
)
# "If it failed because", "suppose it is due to", or "Just because".
_CONDITIONAL_OPENING = r"\W*(?:(?:if|unless|suppose)\b(?:[^,]*|.*\b[cw]ould .*)|just )$"
# What joins a signal to an earlier one: the "and" of "because of Y, and because of Z".
_CONJUNCTION = r"\b(?:and|but|or)(?: \w+ly| also| rather)?\W*$|, $"
# A pronoun for an effect that was already named: the "it was" of "not due to Y, it was due to Z".
_PRONOUN_SUBJECT = r"\b(?:it|that|they)(?:'s| was| is| were| are| \w+ed)?(?: \w+ly)? $"
# The ", I left " of "I didn't leave because of the pay, I left because", or just "but ".
_RESTATED_EFFECT = r"(?:[,;—–]| -) (?:but )?(?:i|we|he|she|it|they) [\w ]{1,30}$|\bbut $"
# The start of a new clause, shortly before a verb: the ", which " of "a power cut, which led to".
_NEW_CLAUSE_BEFORE_VERB = r"(?:,|\band|\bwhich)(?: \S+){0,3} $"

# The next patterns are searched for in the text after a signal.
# What introduces the true cause after a denied one: ", it was ", "but by ".
_CORRECTION = (
    r"(?:[,;—–]| -|\bbut)\s*(?:but )?(?:(?:it|that) (?:was|is)|it's|by|to|rather)(?: actually"
    r"| really)? "
)
# Where the main clause can start in "Because it rained, we left" or "Because it rained we left".
_COMMA_BEFORE_MAIN_CLAUSE = r",\s(?!and |but |which |not )"
_SPACE_BEFORE_MAIN_CLAUSE = r"(?<=\w) (?=(?:i|we|he|she|they)(?:'\w+)? )"


class SignalMatch(NamedTuple):
    """The offsets of a phrase in the text, and the signal that applies to the phrase there."""

    start: int
    end: int
    signal: Signal


class _Sides(NamedTuple):
    """The two sides of a signal. A side that was not found is None."""

    first: Range | None
    second: Range | None


class _EarlierSignal(NamedTuple):
    """The signal that was read last. The next signal in the sentence may share its first side."""

    signal: Signal
    first_side: Range | None
    was_denied: bool


def find_signals(lower_text: str, start: int, end: int) -> list[SignalMatch]:
    """The signal phrases in a sentence whose conditions are met, from left to right."""
    matches: list[SignalMatch] = []
    phrase_starts: list[int] = []
    for phrase in _SIGNALS.find(lower_text, start, end):
        phrase_starts.append(phrase.start)
        if (
            len(phrase_starts) > _MAX_PHRASES_IN_CONTEXT
            and phrase.start - phrase_starts[-_MAX_PHRASES_IN_CONTEXT - 1] < _CONTEXT_CHARS
        ):
            continue
        before = lower_text[max(start, phrase.start - _CONTEXT_CHARS) : phrase.start]
        after = lower_text[phrase.end : min(end, phrase.end + _CONTEXT_CHARS)]
        before, after = before.replace("\n", " "), after.replace("\n", " ").lstrip()
        for signal in phrase.rules:
            if signal.applies(before, after):
                matches.append(SignalMatch(phrase.start, phrase.end, signal))
                break
    return matches


class SignalReader:
    """Reads the signals of one sentence from left to right, and returns their causes and effects.

    In its methods, `before` is the text that leads up to a signal, `second_start` is the offset at
    which the signal's second side starts, and `limit` is the offset by which that side must end.
    """

    def __init__(
        self,
        lower_text: str,
        sentence: Range,
        previous_sentence: Range | None,
        matches: list[SignalMatch],
    ) -> None:
        self._text = lower_text
        self._start, self._end = sentence
        self._previous_sentence = previous_sentence  # stands in for a side that is missing
        self._matches = matches
        self._unread_from = self._start  # the next signal's first side can't start before this
        self._earlier: _EarlierSignal | None = None

    def causes(self) -> list[Cause]:
        causes = []
        for index, match in enumerate(self._matches):
            if match.start >= self._unread_from:
                causes += self._read_signal(match, self._second_side_limit(index))
        return causes

    def _second_side_limit(self, index: int) -> int:
        """The offset by which the second side of the signal at `index` must end.

        That is usually the start of the next signal. But a signal that is a verb can be inside the
        second side, as "caused" is in "we left because the storm caused a flood". It ends that side
        only if it is in a new clause: "caused a power cut, which led to".
        """
        match = self._matches[index]
        for later in self._matches[index + 1 : index + 1 + _MAX_SIGNALS_AHEAD]:
            between = self._text[match.end : later.start][-MAX_CLAUSE_CHARS:]
            if not later.signal.is_verb and not match.signal.separator and WORD.search(between):
                return later.start
            if new_clause := pattern(_NEW_CLAUSE_BEFORE_VERB).search(between):
                return later.start - len(new_clause.group())
        return min(self._end, match.end + 2 * MAX_CLAUSE_CHARS)  # both sides may follow the signal

    def _read_signal(self, match: SignalMatch, limit: int) -> list[Cause]:
        signal = match.signal
        before = self._text[max(self._unread_from, match.start - _CONTEXT_CHARS) : match.start]
        negation = pattern(_NEGATION).search(before[-_NEGATION_CHARS:])
        is_denied = negation is not None or signal.denies

        first_end = match.start - len(negation.group()) if negation else match.start
        first, second_start = self._find_first_side(match, first_end, limit)
        is_between_commas = before.endswith(", ") and signal.takes_list
        second = clause_after(self._text, second_start, limit, stop_at_comma=is_between_commas)
        first, second = self._fill_missing_side(match, _Sides(first, second), second_start, limit)
        self._unread_from = max(match.end, second_start)
        self._earlier = _EarlierSignal(signal, first, is_denied)

        if second is None or self._asserts_no_cause(match, before, first):
            return []
        first = first or self._previous_sentence
        if first == second:
            return []
        cause, effect = (first, second) if signal.first_side == "cause" else (second, first)
        if is_denied or self._is_doubted(match, before) or self._is_replaced(match, before, limit):
            return self._read_denial(signal, cause, effect, second_start, limit)
        if cause and signal.takes_list:
            return [Cause(signal.kind, item, effect) for item in split_list(self._text, cause)]
        return [Cause(signal.kind, cause, effect)]

    def _find_first_side(
        self, match: SignalMatch, first_end: int, limit: int
    ) -> tuple[Range | None, int]:
        """The first side (None if it is not in this sentence), and where the second side starts.

        `first_end` is where the text before the signal ends, leaving out a "not" just before it.
        """
        text, signal = self._text, match.signal
        separator = signal.separator and pattern(signal.separator).search(text, match.end, limit)
        if separator:
            first = trim_clause(text, match.end, separator.start())  # the X of "traced X to Y"
            if first is None:  # in "traced it to Y", "it" is the clause before
                first = clause_before(text, self._unread_from, first_end, split_at_and=True)
            return first, separator.end()

        second_start = match.start if signal.keeps_phrase else match.end
        earlier = self._earlier
        if earlier is None:
            first = clause_before(text, self._unread_from, first_end, split_at_and=False)
        elif self._shares_first_side(earlier, signal, first_end):
            first = earlier.first_side
        else:
            first = clause_before(text, self._unread_from, first_end, split_at_and=True)
        return first, second_start

    def _shares_first_side(self, earlier: _EarlierSignal, signal: Signal, first_end: int) -> bool:
        """Whether the earlier signal's effect (X in the examples) is this signal's first side."""
        if earlier.signal.first_side != "effect":
            return False
        text = self._text
        if signal.first_side == "cause":  # "X because Y, so Z"
            return not signal.is_verb and "; " not in text[self._unread_from : first_end - 1]
        search_start = max(self._unread_from, first_end - _CONJUNCTION_CHARS)
        if pattern(_CONJUNCTION).search(text, search_start, first_end):
            return True  # "X because of Y, and because of Z"
        search_start = max(0, first_end - _PRONOUN_SUBJECT_CHARS)
        has_pronoun = pattern(_PRONOUN_SUBJECT).search(text, search_start, first_end) is not None
        return earlier.was_denied and has_pronoun  # "X is not due to Y, it is due to Z"

    def _fill_missing_side(
        self, match: SignalMatch, sides: _Sides, second_start: int, limit: int
    ) -> _Sides:
        """Handle the word orders in which the signal does not stand between its two sides."""
        signal = match.signal
        opens_sentence = sides.first is None and signal.can_open_sentence
        if opens_sentence and (sides_after := self._sides_of_opening_signal(second_start, limit)):
            return sides_after
        if sides.second is not None:
            return sides
        if signal.is_verb and self._text[second_start:limit].strip(" .!") in ("it", "this"):
            return _Sides(sides.first, self._previous_sentence)  # "It hung. A reboot fixed it."
        if sides.first and signal.first_side == "cause" and not signal.is_verb:
            return self._sides_of_closing_signal(match, sides.first)
        return sides

    def _sides_of_opening_signal(self, second_start: int, limit: int) -> _Sides | None:
        """Read "Because X, Y", in which the main clause Y counts as the first side.

        In "Because of that, Y", the second side is the previous sentence.
        """
        text = self._text
        limit = min(self._end, max(limit, second_start + MAX_CLAUSE_CHARS))
        boundaries = [
            *pattern(_COMMA_BEFORE_MAIN_CLAUSE).finditer(text, second_start, limit),
            *pattern(_SPACE_BEFORE_MAIN_CLAUSE).finditer(text, second_start + 1, limit),
        ]
        for index, boundary in enumerate(boundaries[:_MAX_MAIN_CLAUSE_CANDIDATES]):
            main_clause = clause_after(text, boundary.end(), limit)
            # Any text may follow the first boundary. A later boundary needs a subject and a verb.
            if not main_clause or (index > 0 and not is_clause(text[slice(*main_clause)])):
                continue
            reason = trim_clause(text, second_start, boundary.start())
            is_one_word = reason is not None and " " not in text[slice(*reason)]
            # Without a comma, one word is too short a reason: don't split "Because now we ...".
            if boundary.group() == " " and is_one_word:
                continue
            return _Sides(main_clause, reason or self._previous_sentence)
        return None

    def _sides_of_closing_signal(self, match: SignalMatch, clause: Range) -> _Sides:
        """Read a signal with nothing after it. `clause` is the clause just before the signal.

        With X as the cause and Y as the effect, the forms are "X, and Y as a result", "X. Y as a
        result", "Y, X, that's why" and "Y. X, that's why".
        """
        text = self._text
        clause_start, clause_end = clause
        if text.startswith("as a", match.start):  # "as a result", "as a consequence"
            and_offset = text.rfind(" and ", self._start, clause_end)
            if and_offset < 0:
                return _Sides(self._previous_sentence, clause)
            cause = trim_clause(text, self._start, and_offset)
            return _Sides(cause, trim_clause(text, and_offset + 1, clause_end))
        comma = text.find(", ", clause_start, clause_end)
        if clause_start == self._start and comma > 0 and is_clause(text[self._start : comma]):
            clause_start = comma + len(", ")
        effect = trim_clause(text, self._start, clause_start) or self._previous_sentence
        return _Sides((clause_start, clause_end), effect)

    def _asserts_no_cause(self, match: SignalMatch, before: str, first: Range | None) -> bool:
        """Whether the cause is only hypothetical, or there is nothing for it to explain."""
        is_diagnosis = self._text.startswith(("turn", "the problem", "the issue"), match.start)
        if is_diagnosis and not first:
            # "Turned out ..." gives a cause only if the previous sentence reports a problem.
            previous = self._previous_sentence
            return not (previous and pattern(TROUBLE).search(self._text, *previous))
        if pattern(_CONDITIONAL_OPENING).match(before):
            return True
        return match.signal.is_verb and bool(pattern(_VERB_NOT_ASSERTED).search(before))

    def _is_doubted(self, match: SignalMatch, before: str) -> bool:
        """Whether the writer doubts the cause, or believed in it only at first."""
        doubts = f"{_DOUBT}|{_IT_WAS_NOT_X_THAT}"
        if self._text.startswith(("blam", "attribut"), match.start):
            doubts += f"|{_AT_FIRST}"
        return bool(pattern(doubts).search(before))

    def _is_replaced(self, match: SignalMatch, before: str, limit: int) -> bool:
        """Whether a "not" earlier in the clause denies this cause in favour of the next one.

        In "I didn't leave because of the pay, I left because of the hours", the pay is ruled out.
        """
        text = self._text
        if not text.startswith(("because", "due"), match.start):
            return False
        search_start = max(match.end, limit - _RESTATED_EFFECT_CHARS)
        return (
            text.startswith(("because", "due"), limit)  # the next signal starts at `limit`
            and bool(pattern(r"n't |\bnot ").search(before))
            and bool(pattern(_RESTATED_EFFECT).search(text, search_start, limit))
        )

    def _read_denial(
        self,
        signal: Signal,
        cause: Range | None,
        effect: Range | None,
        second_start: int,
        limit: int,
    ) -> list[Cause]:
        """The cause that is ruled out, and the true one if it follows: "not by X but by Y"."""
        if signal.kind not in ("caused_by", "leads_to"):
            return []
        causes = [Cause("ruled_out", cause, effect)]
        correction = pattern(_CORRECTION).search(self._text, second_start, limit)
        # After "X didn't cause Y", "but rather Z" names another effect; only "it was Z" is a cause.
        if correction and (signal.first_side == "effect" or "it " in correction.group()):
            if true_cause := clause_after(self._text, correction.end(), limit):
                causes.append(Cause(signal.kind, true_cause, effect))
            self._unread_from = correction.end() - 1
        return causes
