# SPDX-License-Identifier: LGPL-2.1-or-later
"""A tensor, where its slots came from, and the boxes that a model finds in them."""

import json
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _dlpack
from ._boxes import BoxChoice, ComingRows, Format, Rows, to_host
from ._callbacks import check_has_run, holds_boxes
from ._gst import GLib, Gst, array, owned, structures
from ._regions import Rectangle, Region, read_region

# For each direction: whether a slot's axes are swapped, and then the frame's x and y reversed.
_TURNS = ((0, 0, 0), (1, 0, 1), (0, 1, 1), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 0), (1, 1, 1))

# The rows of the signals `list-frames` and `list-slots`.
_FRAME_ROW, _SLOT_ROW = struct.Struct("4Q"), struct.Struct("12i")

_label = cache(GLib.quark_to_string)


@dataclass(frozen=True, eq=False)
class Frame:
    """A video frame. One with more regions than fit is listed in several batches."""

    stream: int
    """The number of its pad on cudatensor."""
    running_time: int
    """In nanoseconds."""
    first_slot: int
    """How many of its slots were in earlier batches."""
    total_slots: int
    _fields: Any = field(default=None, repr=False)
    _element: Any = field(default=None, repr=False)
    _index: int = field(default=0, repr=False)
    _annotation: Any = field(default=None, repr=False)

    @cached_property
    def sample(self) -> Gst.Sample:
        return owned(self._fields.get_value("sample"))

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        """Those that it had when it reached cudatensor."""
        described = json.loads(self._element.emit("describe-frame", self.sample.get_buffer()))
        return tuple(map(read_region, described["regions"]))

    def add_boxes(
        self,
        rows: Any,
        min_score: float = 0.0,
        *,
        format: Format = "xyxy",
        nms: float | None = None,
    ) -> None:
        """As `Batch.add_boxes`, for boxes x 6 in the frame's own pixels."""
        choice = BoxChoice(min_score, format, nms)
        if self._annotation is None or self._annotation.rows is None:
            raise RuntimeError("boxes can only be added during a callback of cudatensorsplit")
        chosen = choice.rows([rows], "frame", self._index)
        self._element.emit("add-frame-rows", GLib.Bytes.new(chosen.tobytes()))
        self._annotation.rows.append(chosen[:0])


@dataclass(frozen=True, eq=False)
class Slot:
    """One picture of a tensor: a whole frame, or a region of one."""

    frame: Frame
    region_id: int | None
    label: str | None
    source: Rectangle
    """The part of the frame that is shown."""
    content: Rectangle
    """Where that lies in the slot."""
    direction: int = 0
    """How it was turned to be upright, as a GstVideo.VideoOrientationMethod."""
    _index: int = field(default=0, repr=False)
    _annotation: Any = field(default=None, repr=False)

    def set(self, name: str, text: str, score: float = math.nan) -> None:
        """Gives its region, or else its frame, an attribute, in place of any of that name."""
        if self._annotation is None or self._annotation.rows is None:
            raise RuntimeError("attributes can only be set during a callback of cudatensorsplit")
        if not isinstance(name, str) or not isinstance(text, str):
            raise TypeError("an attribute's name and text are strings")
        if "\0" in name + text or not self.frame._element.emit(
            "set-attribute", self._index, name, text, float(score)
        ):
            raise ValueError("an attribute's name and text have up to 1024 bytes each, and no NUL")

    def to_frame(self, boxes: ArrayLike) -> NDArray[np.float64]:
        """Takes left, top, right and bottom from the slot's pixels to the frame's.

        Any further columns are kept.
        """
        moved = np.array(boxes, np.float64)
        source, content = np.array(self.source), np.array(self.content)
        corners = (moved[..., :4].reshape(*moved.shape[:-1], 2, 2) - content[:2]) / np.maximum(
            content[2:], 1
        )
        transposes, *flips = _TURNS[self.direction]
        if transposes:
            corners = corners[..., ::-1]
        corners = np.where(flips, 1 - corners[..., ::-1, :], corners)
        moved[..., :4] = (corners * source[2:] + source[:2]).reshape(*moved.shape[:-1], 4)
        return moved


@dataclass
class _Annotation:
    """What a batch shares with its slots, which must not keep its tensor alive."""

    rows: list[Rows] | None = None
    """A list for as long as cudatensorsplit waits for results."""


