"""k nearest neighbours: nothing is trained, and the data is the model."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlab.core.device import Device
from mlab.core.lab import Ending, Moment
from mlab.core.points import Points, Scaling
from mlab.core.view import View
from mlab.labs.knn.params import Params
from mlab.ml.neighbours import Neighbours, average, chunks, vote
from mlab.ml.regions import vote_field

NORMS = {"l1": 1, "l2": 2, "linf": math.inf}
CURVE_REACH = 30  # the error is plotted for every k up to this


@dataclass
class State:
    data: Points
    scaling: Scaling
    near: Neighbours
    k: int  # at most the number of points

    def answer(self, rows: np.ndarray) -> np.ndarray:
        """What the neighbours in each row say."""
        said = self.data.y[rows]  # (m, k)
        if self.data.regression:
            return average(said)
        return vote(said, len(self.data.classes))

    def predict(self, z: np.ndarray) -> np.ndarray:
        if self.k == len(self.data):  # everyone votes, wherever z is
            return self.answer(np.arange(self.k)[None]).repeat(len(z))
        answers = []
        for queries in chunks(z, self.k):
            rows = self.near.nearest(queries, self.k)  # (m, k)
            answers.append(self.answer(rows))
        return np.concatenate(answers)

    def errors(self, ks: list[int]) -> np.ndarray:
        """(2, len(ks)): training and leave-one-out error, as a
        share of the points, or as a mean square in regression."""
        n, y = len(self.data), self.data.y
        total = np.zeros((2, len(ks)))
        for own in chunks(np.arange(n), max(ks) + 1):
            rows = self.near.nearest(self.near.x[own], min(max(ks) + 1, n))
            # Drop each point from its own list, or else the farthest.
            others = rows != own[:, None]
            others[others.all(axis=1), -1] = False
            without = rows[others].reshape(len(own), -1)
            for which, lists in enumerate((rows, without)[: min(n, 2)]):
                for column, k in enumerate(ks):
                    miss = self.answer(lists[:, :k]) - y[own]
                    loss = miss**2 if self.data.regression else miss != 0
                    total[which, column] += loss.sum()
        total[min(n, 2) :] = math.nan  # one point has no others
        return total / n

    @cached_property
    def error(self) -> np.ndarray:
        return self.errors([self.k])[:, 0]


Now = Moment[State, Params]


def model_scaling(data: Points, p: Params) -> Scaling:
    scaling = data.scaling(p.standardize)
    if data.inputs == 1:
        return scaling
    # Centred first, or stretching would magnify the rounding of a large offset.
    stretched = p.stretch != 1 and len(data)
    shift = data.x.mean(axis=0) if stretched else scaling.shift
    return Scaling(shift, scaling.scale / (p.stretch, 1))


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    scaling, k = model_scaling(data, p), min(p.k, len(data))
    most = max(k, CURVE_REACH) + 1
    near = Neighbours(scaling.forward(data.x), NORMS[p.metric], most)
    return State(data, scaling, near, k)


def query(data: Points, p: Params) -> np.ndarray:
    """Where the query is: by default, the middle of the data."""
    middle = (data.x.min(axis=0) + data.x.max(axis=0)) / 2
    return middle if p.query is None else np.array(p.query[: data.inputs])


def poll(s: State, p: Params) -> np.ndarray:
    """The rows of the query's neighbours, nearest first."""
    return s.near.nearest(s.scaling.forward(query(s.data, p))[None], s.k)[0]


def ending(s: State, data: Points, p: Params) -> Ending:
    """There is nothing to wait for. The sentence is about the query instead."""
    return Ending("converged")


RESULTS = ("accuracy", "leave_one_out", "k")


def results(m: Now) -> dict[str, Any]:
    training, left_out = (None if math.isnan(e) else e for e in m.state.error.tolist())
    if m.data.regression:
        return {"mse": training, "leave_one_out": left_out, "k": m.state.k}
    accuracy, held_out = (None if e is None else 1 - e for e in (training, left_out))
    return {"accuracy": accuracy, "leave_one_out": held_out, "k": m.state.k}


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    answers = m.state.predict(m.state.scaling.forward(x))
    return answers if m.data.regression else m.data.labels(answers)


def field(m: Now, view: View) -> np.ndarray:
    s = m.state
    if m.data.inputs == 1 or s.k == len(m.data):
        row = s.predict(s.scaling.forward(view.xs[:, None]))
        return np.tile(row, (view.height, 1))
    axes = s.scaling.axes(view.xs, view.ys)
    return vote_field(s.near, m.data.y, s.k, axes, m.device).astype(int)
