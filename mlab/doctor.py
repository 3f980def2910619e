"""`mlab doctor`: what is installed, what is wrong, and how to fix it."""

import os
import platform
import subprocess
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

import mlab
from mlab.core.device import gpu_fault, working_gpus
from mlab.data.models import NO_EXTRA, has_extra
from mlab.desktop import display_fault, library_fault
from mlab.edition import gpu_advice, installed, python_command

_PACKAGES = ("torch", "numpy", "scipy", "PySide6-Essentials", "pyqtgraph", "ziamath")
_OPEN_QT = (
    "from PySide6.QtWidgets import QApplication as A; print(A([]).platformName())"
)

Finding = tuple[
    str, str, str | None
]  # the subject, what was found, and a fix if needed


def findings() -> Iterator[Finding]:
    yield "mlab", mlab.__version__ + ", from an installer" * installed(), None
    yield "Python", f"{platform.python_version()} on {platform.platform()}", None
    for package in _PACKAGES:
        try:
            yield package, version(package), None
        except PackageNotFoundError:
            yield package, "not installed", _mend(package)
    yield "Pretrained models", "available" if has_extra() else NO_EXTRA, None
    yield _device()
    yield _display()


def _device() -> Finding:
    try:
        import torch
    except (ImportError, OSError) as error:
        return "Device", f"torch does not load: {error}", _mend("torch")
    gpus = working_gpus()
    if "cuda" in gpus:
        return "Device", f"cuda ({torch.cuda.get_device_name()})", None
    if advice := gpu_advice():
        return "Device", f"cpu; there is an NVIDIA GPU, but {gpu_fault('cuda')}", advice
    return "Device", next(iter(gpus), "cpu"), None


def _mend(package: str) -> str:
    return (
        "Install mlab again."
        if installed()
        else f"Run: python -m pip install {package}"
    )


def _display() -> Finding:
    if fault := library_fault() or display_fault():
        found, _, fix = fault.partition(". ")
        return "Display", found, fix
    # In a child process, because Qt aborts when it cannot start.
    probe = subprocess.run(
        python_command(_OPEN_QT), capture_output=True, text=True, check=False
    )
    if probe.returncode:
        said = probe.stderr.strip().partition("\n")[0]
        display = os.environ.get("DISPLAY", "")
        return "Display", said, f"Check DISPLAY={display!r} and QT_QPA_PLATFORM."
    return "Display", probe.stdout.strip(), None


def report() -> str:
    lines, problems = [], 0
    for subject, found, fix in findings():
        lines.append(f"{subject:20}{found}")
        if fix:
            problems += 1
            lines.append(f"{'':20}Fix: {fix}")
    return "\n".join([*lines, "", f"Problems found: {problems or 'none'}"])
