#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""beside_model.py LIBBESIDE_SO

Times a resize from 1080p to 720p while PyTorch keeps the GPU busy in the same process. Each frame
is uploaded, resized, downloaded and waited for. Prints Markdown, in microseconds a frame.
"""

import ctypes
import functools
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
import torchvision

FRAMES = 1000


class Timing(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in ("time", "cpu", "median", "worst")]


def time_beside(library: ctypes.CDLL, step: Callable[[], object] | None) -> Timing:
    with ThreadPoolExecutor(1) as pool:
        timing = pool.submit(library.time_resize, b"video/x-raw", FRAMES)
        while step and not timing.done():
            step()
        torch.cuda.synchronize()
        return timing.result()


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    library.time_resize.restype = Timing
    torch.set_grad_enabled(False)
    half = {"device": "cuda", "dtype": torch.float16}
    model = torchvision.models.resnet50().eval().to(**half)
    batch, matrix = torch.randn(64, 3, 224, 224, **half), torch.randn(4096, 4096, **half)
    loads = {
        "Nothing": None,
        "ResNet-50 on batches of 64": functools.partial(model, batch),
        "Products of 4096x4096 matrices": functools.partial(torch.mm, matrix, matrix),
    }

    print(f"| On the default stream of the {torch.cuda.get_device_name()} | Mean | Median | 99th |")
    print("| --- | --: | --: | --: |")
    for name, step in loads.items():
        if step:
            step()
        timing = time_beside(library, step)
        print(f"| {name} | {timing.time:.0f} | {timing.median:.0f} | {timing.worst:.0f} |")


if __name__ == "__main__":
    main()
