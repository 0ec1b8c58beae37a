#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Many decoders, a PyTorch model in a callback, cudaredact and cudadraw.

The model is a stack of convolutions, as deep as it takes to reach the given time for a batch. Its
boxes lie in a grid. Prints Markdown.
"""

import argparse
import contextlib
import time
from collections.abc import Callable
from pathlib import Path

import cudafilters
import torch
from decoders import decoded, time_alone

HAS_GPU = torch.cuda.is_available()
DEVICE, TYPE = ("cuda", "float16") if HAS_GPU else ("cpu", "float32")
SIZE = 640
Model = Callable[[torch.Tensor], torch.Tensor]


def new_model(layers: int, n_boxes: int) -> Model:
    first, other = torch.nn.Conv2d(3, 64, 4, 4), torch.nn.Conv2d(64, 64, 3, 1, 1)
    stack = torch.nn.Sequential(first, *[other] * layers).to(DEVICE, getattr(torch, TYPE))
    places = [(30 * (i % 20), 150 + 32 * (i // 20)) for i in range(n_boxes)]
    boxes = torch.tensor([[x, y, x + 24, y + 28, 0.9, 0] for x, y in places], device=DEVICE)

    def model(images: torch.Tensor) -> torch.Tensor:
        with torch.inference_mode():
            return boxes + 0 * stack(images)[:, :1, 0, :1]

    return model


def seconds_for(model: Model, slots: int) -> float:
    images = torch.zeros(slots, 3, SIZE, SIZE, device=DEVICE, dtype=getattr(torch, TYPE))
    times = []
    for _ in range(20 if HAS_GPU else 1):
        start = time.perf_counter()
        model(images).cpu()
        times.append(time.perf_counter() - start)
    return min(times)


def time_job(stream: str, count: int, model: Model) -> tuple[int, float, float]:
    """Frames, seconds and cores, from the tenth batch on."""
    own = torch.cuda.Stream() if HAS_GPU else None
    marks: list[tuple[int, float, float]] = []

    def detect(batch: cudafilters.Batch) -> None:
        with torch.cuda.stream(own) if HAS_GPU else contextlib.nullcontext():
            batch.add_boxes(model(torch.from_dlpack(batch)))
        marks.append((batch.shape[0], time.perf_counter(), time.process_time()))

    cudafilters.run(
        f"cudatensor name=t type={TYPE} ! queue max-size-buffers=2 max-size-bytes=0"
        " ! cudatensorsplit name=s class-names=person "
        + "".join(
            f"{stream} ! t.sink_{i} s.src_{i} ! cudaredact ! cudadraw ! fakesink "
            for i in range(count)
        ),
        s=detect,
    )
    seconds = marks[-1][1] - marks[9][1]
    return sum(mark[0] for mark in marks[10:]), seconds, (marks[-1][2] - marks[9][2]) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="H.264 in MP4, of several hundred frames")
    parser.add_argument("--decoder", default="nvh264dec")
    parser.add_argument("--streams", type=int, default=16)
    parser.add_argument("--milliseconds", type=float, default=2.8)
    arguments = parser.parse_args()
    stream, count = decoded(arguments.clip, arguments.decoder), arguments.streams

    layers = 1
    while seconds_for(new_model(layers, 1), count) < arguments.milliseconds / 1000:
        layers += 1
    alone = count / seconds_for(new_model(layers, 20), count)
    jobs = {n: time_job(stream, count, new_model(layers, n)) for n in (20, 200)}
    decoders = (jobs[20][0] + 10 * count) / time_alone(stream, count)
    print("| Boxes in a frame | Decoders alone | Model alone | The job | Share | Cores |")
    print("| --- | --: | --: | --: | --: | --: |")
    for n_boxes, (frames, seconds, cores) in jobs.items():
        rate = frames / seconds
        print(
            f"| {n_boxes} | {decoders:.0f} | {alone:.0f} | {rate:.0f}"
            f" | {rate / min(decoders, alone):.0%} | {cores:.1f} |"
        )


if __name__ == "__main__":
    main()
