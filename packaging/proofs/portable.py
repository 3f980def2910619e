"""The artefacts that need no system of their own to be tried in."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from installers.linux import archive_file
from installers.macos import IMAGE
from installers.python import WHEEL
from installers.tools import ROOT, programs_of, run
from launch import torch_attempts

from proofs.common import built, elsewhere, expect

_WHERE = "import sysconfig; print(sysconfig.get_path('purelib'))"


def _environment(folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder / "venv")
    return programs_of(folder / "venv")


def wheel(gpu: bool) -> None:
    """From the wheel, and then from the latest commit by its git URL."""
    with elsewhere() as folder:
        programs = _environment(folder)
        pip = str(programs / "python"), "-m", "pip", "--quiet"
        tries = ([*pip, "install", *a] for a in torch_attempts(sys.platform, None))
        expect(any(subprocess.call(t) == 0 for t in tries), "torch would not install.")
        for source in built(WHEEL), f"git+{ROOT.as_uri()}":
            run(*pip, "install", source, cwd=folder)
            run(programs / "mlab", "self-test", cwd=folder)
            run(*pip, "uninstall", "--yes", "mlab-studio")


def wheel_on_these_libraries() -> None:
    """Quicker: only mlab itself is installed, and all else is this Python's."""
    with elsewhere() as folder:
        python = _environment(folder) / "python"
        run(python, "-m", "pip", "--quiet", "install", "--no-deps", built(WHEEL))
        site = run(python, "-c", _WHERE, capture_output=True, text=True).stdout.strip()
        Path(site, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        run(python.with_name("mlab"), "self-test", cwd=folder)


def archive(gpu: bool) -> None:
    with elsewhere() as folder:
        (place := folder / "Mes cours à 机器学习").mkdir()
        run("tar", "-xf", built(archive_file(gpu), gpu), "-C", place)
        (program,) = place.glob("*/mlab")
        (home := folder / "home").mkdir()
        home.chmod(0o777)
        run("chmod", "-R", "a-w", place)
        # Nothing is read-only to root. A stray Python setting must do no harm.
        user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
        bare = {"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHONHOME": "/nowhere"}
        try:
            run(program, "self-test", cwd=home, env=bare, **user)
        finally:
            run("chmod", "-R", "u+w", place)


def disk_image(gpu: bool) -> None:
    with elsewhere() as folder:
        run("hdiutil", "attach", "-readonly", "-mountpoint", folder, built(IMAGE))
        try:
            run("codesign", "--verify", "--deep", folder / "mlab.app")
            run(folder / "mlab.app" / "Contents" / "MacOS" / "mlab", "self-test")
        finally:
            run("hdiutil", "detach", "-force", folder)
