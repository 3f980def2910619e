"""An attack on one input, or on many at several budgets."""

import copy
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from mlab.core.device import Device
from mlab.core.edits import Load, Offer, Set
from mlab.core.lab import Breather, Ending, LastPhase, Moment, Phase
from mlab.core.pairs import needs_classes
from mlab.core.points import Images, Points
from mlab.core.view import View
from mlab.data.images import SIDE, images, set_of
from mlab.labs.attacks import photo, victims
from mlab.labs.attacks.params import MODELS, OWN, PROJECTED, Params, is_photo
from mlab.labs.attacks.photo import PhotoVictim
from mlab.labs.attacks.victims import AnyVictim
from mlab.ml.attacks.base import Attack, Plan, length
from mlab.ml.attacks.bounded import Ascent, Pgd, QueryOnly
from mlab.ml.attacks.minimal import SEARCH_ROUNDS, CarliniWagner, Lbfgs, Saliency
from mlab.ml.image_net import flaw

ATTACKS: dict[str, type[Attack]] = {
    "fgsm": Ascent,
    "bim": Ascent,
    "pgd": Pgd,
    "query": QueryOnly,
    "cw": CarliniWagner,
    "lbfgs": Lbfgs,
    "saliency": Saliency,
}
_IMAGE_WORK = 2.4e6  # multiply-adds, forward and back, for one image
_PHOTO_WORK = 8e9
_AT_ONCE = {"cpu": 128, "gpu": 32_768}  # inputs; few enough that Pause is prompt


@dataclass
class Siege:
    """The attack on one model. In a curve, each input has a row for each ε."""

    kind: str
    victim: AnyVictim
    attack: Attack
    right: np.ndarray  # per input: whether the model got it right to begin with

    @property
    def trail(self) -> list[np.ndarray]:
        return self.attack.trail

    @property
    def name(self) -> str:
        return MODELS[self.kind]

    @property
    def title(self) -> str:
        return self.name.removeprefix("the ").capitalize()


@dataclass
class State:
    data: Points
    params: Params
    x: np.ndarray  # (n, d) the originals
    labels: np.ndarray
    sieges: list[Siege]

    @property
    def attack(self) -> Attack:
        return self.sieges[0].attack

    @property
    def named(self) -> bool:
        """Whether the picture must say which model it shows."""
        return len(self.sieges) > 1 or self.sieges[0].kind == OWN


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    """One step against each model. The chosen one's comes last, and is shown."""
    if p.mode == "curve":
        for siege in s.sieges:
            for rows in _unbroken(siege, p).split(_batch(siege.attack)):
                for _ in siege.attack.step(siege.victim, rows):
                    yield Breather("sweep")
            siege.attack.done += 1
        yield LastPhase("sweep")
    chosen, *others = s.sieges
    for siege in others:
        deque(siege.attack.walk(siege.victim), maxlen=0)
    yield from chosen.attack.walk(chosen.victim)