class Batch:
    """One tensor of cudatensor, which any `from_dlpack` takes without a copy.

    It is not overwritten while the batch, or an array made from it, is alive.
    """

    def __init__(self, element: Gst.Element, buffer: Gst.Buffer) -> None:
        """`element` is the cudatensor or cudatensorsplit that the buffer passed through."""
        meta = buffer.get_custom_meta("CudaTensorMeta")
        if meta is None:
            raise ValueError("the buffer is not from cudatensor: it has no CudaTensorMeta")
        self._element = element
        self._buffer = buffer
        self._meta = meta.get_structure()
        self._annotation = _Annotation()
        self.shape: tuple[int, ...] = tuple(array(self._meta, "dims"))
        self.dtype: np.dtype[Any] = np.dtype(self._meta.get_string("type"))

    def __repr__(self) -> str:
        return f"<Batch of {'x'.join(map(str, self.shape))} {self.dtype}>"

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        """Also those that have no slot."""
        rows = _FRAME_ROW.iter_unpack(self._list("frames"))
        return tuple(
            Frame(row[0], row[1], row[2], row[3], fields, self._element, index, self._annotation)
            for index, (row, fields) in enumerate(zip(rows, structures(self._meta, "frames")))
        )

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """In the tensor's order, without the spare ones of a fixed `batch-size`."""
        frames, rectangle = self.frames, Rectangle._make
        return tuple(
            Slot(
                frames[row[0]],
                row[1] if row[1] >= 0 else None,
                _label(row[2]),
                rectangle(row[4:8]),
                rectangle(row[8:]),
                row[3],
                index,
                self._annotation,
            )
            for index, row in enumerate(_SLOT_ROW.iter_unpack(self._slot_rows))
        )

    def _list(self, what: str) -> bytes:
        if (rows := self._element.emit(f"list-{what}", self._buffer)) is None:
            raise ValueError("the buffer does not fit its CudaTensorMeta")
        return rows.get_data() or b""

    @cached_property
    def _slot_rows(self) -> bytes:
        return self._list("slots")

    @property
    def _slot_count(self) -> int:
        return len(self._slot_rows) // _SLOT_ROW.size

    @cached_property
    def _device(self) -> tuple[int, int]:
        return _dlpack.device(self._element, self._buffer)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """As the array API defines it. If no stream is named, this waits for the tensor."""
        device = self._device if dl_device is None else tuple(dl_device)
        if device == self._device:
            stream = _dlpack.WAIT_ON_HOST if stream is None else stream
            return _dlpack.capsule(self._element, self._buffer, stream, max_version, bool(copy))
        if device != _dlpack.HOST or copy is False:
            raise BufferError(
                f"the tensor is on DLPack device {self._device}, and can only be shared there, "
                "or copied there or to the host"
            )
        return self.numpy().copy().__dlpack__()

    def numpy(self) -> NDArray[Any]:
        """A read-only array: the tensor itself on the CPU backend, and else a download."""
        if 0 in self.shape:
            values = np.empty(self.shape, self.dtype)
        elif self._device == _dlpack.HOST:
            values = np.from_dlpack(self)
        else:
            data = self._buffer.extract_dup(0, self._buffer.get_size())
            values = np.frombuffer(data, self.dtype).reshape(self.shape)
        values.flags.writeable = False
        return values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        if copy is False and (self._device != _dlpack.HOST or dtype != self.dtype):
            raise ValueError(f"the tensor cannot be an array of {dtype} on the host without a copy")
        return self.numpy().astype(dtype, copy=bool(copy))

    def add_boxes(
        self,
        rows: Any,
        min_score: float = 0.0,
        *,
        format: Format = "xyxy",
        nms: float | None = None,
    ) -> None:
        """Makes a region of each row whose score is at least `min_score`.

        `rows` is slots x boxes x 6, or a list with an array of boxes x 6 for each slot. A row is
        left, top, right, bottom, score and class, with the edges in the slot's pixels. With
        `format="cxcywh"` it starts with the centre and the size instead. `nms` drops each box whose
        overlap (IoU) with a better one of its class is greater than that.
        """
        choice = BoxChoice(min_score, format, nms)
        if self._annotation.rows is None:
            raise RuntimeError("boxes can only be added during a callback of cudatensorsplit")
        if not hasattr(rows, "__len__"):
            raise TypeError(f"boxes are an array or a list of arrays, not {type(rows).__name__}")
        if len(rows) not in (0, self._slot_count, self.shape[0]):
            raise ValueError(f"got boxes for {len(rows)} slots, but there are {self._slot_count}")
        if ComingRows.can_take(rows):
            self._annotation.rows.append(ComingRows(rows[: self._slot_count], choice))
            return
        if not isinstance(rows, list | tuple):
            rows = to_host(rows)
        self._annotation.rows.append(choice.rows(rows[: self._slot_count], "slot", 0))


def annotate(batch: Batch, callback: Callable[[Batch], object]) -> list[Rows]:
    """The rows that the callback adds, for cudatensorsplit. No model is run on nothing."""
    rows = batch._annotation.rows = []
    try:
        result = callback(batch) if batch._slot_count else None
        check_has_run(result)
        if not rows and holds_boxes(result):
            raise TypeError("a callback does not return its boxes: give them to batch.add_boxes")
    finally:
        batch._annotation.rows = None
    return rows
