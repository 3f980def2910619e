"""Points from arrays, generators and the bundled tables."""

from collections.abc import Sequence
from typing import Any

from mlab.core.errors import InputError, unknown
from mlab.core.points import Kind, Points
from mlab.data.arrays import points
from mlab.data.bundled import TABLES, load_table
from mlab.data.generators import GENERATORS, generate
from mlab.data.images import DRAWING, IMAGE_TITLES, NUMBERS, images
from mlab.data.photos import PHOTOS, bundled_photo
from mlab.data.tables.choice import NONE, Choice
from mlab.data.texts import TEXTS, bundled_text, text

__all__ = ["TITLES", "dataset", "names_for", "points", "text"]

TITLES = (
    {name: source.title for name, source in (GENERATORS | TABLES).items()}
    | IMAGE_TITLES
    | PHOTOS
    | TEXTS
)


def names_for(kinds: Sequence[Kind]) -> list[str]:
    """The built-in data that suits a lab."""
    kind_by_name = (
        {name: generator.kind for name, generator in GENERATORS.items()}
        | {n: "targets" if t.label == NONE else "classes" for n, t in TABLES.items()}
        | dict.fromkeys(IMAGE_TITLES, "images")
        | dict.fromkeys(PHOTOS, "photos")
        | dict.fromkeys(TEXTS, "text")
    )
    if "photos" in kinds[1:]:  # see `from_picture`: such a lab wants real photos
        del kind_by_name[NUMBERS]
    if "places" in kinds:  # there is no model to read a drawing, and any points will do
        return [
            n
            for n, kind in kind_by_name.items()
            if kind in (*kinds, "classes") and n != DRAWING
        ]
    return [name for name, kind in kind_by_name.items() if kind in kinds]


def dataset(name: str, *, seed: int = 0, **options: Any) -> Points:
    """Built-in data.

    Generators take `count`, `noise` and, where it varies, `classes`.
    Tables take the columns `x`, `y` and `label`, and a `sample` size.
    """
    if not isinstance(name, str) or name not in TITLES:
        raise unknown("built-in data", name, TITLES)
    given = {key: value for key, value in options.items() if value is not None}
    if name in IMAGE_TITLES | PHOTOS | TEXTS:
        if given:
            what = "a text" if name in TEXTS else "a set of images"
            raise InputError(f"{name} is {what}, and takes no {', '.join(given)}.")
        if name in TEXTS:
            return bundled_text(name)
        return bundled_photo(name) if name in PHOTOS else images(name)
    taken = (
        ("x", "y", "label", "sample") if name in TABLES else GENERATORS[name].options
    )
    for key in given:
        if key not in taken:
            raise InputError(f"{name} takes {', '.join(taken)}, but not {key}.")
    if name in TABLES:
        return load_table(name, Choice(**given), seed)
    return generate(name, seed, given)
