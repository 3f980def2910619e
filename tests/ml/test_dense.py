import copy

import numpy as np
import pytest
import torch

from mlab.ml.dense import ACTIVATIONS, Dense
from mlab.ml.optimizers import Memory

CPU = torch.device("cpu")
OPTIMIZERS = {
    "sgd": (torch.optim.SGD, {}),
    "momentum": (torch.optim.SGD, {"momentum": 0.9}),
    "nesterov": (torch.optim.SGD, {"momentum": 0.9, "nesterov": True}),
    "adagrad": (torch.optim.Adagrad, {}),
    "rmsprop": (torch.optim.RMSprop, {}),
    "adam": (torch.optim.Adam, {}),
}


def network(*sizes):
    rng = np.random.default_rng(0)
    return Dense.random(sizes, rng, CPU), torch.tensor(
        rng.normal(size=(9, sizes[0]))
    ).float()


def gradient_of(module):
    grads = (
        torch.zeros_like(p) if p.grad is None else p.grad for p in module.parameters()
    )
    return torch.cat([g.t().flatten() for g in grads])


@pytest.mark.parametrize("sizes", [(3, 2), (2, 5, 1), (4, 6, 5, 3)])
def test_backward_equals_autograd(sizes):
    net, x = network(*sizes)
    module, values = net.module(), net.forward(x)
    leaf = x.clone().requires_grad_()
    module(leaf).sin().sum().backward()
    net.backward(values, values[-1].cos())
    torch.testing.assert_close(net.gradient, gradient_of(module))
    torch.testing.assert_close(net.input_slope(values, values[-1].cos()), leaf.grad)


def test_the_gradient_penalty_equals_double_backward():
    net, x = network(3, 7, 6, 1)
    module, leaf = net.module(), x.clone().requires_grad_()
    (slope,) = torch.autograd.grad(module(leaf).sum(), leaf, create_graph=True)
    (10 * (slope.norm(dim=1) - 1).square().mean()).backward()
    net.penalise_slope(x, 10)
    torch.testing.assert_close(net.gradient, gradient_of(module))


@pytest.mark.parametrize("on_arrays", [False, True])
@pytest.mark.parametrize("rule", OPTIMIZERS)
def test_steps_equal_torchs_and_a_copy_is_independent(rule, on_arrays):
    net, x = network(2, 5, 1)
    net, given = (net.on_arrays(), x.numpy()) if on_arrays else (net, x)
    module, untouched, before = net.module(), copy.deepcopy(net), net(given)
    kind, options = OPTIMIZERS[rule]
    optimizer = kind(module.parameters(), lr=0.003, **options)
    for _ in range(8):
        values = net.forward(given)
        net.backward(values, values[-1])
        assert net.descend(rule, 0.003, 0.9)
        optimizer.zero_grad()
        (module(x).square().sum() / 2).backward()
        optimizer.step()
    torch.testing.assert_close(net.to(CPU)(x), module(x).detach())
    assert (untouched(given) == before).all()


@pytest.mark.parametrize("on_arrays", [False, True])
@pytest.mark.parametrize("rate", [0, 0.4])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_with_dropout_and_penalties(activation, rate, on_arrays):
    rng = np.random.default_rng(1)
    net = Dense.random((3, 7, 5, 2), rng, CPU, activation)
    net = net.on_arrays() if on_arrays else net
    module, x = net.module(), net.like(rng.normal(size=(9, 3)))
    dropout = net.dropout(rate, 9, rng) if rate else None
    values = net.forward(x, dropout)
    net.backward(values, 2 * values[-1], dropout)
    net.penalise_weights(0.1, 0.3)

    h = torch.as_tensor(x)
    for index, part in enumerate(module):
        h = part(h)
        if rate and index % 2:
            h = h * (torch.as_tensor(dropout.masks[index // 2]) > 0) / (1 - rate)
    weights = torch.cat([linear.weight.flatten() for linear in module[::2]])
    (h.square().sum() + 0.1 * weights.abs().sum() + 0.3 * weights @ weights).backward()
    torch.testing.assert_close(torch.as_tensor(values[-1]), h.detach())
    torch.testing.assert_close(torch.as_tensor(net.gradient), gradient_of(module))


def test_dropout_drops_and_scales_as_torchs():
    net, _ = network(2, 30, 20, 1)
    ours = torch.hstack(net.dropout(0.3, 400, np.random.default_rng(0)).masks)
    theirs = torch.nn.functional.dropout(torch.ones(400, 50), 0.3)
    torch.testing.assert_close(ours.unique(), theirs.unique())
    assert float((ours == 0).float().mean()) == pytest.approx(0.3, abs=0.01)


def test_a_step_worked_by_hand():
    flat = np.array([1, 1, 1, -1, 0, 0, 2, 1, 1.0])
    net, x = Dense((2, 2, 1), flat, Memory(), "relu"), np.array([[1.0, 2]])
    values = net.forward(x)
    net.backward(values, values[-1] - 5)
    assert values[-1].item() == 7
    assert net.gradient.tolist() == [4, 0, 8, 0, 4, 0, 6, 0, 2]
    assert net.descend("sgd", 0.01, 0) and net(x).item() == pytest.approx(6.3344)
    assert not net.descend("sgd", 1e6, 0) and net(x).item() == pytest.approx(6.3344)
