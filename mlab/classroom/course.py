"""The lessons and challenges that ship with mlab. Listing them loads no torch."""

import os
import tomllib
from functools import cache
from importlib.resources import files

from mlab.classroom import lesson_file
from mlab.classroom.lesson import Lesson, Step
from mlab.core.errors import InputError, unknown
from mlab.core.files import PathLike, as_path
from mlab.labs import catalogue


@cache
def challenges() -> dict[str, Step]:
    """By names such as "svm/one-support-vector", in course order."""
    found = {}
    for lab in catalogue():
        if (file := files("mlab.labs") / lab / "challenges.toml").is_file():
            for name, entry in tomllib.loads(file.read_text("utf-8")).items():
                entry["show"] = {"lab": lab} | entry.get("show", {})
                found[f"{lab}/{name}"] = lesson_file.parsed_step(entry)
    return found


@cache
def course() -> dict[str, Lesson]:
    """A file is named by its place and then its lesson, as in 05-svm.toml."""
    found = {}
    for file in sorted((files("mlab.resources") / "course").iterdir(), key=str):
        content = tomllib.loads(file.read_text("utf-8"))
        content["steps"] = [
            challenges()[step["use"]] if "use" in step else step
            for step in content["steps"]
        ]
        name = file.name.removesuffix(".toml").partition("-")[2]
        found[name] = lesson_file.parsed(content)
    return found


def alone(step: Step) -> Lesson:
    return Lesson(step.title, (step,))


def lesson_named(name: PathLike) -> Lesson:
    """A file, or one of mlab's own lessons or challenges."""
    if os.path.lexists(path := as_path(name)) and not path.is_dir():
        return lesson_file.read(path)
    if name in challenges():
        return alone(challenges()[str(name)])
    if name in course():
        return course()[str(name)]
    raise InputError(f"There is no such file. {unknown('lesson', str(name), course())}")
