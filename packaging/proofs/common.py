import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_MEGABYTES = 300  # of an installer with the CPU build


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"Not proved: {otherwise}")


def built(artefact: Path, gpu: bool = False) -> Path:
    expect(artefact.is_file(), f"build {artefact.name} first.")
    size = artefact.stat().st_size / 1e6
    expect(gpu or size <= MOST_MEGABYTES, f"{artefact.name} has {size:.0f} MB.")
    return artefact


@contextmanager
def elsewhere() -> Iterator[Path]:
    """A folder outside the checkout, which other users can enter."""
    with TemporaryDirectory(prefix="mlab-proof-") as name:
        Path(name).chmod(0o755)
        yield Path(name)
