"""Train the image classifiers in resources/models, on the bundled training images.

    python packaging/train_models.py

This takes a few minutes on two cores. The weights vary a little between machines.
"""

from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils import fuse_conv_bn_eval

from mlab.data.images import pixels
from mlab.ml.attacks.base import Plan
from mlab.ml.attacks.bounded import Pgd
from mlab.ml.image_net import TRAINING_EPSILON, architecture

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "models"
EPOCHS, BATCH, ATTACK_STEPS = 24, 100, 6


def attacked(
    net: nn.Module, x: Tensor, y: Tensor, epsilon: float, rng: np.random.Generator
) -> Tensor:
    size = torch.full((len(x), 1), epsilon)
    plan = Plan(ATTACK_STEPS, random_start=True)
    attack = Pgd(x.flatten(1), y, size, 2 * size / ATTACK_STEPS, plan, rng)
    net.eval()
    for _ in range(ATTACK_STEPS):
        deque(attack.walk(lambda flat: net(flat.view(x.shape))), maxlen=0)
    net.train()
    return attack.x.view(x.shape)


def folded(net: nn.Sequential) -> nn.Sequential:
    layers: list[nn.Module] = []
    for layer in net.eval():
        if isinstance(layer, nn.BatchNorm2d):
            layers[-1] = fuse_conv_bn_eval(layers[-1], layer)  # type: ignore[type-var]
        else:
            layers.append(layer)
    return nn.Sequential(*layers)


def train(data: str, epsilon: float) -> nn.Sequential:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    images, labels = map(torch.tensor, pixels(data, "train"))
    net = architecture(batch_norm=True)
    steps = EPOCHS * len(images) // BATCH
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=steps)
    reach = 2 if data == "mnist" else 1
    for step in range(steps):
        rows = torch.from_numpy(rng.integers(len(images), size=BATCH))
        down, across = rng.integers(2 * reach + 1, size=2).tolist()
        x = pad(images[rows], (reach,) * 4)[..., down : down + 28, across : across + 28]
        if epsilon:  # it grows over the first quarter, or training may never start
            x = attacked(net, x, labels[rows], epsilon * min(1, 4 * step / steps), rng)
        optimizer.zero_grad()
        cross_entropy(net(x), labels[rows], label_smoothing=0.02).backward()
        optimizer.step()
        schedule.step()
    return folded(net)


if __name__ == "__main__":
    for name, budget in TRAINING_EPSILON.items():
        for kind, size in (("standard", 0.0), ("robust", budget)):
            model = train(name, size)
            weights = {
                key: value.half().numpy() for key, value in model.state_dict().items()
            }
            np.savez_compressed(FOLDER / f"{name}-{kind}.npz", **weights)
            tests, answers = map(torch.tensor, pixels(name, "test"))
            right = (model(tests).argmax(dim=1) == answers).float().mean()
            print(f"{name}, {kind}: {right:.1%} of the test images right", flush=True)
