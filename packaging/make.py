"""Build an artefact into dist/, or prove one. docs/releasing.md says what each needs.

python3.11 packaging/make.py wheel|deb|archive|windows|macos... [--gpu]
python3.11 packaging/make.py check [wheel|deb|archive|windows|macos]... [--gpu]
python packaging/make.py quick    the wheel, self-tested on this Python's libraries
"""

import argparse
import hashlib
import subprocess
import sys

from installers import linux, macos, python, windows
from installers.tools import DIST
from proofs import PROOFS, portable

BUILDS = {
    "wheel": lambda gpu: python.wheel_and_sdist(),
    "deb": linux.deb,
    "archive": linux.archive,
    "windows": windows.installer,
    "macos": macos.disk_image,
}


def write_checksums() -> None:
    lines = []
    for path in sorted(DIST.glob("mlab*")):
        with path.open("rb") as file:
            lines.append(
                f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"
            )
        print(f"{path.stat().st_size / 1e6:7,.0f} MB  {path.name}")
    (DIST / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="+", choices=["check", "quick", *BUILDS])
    parser.add_argument("--gpu", action="store_true", help="the edition with CUDA")
    options = parser.parse_args()
    names = [name for name in options.names if name != "check"]
    if options.gpu and "macos" in names:
        parser.error("the Mac build uses its GPU as it is")
    DIST.mkdir(exist_ok=True)
    if names == ["quick"]:
        python.wheel_and_sdist()
        portable.wheel_on_these_libraries()
        return
    if "check" in options.names:
        for name in names or [name for name in PROOFS if name != "macos"]:
            PROOFS[name](options.gpu)
            print(f"Proved: {name}")
        return
    for name in names:
        BUILDS[name](options.gpu)
    write_checksums()


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed with code {error.returncode}.")
