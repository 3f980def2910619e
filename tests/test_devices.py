"""Every lab on a real GPU where there is one, and on a stand-in elsewhere."""

import numpy as np
import pytest
import torch

import mlab
from mlab.core import device
from mlab.labs.attacks.params import METHODS
from mlab.ml.dense import Dense
from tests.fake_gpu import FakeGpu
from tests.support import SCENES, arrays_in, assert_same, assert_sound, snapshot


@pytest.fixture
def gpu(monkeypatch):
    if real := device.working_gpus():
        yield real[0]
        return
    monkeypatch.setattr(
        device, "gpu_fault", lambda kind: None if kind == "cuda" else "no"
    )
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    with FakeGpu():
        yield "cuda"
    torch.__future__.set_overwrite_module_params_on_conversion(False)


def test_mixing_devices_is_caught(gpu):
    there = torch.ones(2).to(torch.device(gpu))
    with pytest.raises(RuntimeError):
        there * 2 + torch.ones(2)
    with pytest.raises(TypeError):
        there.exp().numpy()


@pytest.mark.parametrize("choice", ["auto", "forced"])
@pytest.mark.parametrize(("lab", "scene"), SCENES)
def test_a_gpu_agrees_with_the_cpu_and_rewinds_exactly(gpu, lab, scene, choice):
    choices = gpu if choice == "forced" else choice, "cpu"
    there, here = (mlab.Run(lab, scene=scene, device=d).step(3) for d in choices)
    assert there.device == gpu
    assert_sound(there)
    for found, expected in zip(
        arrays_in(there.results), arrays_in(here.results), strict=True
    ):
        # A tiny gradient's sign may differ, and move a pixel by a whole step.
        assert np.isclose(found, expected, rtol=1e-2, atol=0.02).mean() > 0.9
    reached = snapshot(there)
    assert_same(snapshot(there.seek(0).step(3)), reached)


@pytest.mark.parametrize("scene", ["digit", "wall", "curve"])
@pytest.mark.parametrize("method", METHODS)
def test_every_attack_runs_on_a_gpu(gpu, method, scene):
    options = {"method": method, "count": 5, "steps": 2, "norm": "l2", "epsilon": 2}
    assert_sound(mlab.Run("attacks", scene=scene, device=gpu, **options).finish())


@pytest.mark.parametrize("lab", ["gan", "attacks", "svm"])
def test_switching_in_mid_run_keeps_the_run_and_its_past(gpu, lab):
    run = mlab.Run(
        lab, device="cpu", **({"loss": "wasserstein"} if lab == "gan" else {})
    )
    early = snapshot(run.step(2))
    late = snapshot(run.step(2).set_device(gpu).step(3))
    assert (run.device, run.iteration) == (gpu, 7)
    assert_same(snapshot(run.seek(2)), early)
    assert_same(snapshot(run.seek(7)), late)
    assert run.set_device("cpu").step().iteration == 8
    if lab != "svm":
        assert all(weights.is_cpu for weights in run.set_device(gpu).model.parameters())


def test_out_of_memory_in_a_step_goes_on_on_the_cpu(gpu, monkeypatch):
    run, backward = mlab.Run("gan", device=gpu).step(3), Dense.backward

    def greedy(net, *arguments):
        if not net.flat.is_cpu:
            raise torch.OutOfMemoryError
        backward(net, *arguments)

    monkeypatch.setattr(Dense, "backward", greedy)
    assert (run.step(2).iteration, run.device) == (5, "cpu")
    assert "out of memory" in run.problem.device.note
