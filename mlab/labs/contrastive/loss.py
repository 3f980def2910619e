"""The contrastive loss, and its gradient written out.

The rows of v are embeddings, of any length. The first `anchors` of them each take a
turn as the anchor, and every other row is then a candidate. In a batch, rows i and
i + B are the two views of one input. A lone anchor has its positive in the next row.
"""

import math

import torch
from torch import Tensor

SHORTEST = 1e-6  # a shorter vector counts as zero, and has no cosine


def lengths(v: Tensor) -> Tensor:
    return torch.linalg.vector_norm(v, dim=1, keepdim=True)


def unit(v: Tensor) -> Tensor:
    return v / lengths(v).clamp(min=SHORTEST)


def scores(u: Tensor, anchors: int, tau: float) -> Tensor:
    """(anchors, rows), from unit vectors."""
    z = u[:anchors] @ u.T / tau  # z = cos(anchor, candidate) / τ
    z.diagonal().fill_(-math.inf)  # the anchor is not its own candidate
    return z


def at_positives(z: Tensor) -> tuple[Tensor, Tensor]:
    """Each anchor's entry for its positive. They lie on two diagonals."""
    gap = (len(z) + 1) // 2
    return z.diagonal(gap), z.diagonal(-gap)


def losses(z: Tensor) -> Tensor:
    """−log softmax(z) at the positive, which stays in the denominator."""
    return z.logsumexp(dim=1) - torch.cat(at_positives(z))


def gradient(v: Tensor, anchors: int, tau: float, negatives: bool) -> Tensor:
    """Of the mean loss, or without negatives of the mean of −z at the positive."""
    u = unit(v)
    z = scores(u, anchors, tau)
    dz = z.softmax(dim=1) if negatives else torch.zeros_like(z)  # the push
    for entries in at_positives(dz):
        entries -= 1  # the pull: ∂loss/∂z = softmax(z) − [positive]

    du = dz.T @ u[:anchors]  # for each row as a candidate
    du[:anchors] += dz @ u  # and as an anchor
    du -= u * (u * du).sum(dim=1, keepdim=True)  # only turning changes a cosine
    return du / (lengths(v) * (anchors * tau))
