"""Every loss and slope, against torch's losses and autograd."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from mlab.ml import losses

Z = np.array([-600, -30, -2.5, -1, -0.3, 1e-9, 0.4, 0.9, 1.7, 30, 600])  # no kinks


def logistic(z):
    return F.binary_cross_entropy_with_logits(z, torch.ones_like(z), reduction="none")


def ranking(margin):
    return lambda z: F.margin_ranking_loss(
        z, 0 * z, torch.ones_like(z), margin, reduction="none"
    )


CASES = [
    (losses.ZERO_ONE, lambda z: (1 - z.sign()) / 2),
    (losses.HINGE, ranking(1)),
    (losses.LOGISTIC, logistic),
    (losses.LOGISTIC_BASE_2, lambda z: logistic(z) / math.log(2)),
    (losses.PERCEPTRON, ranking(0)),
    (losses.SQUARED, lambda z: F.mse_loss(z, torch.ones_like(z), reduction="none")),
    (losses.EXPONENTIAL, lambda z: (-z).exp()),
    (losses.QUADRATIC, lambda r: F.mse_loss(r, 0 * r, reduction="none")),
    (losses.ABSOLUTE, lambda r: F.l1_loss(r, 0 * r, reduction="none")),
    (losses.kinked(-2, -0.5), lambda z: F.relu(1 - 0.5 * F.leaky_relu(z, 4))),
    (losses.kinked(2, -1), lambda z: F.relu(1 - F.leaky_relu(z, -2))),
]


@pytest.mark.parametrize(("loss", "oracle"), CASES, ids=[c[0].title for c in CASES])
def test_value_and_slope(loss, oracle):
    z = torch.tensor(Z, requires_grad=True)
    value = oracle(z)
    value.sum().backward()
    np.testing.assert_allclose(loss.value(Z), value.detach(), rtol=1e-12, atol=1e-15)
    np.testing.assert_allclose(loss.slope(Z), z.grad, rtol=1e-12, atol=1e-15)


def test_no_loss_goes_untested():
    known = {x for x in vars(losses).values() if isinstance(x, losses.Loss)}
    assert known <= {loss for loss, _ in CASES}


@pytest.mark.parametrize(
    ("loss", "kink", "slope"),
    [
        (losses.HINGE, 1, 0),
        (losses.PERCEPTRON, 0, 0),
        (losses.ABSOLUTE, 0, 0),
        (losses.kinked(-2, -0.5), 0, -0.5),
        (losses.kinked(-2, -0.5), 2, 0),
        (losses.kinked(-2, 1), 0, 0),
    ],
)
def test_at_a_kink_the_slope_is_the_subgradient_nearest_to_zero(loss, kink, slope):
    assert loss.slope(np.array([kink], float)) == slope


def test_a_score_of_zero_is_a_mistake_for_either_label():
    assert losses.ZERO_ONE.value(np.array([0.0, -0.0])).tolist() == [1, 1]


def test_the_logistic_loss_lies_above_the_zero_one_loss_only_in_base_two():
    z = np.linspace(-3, 3, 61)
    assert (losses.LOGISTIC_BASE_2.value(z) >= losses.ZERO_ONE.value(z)).all()
    assert (losses.LOGISTIC.value(z) < losses.ZERO_ONE.value(z)).any()


def test_cross_entropy():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(12, 5)) * np.geomspace(0.1, 1e4, 12)[:, None]
    y = rng.integers(5, size=12)
    expected = F.cross_entropy(torch.tensor(logits), torch.tensor(y), reduction="none")
    np.testing.assert_allclose(losses.cross_entropy(logits, y), expected, atol=1e-12)
