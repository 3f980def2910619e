"""The design of a transformer, and the weights that it calls for. No torch."""

import math
from dataclasses import dataclass

from mlab.core.errors import InputError

Shapes = dict[str, tuple[tuple[int, ...], ...]]  # of each part's weight, and its bias


@dataclass(frozen=True)
class Design:
    """The defaults are GPT-2's, but for ReLU, which is quicker than its GELU."""

    vocabulary: int
    context: int
    width: int
    layers: int
    heads: int
    causal: bool = True
    positions: str = "learned"  # or "rope", or "none"
    norm: str = "layer"  # or "rms"
    norm_first: bool = True  # BERT normalises after each residual instead
    epsilon: float = 1e-5
    activation: str = "relu"

    def __post_init__(self) -> None:
        if fault := head_fault(self.width, self.heads, self.positions == "rope"):
            raise InputError(fault)

    @property
    def _norm(self) -> tuple[tuple[int, ...], ...]:
        return ((self.width,),) * (2 if self.norm == "layer" else 1)

    @property
    def outer(self) -> Shapes:
        """The output layer is the table of tokens again, so it adds no weights."""
        shapes: Shapes = {"tokens": ((self.vocabulary, self.width),)}
        if self.positions == "learned":
            shapes["positions"] = ((self.context, self.width),)
        return shapes | {"norm": self._norm}

    @property
    def block(self) -> Shapes:
        d = self.width
        return {
            "attention_norm": self._norm,
            "qkv": ((3 * d, d), (3 * d,)),
            "merge": ((d, d), (d,)),
            "feed_norm": self._norm,
            "widen": ((4 * d, d), (4 * d,)),
            "narrow": ((d, 4 * d), (d,)),
        }

    @property
    def sizes(self) -> list[int]:
        """Of every array of weights, in order."""
        groups = self.outer, *[self.block] * self.layers
        return [math.prod(s) for g in groups for part in g.values() for s in part]


def head_fault(width: int, heads: int, rope: bool) -> str:
    """Why this many heads cannot share the width. Empty if they can."""
    if width % heads:
        return f"{heads} heads do not divide a width of {width}."
    if rope and width // heads % 2:
        return (
            f"RoPE turns coordinates in pairs, and {heads} heads in a width of "
            f"{width} have an odd size, {width // heads}."
        )
    return ""
