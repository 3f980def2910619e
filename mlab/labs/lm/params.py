from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mlab.core.params import Choice, Number, Numbers, Switch, Words, param
from mlab.core.points import Points
from mlab.data.models import BUNDLED, Model, titles

When = Callable[["Params", Points], bool]

MODES = {
    "train": "Pre-train on a text",
    "read": "Read and write",
    "compare": "GPT beside BERT",
    "tune": "Fine-tune",
    "twins": "Twin encoders",
    "markov": "A source of known entropy",
    "recall": "Toy task: recall",
    "scratchpad": "Toy task: scratchpad",
    "count": "Count parameters",
}
FROM_NOTHING = "train", "markov", "recall", "scratchpad"
MOST_WRITTEN = 2_000
_WRITERS = "opticks-gpt", "opticks-draft", "distilgpt2", "gpt2"
_FILLERS = "opticks-bert", "distilbert"
_SENTENCES = """\
The Prism refracts the Light.
Light is refracted by a Prism.
Glass bends the rays of the sun.
Salt dissolves in Water.
Water will dissolve the Salt.
The cat slept all day."""
_UNPICKED = {"focus": None, "hidden": None}


def _in(*modes: str) -> When:
    return lambda p, data: p.mode in modes


def _whole(label: str, help: str, low: int, high: int, **more: Any) -> Number:
    more.setdefault("span", (low, high))
    return Number(label, help, min=low, max=high, whole=True, **more)


def _size(label: str, help: str, low: int, high: int, **more: Any) -> Number:
    """Of the network that is trained from nothing."""
    more |= {"effect": "restart", "advanced": True, "forgets": True}
    more.setdefault("when", _in(*FROM_NOTHING))
    return _whole(label, help, low, high, **more)


def _counted(label: str, help: str, high: int, span: tuple[int, int]) -> Number:
    when = _in("count")
    return _whole(label, help, 1, high, span=span, log=True, effect="view", when=when)


def _looking(label: str, help: str, low: int, high: int, **more: Any) -> Number:
    when = _in(*FROM_NOTHING, "tune", "read")
    return _whole(label, help, low, high, effect="view", when=when, **more)


def _samples(p: "Params", data: Points) -> bool:
    if p.mode == "read":
        return p.model not in _FILLERS
    return p.mode in ("train", "tune") and not p.masks


def _learns(p: "Params", data: Points) -> bool:
    return p.learns


