"""The Windows installer: under wine, or on Windows itself."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from installers.tools import run
from installers.windows import installer_file

from proofs.common import built, elsewhere, expect

# What wine 8 needs to run numpy, torch and Qt. Windows needs none of it.
_WINE = {
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
    "KMP_AFFINITY": "disabled",
    "WINEQT_QPA_PLATFORM": "offscreen",
    "WINEDEBUG": "-all",
    "LC_ALL": "C.UTF-8",
}
_ICU = "icu=78.3"
_SYSTEM = "drive_c/windows/system32"
_CLASSES = r"HKCU\Software\Classes"
_LISTING = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\mlab"


class Windows:
    def __init__(self, folder: Path) -> None:
        self.real, self._prefix = sys.platform == "win32", folder / "wine"
        self._env = dict(os.environ)
        if self.real:
            self.user = Path.home()
        else:
            self._env |= _WINE | {"WINEPREFIX": str(self._prefix)}
            self.do("winecfg", "-v", "win10")
            self.user = next(
                p for p in self._prefix.glob("drive_c/users/*") if p.name != "Public"
            )

    def do(self, *words: object) -> subprocess.CompletedProcess[str]:
        """Under wine, Python can write to a pipe and not to a file."""
        command = ["wine"] * (not self.real) + [*map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            command,
            env=self._env,
            input="",
            text=True,
            errors="replace",
            **pipes,  # type: ignore[call-overload]
        )

    def key(self, name: str) -> str:
        asked = self.do("reg", "query", name, "/s")
        return "" if asked.returncode else asked.stdout

    def lend_libraries(self, qt: Path) -> None:
        """Qt and Rust each need a library that Windows 10 has, and wine 8 lacks."""
        icu = self._prefix.with_name("icu")
        create = (
            "micromamba",
            "create",
            "--yes",
            "--quiet",
            "--no-deps",
            "--platform=win-64",
        )
        run(
            *create,
            "--override-channels",
            "--channel=conda-forge",
            "--prefix",
            icu,
            _ICU,
        )
        version = re.findall(r"\d+", _ICU)[0]
        for library in (icu / "Library" / "bin").glob(f"icu*{version}.dll"):
            shutil.copy(library, self._prefix / _SYSTEM)
        dump = run(
            "x86_64-w64-mingw32-objdump", "-p", qt, capture_output=True, text=True
        )
        imported = dump.stdout.partition("DLL Name: icuuc.dll")[2].partition(
            "DLL Name"
        )[0]
        names = re.findall(r"\b(?:u|ucnv|UCNV)_\w+", imported)
        self._forward(
            "icuuc", {name: f"icuuc{version}.{name}_{version}" for name in names}
        )
        self._forward("bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})

    def _forward(self, library: str, targets: dict[str, str]) -> None:
        """A DLL whose every function is another's."""
        recipe = self._prefix / f"{library}.def"
        lines = (f"{name} = {target}" for name, target in targets.items())
        recipe.write_text("\n".join([f"LIBRARY {library}", "EXPORTS", *lines, ""]))
        link = "x86_64-w64-mingw32-ld", "--shared", "--entry=0", recipe
        run(*link, "-o", self._prefix / _SYSTEM / f"{library}.dll")

    def close(self) -> None:
        if not self.real:
            subprocess.run(["wineserver", "--kill"], env=self._env)
            subprocess.run(["wineserver", "--wait"], env=self._env)


def installer(gpu: bool) -> None:
    setup = built(installer_file(gpu), gpu)
    with elsewhere() as folder:
        windows = Windows(folder)
        try:
            _install_and_remove(windows, setup)
        finally:
            windows.close()


def _install_and_remove(windows: Windows, setup: Path) -> None:
    home = windows.user / "AppData/Local/Programs/mlab"
    shortcut = (
        windows.user / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/mlab.lnk"
    )
    expect(not home.exists(), "mlab is installed already, and this would remove it.")
    expect(windows.do(setup, "/S").returncode == 0, "it did not install.")
    (stale := home / "python" / "of an older version.txt").touch()
    (own := home / "my notes.txt").touch()
    expect(windows.do(setup, "/S").returncode == 0, "it did not install over itself.")
    expect(not stale.exists(), "an upgrade leaves old files.")
    expect(b"pythonw.exe" in shortcut.read_bytes(), "the Start menu opens a console.")
    for suffix in "mlab", "mlesson":
        expect(
            f"mlab.{suffix}" in windows.key(rf"{_CLASSES}\.{suffix}"), "no file type."
        )
        expect(
            "pythonw.exe" in windows.key(rf"{_CLASSES}\mlab.{suffix}"), "no command."
        )
    expect("uninstall.exe" in windows.key(_LISTING), "it is not listed.")

    if not windows.real:
        windows.lend_libraries(home / "python/Lib/site-packages/PySide6/Qt6Core.dll")
    tested = windows.do(
        "cmd", "/c", r"%LOCALAPPDATA%\Programs\mlab\mlab.cmd", "self-test"
    )
    print(tested.stdout, end="")
    expect(
        tested.returncode == 0 and "All is well" in tested.stdout,
        "the self-test failed.",
    )

    windows.do(home / "uninstall.exe", "/S")
    deadline = time.monotonic() + 180  # it goes on in a copy of itself
    while windows.key(_LISTING) and time.monotonic() < deadline:
        time.sleep(1)
    expect(list(home.iterdir()) == [own], "it left its own files, or took the user's.")
    expect(not shortcut.exists(), "it left the Start menu entry.")
    expect(not windows.key(rf"{_CLASSES}\.mlab"), "it left the file type.")
    shutil.rmtree(home)
