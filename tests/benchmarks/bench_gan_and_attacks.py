"""The GAN against a plain torch loop, and attack curves against Foolbox."""

import numpy as np
import pytest
import torch

import mlab
from mlab.core.device import working_gpus
from mlab.data.images import pixels
from tests.benchmarks.timing import (
    SMALL_GAN,
    in_turns,
    plain_gan_seconds,
    report,
    seconds,
)

EPSILONS = np.linspace(0.03, 0.27, 6).tolist()
needs_gpu = pytest.mark.skipif(not working_gpus(), reason="needs a GPU")


@pytest.mark.parametrize(
    ("options", "target"),
    [(SMALL_GAN, 2), (SMALL_GAN | {"hidden": [128, 128], "batch_size": 512}, 1)],
)
def test_gan_iteration(options, target):
    run = mlab.Run("gan", **options, device="cpu")
    ours, theirs = (
        seconds(lambda i: run.step(200), 5) / 200,
        plain_gan_seconds(**options),
    )
    assert report(
        f"GAN iteration, {options['hidden']}, batch {options['batch_size']}",
        ours,
        theirs,
        target,
    )


def curve(device, count=500, **options):
    return mlab.Run(
        "attacks",
        mode="curve",
        count=count,
        epsilons=EPSILONS,
        steps=20,
        device=device,
        **options,
    ).finish()


@pytest.mark.parametrize(
    ("model", "count", "target"), [("standard", 500, 3), ("robust", 100, 1)]
)
def test_pgd_curve(model, count, target):
    foolbox, runs = pytest.importorskip("foolbox"), []
    ours = seconds(lambda i: runs.append(curve("cpu", count, model=model)), 2)
    x, y = (torch.tensor(a[:count]) for a in pixels("mnist", "test"))
    victim = foolbox.PyTorchModel(runs[0].model, (0, 1), "cpu")
    attack, broken = foolbox.attacks.LinfPGD(rel_stepsize=2.5 / 20, steps=20), []
    theirs = seconds(
        lambda i: broken.append(attack(victim, x, y, epsilons=EPSILONS)[2]), 1
    )
    excess = runs[0].results["robust_accuracy"] - (
        1 - broken[0].float().mean(1).numpy()
    )
    name = (
        f"PGD curve, {model}, {count} digits, at most {100 * excess.max():+.1f} points"
    )
    assert report(name, ours, theirs, target) and excess.max() <= 0.02


def training(scene, **options):
    def work(device):
        run = mlab.Run("gan", scene=scene, device=device, **options)
        return lambda i: run.step(50).results

    return work


WORK = {
    "2-D GAN": (training("convergence"), 0.9),
    "Digit GAN": (training("digits"), 0.9),
    "Digit GAN, batch 4096": (training("digits", batch_size=4_096), 10),
    "One PGD": (lambda d: lambda i: mlab.Run("attacks", device=d).finish(), 0.9),
    "PGD curve": (lambda device: lambda i: curve(device), 10),
    "PGD curve, robust": (lambda device: lambda i: curve(device, model="robust"), 10),
    "Kernels": (
        lambda d: (
            lambda i: (
                mlab.Run("kernels", device=d)
                .finish()
                .field((-2, 2), (-2, 2), (512, 512))
            )
        ),
        0.9,
    ),
}


@needs_gpu
@pytest.mark.parametrize("name", WORK)
def test_gpu_against_two_cpu_threads(name):
    (work, target), threads = WORK[name], torch.get_num_threads()
    torch.set_num_threads(2)
    cpu, auto, forced = in_turns(
        *map(work, ("cpu", "auto", working_gpus()[0])), repeats=5
    )
    torch.set_num_threads(threads)
    report(f"{name}, forced onto the GPU", forced, cpu, 0)
    assert report(f"{name}, auto", auto, cpu, target)
