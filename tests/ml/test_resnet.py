"""mlab's ResNet against the one in `transformers`."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

import mlab
from mlab.data.models import WEIGHTS, folder_of
from mlab.ml.resnet import described, loaded
from tests.mock_hub import copy_of


def assert_like_transformers(folder):
    from transformers import ResNetForImageClassification

    about, ours = described(folder, ""), loaded(folder, "")
    theirs = ResNetForImageClassification.from_pretrained(folder).double().eval()
    photos = [about.framed(mlab.dataset(name).photo) for name in ("cat", "rocket")]
    x = (torch.tensor(np.array(photos)).permute(0, 3, 1, 2) / 255).requires_grad_()
    steps = json.loads((folder / "preprocessor_config.json").read_text())
    mean, spread = (
        torch.tensor(steps[name]).view(3, 1, 1) for name in ("image_mean", "image_std")
    )
    found, expected = ours(x), theirs((x.double() - mean) / spread).logits
    assert (found - expected).abs().max() < 1e-4 * expected.abs().max()
    slope, wanted = (
        torch.autograd.grad(y[:, 9].sum(), x)[0] for y in (found, expected)
    )
    assert (slope - wanted).norm() < 0.01 * wanted.norm()  # a ReLU at 0 may differ


def test_the_stand_in():
    assert_like_transformers(folder_of("resnet-50"))


@pytest.mark.pretrained
def test_the_real_one(real_models):
    real_models("resnet-50")
    assert_like_transformers(folder_of("resnet-50"))


@pytest.mark.parametrize(
    "design",
    [
        {"layer_type": "basic"},
        {"downsample_in_bottleneck": True},
        {"downsample_in_first_stage": True},
    ],
)
def test_other_resnets(tmp_path, design):
    from transformers import ResNetConfig, ResNetForImageClassification

    torch.manual_seed(0)
    sizes = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [2, 1]}
    net = ResNetForImageClassification(ResNetConfig(num_labels=10, **sizes, **design))
    net.save_pretrained(folder := copy_of("resnet-50", tmp_path / "model"))
    assert_like_transformers(folder)


@pytest.mark.parametrize("shape", [(213, 320), (301, 77), (90, 90), (3, 11)])
def test_a_photo_is_framed_as_the_preprocessor_does(shape):
    from transformers import ConvNextImageProcessorPil

    folder = folder_of("resnet-50")
    colours = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    theirs = ConvNextImageProcessorPil.from_pretrained(folder)(
        Image.fromarray(colours), do_rescale=False, do_normalize=False
    )
    framed = described(folder, "").framed(colours)
    np.testing.assert_equal(framed.transpose(2, 0, 1), theirs.pixel_values[0])


@pytest.mark.parametrize(
    ("file", "change", "said"),
    [
        ("config.json", {"model_type": "vit"}, "it is a vit model, and not a ResNet"),
        ("config.json", {"hidden_act": "gelu"}, "gelu, is not built"),
        ("config.json", {"depths": [1, 3, 1, 1]}, "it lacks 'resnet.encoder.stages.1"),
        ("config.json", {"id2label": {"0": "a", "1": "b"}}, "one for each output"),
        ("preprocessor_config.json", {"size": 10**6}, "32 to 383"),
        ("preprocessor_config.json", {"image_std": [0, 0, 0]}, "not numbers"),
        ("preprocessor_config.json", None, "has no preprocessor_config.json"),
        (WEIGHTS, b"not weights", "Cannot use Mine here"),
    ],
)
def test_anything_else_is_refused(tmp_path, file, change, said):
    path = copy_of("resnet-50", tmp_path / "model") / file
    if isinstance(change, dict):
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    else:
        path.write_bytes(change) if change else path.unlink()
    with pytest.raises(mlab.InputError, match=said):
        loaded(path.parent, "Mine")
