from dataclasses import replace

import pytest
import torch

import mlab
from mlab.core import device
from mlab.core.device import Device
from mlab.core.edits import UseDevice
from tests.support import look


def test_a_missing_gpu_is_refused_and_auto_falls_back(monkeypatch):
    monkeypatch.setattr(device, "gpu_fault", lambda kind: "no such card")
    assert mlab.Run("svm").device == "cpu"
    with pytest.raises(mlab.InputError, match="no such card"):
        mlab.Run("svm", device="cuda")


@pytest.mark.parametrize(
    ("choice", "kind", "work", "place"),
    [
        ("auto", "cuda", 1e3, "cpu"),
        ("auto", "cuda", 1e10, "cuda"),
        ("cuda", "cuda", 1, "cuda"),
        ("mps", "mps", 1e10, "cpu"),
    ],
)
def test_where_float64_work_goes(choice, kind, work, place):
    assert Device(choice, kind).for_doubles(work).type == place


def test_out_of_memory_moves_the_run_to_the_cpu_and_says_so():
    run = mlab.Run("svm", device="cpu").finish()
    picture = run.contract.picture

    def greedy(m, view):
        if m.device.kind == "cuda":
            raise torch.OutOfMemoryError
        return picture(m, view)

    run.contract = replace(run.contract, picture=greedy)
    run.edit(UseDevice(Device("auto", "cuda")))
    assert "out of memory" in look(run).problem.device.note
    assert run.device == "cpu"
