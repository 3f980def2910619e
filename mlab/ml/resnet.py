"""Published ResNet classifiers, from their weights and the files that go with them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, max_pool2d

from mlab.core.errors import InputError
from mlab.data.models import WEIGHTS
from mlab.ml.image_net import repeatable

_SIDES = range(32, 384)  # a larger model's preprocessor warps instead of cropping


class Layer(nn.Module):
    """A convolution, with the batch norm that follows it folded in."""

    def __init__(self, tensors: Mapping[str, Tensor], name: str, stride: int) -> None:
        super().__init__()
        gain, bias, mean, variance = (
            tensors[f"{name}.normalization.{part}"].float()
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / (variance + 1e-5).sqrt()
        weight = tensors[f"{name}.convolution.weight"] * scale[:, None, None, None]
        self.weight = nn.Parameter(weight.contiguous(memory_format=torch.channels_last))
        self.bias, self.stride = nn.Parameter(bias - scale * mean), stride

    def forward(self, x: Tensor) -> Tensor:
        side = self.weight.shape[-1]
        # Dilating a 1 × 1 filter changes nothing, but it keeps torch on its fast CPU
        # kernel, which it would otherwise leave whenever there is only one thread.
        dilation = 2 if side == 1 and x.is_cpu else 1
        return conv2d(x, self.weight, self.bias, self.stride, side // 2, dilation)


class Block(nn.Module):
    """relu(x + F(x))"""

    def __init__(
        self, tensors: Mapping[str, Tensor], name: str, strides: list[int]
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(tensors, f"{name}.layer.{i}", s) for i, s in enumerate(strides)
        )
        self.shortcut: nn.Module = nn.Identity()
        if f"{name}.shortcut.convolution.weight" in tensors:
            self.shortcut = Layer(tensors, f"{name}.shortcut", max(strides))

    def forward(self, x: Tensor) -> Tensor:
        *inner, last = self.layers
        h = x
        for layer in inner:
            h = layer(h).relu_()
        return last(h).add_(self.shortcut(x)).relu_()


def _blocks(config: Mapping[str, Any]) -> Iterator[tuple[str, list[int]]]:
    """The name of each, and the strides of its layers."""
    count = {"basic": 2, "bottleneck": 3}[config.get("layer_type", "bottleneck")]
    shrinking = int(count == 3 and not config.get("downsample_in_bottleneck"))
    for stage, depth in enumerate(config["depths"]):
        for block in range(depth):
            strides = [1] * count
            if not block and (stage or config.get("downsample_in_first_stage")):
                strides[shrinking] = 2
            yield f"resnet.encoder.stages.{stage}.layers.{block}", strides


class ResNet(nn.Module):
    """(n, 3, height, width) in [0, 1] → logits. It normalises its input itself."""

    def __init__(self, about: "About", tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.mean, self.spread = (
            nn.Parameter(torch.tensor(values).float().view(3, 1, 1))
            for values in (about.mean, about.spread)
        )
        self.stem = Layer(tensors, "resnet.embedder.embedder", 2)
        self.blocks = nn.Sequential(*(Block(tensors, *b) for b in about.blocks))
        self.weight, self.bias = (
            nn.Parameter(tensors[f"classifier.1.{part}"].float().clone())
            for part in ("weight", "bias")
        )
        self.requires_grad_(False).eval()

    def forward(self, x: Tensor) -> Tensor:
        h = ((x - self.mean) / self.spread).contiguous(
            memory_format=torch.channels_last
        )
        with repeatable():
            h = self.blocks(max_pool2d(self.stem(h).relu_(), 3, 2, 1))
        return linear(h.mean(dim=(2, 3)), self.weight, self.bias)


@dataclass(frozen=True)
class About:
    """All that is known of a model without reading its weights."""

    classes: tuple[str, ...]  # each a list of synonyms, with commas between
    blocks: tuple[tuple[str, list[int]], ...]
    mean: list[float]
    spread: list[float]
    side: int  # of the square that it reads
    shorter: int  # a photo's shorter side, before that square is cut from its middle
    resampling: int  # Pillow's number for it

    def framed(self, colours: np.ndarray) -> np.ndarray:
        """(side, side, 3) bytes. A picture of that size already is left untouched."""
        from PIL import Image

        image, side = Image.fromarray(colours), self.side
        if image.size == (side, side):
            return colours
        width, height = (self.shorter * n // min(image.size) for n in image.size)
        left, top = (width - side) // 2, (height - side) // 2
        image = image.resize((width, height), self.resampling)
        return np.asarray(image.crop((left, top, left + side, top + side)))


@contextmanager
def _reading(title: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # safetensors raises plain Exceptions
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        if isinstance(error, FileNotFoundError) and error.filename:
            cause = f"its folder has no {Path(error.filename).name}"
        raise InputError(f"Cannot use {title} here: {cause.rstrip('.')}.") from error


def described(folder: Path, title: str) -> About:
    with _reading(title):
        config = json.loads((folder / "config.json").read_bytes())
        if (kind := config.get("model_type", "nameless")) != "resnet":
            raise ValueError(f"it is a {kind} model, and not a ResNet")
        if (activation := config.get("hidden_act", "relu")) != "relu":
            raise ValueError(f"its activation, {activation}, is not built")
        steps = json.loads((folder / "preprocessor_config.json").read_bytes())
        size, crop = steps["size"], steps.get("crop_pct") or 0.875
        side = size["shortest_edge"] if isinstance(size, dict) else size
        if side not in _SIDES or not 0.5 <= crop <= 1:
            raise ValueError(f"it does not crop to a side of 32 to {_SIDES[-1]} pixels")
        normalises = steps.get("do_normalize", True)
        names = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        return About(
            tuple(str(names[str(i)]) for i in range(len(names))),
            tuple(_blocks(config)),
            steps["image_mean"] if normalises else [0.0] * 3,
            steps["image_std"] if normalises else [1.0] * 3,
            int(side),
            int(side / crop),
            range(6)[steps.get("resample", 3)],
        )


@torch.inference_mode(False)
def loaded(folder: Path, title: str) -> ResNet:
    from safetensors.torch import load_file

    about = described(folder, title)
    with _reading(title):
        net = ResNet(about, load_file(folder / WEIGHTS))
        logits = net(torch.zeros(1, 3, _SIDES[0], _SIDES[0]))
        if not logits.isfinite().all():
            raise ValueError("its outputs are not numbers")
        if not 1 < logits.shape[1] == len(about.classes):
            raise ValueError(
                "it does not name two or more classes, one for each output"
            )
    return net
