"""The licence of everything in an installer, gathered into one folder."""

import json
import re
import shutil
from importlib.metadata import distributions
from pathlib import Path

from installers.tools import ASSETS, ROOT, place

_NOTICE = re.compile("licen[cs]e|copying|notice|eula|sboms/.*spdx$", re.IGNORECASE)


def gather(home: Path, site: Path, folder: Path) -> None:
    shutil.copytree(ASSETS / "licences", folder / "texts")
    shutil.copy(ROOT / "LICENSE", folder / "mlab.txt")
    shutil.copy(ROOT / "resources" / "CREDITS.md", folder / "data and fonts.md")
    rows = {}
    for record in sorted((home / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text("utf-8"))
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if (name := package["name"]) == "pip":  # it comes with Python, and is dropped
            continue
        rows[name] = package["version"], package["license"]
        _join(sorted(texts.rglob("*")), texts, folder / f"{name}.txt")
    for wheel in distributions(path=[str(site)]):
        about, name = wheel.metadata, wheel.name
        kinds = [c for c in about.get_all("Classifier", []) if c.startswith("License")]
        stated = about["License-Expression"] or "".join(kinds[-1:]).rpartition(":: ")[2]
        rows[name] = wheel.version, stated or (about["License"] or "see its file")[:60]
        named = (f for f in wheel.files or () if _NOTICE.search(str(f)))
        texts_in = [site / f for f in named if f.suffix not in (".py", ".pyi", ".h")]
        _join(texts_in, site, folder / f"{name}.txt")
    table = (
        f"{name:28}{version:16}{kind.splitlines()[0]}"
        for name, (version, kind) in sorted(rows.items(), key=lambda r: r[0].lower())
    )
    qt = rows["PySide6_Essentials"][0]
    place("notices.txt", folder / "README.txt", table="\n".join(table), qt=qt)


def _join(paths: list[Path], base: Path, target: Path) -> None:
    """Into one file, since some of their own paths come near Windows' limit."""
    texts = {
        p.relative_to(base): p.read_text("utf-8", "replace")
        for p in paths
        if p.is_file()
    }
    parts = [f"==== {name.as_posix()}\n\n{text}" for name, text in texts.items()]
    if parts:
        target.write_text("\n\n".join(parts), "utf-8")
