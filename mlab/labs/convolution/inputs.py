"""The data as an array of rows, columns and channels."""

from functools import lru_cache

import numpy as np

from mlab.core.frozen import read_only
from mlab.core.points import Images, Points
from mlab.data.images import NUMBERS, pixels, set_of
from mlab.labs.convolution.params import Params

LUMA = np.array([[0.299], [0.587], [0.114]])  # how bright each colour looks


def image_of(data: Points, p: Params) -> np.ndarray:
    if p.pixels is None:
        return _from_data(data, p.index, p.shape, p.channels)
    given = np.array(p.pixels)
    return (
        given if given.ndim == 3 else given[..., None].repeat(p.channels or 1, axis=2)
    )


@lru_cache(4)
def _from_data(
    data: Points, index: int, shape: tuple[int, ...] | None, channels: int | None
) -> np.ndarray:
    assert isinstance(data, Images) and data.source is not None
    if data.photo is None:
        grey = data.drawing
        grey = pixels(set_of(data), "test")[0][index, 0] if grey is None else grey
        image = grey.astype(float)[..., None].repeat(channels or 1, axis=2)
    elif data.source.name == NUMBERS:
        rows, columns = (shape[0], shape[-1]) if shape else data.photo.shape[:2]
        tiled = data.photo.take(range(rows), 0, mode="wrap")
        tiled = tiled.take(range(columns), 1, mode="wrap")
        return read_only(tiled[..., : channels or 1].astype(float))
    else:
        coloured = (data.photo[..., 1:] != data.photo[..., :1]).any()
        depth = channels or (3 if coloured else 1)
        image = (data.photo @ LUMA if depth == 1 else data.photo[..., :depth]) / 255
    return read_only(resampled(image, shape[0], shape[-1]) if shape else image)


def resampled(image: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The largest centred part of these proportions. Each pixel is its area's mean."""
    height, width, _ = image.shape
    pitch = min(height / rows, width / columns)

    def shares(old: int, new: int) -> np.ndarray:
        edges = old / 2 + pitch * (np.arange(new + 1) - new / 2)
        return np.diff((edges[:, None] - np.arange(old)).clip(0, 1), axis=0) / pitch

    planes = shares(height, rows) @ image.transpose(2, 0, 1) @ shares(width, columns).T
    return planes.transpose(1, 2, 0)
