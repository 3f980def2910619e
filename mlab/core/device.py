"""Where tensor work runs."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from mlab.core.errors import InputError, unknown

if TYPE_CHECKING:
    import torch

CHOICES = ("auto", "cpu", "cuda", "mps")

# Multiply-adds below which copying to a GPU and back costs more than it saves.
_GPU_PAYS_FROM = 1e8


@cache
def gpu_fault(kind: str) -> str | None:
    """Why this kind of GPU is unusable, or None if a real pass works on it."""
    import torch  # late: the window and `mlab list` start without it

    if not getattr(torch, kind).is_available():
        return f"torch {torch.__version__} finds no {kind.upper()} device"
    try:
        with torch.enable_grad():
            w = torch.ones(2, 2, device=kind, requires_grad=True)
            (gradient,) = torch.autograd.grad((w @ w).sum(), w)
        return None if gradient.sum().item() == 16 else "it computes wrong results"
    except RuntimeError as error:
        return str(error).partition("\n")[0]


def working_gpus() -> list[str]:
    return [kind for kind in ("cuda", "mps") if gpu_fault(kind) is None]


@dataclass(frozen=True)
class Device:
    choice: str = "cpu"  # what the user asked for
    kind: str = "cpu"  # what that came to
    note: str = ""

    @classmethod
    def choose(cls, choice: str) -> "Device":
        if not isinstance(choice, str) or choice not in CHOICES:
            raise unknown("device", choice, CHOICES)
        if choice == "auto":
            return cls(choice, next(iter(working_gpus()), "cpu"))
        if choice != "cpu" and (fault := gpu_fault(choice)):
            raise InputError(f"Cannot use the device {choice!r}: {fault}.")
        return cls(choice, choice)

    def for_floats(self, work: float) -> "torch.device":
        """The place for about `work` multiply-adds at a time, in float32."""
        import torch

        pays = self.choice != "auto" or work >= _GPU_PAYS_FROM
        return torch.device(self.kind if pays else "cpu")

    def for_doubles(self, work: float) -> "torch.device":
        """The same in float64, which MPS lacks."""
        return (CPU if self.kind == "mps" else self).for_floats(work)


CPU = Device()
OUT_OF_MEMORY = Device(note="The GPU ran out of memory, so the run moved to the CPU.")
