"""The wheel and the sdist."""

import subprocess
from functools import cache
from pathlib import Path

from installers.tools import DIST, ROOT, VERSION, remove, run, tool_python

WHEEL = DIST / f"mlab_studio-{VERSION}-py3-none-any.whl"


@cache
def wheel_and_sdist() -> Path:
    """The wheel is made from the sdist, which proves that the sdist is whole."""
    remove(
        ROOT, "*.egg-info/SOURCES.txt"
    )  # it would bring back files of earlier builds
    build = tool_python(), "-m", "build", "--no-isolation"
    run(*build, "--outdir", DIST, ROOT, cwd=DIST, stdout=subprocess.DEVNULL)
    return WHEEL
