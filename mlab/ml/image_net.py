"""The small image classifier that ships trained. packaging/train_models.py makes it."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, pad, pixel_unshuffle

from mlab.data.images import bundled_arrays

# The L∞ budget that each robust model was trained against.
TRAINING_EPSILON = {"mnist": 0.2, "fashion-mnist": 0.1}


def repeatable() -> AbstractContextManager[None]:
    """By default cuDNN rounds to 10 bits, and varies from run to run."""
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
    arrays = bundled_arrays(f"models/{data}-{kind}")
    weights = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
    net.load_state_dict(weights, assign=True)
    return net.eval()


class Quick(nn.Module):
    """The same function as a trained net, at under half the cost of a gradient.

    A 5 × 5 filter of stride 2 on one channel is a 3 × 3 filter on the four channels of
    2 × 2 blocks, which convolution libraries do far better. Channels stay last
    throughout, so that nothing is copied to change layout.
    """

    def __init__(self, net: nn.Sequential) -> None:
        super().__init__()
        w1, b1, w2, b2, w3, b3, w4, b4 = (p.detach() for p in net.parameters())
        blocks = pixel_unshuffle(pad(w1, (0, 1, 0, 1)), 2)
        w3 = w3.view(len(w3), len(w2), -1).transpose(1, 2).flatten(1)
        w1, w2 = (w.contiguous(memory_format=torch.channels_last) for w in (blocks, w2))
        self.weights = nn.ParameterList([w1, b1, w2, b2, w3, b3, w4, b4])

    def forward(self, x: Tensor) -> Tensor:
        w1, b1, w2, b2, w3, b3, w4, b4 = self.weights
        blocks = x.view(-1, 14, 2, 14, 2).transpose(2, 3).reshape(-1, 14, 14, 4)
        with repeatable():
            h = conv2d(blocks.permute(0, 3, 1, 2), w1, b1, padding=1).relu_()
            h = conv2d(h, w2, b2, stride=2, padding=2).relu_()
        return linear(linear(h.permute(0, 2, 3, 1).flatten(1), w3, b3).relu_(), w4, b4)
