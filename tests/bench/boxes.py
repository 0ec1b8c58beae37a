#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times what the Python module does in a callback, for 32 slots of 100 boxes.

Prints Markdown, with the median of the batches in microseconds of the thread's CPU time.
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable

import cudafilters
import numpy as np

SLOTS, BOXES, BATCHES, SIZE = 32, 100, 50, 640


def main() -> None:
    random = np.random.default_rng(0)
    corners = random.uniform(0, SIZE - 100, (SLOTS, BOXES, 2))
    rows = np.dstack(
        [
            corners,
            corners + random.uniform(20, 100, corners.shape),
            random.uniform(0.2, 1, (SLOTS, BOXES)),
            random.integers(0, 3, (SLOTS, BOXES)),
        ]
    ).astype(np.float32)
    steps: dict[str, Callable[[cudafilters.Batch], object]] = {
        "`frames`": lambda batch: batch.frames,
        "`slots`": lambda batch: batch.slots,
        "`add_boxes` of an array": lambda batch: batch.add_boxes(rows, 0.25),
        "`add_boxes` of a list": lambda batch: batch.add_boxes(list(rows), 0.25),
        "`add_boxes` with `nms`": lambda batch: batch.add_boxes(rows, 0.25, nms=0.5),
        "`sample` of each frame": lambda batch: [frame.sample for frame in batch.frames],
    }
    times = defaultdict(list)

    def callback(batch: cudafilters.Batch) -> None:
        for name, step in steps.items():
            start = time.thread_time()
            step(batch)
            times[name].append(time.thread_time() - start)

    source = f"videotestsrc num-buffers={BATCHES} pattern=black ! video/x-raw,format=GRAY8"
    cudafilters.run(
        f"cudatensor name=t width={SIZE} height={SIZE} type=uint8 channels=gray"
        " ! cudatensorsplit name=s " + "".join(f"{source} ! t.sink_{i} " for i in range(SLOTS)),
        s=callback,
    )
    print("| Step | Time |\n| --- | --: |")
    for name, seconds in times.items():
        print(f"| {name} | {1e6 * statistics.median(seconds):.0f} |")


if __name__ == "__main__":
    main()
