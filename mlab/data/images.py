"""The bundled images. resources/CREDITS.md names their makers."""

from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from mlab.core.edits import Ink, Problem
from mlab.core.errors import unknown
from mlab.core.frozen import read_only
from mlab.core.points import Images, Points, Source

SIDE = 28
PHOTO_SIDE = 320  # a photo is reduced to fit this square
DRAWING = "drawing"
NUMBERS = "numbers"  # a tiny photo whose bytes are read as they are
IMAGE_TITLES = {
    "mnist": "MNIST digits",
    "fashion-mnist": "Fashion-MNIST",
    DRAWING: "A digit that you draw",
}
_GARMENTS = (
    "T-shirt/top,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot"
)
_A_THREE = [
    (9, 7),
    (14, 5),
    (18, 7),
    (17, 11),
    (12, 13.5),
    (18, 15),
    (19, 20),
    (14, 23),
    (8, 21),
]


def images(name: str) -> Points:
    if name not in IMAGE_TITLES:
        raise unknown("set of images", name, IMAGE_TITLES)
    classes = (
        tuple(_GARMENTS.split(",")) if name == "fashion-mnist" else tuple(range(10))
    )
    none, blank = np.empty(0, int), np.zeros((SIDE, SIDE)) if name == DRAWING else None
    problem = Problem(
        Images(
            np.empty((0, 2)), none, classes, none, source=Source(name), drawing=blank
        ),
        None,
    )
    for stroke in pairwise(_A_THREE):  # something to attack before the first stroke
        problem = Ink(np.array(stroke, float)).apply(problem)
    return problem.data


def photo(colours: np.ndarray, source: Source) -> Points:
    none = np.empty(0, int)
    return Images(
        np.empty((0, 2)), none, ("photo",), none, source=source, photo=colours
    )


def set_of(data: Points) -> str:
    """The bundled set that goes with this data. A drawing is read as a digit."""
    assert data.source is not None
    return "mnist" if data.source.name == DRAWING else data.source.name


@cache
def pixels(name: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    """(n, 1, 28, 28) in [0, 1], and the labels, of the "train" or "test" split."""
    arrays = bundled_arrays(_file_of(name))
    x = arrays[f"x_{split}"].reshape(-1, 1, SIDE, SIDE) / np.float32(255)
    return read_only((x, arrays[f"y_{split}"].astype(np.int64)))


def _file_of(name: str) -> str:
    return f"data/{name.replace('-', '_')}"


def bundled_arrays(file: str) -> dict[str, np.ndarray]:
    """An exported script has its own version of this, and reads nothing else."""
    path = files("mlab.resources").joinpath(f"{file}.npz")
    with path.open("rb") as stream, np.load(stream) as arrays:
        return dict(arrays)


def files_for(data: Points, models: bool) -> list[str]:
    """What `bundled_arrays` may be asked for, in a run on these images."""
    name = set_of(data)
    kinds = ("standard", "robust") if models else ()
    return [_file_of(name), *(f"models/{name}-{kind}" for kind in kinds)]
