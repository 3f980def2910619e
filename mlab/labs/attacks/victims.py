"""The models under attack, and the inputs that they are attacked on."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from mlab.core.frozen import Frozen
from mlab.core.points import Images, Points
from mlab.data.images import SIDE, pixels, set_of
from mlab.labs.attacks.params import OWN, Params, is_photo
from mlab.labs.attacks.photo import PhotoVictim, as_floats
from mlab.ml.dense import Dense
from mlab.ml.image_net import Flat, Quick, assembled, trained

PLANE_EPSILON = 0.25  # that a robust model of points is trained against, in spreads
_STEPS, _BATCH = 250, 128


class Victim(Frozen):
    """A fixed model on one device. It takes flat inputs, and gives logits."""

    def __init__(
        self, module: nn.Sequential, working: nn.Module, device: torch.device
    ) -> None:
        """`working` is a copy of `module` that takes flat inputs."""
        self.module, self._images = module, isinstance(module[0], nn.Conv2d)
        self._working = working.requires_grad_(False).to(device)

    def __call__(self, x: Tensor) -> Tensor:
        return self._working(x)

    def logits(self, x: np.ndarray) -> np.ndarray:
        like = next(self._working.parameters())
        parts = like.new_tensor(x).flatten(1).split(500 if self._images else 8_192)
        with torch.no_grad():
            return torch.cat([self(part) for part in parts]).cpu().numpy()


AnyVictim = Victim | PhotoVictim


@lru_cache(8)
def _of_images(name: str, kind: str, device: torch.device) -> Victim:
    module = trained(name, kind)
    return Victim(module, Quick(module), device)


@lru_cache(2)
def _of_user(data: Images, device: torch.device) -> Victim:
    module = assembled(data.network)
    return Victim(module, Flat(module), device)


@lru_cache(4)
def _of_points(data: Points, kind: str, shape: str, device: torch.device) -> Victim:
    """Fitted by Adam, always from the same seed. The robust one learns
    from points moved by FGSM, from a random start."""
    rng, classes = np.random.default_rng(0), len(data.classes)
    centre = data.x.mean(axis=0)
    spread = float((data.x - centre).std()) or 1.0
    z, y = (
        torch.tensor((data.x - centre) / spread).float(),
        torch.eye(classes)[data.y.copy()],
    )
    net = Dense.random(
        [2, 32, 32, classes] if shape == "network" else [2, classes], rng, z.device
    )
    for step in range(_STEPS):
        rows = torch.from_numpy(rng.integers(len(z), size=_BATCH))
        x, wanted = z[rows], y[rows]
        if kind == "robust":
            near = (
                x
                + PLANE_EPSILON * torch.from_numpy(rng.uniform(-1, 1, x.shape)).float()
            )
            values = net.forward(near)
            x = (
                x
                + PLANE_EPSILON
                * net.input_slope(values, values[-1].softmax(1) - wanted).sign()
            )
        values = net.forward(x)
        net.backward(values, (values[-1].softmax(1) - wanted) / _BATCH)
        net.descend(
            "adam", (0.02 if shape == "network" else 0.1) * (1 - step / _STEPS), 0.9
        )
    # In float64 and in the data's own units, so that ε is in those too.
    exact = Dense(net.sizes, net.flat.double(), net.memory)
    exact.reframe_input(np.full(2, 1 / spread), -centre / spread)
    return Victim(exact.module(), exact.module(), device)


def victim(data: Points, p: Params, kind: str, device: torch.device) -> AnyVictim:
    if is_photo(data):
        return PhotoVictim.named(p.photo_model, device)
    if kind == OWN:
        return _of_user(data, device)
    if isinstance(data, Images):
        return _of_images(set_of(data), kind, device)
    return _of_points(data, kind, p.classifier, device)


def attacked_point(data: Points, p: Params) -> np.ndarray:
    """By default, a third of the way from the first class's mean to the last's."""
    first, last = (
        data.x[data.y == c].mean(axis=0) for c in (data.present[0], data.present[-1])
    )
    return (2 * first + last) / 3 if p.point is None else np.array(p.point)


def inputs(data: Points, p: Params, model: AnyVictim) -> tuple[np.ndarray, np.ndarray]:
    """Flat inputs, and their true classes."""
    if not isinstance(data, Images):
        if p.mode == "curve":
            rows = np.linspace(0, len(data) - 1, min(p.count, len(data))).astype(int)
            return data.x[rows], data.y[rows]
        x = attacked_point(data, p)
        return x[None], data.y[[np.hypot(*(data.x - x).T).argmin()]]
    own = data.drawing if p.mode == "single" else None
    if isinstance(model, PhotoVictim) and data.photo is not None:
        own = as_floats(model.about.framed(data.photo))
    if own is not None:  # its class is what the model reads
        x = own.astype(np.float32).reshape(1, -1)
        return x, model.logits(x).argmax(axis=1)
    x, y = pixels(set_of(data), "test")
    chosen = slice(p.count) if p.mode == "curve" else slice(p.index, p.index + 1)
    return x[chosen].reshape(-1, SIDE * SIDE), y[chosen]
