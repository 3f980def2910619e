"""The RLHF lab, against autograd with torch.optim, and against a frame."""

from itertools import cycle

import pytest
import torch
from PySide6.QtCore import Qt, QTimer

import mlab
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import Watch
from tests.driver import spin

LARGEST = "\n\n".join(["\n".join(["Q", *("a" * n for n in range(1, 9))])] * 5)


def test_a_round_of_ppo():
    run = mlab.Run("rlhf", scene="ppo", prompts=LARGEST, rewards=[list(range(8))] * 5)
    r, reference = torch.arange(8.0).expand(5, 8), torch.zeros(5, 8).log_softmax(1)
    logits = reference.clone().requires_grad_()
    sgd = torch.optim.SGD([logits], 0.4 / 1.5)

    def plain(i):
        old = logits.detach().log_softmax(1)
        drawn = torch.multinomial(old.exp(), 16, replacement=True)
        scores = (r - 0.5 * (old - reference)).gather(1, drawn)
        advantage = (scores - scores.mean(1, keepdim=True)) * 16 / 15
        for _ in range(8):
            ratio = (logits.log_softmax(1) - old).gather(1, drawn).exp()
            gain = torch.minimum(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage)
            sgd.zero_grad()
            (-gain.mean(1).sum()).backward()
            sgd.step()

    ours, theirs = in_turns(lambda i: run.step(), plain, repeats=20)
    assert run.iteration == 21
    assert report("A round of PPO", ours, theirs, 2)


@pytest.mark.parametrize(
    ("name", "values"), [("ranking", ["BACDEFGH", "HABCDEFG"]), ("beta", [0.3, 0.4])]
)
def test_edit_to_picture(name, values):
    run, turns = mlab.Run("rlhf", prompts=LARGEST).finish(), cycle(values)
    view = run.home.view(900, 500)
    (ours,) = in_turns(
        lambda i: run.set(**{name: next(turns)}).finish().frame(view, quick=True),
        repeats=20,
    )
    assert run.status == "converged"
    assert report(f"Change {name}, train and draw, against a frame", ours, 1 / 60, 1)


def test_dragging_a_row(open_window):
    """Every move of the mouse changes the ranking, so both stages run again."""
    driver = open_window("rlhf", size=(1440, 900))
    watch, heights = Watch(driver), cycle(range(50, 260, 42))
    mouse = QTimer(interval=4, timerType=Qt.PreciseTimer)
    mouse.timeout.connect(lambda: driver.carry((100, next(heights))))
    driver.grab((100, 260))
    mouse.start()
    spin(3_000)
    mouse.stop()
    driver.drop((100, 50))
    rate = len({id(frame) for frame in watch.painted}) / 3
    print(f"\nDragging a row: {rate:.0f} frames/s", end="")
    assert driver.frame.problem.params.ranking == "BCDEFA" and rate >= 60
