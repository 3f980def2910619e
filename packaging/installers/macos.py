"""mlab.app, in a disk image. Only its last two steps need a Mac."""

import plistlib
import shutil
from pathlib import Path
from typing import Any

from installers.payload import MACOS, payload
from installers.tools import ASSETS, DIST, VERSION, WORK, fresh, place, run

IMAGE = DIST / f"mlab-{VERSION}-macos-arm64.dmg"
_KINDS = {"mlab": "mlab run", "mlesson": "mlab lesson"}


def _about() -> dict[str, Any]:
    return {
        "CFBundleName": "mlab",
        "CFBundleIdentifier": "org.mlab-studio.mlab",
        "CFBundleExecutable": "mlab",
        "CFBundleIconFile": "mlab.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleVersion": VERSION,
        "CFBundleShortVersionString": VERSION,
        "LSMinimumSystemVersion": "14.0",
        "LSArchitecturePriority": ["arm64"],  # or a script would ask for Rosetta
        "NSHighResolutionCapable": True,
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": name,
                "CFBundleTypeExtensions": [suffix],
                "CFBundleTypeIconFile": "mlab.icns",
                "CFBundleTypeRole": "Editor",
            }
            for suffix, name in _KINDS.items()
        ],
    }


def application(folder: Path) -> Path:
    contents = folder / "mlab.app" / "Contents"
    shutil.copytree(payload(MACOS, False), contents / "Resources", symlinks=True)
    shutil.copy(ASSETS / "mlab.icns", contents / "Resources")
    place("mlab.sh", contents / "MacOS" / "mlab", inside="/../Resources")
    (contents / "Info.plist").write_bytes(plistlib.dumps(_about()))
    return contents.parent


def disk_image(gpu: bool) -> None:
    app = application(folder := fresh(WORK / "dmg"))
    (folder / "Applications").symlink_to("/Applications")
    # Apple silicon runs no unsigned code. This signature names nobody.
    run("codesign", "--force", "--deep", "--sign", "-", app)
    run(
        "hdiutil",
        "create",
        "-ov",
        "-volname",
        "mlab",
        "-format",
        "ULMO",
        "-srcfolder",
        folder,
        IMAGE,
    )
