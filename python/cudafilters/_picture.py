# SPDX-License-Identifier: LGPL-2.1-or-later
"""Video frames that cudacustom lends, as arrays of height x width x channels."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dlpack, _streams
from ._gst import GObject
from ._regions import Region, read_region

# The plane and the flags of a lent frame's signal `export-dlpack`.
_WHOLE = -1
_VERSIONED, _ON_HOST = 1, 2

_NO_TIME = 2**64 - 1


def _export(lent: GObject.Object, plane: int, stream: int, flags: int) -> int:
    address = _streams.with_owner(
        stream, lambda owner: lent.emit("export-dlpack", plane, stream, owner, flags)
    )
    if not address:
        raise BufferError(lent.get_property("error"))
    return address


class Picture:
    """A frame or one of its planes, which any `from_dlpack` takes without a copy.

    It is not overwritten while it, or an array made from it, is alive.
    """

    stream = 0
    """For `frames`, the number of the output that it came from."""

    def __init__(
        self, lent: GObject.Object, device: tuple[int, int], is_writable: bool, plane: int = _WHOLE
    ) -> None:
        self._lent, self._device, self._is_writable, self._plane = lent, device, is_writable, plane

    @property
    def format(self) -> str:
        """As caps name it."""
        return str(self._lent.get_property("format"))

    @property
    def colorimetry(self) -> str | None:
        """As caps name it."""
        name: str | None = self._lent.get_property("colorimetry")
        return name

    @property
    def running_time(self) -> int | None:
        """In nanoseconds."""
        time: int = self._lent.get_property("running-time")
        return None if time == _NO_TIME else time

    @property
    def regions(self) -> tuple[Region, ...]:
        described = self._lent.get_property("json")
        return tuple(map(read_region, json.loads(described)["regions"])) if described else ()

    @property
    def planes(self) -> tuple["Picture", ...]:
        count = self._lent.get_property("n-planes")
        return tuple(lend(self._lent, self._device, self._is_writable, i) for i in range(count))

    def numpy(self) -> NDArray[Any]:
        """A read-only array. From the GPU, that is a download."""
        if self._is_writable and self._device != _dlpack.HOST:
            raise BufferError("the output is on the GPU: write it through from_dlpack")
        return self._on_host(is_writable=False)

    def _on_host(self, is_writable: bool) -> NDArray[Any]:
        return _dlpack.to_array(_export(self._lent, self._plane, 0, _ON_HOST), is_writable)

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
        """As the array API defines it. If no stream is named, this waits for the frame."""
        device = self._device if dl_device is None else tuple(dl_device)
        if device == self._device and not copy:
            versioned = _dlpack.is_versioned(max_version)
            stream = _dlpack.WAIT_ON_HOST if stream is None else stream
            flags = _VERSIONED if versioned else 0
            return _dlpack.wrap(_export(self._lent, self._plane, stream, flags), versioned)
        if device != _dlpack.HOST or copy is False:
            raise BufferError(
                f"the frame is on DLPack device {self._device}, and can only be shared there, "
                "or copied to the host"
            )
        return self.numpy().copy().__dlpack__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.numpy().astype(dtype or self.numpy().dtype, copy=bool(copy))


class HostPicture(np.ndarray[Any, Any], Picture):  # type: ignore[misc]
    """On the CPU backend, a picture of one plane is a NumPy array too."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array."""
        if array is self:
            return self
        return np.asarray(array)[()] if array.ndim == 0 else np.asarray(array)

    def __dlpack__(self, **options: Any) -> Any:
        plain = _dlpack.as_writable(self)
        return (
            plain.__dlpack__(**options)
            if _dlpack.is_versioned((1, 0))
            else (plain.copy() if options.get("copy") else plain).__dlpack__()
        )


def lend(
    lent: GObject.Object, device: tuple[int, int], is_writable: bool, plane: int = _WHOLE
) -> Picture:
    picture = Picture(lent, device, is_writable, plane)
    if device != _dlpack.HOST or (plane == _WHOLE and lent.get_property("n-planes") > 1):
        return picture
    array = picture._on_host(is_writable).view(HostPicture)
    vars(array).update(vars(picture))
    return array


def device_of(lent: GObject.Object) -> tuple[int, int]:
    number = lent.get_property("cuda-device-id")
    return _dlpack.HOST if number < 0 else (_dlpack.CUDA, number)


class CustomFrame:
    """What the callback of a cudacustom gets. With `in-place`, both pictures are one."""

    __slots__ = ("_device", "_input", "_output", "_lent_input", "_lent_output")

    def __init__(
        self, input: GObject.Object, output: GObject.Object, device: tuple[int, int]
    ) -> None:
        self._lent_input, self._lent_output, self._device = input, output, device
        self._input: Picture | None = None
        self._output: Picture | None = None

    @property
    def input(self) -> Picture:
        if self._lent_input is self._lent_output:
            return self.output
        if self._input is None:
            self._input = lend(self._lent_input, self._device, False)
        return self._input

    @property
    def output(self) -> Picture:
        """It is written through a view, as in `output[...] = values`, during the callback."""
        if self._output is None:
            self._output = lend(self._lent_output, self._device, True)
        return self._output

    @output.setter
    def output(self, value: object) -> None:
        """`frame.output += 1` assigns the same array again."""
        if value is not self._output:
            raise AttributeError(
                "write into the output, as in from_dlpack(frame.output)[...] = values"
            )

    @property
    def running_time(self) -> int | None:
        return Picture(self._lent_input, self._device, False).running_time
