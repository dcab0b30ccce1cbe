"""A scratch brain that holds a month of a made-up team's notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from importlib.resources import files
from itertools import groupby
from typing import Any

from ecphora import Brain
from ecphora.demo.routine import end_day

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri")
_WEEKS = 4


@dataclass(frozen=True)
class _Line:
    at: datetime
    episode: str
    text: str

    @property
    def is_attempt(self) -> bool:
        return self.text.startswith(">")


@dataclass
class _Clock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


def open_demo(
    *,
    embedder: Any = "default",
    progress: Callable[[int, int], None] | None = None,
    lived_in: bool = False,
) -> Brain:
    """The brain "demo", newly loaded. The caller closes it.

    The month ends on the latest Friday evening, and the brain's clock stays there, so that a
    question about "Tuesday" has the same answer on whatever day it is asked. If it is
    `lived_in`, it has also been used, has captured remarks, has skills and has slept.
    """
    friday = _latest_friday_evening()
    clock = _Clock(friday)
    brain = Brain(":memory:", "demo", clock=clock, embedder=embedder, settings={"seed": 0})
    lines = list(_lines(friday))
    try:
        done = 0
        for day, (_, of_day) in enumerate(groupby(lines, key=lambda line: line.at.date())):
            for _, group in groupby(of_day, key=lambda line: line.is_attempt):
                batch = list(group)
                clock.now = batch[-1].at
                _live_through(brain, batch)
                done += len(batch)
            if lived_in:
                end_day(brain, day)
            if progress:
                progress(done, len(lines))
    except BaseException:
        brain.close()
        raise
    clock.now = friday
    return brain


def _latest_friday_evening() -> datetime:
    now = datetime.now()
    evening = datetime.combine(now.date() - timedelta(days=(now.weekday() - 4) % 7), time(17))
    return (evening if evening <= now else evening - timedelta(weeks=1)).astimezone()


def _lines(friday: datetime) -> Iterator[_Line]:
    first_monday = friday.date() - timedelta(weeks=_WEEKS - 1, days=4)
    day, episode = first_monday, ""
    for line in (files(__name__) / "notes.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("=="):
            _, week, weekday, topic = line.split()
            day = first_monday + timedelta(weeks=int(week) - 1, days=_WEEKDAYS.index(weekday))
            episode = f"{topic} {day}"
        elif line[:1].isdigit():
            hour, text = line.split(" ", 1)
            yield _Line(datetime.combine(day, time.fromisoformat(hour)).astimezone(), episode, text)


def _live_through(brain: Brain, lines: list[_Line]) -> None:
    notes = []
    for line in lines:
        if line.is_attempt:
            situation, action, reward, outcome = line.text.removeprefix("> ").split(" | ")
            brain.finish(brain.attempt(situation, action).id, float(reward), outcome=outcome)
        else:
            who, text = line.text.split(": ", 1)
            notes.append({"text": text, "who": who, "at": line.at, "episode": line.episode})
    brain.remember_many(notes)
