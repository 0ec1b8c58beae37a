# SPDX-License-Identifier: LGPL-2.1-or-later
"""Keeps one source's fault from stopping the others, and finds faults that post no error."""

import threading

from . import _graph
from ._ending import end_outputs, end_unlocked, in_background
from ._gst import GLib, Gst, factory_name, listed


class FailedStreams:
    """Stops the elements that have failed, and ends the streams that ran through them."""

    def __init__(self, pipeline: Gst.Pipeline) -> None:
        self._pipeline = pipeline
        self._sources: set[Gst.Element] = set()
        self._culprits: set[Gst.Element] = set()
        self._unstopped: list[Gst.Element] = []
        self._stoppers: list[threading.Thread] = []
        self._ended: set[Gst.Pad] = set()
        self._holders: dict[Gst.Object, Gst.Element | None] = {}

    def note(self, _: Gst.Bus, error: Gst.Message) -> None:
        """Handles the signal `sync-message`. A bin may drop an element as soon as that fails."""
        self._holders[error.src] = _graph.top_level(self._pipeline, error.src)

    def has(self, origin: Gst.Object) -> bool:
        """Whether the origin of an error has been taken out of the run."""
        return self._holders.get(origin) in self._culprits

    def other_sources(self) -> set[Gst.Element]:
        """Those that have not been taken out of the run."""
        return set(listed(self._pipeline.iterate_sources)) - self._culprits

    def add(self, origin: Gst.Object) -> bool:
        """Takes the origin of an error out of the run. False if the run cannot do without it."""
        culprit = self._holders.get(origin)
        if culprit is None or culprit.flags & Gst.ElementFlags.SINK:
            return False
        self._sources |= _graph.sources_of(culprit)
        # A decodebin that will get no data would keep the pipeline from playing too.
        for element in set(listed(self._pipeline.iterate_elements)) - self._culprits:
            if element == culprit or (_graph.will_link(element) and not self._is_fed(element)):
                self._culprits.add(element)
                self._unstopped.append(element)
                element.set_locked_state(True)
        return bool(self._sources) and not _graph.sources(self._pipeline) <= self._sources

    def end(self) -> None:
        """To be called now and then, once the rest of the pipeline has started."""
        while self._unstopped:
            culprit = self._unstopped.pop()
            self._stoppers.append(in_background(self._stop, culprit))
            for source in _graph.sources_of(culprit) - self._culprits:
                self._stoppers.append(in_background(end_unlocked, source))
        # The pads that wait for a failed source show only when all others have been linked.
        if self._culprits and not any(
            map(_graph.will_link, set(listed(self._pipeline.iterate_elements)) - self._culprits)
        ):
            for pad in set(_graph.unfed_pads(self._pipeline)) - self._ended:
                self._ended.add(pad)
                in_background(pad.send_event, Gst.Event.new_eos())

    def _is_fed(self, element: Gst.Element) -> bool:
        sources = _graph.sources_of(element)
        return not sources or not sources <= self._sources

    def _stop(self, culprit: Gst.Element) -> None:
        # A bin that has had an error never says that it has stopped waiting for data.
        culprit.post_message(Gst.Message.new_async_done(culprit, Gst.CLOCK_TIME_NONE))
        end_outputs(culprit)
        culprit.set_state(Gst.State.NULL)

    def clear(self) -> None:
        """After the pipeline has stopped, so that it can run again."""
        for thread in self._stoppers:
            thread.join()
        for culprit in self._culprits:
            culprit.set_state(Gst.State.NULL)
            culprit.set_locked_state(False)


class SilentDemuxers:
    """decodebin drops the error of a demuxer that fails at once, and then waits for ever."""

    def __init__(self) -> None:
        self._starting: list[Gst.Element] = []
        self._suspects: set[Gst.Element] = set()

    def note(self, _: Gst.Bin, parent: Gst.Bin, element: Gst.Element) -> None:
        """Handles the signal `deep-element-added`."""
        if factory_name(parent) == "decodebin" and "Demuxer" in element.get_metadata("klass"):
            self._starting.append(element)

    def check(self) -> None:
        """Posts an error for each that has stopped without an output, now and at the last call."""
        suspects = set()
        for demuxer in self._starting[:]:
            pads = listed(demuxer.iterate_sink_pads)
            if demuxer.numsrcpads or not demuxer.get_parent():
                self._starting.remove(demuxer)
            elif any(pad.get_task_state() == Gst.TaskState.PAUSED for pad in pads):
                suspects.add(demuxer)
        for demuxer in suspects & self._suspects:
            self._starting.remove(demuxer)
            error = GLib.Error.new_literal(
                Gst.StreamError.quark(), "the file is corrupt or cut short", Gst.StreamError.DEMUX
            )
            demuxer.post_message(Gst.Message.new_error(demuxer, error, ""))
        self._suspects = suspects
