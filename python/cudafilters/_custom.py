# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls the callback of a cudacustom."""

import ctypes
import threading

from ._callbacks import Callback, check_has_run
from ._gst import GObject, Gst
from ._picture import CustomFrame, device_of
from ._player import Player

_keep_thread_state = ctypes.PYFUNCTYPE(ctypes.c_int)(("PyGILState_Ensure", ctypes.pythonapi))
_release_thread_state = ctypes.PYFUNCTYPE(None, ctypes.c_int)(
    ("PyGILState_Release", ctypes.pythonapi)
)


class Processor:
    """Handles the signal `process-dlpack`.

    The callback runs in the streaming thread, since handing each frame to another would take longer
    than most filters do. Python forgets such a thread after each call, and with it every
    `threading.local`. So its state is held until the thread leaves its task.
    """

    def __init__(self, player: Player, element: Gst.Element, callback: Callback) -> None:
        self._player = player
        self._callback: Callback | None = callback
        self._device: tuple[int, int] | None = None
        self._thread = threading.local()
        bus, undo = player.pipeline.get_bus(), player.attachments.callback
        undo(element.disconnect, element.connect("process-dlpack", self._process))
        undo(bus.disconnect, bus.connect("sync-message::stream-status", self._follow_thread))

    def _process(self, _: Gst.Element, input: GObject.Object, output: GObject.Object) -> bool:
        if self._callback is None:
            return False
        if not hasattr(self._thread, "state"):
            self._thread.state = _keep_thread_state()
            self._device = device_of(input)
        assert self._device
        try:
            if (result := self._callback(CustomFrame(input, output, self._device))) is not None:
                check_has_run(result)
        except BaseException as exception:
            self._callback = None
            self._player.fail(exception)
            return False
        return True

    def _follow_thread(self, _: Gst.Bus, message: Gst.Message) -> None:
        if message.parse_stream_status()[0] == Gst.StreamStatusType.LEAVE and hasattr(
            self._thread, "state"
        ):
            _release_thread_state(vars(self._thread).pop("state"))
