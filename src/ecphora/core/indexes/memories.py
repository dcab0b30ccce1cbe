"""A row for each memory and for each passage, with the labels and times they are found by."""

from datetime import datetime

import numpy as np

from ecphora.core.confidence import confidence
from ecphora.core.indexes import episodes
from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.links import node_code
from ecphora.core.indexes.words import Words
from ecphora.core.records.memories import Entry, State
from ecphora.core.records.voices import voice_of
from ecphora.language.codes import code, phrase_code, unpack
from ecphora.language.words import fold

CURRENT, SUPERSEDED, FORGOTTEN, ERASED = range(4)

_ROW = np.dtype(
    [
        ("id", "i8"),
        ("revision", "i8"),
        ("who", "i8"),
        ("kind", "i8"),
        ("first", "i4"),  # its first passage
        ("passages", "i4"),
        ("terms", "i4"),
        ("fresh", "i4"),  # terms that were new to the brain
        ("before", "i4"),  # its neighbours in the episode
        ("after", "i4"),
        ("used_at", "f8"),
        ("stability", "f4"),
        ("salience", "f4"),
        ("confidence", "f4"),
        ("trust", "f4"),
        ("pinned", "?"),
        ("in_episode", "?"),
        ("asks", "?"),
        ("first_person", "?"),
        ("dated", "?"),
        ("is_turn", "?"),  # of a conversation, in the words that were first stored
        ("is_users", "?"),  # the user's own words
        ("first_stability", "f4"),
    ],
    align=True,
)
_SPAN = np.dtype([("row", "i4"), ("start", "f8"), ("end", "f8")])
_STATE = ["kind", "used_at", "stability", "salience", "confidence", "trust", "pinned"]


def who_label(who: str) -> str:
    return f"who:{fold(who)}"


def context_label(name: str, value: str) -> str:
    return f"context:{name}={value}"


