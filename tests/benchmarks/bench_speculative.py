"""The speculative sampling lab: its rounds, its race, and the window meanwhile."""

from itertools import islice

import numpy as np
import pytest
import torch

import mlab
from mlab.core.device import CPU
from mlab.labs.speculative.algorithm import Round, speculate
from mlab.labs.speculative.bars import FLOOR, HEIGHT
from mlab.labs.speculative.params import Params
from mlab.labs.speculative.writing import Pair
from mlab.ml.threads import one_thread
from mlab.ml.transformer.sampling import generate
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for


def test_rounds_on_the_bars():
    run, rng = mlab.Run("speculative"), np.random.default_rng(0)
    p, q = (np.array(run.params[name]) for name in "pq")

    def plain(i):
        counts = np.zeros(3, int)
        for _ in range(2_000):
            for t in rng.choice(3, 3, p=q):
                if rng.random() >= p[t] / q[t]:
                    rest = np.maximum(p - q, 0)
                    counts[rng.choice(3, p=rest / rest.sum())] += 1
                    break
                counts[t] += 1
            else:
                counts[rng.choice(3, p=p)] += 1

    ours, theirs = in_turns(lambda i: run.step(2_000), plain, repeats=7)
    assert report("2,000 rounds, against a loop with no history", ours, theirs, 0.7)


def test_the_race_agrees_with_two_separate_runs():
    params, rng = Params(mode="text"), np.random.default_rng(0)
    pair = Pair.begun(params, CPU, params.prompt)[0]
    net, banned = pair.big.net, pair.big.vocabulary.unwritten
    alone = generate(net, pair.w.tokens, pair.sampler, rng, banned)

    def rounds(i):
        goal = pair.w.length + 600
        while pair.w.length < goal:
            now, K = Round(), min(params.draft_length, pair.room)
            list(speculate(now, pair.draft, pair.target, K, "residual", rng))
            pair.write(now)

    with one_thread():
        ours, theirs = in_turns(rounds, lambda i: list(islice(alone, 600)), repeats=5)
    report("600 characters, against the target alone", ours, theirs, 1)
    shown = mlab.Run("speculative", scene="text").step(600).results["timing"]["speedup"]
    print(f"\nThe lab's own race says {shown:.2f}x", end="")
    assert shown == pytest.approx(theirs / ours, rel=0.2)


def test_dragging_a_bar(open_window):
    app = open_window("speculative", size=SIZE)
    start = np.array([8, FLOOR + HEIGHT / 2])
    frames = drag_for(app, Watch(app), start, 3, radius=20)
    assert report("A frame while a bar is dragged", 1 / frames, 1 / 60, 1)


@pytest.mark.pretrained
def test_gpt2_never_stalls_the_window(open_window, real_models):
    real_models("gpt2"), real_models("distilgpt2")
    app = open_window("speculative", size=SIZE)
    watch = Watch(app)
    app.stage.open_scene("gpt2")
    assert app.settle().window.results["timing"]
    assert report("Longest pause, loading and writing", max(watch.pauses), 0.1, 1)


@pytest.mark.pretrained
def test_against_assisted_generation(real_models):
    from transformers import GPT2LMHeadModel

    from mlab.data.models import folder_of

    real_models("gpt2"), real_models("distilgpt2")
    big, small = (
        GPT2LMHeadModel.from_pretrained(folder_of(n)) for n in ("gpt2", "distilgpt2")
    )
    small.generation_config.update(
        num_assistant_tokens=3,
        num_assistant_tokens_schedule="constant",
        assistant_confidence_threshold=0,
    )
    params = Params(mode="text", target="gpt2", draft="distilgpt2", temperature=0)
    prompt, rng = (
        Pair.begun(params, CPU, params.prompt)[0].w.tokens,
        np.random.default_rng(0),
    )

    def rounds(i):
        pair = Pair.begun(params, CPU, params.prompt)[0]
        while pair.w.length < 30:
            list(speculate(now := Round(), pair.draft, pair.target, 3, "residual", rng))
            pair.write(now)

    def assisted(i):
        ids = torch.tensor([prompt])
        big.generate(ids, assistant_model=small, do_sample=False, max_new_tokens=30)

    ours, theirs = in_turns(rounds, assisted, repeats=2)
    assert report("30 greedy tokens, against transformers", ours, theirs, 0.9)
