"""What holds for every lab that trains a network."""

import numpy as np
import pytest
import torch

import mlab
from mlab.data.images import pixels
from tests.support import assert_same, snapshot


@pytest.mark.parametrize(
    ("lab", "change"),
    [
        ("mlp", {"hidden": [6]}),
        ("mlp", {"features": ["x1"]}),
        ("mlp", {"weights": {"out": 9}}),
        ("cnn", {"filters": [4, 4]}),
        ("contrastive", {"space": "sphere"}),
        ("robustness", {"epsilon": 0.1}),
        ("gan", {"hidden": [8]}),
    ],
)
def test_undo_and_redo_bring_trained_networks_back(lab, change):
    run, straight = mlab.Run(lab).step(5), mlab.Run(lab).step(5)
    changed = run.set(**change).step(2).results
    assert_same(snapshot(run.undo()), snapshot(straight))
    assert_same(run.redo().results, changed)
    assert_same(run.undo().step().results, straight.step().results)
    assert_same(run.seek(2).results, straight.seek(2).results)


def test_only_the_last_ten_edits_keep_their_networks():
    run = mlab.Run("mlp")
    for width in range(1, 16):
        run.step().set(hidden=[width])
    assert [entry.learnt is not None for entry in run._undo] == [False] * 5 + [
        True
    ] * 10


@pytest.mark.parametrize("lab", ["mlp", "robustness", "contrastive"])
def test_the_model_in_float64_agrees_on_timestamps(lab):
    X = np.random.default_rng(0).normal(size=(100, 2))
    far = X * (100, 1) + (1.7e9, 0)
    run = mlab.Run(lab, (far, (X[:, 0] > 0) * 1)).step(20)
    scores = run.model.double()(torch.tensor(far)).detach().numpy()
    said = scores[:, 0] > 0 if lab == "mlp" else scores.argmax(axis=1)
    assert (said == run.predict(far)).all()


def test_labels_on_one_input_are_classes():
    run = mlab.Run("mlp", (np.arange(6)[:, None], [0, 0, 0, 1, 1, 1]))
    assert not run.data.regression


def test_a_smaller_epsilon_ends_the_trade_off():
    run = mlab.Run("robustness", scene="curve").finish().set(epsilon=0.1).finish()
    assert not np.array(run.results["curve"])[:, 1:].any()


def test_attacks_gets_the_image_on_show():
    run = mlab.Run("cnn", index=2).step(40)
    sent = mlab.Run("attacks", data=run).data.drawing
    np.testing.assert_allclose(sent, pixels("mnist", "test")[0][2, 0])


@pytest.mark.parametrize(
    ("function", "bounded"), [("sqrt(x)", 0), ("abs(x)^0.1", 0), ("abs(x-0.3)", 1)]
)
def test_an_unbounded_slope_has_no_bound(function, bounded):
    run = mlab.Run("backprop", scene="doubling", function=function, left=0).finish()
    assert (run.results["bound"] is not None) == bounded
    assert ("unbounded" in run.message) != bounded
    assert "violated" not in [check.state for check in run.checks]
