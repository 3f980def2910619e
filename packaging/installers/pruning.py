"""What mlab never loads, and so no installer carries."""

import re
from pathlib import Path

from installers.tools import remove

_OF_PYTHON = (
    *("conda-meta", "include", "libs", "share", "man", "compiler_compat", "Scripts"),
    *("Tools", "*-conda*", "Library/include", "Library/lib", "Library/share"),
    *("lib/pkgconfig", "lib/cmake", "lib/*.a", "**/*.pdb", "Library/bin/*.exe"),
)
_OF_LIBRARY = (
    *("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "lib2to3", "config-*"),
    *(f"lib-dynload/{name}*" for name in ("_test", "_tkinter", "readline", "_curses")),
)
_OF_WHEELS = (
    *(
        "bin",
        "*.dist-info/direct_url.json",
        "*.dist-info/RECORD",
        "*.dist-info/licenses",
    ),
    *(f"{name}/**/tests" for name in ("numpy", "scipy", "pandas", "sympy", "networkx")),
    *(
        "torch/include",
        "torch/share",
        "torch/test",
        "torch/lib/*.lib",
        "torch/lib/*test*",
    ),
    *("nvidia/**/include", "nvidia/**/*.a", "pyqtgraph/examples", "PySide6/**/*.pyi"),
)
# Qt's own names for the parts that stay. pyqtgraph imports OpenGL's, but never uses it.
_QT = "Core Gui Widgets Svg OpenGL OpenGLWidgets Test DBus XcbQpa WaylandClient"
_QT_PLUGINS = (
    "iconengines imageformats platforminputcontexts platforms platformthemes styles "
    "wayland-decoration-client wayland-shell-integration"
)
_QT_TOOLS = (
    *("assistant*", "designer*", "linguist*", "lrelease*", "lupdate*", "qml*", "*.exe"),
    *(
        "svgtoqml*",
        "*.app",
        "doc",
        "glue",
        "include",
        "scripts",
        "typesystems",
        "*.lib",
    ),
    *("metatypes", "translations", "libexec", "opengl32sw.dll", "*pyside6qml*"),
)


def prune(home: Path, site: Path) -> None:
    remove(home, *_OF_PYTHON)
    remove(site.parent, *_OF_LIBRARY)
    remove(site, *_OF_WHEELS)
    _keep_only(home / "bin", "python3.11")
    _keep_only(site / "torch" / "bin", "torch_shm_manager")
    qt = site / "PySide6"
    for folder in qt, qt / "Qt", qt / "Qt" / "lib":  # Windows has all in the first
        remove(folder, *_QT_TOOLS)
        _keep_only(folder / "plugins", *_QT_PLUGINS.split())
        for path in list(folder.glob("*Qt*.*")):
            part = re.match(r"(?:lib)?Qt6?(\w+)\.", path.name)
            if part and part[1] not in _QT.split():
                remove(folder, path.name)
    unused = (
        "pdf",
        "eglfs",
        "linuxfb",
        "minimalegl",
        "vkkhrdisplay",
        "vnc",
        "virtualkeyboard",
    )
    remove(qt, *(f"**/plugins/*/*q*{name}*" for name in unused))


def _keep_only(folder: Path, *names: str) -> None:
    remove(folder, *(path.name for path in folder.glob("*") if path.name not in names))
