"""The attention lab: a drag against the clock, and a model against transformers."""

import pytest
import torch

import mlab
from mlab.core.figure import Handle
from mlab.data.models import folder_of
from mlab.ml.language import models
from mlab.ml.threads import one_thread
from tests.benchmarks.timing import in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for


def test_dragging_a_query(open_window):
    app = open_window("attention", SIZE)
    rate = drag_for(app, Watch(app), app.layers(Handle)[0].place, 2, radius=40)
    assert report("Dragging a query, against 60 frames/s", 1 / rate, 1 / 60, 0.97)


@pytest.mark.pretrained
@pytest.mark.parametrize("name", ["distilgpt2", "gpt2"])
def test_reading_a_sentence(real_models, name):
    import transformers as t

    real_models(name)
    run = mlab.Run("attention", scene="gpt2", model=name)
    ids = torch.tensor([run._timeline.now.state.sentence.tokens.ids])
    peer = t.AutoModelForCausalLM.from_pretrained(
        folder_of(name), attn_implementation="eager"
    )

    def theirs(i):
        with torch.inference_mode(), one_thread():
            peer(ids, output_attentions=True, logits_to_keep=1).logits.softmax(-1)

    times = in_turns(lambda i: run.reset().finish(), theirs, repeats=7)
    assert report(f"{name}: every head, and the next token", *times, 0.8)


@pytest.mark.pretrained
def test_another_head_of_a_long_text(real_models):
    real_models("gpt2")
    run = mlab.Run("attention", scene="gpt2", text="white light " * 64).finish()
    view, heads = run.home.view(560, 490), iter(range(1, 13))
    (ours,) = in_turns(
        lambda i: run.set(head=next(heads)).frame(view, quick=True), repeats=9
    )
    assert report("Another head of 128 tokens, against a frame", ours, 1 / 30, 1)


@pytest.mark.pretrained
def test_loading_and_running_never_pause_the_window(real_models, open_window):
    real_models("gpt2")
    models._pretrained.cache_clear()
    app = open_window("attention", SIZE)
    watch = Watch(app)
    app.press(app.stage.scenes.buttons["gpt2"])
    app.window.set(text="white light " * 64)
    assert app.settle().frame.results["attention"].shape == (12, 12, 128, 128)
    assert report("Longest pause with GPT-2, against 100 ms", max(watch.pauses), 0.1, 1)
