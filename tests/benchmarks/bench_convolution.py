"""Convolution through `Run`, against scipy in the same process."""

import numpy as np
import pytest
from scipy import ndimage

import mlab
from mlab.core.figure import Knobs
from tests.benchmarks import watching
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for


@pytest.mark.parametrize(("filters", "size", "target"), [(6, 5, 1), (64, 7, 4)])
def test_edit_to_maps(filters, size, target):
    """Both sides work in float64."""
    layer = {"filters": filters, "size": size, "padding": size // 2, "shape": 224}
    run = mlab.Run("convolution", "cat", filter="random", **layer).finish()
    image, bank = run.results["input"], run.results["filters"]
    planes = image.transpose(2, 0, 1).copy()
    biases = iter(range(1, 1_000))

    def peer(i):
        return [
            sum(
                ndimage.correlate(plane, weights[..., c], mode="constant")
                for c, plane in enumerate(planes)
            )
            for weights in bank
        ]

    ours, theirs = in_turns(
        lambda i: run.set(bias=next(biases)).results["output"], peer, repeats=5
    )
    np.testing.assert_allclose(
        run.set(bias=0).results["output"], np.dstack(peer(0)), atol=1e-10
    )
    assert report(f"Convolution edit to {filters} maps", ours, theirs, target)


def up_and_down(centre, turn):
    """A saw-tooth: at a turning point the weight would stand still."""
    return centre + (0, 10 + 30 * turn % 90)


@pytest.mark.parametrize(("scene", "target"), [("slide", 60), ("edges", 30)])
def test_drag_a_weight(open_window, monkeypatch, scene, target):
    monkeypatch.setattr(
        watching, "orbit", lambda centre, turn, radius: up_and_down(centre, turn)
    )
    app = open_window(mlab.Run("convolution", scene=scene).finish(), size=SIZE)
    rate = drag_for(app, Watch(app), app.layers(Knobs)[-1].places[0], 3)
    assert report(f"Convolution drag, {scene}, a frame", 1 / rate, 1 / target, 0.95)
