"""The main part of an exported script. mlab itself never runs this."""

import json
import sys
from collections import deque
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from mlab.core.edits import Problem
from mlab.core.lab import LastPhase, Moment
from mlab.core.timeline import applied, fitted
from mlab.core.trace import Trace
from mlab.core.words import strict


def stored(prefix: str) -> dict[str, np.ndarray]:
    """Arrays from the .npz file beside this script."""
    with np.load(Path(__file__).with_suffix(".npz")) as arrays:
        names = [name for name in arrays if name.startswith(f"{prefix}/")]
        return {name.removeprefix(f"{prefix}/"): arrays[name] for name in names}


def replay(
    lab: Any, problem: Problem, edits: list[Any], iterations: int, phases: int
) -> dict[str, Any]:
    """Step to `iterations`, making each edit at its own iteration."""
    state, ending = fitted(lab, problem, None)
    iteration = edited_at = 0
    for stop, made in [*edits, (iterations, ())]:
        while iteration < stop and not ending:
            for phase in lab.step(state, problem.data, problem.params):
                if isinstance(phase, LastPhase):
                    break
            ending = lab.ending(state, problem.data, problem.params)
            iteration += 1
        if made:
            problem, iteration, edited_at = applied(made, problem), stop, stop
            state, ending = fitted(lab, problem, state)
    if state is None:
        print(ending and ending.message, file=sys.stderr)
        return dict.fromkeys(lab.result_names)
    if phases:  # the run was paused inside an iteration
        deque(islice(lab.step(state, problem.data, problem.params), phases), 0)
    spent = iteration - edited_at >= lab.budget(state)
    status: Any = ending.status if ending else "stopped" if spent else "running"
    data, params, device = problem.data, problem.params, problem.device
    return Moment(
        state, data, params, iteration, None, status, Trace(), device, lab
    ).results


def report(results: dict[str, Any]) -> None:
    print(json.dumps(strict(results), allow_nan=False))