@dataclass(frozen=True)
class Params:
    mode: str = param(
        "train",
        Choice(
            "Job",
            "What to do with a language model.",
            MODES,
            effect="restart",
            forgets=True,
            suits=lambda value, data: _UNPICKED,
        ),
    )

    # Learning
    objective: str = param(
        "causal",
        Choice(
            "Guess",
            "GPT guesses each next token. BERT guesses tokens that are hidden from it.",
            {"causal": "The next token", "masked": "Hidden tokens"},
            effect="restart",
            forgets=True,
            when=_in("train"),
        ),
    )
    causal_mask: bool = param(
        True,
        Switch(
            "Causal mask",
            "Without it, a token may look at the very one that it has to guess.",
            effect="restart",
            forgets=True,
            when=lambda p, data: p.mode in ("train", "markov") and not p.masks,
        ),
    )
    mask_rate: float = param(
        0.15,
        Number(
            "Share hidden",
            "The chance that each token is hidden, and so has to be guessed.",
            min=0,
            max=1,
            span=(0, 1),
            when=lambda p, data: p.masks,
        ),
    )
    next_sentence: bool = param(
        False,
        Switch(
            "Next-sentence objective",
            "Also guess whether a second stretch of text follows on from the first. "
            "BERT did this, and RoBERTa dropped it.",
            effect="restart",
            forgets=True,
            when=lambda p, data: p.masks,
        ),
    )
    predictability: float = param(
        0.9,
        Number(
            "Predictability",
            "The chance that the source follows its habits, and not a fair die.",
            min=0,
            max=1,
            span=(0, 1),
            when=_in("markov"),
        ),
    )
    scratchpad: bool = param(
        True,
        Switch(
            "Scratchpad",
            "The model writes the parity so far after each bit, and not just the last.",
            effect="restart",
            forgets=True,
            when=_in("scratchpad"),
        ),
    )
    bits: int = param(
        16,
        _whole(
            "Bits", "In a problem.", 4, 32, effect="restart", when=_in("scratchpad")
        ),
    )
    auxiliary: float = param(
        0.5,
        Number(
            "Language weight λ",
            "The weight of the next-token loss, per token, beside the task's loss.",
            min=0,
            max=100,
            span=(0.01, 10),
            log=True,
            zero=True,
            effect="restart",
            when=_in("tune"),
        ),
    )
    keywords: str = param(
        "Light",
        Words(
            "Label: has one of these words",
            "The rule that labels each passage yes or no. Case does not matter.",
            most=300,
            rows=1,
            effect="restart",
            when=_in("tune"),
        ),
    )
    base: str = param(
        "opticks-draft",
        Choice(
            "Start from",
            "A bundled model that was pre-trained on Opticks.",
            {"opticks-draft": "1 layer", "opticks-gpt": "6 layers"},
            effect="restart",
            advanced=True,
            when=_in("tune"),
        ),
    )
    prompt: str = param(
        "",
        Words(
            "Prompt",
            "Your own text, for the model to read and to go on from. "
            "Type [MASK] to hide a token.",
            most=1_000,
            rows=1,
            effect="view",
            of_the_data=True,
            suits=lambda value, data: _UNPICKED,
            when=_in(*FROM_NOTHING, "tune"),
        ),
    )

    # Trained models
    model: str = param(
        "opticks-gpt",
        Model(
            "Model",
            "The Opticks models read letters, and the others parts of words.",
            titles(*_WRITERS, *_FILLERS),
            waits=True,
            suits=lambda value, data: _UNPICKED,
            when=_in("read"),
        ),
    )
    gpt: str = param(
        "opticks-gpt",
        Model(
            "GPT", "It reads leftwards only.", titles(*_WRITERS), when=_in("compare")
        ),
    )
    bert: str = param(
        "opticks-bert",
        Model("BERT", "It reads both ways.", titles(*_FILLERS), when=_in("compare")),
    )
    encoder: str = param(
        "opticks-bert",
        Model(
            "Encoder",
            "The bundled one is tuned here. The others are used as they are.",
            titles(*_FILLERS, "minilm"),
            when=_in("twins"),
        ),
    )
    sentence: str = param(
        "The Light is refracted by the ",
        Words(
            "Sentence",
            "Any text. Type [MASK] for BERT to fill in.",
            most=1_000,
            effect="restart",
            waits=True,
            suits=lambda value, data: _UNPICKED | {"blank": None},
            when=_in("read", "compare"),
        ),
    )
    changed: str = param(
        "The Light in the Glass",
        Words(
            "With a later word changed",
            "The same sentence, up to some place.",
            most=1_000,
            effect="view",
            when=_in("compare"),
        ),
    )
    blank: int | None = param(
        None,
        _whole(
            "Hidden character",
            "Both models guess the token that holds this character, counted from 0.",
            0,
            999,
            span=(0, 60),
            none="Hide the usual token",
            effect="view",
            advanced=True,
            when=_in("compare"),
        ),
    )
    sentences: str = param(
        _SENTENCES,
        Words(
            "Sentences",
            "One on each line, and twelve at most.",
            rows=6,
            listed=True,
            effect="view",
            when=_in("twins"),
        ),
    )
    pair: tuple[int, ...] = param(
        (1, 2),
        Numbers(
            "Pair",
            "The two sentences that the twins read, counted from 1.",
            _whole("", "", 1, 12),
            2,
            effect="view",
            advanced=True,
            when=_in("twins"),
        ),
    )

    # Sampling
    temperature: float = param(
        0.8,
        Number(
            "Temperature",
            "The scores are divided by it. At 0 the likeliest token is always taken.",
            min=0,
            max=100,
            span=(0, 2),
            waits=True,
            when=_samples,
        ),
    )
    top_k: int | None = param(
        None,
        _whole(
            "Top-k",
            "Only this many of the likeliest tokens may be drawn.",
            1,
            10**6,
            span=(1, 100),
            log=True,
            none="No top-k cut",
            waits=True,
            when=_samples,
        ),
    )
    top_p: float = param(
        1.0,
        Number(
            "Top-p",
            "Only the fewest tokens whose chances add up to this may be drawn.",
            min=0,
            max=1,
            span=(0, 1),
            waits=True,
            when=_samples,
        ),
    )
    length: int = param(
        200,
        _whole(
            "Tokens to write",
            "By a run to its budget's end, and by `predict`.",
            1,
            MOST_WRITTEN,
            span=(1, 500),
            waits=True,
            advanced=True,
            when=lambda p, data: p.mode == "read" and _samples(p, data),
        ),
    )

    # Looking inside
    layer: int = param(
        1,
        _looking("Layer", "Whose attention shows.", 1, 96, span=(1, 12), advanced=True),
    )
    head: int = param(
        1,
        _looking("Head", "Whose attention shows.", 1, 96, span=(1, 12), advanced=True),
    )
    focus: int | None = param(
        None,
        _looking(
            "Token",
            "The token whose guesses and attention show, counted from 0.",
            0,
            10_000,
            span=(0, 100),
            none="Follow the usual token",
            advanced=True,
            of_the_data=True,
        ),
    )
    hidden: tuple[int, ...] | None = param(
        None,
        Numbers(
            "Masked positions",
            "The tokens that are hidden from BERT, counted from 0.",
            _whole("", "", 0, 10_000),
            1_000,
            none="none",
            effect="view",
            advanced=True,
            when=lambda p, data: p.mode == "read" and p.model not in _WRITERS,
        ),
    )

    # The network that is trained from nothing
    layers: int = param(2, _size("Layers", "Transformer blocks.", 1, 6))
    width: int = param(
        64,
        _size(
            "Width",
            "Numbers in each token's vector. Its control moves in steps of 8.",
            8,
            192,
            suits=lambda value, data: (
                {"width": 8 * round(value / 8)} if 8 <= value <= 192 else {}
            ),
        ),
    )
    heads: int = param(4, _size("Heads", "They share the width equally.", 1, 8))
    context: int = param(
        32,
        _size("Context", "Tokens read at a time.", 4, 128, when=_in("train", "markov")),
    )
    positions: str = param(
        "usual",
        Choice(
            "Positions",
            "A learned vector for each place, as in GPT-2, or rotations. "
            "The usual is learned, but RoPE for hidden tokens and the scratchpad.",
            {"usual": "Usual", "learned": "Learned", "rope": "RoPE"},
            effect="restart",
            advanced=True,
            forgets=True,
            when=_in(*FROM_NOTHING),
        ),
    )
    learning_rate: float = param(
        0.003,
        Number(
            "Learning rate",
            "Adam's, at its peak.",
            min=0,
            max=1,
            span=(1e-4, 0.1),
            log=True,
            advanced=True,
            when=_learns,
        ),
    )
    batch_size: int = param(
        16, _whole("Batch size", "Passages a step.", 1, 64, advanced=True, when=_learns)
    )

    # The calculator
    V: int = param(
        50_257, _counted("Vocabulary V", "Different tokens.", 10**7, (50, 300_000))
    )
    T: int = param(
        1_024, _counted("Context T", "Learned positions.", 10**7, (16, 32_768))
    )
    d: int = param(
        768, _counted("Width d", "Of a token's vector.", 10**5, (16, 16_384))
    )
    L: int = param(12, _counted("Layers L", "Transformer blocks.", 1_000, (1, 128)))
    card: str = param(
        "gpt-3",
        Choice(
            "Card",
            "What was reported of a famous model.",
            {
                "gpt-1": "GPT-1",
                "bert": "BERT",
                "gpt-2": "GPT-2",
                "roberta": "RoBERTa",
                "sentence-bert": "Sentence-BERT",
                "gpt-3": "GPT-3",
                "chain-of-thought": "Chain of thought",
            },
            effect="view",
            when=_in("count"),
        ),
    )

    @property
    def masks(self) -> bool:
        return self.mode == "train" and self.objective == "masked"

    @property
    def cheats(self) -> bool:
        return self.mode in ("train", "markov") and not (self.masks or self.causal_mask)

    @property
    def rope(self) -> bool:
        usual = self.masks or self.mode == "scratchpad"
        return usual if self.positions == "usual" else self.positions == "rope"

    @property
    def uses_data(self) -> bool:
        tuned = self.mode == "twins" and self.encoder in BUNDLED
        return tuned or self.mode in ("train", "tune")

    @property
    def learns(self) -> bool:
        return self.uses_data or self.mode in FROM_NOTHING

    @property
    def random(self) -> bool:
        return self.learns or self.mode == "read"

    @property
    def loads(self) -> tuple[str, ...]:
        return {
            "read": (self.model,),
            "compare": (self.gpt, self.bert),
            "tune": (self.base,),
            "twins": (self.encoder,),
        }.get(self.mode, ())
