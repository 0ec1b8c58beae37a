#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""torchvision's batched_nms on boxes like those of model-bench, already decoded and thresholded.

Prints Markdown, with the microseconds for 16 slots in one call and in a call for each slot.
"""

import time
from collections.abc import Callable

import torch
from torchvision.ops import batched_nms

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SLOTS, SIZE, CLASSES, MAX_OVERLAP = 16, 640, 3, 0.7
WARM_UP, RUNS = 3, 20


def uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return low + (high - low) * torch.rand(*shape, device=DEVICE)


def microseconds(call: Callable[[], object]) -> float:
    """Without a wait of its own, since batched_nms waits for the count of what it keeps."""
    for _ in range(WARM_UP):
        call()
    start = time.perf_counter()
    for _ in range(RUNS):
        call()
    return (time.perf_counter() - start) / RUNS * 1e6


def print_row(objects: int, anchors_each: int) -> None:
    shape = (SLOTS, objects, anchors_each)
    centres = uniform(0, SIZE, SLOTS, objects, 1, 2) + uniform(-1, 1, *shape, 2)
    sizes = uniform(30, 90, SLOTS, objects, 1, 2) + uniform(-1, 1, *shape, 2)
    boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], -1).flatten(1, 2)
    scores = uniform(0.3, 0.9, *shape).flatten(1)
    classes = uniform(0, CLASSES, SLOTS, objects).long().repeat_interleave(anchors_each, 1)
    groups = (classes + CLASSES * torch.arange(SLOTS, device=DEVICE)[:, None]).flatten()

    whole = microseconds(
        lambda: batched_nms(boxes.flatten(0, 1), scores.flatten(), groups, MAX_OVERLAP)
    )
    each = microseconds(
        lambda: [batched_nms(boxes[i], scores[i], classes[i], MAX_OVERLAP) for i in range(SLOTS)]
    )
    print(f"| {objects} | {objects * anchors_each} | {whole:.0f} | {each:.0f} |", flush=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    print("| Objects | Anchors | One call | A call for each slot |\n| --: | --: | --: | --: |")
    for row in (20, 10), (100, 10), (300, 28):
        print_row(*row)
