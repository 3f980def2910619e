"""A folder that holds all of mlab for one system: Python, the libraries and the app.

It is an ordinary Python, and not a frozen program, so it runs exactly as a checkout
does, and Qt stays a set of shared libraries that the user may replace.
"""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from launch import TORCH, TORCH_INDEX

from installers import licences, pruning
from installers.python import wheel_and_sdist
from installers.tools import WORK, fresh, pins, remove, run, tool_python

PYTHON = "3.11"
GLIBC = 34  # 2.34, which Qt's wheels need


@dataclass(frozen=True)
class System:
    name: str  # as conda-forge has it
    tags: tuple[str, ...]  # of the wheels that suit it
    site: str
    prefix: str  # where Python's files say that they are; it runs anywhere


_SITE = f"lib/python{PYTHON}/site-packages"
_MANY = *(f"manylinux_2_{minor}" for minor in range(GLIBC, 4, -1)), "manylinux2014"
LINUX = System(
    "linux-64", tuple(f"{t}_x86_64" for t in _MANY), _SITE, "/opt/mlab/python"
)
WINDOWS = System("win-64", ("win_amd64",), "Lib/site-packages", "/mlab/python")
MACOS = System("osx-arm64", ("macosx_14_0_arm64",), _SITE, "/mlab/python")


def _torch_attempts(system: System, gpu: bool) -> list[list[str]]:
    """PyPI's own build has CUDA on Linux, and not on Windows."""
    if system is MACOS or gpu == (system is LINUX):
        return [[TORCH.replace("==", "===")]]
    build = "cu130" if gpu else "cpu"
    wanted = f"{TORCH}+{build}"
    return [[wanted], [wanted, "--index-url", TORCH_INDEX + build]]


def _install_wheels(system: System, gpu: bool, site: Path) -> None:
    pip = tool_python(), "-m", "pip"
    alone = "--quiet", "--quiet", "--no-deps"
    platforms = (f"--platform={tag}" for tag in system.tags)
    foreign = *alone, "--only-binary=:all:", f"--python-version={PYTHON}", *platforms
    wheels = fresh(WORK / "wheels")
    wanted = pins("wheels") + pins("cuda") * (gpu and system is LINUX)
    # It is pure Python, but is published only as source.
    source = [pin for pin in wanted if pin.startswith("liac-arff")]
    run(*pip, "wheel", *alone, "--no-build-isolation", "--wheel-dir", wheels, *source)
    download = *pip, "download", *foreign, "--dest", wheels
    run(*download, *(pin for pin in wanted if pin not in source))
    *early, last = _torch_attempts(system, gpu)
    tries = ([*map(str, download), *attempt] for attempt in early)
    if not any(subprocess.run(t, capture_output=True).returncode == 0 for t in tries):
        run(*download, *last)
    files = *sorted(wheels.iterdir()), wheel_and_sdist()
    run(
        *pip,
        "install",
        *foreign,
        "--no-index",
        "--no-compile",
        "--target",
        site,
        *files,
    )
    shutil.rmtree(wheels)


@cache
def payload(system: System, gpu: bool) -> Path:
    """The folder. Python is in its `python`, beside `licences`."""
    if sys.version_info[:2] != tuple(map(int, PYTHON.split("."))):
        sys.exit(f"Run this with Python {PYTHON}, which compiles the installers' code.")
    folder = fresh(WORK / f"{system.name}{'-gpu' * gpu}")
    home = folder / "python"
    run(
        *("micromamba", "create", "--yes", "--quiet", "--no-deps", "--always-copy"),
        *("--override-channels", "--channel=conda-forge", f"--platform={system.name}"),
        *("--prefix", home, f"--relocate-prefix={system.prefix}", *pins(system.name)),
    )
    site = home / system.site
    shutil.rmtree(site, ignore_errors=True)
    _install_wheels(system, gpu, site)
    licences.gather(home, site, folder / "licences")
    pruning.prune(home, site)
    (home / "mlab-edition").write_text("gpu" if gpu else "cpu")
    # The folder may be read-only, and installers do not keep times exactly.
    remove(home, "**/__pycache__")
    compiling = "compileall", "-qq", "-j0", "--invalidation-mode=unchecked-hash"
    subprocess.run([sys.executable, "-m", *compiling, "-s", folder, site.parent])
    return folder
