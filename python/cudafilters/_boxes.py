# SPDX-License-Identifier: LGPL-2.1-or-later
"""From the boxes that a model gives to the rows that cudatensorsplit takes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Format = Literal["xyxy", "cxcywh"]


@dataclass(frozen=True)
class BoxChoice:
    min_score: float
    format: Format
    nms: float | None

    def __post_init__(self) -> None:
        if self.format not in ("xyxy", "cxcywh"):
            raise ValueError(f"format is 'xyxy' or 'cxcywh', not {self.format!r}")
        if self.nms is not None and not 0 <= self.nms <= 1:
            raise ValueError(f"nms is an overlap from 0 to 1, not {self.nms}")

    def rows(self, values: Any, owner: str, index: int) -> NDArray[np.float32]:
        """Each starts with the index of its slot or frame."""
        boxes = to_host(values)
        if boxes.size == 0:
            return np.empty((0, 7), np.float32)
        if boxes.shape[1:] != (6,):
            raise ValueError(
                f"the boxes of {owner} {index} have the shape {boxes.shape}, and not boxes x 6 "
                "(left, top, right, bottom, score, class)"
            )
        # A NaN stays, for cudatensorsplit to warn of.
        kept = boxes[~(boxes[:, 4] < np.float32(self.min_score))]
        if self.format == "cxcywh":
            kept[:, :4] = np.hstack(
                [kept[:, :2] - kept[:, 2:4] / 2, kept[:, :2] + kept[:, 2:4] / 2]
            )
        return np.insert(kept if self.nms is None else _suppress(kept, self.nms), 0, index, axis=1)


def to_host(values: Any) -> NDArray[np.float32]:
    if hasattr(values, "detach"):  # PyTorch
        values = values.detach().float().cpu().numpy()
    elif hasattr(values, "__cuda_array_interface__"):  # CuPy
        values = values.get()
    return np.asarray(values, np.float32)


def _suppress(rows: NDArray[np.float32], most_overlap: float) -> NDArray[np.float32]:
    """The best rows first. Those with a NaN stay, for cudatensorsplit to warn of."""
    rest = rows[np.argsort(-rows[:, 4], kind="stable")]
    kept = []
    while len(rest):
        best, rest = rest[0], rest[1:]
        kept.append(best)
        sides = np.minimum(best[2:4], rest[:, 2:4]) - np.maximum(best[:2], rest[:, :2])
        shared = sides.clip(0).prod(1)
        union = (best[2:4] - best[:2]).prod() + (rest[:, 2:4] - rest[:, :2]).prod(1) - shared
        rest = rest[
            ~((shared > most_overlap * union) & (rest[:, 5] == best[5])) | np.isnan(rest[:, 4])
        ]
    return np.array(kept, np.float32).reshape(-1, 6)
