# SPDX-License-Identifier: LGPL-2.1-or-later
"""Wraps the tensors that the elements export in the capsules that frameworks take.

A capsule that nobody takes must free its tensor. A destructor written in Python would run while
an exception is in flight or the interpreter shuts down, and neither is safe. DLPack prescribes
what the destructor does, whoever made the tensor, so we use the one in NumPy's own capsules.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _streams
from ._gst import Gst

HOST = (1, 0)  # kDLCPU, and its only device
CUDA = 2  # kDLCUDA

# Values of `stream` that name none.
UNORDERED = -1
WAIT_ON_HOST = 0


class _Tensor(ctypes.Structure):
    """DLManagedTensor."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
    ]


class _CapsuleKind(NamedTuple):
    name: int
    destructor: int


def _python_api(name: str, *types: Any) -> Any:
    """A prototype of our own: those of ctypes.pythonapi are shared with every other module."""
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))


_new_capsule = _python_api("PyCapsule_New", ctypes.py_object, *[ctypes.c_void_p] * 3)
_get_name = _python_api("PyCapsule_GetName", ctypes.c_void_p, ctypes.py_object)
_get_destructor = _python_api("PyCapsule_GetDestructor", ctypes.c_void_p, ctypes.py_object)


def _numpys_kind(**options: Any) -> _CapsuleKind:
    capsule = np.zeros(1).__dlpack__(**options)
    return _CapsuleKind(_get_name(capsule), _get_destructor(capsule))


_OLD = _numpys_kind()
try:
    _VERSIONED = _numpys_kind(max_version=(1, 0))
except TypeError:  # Before NumPy 2.1. The protocol lets a producer answer with the old kind.
    _VERSIONED = _OLD


def _export(
    element: Gst.Element, buffer: Gst.Buffer, stream: int, versioned: bool, copy: bool = False
) -> int:
    address: int = _streams.with_owner(
        stream,
        lambda owner: element.emit("export-dlpack-full", buffer, stream, owner, versioned, copy),
    )
    if not address:
        raise BufferError(f"{element.get_name()} could not export the tensor for stream {stream}")
    return address


def capsule(
    element: Gst.Element,
    buffer: Gst.Buffer,
    stream: int,
    max_version: tuple[int, int] | None,
    copy: bool,
) -> Any:
    versioned = is_versioned(max_version)
    return wrap(_export(element, buffer, stream, versioned, copy), versioned)


def is_versioned(max_version: tuple[int, int] | None) -> bool:
    return max_version is not None and max_version[0] >= 1 and _VERSIONED is not _OLD


def wrap(address: int, versioned: bool) -> Any:
    return _new_capsule(address, *(_VERSIONED if versioned else _OLD))


class _Memory:
    """Shows NumPy some memory, and keeps its owner."""

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def to_array(address: int, is_writable: bool) -> NDArray[Any]:
    """Takes a host tensor of unsigned numbers. Before 2.1, NumPy's own way makes all read-only."""
    tensor = _Tensor.from_address(address)
    size = tensor.type_bits // 8
    interface = {
        "version": 3,
        "data": (tensor.data, not is_writable),
        "typestr": f"<u{size}",
        "shape": tuple(tensor.shape[: tensor.ndim]),
        "strides": tuple(size * stride for stride in tensor.strides[: tensor.ndim]),
    }
    return np.asarray(_Memory(wrap(address, False), interface))


def as_writable(array: NDArray[Any]) -> NDArray[Any]:
    """The same memory. NumPy refuses a read-only array to consumers that cannot mark it as such."""
    interface = array.__array_interface__
    return np.asarray(_Memory(array, interface | {"data": (interface["data"][0], False)}))


def device(element: Gst.Element, buffer: Gst.Buffer) -> tuple[int, int]:
    address = _export(element, buffer, UNORDERED, False)
    tensor = _Tensor.from_address(address)
    found = tensor.device_type, tensor.device_id
    tensor.deleter(address)
    return found
