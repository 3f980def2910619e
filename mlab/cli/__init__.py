"""The `mlab` command. Heavy imports wait until a command needs them."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

import mlab
from mlab.core.errors import InputError
from mlab.core.words import printable
from mlab.export import SUFFIXES

COMMANDS = ("list", "run", "inspect", "grade", "download", "doctor", "self-test")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d{1,9})[x×X](\d{1,9})", text)):
        raise argparse.ArgumentTypeError(f"write it as 1920x1080, not {text!r}")
    return int(sides[1]), int(sides[2])


def _add_reading_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--decimal", choices=(".", ","), metavar=".|,", help="the decimal mark")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mlab",
        usage="mlab [LAB | FILE]\n       mlab COMMAND ...",
        description="A visual lab for machine learning. Alone, or with a lab's id or "
        "a file, it opens the window.",
    )
    parser.add_argument("--version", action="version", version=mlab.__version__)
    commands = parser.add_subparsers(prog="mlab", title="commands")

    listing = commands.add_parser("list", help="labs, with parameters and scenes")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(command=_list)

    run = commands.add_parser("run", help="run a lab without a window")
    add = run.add_argument
    add("lab", help="a lab's id, from `mlab list`, or a .mlab file")
    add("--scene", metavar="NAME", help="start from this scene")
    add(
        "--data",
        metavar="NAME|FILE",
        help="built-in data such as moons, a table, a picture or a text",
    )
    add("--count", type=int, metavar="N", help="how many points to generate")
    add("--noise", type=float, help="how much noise to add to them")
    add("--classes", type=int, metavar="N", help="how many classes to generate")
    for role in ("x", "y", "label"):
        add(
            f"--{role}",
            metavar="COL",
            help=f"a table's {role} column: a name or an index",
        )
    add("--sample", type=int, metavar="N", help="take a stratified sample of its rows")
    _add_reading_options(run)
    add("--standardize", action="store_true", help="rescale to mean 0 and spread 1")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter")
    add("--steps", type=int, metavar="N", help="take this many steps; default: finish")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--device", metavar="auto|cpu|cuda|mps")
    add("--json", action="store_true", help="print JSON")
    add(
        "--out",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write one of {' '.join(SUFFIXES)}",
    )
    add("--size", type=_size, metavar="WxH", help="of pictures, in pixels")
    add("--theme", choices=("light", "dark"), help="of pictures")
    add("--no-plots", action="store_true", help="leave the side plots out of pictures")
    run.set_defaults(command=_run)

    inspect = commands.add_parser("inspect", help="show how a table is read")
    inspect.add_argument("file")
    _add_reading_options(inspect)
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.set_defaults(command=_inspect)

    grade = commands.add_parser("grade", help="judge handed-in runs by a lesson")
    add = grade.add_argument
    add("lesson", help="a .mlesson file, or the name of one of mlab's own lessons")
    add("folder", help="of .mlab files; folders inside it are read too")
    add("--out", metavar="FILE.csv", help="write the table here instead of printing it")
    add(
        "--time-limit", type=float, metavar="SECONDS", help="for each file; default: 30"
    )
    grade.set_defaults(command=_grade)

    download = commands.add_parser("download", help="get or list pretrained models")
    download.add_argument("models", nargs="*", metavar="MODEL", help="such as gpt2")
    download.add_argument("--yes", action="store_true", help="do not ask first")
    download.set_defaults(command=_download)

    doctor = commands.add_parser("doctor", help="check versions, device and display")
    doctor.set_defaults(command=_doctor)

    test = commands.add_parser("self-test", help="try every lab off screen")
    test.set_defaults(command=_self_test)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):  # a pipe's encoding may lack σ or ≤
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if not words or not (words[0] in COMMANDS or words[0].startswith("-")):
            _open_window(words)
        else:
            options = _parser().parse_args(words)
            failed = options.command(options)
            sys.stdout.flush()
            return 1 if failed else 0
    except InputError as error:
        print("mlab:", printable(str(error)), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _open_window(words: list[str]) -> None:
    from mlab.desktop import display_fault
    from mlab.labs import lab_or_file

    opening = lab_or_file(words[0]) if words else None
    if words[1:]:
        raise InputError("The window takes no options. Did you mean `mlab run`?")
    if fault := display_fault():  # before Qt is imported, which needs the libraries
        raise InputError(fault)
    mlab.show(opening)


def _doctor(options: argparse.Namespace) -> None:
    from mlab.doctor import report

    print(report())


def _download(options: argparse.Namespace) -> None:
    from mlab.cli.download import download

    download(options)


def _grade(options: argparse.Namespace) -> None:
    from mlab.cli.grade import grade

    grade(options)


def _self_test(options: argparse.Namespace) -> bool:
    from mlab.desktop import drawing_fault

    if fault := drawing_fault():
        raise InputError(fault)
    from mlab.ui.self_test import self_test

    return not self_test()


def _list(options: argparse.Namespace) -> None:
    from mlab.cli.reports import list_labs

    list_labs(options.json)


def _inspect(options: argparse.Namespace) -> None:
    from mlab.cli.reports import inspect

    inspect(options)


def _run(options: argparse.Namespace) -> None:
    from mlab.cli.run import run

    run(options)
