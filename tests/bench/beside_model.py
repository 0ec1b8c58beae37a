#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""beside_model.py LIBBESIDE_SO

Times a resize from 1080p to 720p while PyTorch keeps the GPU busy in the same process.
Prints Markdown, in microseconds a frame.
"""

import ctypes
import functools
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
import torchvision

FRAMES = 1000


def time_beside(timer: Callable[[int], float], step: Callable[[], object] | None) -> float:
    with ThreadPoolExecutor(1) as pool:
        time = pool.submit(timer, FRAMES)
        while step and not time.done():
            step()
        torch.cuda.synchronize()
        return time.result()


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    library.time_element.restype = library.time_operation.restype = ctypes.c_double
    torch.set_grad_enabled(False)
    half = {"device": "cuda", "dtype": torch.float16}
    model = torchvision.models.resnet50().eval().to(**half)
    batch, matrix = torch.randn(64, 3, 224, 224, **half), torch.randn(4096, 4096, **half)
    loads = {
        "Nothing": None,
        "ResNet-50 on batches of 64": functools.partial(model, batch),
        "Products of 4096x4096 matrices": functools.partial(torch.mm, matrix, matrix),
    }

    card = torch.cuda.get_device_name()
    print(f"| On the default stream of the {card} | Resize and wait | With both transfers |")
    print("| --- | --: | --: |")
    for name, step in loads.items():
        if step:
            step()
        alone = time_beside(library.time_operation, step)
        print(f"| {name} | {alone:.0f} | {time_beside(library.time_element, step):.0f} |")


if __name__ == "__main__":
    main()
