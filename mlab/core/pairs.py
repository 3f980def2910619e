"""What labs that part exactly two classes have in common."""

from itertools import combinations
from typing import Any

from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending
from mlab.core.params import ClassPair
from mlab.core.points import Points

PAIR = ClassPair(
    "Classes",
    "The two classes to separate, when the data has more.",
    effect="restart",
    when=lambda p, data: len(data.present) > 2,
)


def chosen_classes(data: Points, p: Any) -> list[int]:
    if p.pair is None or len(data.present) <= 2:
        return data.present
    wanted = [*p.pair, *map(str, p.pair)]
    return [index for index in data.present if data.classes[index] in wanted]


def needs_classes(data: Points) -> Ending | None:
    if not len(data):
        return Ending("needs-data", "Add points of two classes to begin.")
    if len(data.present) < 2:
        return Ending(
            "needs-data", "A boundary lies between two classes. Add a second."
        )
    return None


def needs_a_pair(data: Points, p: Any) -> Ending | None:
    if len(data.present) <= 2 or len(chosen_classes(data, p)) == 2:
        return needs_classes(data)
    offers = tuple(
        Offer(
            " and ".join(map(data.class_name, pair)),
            Set({"pair": [data.classes[index] for index in pair]}),
        )
        for pair in combinations(data.present, 2)
    )
    names = ", ".join(str(data.classes[index]) for index in data.present)
    asked = f"{' and '.join(map(str, p.pair))} are not both here" if p.pair else ""
    message = f"{asked or 'This lab parts two classes'}. Choose a pair from {names}."
    return Ending("needs-data", message, offers)
