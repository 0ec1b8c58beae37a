#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Hides the people in several videos or cameras, and names the vehicles and animals.

DETR finds objects in batches of frames. ResNet-18 then takes a closer look at some of its boxes.
Each source is written to a file of its own, and Ctrl-C finishes them.

Needs torch, timm and transformers, which download the two models on first use.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import cudafilters
import timm
import torch
import transformers

Model = Callable[[cudafilters.Batch], None]

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
IMAGENET = "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
WORTH_A_CLOSER_LOOK = "car,truck,bus,boat,bird,cat,dog"


class Detector:
    WIDTH, HEIGHT = 800, 600
    TENSOR = f"width={WIDTH} height={HEIGHT} fit=stretch {IMAGENET}"

    def __init__(self) -> None:
        model = transformers.AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50")
        self.model = model.eval().to(DEVICE)
        self.names = [name for _, name in sorted(model.config.id2label.items())]

    def __call__(self, batch: cudafilters.Batch) -> None:
        found = self.model(torch.from_dlpack(batch).to(DEVICE))
        # The last class is "nothing", and boxes are centres and sizes, as shares of the picture.
        scores, classes = found.logits.softmax(-1)[..., :-1].max(-1, keepdim=True)
        centres, sizes = found.pred_boxes.split(2, -1)
        edges = torch.cat([centres - sizes / 2, centres + sizes / 2], -1)
        edges *= edges.new_tensor([self.WIDTH, self.HEIGHT] * 2)
        batch.add_boxes(torch.cat([edges, scores, classes], -1), min_score=0.7)


class Classifier:
    TENSOR = f"width=224 height=224 fit=crop margin=-0.0234 method=catrom {IMAGENET}"

    def __init__(self) -> None:
        self.model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval().to(DEVICE)
        synonyms = map(timm.data.ImageNetInfo().index_to_description, range(1000))
        self.names = [names.split(",")[0] for names in synonyms]

    def __call__(self, batch: cudafilters.Batch) -> None:
        scores, classes = self.model(torch.from_dlpack(batch).to(DEVICE)).softmax(-1).max(-1)
        # The lower half of each slot, so that its name does not cover the detector's.
        rows = [[(0, 112, 224, 224, *best)] for best in zip(scores.tolist(), classes.tolist())]
        batch.add_boxes(rows, min_score=0.2)


def for_inference(model: Model) -> Model:
    """PyTorch keeps both settings for each thread. Its default stream would hold up the decoders."""
    stream = torch.cuda.Stream() if DEVICE == "cuda" else None

    def call(batch: cudafilters.Batch) -> None:
        with torch.inference_mode(), torch.cuda.stream(stream):
            model(batch)

    return call


def uri(source: str) -> str:
    return source if "://" in source else Path(source).resolve().as_uri()


def class_names(names: Iterable[str]) -> str:
    return f'class-names="{",".join(names)}"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="files, or URIs such as v4l2:///dev/video0")
    parser.add_argument("--output", type=Path, default=Path(), help="where 0.webm, 1.webm... go")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    detector, classifier = Detector(), Classifier()

    description = f"""
        cudatensor name=frames {detector.TENSOR}
        ! cudatensorsplit name=detect {class_names(detector.names)}

        cudatensor name=regions source=regions labels={WORTH_A_CLOSER_LOOK} {classifier.TENSOR}
        ! cudatensorsplit name=classify {class_names(classifier.names)}
    """
    for i, source in enumerate(arguments.sources):
        description += f"""
            uridecodebin uri="{uri(source)}" ! frames.sink_{i}
            detect.src_{i} ! regions.sink_{i}
            classify.src_{i} ! cudaredact labels=person ! cudamirror video-direction=auto
            ! cudadraw ! cudaresize ! vp8enc deadline=1 target-bitrate=8000000 ! webmmux
            ! {(arguments.output / f"{i}.webm").resolve().as_uri()}
        """
    cudafilters.run(description, detect=for_inference(detector), classify=for_inference(classifier))


if __name__ == "__main__":
    main()
