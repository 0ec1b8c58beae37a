# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays from the GPU or the host, as the frames of a pipeline."""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from . import _dlpack
from ._boxes import to_numpy
from ._callbacks import Callback
from ._entry import attach
from ._frames import Lender
from ._gst import Gst
from ._picture import Picture, device_of
from ._player import PipelineError, Player, build

_SOURCE = "cudafilters-writer"

# By the type of the numbers, and the channels.
_USUAL_FORMATS = {
    ("uint8", 1): "GRAY8",
    ("uint8", 3): "RGB",
    ("uint8", 4): "RGBA",
    ("uint16", 1): "GRAY16_LE",
    ("uint16", 4): "RGBA64_LE",
}


@contextmanager
def writer(
    description: str,
    /,
    *,
    framerate: float | Fraction = 30,
    format: str | None = None,
    colorimetry: str | None = None,
    **callbacks: Callback,
) -> Iterator["Writer"]:
    """Plays a pipeline that lacks its source. Leaving the `with` block finishes its files."""
    if not framerate > 0:
        raise ValueError(f"framerate is above 0, not {framerate}")
    source = f"appsrc name={_SOURCE} format=time max-bytes=0 max-buffers=2"
    player = Player(build(f"{source} ! cudaresize ! {description}"), is_fed=True)
    try:
        attach(player, callbacks)
        frames = Writer(player, Fraction(framerate).limit_denominator(1001), format, colorimetry)
        with player:
            yield frames
    finally:
        player.stop()


class Writer:
    """What `writer` gives."""

    def __init__(
        self, player: Player, framerate: Fraction, format: str | None, colorimetry: str | None
    ) -> None:
        self._player, self._framerate = player, framerate
        self._format, self._colorimetry = format, colorimetry
        self._source = player.pipeline.get_by_name(_SOURCE)
        self._lender = Lender(player.attachments, self._source.get_static_pad("src"))
        self._blanks: dict[tuple[object, ...], Gst.Sample] = {}
        self._next_time = Fraction(0)
        self._has_room = threading.Event()
        self._has_room.set()
        undo = player.attachments.callback
        for signal, note in (
            ("need-data", self._has_room.set),
            ("enough-data", self._has_room.clear),
        ):
            undo(self._source.disconnect, self._source.connect(signal, lambda *_, n=note: n()))

    def write(self, picture: Any, running_time: int | None = None) -> None:
        """Copies height x width x channels, or a list of planes, into the next frame.

        On the GPU, the copy is queued on the framework's current stream. Without a `running_time`,
        in nanoseconds, the frame follows the last.
        """
        format, colorimetry = self._format, self._colorimetry
        # A slice of a picture on the host has its class, but is no frame.
        if isinstance(picture, Picture) and getattr(picture, "_plane", 0) < 0:
            format, colorimetry = format or picture.format, colorimetry or picture.colorimetry
            picture = picture.planes
        planes = list(map(_as_array, picture if isinstance(picture, list | tuple) else [picture]))
        blank = self._blank_for(planes[0], format, colorimetry)
        lent = self._lender.lend(blank)
        if len(planes) != (count := lent.get_property("n-planes")):
            raise ValueError(f"{lent.get_property('format')} has {count} planes, not {len(planes)}")
        for index, plane in enumerate(planes):
            _copy(plane, Picture(lent, device_of(lent), True, index))
        if (buffer := lent.emit("finish")) is None:
            raise PipelineError(lent.get_property("error"))

        start = self._next_time if running_time is None else Fraction(running_time)
        self._next_time = start + Gst.SECOND / self._framerate
        buffer.pts, buffer.duration = int(start), int(self._next_time) - int(start)
        while not (self._player.wait(0) or self._has_room.wait(0.05)):
            pass
        if self._player.wait(0):
            raise self._player.failure or PipelineError("the pipeline has ended")
        self._source.emit("push-sample", Gst.Sample.new(buffer, blank.get_caps(), None, None))

    def _blank_for(self, plane: Any, format: str | None, colorimetry: str | None) -> Gst.Sample:
        """A sample without a buffer, which asks the lender for a new frame."""
        height, width, channels = plane.shape
        format = format or _USUAL_FORMATS.get((_type_of(plane), channels))
        if format is None:
            raise ValueError(
                f"no format has {channels} channels of {_type_of(plane)}: give height x width x 1, "
                "3 or 4 of uint8, or name a format"
            )
        if (key := (format, colorimetry, width, height)) not in self._blanks:
            rate = f"{self._framerate.numerator}/{self._framerate.denominator}"
            caps = Gst.Caps.from_string(
                f"video/x-raw,width={width},height={height},framerate={rate}"
            )
            caps.set_value("format", format)
            if colorimetry:
                caps.set_value("colorimetry", colorimetry)
            self._blanks = {key: Gst.Sample.new(None, caps, None, None)}
        return self._blanks[key]


def _type_of(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _framework_for(array: Any) -> Any:
    """Its own if that can write to a view, and else one that can."""
    own = type(array).__module__.partition(".")[0]
    for name in sorted(("torch", "cupy"), key=lambda name: (name != own, name not in sys.modules)):
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    raise TypeError("copying an array on the GPU needs PyTorch or CuPy")


def _as_array(plane: Any) -> Any:
    """NumPy's, PyTorch's or CuPy's, with three axes."""
    if hasattr(plane, "__dlpack_device__") and plane.__dlpack_device__()[0] == _dlpack.CUDA:
        framework = _framework_for(plane)
        is_own = type(plane).__module__.partition(".")[0] == framework.__name__
        array = plane if is_own else framework.from_dlpack(plane)
    else:
        array = to_numpy(plane)
    if array.ndim not in (2, 3):
        raise ValueError(f"a picture is height x width x channels, not {tuple(array.shape)}")
    return array if array.ndim == 3 else array[..., None]


def _copy(array: Any, plane: Picture) -> None:
    if isinstance(array, np.ndarray) or plane.__dlpack_device__() == _dlpack.HOST:
        array, view = to_numpy(array), plane._on_host(is_writable=True)
    else:
        view = _framework_for(array).from_dlpack(plane)
    if (tuple(array.shape), _type_of(array)) != (tuple(view.shape), _type_of(view)):
        raise ValueError(
            f"this plane of {plane.format} is {tuple(view.shape)} of {_type_of(view)}, "
            f"not {tuple(array.shape)} of {_type_of(array)}"
        )
    view[...] = array
