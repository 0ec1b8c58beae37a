#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""chart.py TABLE PICTURE: draws some rows of kernel-bench's table. Needs Matplotlib."""

import csv
import sys

import matplotlib.pyplot as plt
import numpy as np

WORK = [
    "mirror horiz 4K",
    "resize 4K to 1080p lanczos",
    "resize 1080p to 4K lanczos",
    "warp 4K 15 deg bilinear",
    "warp 4K 15 deg catrom",
    "perspective 4K bilinear",
    "undistort 4K bilinear",
    "remap 4K bilinear",
    "compare 4K",
    "canny 4K noise",
]
# By the table's column.
CONTENDERS = {
    "ours": ("cudafilters", "#2a7f62"),
    "cv-cuda": ("CV-CUDA", "#5b7fb3"),
    "npp": ("NPP", "#9a9a9a"),
    "copy": ("A copy of the same bytes", "#d9c38b"),
}


def time_of(row: dict[str, str], column: str) -> float:
    """Only HQResize has CV-CUDA's Lanczos."""
    return float(row[column]) or (float(row["hqresize"]) if column == "cv-cuda" else 0)


def main(table: str, picture: str) -> None:
    with open(table) as file:
        header, *rows = csv.reader(file, delimiter="\t")
    times = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    figure, panels = plt.subplots(1, 2, figsize=(10, 6.5), sharey=True, layout="constrained")

    for panel, pixels in zip(panels, ("GRAY8", "RGBA"), strict=True):
        places = np.array([i for i, work in enumerate(WORK) if f"{work} {pixels}" in times])
        for offset, (column, (name, colour)) in enumerate(CONTENDERS.items()):
            lengths = [time_of(times[f"{WORK[i]} {pixels}"], column) for i in places]
            bars = panel.barh(
                places + (offset - 1.5) * 0.22, lengths, 0.22, color=colour, label=name
            )
            panel.bar_label(bars, [length or "" for length in lengths], fontsize=7, padding=2)
        panel.set(title=pixels, xlabel=f"µs a frame {header[0].removeprefix('work ')}")
        panel.margins(x=0.1)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(WORK)), WORK)
    panels[0].invert_yaxis()
    panels[1].legend(loc="upper right", fontsize=8)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
