"""What Qt needs from the system. Standard library only: the launcher uses it too."""

import ctypes
import os
import re
import shutil
import sys

# Library → its package under apt, dnf and pacman.
LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libxkbcommon-x11.so.0": (
        "libxkbcommon-x11-0",
        "libxkbcommon-x11",
        "libxkbcommon-x11",
    ),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": (
        "libxcb-render-util0",
        "xcb-util-renderutil",
        "xcb-util-renderutil",
    ),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb"),
}
_X11_ONLY = re.compile("xcb|x11")
_INSTALLERS = (
    ("apt-get", "install", "-y", "--no-install-recommends"),
    ("dnf", "install", "-y"),
    ("pacman", "-S", "--needed", "--noconfirm"),
)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_libraries() -> list[str]:
    if sys.platform != "linux":
        return []
    return [library for library in LIBRARIES if not _loads(library)]


def install_command(libraries: list[str]) -> list[str] | None:
    for column, command in enumerate(_INSTALLERS):
        if shutil.which(command[0]):
            return [*command, *sorted({LIBRARIES[name][column] for name in libraries})]
    return None


def drawing_fault() -> str | None:
    """Why Qt cannot paint even off screen, for which it needs nothing of X11."""
    return _lack([name for name in missing_libraries() if not _X11_ONLY.search(name)])


def library_fault() -> str | None:
    return _lack(missing_libraries())


def _lack(missing: list[str]) -> str | None:
    if not missing:
        return None
    if command := install_command(missing):
        return f"Qt lacks system libraries. Install them with: sudo {' '.join(command)}"
    return f"Qt lacks system libraries. Install: {', '.join(missing)}"


def display_fault() -> str | None:
    """Why no window can open. Qt itself would abort the process instead."""
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM"):
        return None
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "There is no display. Start mlab from a desktop; `mlab run` needs none."
    return library_fault()
