# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plays a pipeline to its end, and turns what goes wrong into an exception."""

import ctypes
import logging
import os
import threading
import time
from contextlib import ExitStack
from types import TracebackType

from ._callbacks import Listeners
from ._ending import end_source, flushing, in_background
from ._faults import FailedStreams, SilentDemuxers
from ._gst import GLib, Gst, factory_name, listed
from ._runtime import offer_runtime

# How long a run that an exception has ended may take to finish its files, in seconds.
FINISH_TIMEOUT = 10.0

# How often faults that post no message are looked for, in seconds.
_CHECK_INTERVAL = 0.1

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


def _has_no_caps(element: Gst.Element) -> bool:
    pads = listed(element.iterate_sink_pads)
    return not pads or not all(pad.has_current_caps() for pad in pads)


class Player:
    """Inside `with`, the pipeline plays. Leaving finishes its files and raises its failure.

    The bus has a thread of its own, so that Ctrl-C can never make us lose a message. A signal can
    also land as `__exit__` begins, so its user calls `stop` afterwards in any case.
    """

    def __init__(self, pipeline: Gst.Pipeline, is_fed: bool = False) -> None:
        """A pipeline that `is_fed` ends by our leaving, and then gets all the time that it needs."""
        self.pipeline = pipeline
        self._is_fed = is_fed
        self.listeners = Listeners()
        # Unwinds only once the pipeline has stopped, so that no frame gets past a detached model.
        self.attachments = ExitStack()
        # What ends the run, and the first error that ended only one stream.
        self.failure: BaseException | None = None
        self._stream_error: PipelineError | None = None
        self._refusal: PipelineError | None = None
        self._failed_streams = FailedStreams(pipeline)
        self._demuxers = SilentDemuxers()
        self._enders: dict[Gst.Element, threading.Thread] = {}
        self._process = os.getpid()
        self._state_lock = threading.Lock()
        self._is_running = self._is_refused = self._is_stopping = False
        # The sequence number at which the pipeline last began anew, after it had refused to start.
        self._restart: int | None = None
        self._should_leave = threading.Event()
        self._is_over = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="cudafilters-bus", daemon=True)

    @property
    def is_forked(self) -> bool:
        """A child process has the pipeline's memory, but none of its threads."""
        return os.getpid() != self._process

    def fail(self, exception: BaseException) -> None:
        """Ends the run, from any thread."""
        if self.failure is None:
            self.failure = exception
        self._should_leave.set()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the stream has ended or failed."""
        return self._should_leave.wait(timeout)

    def __enter__(self) -> "Player":
        bus, undo = self.pipeline.get_bus(), self.attachments.callback
        self.pipeline.set_auto_flush_bus(False)
        bus.enable_sync_message_emission()
        undo(bus.disable_sync_message_emission)
        undo(bus.disconnect, bus.connect("sync-message::element", self.listeners.wait_for_room))
        undo(bus.disconnect, bus.connect("sync-message::error", self._failed_streams.note))
        handler = self.pipeline.connect("deep-element-added", self._demuxers.note)
        undo(self.pipeline.disconnect, handler)
        for element in listed(self.pipeline.iterate_recurse):
            offer_runtime(element)
        self._watcher.start()
        self._play()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self.is_forked:
            return
        try:
            # Whoever pressed Ctrl-C can press it again.
            is_patient = kind is KeyboardInterrupt or (self._is_fed and kind is None)
            self._finish(None if is_patient else FINISH_TIMEOUT)
        finally:
            self.stop()
        if (failure := self.failure or self._stream_error) and exception is None:
            raise failure

    def stop(self) -> None:
        """May be called again."""
        if self.is_forked:
            # Freeing the pipeline would wait for its threads too.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
            return
        if not self._is_over.is_set():
            self.listeners.close()
        self._join_enders()
        with self._state_lock:
            self._is_stopping = True
        if self._watcher.is_alive():
            self.pipeline.set_state(Gst.State.NULL)
            self._post("cudafilters-stopped")
            self._watcher.join()
        self._failed_streams.clear()
        self.attachments.close()

    def _play(self) -> None:
        """Also after an error, which makes a pipeline give up its change of state."""
        with self._state_lock:
            if not self._is_stopping:
                if self._is_refused and self.pipeline.current_state < Gst.State.PAUSED:
                    # Or the pipeline would skip each decodebin, as if that were still starting.
                    self.pipeline.set_state(Gst.State.READY)
                    self._restart = Gst.util_seqnum_next()
                result = self.pipeline.set_state(Gst.State.PLAYING)
                self._is_running = result != Gst.StateChangeReturn.FAILURE
                self._is_refused = not self._is_running

    def _post(self, name: str) -> None:
        structure = Gst.Structure.new_empty(name)
        self.pipeline.get_bus().post(Gst.Message.new_application(self.pipeline, structure))

    def _finish(self, timeout: float | None) -> None:
        if self._is_over.is_set():
            return
        # A stopped source would keep the event for its next run.
        for source in self._failed_streams.other_sources():
            self._enders[source] = in_background(end_source, source)
        if timeout is None and self._is_fed:
            self._should_leave.wait()
            timeout = FINISH_TIMEOUT
        if not self._is_over.wait(timeout):
            _log.warning("The stream did not end in %g s, so files may be unfinished.", timeout)

    def _join_enders(self) -> None:
        """An ender holds its source's state lock, and its event must not arrive after the stop."""
        deadline = time.monotonic() + _CHECK_INTERVAL
        for ender in self._enders.values():
            ender.join(deadline - time.monotonic())
        if stuck := [source for source, ender in self._enders.items() if ender.is_alive()]:
            with flushing(self.pipeline, stuck):
                for source in stuck:
                    self._enders[source].join()

    def _watch(self) -> None:
        bus, next_check = self.pipeline.get_bus(), 0.0
        while True:
            was_refused = self._is_refused
            message = bus.timed_pop(int(_CHECK_INTERVAL * Gst.SECOND))
            if message and message.has_name("cudafilters-stopped"):
                return
            try:
                if message:
                    self._handle(message)
                elif was_refused:  # And no error is left that would lead to another attempt.
                    self._is_over.set()
                    self.fail(self._stream_error or PipelineError("the pipeline does not start"))
                if self._is_running and not self._is_stopping and time.monotonic() > next_check:
                    self._demuxers.check()
                    self._failed_streams.end()
                    next_check = time.monotonic() + _CHECK_INTERVAL
            except BaseException as exception:
                self.fail(exception)

    def _counts(self, error: Gst.Message) -> bool:
        """Of a refused start, only the first new fault does, since undoing it fails sound streams.

        Any other real fault comes again in the next attempt.
        """
        if self._restart and Gst.util_seqnum_compare(error.get_seqnum(), self._restart) < 0:
            return False
        return not (self._is_refused and self._failed_streams.has(error.src))

    def _handle_error(self, message: Gst.Message) -> None:
        text = _describe(message, *message.parse_error())
        if self._refusal and ("not-negotiated" in text or "not-linked" in text):
            text += f", after {self._refusal}"
        error = PipelineError(text, message.src.get_name())
        is_repeat = self._failed_streams.has(message.src)
        if self._failed_streams.add(message.src):
            self._stream_error = self._stream_error or error
            if not self._should_leave.is_set():
                if not is_repeat:
                    _log.error("%s; the other streams go on", error)
                self._play()
                return
            error = self._stream_error
        # Files can still get their index, unless the pipeline is not playing or a sink has failed.
        is_playing = self.pipeline.get_state(0)[1] == Gst.State.PLAYING
        if not is_playing or message.src.flags & Gst.ElementFlags.SINK:
            self._is_over.set()
        self.fail(error)

    def _handle_warning(self, message: Gst.Message) -> None:
        error, debug = message.parse_warning()
        text = _describe(message, error, debug)
        _log.warning("%s", text)
        if error.matches(Gst.StreamError.quark(), Gst.StreamError.FORMAT) or error.matches(
            Gst.ParseError.quark(), Gst.ParseError.DELAYED_LINK
        ):
            self._refusal = self._refusal or PipelineError(text, message.src.get_name())

    def _check_all_were_fed(self) -> None:
        """A decoder that is refused on its last frame ends its stream as if all were well."""
        ours = [e for e in listed(self.pipeline.iterate_recurse) if factory_name(e)[:4] == "cuda"]
        if any(map(_has_no_caps, ours)):
            self._stream_error = self._stream_error or self._refusal

    def _handle(self, message: Gst.Message) -> None:
        match message.type:
            case Gst.MessageType.EOS:
                self._check_all_were_fed()
                self._is_over.set()
                self._should_leave.set()
            case Gst.MessageType.ERROR if self._counts(message):
                self._handle_error(message)
            case Gst.MessageType.WARNING:
                self._handle_warning(message)
            case Gst.MessageType.LATENCY:
                self.pipeline.recalculate_latency()
            case Gst.MessageType.ELEMENT:
                self.listeners.deliver(message)
