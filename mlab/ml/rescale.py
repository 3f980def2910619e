"""The first layer of a module that takes points in the data's own units."""

from typing import Any

import torch
from torch import Tensor, nn


class Rescale(nn.Module):
    """It works in float64, which far-off data needs, and answers in the type given."""

    shift: Tensor
    scale: Tensor

    def __init__(self, shift: Any, scale: Any) -> None:
        super().__init__()
        self.register_buffer("shift", torch.tensor(shift, dtype=torch.float64))
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float64))

    def forward(self, x: Tensor) -> Tensor:
        return ((x - self.shift) / self.scale).to(x.dtype)
