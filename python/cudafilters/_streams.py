# SPDX-License-Identifier: LGPL-2.1-or-later
"""Keeps a consumer's CUDA stream alive for as long as a tensor that was lent to it.

DLPack hands over only the stream's handle, so its object is looked for in the frameworks. A loan
holds a GObject that stands for it, and so the deleter runs no Python.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._gst import GObject

_LAST_DEFAULT_STREAM = 2

_lock = threading.Lock()
_kept: dict[int, tuple[GObject.Object, object]] = {}


@contextmanager
def owner(handle: int) -> Iterator[GObject.Object | None]:
    """For the signal `export-dlpack-full`. None if nothing is known to keep the stream alive."""
    stream = _find(handle) if handle > _LAST_DEFAULT_STREAM else None
    if stream is None:
        yield None
        return
    with _lock:
        for stale in [key for key, (token, _) in _kept.items() if token.__grefcount__ == 1]:
            del _kept[stale]
        yield _kept.setdefault(handle, (GObject.Object(), stream))[0]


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
