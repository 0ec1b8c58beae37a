# SPDX-License-Identifier: LGPL-2.1-or-later
"""The steps that docs/models.md is held against are those of the libraries themselves."""

import numpy as np
import pytest
from hub import needs_model
from preparations import STEPS
from support import on_cpu, photo

pytestmark = on_cpu


def assert_same_steps(row, transform, size=(640, 480)):
    picture = photo("astronaut", size)
    theirs, wanted = STEPS[row].to_codes(np.asarray(transform(picture))), STEPS[row].pixels(picture)
    assert theirs.shape == wanted.shape and np.abs(theirs - wanted).max() < 0.01


@pytest.mark.parametrize("weights", ["IMAGENET1K_V1", "IMAGENET1K_V2"])
def test_torchvision(weights):
    transform = pytest.importorskip("torchvision").models.ResNet50_Weights[weights].transforms()
    assert_same_steps(f"ResNet with `{weights}` weights", transform)


def test_timm():
    timm = pytest.importorskip("timm")
    settings = timm.get_pretrained_cfg("resnet18.a1_in1k").to_dict()
    transform = timm.data.create_transform(**timm.data.resolve_data_config(settings))
    assert_same_steps("`timm/resnet18.a1_in1k`", transform)


@pytest.mark.parametrize("row", [row for row in STEPS if "/" in row and "timm" not in row])
def test_transformers(row):
    transformers, name = pytest.importorskip("transformers"), row.split("`")[1]
    needs_model(name, ["config.json", "preprocessor_config.json"])
    processor = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")
    assert_same_steps(row, lambda picture: processor(picture)["pixel_values"][0])
