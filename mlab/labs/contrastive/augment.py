"""Random changes that are declared not to matter."""

import numpy as np
import torch
from torch.nn.functional import affine_grid, grid_sample, interpolate

from mlab.labs.contrastive.inputs import SMALL, Inputs
from mlab.labs.contrastive.params import Params


def two_views(
    inputs: Inputs, p: Params, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """B different training rows, and their first views followed by their second."""
    rows = rng.choice(inputs.train, min(p.batch_size, len(inputs.train)), False)
    twice = inputs.x[np.concatenate([rows, rows])]
    return rows, (distort if inputs.images else disturb)(twice, p, rng)


def disturb(x: np.ndarray, p: Params, rng: np.random.Generator) -> np.ndarray:
    """Points, centred and of spread 1, taken as complex numbers."""
    z = x @ (1, 1j)
    amount = p.strength * rng.uniform(-1, 1, len(z))
    match p.augmentation:
        case "turn":
            z = z * np.exp(1j * np.pi * amount)
        case "stretch":
            z = z * 3**amount
        case "across":
            z = z + 3 * amount
        case "up":
            z = z + 3j * amount
    return np.column_stack([z.real, z.imag]) + p.noise * rng.standard_normal(x.shape)


def distort(x: np.ndarray, p: Params, rng: np.random.Generator) -> np.ndarray:
    """Images. Each is read off again on a bent grid, whose edges are at ±1."""
    n = len(x)

    def amount(name: str, *shape: int) -> np.ndarray:
        return p.strength * (name in p.distortions) * rng.uniform(-1, 1, (n, *shape))

    angle = 0.35 * amount("tilt") + np.pi * (amount("upend") > 0)
    cos, sin = np.cos(angle), np.sin(angle)
    zoom = np.exp(0.2 * amount("zoom", 1, 2))
    zoom[amount("mirror") > 0, :, 0] *= -1
    linear = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1) * zoom
    affine = np.concatenate([linear, 0.12 * amount("shift", 2, 1)], axis=2)

    images = torch.from_numpy(x).view(n, 1, SMALL, SMALL)
    grid = affine_grid(torch.from_numpy(affine).float(), list(images.shape), False)
    coarse = torch.from_numpy(0.17 * amount("warp", 2, 4, 4)).float()
    warp = interpolate(coarse, SMALL, mode="bilinear", align_corners=True)
    grid += warp.permute(0, 2, 3, 1)
    return grid_sample(images, grid, align_corners=False).view(n, -1).numpy()
