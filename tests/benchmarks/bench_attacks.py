"""PGD on a photo against Foolbox, and the window's pauses. It needs ResNet-50."""

import pytest
import torch

import mlab
from mlab.data.models import folder_of
from mlab.labs.attacks import photo
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import SIZE, Watch
from tests.driver import spin

pytestmark = pytest.mark.pretrained
EPSILON, STEPS, TOASTER = 2 / 255, 20, 859


def test_longest_pause_while_loading_and_attacking(real_models, open_window):
    real_models("resnet-50")
    photo._net.cache_clear()
    app = open_window("attacks", size=SIZE)
    watch = Watch(app)
    app.stage.open_scene("photo")
    app.settle()
    spin(2_000)  # for the autosave
    print(f"\nLongest pause: {1e3 * max(watch.pauses):.0f} ms", end="")
    assert app.window.results["success"] and max(watch.pauses) < 0.1


# Foolbox leaves a model as it finds it, and so computes the weights' gradients too.
@pytest.mark.parametrize(("frozen", "target"), [(False, 2), (True, 1.2)])
def test_pgd_on_a_photo(real_models, frozen, target):
    import foolbox
    from transformers import ResNetForImageClassification

    real_models("resnet-50")
    net = ResNetForImageClassification.from_pretrained(folder_of("resnet-50"))
    net.requires_grad_(not frozen).register_forward_hook(lambda _, x, y: y.logits)
    about = photo.PhotoVictim.named("resnet-50").about
    normalising = {"mean": about.mean, "std": about.spread, "axis": -3}
    victim = foolbox.PyTorchModel(net.eval(), (0, 1), "cpu", normalising)
    attack = foolbox.attacks.LinfPGD(rel_stepsize=2.5 / STEPS, steps=STEPS)
    settings = {"epsilon": EPSILON, "steps": STEPS, "target": TOASTER, "device": "cpu"}
    x = torch.tensor(mlab.Run("attacks", "coffee").results["original"][None])
    aim = foolbox.criteria.TargetedMisclassification(torch.tensor([TOASTER]))

    def ours(i):
        photo._remembered.cache_clear()
        assert mlab.Run("attacks", "coffee", **settings).finish().results["success"]

    def theirs(i):
        assert attack(victim, x, aim, epsilons=EPSILON)[2].all()

    name = f"PGD on a photo, {STEPS} steps" + ", Foolbox's weights frozen" * frozen
    assert report(name, *in_turns(ours, theirs, repeats=3), target)
