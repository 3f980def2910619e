"""The `mlab` command. Heavy imports wait until a command needs them."""

import argparse
import io
import json
import math
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NoReturn

import mlab
from mlab.core.errors import InputError

if TYPE_CHECKING:
    from mlab.api import Run

COMMANDS = ("list", "run", "doctor")
_LISTED = 12  # the most numbers that the plain report prints for one result


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mlab",
        usage="mlab [LAB]\n       mlab {list,run,doctor} ...",
        description="A visual lab for machine learning. Alone, or with a lab's id, "
        "it opens the window.",
    )
    parser.add_argument("--version", action="version", version=mlab.__version__)
    commands = parser.add_subparsers(prog="mlab", title="commands")

    listing = commands.add_parser("list", help="labs, with parameters and scenes")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(command=_list)

    run = commands.add_parser("run", help="run a lab without a window")
    add = run.add_argument
    add("lab", help="a lab's id, from `mlab list`")
    add("--scene", metavar="NAME", help="start from this scene")
    add("--data", metavar="NAME", help="built-in data, such as moons or penguins")
    add("--count", type=int, metavar="N", help="how many points to generate")
    add("--noise", type=float, help="how much noise to add to them")
    add("--classes", type=int, metavar="N", help="how many classes to generate")
    for role in ("x", "y", "label"):
        add(
            f"--{role}",
            metavar="COL",
            help=f"a table's {role} column: a name or an index",
        )
    add("--standardize", action="store_true", help="rescale to mean 0 and spread 1")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter")
    add("--steps", type=int, metavar="N", help="take this many steps; default: finish")
    add("--seed", type=int, default=0, metavar="N")
    add("--device", default="auto", metavar="auto|cpu|cuda|mps")
    add("--json", action="store_true", help="print JSON")
    run.set_defaults(command=_run)

    doctor = commands.add_parser("doctor", help="check versions, device and display")
    doctor.set_defaults(command=_doctor)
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
            options.command(options)
            sys.stdout.flush()
    except InputError as error:
        print("mlab:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _open_window(words: list[str]) -> None:
    from mlab.desktop import display_fault
    from mlab.labs import lab_info

    lab = lab_info(words[0]).id if words else None
    if words[1:]:
        raise InputError(f"The window takes no options. Did you mean `mlab run {lab}`?")
    if fault := display_fault():  # before Qt is imported, which needs the libraries
        raise InputError(fault)
    mlab.show(lab)


def _doctor(options: argparse.Namespace) -> None:
    from mlab.doctor import report

    print(report())


def strict(value: Any) -> Any:
    """`value` as strict JSON: infinity is "inf", and an undefined number is null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: strict(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [strict(part) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def _list(options: argparse.Namespace) -> None:
    from mlab.core.params import specs
    from mlab.labs import catalogue

    if options.json:
        labs = [
            {
                "id": info.id,
                "title": info.title,
                "params": {
                    name: {"default": getattr(info.params, name)} | spec.limits()
                    for name, spec in specs(info.params).items()
                },
                "scenes": list(info.scenes),
            }
            for info in catalogue().values()
        ]
        print(json.dumps(strict(labs), allow_nan=False))
        return
    for info in catalogue().values():
        limit = f" (up to {info.max_points:,} points)" * bool(info.max_points)
        print(f"{info.id}: {info.title}{limit}")
        print(f"  scenes: {', '.join(info.scenes)}")
        for name, spec in specs(info.params).items():
            default = json.dumps(getattr(info.params, name)).strip('"')
            print(f"  {f'{name}={default}':22} {spec.wanted}. {spec.help}")
        print()


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, not {text!r}.")
    spelt = value.strip().lower() if value.strip() in ("True", "False") else value
    for read in (json.loads, float):
        try:
            return name.strip(), read(spelt)
        except (ValueError, RecursionError):
            continue
    return name.strip(), value.strip()


def _build(options: argparse.Namespace) -> "Run":
    from mlab.core.params import updated
    from mlab.labs import lab_info

    params = dict(map(_setting, options.set))
    if options.standardize:
        params["standardize"] = True
    updated(lab_info(options.lab).params(), params)  # or `--set seed=1` would clash
    columns = {role: getattr(options, role) for role in ("x", "y", "label")}
    shape = {name: getattr(options, name) for name in ("count", "noise", "classes")}
    data = options.data
    if any(value is not None for value in shape.values()):
        if data is None:
            raise InputError("--count, --noise and --classes need --data.")
        data = mlab.dataset(data, seed=options.seed, **shape)
    return mlab.Run(
        options.lab,
        data,
        scene=options.scene,
        seed=options.seed,
        device=options.device,
        **columns,
        **params,
    )


def _run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    run, steps = _build(options), options.steps
    if (source := run.data.source) and source.label:
        left_out = f"; {source.dropped} rows with missing values left out"
        print(
            f"Using x={source.x}, y={source.y}, label={source.label}"
            + left_out * bool(source.dropped),
            file=sys.stderr,
        )
    with tqdm(total=steps or run.budget, delay=0.5, leave=False, disable=None) as bar:
        while True:
            if steps is None:
                done = run.finish(seconds=0.1).finished
            else:
                run.step(steps - run.iteration, seconds=0.1)
                done = run.ended or run.iteration == steps
            bar.update(run.iteration - bar.n)
            if done:
                break
    if options.json:
        names = ("status", "message", "iteration", "device", "params", "results")
        report = {"lab": run.info.id} | {name: getattr(run, name) for name in names}
        report["checks"] = [asdict(check) for check in run.checks]
        print(json.dumps(strict(report), allow_nan=False))
    else:
        _print_report(run)


def _brief(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_brief(part)}" for name, part in value.items())
    if getattr(value, "size", 1) > _LISTED:
        return f"{' x '.join(map(str, value.shape))} numbers"
    if isinstance(value := strict(value), list):
        return f"[{', '.join(map(_brief, value))}]"
    return (
        "undefined"
        if value is None
        else f"{value:.7g}"
        if isinstance(value, float)
        else str(value)
    )


def _print_report(run: "Run") -> None:
    print(
        f"{run.info.id}: {run.status} at iteration {run.iteration:,}, on {run.device}"
    )
    print(run.message, end="\n\n")
    for name, value in run.results.items():
        print(f"  {name:18}{_brief(value)}")
    print()
    for check in run.checks:
        print(f"  {check.state:18}{check.name}. {' '.join(check.detail.split())}")
