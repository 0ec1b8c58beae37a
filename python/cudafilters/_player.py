# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plays a pipeline to its end, and turns what goes wrong into an exception."""

import logging
import threading
from collections.abc import Callable
from types import TracebackType

from ._gst import GLib, Gst, Message, listed, to_message

# How long a run that an exception has ended may take to finish its files, in seconds.
FINISH_TIMEOUT = 10.0

_log = logging.getLogger("cudafilters")


class PipelineError(RuntimeError):
    """A description that cannot be built, or an error that an element posted."""

    def __init__(self, message: str, element: str | None = None) -> None:
        super().__init__(message)
        self.element = element


def build(description: str | Gst.Pipeline) -> Gst.Pipeline:
    if not isinstance(description, str):
        return description
    Gst.init([])
    try:
        element = Gst.parse_launch_full(description, None, Gst.ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise PipelineError(error.message) from None
    if isinstance(element, Gst.Pipeline):
        return element
    pipeline = Gst.Pipeline.new(None)
    pipeline.add(element)
    return pipeline


def _describe(message: Gst.Message, error: GLib.Error, debug: str | None) -> str:
    # The first line of the debug text is a place in the element's source.
    details = (debug or "").partition("\n")[2]
    return f"{message.src.get_name()}: {error.message}" + (f" ({details})" if details else "")


class Player:
    """Inside `with`, the pipeline plays. Leaving finishes its files and raises its first failure.

    The bus has a thread of its own, so that Ctrl-C can never make us lose a message.
    """

    def __init__(self, pipeline: Gst.Pipeline) -> None:
        self.pipeline = pipeline
        self.listeners: dict[Gst.Element, Callable[[Message], object]] = {}
        self.failure: BaseException | None = None
        self._should_leave = threading.Event()
        self._is_over = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="cudafilters-bus", daemon=True)

    def fail(self, exception: BaseException) -> None:
        """Ends the run, from any thread."""
        if self.failure is None:
            self.failure = exception
        self._should_leave.set()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the stream has ended or failed."""
        return self._should_leave.wait(timeout)

    def __enter__(self) -> "Player":
        self.pipeline.set_auto_flush_bus(False)
        self._watcher.start()
        try:
            if self.pipeline.set_state(Gst.State.PLAYING) != Gst.StateChangeReturn.FAILURE:
                return self
        except BaseException:
            self._stop()
            raise
        self._stop()
        raise self.failure or PipelineError("the pipeline does not start")

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            # Whoever pressed Ctrl-C can press it again.
            self._finish(None if kind is KeyboardInterrupt else FINISH_TIMEOUT)
        finally:
            self._stop()
        if self.failure is not None and exception is None:
            raise self.failure

    def _finish(self, timeout: float | None) -> None:
        if self._is_over.is_set():
            return
        # A source takes the event only between two buffers, which is never if the stream is stuck.
        for source in listed(self.pipeline.iterate_sources):
            threading.Thread(
                target=source.send_event, args=[Gst.Event.new_eos()], daemon=True
            ).start()
        if not self._is_over.wait(timeout):
            _log.warning("The stream did not end in %g s, so files may be unfinished.", timeout)

    def _stop(self) -> None:
        self.pipeline.set_state(Gst.State.NULL)
        last = Gst.Structure.new_empty("cudafilters-stopped")
        self.pipeline.get_bus().post(Gst.Message.new_application(self.pipeline, last))
        self._watcher.join()

    def _watch(self) -> None:
        bus = self.pipeline.get_bus()
        while not (message := bus.timed_pop(Gst.CLOCK_TIME_NONE)).has_name("cudafilters-stopped"):
            try:
                self._handle(message)
            except BaseException as exception:
                self.listeners.pop(message.src, None)
                self.fail(exception)

    def _can_end_after_error_of(self, culprit: Gst.Object) -> bool:
        """One camera's error should not cost the files of the others their index."""
        is_playing = self.pipeline.get_state(0)[1] == Gst.State.PLAYING
        return bool(is_playing and not culprit.flags & Gst.ElementFlags.SINK)

    def _handle(self, message: Gst.Message) -> None:
        match message.type:
            case Gst.MessageType.EOS:
                self._is_over.set()
                self._should_leave.set()
            case Gst.MessageType.ERROR:
                if not self._can_end_after_error_of(message.src):
                    self._is_over.set()
                text = _describe(message, *message.parse_error())
                self.fail(PipelineError(text, message.src.get_name()))
            case Gst.MessageType.WARNING:
                _log.warning("%s", _describe(message, *message.parse_warning()))
            case Gst.MessageType.LATENCY:
                self.pipeline.recalculate_latency()
            case Gst.MessageType.ELEMENT if message.src in self.listeners:
                self.listeners[message.src](to_message(message.get_structure()))
