"""Three trainings side by side, against the same with autograd and torch.optim."""

import torch
from torch import nn
from torch.nn.functional import softplus

import mlab
from tests.benchmarks.timing import arrays, in_turns, report


def test_step():
    X, y = arrays("moons", 200)
    run = mlab.Run("robustness", (X, y))
    x, signs = torch.tensor(X).float(), torch.tensor(2.0 * y - 1).float()[:, None]

    def layers():
        yield from (nn.Linear(2, 24), nn.LeakyReLU(0.2), nn.Linear(24, 24))
        yield from (nn.LeakyReLU(0.2), nn.Linear(24, 1))

    nets = nn.ModuleList(nn.Sequential(*layers()) for _ in range(3))
    adam = torch.optim.Adam(nets.parameters(), 0.03)

    def attacked(net, against):
        moved = x + 0.1 * (2 * torch.rand_like(x) - 1)
        for _ in range(3):
            gain = -(against * net(moved.requires_grad_())).sum()
            step = 0.25 / 3 * torch.autograd.grad(gain, moved)[0].sign()
            moved = (moved.detach() + step).clamp(x - 0.1, x + 0.1)
        return net(moved)

    def plain(i):
        f = nets[2](x)
        margins = [signs * nets[0](x), signs * attacked(nets[1], signs), signs * f]
        margins.append(f * attacked(nets[2], f.detach().sign()))
        adam.zero_grad()
        sum(softplus(-margin).mean() for margin in margins).backward()
        adam.step()

    ours, theirs = in_turns(lambda i: run.step(), plain, repeats=200)
    assert report("Robustness, a step of three models", ours, theirs, 1)
