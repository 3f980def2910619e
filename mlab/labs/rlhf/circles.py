"""Preferences that lead back to where they began."""

from collections import deque

from mlab.labs.rlhf.algorithm import Now
from mlab.labs.rlhf.reading import LETTERS


def _shortest_from(first: int, beats: dict[int, list[int]]) -> list[int]:
    paths, seen = deque([[first]]), {first}
    while paths:
        path = paths.popleft()
        for loser in beats.get(path[-1], ()):
            if loser == first:
                return [*path, first]
            if loser not in seen:
                seen.add(loser)
                paths.append([*path, loser])
    return []


def circles(m: Now) -> dict[int, list[int]]:
    """The shortest circle of each prompt that has one, its first answer again last."""
    task, found = m.state.task, {}
    for x in sorted({pair[0] for pair in task.stated}):  # a ranking alone has none
        beats: dict[int, list[int]] = {}
        for _, winner, loser in task.pairs[task.pairs[:, 0] == x].tolist():
            beats.setdefault(winner, []).append(loser)
        if loops := [loop for y in sorted(beats) if (loop := _shortest_from(y, beats))]:
            found[x] = min(loops, key=len)
    return found


def spelt(circle: list[int]) -> str:
    return " > ".join(LETTERS[y] for y in circle)
