"""`mlab download`."""

import argparse
import sys

from mlab.cli.progress import bar
from mlab.core.errors import InputError
from mlab.data import fetching, models


def download(options: argparse.Namespace) -> None:
    names = list(dict.fromkeys(map(fetching.on_hub, options.models)))
    if not models.has_extra():
        raise InputError(models.NO_EXTRA)
    if missing := [name for name in names if not models.folder_of(name)]:
        _ask(missing, options.yes)
        with bar("Downloading") as progress:
            fetching.download(*missing, progress=progress)
    for name in names or models.HUB:
        place = models.folder_of(name) or "not downloaded"
        print(f"{name:12}{models.download_size([name]):>7}  {place}")


def _ask(names: list[str], agreed: bool) -> None:
    size = f"{models.download_size(names)} from huggingface.co"
    if agreed:
        return
    if not sys.stdin.isatty():
        raise InputError(f"This would download {size}. Add --yes to agree.")
    print(f"Download {size}? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was downloaded.")
