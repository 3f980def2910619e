"""The Windows installer. It builds on Linux too."""

from pathlib import Path

from installers.payload import WINDOWS, payload
from installers.tools import ASSETS, DIST, VERSION, place, run


def installer_file(gpu: bool) -> Path:
    return DIST / f"mlab{'-gpu' * gpu}-{VERSION}-windows-x64-setup.exe"


def installer(gpu: bool) -> None:
    folder = payload(WINDOWS, gpu)
    place("mlab.cmd", folder / "mlab.cmd")
    values = {
        "VERSION": VERSION,
        "PAYLOAD": folder,
        "OUT": installer_file(gpu),
        "ICON": ASSETS / "mlab.ico",
        "KILOBYTES": sum(path.stat().st_size for path in folder.rglob("*")) // 1024,
        "SOLID": "" if gpu else "/SOLID",  # a solid block cannot pass 2 GB
    }
    defined = (f"-D{name}={value}" for name, value in values.items())
    run("makensis", "-V2", "-WX", *defined, ASSETS / "mlab.nsi")
