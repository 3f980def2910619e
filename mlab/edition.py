"""Whether mlab came from an installer, and what that means for advice to the user."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

# Or Windows would open a console for each program that the window starts.
UNSEEN = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def installed() -> bool:
    return Path(sys.prefix, "mlab-edition").is_file()


def python_command(code: str) -> list[str]:
    """For a child that imports just what this process does."""
    isolated = ["-I", "-B"] if sys.flags.isolated else ["-P"]
    return [sys.executable, *isolated, "-c", code]


@cache
def nvidia_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    try:
        asked = subprocess.run(
            ["nvidia-smi", "-L"], capture_output=True, timeout=5, creationflags=UNSEEN
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return asked.returncode == 0 and b"GPU" in asked.stdout


def gpu_advice() -> str:
    """If an NVIDIA GPU is here and torch cannot use it, what to do. Otherwise empty."""
    import torch

    from mlab.core.device import working_gpus

    if working_gpus() or not nvidia_gpu():
        return ""
    if torch.version.cuda:
        return "To use your NVIDIA GPU, update its driver."
    if installed():
        return "To use your NVIDIA GPU, install mlab's GPU edition (mlab-gpu)."
    return "To use your NVIDIA GPU, install a CUDA build of torch."
