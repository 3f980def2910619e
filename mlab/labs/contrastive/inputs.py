"""The data as the encoder sees it, split for training and for scoring the probe."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Images, Points, Scaling
from mlab.data.images import SIDE, pixels, set_of

SMALL = SIDE // 2  # images are halved, so that they train in seconds
HELD_OUT = 0.25  # of the points
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Inputs(Frozen):
    x: np.ndarray  # (n, 2) scaled places, or (n, SMALL²) pixels
    y: np.ndarray  # for colours and the probe alone
    train: np.ndarray  # rows, in the order in which the probe gets their labels
    held_out: np.ndarray  # rows that neither the encoder nor the probe learns from
    scaling: Scaling | None  # None for images

    @property
    def images(self) -> bool:
        return self.scaling is None

    def read(self, x: np.ndarray) -> np.ndarray:
        """The user's points or images, as rows like those of `x`."""
        if self.scaling is None:
            return halved(x)
        return self.scaling.forward(in_plane(x)).clip(-1e6, 1e6)


def in_plane(x: np.ndarray) -> np.ndarray:
    return x if x.shape[1] == 2 else np.column_stack([x, np.zeros(len(x))])


def halved(images: np.ndarray) -> np.ndarray:
    blocks = images.reshape(-1, SMALL, 2, SMALL, 2)
    return blocks.mean(axis=(2, 4), dtype=np.float32).reshape(-1, SMALL**2)


def inputs_of(data: Points, standardize: bool) -> Inputs:
    if isinstance(data, Images):
        return _images(set_of(data))
    # By id, so that an edit moves no other point from one side to the other.
    held = data.ids * _GOLDEN % 1 >= 1 - HELD_OUT
    held &= not held.all()
    train = np.flatnonzero(~held)
    shuffled = train[np.argsort(data.ids[train] ** 2.0 * _GOLDEN % 1, kind="stable")]
    scaling = scaling_of(data, standardize)
    x = scaling.forward(data.plane)
    return Inputs(x, data.y, shuffled, np.flatnonzero(held), scaling)


def scaling_of(data: Points, standardize: bool) -> Scaling:
    """Centred, and unless each column has its own scale, still to scale."""
    middle = data.plane.mean(axis=0)
    if standardize:
        return Scaling(middle, np.resize(data.scaling(True).scale, 2))
    spread = np.sqrt((data.x - data.x[0]).var(axis=0).mean())
    return Scaling(middle, np.full(2, spread or max(1, np.abs(middle).max())))


@cache
def _images(name: str) -> Inputs:
    (x, y), (x_test, y_test) = pixels(name, "train"), pixels(name, "test")
    rows = np.arange(len(x) + len(x_test))
    every = np.concatenate([halved(x), halved(x_test)])
    return Inputs(every, np.append(y, y_test), rows[: len(x)], rows[len(x) :], None)
