"""Edits, rewinding, budgets and undo."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlab
from mlab.core import edits, history
from mlab.core.trace import Trace
from tests.support import assert_same, look, noisy, snapshot, violated


def svm(**params):
    return mlab.Run("svm", noisy(0), kernel="gaussian", **params)


def test_an_edit_is_logged_and_seek_restores_what_was_in_force():
    run = svm(C=1).finish()
    edited_at, alpha = run.iteration, run.results["alpha"]
    before = snapshot(svm(C=1).step(edited_at - 1))
    run.set(C=10)
    assert (run.iteration, run.status) == (edited_at, "running")
    np.testing.assert_allclose(run.results["alpha"], alpha, atol=1e-12)
    end = snapshot(run.finish())
    assert run.iteration > edited_at
    assert_same(snapshot(run.seek(edited_at - 1)), before)
    assert run.seek(edited_at).params["C"] == 10
    assert_same(snapshot(run.seek(0).finish()), end)


def test_an_edit_after_a_seek_drops_the_future():
    run = svm().finish().set(C=10).finish().seek(3).set(sigma=2)
    assert run.reach == (0, 3)
    assert run.finish().params["C"] == 1


def test_restarts_begin_at_zero_on_the_current_data():
    X, y = noisy(1)
    for restart in (mlab.Run.reset, lambda run: run.set(standardize=True)):
        run = restart(svm().step(5).set_data((X, y)).step(5))
        assert run.reach == (0, 0)
        assert_same(run.data.x, X)
    assert mlab.Run("perceptron", noisy(0)).step(5).set_data((X, y)).iteration == 0


def test_what_is_shown_is_not_an_edit():
    run = mlab.Run("perceptron").step(3).set(probe=True)
    assert run.iteration == 3
    assert run.seek(1).params["probe"]


def test_an_edit_in_mid_step_applies_to_the_last_whole_iteration():
    halfway = svm().step(4).step_phase().set(C=3).finish()
    assert_same(snapshot(halfway), snapshot(svm().step(4).set(C=3).finish()))


def test_finish_keeps_to_the_budget_and_step_goes_past_it():
    run = mlab.Run("perceptron", noisy(0, spread=3)).finish()
    assert (run.status, run.iteration) == ("stopped", 1_000)
    assert "not separable" in run.message
    assert run.finish().step(7).iteration == 1_007


def test_an_edit_brings_a_fresh_budget():
    run = svm(solver="subgradient", C=1e4).finish()
    assert (run.status, run.iteration) == ("stopped", 1_000)
    assert run.set(C=2e4).finish().iteration == 2_000


def test_undo_takes_back_one_gesture_at_a_time():
    run, drag = svm(), object()
    original = run.data.x
    for x in range(5):
        run.edit(edits.Move(0, (x, x)), gesture=drag)
    run.set(C=4).edit(edits.Clear())
    assert len(run.undo().data) == 60
    assert run.undo().params["C"] == 1
    assert_same(run.data.x[0], (4, 4))
    assert_same(run.undo().data.x, original)
    assert not look(run).can_undo
    assert_same(run.redo().data.x[0], (4, 4))
    assert not look(run.set(C=2)).can_redo


def test_changing_scene_can_be_undone():
    run = svm()
    points = run.data
    assert run.open_scene("xor").undo().data is points


EDITS = st.one_of(
    st.builds(edits.Move, st.integers(0, 59), st.tuples(*[st.floats(-3, 3)] * 2)),
    st.builds(lambda i: edits.Remove(np.array([i])), st.integers(0, 59)),
    st.builds(edits.Add, st.just(np.array([[0.3, 0.1]])), st.integers(0, 2)),
    st.builds(lambda C: edits.Set({"C": C}), st.sampled_from([0, 0.1, 30, np.inf])),
    st.builds(
        lambda kernel: edits.Set({"kernel": kernel}),
        st.sampled_from(["linear", "polynomial", "gaussian"]),
    ),
)


@given(st.lists(st.tuples(EDITS, st.integers(0, 12)), max_size=6), st.randoms())
def test_any_session_rewinds_exactly_and_refits_to_the_cold_optimum(script, random):
    run, seen = svm(), {}
    run._timeline.history._gap = random.choice([0, 1e-3, 1e9])
    for edit, steps in script:
        seen[run.iteration] = snapshot(run.edit(edit))
        for _ in range(steps):
            run.step()
            seen[run.iteration] = snapshot(run)
    for iteration in random.sample(list(seen), len(seen)):
        assert_same(snapshot(run.seek(iteration)), seen[iteration])
    cold = mlab.Run("svm", run.finish().data, **run.params).finish()
    assert not violated(run)
    if cold.status == "converged":
        assert run.results["dual"] == pytest.approx(cold.results["dual"], rel=1e-5)


def test_checkpoints_are_thinned_and_still_rewind(monkeypatch):
    monkeypatch.setattr(history, "_FIRST_GAP", 1e-9)
    monkeypatch.setattr(history, "_COST_RATIO", 0)
    monkeypatch.setattr(history, "BUDGET_BYTES", 2**20)
    data = noisy(0, 500, spread=3)
    run = mlab.Run("perceptron", data, order="shuffled").step(3_000)
    assert run._timeline.history.bytes <= 2**20
    straight = mlab.Run("perceptron", data, order="shuffled").step(1_234)
    assert_same(snapshot(run.seek(1_234)), snapshot(straight))


def test_a_log_over_budget_forgets_its_oldest_edits(monkeypatch):
    monkeypatch.setattr(history, "BUDGET_BYTES", 2**19)
    (X, y), rng = noisy(0, 300), np.random.default_rng(0)
    run, seen = mlab.Run("svm", (X, y)), {}
    for _ in range(60):
        seen[run.iteration] = snapshot(run.set_data((X + rng.normal(size=X.shape), y)))
        run.step(2)
    first, _ = run.reach
    assert first > 0 and run._timeline.history.bytes <= 2**19
    assert_same(snapshot(run.seek(first)), seen[first])
    with pytest.raises(mlab.InputError, match=f"from {first} to"):
        run.seek(0)


def test_a_trace_stays_small_and_even():
    trace = Trace()
    for i in range(20_000):
        if trace.wants(i):
            trace.add(i, (i * i,))
    steps, values = trace.until(20_000, (20_000**2,)).T
    assert 100 < len(steps) < 300 and len(set(np.diff(steps[:-1]))) == 1
    assert_same(values, steps**2)
