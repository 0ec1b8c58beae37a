#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""How often ResNet-18 gives the same top class from our tensors as from Pillow and torchvision.

Takes seeded random regions of the clips' frames, and counts those where the model gives over 50%
to a class from the reference's tensor. Uses the GPU if there is one. Prints Markdown.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import cudafilters
import gi
import numpy as np
import torch
import torchvision
from PIL import Image
from torchvision import transforms

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SMALLEST_SIDE = 48

# cudatensor's properties, and the step before the centre crop that they stand for.
RECIPES = {
    "timm": (
        "margin=-0.0234 method=catrom",
        transforms.Resize(235, transforms.InterpolationMode.BICUBIC),
    ),
    "torchvision": ("margin=-0.0625", transforms.Resize(256)),
}


def load_model(weights: Path | None) -> torch.nn.Module:
    if weights is None:
        from huggingface_hub import hf_hub_download

        weights = Path(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    if weights.suffix == ".safetensors":
        from safetensors.torch import load_file

        state = load_file(weights)
    else:
        state = torch.load(weights, weights_only=True)
    model = torchvision.models.resnet18()
    model.load_state_dict(state)
    return model.eval().to(DEVICE)


def to_pillow(sample: Gst.Sample) -> Image.Image:
    """Converted by GStreamer's own elements, so that none of our code has touched it."""
    caps = Gst.Caps.from_string("video/x-raw,format=RGBx")
    converted = GstVideo.video_convert_sample(sample, caps, Gst.CLOCK_TIME_NONE)
    info, buffer = GstVideo.VideoInfo.new_from_caps(converted.get_caps()), converted.get_buffer()
    data = buffer.extract_dup(0, buffer.get_size())
    return Image.frombytes("RGB", (info.width, info.height), data, "raw", "RGBX")


def edges_of(slot: cudafilters.Slot) -> tuple[int, int, int, int]:
    """Of its whole region, before the crop."""
    buffer = slot.frame.sample.get_buffer()
    region = GstVideo.buffer_get_video_region_of_interest_meta_id(buffer, slot.region_id)
    return region.x, region.y, region.x + region.w, region.y + region.h


def tensors(
    clip: Path, recipe: str, step: int, count: int
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Ours and the reference's, of `count` regions in every `step`th frame."""
    properties, resize = RECIPES[recipe]
    reference = transforms.Compose(
        [resize, transforms.CenterCrop(224), transforms.ToTensor(), transforms.Normalize(MEAN, STD)]
    )
    random = np.random.default_rng(0)
    frame_numbers = itertools.count()

    def pick_regions(batch: cudafilters.Batch) -> None:
        if next(frame_numbers) % step:
            return
        size = np.array(batch.slots[0].source[2:])
        sides = random.integers(SMALLEST_SIDE, size, (count, 2))
        corners = random.integers(0, size - sides)
        in_slot = np.hstack([corners, corners + sides]) * 64 / np.tile(size, 2)
        batch.add_boxes([[(*edges, 1, 0) for edges in in_slot]])

    description = f"""
        uridecodebin uri={clip.resolve().as_uri()} ! video/x-raw
        ! cudatensor width=64 height=64 fit=stretch ! cudatensorsplit name=pick  pick.src_0
        ! cudatensor source=regions max-batch-size={count} width=224 height=224 fit=crop
            {properties} mean="{MEAN}" std="{STD}"
    """
    for batch in cudafilters.batches(description, pick=pick_regions):
        if batch.slots:
            picture = to_pillow(batch.frames[0].sample)
            theirs = [reference(picture.crop(edges_of(slot))) for slot in batch.slots]
            yield torch.from_dlpack(batch).to(DEVICE), torch.stack(theirs).to(DEVICE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--weights", type=Path, help="of timm/resnet18.a1_in1k, if not downloaded")
    parser.add_argument("--step", type=int, default=10, help="from one frame to the next")
    parser.add_argument("--regions", type=int, default=32, help="in each frame")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    model = load_model(arguments.weights)

    device = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    print(f"| Steps, on {device} | Regions | Sure | The same class | Share |")
    print("| --- | --: | --: | --: | --: |")
    for recipe in RECIPES:
        total = sure = same = 0
        for clip in arguments.clips:
            for ours, theirs in tensors(clip, recipe, arguments.step, arguments.regions):
                scores, classes = model(theirs).softmax(-1).max(-1)
                is_sure = scores > 0.5
                total += len(scores)
                sure += int(is_sure.sum())
                same += int((model(ours[is_sure]).argmax(-1) == classes[is_sure]).sum())
        share = f"{same / sure:.2%}" if sure else "none"
        print(f"| {recipe} | {total} | {sure} | {same} | {share} |", flush=True)


if __name__ == "__main__":
    main()
