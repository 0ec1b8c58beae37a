# SPDX-License-Identifier: LGPL-2.1-or-later
"""From the boxes that a model gives to the rows that cudatensorsplit takes."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Format = Literal["xyxy", "cxcywh"]

# How many boxes are compared with each other at a time, which bounds the memory.
_NMS_BLOCK = 256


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

    def rows(self, groups: Any, owner: str, first: int) -> NDArray[np.float32]:
        """Takes the boxes of some slots or frames. Each row starts with its owner's index."""
        boxes, counts = _join(groups, owner, first)
        rows = np.empty((len(boxes), 7), np.float32)
        rows[:, 0] = np.repeat(np.arange(first, first + len(counts), dtype=np.float32), counts)
        rows[:, 1:] = boxes
        # A NaN stays, for cudatensorsplit to warn of.
        rows = rows.compress(~(boxes[:, 4] < np.float32(self.min_score)), axis=0)
        if self.format == "cxcywh":
            centres, halves = rows[:, 1:3].copy(), rows[:, 3:5] / 2
            rows[:, 1:3], rows[:, 3:5] = centres - halves, centres + halves
        if self.nms is None:
            return rows
        rows = rows[np.lexsort((-rows[:, 5], rows[:, 0]))]
        owned = np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)
        return np.concatenate([_suppress(own, self.nms) for own in owned])


class ComingRows:
    """The rows of a PyTorch tensor that the GPU has yet to make. Its stream will copy it."""

    def __init__(self, boxes: Any, choice: BoxChoice) -> None:
        cuda = sys.modules["torch"].cuda
        self._choice = choice
        # Or else another stream could be given its memory before the copy.
        self._boxes = boxes.detach()
        self._copy = self._boxes.to("cpu", non_blocking=True)
        self._copied = cuda.Event(blocking=True)
        self._copied.record(cuda.current_stream(boxes.device))

    @staticmethod
    def can_take(boxes: Any) -> bool:
        return (
            getattr(boxes, "is_cuda", False)
            and boxes.shape[2:] == (6,)
            and not sys.modules["torch"].cuda.current_stream(boxes.device).query()
        )

    def tobytes(self) -> bytes:
        """Waits for them."""
        self._copied.synchronize()
        return self._choice.rows(to_host(self._copy), "slot", 0).tobytes()


Rows = NDArray[np.float32] | ComingRows


def _join(groups: Any, owner: str, first: int) -> tuple[NDArray[np.float32], Sequence[int]]:
    """All the boxes, and how many each owner has."""
    if isinstance(groups, np.ndarray) and groups.ndim == 3 and groups.shape[2] == 6:
        return groups.reshape(-1, 6), [groups.shape[1]] * len(groups)

    arrays = [to_host(group) for group in groups]
    for index, boxes in enumerate(arrays, first):
        if boxes.size > 0 and boxes.shape[1:] != (6,):
            raise ValueError(
                f"the boxes of {owner} {index} have the shape {boxes.shape}, and not boxes x 6 "
                "(left, top, right, bottom, score, class)"
            )
    filled = [np.empty((0, 6), np.float32), *(boxes for boxes in arrays if boxes.size > 0)]
    return np.concatenate(filled), [boxes.size // 6 for boxes in arrays]


def to_numpy(values: Any) -> NDArray[Any]:
    if hasattr(values, "detach"):  # PyTorch
        values = values.detach().cpu().numpy()
    elif hasattr(values, "__cuda_array_interface__"):  # CuPy
        values = values.get()
    return np.asarray(values)


def to_host(values: Any) -> NDArray[np.float32]:
    """NumPy lacks some of PyTorch's floats."""
    return np.asarray(to_numpy(values.float() if hasattr(values, "detach") else values), np.float32)


def _beats(
    better: NDArray[np.float32], worse: NDArray[np.float32], most_overlap: float
) -> NDArray[np.bool_]:
    """For each pair of rows. One with a NaN stays, for cudatensorsplit to warn of."""
    _, left, top, right, bottom, _, kind = better.T[:, :, None]
    _, own_left, own_top, own_right, own_bottom, score, own_kind = worse.T.copy()
    width = np.minimum(right, own_right) - np.maximum(left, own_left)
    height = np.minimum(bottom, own_bottom) - np.maximum(top, own_top)
    shared = np.maximum(width, 0) * np.maximum(height, 0)
    areas = (right - left) * (bottom - top) + (own_right - own_left) * (own_bottom - own_top)
    overlaps = shared > most_overlap * (areas - shared)
    beats: NDArray[np.bool_] = overlaps & (kind == own_kind) & ~np.isnan(score)
    return beats


def _suppress(rows: NDArray[np.float32], most_overlap: float) -> NDArray[np.float32]:
    """Of one owner's rows, with the best first."""
    kept = rows[:0]
    for start in range(0, len(rows), _NMS_BLOCK):
        block = rows[start : start + _NMS_BLOCK]
        if len(kept):
            block = block[~_beats(kept, block, most_overlap).any(0)]
        beats, stays = np.triu(_beats(block, block, most_overlap), 1), np.ones(len(block), bool)
        for index in np.flatnonzero(beats.any(1)):
            if stays[index]:
                stays &= ~beats[index]
        kept = np.concatenate([kept, block[stays]])
    return kept