def _batch(attack: Attack) -> int:
    at_once = _AT_ONCE["cpu" if attack.x.is_cpu else "gpu"] * (
        1 if attack.plan.side else 64
    )
    return max(1, at_once // max(attack.plan.queries, 1))


def _unbroken(siege: Siege, p: Params) -> torch.Tensor:
    """The rows still worth attacking."""
    attack = siege.attack
    if attack.minimal:
        settled = attack.fooled & (p.method == "saliency")
        return (attack.fooled.new_tensor(siege.right) & ~settled).nonzero()[:, 0]
    if p.method in PROJECTED:
        return (~broken(siege, p)).flatten().nonzero()[:, 0]
    return attack.fooled.new_tensor(np.tile(siege.right, len(p.epsilons))).nonzero()[
        :, 0
    ]


def broken(siege: Siege, p: Params) -> torch.Tensor:
    """(budgets, inputs): where the model is wrong under attack."""
    attack = siege.attack
    budgets = attack.x.new_tensor(p.epsilons)[:, None]
    if attack.minimal:
        fooled = attack.fooled & (length(attack.best - attack.x0, p.norm) <= budgets)
    else:
        fooled = attack.fooled.view(len(budgets), -1)
    if p.method in PROJECTED:  # what fools within a small ball lies in the larger ones
        fooled = ((budgets >= budgets.T)[:, :, None] & fooled).any(dim=1)
    return fooled | ~fooled.new_tensor(siege.right)


def accuracies(siege: Siege, p: Params) -> np.ndarray:
    return (~broken(siege, p)).cpu().numpy().mean(axis=1)


def needs(data: Points, p: Params) -> Ending | None:
    if is_photo(data) or p.reads_photos:
        return photo.needs(data, p)
    if isinstance(data, Images):
        if data.network and (why := flaw(data.network)):
            shipped = Offer("Use the shipped model", Load(images(set_of(data))))
            message = f"The network that came with these images is unusable: {why}."
            return Ending("needs-data", message, (shipped,))
        blank = data.drawing is not None and not data.drawing.any()
        wait = Ending("needs-data", "Draw a digit in the blue frame.")
        return wait if blank and p.mode == "single" else _needs_target(data, p)
    if data.inputs == 1:
        return Ending("needs-data", "The plane view needs points with two inputs.")
    return _needs_target(data, p) or needs_classes(data)


def _needs_target(data: Points, p: Params) -> Ending | None:
    if p.mode == "single" and p.target is not None and p.target >= len(data.classes):
        offer = Offer("Any wrong class", Set({"target": None}))
        message = (
            f"The target must be below {len(data.classes)}, the number of classes."
        )
        return Ending("needs-data", message, (offer,))
    return None


def _place(data: Points, p: Params, device: Device) -> torch.device:
    rows = p.count * len(p.epsilons) if p.mode == "curve" else 1
    rows *= p.queries if p.method == "query" else 1
    if isinstance(data, Images):
        return device.for_floats(_PHOTO_WORK if is_photo(data) else rows * _IMAGE_WORK)
    return device.for_doubles(rows * 3_000)


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    place = _place(data, p, device)
    models = [victims.victim(data, p, kind, place) for kind in p.models(data)]
    x, labels = victims.inputs(data, p, models[0])
    sieges = []
    for kind, model in zip(p.models(data), models, strict=True):
        attack = _attack(x, labels, model, data, p, copy.deepcopy(rng))
        attack.move_to(place)
        right = model.logits(x).argmax(axis=1) == labels
        sieges.append(Siege(kind, model, attack, right))
    return State(data, p, x, labels, sieges)


def _attack(
    x: np.ndarray,
    labels: np.ndarray,
    victim: AnyVictim,
    data: Points,
    p: Params,
    rng: np.random.Generator,
) -> Attack:
    kind, curve, pixels = ATTACKS[p.method], p.mode == "curve", isinstance(data, Images)
    budgets = p.epsilons if curve and not kind.minimal else (p.epsilon,)
    target, side = None if curve else p.target, SIDE * pixels
    usual_stride = 0.2 * (1 if pixels else float(data.x.std(axis=0).mean()))
    if isinstance(victim, PhotoVictim):
        target, side = photo.target_of(p, victim.about), victim.about.side
        usual_stride = 1 / 255
    plan = Plan(
        steps=1 if p.method == "fgsm" else p.steps,
        rounds=p.restarts
        if p.method in PROJECTED
        else SEARCH_ROUNDS
        if p.method in ("cw", "lbfgs")
        else 1,
        norm=p.norm,
        box=pixels,
        targeted=target is not None,
        random_start=p.random_start and p.method in PROJECTED,
        queries=p.queries * (p.method == "query"),
        side=side,
        photo=is_photo(data),
    )
    x0 = torch.tensor(x).repeat(len(budgets), 1)
    aim = torch.tensor(labels if target is None else [target]).repeat(len(budgets))
    epsilon = x0.new_tensor(budgets).repeat_interleave(len(x))[:, None]
    stride = epsilon / plan.steps * (2.5 if p.method in PROJECTED else 1)
    if kind.minimal:
        stride = torch.full_like(stride, usual_stride)
    if p.step_size is not None and p.method != "fgsm" and not curve:
        stride = torch.full_like(stride, p.step_size)
    return kind(x0, aim, epsilon, stride, plan, rng)


def move(s: State, device: Device) -> State:
    moved, place = copy.deepcopy(s), _place(s.data, s.params, device)
    for siege in moved.sieges:
        siege.victim = victims.victim(s.data, s.params, siege.kind, place)
        siege.attack.move_to(place)
    return moved


def budget(s: State) -> int:
    return s.attack.plan.steps * s.attack.plan.rounds


def finished(s: State) -> bool:
    return s.attack.done >= budget(s) or all(
        siege.attack.satisfied for siege in s.sieges
    )


def measure(s: State) -> tuple[float, ...]:
    """Per model: the true class's loss at the current attempt, or a curve's mean."""
    if s.params.mode == "curve":
        return tuple(float(accuracies(siege, s.params).mean()) for siege in s.sieges)
    return tuple(
        -log_chances(siege, siege.trail[-1])[int(siege.attack.aim[0])]
        for siege in s.sieges
    )


def log_chances(siege: Siege, x: np.ndarray) -> np.ndarray:
    return torch.tensor(siege.victim.logits(x[None])[0]).double().log_softmax(0).numpy()


def best(siege: Siege) -> np.ndarray:
    return siege.attack.best[0].cpu().numpy().copy()


def shown(m: Now, siege: Siege) -> np.ndarray:
    """The current attempt while the attack runs, and its best once it has ended."""
    if m.status == "converged":
        return best(siege)
    if siege is m.state.sieges[0] and m.phase and m.phase.name in ("gradient", "step"):
        return m.phase["moved" if m.phase.name == "step" else "x"][0].cpu().numpy()
    return siege.trail[-1]


RESULTS = ("original", "adversarial", "label", "prediction", "success", "distance")


def results(m: Now) -> dict[str, Any]:
    s, p = m.state, m.params
    if p.mode == "curve":
        names = "robust_accuracy", "other_robust_accuracy"
        curves = {
            n: accuracies(siege, p) for n, siege in zip(names, s.sieges, strict=False)
        }
        return {
            "epsilons": np.array(p.epsilons),
            "accuracy": float(s.sieges[0].right.mean()),
        } | curves
    side = s.attack.plan.side
    shape = (-1, side, side) if side else (2,)
    found: dict[str, Any] = {
        "original": s.x[0].reshape(shape).copy(),
        "label": _name(m, s.labels[0]),
    }
    for prefix, siege in zip(("", "other_"), s.sieges, strict=False):
        x = best(siege)
        said, aim = int(log_chances(siege, x).argmax()), int(siege.attack.aim[0])
        fooled = said != s.labels[0] and (not siege.attack.plan.targeted or said == aim)
        found |= {
            f"{prefix}adversarial": x.reshape(shape),
            f"{prefix}prediction": _name(m, said),
            f"{prefix}success": bool(fooled and siege.right[0]),
            f"{prefix}distance": distance(
                x - s.x[0], "l2" if siege.attack.minimal else p.norm
            ),
        }
    if isinstance(victim := s.sieges[0].victim, PhotoVictim):
        chances = np.exp(log_chances(s.sieges[0], best(s.sieges[0])))
        found |= {
            "label_name": photo.word(victim.about, found["label"]),
            "prediction_name": photo.word(victim.about, found["prediction"]),
            "confidence": float(chances.max()),
        }
    return found


def distance(delta: np.ndarray, norm: str) -> float:
    return float(np.linalg.norm(delta.astype(float), np.inf if norm == "linf" else 2))


def _name(m: Now, index: int) -> Any:
    """Images have numbered classes, and points have the user's own labels."""
    return int(index) if isinstance(m.data, Images) else m.data.classes[index]


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    said = m.state.sieges[0].victim.logits(x).argmax(axis=1)
    return said if isinstance(m.data, Images) else m.data.labels(said)


def field(m: Now, view: View) -> np.ndarray:
    return class_field(m.state.sieges[0].victim, m.data, view)


def class_field(victim: AnyVictim, data: Points, view: View) -> np.ndarray:
    logits = victim.logits(view.places).reshape(view.height, view.width, -1)
    if len(data.present) > 2:
        return logits.argmax(axis=-1)
    negative, positive = data.present
    return logits[..., positive] - logits[..., negative]


def model(m: Now) -> torch.nn.Module:
    return copy.deepcopy(m.state.sieges[0].victim.module).float()
