"""The gallery's start, a lesson's pace, two runs at once, presenting and grading."""

import os
import subprocess
import sys
from statistics import median
from time import perf_counter, time

import numpy as np
import pytest

import mlab
from mlab.classroom import lesson_file
from mlab.classroom.course import course
from mlab.classroom.lesson import Lesson
from mlab.classroom.states import Staged
from mlab.core.edits import Move
from tests.benchmarks.timing import arrays
from tests.benchmarks.watching import SIZE, Watch, drag_for
from tests.classroom.test_lessons import goal
from tests.driver import spin
from tests.ui.test_presenter import presenting

START = """
import time, mlab
window = mlab.show(block=False)
from PySide6.QtTest import QTest
QTest.qWaitForWindowExposed(window)
window.repaint()
QTest.keyClicks(window.gallery.search, "KKT")
window.repaint()
print(time.time(), window.session.worker.ready.is_set())
window.close()
"""


def test_the_gallery_is_up_and_searched_before_torch(tmp_path):
    def start():
        began, own = time(), os.environ | {"MLAB_HOME": str(tmp_path)}
        said = subprocess.check_output(
            [sys.executable, "-c", START], env=own, text=True
        )
        assert said.split()[1] == "False"
        return float(said.split()[0]) - began

    taken = median(start() for _ in range(5))
    print(f"\nFrom the start to a searched gallery: {taken:.2f} s", end="")
    assert taken <= 1


def test_the_next_step_comes_at_once(open_window):
    """To the first painted frame, with its text typeset, after half a second."""
    app, times = open_window("knn", size=SIZE), {}
    watch, tutor = Watch(app), app.window.tutor
    watch.on_paint = watch.painted.clear
    for name, lesson in course().items():
        app.window.lessons.show(lesson)
        for number in range(1, len(lesson.steps)):
            spin(500)
            before, began = app.canvas.frame, perf_counter()
            tutor.go(number)
            app.until(
                lambda before=before: (
                    watch._drawn.problem is not before.problem
                    and app.controls.step.article._ready
                )
            )
            times[f"{name} {number + 1}"] = perf_counter() - began
    slowest = sorted(times, key=times.get)[-4:]
    print(
        f"\n{len(times)} steps: median {1e3 * median(times.values()):.0f} ms;", end=""
    )
    print(" slowest", {name: round(1e3 * times[name]) for name in slowest}, end="")
    assert max(times.values()) < 0.3


@pytest.mark.parametrize(
    ("lab", "change"),
    [
        ("mlp", {"activation": "relu"}),
        ("gan", {"d_steps": 3}),
        ("cnn", {"learning_rate": 0.001}),
        ("robustness", {"epsilon": 0.1}),
        ("contrastive", {"temperature": 1}),
        ("speculative", {"draft_length": 8}),
        ("lm", {"heads": 2}),
    ],
)
def test_two_runs_play(open_window, lab, change):
    app = open_window(mlab.Run(lab), size=SIZE)
    app.press(app.stage.pin).window.set(**change)
    app.window.play("max")
    spin(500)
    watch = Watch(app)
    spin(4_000)
    rate = len({id(frame) for frame in watch.painted}) / 4
    assert app.window.session.latest.pinned.iteration > 0
    print(f"\nTwo runs of {lab}: {rate:.0f} frames/s", end="")
    assert rate >= 30


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080), (3840, 2160)])
def test_dragging_in_presenter_mode(open_window, size, pinned):
    run = mlab.Run("svm", scene="two-moons").finish()
    start = run.data.x[run.results["alpha"].argmax()]
    app = open_window(run)
    if pinned:
        app.press(app.stage.pin).window.set(sigma=0.3)
    presenting(app, size)
    rate = drag_for(app, Watch(app), start, 3)
    print(f"\nA drag at {size}{', two runs' * pinned}: {rate:.0f} frames/s", end="")
    assert rate >= (30 if size[0] < 3_000 else 15)


def test_grading_two_hundred_files(tmp_path):
    """Each has 50 to 300 points, and a drag of 60 moves in its history."""
    labs, rng = ("perceptron", "svm", "knn"), np.random.default_rng(5)
    steps = tuple(goal("accuracy > 0.9", show=Staged(lab)) for lab in labs)
    lesson_file.write(lesson := tmp_path / "a.mlesson", Lesson("", steps))
    (folder := tmp_path / "in").mkdir()
    for number in range(200):
        lab = labs[number % 3]
        data = arrays("moons", int(rng.integers(50, 300)), seed=number)
        run = mlab.Run(lab, data, **{"kernel": "gaussian"} if lab == "svm" else {})
        for place in rng.normal(size=(60, 2)):
            run.edit(Move(0, tuple(place))).step(3)
        run.finish().save(folder / f"{number}.mlab")
    began = perf_counter()
    command = [sys.executable, "-m", "mlab", "grade", lesson, folder]
    rows = subprocess.check_output(command, text=True).splitlines()
    taken = perf_counter() - began
    print(f"\nGrading 200 files: {taken:.1f} s", end="")
    assert len(rows) == 201 and not any("unreadable" in row for row in rows)
    assert taken < 60
