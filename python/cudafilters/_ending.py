# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ends streams that may be stuck, or waiting for the pipeline to play.

`send_event` and `set_state` of an element hold its state lock while they wait for its stream.
Every change of the pipeline's state needs that lock, even if the element's state is locked.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from . import _graph
from ._gst import Gst, factory_name, listed

_FLUSHES = Gst.PadProbeType.EVENT_DOWNSTREAM | Gst.PadProbeType.EVENT_FLUSH


def in_background(function: Callable[..., object], *arguments: object) -> threading.Thread:
    """For calls that wait for a streaming thread, which is for ever if the stream is stuck."""
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def end_source(source: Gst.Element) -> None:
    """Lets out what the source holds. If its stream is stuck, this waits for `flushing`."""
    if factory_name(source) == "appsrc":  # It would drop its queued frames for the event.
        source.emit("end-of-stream")
    else:
        source.send_event(Gst.Event.new_eos())


def end_outputs(element: Gst.Element) -> None:
    """Waits without the state lock. Afterwards the element's streams cannot wait downstream."""
    pads = _graph.peers(listed(element.iterate_src_pads))
    # A sink holds the event until the others have theirs.
    for thread in [in_background(pad.send_event, Gst.Event.new_eos()) for pad in pads]:
        thread.join()


def end_unlocked(source: Gst.Element) -> None:
    """Ends a source while the pipeline may still have to change its state."""
    is_pulled = any(pad.mode == Gst.PadMode.PULL for pad in listed(source.iterate_src_pads))
    if is_pulled or factory_name(source) == "appsrc":  # Neither waits for its stream.
        end_source(source)
    else:
        end_outputs(source)


@contextmanager
def flushing(pipeline: Gst.Pipeline, sources: Iterable[Gst.Element]) -> Iterator[None]:
    """Inside, the streams of the sources give up whatever they wait for.

    An aggregator drops everything until its flush stops, even in a later run.
    """
    start, stop = Gst.Event.new_flush_start(), Gst.Event.new_flush_stop(False)
    stop.set_seqnum(start.get_seqnum())
    origins = [leaf for source in sources for leaf in _leaves(source) if not leaf.numsinkpads]
    pads = [pad for origin in origins for pad in listed(origin.iterate_src_pads)]
    for pad in pads:
        pad.push_event(start)
    try:
        yield
    finally:
        _stop_flush(pipeline, pads, stop)


def _stop_flush(pipeline: Gst.Pipeline, pads: list[Gst.Pad], stop: Gst.Event) -> None:
    """A filesink would empty its file at the end of a flush."""
    sinks = [leaf for leaf in _leaves(pipeline) if not leaf.numsrcpads]
    with ExitStack() as probes:
        for sink in sinks:
            for pad in _graph.peers(listed(sink.iterate_sink_pads)):
                probe = pad.add_probe(_FLUSHES, lambda *_: Gst.PadProbeReturn.DROP)
                probes.callback(pad.remove_probe, probe)
        for pad in pads:
            pad.push_event(stop)


def _leaves(element: Gst.Element) -> list[Gst.Element]:
    members = listed(element.iterate_recurse) if isinstance(element, Gst.Bin) else [element]
    return [member for member in members if not isinstance(member, Gst.Bin)]
