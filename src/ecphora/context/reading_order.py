"""Put the lines of a prompt in order: the best first, but a conversation or a change as it went."""

from collections.abc import Iterable, Mapping, Sequence

from ecphora.core import View
from ecphora.core.results import Memory

Key = tuple[str, str]  # of a line: its section and its memory's id


def in_reading_order(
    view: View, lines: Mapping[Key, Memory], pairs: Iterable[tuple[Key, Key]], titles: Sequence[str]
) -> list[tuple[str, Key]]:
    """Each line, after the section that it is shown in. `lines` has the best first.

    The two lines of a pair stand together, the older first, and so do the turns of an episode
    outside any section. Such a group takes the place of its best line. Sections that are among
    `titles` come in that order, each as it was said.
    """
    groups = {key: [key] for key in lines}
    first_turns: dict[str, Key] = {}
    links = [pair for pair in pairs if pair[0] in lines and pair[1] in lines]
    for key, memory in lines.items():
        if key[0] in titles:
            links.append((first_turns.setdefault(f"section:{key[0]}", key), key))
        elif memory.episode and not memory.key and not key[0]:  # one with a key is a fact
            links.append((first_turns.setdefault(f"episode:{memory.episode}", key), key))
    for first, second in links:
        if groups[first] is not groups[second]:
            merged = groups[first] + groups[second]
            groups |= dict.fromkeys(merged, merged)
    placed: dict[Key, str] = {}
    for key in lines:
        if key not in placed:
            placed |= dict.fromkeys(_as_said(view, groups[key], lines), key[0])
    sections = list(dict.fromkeys([*titles, *placed.values()]))
    return sorted(
        ((section, key) for key, section in placed.items()), key=lambda one: sections.index(one[0])
    )


def _as_said(view: View, group: list[Key], lines: Mapping[Key, Memory]) -> list[Key]:
    if len(group) == 1:
        return group
    memories = view.index.memories
    rows = {key: memories.row(key[1]) or 0 for key in group}
    positions: dict[int, int] = {}
    for episode in {lines[key].episode for key in group}:
        in_order = memories.in_episode(episode).tolist() if episode else []
        # A correction or a late turn has a later row than its place, so the rows are dealt anew.
        positions |= zip(in_order, sorted(in_order), strict=True)
    places = {key: positions.get(row, row) for key, row in rows.items()}
    episodes = {lines[key].episode for key in group}
    if len(episodes) == 1 and None not in episodes:
        return sorted(group, key=lambda key: places[key])
    return sorted(group, key=lambda key: (lines[key].at, places[key]))
