"""The index of memories: a table with a row for each, and look-ups by label, name, word and time.

- A memory's row is its number in the order of recording. Erasing a memory never renumbers rows.
- A memory's text is split into one or more passages, which are numbered across the whole brain.
- A code is the 64-bit hash of a string: see language/codes.py.
- Times are Unix times, in seconds.

Snapshots save the names of these fields and attributes, so renaming one invalidates them all.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ecphora.core.confidence import confidence
from ecphora.core.indexes import episodes
from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.core.indexes.episodes import NO_ROW, Neighbours
from ecphora.core.indexes.links import node_code
from ecphora.core.indexes.words import Words
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.memories import Analysis, Entry, State
from ecphora.core.records.voices import is_timeless, voice_of
from ecphora.core.results import REMOVAL_NOTICE
from ecphora.language.codes import code, phrase_code, unpack_codes
from ecphora.language.words import fold

# The values of `Memories.status`. Their order is relied on: `status < FORGOTTEN` means current or
# superseded, and `status < ERASED` means that the memory still exists.
CURRENT, SUPERSEDED, FORGOTTEN, ERASED = range(4)

_ROW = np.dtype(
    [
        ("id", "i8"),  # the memory's id as a number (`node_code`); `ids_of` converts it back
        ("revision", "i8"),  # the entry's position in the change feed; later rows have higher ones
        ("who", "i8"),  # the code of the speaker's `who_label`, or 0 if there is no speaker
        ("kind", "i8"),  # the code of the memory's kind, such as "fact" or "event"
        ("first", "i4"),  # the number of the memory's first passage
        ("passages", "i4"),  # how many passages it has; their numbers are consecutive
        ("terms", "i4"),  # how many search terms its text has, counting repeats
        ("fresh", "i4"),  # how many of its distinct terms were in no earlier memory
        ("before", "i4"),  # the row of the previous memory in its episode, or `NO_ROW`
        ("after", "i4"),  # the row of the next memory in its episode, or `NO_ROW`
        ("used_at", "f8"),  # the time that its fading is measured from
        ("stability", "f4"),  # days; the higher, the slower it fades (core/strength.py)
        ("salience", "f4"),  # 0 to 1: how much it matters
        ("confidence", "f4"),  # 0 to 1: the chance that it is true (core/confidence.py)
        ("trust", "f4"),  # 0 to 1: trust in the brain that shared it; 1 if it was not shared
        ("pinned", "?"),  # it never fades
        ("in_episode", "?"),  # it has an episode
        ("asks", "?"),  # its text has a question mark near the end
        ("first_person", "?"),  # its text is in the first person
        ("dated", "?"),  # its text mentions a time, such as "last Tuesday"
        ("is_turn", "?"),  # it is a turn of a conversation (`Entry.is_turn`), and not a correction
        ("is_users", "?"),  # its voice is "user": not an agent's words, a quotation or a document
        ("is_timeless", "?"),  # its time is only that of its file or its import (`is_timeless`)
        ("first_stability", "f4"),  # days: its stability when it was stored, before any use
        ("version", "u2"),  # the `READER_VERSION` that last read its text
    ],
    align=True,
)
# A period that a memory's text mentions. If `start` equals `end`, it is instead a time at which
# the memory was said again (`State.rehearsed`). Both are NaN once the memory is erased.
_SPAN = np.dtype([("row", "i4"), ("start", "f8"), ("end", "f8")])


class _StateFields(NamedTuple):
    """The fields of `_ROW` that come from a memory's `State`, and so can change."""

    kind: int
    used_at: float
    stability: float
    salience: float
    confidence: float
    trust: float
    pinned: bool


class _AnalysisFields(NamedTuple):
    """The fields of `_ROW` that come from a memory's `Analysis`, which a later reader renews."""

    version: int
    passages: int
    terms: int
    asks: bool
    first_person: bool
    dated: bool

    @classmethod
    def of(cls, analysis: Analysis) -> "_AnalysisFields":
        return cls(
            version=analysis.version,
            passages=len(analysis.passages),
            terms=sum(len(unpack_codes(passage.terms)) for passage in analysis.passages),
            asks=analysis.asks,
            first_person=analysis.first_person,
            dated=bool(analysis.when),
        )


class _EntryFields(NamedTuple):
    """The other fields of `_ROW`, which are set when a memory is added."""

    id: int
    revision: int
    who: int
    first: int
    fresh: int
    before: int
    after: int
    in_episode: bool
    is_turn: bool
    is_users: bool
    is_timeless: bool
    first_stability: float


