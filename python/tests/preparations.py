# SPDX-License-Identifier: LGPL-2.1-or-later
"""The rows of docs/models.md, and the steps in OpenCV and Pillow that each of them stands for."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from support import ROOT

Image = pytest.importorskip("PIL.Image")

PROPERTIES = dict(
    re.findall(r"^\| (.*?) \| `(width=.*)` \|$", (ROOT / "docs/models.md").read_text(), re.M)
)
IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


@dataclass(kw_only=True)
class Steps:
    """`pixels` scales a Pillow image to the model's size, as an array of codes."""

    mean: tuple = (0, 0, 0)
    std: tuple = (1, 1, 1)

    def to_codes(self, tensor):
        """Undoes the normalisation of one slot."""
        return (np.transpose(tensor, (1, 2, 0)) * self.std + self.mean) * 255


@dataclass
class Letterbox(Steps):
    stride: int = 640

    def content(self, width, height):
        scale = 640 / max(width, height)
        size = round(width * scale), round(height * scale)
        return *((640 - side) % self.stride // 2 for side in size), *size

    def pixels(self, picture):
        cv2 = pytest.importorskip("cv2")
        left, top, width, height = self.content(*picture.size)
        right, bottom = (640 - width) % self.stride - left, (640 - height) % self.stride - top
        scaled = cv2.resize(np.array(picture), (width, height), interpolation=cv2.INTER_LINEAR)
        return cv2.copyMakeBorder(scaled, top, bottom, left, right, 0, value=(114, 114, 114))


@dataclass
class Stretch(Steps):
    size: tuple

    def pixels(self, picture):
        return np.array(picture.resize(self.size, Image.BILINEAR))


@dataclass
class CentreCrop(Steps):
    shorter_side: int
    resample: int = Image.BILINEAR

    def scaled_size_and_corner(self, size):
        scaled = np.array(size) * self.shorter_side // min(size)
        return scaled, np.rint((scaled - 224) / 2).astype(int)

    def shown_edges(self, size):
        scaled, corner = self.scaled_size_and_corner(size)
        return np.ravel([corner * size / scaled, (corner + 224) * size / scaled])

    def pixels(self, picture):
        scaled, (x, y) = self.scaled_size_and_corner(picture.size)
        return np.array(picture.resize(tuple(scaled), self.resample))[y : y + 224, x : x + 224]


STEPS = {
    "YOLO detection": Letterbox(),
    "YOLO detection of 16:9 frames, as `predict` pads them": Letterbox(stride=32),
    "YOLO classification": CentreCrop(224),
    "ResNet with `IMAGENET1K_V1` weights": CentreCrop(256, **IMAGENET),
    "ResNet with `IMAGENET1K_V2` weights": CentreCrop(232, **IMAGENET),
    "`timm/resnet18.a1_in1k`": CentreCrop(235, Image.BICUBIC, **IMAGENET),
    "`google/vit-base-patch16-224`": Stretch((224, 224), mean=(0.5,) * 3, std=(0.5,) * 3),
    "`microsoft/resnet-50`": CentreCrop(256, Image.BICUBIC, **IMAGENET),
    "`facebook/dinov2-small`": CentreCrop(256, Image.BICUBIC, **IMAGENET),
    "`facebook/detr-resnet-50` on 4:3 frames": Stretch((1066, 800), **IMAGENET),
}


def rows_of(kind):
    return [name for name, steps in STEPS.items() if isinstance(steps, kind)]
