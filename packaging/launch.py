"""Set up mlab in .venv if need be, and run it. Needs only Python.

python packaging/launch.py [ARGUMENTS]        the `mlab` command
python packaging/launch.py test [ARGUMENTS]   the tests
python packaging/launch.py lint               ruff, mypy and import-linter
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(TOOLS / "python")
TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"
OLDEST_PYTHON = (3, 11)


def cuda_build() -> str | None:
    """The CUDA build of torch that suits this machine's NVIDIA GPU, if it has one."""
    if not shutil.which("nvidia-smi"):
        return None
    query = "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"
    answer = subprocess.run(["nvidia-smi", *query], capture_output=True, text=True)
    if answer.returncode or not answer.stdout.strip():
        return None
    driver, capability = answer.stdout.splitlines()[0].split(",")
    # CUDA 13 needs driver 580, and a GPU from 2018 or later.
    recent = int(driver.split(".")[0]) >= 580 and float(capability) >= 7.5
    return "cu130" if recent else "cu126"


def torch_attempts(platform: str, cuda: str | None) -> list[list[str]]:
    """Arguments for pip, to be tried in turn."""
    if platform == "darwin" or (platform == "linux" and cuda == "cu130"):
        return [[TORCH]]  # PyPI's own build is the right one
    build = cuda or "cpu"
    wanted = f"{TORCH}+{build}"
    return [[wanted], [wanted, "--extra-index-url", TORCH_INDEX + build]]


def pip(*arguments: str, quiet: bool = False) -> bool:
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    errors = subprocess.DEVNULL if quiet else None
    # Progress goes to stderr, so that `run --json` stays clean on the first launch.
    done = subprocess.run([*command, *arguments], stdout=sys.stderr, stderr=errors)
    return done.returncode == 0


def install(extras: str) -> None:
    stamp = VENV / f"mlab-installed{'-dev' * bool(extras)}"
    recipe = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{TORCH}".encode()
    fingerprint = hashlib.sha256(recipe).hexdigest()
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Setting up {VENV}. The first time takes a few minutes.", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "venv", str(VENV)]).returncode:
        sys.exit("Could not make the environment. On Debian: apt install python3-venv")
    *early, last = torch_attempts(sys.platform, cuda_build())
    if not (any(pip(*attempt, quiet=True) for attempt in early) or pip(*last)):
        sys.exit("Could not install torch. The messages above say why.")
    if not pip("--editable", f"{ROOT}{extras}"):
        sys.exit("Could not install mlab. The messages above say why.")
    stamp.write_text(fingerprint)


def provide_qt_libraries() -> None:
    sys.path.insert(0, str(ROOT))
    from mlab import desktop

    missing = desktop.missing_libraries()
    command = desktop.install_command(missing)
    if missing and command and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if command[0] == "apt-get":
            subprocess.run(["apt-get", "update"], stdout=sys.stderr)
        subprocess.run(command, stdout=sys.stderr, env=quiet)
    if fault := desktop.library_fault():
        sys.exit(fault)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("mlab needs Python {}.{} or later.".format(*OLDEST_PYTHON))
    task = arguments[0] if arguments else ""
    if task not in ("list", "run", "inspect", "grade", "download", "doctor", "lint"):
        provide_qt_libraries()
    install("[dev,pretrained]" if task in ("test", "lint") else "")
    if task == "test":
        options = arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4"]
        return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT)
    if task == "lint":
        linters = ("ruff check", "ruff format --check", "mypy", "lint-imports")
        commands = [
            [str(TOOLS / tool), *rest] for tool, *rest in map(str.split, linters)
        ]
        return max(subprocess.call(command, cwd=ROOT) != 0 for command in commands)
    # With -P, a folder named mlab beside the caller cannot hide the package.
    return subprocess.call([PYTHON, "-P", "-m", "mlab", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(int(main(sys.argv[1:])))
    except KeyboardInterrupt:
        sys.exit(130)
