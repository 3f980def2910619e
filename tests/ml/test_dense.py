import copy

import numpy as np
import pytest
import torch

from mlab.ml.dense import Dense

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


@pytest.mark.parametrize("rule", OPTIMIZERS)
def test_steps_equal_torchs_and_a_copy_is_independent(rule):
    net, x = network(2, 5, 1)
    module, untouched, before = net.module(), copy.deepcopy(net), net(x)
    kind, options = OPTIMIZERS[rule]
    optimizer = kind(module.parameters(), lr=0.003, **options)
    for _ in range(8):
        values = net.forward(x)
        net.backward(values, values[-1])
        assert net.descend(rule, 0.003, 0.9)
        optimizer.zero_grad()
        (module(x).square().sum() / 2).backward()
        optimizer.step()
    torch.testing.assert_close(net(x), module(x).detach())
    assert torch.equal(untouched(x), before)
