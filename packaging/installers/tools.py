"""Places, pins and programs that every build uses."""

import runpy
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parent
ASSETS, DIST, WORK = HERE / "assets", ROOT / "dist", ROOT / "build" / "installers"
VERSION: str = runpy.run_path(str(ROOT / "mlab" / "__init__.py"))["__version__"]


def run(*command: object, **options: Any) -> subprocess.CompletedProcess[Any]:
    if not shutil.which(program := str(command[0])):
        sys.exit(f"{program} is needed, and was not found. See docs/releasing.md.")
    return subprocess.run([str(part) for part in command], check=True, **options)


def pins(name: str) -> list[str]:
    lines = (HERE / "pins" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def remove(folder: Path, *patterns: str) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def place(asset: str, path: Path, **values: object) -> Path:
    """A text from assets/, with ${names} filled in. A script is made executable."""
    text = Template((ASSETS / asset).read_text("utf-8")).safe_substitute(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="\r\n" if path.suffix == ".cmd" else "\n")
    path.chmod(0o755 if text.startswith("#!") else 0o644)
    return path


def programs_of(environment: Path) -> Path:
    return environment / ("Scripts" if sys.platform == "win32" else "bin")


@cache
def tool_python() -> Path:
    """An environment with the pinned pip and build."""
    python = programs_of(WORK / "tools") / "python"
    run(sys.executable, "-m", "venv", WORK / "tools")
    run(python, "-m", "pip", "install", "--quiet", *pins("tools"))
    return python
