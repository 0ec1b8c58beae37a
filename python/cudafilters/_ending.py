# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ends streams that may be stuck, or waiting for the pipeline to play.

`send_event` and `set_state` of an element hold its state lock while they wait for its stream.
Every change of the pipeline's state needs that lock, even if the element's state is locked.
"""

import threading
from collections.abc import Callable

from . import _graph
from ._gst import Gst, factory_name, listed


def in_background(function: Callable[..., object], *arguments: object) -> threading.Thread:
    """For calls that wait for a streaming thread, which is for ever if the stream is stuck."""
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def end_source(source: Gst.Element) -> None:
    """Lets out what the source holds. If its stream is stuck, this waits until `flush`."""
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


def flush(source: Gst.Element) -> None:
    """Makes the streams of a source, and of those inside it, give up whatever they wait for."""
    members = listed(source.iterate_recurse) if isinstance(source, Gst.Bin) else []
    for element in (source, *(member for member in members if not member.numsinkpads)):
        for pad in listed(element.iterate_src_pads):
            pad.push_event(Gst.Event.new_flush_start())
