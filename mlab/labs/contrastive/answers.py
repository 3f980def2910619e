"""What a run gives to Python, the command line and exported tables."""

from collections import OrderedDict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mlab.core.errors import InputError
from mlab.core.sheet import Columns, data_columns
from mlab.core.view import View
from mlab.labs.contrastive import loss
from mlab.labs.contrastive.algorithm import ByHand, Learner, Now
from mlab.labs.contrastive.measures import contest, embed, input_accuracy, settled
from mlab.ml.rescale import Rescale

RESULTS = (
    *("loss", "floor", "candidates", "cosines", "probabilities", "embeddings"),
    *("probe_accuracy", "input_accuracy"),
)
_NEVER = -1e4  # the logit of a class that the probe was not shown


def results(m: Now) -> dict[str, Any]:
    s = m.state
    c = settled(m).contest if isinstance(s, Learner) else contest(m)
    found = dict.fromkeys(RESULTS) | {
        "loss": c.loss,
        "floor": c.floor,
        "candidates": c.candidates,
        "cosines": c.cosines[c.anchor, c.order],
        "probabilities": c.chances,
        "embeddings": c.u,
    }
    if isinstance(s, Learner):
        found["embeddings"] = settled(m).embeddings
        found["probe_accuracy"] = settled(m).accuracy
        found["input_accuracy"] = input_accuracy(s.inputs, m.params.labels)
    return found


def _learner(m: Now) -> Learner:
    if isinstance(m.state, ByHand):
        raise InputError("Embeddings placed by hand have no network and no probe.")
    return m.state


def embedded(m: Now, x: np.ndarray) -> np.ndarray:
    s = _learner(m)
    return embed(s, s.inputs.read(x))


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    u = embedded(m, x)
    return m.data.labels(settled(m).probe.predict(u))


def field(m: Now, view: View) -> np.ndarray:
    """The cosine with the anchor, or the index of the probe's class."""
    c, shape = contest(m), (view.height, view.width)
    if isinstance(m.state, ByHand):
        u = loss.unit(torch.tensor(view.places)).numpy()
    elif m.state.inputs.images:
        raise InputError("Images do not lie in a plane, so there is no field.")
    else:
        u = embedded(m, view.places)
        if m.params.shade == "probe":
            return settled(m).probe.predict(u).reshape(shape)
    return (u @ c.u[c.anchor]).reshape(shape)


class Encoder(nn.Module):
    """From points in the data's own units, or images, to unit vectors."""

    def __init__(self, s: Learner) -> None:
        super().__init__()
        self.layers, scaling = s.encoder.module(), s.inputs.scaling
        self.rescale = Rescale(scaling.shift, scaling.scale) if scaling else None

    def forward(self, x: Tensor) -> Tensor:
        if self.rescale is None:
            x = nn.functional.avg_pool2d(x, 2).flatten(1)
        else:
            x = self.rescale(nn.functional.pad(x, (0, 2 - x.shape[1])))
        return loss.unit(self.layers(x.to(next(self.parameters()).dtype)))


def model(m: Now) -> nn.Module:
    """Its `encoder` gives embeddings, and its `probe` one logit for each class."""
    encoder, fitted = Encoder(_learner(m)), settled(m).probe
    classes = len(m.data.classes)
    W, b = np.zeros((classes, len(fitted.W))), np.full(classes, _NEVER)
    W[fitted.classes], b[fitted.classes] = fitted.W.T, fitted.b
    probe = nn.Linear(len(fitted.W), classes, device="meta")
    probe.weight, probe.bias = (nn.Parameter(torch.tensor(a).float()) for a in (W, b))
    return nn.Sequential(OrderedDict(encoder=encoder, probe=probe))


def table(m: Now) -> Columns:
    s, c = m.state, contest(m)
    if isinstance(s, ByHand):
        return [
            ("role", ["anchor", "positive", *["negative"] * (c.candidates - 1)]),
            *zip("xy", s.v.T, strict=True),
            ("cosine", c.cosines[0]),
            ("probability", np.append(0, c.chances)),
        ]
    now = settled(m)
    u, rows = now.embeddings, np.arange(len(now.embeddings))
    known: Columns = (
        [("test image", rows), ("label", m.data.labels(now.classes))]
        if s.inputs.images
        else [*data_columns(m.data), ("held out", np.isin(rows, s.inputs.held_out))]
    )
    return [
        *known,
        ("prediction", m.data.labels(now.probe.predict(u))),
        *((f"embedding {i}", column) for i, column in enumerate(u.T, 1)),
    ]
