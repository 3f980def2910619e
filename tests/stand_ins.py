"""Tiny random models under the pretrained ones' names, so tests need no network."""

import hashlib
import json
import tempfile
from pathlib import Path

from filelock import FileLock

CORPUS = Path(__file__).parents[1] / "resources" / "data" / "opticks.txt"
SIZE = 400  # tokens
CLASSES = {9: "ostrich, Struthio camelus", 134: "crane", 517: "crane", 859: "toaster"}


def home():
    """A folder to use as HF_HOME. It is made once for each version of this file."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    return Path(tempfile.gettempdir()) / f"mlab-stand-ins-{version}"


def provide():
    listing = home() / "mlab-folders.json"
    with FileLock(f"{home()}.lock"):
        if not listing.exists():
            names = [_save(*entry) for entry in _models()]
            listing.write_text(json.dumps({n: str(home() / n) for n in names}))


def _models():
    import transformers as t

    gpt = {"vocab_size": SIZE, "n_embd": 24, "n_head": 12, "bos_token_id": 0}
    gpt |= {"eos_token_id": 0, "n_positions": 256}
    bert = {"vocab_size": SIZE, "max_position_embeddings": 256}
    small = {"dim": 24, "hidden_dim": 48, "n_layers": 2, "n_heads": 12}
    mini = {"hidden_size": 24, "intermediate_size": 48, "num_hidden_layers": 2}
    resnet = {"embedding_size": 8, "hidden_sizes": [8, 16, 16, 32]}
    resnet["id2label"] = {i: f"thing {i}" for i in range(1000)} | CLASSES
    pairs, pieces = _byte_pairs(), _word_pieces()
    yield "distilgpt2", t.GPT2LMHeadModel(t.GPT2Config(n_layer=2, **gpt)), pairs
    yield "gpt2", t.GPT2LMHeadModel(t.GPT2Config(n_layer=3, **gpt)), pairs
    yield (
        "distilbert",
        t.DistilBertForMaskedLM(t.DistilBertConfig(**bert, **small)),
        pieces,
    )
    yield "minilm", t.BertModel(t.BertConfig(**bert, **mini)), pieces
    config = t.ResNetConfig(depths=[1, 2, 1, 1], **resnet)
    yield "resnet-50", t.ResNetForImageClassification(config), None


def _save(name, model, tokenizer):
    import torch

    rng = torch.Generator().manual_seed(len(name))
    for key, weight in model.state_dict().items():
        if weight.is_floating_point():  # so that no bias or gain goes untested
            noise = torch.randn(weight.shape, generator=rng)
            if weight.ndim > 1:
                weight.copy_(noise * 1.3 * weight[0].numel() ** -0.5)
            else:
                weight.copy_(0.1 * noise + key.endswith(("weight", "running_var")))
    model.save_pretrained(folder := home() / name)
    if tokenizer:
        tokenizer.save(str(folder / "tokenizer.json"))
    else:
        settings = {"image_mean": [0.485, 0.456, 0.406], "size": 64, "crop_pct": 0.875}
        settings |= {"image_std": [0.229, 0.224, 0.225], "resample": 3}
        (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return name


def _text():
    return [CORPUS.read_text("utf-8")[:20_000]]


def _byte_pairs():
    from tokenizers import ByteLevelBPETokenizer

    made = ByteLevelBPETokenizer()
    made.train_from_iterator(
        _text(), SIZE, show_progress=False, special_tokens=["<|endoftext|>"]
    )
    return made


def _word_pieces():
    from tokenizers import BertWordPieceTokenizer

    trained = BertWordPieceTokenizer()
    trained.train_from_iterator(_text(), SIZE, show_progress=False)
    ordered = sorted(trained.get_vocab(), key=lambda t: (not t[1:].isupper(), t))
    return BertWordPieceTokenizer({token: i for i, token in enumerate(ordered)})
