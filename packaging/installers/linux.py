"""The .deb and the portable archive."""

import runpy
import shutil
from pathlib import Path

from installers.payload import GLIBC, LINUX, payload
from installers.tools import DIST, ROOT, VERSION, WORK, fresh, place, run


def deb_file(gpu: bool) -> Path:
    return DIST / f"mlab{'-gpu' * gpu}_{VERSION}_amd64.deb"


def archive_file(gpu: bool) -> Path:
    """xz is on every system, but would take an hour over CUDA."""
    return (
        DIST / f"mlab{'-gpu' * gpu}-{VERSION}-linux-x86_64.tar.{'zst' if gpu else 'xz'}"
    )


def _linked(gpu: bool, target: Path) -> None:
    """The payload and its launcher, without copying gigabytes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    run("cp", "--archive", "--link", payload(LINUX, gpu), target)
    place("mlab.sh", target / "mlab", inside="")
    run("chmod", "-R", "u+w,go-w,a+rX", target)


def deb(gpu: bool) -> None:
    root = fresh(WORK / "deb")
    _linked(gpu, root / "opt" / "mlab")
    (root / "usr" / "bin").mkdir(parents=True)
    (root / "usr" / "bin" / "mlab").symlink_to("/opt/mlab/mlab")
    share, name = root / "usr" / "share", "mlab" + "-gpu" * gpu
    place("mlab.desktop", share / "applications" / "mlab.desktop")
    place("mlab.xml", share / "mime" / "packages" / "mlab.xml")
    (icons := share / "icons" / "hicolor" / "scalable" / "apps").mkdir(parents=True)
    shutil.copy(ROOT / "resources" / "icon.svg", icons / "mlab.svg")
    (papers := share / "doc" / name).mkdir(parents=True)
    others = "\nAll else in this package: see /opt/mlab/licences/README.txt\n"
    (papers / "copyright").write_text((ROOT / "LICENSE").read_text() + others)
    libraries = runpy.run_path(str(ROOT / "mlab" / "desktop.py"))["LIBRARIES"].values()
    size = sum(path.lstat().st_size for path in root.rglob("*"))
    place(
        "control",
        root / "DEBIAN" / "control",
        name=name,
        other="mlab" + "-gpu" * (not gpu),
        version=VERSION,
        kilobytes=size // 1024,
        glibc=GLIBC,
        libraries=", ".join(sorted({packages[0] for packages in libraries})),
        edition="NVIDIA GPUs, and works without one" if gpu else "the CPU",
    )
    run("chmod", "-R", "go-w,a+rX", root / "usr", root / "DEBIAN")
    packing = "-Zzstd", f"-z{6 if gpu else 15}"
    run("dpkg-deb", "--root-owner-group", *packing, "--build", root, deb_file(gpu))
    shutil.rmtree(root)


def archive(gpu: bool) -> None:
    root = fresh(WORK / "archive")
    _linked(gpu, root / (name := f"mlab{'-gpu' * gpu}-{VERSION}"))
    packing = f"--use-compress-program={'zstd -6' if gpu else 'xz -3'} -T0"
    anonymous = "--sort=name", "--owner=0", "--group=0", "--numeric-owner"
    run("tar", packing, *anonymous, "-cf", archive_file(gpu), "-C", root, name)
    shutil.rmtree(root)
