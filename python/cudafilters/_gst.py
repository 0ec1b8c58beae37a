# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer's bindings, used so that they work with and without gst-python's overrides."""

from collections.abc import Callable
from typing import Any, NamedTuple

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, GObject, Gst  # noqa: E402

__all__ = [
    "GLib",
    "GObject",
    "Gst",
    "Message",
    "array",
    "factory_name",
    "listed",
    "owned",
    "structures",
    "to_message",
]


class Message(NamedTuple):
    """What an element posted, such as cudacompare's scores. Lists of numbers are NumPy arrays."""

    name: str
    fields: dict[str, Any]


def to_message(structure: Gst.Structure) -> Message:
    values = fields(structure)
    for name, value in values.items():
        if isinstance(value, list) and all(isinstance(item, int | float) for item in value):
            # NumPy would make an empty list floats, which cannot index a picture.
            values[name] = np.array(value, None if value else int)
    return Message(structure.get_name(), values)


def fields(structure: Gst.Structure) -> dict[str, Any]:
    """Values that stay valid after the structure is gone."""
    names = map(structure.nth_field_name, range(structure.n_fields()))
    return {
        name: array(structure, name)
        if structure.get_field_type(name).name == "GstValueArray"
        else owned(structure.get_value(name))
        for name in names
    }


def _holder(structure: Gst.Structure, name: str) -> GObject.Value:
    """Only the overrides know a GstValueArray, so it is read as a GValueArray."""
    return GObject.Value(GObject.ValueArray, structure.get_array(name)[1])


def array(structure: Gst.Structure, name: str) -> list[Any]:
    holder = _holder(structure, name)
    return [owned(value) for value in holder.get_value()]


def structures(structure: Gst.Structure, name: str) -> list[Gst.Structure]:
    """An array of them, without the cost of reading their fields."""
    holder = _holder(structure, name)
    return list(map(GObject.GBoxed.copy, holder.get_value()))


def owned(value: Any) -> Any:
    """PyGObject lends a boxed value out of its GValue, without a reference."""
    if isinstance(value, Gst.Structure):
        return fields(value)
    if isinstance(value, Gst.Sample):
        return Gst.Sample.new(value.get_buffer(), value.get_caps(), value.get_segment(), None)
    if isinstance(value, GObject.GBoxed):
        return GObject.GBoxed.copy(value)
    if isinstance(value, list):
        return [owned(item) for item in value]
    return value


def listed(iterate: Callable[[], Gst.Iterator]) -> list[Any]:
    """Starts again if the bin or element changes meanwhile."""
    while True:
        items: list[Any] = []
        if iterate().foreach(items.append) != Gst.IteratorResult.RESYNC:
            return items


def factory_name(element: Gst.Element) -> str:
    factory = element.get_factory()
    return str(factory.get_name()) if factory else ""
