# SPDX-License-Identifier: LGPL-2.1-or-later
"""What has been found in a frame, and the choice among boxes that overlap."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rectangle(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Attribute(NamedTuple):
    text: str
    score: float | None


@dataclass(frozen=True, eq=False)
class Region:
    id: int
    """Within its frame, as a slot's `region_id`."""
    box: Rectangle
    label: str | None
    score: float | None
    track_id: int | None
    attributes: dict[str, Attribute]
    points: NDArray[np.float32]
    """A row of x, y and score for each, in the frame's pixels."""
    embedding: NDArray[np.float32] | None


def read_region(fields: dict[str, Any]) -> Region:
    """From cudajsonenc's form."""
    return Region(
        fields["id"],
        Rectangle(*fields["box"]),
        fields["label"],
        fields["score"],
        fields.get("track-id"),
        {a["name"]: Attribute(a["text"], a["score"]) for a in fields.get("attributes", ())},
        np.array(fields.get("points", ()), np.float32).reshape(-1, 3),
        np.array(fields["embedding"], np.float32) if "embedding" in fields else None,
    )


def suppress(rows: NDArray[np.float32], most_overlap: float) -> NDArray[np.float32]:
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
