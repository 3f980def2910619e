"""Published GPT-2 and BERT weights, rearranged for mlab's own transformer."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from mlab.ml.transformer.block import ACTIVATIONS
from mlab.ml.transformer.model import Transformer
from mlab.ml.transformer.shape import Design

Config = Mapping[str, Any]
# What would make a model compute something else, with the only value that is built.
_USUAL = {
    "tie_word_embeddings": True,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "position_embedding_type": "absolute",
    "is_decoder": False,
}
# Of a block: queries, keys, values, then merge, its norm, widen, narrow and its norm.
_BERT_PARTS = {
    "distilbert": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
    "bert": "attention.self.query attention.self.key attention.self.value "
    "attention.output.dense attention.output.LayerNorm intermediate.dense "
    "output.dense output.LayerNorm",
}
_BERT_HEADS = {
    "distilbert": ("vocab_transform", "vocab_layer_norm", "vocab_projector.bias"),
    "bert": (
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
    ),
}


class _Named:
    """Tensors by name, whichever wrapper and version saved them."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self.tensors = {}
        for name, tensor in tensors.items():
            for prefix in ("distilbert.", "bert.", "transformer."):
                name = name.removeprefix(prefix)
            name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
            self.tensors[name] = tensor

    def one(self, name: str) -> Tensor:
        return self.tensors[name].float()

    def pair(self, name: str, turned: bool = False) -> tuple[Tensor, ...]:
        weight = self.one(f"{name}.weight")
        return weight.T if turned else weight, self.one(f"{name}.bias")


def converted(config: Config, tensors: Mapping[str, Tensor]) -> Transformer:
    """Raises ValueError or KeyError if it is not such a model."""
    kind = config["model_type"]
    if kind != "gpt2" and kind not in _BERT_PARTS:
        raise ValueError(f"it is a {kind} model, and not GPT-2, BERT or DistilBERT")
    for option, usual in _USUAL.items():
        if config.get(option, usual) != usual:
            raise ValueError(f"its {option} is not {usual}")
    net = (_gpt2 if kind == "gpt2" else _bert)(config, _Named(tensors))
    if net.design.activation not in ACTIVATIONS:
        raise ValueError(f"its activation, {net.design.activation}, is not built")
    return net


def _gpt2(config: Config, w: _Named) -> Transformer:
    tokens, positions = w.one("wte.weight"), w.one("wpe.weight")
    design = Design(
        len(tokens),
        *positions.shape,
        layers=config["n_layer"],
        heads=config["n_head"],
        epsilon=config["layer_norm_epsilon"],
        activation=config["activation_function"],
    )  # type: ignore[misc]
    blocks = tuple(
        {
            "attention_norm": w.pair(f"h.{i}.ln_1"),
            "qkv": w.pair(f"h.{i}.attn.c_attn", turned=True),
            "merge": w.pair(f"h.{i}.attn.c_proj", turned=True),
            "feed_norm": w.pair(f"h.{i}.ln_2"),
            "widen": w.pair(f"h.{i}.mlp.c_fc", turned=True),
            "narrow": w.pair(f"h.{i}.mlp.c_proj", turned=True),
        }
        for i in range(design.layers)
    )
    outer = {"tokens": (tokens,), "positions": (positions,), "norm": w.pair("ln_f")}
    return Transformer(design, outer, blocks)


def _bert(config: Config, w: _Named) -> Transformer:
    kind = config["model_type"]
    small = kind == "distilbert"
    tokens = w.one("embeddings.word_embeddings.weight")
    positions = w.one("embeddings.position_embeddings.weight")
    if not small:  # every token is of the first sentence
        positions = positions + w.one("embeddings.token_type_embeddings.weight")[0]
    design = Design(
        len(tokens),
        *positions.shape,
        layers=config["n_layers" if small else "num_hidden_layers"],
        heads=config["n_heads" if small else "num_attention_heads"],
        causal=False,
        norm_first=False,
        epsilon=config.get("layer_norm_eps", 1e-12),
        activation=config["activation" if small else "hidden_act"],
    )  # type: ignore[misc]
    blocks = []
    for i in range(design.layers):
        layer = f"layer.{i}" if small else f"encoder.layer.{i}"
        q, k, v, *rest = (
            w.pair(f"{layer}.{part}") for part in _BERT_PARTS[kind].split()
        )
        names = "merge", "attention_norm", "widen", "narrow", "feed_norm"
        qkv = tuple(map(torch.cat, zip(q, k, v, strict=True)))
        blocks.append({"qkv": qkv} | dict(zip(names, rest, strict=True)))
    outer = {"tokens": (tokens,), "positions": (positions,)}
    norms = {"norm": w.pair("embeddings.LayerNorm")}
    dense, norm, bias = _BERT_HEADS[kind]
    if bias in w.tensors:
        norms |= {"head": w.pair(dense), "head_norm": w.pair(norm)}
        outer["head_bias"] = (w.one(bias),)
    return Transformer(design, outer | norms, tuple(blocks))
