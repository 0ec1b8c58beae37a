# SPDX-License-Identifier: LGPL-2.1-or-later
"""Keeps a consumer's CUDA stream alive for as long as a tensor that was lent to it.

DLPack hands over only the stream's handle, so its object is looked for in the frameworks. A loan
holds a GObject that stands for it, and so the deleter runs no Python.
"""

import sys
import threading
from collections.abc import Callable

from ._gst import GObject

_LAST_DEFAULT_STREAM = 2

_lock = threading.Lock()
_kept: dict[int, tuple[GObject.Object, object]] = {}


def with_owner(handle: int, export: Callable[[GObject.Object | None], int]) -> int:
    """Calls `export` with the stream's owner, or with None if nothing is known to keep it alive."""
    stream = _find(handle) if handle > _LAST_DEFAULT_STREAM else None
    if stream is None:
        return export(None)
    with _lock:
        if handle not in _kept:
            for stale in [key for key, (token, _) in _kept.items() if token.__grefcount__ == 1]:
                del _kept[stale]
            _kept[handle] = GObject.Object(), stream
        return export(_kept[handle][0])


def _find(handle: int) -> object:
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        stream = torch.cuda.current_stream()
        # PyTorch never frees the streams of its pool. Any other has its handle for an id.
        if stream.cuda_stream == handle != stream.stream_id:
            return stream
    if cupy := sys.modules.get("cupy"):
        stream = cupy.cuda.get_current_stream()
        if stream.ptr == handle and isinstance(stream, cupy.cuda.Stream):
            return stream
    return None
