"""The data as the networks see it, and the bins for comparing samples with it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import torch
from scipy import ndimage

from mlab.core.frozen import Frozen
from mlab.core.points import Images, Points, Scaling
from mlab.data.images import pixels, set_of
from mlab.ml.threads import one_thread

COMPONENTS = 40
BINS = 16  # along each axis, for the JSD
_FINEST = 48  # the same, for finding modes in plenty of data
_LEAST_MODE = 0.02  # of the data


@dataclass(frozen=True, eq=False)
class Principal(Scaling):
    """Between images and their leading principal components. Networks that work
    on these learn in seconds, and cannot make speckle."""

    basis: np.ndarray  # (784, COMPONENTS), orthonormal

    def forward(self, x: np.ndarray) -> np.ndarray:
        return _product(x - self.shift, self.basis) / self.scale

    def back(self, z: np.ndarray) -> np.ndarray:
        return (_product(z * self.scale, self.basis.T) + self.shift).clip(0, 1)


def _product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """In torch: numpy's threads would spin on afterwards, and slow the training."""
    with one_thread():
        return (torch.tensor(a).float() @ torch.tensor(b)).numpy()


@cache
def _principal(name: str) -> Principal:
    x = pixels(name, "train")[0].reshape(-1, 784)
    with one_thread():
        variances, axes = (
            v.numpy() for v in torch.linalg.eigh(torch.tensor(x).T.cov())
        )
    spread, basis = np.sqrt(variances[::-1][:COMPONENTS]), axes[:, ::-1][:, :COMPONENTS]
    basis *= np.sign(basis[np.abs(basis).argmax(axis=0), range(COMPONENTS)])
    # Half-whitened: the first components count for more, and none is drowned.
    return Principal(x.mean(axis=0), np.sqrt(spread * spread.mean()), basis)


class Target(Frozen):
    remembered = ("scaling",)

    def __init__(
        self, data: Points, device: torch.device, last: Scaling | None = None
    ) -> None:
        self.data, self.images = data, isinstance(data, Images)
        if self.images:
            self.x = pixels(set_of(data), "train")[0].reshape(-1, 784)
            self.scaling: Scaling = _principal(set_of(data))
        else:
            # A fixed first and last layer, so that any units train equally well.
            self.x, self.scaling = data.x, _roughly_standard(data)
            if last and _still_suits(last, self.scaling):  # then no sample jumps
                self.scaling = last
        self._fine = int(np.clip(1.5 * len(self.x) ** 0.5, 6, _FINEST))
        self._tensor = torch.tensor(
            self.scaling.forward(self.x), dtype=torch.float32
        ).to(device)

    def batch(self, rng: np.random.Generator, n: int) -> torch.Tensor:
        rows = torch.from_numpy(rng.integers(len(self.x), size=n))
        return self._tensor.index_select(0, rows.to(self._tensor.device))

    def flat(self, x: np.ndarray) -> np.ndarray:
        """Places in the plane. Images go to their first two principal components."""
        return self.scaling.forward(x)[:, :2] if self.images else x

    @cached_property
    def box(self) -> np.ndarray:
        """(2, 2): the data's bounds in the plane, with a margin."""
        places = self.flat(self.x)
        low, high = places.min(axis=0), places.max(axis=0)
        pad = 0.12 * np.maximum(high - low, self.scaling.scale[:2])
        return np.array([low - pad, high + pad])

    def cells(self, places: np.ndarray, bins: int) -> np.ndarray:
        """Each place's bin, row by row. One more bin holds all that lies outside."""
        low, high = self.box
        at = np.floor((places - low) / (high - low) * bins)
        inside = ((at >= 0) & (at < bins)).all(axis=1)
        return np.where(inside, at @ (1, bins), bins * bins).astype(int)

    def histogram(self, places: np.ndarray, bins: int = BINS) -> np.ndarray:
        return np.bincount(self.cells(places, bins), minlength=bins * bins + 1) / len(
            places
        )

    @cached_property
    def density(self) -> np.ndarray:
        return self.histogram(self.flat(self.x))

    @cached_property
    def _modes(self) -> tuple[np.ndarray, np.ndarray]:
        """The island of data that each fine bin belongs to, or 0, and their shares."""
        mass = self.histogram(self.x, self._fine)
        cells = mass[:-1].reshape(self._fine, -1)
        dense = cells >= 0.2 * np.average(cells, weights=cells)
        islands = np.append(
            ndimage.label(ndimage.binary_dilation(dense, np.ones((3, 3))))[0], 0
        )
        return islands, np.bincount(islands, mass)

    def coverage(self, samples: np.ndarray) -> np.ndarray:
        """Per mode: its share of the samples, over its share of the data."""
        islands, shares = self._modes
        got = np.bincount(islands, self.histogram(samples, self._fine))
        return (got / np.maximum(shares, 1e-9))[1:][shares[1:] >= _LEAST_MODE]


def _roughly_standard(data: Points) -> Scaling:
    """Equal on both axes unless their spreads differ widely, as the canvas is."""
    scaling = data.scaling(True)
    spread = scaling.scale
    shared = np.full(2, np.sqrt(np.mean(spread**2)))
    floor = 1e-9 * np.abs(scaling.shift)
    return Scaling(
        scaling.shift,
        np.maximum(shared if spread.max() < 5 * spread.min() else spread, floor),
    )


def _still_suits(last: Scaling, best: Scaling) -> bool:
    ratio = best.scale / last.scale
    return bool(
        ((ratio > 1 / 3) & (ratio < 3) & (abs(last.forward(best.shift)) < 5)).all()
    )