def who_label(who: str) -> str:
    """The label of the memories by one speaker, whatever the case or accents of the name."""
    return f"who:{fold(who)}"


def context_label(name: str, value: str) -> str:
    return f"context:{name}={value}"


class Memories(Part):
    def __init__(self) -> None:
        self.rows = Column(_ROW)
        # These two are by row too. They are not in `rows`, so that scanning them whole is fast.
        self.status = Column(np.uint8)  # CURRENT, SUPERSEDED, FORGOTTEN or ERASED
        self.at = Column(np.float64)  # when the memory was said; NaN once it is erased

        # By passage.
        self.owner = Column(np.int32)  # the row of the passage's memory
        # A number that identifies the passage's episode: the row of the first memory stored in
        # that episode. For a memory with no episode, it is the memory's own row.
        self.episode = Column(np.int32)
        self.hidden = Column(np.bool_)  # the passage's memory is superseded, forgotten or erased

        self.spans = Column(_SPAN)

        # Each of these maps a code to rows.
        self.ids = Postings()  # by the `node_code` of the memory's id
        self.reread = Postings()  # like `ids`, for memories whose analysis is in a `Reading`
        self.labels = Postings()  # by the `code` of a label: see `labelled`
        self.names = Postings()  # by the `phrase_code` of a name that the text mentions
        self.subjects = Postings()  # by the `phrase_code` of what the text is about
        self.speakers = Postings()  # by the `phrase_code` of the speaker's name, or a word of it

        self.words = Words()  # the passages that contain each term

    def __len__(self) -> int:
        """The number of rows, including those of erased memories."""
        return len(self.rows)

    def row(self, id: str) -> int | None:
        """The row of the memory with this id. None for any other string."""
        try:
            return self.ids.last(node_code(id)) if len(id) == 16 and id.isalnum() else None
        except ValueError:  # not hexadecimal
            return None

    def ids_of(self, rows: Array | list[int]) -> list[str]:
        return [f"{id % 2**64:016x}" for id in self.rows.values["id"][rows].tolist()]

    def labelled(self, label: str) -> Array:
        """The rows that have a label, including superseded and forgotten ones.

        Labels look like "tag:work", "episode:chat-1", "source:a.md", "key:port", "who:alice",
        "context:project=shop" and "from:ID" (derived from the record ID). The labels in
        `Entry.labels` and `Analysis.labels` can be looked up too.
        """
        return self.labels.get(code(label))

    def in_episode(self, episode: str) -> Array:
        """The rows of an episode in the order said, including superseded and forgotten ones."""
        ordered = episodes.in_order(self.rows.values, self.labelled(f"episode:{episode}"))
        return np.array(ordered, dtype=np.intp)

    def passages_of(self, row: int) -> Array:
        first, count = self.rows.values[["first", "passages"]][row].item()
        return np.arange(first, first + count)

    def outdated(self) -> Array:
        """The rows of the memories that an earlier reader was the last to read."""
        is_older = self.rows.values["version"] < READER_VERSION
        return np.flatnonzero(is_older & (self.status.values < ERASED))

    def add(self, entry: Entry, revision: int) -> None:
        row, first_passage, analysis = len(self), len(self.owner), entry.analysis
        episode, neighbours = self._join_episode(row, entry)
        new_term_count = 0
        for passage in analysis.passages:
            terms = unpack_codes(passage.terms)
            new_term_count += self.words.add(self.owner.append(row), terms)
            self.episode.append(episode)
            self.hidden.append(False)
        fields = _EntryFields(
            id=node_code(entry.id),
            revision=revision,
            who=code(who_label(entry.who)) if entry.who else 0,
            first=first_passage,
            fresh=new_term_count,
            before=neighbours.before,
            after=neighbours.after,
            in_episode=bool(entry.episode),
            is_turn=entry.is_turn and not entry.corrects,
            is_users=voice_of(entry) == "user",
            is_timeless=is_timeless(entry),
            first_stability=entry.state.stability,
        )
        self.rows.grow_to(row + 1)
        self._set_fields(row, fields)
        self._set_fields(row, _AnalysisFields.of(analysis))
        self.status.append(CURRENT)
        self.at.append(entry.at.timestamp())
        self._add_to_lookups(row, entry)
        self.set_state(row, entry.state, is_new=True)
        if entry.state.kind == REMOVAL_NOTICE and not entry.state.forgotten:
            self.set_status(row, SUPERSEDED)

    def is_removal_notice(self, rows: int | slice) -> Array:
        return np.asarray(self.rows.values["kind"][rows] == code(REMOVAL_NOTICE))

    def set_state(self, row: int, state: State, *, is_new: bool = False) -> None:
        """Update a row from the memory's `State`.

        Warning: tag and context labels are only ever added, never removed. So a tag can't be taken
        off a stored memory: `labelled` would still find the memory under it.
        """
        fields = _StateFields(
            kind=code(state.kind),
            used_at=state.used_at.timestamp(),
            stability=state.stability,
            salience=state.salience,
            confidence=confidence(len(state.confirmed_by), len(state.doubted_by)),
            trust=state.trust,
            pinned=state.pinned,
        )
        self._set_fields(row, fields)
        if state.first_stability:
            first_stabilities = self.rows.values["first_stability"]
            first_stabilities[row] = max(first_stabilities[row], state.first_stability)
        labels = [f"tag:{tag}" for tag in state.tags]
        labels += [context_label(name, value) for name, value in state.context.items()]
        for label in labels:
            if is_new or row not in self.labelled(label):
                self.labels.add(code(label), row)
        if state.rehearsed:
            indexed_times = self.spans.values["start"][self.spans.values["row"] == row]
            for time in np.setdiff1d([at.timestamp() for at in state.rehearsed], indexed_times):
                self.spans.append((row, time, time))
        if state.forgotten != (self.status.values[row] == FORGOTTEN):
            self.set_status(row, FORGOTTEN if state.forgotten else CURRENT)

    def replace_passages(self, analyses: dict[int, Analysis]) -> Array:
        """Give some rows the passages and terms of new analyses, as if they were added with them.

        It takes time in proportion to the whole index, so give it many rows at once. Returns each
        passage's new number, by its old number; -1 for those that were replaced.
        """
        is_changed = self._mask_of(analyses)
        removed_terms = int(self.rows.values["terms"][is_changed].sum())
        for row, analysis in analyses.items():
            self._set_fields(row, _AnalysisFields.of(analysis))
        new_numbers = self._renumber_passages(is_changed)
        self.words.renumber(new_numbers, removed_terms)
        table = self.rows.values
        self.words.insert(
            {
                number: unpack_codes(passage.terms)
                for row, analysis in analyses.items()
                for number, passage in enumerate(analysis.passages, start=int(table["first"][row]))
            }
        )
        # A term that one memory gains or loses may be new, or no longer new, in a later one.
        first_users = self.owner.values[self.words.first_passages()]
        table["fresh"] = np.bincount(first_users, minlength=len(self))
        return new_numbers

    def replace_analyses(
        self, analyses: dict[int, Analysis], dropped_labels: dict[int, bytes]
    ) -> None:
        """Like `replace_passages`, which must come first, for all else that an analysis holds."""
        is_changed = self._mask_of(analyses)
        labels, dropped, names, subjects = [], [], [], []  # each a list of (code, row)
        for row, analysis in analyses.items():
            self._set_fields(row, _AnalysisFields.of(analysis))
            labels += [(label, row) for label in unpack_codes(analysis.labels).tolist()]
            dropped += [(label, row) for label in unpack_codes(dropped_labels[row]).tolist()]
            names += [(phrase_code(name), row) for name in analysis.names]
            subjects += [(phrase_code(subject), row) for subject in analysis.subjects]
        self.labels.discard(dropped)
        self.labels.insert(labels)
        for postings, pairs in ((self.names, names), (self.subjects, subjects)):
            postings.remove_where(is_changed.take)
            postings.insert(pairs)
        self.reread.insert((int(self.rows.values["id"][row]), row) for row in analyses)
        spans = self.spans.values
        is_mention = spans["start"] < spans["end"]
        self.spans.replace(spans[~(is_mention & is_changed[spans["row"]])])
        for row, analysis in analyses.items():
            self._add_spans(row, analysis)

    def set_status(self, row: int, status: int) -> None:
        self.status.values[row] = status
        self.hidden.values[self.passages_of(row)] = status != CURRENT

    def erase(self, row: int) -> None:
        """Mark a row ERASED and take it out of its episode. Call `wipe` before any `add`."""
        table = self.rows.values
        before, after = table[["before", "after"]][row].item()
        self.set_status(row, ERASED)
        if before != NO_ROW:
            table["after"][before] = after
        if after != NO_ROW:
            table["before"][after] = before
        self.at.values[row] = np.nan
        table[["id", "who", "kind", "before", "after"]][row] = (0, 0, 0, NO_ROW, NO_ROW)

    def wipe(self, rows: list[int]) -> None:
        """Remove the ids, words, names, labels and periods of erased rows.

        It takes time in proportion to the whole index, so give it many rows at once.
        """
        is_erased = self._mask_of(rows)
        self.words.remove(is_erased[self.owner.values], int(self.rows.values["terms"][rows].sum()))
        lookups = (self.ids, self.reread, self.labels, self.names, self.subjects, self.speakers)
        for postings in lookups:
            postings.remove_where(is_erased.take)
        spans = self.spans.values
        spans[["start", "end"]][is_erased[spans["row"]]] = (np.nan, np.nan)

    def said_within(self, start: datetime, end: datetime) -> Array:
        """The rows of the memories that were said, or said again, from `start` up to `end`."""
        first, last = start.timestamp(), end.timestamp()
        at, spans = self.at.values, self.spans.values
        is_repeat = spans["start"] == spans["end"]
        repeated = is_repeat & (spans["start"] >= first) & (spans["end"] < last)
        rows = np.flatnonzero((at >= first) & (at < last))
        return np.union1d(rows, spans["row"][repeated]) if repeated.any() else rows

    def spans_overlapping(self, start: datetime, end: datetime) -> Array:
        """The periods that memories mention and that overlap `start` to `end`, as `_SPAN` rows."""
        spans = self.spans.values
        overlaps = (spans["start"] < end.timestamp()) & (spans["end"] > start.timestamp())
        return np.asarray(spans[overlaps & (spans["start"] < spans["end"])])

    def _set_fields(self, row: int, fields: _AnalysisFields | _EntryFields | _StateFields) -> None:
        self.rows.values[list(fields._fields)][row] = fields

    def _renumber_passages(self, is_changed: Array) -> Array:
        """Number the passages consecutively again, after some rows' counts of them were set."""
        table, old_owners = self.rows.values, self.owner.values
        old_firsts, counts = table["first"].copy(), table["passages"]
        table["first"] = counts.cumsum() - counts
        new_numbers = np.arange(len(old_owners)) + (table["first"] - old_firsts)[old_owners]
        for column in (self.owner, self.episode, self.hidden):
            column.replace(column.values[old_firsts].repeat(counts))
        return np.where(is_changed[old_owners], -1, new_numbers)

    def _mask_of(self, rows: Iterable[int]) -> Array:
        mask = np.zeros(len(self), dtype=np.bool_)
        mask[list(rows)] = True
        return mask

    def _join_episode(self, row: int, entry: Entry) -> tuple[int, Neighbours]:
        """Link a new row into its episode. Returns the episode number and the row's neighbours."""
        latest_row = self.labels.last(code(f"episode:{entry.episode}")) if entry.episode else None
        if latest_row is None:
            return row, Neighbours(NO_ROW, NO_ROW)
        table = self.rows.values
        neighbours = self._place_in_episode(entry, latest_row)
        if neighbours.before != NO_ROW:
            table["after"][neighbours.before] = row
        if neighbours.after != NO_ROW:
            table["before"][neighbours.after] = row
        return self.episode.values[table["first"][latest_row]], neighbours

    def _place_in_episode(self, entry: Entry, latest_row: int) -> Neighbours:
        """Choose a new memory's neighbours. `latest_row` is its episode's last stored memory."""
        table = self.rows.values
        for id in entry.precedes:
            row = self.row(id)
            if row is not None and row in self.labelled(f"episode:{entry.episode}"):
                return episodes.place_before(table, row)
        caller_gave_time = entry.offset is not None
        if entry.is_turn and caller_gave_time:
            return episodes.place_by_time(table, self.at.values, latest_row, entry.at.timestamp())
        return episodes.place_at_end(table, latest_row)

    def _add_to_lookups(self, row: int, entry: Entry) -> None:
        analysis = entry.analysis
        self.ids.add(node_code(entry.id), row)
        provenance = {"episode": entry.episode, "source": entry.source, "key": entry.key}
        labels = [f"{name}:{value}" for name, value in provenance.items() if value]
        labels += [f"from:{source}" for source in entry.sources]
        labels += entry.labels
        if entry.who:
            labels.append(who_label(entry.who))
            for name_code in set(map(phrase_code, [entry.who, *entry.who.split()])):
                self.speakers.add(name_code, row)
        for label_code in {*map(code, labels), *unpack_codes(analysis.labels).tolist()}:
            self.labels.add(label_code, row)
        for name_code in set(map(phrase_code, analysis.names)):
            self.names.add(name_code, row)
        for subject_code in set(map(phrase_code, analysis.subjects)):
            self.subjects.add(subject_code, row)
        self._add_spans(row, analysis)

    def _add_spans(self, row: int, analysis: Analysis) -> None:
        for start, end in analysis.when:
            self.spans.append((row, start.timestamp(), end.timestamp()))
