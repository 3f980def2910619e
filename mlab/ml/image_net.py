"""The small image classifier that ships trained. packaging/train_models.py makes it."""

from contextlib import AbstractContextManager
from importlib.resources import files

import numpy as np
import torch
from torch import nn

# The L∞ budget that each robust model was trained against.
TRAINING_EPSILON = {"mnist": 0.2, "fashion-mnist": 0.1}


def repeatable() -> AbstractContextManager[None]:
    """cuDNN's defaults vary from run to run and round to 10 bits, which breaks rewind."""
    return torch.backends.cudnn.flags(
        enabled=True, deterministic=True, allow_tf32=False
    )


def architecture(batch_norm: bool = False) -> nn.Sequential:
    """(n, 1, 28, 28) → logits. Batch norm is folded away after training."""

    def stage(inputs: int, outputs: int) -> list[nn.Module]:
        norm = [nn.BatchNorm2d(outputs)] * batch_norm
        return [nn.Conv2d(inputs, outputs, 5, stride=2, padding=2), *norm, nn.ReLU()]

    head = nn.Flatten(), nn.Linear(32 * 7 * 7, 64), nn.ReLU(), nn.Linear(64, 10)
    return nn.Sequential(*stage(1, 16), *stage(16, 32), *head)


def trained(data: str, kind: str) -> nn.Sequential:
    """A fresh copy. `kind` is "standard" or "robust"."""
    with torch.device("meta"):
        net = architecture()
    path = files("mlab.resources") / "models" / f"{data}-{kind}.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        weights = {name: torch.from_numpy(arrays[name]).float() for name in arrays}
    net.load_state_dict(weights, assign=True)
    return net.eval()