class Memories(Part):
    """Rows are numbered in the order of recording. What is scanned whole has its own column."""

    def __init__(self) -> None:
        self.rows = Column(_ROW)
        self.status = Column(np.uint8)
        self.at = Column(np.float64)
        self.owner = Column(np.int32)  # by passage: its memory's row
        self.episode = Column(np.int32)  # by passage: the first row of its episode
        self.hidden = Column(np.bool_)  # by passage: its memory is not current
        self.spans = Column(_SPAN)  # the times that texts speak of, and their rehearsals
        self.ids = Postings()
        self.labels = Postings()
        self.names = Postings()
        self.subjects = Postings()
        self.speakers = Postings()  # by the code of a name, or of one word of it
        self.words = Words()

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, id: str) -> int | None:
        try:
            return self.ids.last(node_code(id)) if len(id) == 16 and id.isalnum() else None
        except ValueError:
            return None

    def ids_of(self, rows: Array | list[int]) -> list[str]:
        return [f"{id % 2**64:016x}" for id in self.rows.values["id"][rows].tolist()]

    def labelled(self, label: str) -> Array:
        """The rows that bear a label, such as "tag:work", whatever their status."""
        return self.labels.get(code(label))

    def in_episode(self, episode: str) -> Array:
        """The rows of an episode in the order said, whatever their status."""
        ordered = episodes.in_order(self.rows.values, self.labelled(f"episode:{episode}"))
        return np.array(ordered, dtype=np.intp)

    def passages_of(self, row: int) -> Array:
        first, count = self.rows.values[["first", "passages"]][row].item()
        return np.arange(first, first + count)

    def add(self, entry: Entry, revision: int) -> None:
        row, first, analysis = len(self), len(self.owner), entry.analysis
        member = self.labels.last(code(f"episode:{entry.episode}")) if entry.episode else None
        episode, neighbours = row, (NO_ROW, NO_ROW)
        if member is not None:
            episode = self.episode.values[self.rows.values["first"][member]]
            neighbours = self._place_in_episode(entry, member)
            for neighbour, side in zip(neighbours, ("after", "before"), strict=True):
                if neighbour != NO_ROW:
                    self.rows.values[side][neighbour] = row
        terms = fresh = 0
        for passage in analysis.passages:
            codes = unpack(passage.terms)
            fresh += self.words.add(self.owner.append(row), codes)
            terms += len(codes)
            self.episode.append(episode)
            self.hidden.append(False)
        who = code(who_label(entry.who)) if entry.who else 0
        place = (first, len(analysis.passages), terms, fresh)
        flags = (bool(entry.episode), analysis.asks, analysis.first_person, bool(analysis.when))
        speech = (entry.is_turn and not entry.corrects, voice_of(entry) == "user")
        identity = (node_code(entry.id), revision, who, 0)
        state = (0, 0, 0, 0, 0, False)  # `set_state` fills these in
        self.rows.append(
            (*identity, *place, *neighbours, *state, *flags, *speech, entry.state.stability)
        )
        self.status.append(CURRENT)
        self.at.append(entry.at.timestamp())
        self._post(row, entry)
        self.set_state(row, entry.state, is_new=True)

    def set_state(self, row: int, state: State, *, is_new: bool = False) -> None:
        believed = confidence(len(state.confirmed_by), len(state.doubted_by))
        strength = (state.used_at.timestamp(), state.stability, state.salience)
        values = (code(state.kind), *strength, believed, state.trust, state.pinned)
        self.rows.values[_STATE][row] = values
        tags = [f"tag:{tag}" for tag in state.tags]
        for label in (*tags, *(context_label(*pair) for pair in state.context.items())):
            if is_new or row not in self.labelled(label):
                self.labels.add(code(label), row)
        if state.rehearsed:
            known = self.spans.values["start"][self.spans.values["row"] == row]
            for time in np.setdiff1d([at.timestamp() for at in state.rehearsed], known):
                self.spans.append((row, time, time))
        if state.forgotten != (self.status.values[row] == FORGOTTEN):
            self.set_status(row, FORGOTTEN if state.forgotten else CURRENT)

    def set_status(self, row: int, status: int) -> None:
        self.status.values[row] = status
        self.hidden.values[self.passages_of(row)] = status != CURRENT

    def erase(self, row: int) -> None:
        """Leave an empty row, with nothing of the memory in any array."""
        table = self.rows.values
        fields = ["first", "passages", "terms", "before", "after"]
        first, passages, terms, before, after = table[fields][row].item()
        self.set_status(row, ERASED)
        self.words.remove(first, passages, terms)
        for postings in (self.ids, self.labels, self.names, self.subjects, self.speakers):
            postings.remove(row, row + 1)
        if before != NO_ROW:
            table["after"][before] = after
        if after != NO_ROW:
            table["before"][after] = before
        self.spans.values[self.spans.values["row"] == row] = (row, np.nan, np.nan)
        self.at.values[row] = np.nan
        table[["id", "who", "kind", "before", "after"]][row] = (0, 0, 0, NO_ROW, NO_ROW)

    def said_within(self, start: datetime, end: datetime) -> Array:
        """The rows said, or said again, from `start` up to `end`."""
        first, last = start.timestamp(), end.timestamp()
        at, spans = self.at.values, self.spans.values
        again = (spans["start"] == spans["end"]) & (spans["start"] >= first) & (spans["end"] < last)
        rows = np.flatnonzero((at >= first) & (at < last))
        return np.union1d(rows, spans["row"][again]) if again.any() else rows

    def speaking_of(self, start: datetime, end: datetime) -> Array:
        """The spans in texts that overlap a period: a table of row, start and end."""
        spans = self.spans.values
        overlaps = (spans["start"] < end.timestamp()) & (spans["end"] > start.timestamp())
        return np.asarray(spans[overlaps & (spans["start"] < spans["end"])])

    def _place_in_episode(self, entry: Entry, member: int) -> episodes.Neighbours:
        """`member` is the row of the episode that was written last."""
        table = self.rows.values
        for id in entry.precedes:
            row = self.row(id)
            if row is not None and row in self.labelled(f"episode:{entry.episode}"):
                return episodes.just_before(table, row)
        if entry.is_turn and entry.offset is not None:
            return episodes.by_time(table, self.at.values, member, entry.at.timestamp())
        return episodes.at_the_end(table, member)

    def _post(self, row: int, entry: Entry) -> None:
        analysis = entry.analysis
        self.ids.add(node_code(entry.id), row)
        provenance = {"episode": entry.episode, "source": entry.source, "key": entry.key}
        labels = [f"{name}:{value}" for name, value in provenance.items() if value]
        labels += [f"from:{source}" for source in entry.sources]
        if entry.who:
            labels.append(who_label(entry.who))
            for name in {*map(phrase_code, (entry.who, *entry.who.split()))}:
                self.speakers.add(name, row)
        for label in {*map(code, (*labels, *entry.labels)), *unpack(analysis.labels).tolist()}:
            self.labels.add(label, row)
        for name in {*map(phrase_code, analysis.names)}:
            self.names.add(name, row)
        for subject in {*map(phrase_code, analysis.subjects)}:
            self.subjects.add(subject, row)
        for start, end in analysis.when:
            self.spans.append((row, start.timestamp(), end.timestamp()))
