# SPDX-License-Identifier: LGPL-2.1-or-later
"""What has been found in a frame."""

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
