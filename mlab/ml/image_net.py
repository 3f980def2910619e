"""Small image classifiers: those that ship trained, and those that the user trains.

packaging/train_models.py makes the shipped ones.
"""

import copy
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, pad, pixel_unshuffle

from mlab.core.words import count
from mlab.data.images import SIDE, bundled_arrays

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


# A network that the user has trained is a tuple of arrays: the stride, and then the
# weights and biases of two convolutions and a dense layer. Stride 1 means pooling.
Network = tuple[np.ndarray, ...]
WINDOW = 5
PADDING = {2: 1, 1: 0}  # by stride, so that no pixel goes unread
MOST_FILTERS = 64
LARGEST_WEIGHT = 1e5  # beyond it, float32 could overflow


def shapes(stride: int, first: int, second: int) -> list[tuple[int, ...]]:
    """Of the weights and biases, with this many filters in each convolution."""
    side = SIDE
    for _ in range(2):
        side = (side + 2 * PADDING[stride] - WINDOW) // stride + 1
        side //= 2 if stride == 1 else 1
    weights = (
        (first, 1, WINDOW, WINDOW),
        (second, first, WINDOW, WINDOW),
        (10, second * side * side),
    )
    return [shape for weight in weights for shape in (weight, weight[:1])]


def flaw(network: Network) -> str:
    """Why these arrays, perhaps from a file, are no network. Empty if they are one."""
    if len(network) != 7:
        return f"it has {count(len(network), 'array')} instead of 7"
    if not all(isinstance(a, np.ndarray) and a.dtype.kind in "fiu" for a in network):
        return "an array does not hold real numbers"
    stride, *weights = network
    if stride.tolist() not in ([1], [2]):
        return "its stride is neither 1 nor 2"
    filters = weights[1].size, weights[3].size
    if not 1 <= min(filters) <= max(filters) <= MOST_FILTERS:
        return f"a layer does not have from 1 to {MOST_FILTERS} filters"
    if [w.shape for w in weights] != shapes(int(stride[0]), *filters):
        return "the shapes of its layers do not fit together"
    if not all((np.abs(w.astype(float)) <= LARGEST_WEIGHT).all() for w in weights):
        return f"a weight is not a number within ±{LARGEST_WEIGHT:,.0f}"
    return ""


def assembled(network: Network) -> nn.Sequential:
    """(n, 1, 28, 28) → logits, on a copy of the weights."""
    stride, (w1, _, w2, _, w3, _) = int(network[0][0]), network[1:]
    layers: list[nn.Module] = []
    for outputs, inputs, _, _ in (w1.shape, w2.shape):
        sizes = inputs, outputs, WINDOW, stride, PADDING[stride]
        layers += [nn.Conv2d(*sizes, device="meta"), nn.ReLU()]
        layers += [nn.MaxPool2d(2)] * (stride == 1)
    net = nn.Sequential(
        *layers, nn.Flatten(), nn.Linear(w3.shape[1], 10, device="meta")
    )
    weights = (torch.from_numpy(w.astype(np.float32, "C")) for w in network[1:])
    net.load_state_dict(dict(zip(net.state_dict(), weights, strict=True)), assign=True)
    return net.eval()


class Flat(nn.Module):
    """Any image classifier, on rows of pixels. Channels last is the faster layout."""

    def __init__(self, net: nn.Sequential) -> None:
        super().__init__()
        self.net = copy.deepcopy(net)
        for weight in self.net.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor) -> Tensor:
        with repeatable():
            return self.net(x.view(-1, 1, SIDE, SIDE))
