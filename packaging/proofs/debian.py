"""The .deb, in a minimal Debian that has no Python. This needs root."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from installers.linux import deb_file
from installers.tools import VERSION, run

from proofs.common import built, elsewhere, expect

_APT = "apt-get", "--yes", "--quiet=2", "--no-install-recommends", "-o=Dpkg::Use-Pty=0"
_MOUNT = 'mount -t proc proc "$0/proc" && mount --rbind /sys "$0/sys"'
_ENTER = _MOUNT + ' && exec chroot "$0" "$@"'
_SECONDS_TO_WINDOW = 2


class System:
    def __init__(self, root: Path) -> None:
        self.root = root
        run("debootstrap", "--variant=minbase", "bookworm", root, capture_output=True)

    def command(
        self, *words: object, user: str = "root", display: str = ""
    ) -> list[str]:
        """Its mounts are its own, and go when it ends."""
        home = "/root" if user == "root" else f"/home/{user}"
        settings = f"HOME={home}", f"DISPLAY={display}", "PATH=/usr/sbin:/usr/bin"
        become = "setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"
        clean = "env", "-i", "-C", home, "DEBIAN_FRONTEND=noninteractive", *settings
        enter = "unshare", "--mount", "sh", "-c", _ENTER, self.root
        return [*map(str, (*enter, *become, *clean, *words))]

    def do(self, *words: object, user: str = "root") -> str:
        return run(
            *self.command(*words, user=user), stdout=subprocess.PIPE, text=True
        ).stdout

    def install(self, package: Path) -> None:
        shutil.copy(package, self.root / "tmp" / "package.deb")
        self.do(*_APT, "install", "/tmp/package.deb")
        (self.root / "tmp" / "package.deb").unlink()

    def files(self, *folders: str) -> set[Path]:
        return {path for name in folders for path in (self.root / name).rglob("*")}


@contextmanager
def _screen() -> Iterator[str]:
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-ac",
        "-noreset",
        "-screen",
        "0",
        "1440x900x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _points_after_a_click(system: System, display: str) -> int:
    """Open k-NN, click on the canvas, quit, and count the autosaved points."""
    there = {"env": os.environ | {"DISPLAY": display}, "capture_output": True}
    began = time.monotonic()
    with subprocess.Popen(
        system.command("mlab", "knn", user="student", display=display)
    ) as app:
        try:
            search = ["xdotool", "search", "--onlyvisible", "--name", "mlab$"]
            while not (found := subprocess.run(search, **there).stdout):  # type: ignore[call-overload]
                expect(
                    app.poll() is None and time.monotonic() - began < 30, "no window."
                )
                time.sleep(0.02)
            seconds, window = time.monotonic() - began, int(found.split()[0])
            print(f"The window appeared after {seconds:.2f} s.")
            expect(seconds <= _SECONDS_TO_WINDOW, "that is too slow.")
            time.sleep(12)
            place = 300 + int(time.monotonic()) % 20 * 20, 200
            run("xdotool", "mousemove", "--window", window, *place, "click", 1, **there)
            run("xdotool", "windowfocus", window, "sleep", 1, "key", "ctrl+q", **there)
            expect(app.wait(30) == 0, "it did not quit cleanly.")
        finally:
            app.kill()
    (saved,) = system.root.glob("home/student/.local/share/mlab/autosave/knn.*.mlab")
    return _points(system, f"/{saved.relative_to(system.root)}")


def _points(system: System, what: str) -> int:
    system.do("mlab", "run", what, "--out", "points.csv", user="student")
    return len(system.do("cat", "points.csv", user="student").splitlines()) - 1


def _newer(package: Path, folder: Path) -> Path:
    """The same files under a later version."""
    run("dpkg-deb", "--control", package, folder / "control")
    control = folder / "control" / "control"
    later = control.read_text().replace(f"Version: {VERSION}", f"Version: {VERSION}.1")
    control.write_text(later)
    run("tar", "--zstd", "-cf", folder / "control.tar.zst", "-C", control.parent, ".")
    newer = Path(shutil.copy(package, folder / "newer.deb"))
    run("ar", "r", newer, folder / "control.tar.zst")
    return newer


def deb(gpu: bool) -> None:
    expect(os.geteuid() == 0, "only root can make a minimal Debian.")
    package, name = built(deb_file(gpu), gpu), "mlab" + "-gpu" * gpu
    with elsewhere() as folder, _screen() as display:
        system = System(folder / "root")
        system.do("useradd", "--create-home", "student")
        system.install(package)
        expect(
            not [*system.root.glob("usr/bin/python*")], "it brought a system Python."
        )
        run(
            "desktop-file-validate", system.root / "usr/share/applications/mlab.desktop"
        )
        run(*system.command("mlab", "self-test", user="student"))
        given = _points(system, "knn")
        expect(
            _points_after_a_click(system, display) == given + 1, "the click was lost."
        )

        system.install(_newer(package, folder))
        version = system.do("dpkg-query", "--show", "--showformat=${Version}", name)
        expect(version == f"{VERSION}.1", "it was not upgraded.")
        expect(
            _points_after_a_click(system, display) == given + 2,
            "earlier work was lost.",
        )

        system.do("mlab", "run", "svm")  # root could leave files behind in /opt
        own = system.files("home")
        system.do(*_APT, "remove", name)
        left = [p for p in system.files("opt", "usr", "etc") if "mlab" in p.name]
        expect(not left, f"removing it left {left[:3]}.")
        expect(system.files("home") == own, "the user's own files changed.")
