"""The brain behind `ecphora demo`: a month of a made-up team's notes, loaded from notes.txt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from importlib.resources import files
from itertools import groupby
from typing import Any

from ecphora import Brain
from ecphora.demo.activity import simulate_activity

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri")
_WEEKS = 4

# Two conversations with an assistant, by name: how many days ago each was, and its messages.
CHATS = {
    "trip": (
        20,
        [
            {"role": "user", "content": "I live in Leeds. How far is York?"},
            {"role": "assistant", "content": "About 25 minutes by train."},
            {"role": "user", "content": "Where's good for lunch? I can't eat gluten."},
            {"role": "assistant", "content": "Try the Thai stall at the market."},
        ],
    ),
    "tap": (
        1,
        [
            {"role": "user", "content": "We moved to Bristol! Know a plumber?"},
            {"role": "assistant", "content": "Pipe Pals can come on Monday."},
        ],
    ),
}


@dataclass(frozen=True)
class _Line:
    """A line of notes.txt: a note, or an attempt with its outcome. That file gives the syntax."""

    at: datetime
    episode: str
    text: str

    @property
    def is_attempt(self) -> bool:
        return self.text.startswith(">")


@dataclass
class _Clock:
    """A clock for `Brain` that shows whatever time was last assigned to `now`."""

    now: datetime

    def __call__(self) -> datetime:
        return self.now


def open_demo(
    *,
    embedder: Any = "default",
    reader: Any = "default",
    progress: Callable[[int, int], None] | None = None,
    with_activity: bool = False,
) -> Brain:
    """A new in-memory brain named "demo", with the notes loaded. The caller closes it.

    The month ends on the latest Friday evening, and the brain's clock stays there, so that a
    question about "Tuesday" has the same answer on whatever day it is asked.

    - `embedder`, `reader`: as for `Brain`.
    - `progress`: called after each day of notes, with the number of lines loaded and their total.
    - `with_activity`: also simulate a month of use: recalls, captured remarks, skills and one
      sleep.
    """
    friday = _latest_friday_evening()
    clock = _Clock(friday)
    brain = Brain(
        ":memory:", "demo", clock=clock, embedder=embedder, reader=reader, settings={"seed": 0}
    )
    lines = list(_read_lines(friday))
    try:
        loaded_count = 0
        for day, (_, lines_of_day) in enumerate(groupby(lines, key=lambda line: line.at.date())):
            # Store consecutive notes as one batch, so that notes and attempts stay in order.
            for _, group in groupby(lines_of_day, key=lambda line: line.is_attempt):
                batch = list(group)
                clock.now = batch[-1].at
                _store_lines(brain, batch)
                loaded_count += len(batch)
            if with_activity:
                simulate_activity(brain, day)
            if progress:
                progress(loaded_count, len(lines))
    except BaseException:
        brain.close()
        raise
    clock.now = friday
    return brain


def _latest_friday_evening() -> datetime:
    now = datetime.now()
    days_since_friday = (now.weekday() - _WEEKDAYS.index("Fri")) % 7
    evening = datetime.combine(now.date() - timedelta(days=days_since_friday), time(17))
    return (evening if evening <= now else evening - timedelta(weeks=1)).astimezone()


def _read_lines(friday: datetime) -> Iterator[_Line]:
    """The lines of notes.txt, dated so that its last week ends on `friday`."""
    first_monday = friday.date() - timedelta(weeks=_WEEKS - 1, days=4)
    day, episode = first_monday, ""
    for line in (files(__name__) / "notes.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("=="):  # a heading, such as "== 1 Mon planning"
            _, week, weekday, topic = line.split()
            day = first_monday + timedelta(weeks=int(week) - 1, days=_WEEKDAYS.index(weekday))
            episode = f"{topic} {day}"
        elif line[:1].isdigit():
            time_of_day, text = line.split(" ", 1)
            at = datetime.combine(day, time.fromisoformat(time_of_day)).astimezone()
            yield _Line(at, episode, text)


def _store_lines(brain: Brain, lines: list[_Line]) -> None:
    notes = []
    for line in lines:
        if line.is_attempt:
            situation, action, reward, outcome = line.text.removeprefix("> ").split(" | ")
            brain.finish(brain.attempt(situation, action).id, float(reward), outcome=outcome)
        else:
            who, text = line.text.split(": ", 1)
            notes.append({"text": text, "who": who, "at": line.at, "episode": line.episode})
    brain.remember_many(notes)
