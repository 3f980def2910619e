"""Language models, against torch's own transformer, `transformers` and the clock."""

from time import perf_counter

import numpy as np
import pytest
import torch
from torch import nn

import mlab
from mlab.core.figure import Tokens
from mlab.ml.threads import one_thread
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import SIZE, Watch
from tests.driver import spin

STEPS = 100  # a turn, so that ours pays for its held-out curve and checkpoints


def test_the_window_beats_the_bigram_within_ten_seconds(open_window):
    app = open_window(mlab.Run("lm"), size=SIZE)
    watch, began = Watch(app), perf_counter()
    app.window.play(speed="max")
    bigram = app.window.results["bigram_loss"]
    app.until(lambda: app.window.results["held_out_loss"] < bigram)
    took, steps = perf_counter() - began, app.window.iteration
    app.window.pause()
    soon = report(f"Past the bigram in the window, at step {steps}", took, 10, 1)
    assert report("The longest pause in training", max(watch.pauses), 0.05, 1) and soon


def plain_trainer(run):
    """The same sizes, activation, batch and optimiser, from torch.nn."""
    p, text = run.problem.params, run.data.text
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    ids = torch.tensor(np.unique(codes, return_inverse=True)[1])
    tokens, places = (
        nn.Embedding(int(ids.max()) + 4, p.width),
        nn.Embedding(p.context, p.width),
    )
    layer = nn.TransformerEncoderLayer(
        p.width, p.heads, 4 * p.width, 0, "relu", batch_first=True, norm_first=True
    )
    blocks = nn.TransformerEncoder(layer, p.layers, nn.LayerNorm(p.width), False)
    for table in tokens, places:
        nn.init.normal_(table.weight, std=0.02)
    weights = list(nn.ModuleList([tokens, places, blocks]).parameters())
    assert sum(w.numel() for w in weights) == run.results["parameters"]
    optimizer = torch.optim.Adam(weights, p.learning_rate, fused=True)
    mask = nn.Transformer.generate_square_subsequent_mask(p.context)

    def train(i):
        for _ in range(STEPS):
            starts = torch.randint(len(ids) - p.context, (p.batch_size, 1))
            rows = ids[starts + torch.arange(p.context + 1)]
            x = blocks(tokens(rows[:, :-1]) + places.weight, mask, is_causal=True)
            scores = (x @ tokens.weight.T).flatten(0, 1)
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores, rows[:, 1:].flatten()).backward()
            optimizer.step()

    return train


def test_a_training_step_against_torch_nn():
    run = mlab.Run("lm", device="cpu")
    peer = plain_trainer(run)

    def alone(i):
        with one_thread():
            peer(i)

    turns = in_turns(lambda i: run.step(STEPS), peer, alone, repeats=7)
    ours, usual, single = (seconds / STEPS for seconds in turns)
    report("A training step, the peer on one thread", ours, single, 0.9)
    threads = torch.get_num_threads()
    assert report(f"A training step, the peer on its usual {threads}", ours, usual, 0.9)


@pytest.mark.parametrize("mode", ["train", "read"])
def test_writing_200_tokens_against_transformers(mode):
    """By `predict` from the network in training, and by steps from the bundled one."""
    from transformers import GPT2Config, GPT2LMHeadModel

    run = mlab.Run("lm", mode=mode, sentence="T", temperature=1, device="cpu")
    layers, heads = (2, 4) if mode == "train" else (6, 2)
    sizes = {"n_embd": 64, "n_layer": layers, "n_head": heads, "n_positions": 201}
    ends = {"bos_token_id": None, "eos_token_id": None, "activation_function": "relu"}
    peer = GPT2LMHeadModel(GPT2Config(vocab_size=93, **sizes, **ends)).eval()

    def ours(i):
        run.predict("T") if mode == "train" else run.reset().step(200)

    def theirs(i):
        options = {"do_sample": True, "top_k": 0, "max_new_tokens": 200}
        assert peer.generate(torch.tensor([[5]]), **options).shape == (1, 201)

    times = in_turns(ours, theirs, repeats=7)
    assert report(f"200 tokens from {layers} layers", *times, 2.5)


@pytest.mark.pretrained
def test_gpt_2_never_pauses_the_window(open_window, real_models):
    real_models("gpt2")
    app = open_window(mlab.Run("lm", scene="sizes"), size=SIZE)
    watch = Watch(app)
    app.press(app.stage.scenes.buttons["gpt-2"])
    assert app.layers(Tokens)
    began = perf_counter()
    for head in range(1, 13):
        app.window.set(head=head)
        app.until(lambda: app.window.session.current)
    quick = report("Another head of GPT-2", (perf_counter() - began) / 12, 0.05, 1)
    app.window.play(speed="max")
    spin(2_000)
    app.window.pause()
    print(f"\n{app.window.iteration / 2:.0f} tokens/s in the window", end="")
    assert report("The longest pause with GPT-2", max(watch.pauses), 0.1, 1) and quick
