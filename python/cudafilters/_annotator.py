# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gives a cudatensorsplit's tensors to a callback, and its boxes back."""

from collections import deque
from collections.abc import Callable
from functools import partial
from operator import eq

from ._batch import Batch, annotate
from ._boxes import ComingRows, Rows
from ._callbacks import Callback, Worker
from ._gst import GLib, Gst, listed
from ._player import Player


def _joined(rows: list[Rows]) -> GLib.Bytes:
    return GLib.Bytes.new(b"".join(part.tobytes() for part in rows))


class Annotator:
    """Handles the signals of one cudatensorsplit."""

    def __init__(self, player: Player, split: Gst.Element, callback: Callback) -> None:
        self._player = player
        self._worker = player.attachments.enter_context(Worker.borrowed())
        self._callback: Callback | None = callback
        self._deferred: deque[list[Rows]] = deque()
        for signal, handler in (("annotate", self._annotate), ("collect-rows", self._collect)):
            player.attachments.callback(split.disconnect, split.connect(signal, handler))

    def _annotate(self, split: Gst.Element, sample: Gst.Sample) -> GLib.Bytes | None:
        if self._callback is None:
            return None
        batch = Batch(split, sample.get_buffer())
        try:
            rows = self._worker.call(partial(annotate, batch, self._callback))
        except BaseException as exception:
            self._callback = None
            self._hold_back_frames(split, batch)
            self._player.fail(exception)
            return None
        if not any(isinstance(part, ComingRows) for part in rows):
            return _joined(rows) if rows else None
        self._deferred.append(rows)
        split.emit("defer-rows")
        return None

    def _collect(self, split: Gst.Element) -> GLib.Bytes | None:
        try:
            return _joined(self._deferred.popleft())
        except BaseException as exception:
            self._callback = None
            for pad in listed(split.iterate_pads):
                self._drop(pad, lambda _: True)
            self._player.fail(exception)
            return None

    def _hold_back_frames(self, split: Gst.Element, batch: Batch) -> None:
        """A frame that the model has not seen must not reach a file with nobody hidden.

        Those are this batch's and all later ones. Earlier ones may still be on their way out.
        """
        self._drop(split.get_static_pad("sink"), lambda _: True)
        for frame in batch.frames:
            if pad := split.get_static_pad(f"src_{frame.stream}"):
                self._drop(pad, partial(eq, frame.sample.get_buffer().pts))

    def _drop(self, pad: Gst.Pad, has_time: Callable[[int], bool]) -> None:
        def drop_unseen(_: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
            unseen = has_time(info.get_buffer().pts)
            return Gst.PadProbeReturn.DROP if unseen else Gst.PadProbeReturn.OK

        probe = pad.add_probe(Gst.PadProbeType.BUFFER, drop_unseen)
        self._player.attachments.callback(pad.remove_probe, probe)
