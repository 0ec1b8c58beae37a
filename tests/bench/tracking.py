#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scores cudatrack with TrackEval on sequences in MOT's format, and times it on a crowd.

A folder has det.txt and gt.txt, by themselves or in det/ and gt/. Its seqinfo.ini gives the rate.
"""

import argparse
import configparser
import pathlib
import subprocess
from typing import Any

import numpy as np
from numpy.typing import NDArray
from trackeval.metrics import HOTA

Rows = NDArray[np.float64]


def track(program: str, detections: Rows, rate: float) -> tuple[Rows, float]:
    """The rows with their ids and in whole pixels, as regions are, and the time of a frame."""
    rows = detections[np.argsort(detections[:, 0], kind="stable"), :7]
    edges = np.rint(np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])
    rows[:, 2:6] = np.c_[edges[:, :2], edges[:, 2:] - edges[:, :2]]
    size = [str(int(side)) for side in edges[:, 2:].max(0)]
    text = "".join(" ".join(map(str, row)) + "\n" for row in np.delete(rows, 1, axis=1))
    *ids, time = subprocess.check_output([program, *size, str(rate)], input=text, text=True).split()
    rows[:, 1] = np.array(ids, float)
    return rows, float(time)


def overlaps(a: Rows, b: Rows) -> Rows:
    first = np.maximum(a[:, None, 2:4], b[None, :, 2:4])
    last = np.minimum((a[:, 2:4] + a[:, 4:6])[:, None], (b[:, 2:4] + b[:, 4:6])[None])
    shared = (last - first).clip(0).prod(2)
    return shared / (a[:, 4:6].prod(1)[:, None] + b[:, 4:6].prod(1)[None] - shared)


def hota(truth: Rows, tracks: Rows) -> float:
    frames = range(int(max(truth[:, 0].max(), tracks[:, 0].max())) + 1)
    data: dict[str, Any] = {}
    for name, rows in (("gt", truth), ("tracker", tracks)):
        known, ids = np.unique(rows[:, 1], return_inverse=True)
        data |= {f"num_{name}_ids": len(known), f"num_{name}_dets": len(rows)}
        data[f"{name}_ids"] = [ids[rows[:, 0] == frame] for frame in frames]
    data["similarity_scores"] = [
        overlaps(truth[truth[:, 0] == frame], tracks[tracks[:, 0] == frame]) for frame in frames
    ]
    return 100 * float(HOTA().eval_sequence(data)["HOTA"].mean())


def read(folder: pathlib.Path, name: str, step: int) -> Rows:
    """Of every `step`th frame, which then count from 0."""
    rows = np.loadtxt(next(folder.rglob(f"{name}.txt")), delimiter=",", ndmin=2)
    rows = rows[(rows[:, 0] - 1) % step == 0]
    rows[:, 0] = (rows[:, 0] - 1) // step
    return rows


def crowd(count: int) -> Rows:
    """People who walk straight on at 1080p, for four seconds."""
    random = np.random.default_rng(1)
    starts, steps = random.uniform(0, (1880, 990), (count, 2)), random.normal(0, 1.5, (count, 2))
    places = [starts + frame * steps + random.normal(0, 1, (count, 2)) for frame in range(120)]
    return np.array(
        [(frame, -1, x, y, 36, 90, 0.9) for frame, each in enumerate(places) for x, y in each]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="build/tests/bench/track-bench")
    parser.add_argument("folders", nargs="*", type=pathlib.Path)
    parser.add_argument("--rate", type=float, help="frames a second, without a seqinfo.ini")
    arguments = parser.parse_args()

    print("| Sequence | Frames | HOTA | Microseconds a frame |\n| --- | --- | --: | --: |")
    for folder in arguments.folders:
        info = configparser.ConfigParser()
        info.read(folder / "seqinfo.ini")
        rate = info.getfloat("Sequence", "frameRate", fallback=arguments.rate)
        if not rate:
            parser.error(f"{folder} has no seqinfo.ini, so give --rate")
        for step in (1, 3):
            truth = read(folder, "gt", step)
            tracks, time = track(arguments.program, read(folder, "det", step), rate / step)
            score = hota(truth[truth[:, 6] != 0], tracks)
            print(f"| {folder.name} | 1 in {step} | {score:.1f} | {time} |")
    print(f"| 500 objects | | | {track(arguments.program, crowd(500), 30)[1]} |")


if __name__ == "__main__":
    main()
