"""Each artefact in dist/, installed and used as its user would."""

from collections.abc import Callable

from proofs import debian, portable, wine

PROOFS: dict[str, Callable[[bool], None]] = {
    "wheel": portable.wheel,
    "deb": debian.deb,
    "archive": portable.archive,
    "windows": wine.installer,
    "macos": portable.disk_image,
}
