#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a Python callback of cudacustom costs, and the writer. Prints Markdown, in microseconds a frame."""

import statistics
import time
from collections.abc import Callable

import cudafilters
import cupy
import torch

FRAMES = 5000


def time_line(elements: str, width: int, memory: str, **callbacks: Callable[..., object]) -> float:
    """One frame is repeated, and stays on the GPU."""
    caps = f"{memory},format=RGBA,width={width},height={width * 9 // 16}"
    source = f"videotestsrc num-buffers=1 ! cudaresize ! {caps} ! cudamirror ! {caps}"

    def seconds(frames: int) -> float:
        start = time.perf_counter()
        cudafilters.run(
            f"{source} ! imagefreeze num-buffers={frames} ! {elements} ! {caps} ! fakesink",
            **callbacks,
        )
        return time.perf_counter() - start

    return statistics.median((seconds(FRAMES + 10) - seconds(10)) / FRAMES * 1e6 for _ in range(3))


def time_writer(width: int) -> float:
    picture = torch.zeros(width * 9 // 16, width, 3, dtype=torch.uint8, device="cuda")
    with cudafilters.writer("video/x-raw,format=NV12 ! fakesink") as writer:
        for frame in range(-100, FRAMES):
            if frame == 0:
                start = time.perf_counter()
            writer.write(picture)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / FRAMES * 1e6


def main() -> None:
    callbacks = {
        "that does nothing, in place": lambda frame: None,
        "with PyTorch's two views": lambda frame: (
            torch.from_dlpack(frame.input),
            torch.from_dlpack(frame.output),
        ),
        "with CuPy's two views": lambda frame: (
            cupy.from_dlpack(frame.input),
            cupy.from_dlpack(frame.output),
        ),
    }
    cases = [(640, "video/x-raw"), (3840, "video/x-raw"), (1920, "video/x-raw(memory:CUDAMemory)")]
    torch.zeros(1, device="cuda")
    print("| RGBA | 360p | 4K | 1080p as CUDAMemory |\n| --- | --: | --: | --: |")
    print("| cudamirror |", *(f"{time_line('cudamirror', *case):.0f} |" for case in cases))
    for name, callback in callbacks.items():
        element = f"cudacustom name=c in-place={'in place' in name}"
        times = (f"{time_line(element, *case, c=callback):.0f} |" for case in cases)
        print(f"| A callback {name} |", *times)
    print(f"| The writer, from RGB to NV12 | {time_writer(640):.0f} | {time_writer(3840):.0f} | |")


if __name__ == "__main__":
    main()
