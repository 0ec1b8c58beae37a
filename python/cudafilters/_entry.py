# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a pipeline with callbacks, or as an iterator over its tensors."""

import atexit
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any, TypeVar
from weakref import WeakSet

from . import _graph
from ._annotator import Annotator
from ._batch import Batch
from ._callbacks import Callback
from ._custom import Processor
from ._gst import Gst, factory_name, listed
from ._player import PipelineError, Player, build

# How long a wait for a batch may keep Ctrl-C and errors unnoticed.
_POLL_INTERVAL = Gst.SECOND // 20

# How long an appsrc may be without a frame after the last batch until it is ended, in seconds.
APPSRC_TIMEOUT = 2.0

_TENSOR_MAKERS = ("cudatensor", "cudahog")

_Item = TypeVar("_Item")

_generators: WeakSet[Generator[Any, None, None]] = WeakSet()


def run(description: str | Gst.Pipeline, /, **callbacks: Callback) -> None:
    """Plays a pipeline to its end.

    Each keyword names an element. The callback of a cudatensorsplit gets each Batch that has a
    slot, in a thread of its own. That of a cudacustom gets each CustomFrame. The callback of any
    other gets each Message that it posts.

    An error on the bus is raised as PipelineError. If it ends only one of several streams, it is
    logged, and raised when the others have ended. An exception in a callback, and Ctrl-C, end the
    stream so that files are finished, and are then raised.
    """
    player = Player(build(description))
    try:
        attach(player, callbacks)
        with player:
            player.wait()
    finally:
        player.stop()


def batches(
    description: str | Gst.Pipeline, /, **callbacks: Callback
) -> Generator[Batch, None, None]:
    """Plays a pipeline as `run` does, and yields the batches of one cudatensor or cudahog.

    That is the one whose output is left unlinked, or goes straight to an appsink. Closing the
    generator, as leaving a loop over it does, ends the stream and finishes files.
    """
    return closed_at_exit(_iterate(build(description), callbacks))


def closed_at_exit(generator: Generator[_Item, None, None]) -> Generator[_Item, None, None]:
    _generators.add(generator)
    return generator


@atexit.register
def _close_generators() -> None:
    """Finishing needs threads, which no longer run when the interpreter frees what is left."""
    for generator in list(_generators):
        with suppress(ValueError):  # A daemon thread is inside it.
            generator.close()


def _iterate(
    pipeline: Gst.Pipeline, callbacks: dict[str, Callback]
) -> Generator[Batch, None, None]:
    tensor, sink = _outlet(pipeline)
    player = Player(pipeline)
    try:
        attach(player, callbacks)
        appsrcs = _free_appsrcs(player, sink)
        with player:
            try:
                while player.failure is None:
                    has_ended = player.wait(0)
                    if sample := sink.emit("try-pull-sample", _POLL_INTERVAL):
                        yield Batch(tensor, sample.get_buffer())
                        if player.is_forked:
                            raise RuntimeError("a forked process gets no batches of its parent")
                    elif has_ended:
                        break
                    elif _has_seen_end(sink):
                        _wait_for_end(player, appsrcs)
                    elif sink.get_property("eos"):  # It has not started.
                        player.wait(_POLL_INTERVAL / Gst.SECOND)
            finally:
                # Nobody reads any more, and the end of the stream has to get through.
                if not player.is_forked:
                    set_for_run(player.attachments, sink, "drop", True)
    finally:
        player.stop()


def _has_seen_end(sink: Gst.Element) -> bool:
    pad = sink.get_static_pad("sink")
    return bool(sink.get_property("eos") and pad.get_sticky_event(Gst.EventType.EOS, 0))


def set_for_run(stack: ExitStack, element: Gst.Element, name: str, value: object) -> None:
    stack.callback(element.set_property, name, element.get_property(name))
    element.set_property(name, value)


def _free_appsrcs(player: Player, outlet: Gst.Element) -> set[Gst.Element]:
    """The appsrcs that the loop may feed. No batch can come while sinks wait for those."""
    appsrcs = {s for s in _graph.sources(player.pipeline) if factory_name(s) == "appsrc"}
    appsrcs -= _graph.sources_of(outlet)
    for sink in listed(player.pipeline.iterate_sinks) if appsrcs else ():
        if _graph.sources_of(sink) & appsrcs:
            is_bin = isinstance(sink, Gst.Bin)
            name, value = ("async-handling", True) if is_bin else ("async", False)
            if sink.find_property(name):
                set_for_run(player.attachments, sink, name, value)
    return appsrcs


def _wait_for_end(player: Player, appsrcs: set[Gst.Element]) -> None:
    """The loop cannot know that a batch was its last, so an appsrc that falls silent is ended."""
    busy: set[Gst.Element] = set()

    def note(pad: Gst.Pad, _: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        busy.add(pad.get_parent_element())
        return Gst.PadProbeReturn.OK

    for pad in (appsrc.get_static_pad("src") for appsrc in appsrcs):
        probe = pad.add_probe(Gst.PadProbeType.BUFFER | Gst.PadProbeType.BUFFER_LIST, note)
        player.attachments.callback(pad.remove_probe, probe)
    while not player.wait(APPSRC_TIMEOUT):
        for appsrc in appsrcs - busy:
            appsrc.emit("end-of-stream")
        busy.clear()


def make(factory: str, **properties: object) -> Gst.Element:
    if not (element := Gst.ElementFactory.make(factory, None)):
        raise PipelineError(
            f"no element {factory}: install the plugin and GStreamer's base plugins"
        )
    for name, value in properties.items():
        element.set_property(name, value)
    return element


def _outlet(pipeline: Gst.Pipeline) -> tuple[Gst.Element, Gst.Element]:
    """The element to iterate over and its appsink, which is added if there is none."""
    outlets = []
    for element in listed(pipeline.iterate_recurse):
        if factory_name(element) in _TENSOR_MAKERS:
            peer = element.get_static_pad("src").get_peer()
            sink = peer and peer.get_parent_element()
            if not peer or (sink and factory_name(sink) == "appsink"):
                outlets.append((element, sink))
    if len(outlets) != 1:
        raise ValueError(
            "one cudatensor or cudahog must have its output unlinked or go straight to an "
            f"appsink, but {len(outlets)} do"
        )

    tensor, sink = outlets[0]
    if sink is None:
        sink = make("appsink", sync=False)
        tensor.get_parent().add(sink)
        tensor.link(sink)
    sink.set_property("max-buffers", sink.get_property("max-buffers") or 1)
    sink.set_property("enable-last-sample", False)
    sink.set_property("wait-on-eos", False)
    return tensor, sink


def attach(player: Player, callbacks: dict[str, Callback]) -> None:
    """Makes the player call the callbacks until it has stopped."""
    stack = player.attachments
    for name, callback in callbacks.items():
        element = player.pipeline.get_by_name(name)
        if element is None:
            raise ValueError(f"the pipeline has no element named {name}")
        if not callable(callback):
            raise TypeError(f"the callback for {name} cannot be called: {callback!r}")
        if factory_name(element) in (*_TENSOR_MAKERS, "appsink"):
            raise ValueError(f"{name} takes no callback: name a cudatensorsplit, or use batches()")
        if factory_name(element) == "cudatensorsplit":
            Annotator(player, element, callback)
            if not listed(element.iterate_src_pads):
                _give_sink(stack, element)
        elif factory_name(element) == "cudacustom":
            Processor(player, element, callback)
        else:
            player.listeners.callbacks[element] = callback


def _give_sink(stack: ExitStack, split: Gst.Element) -> None:
    """Only sinks end a pipeline. This one has no link, and so is handed the end of the tensors."""
    sink = Gst.ElementFactory.make("fakesink", None)
    sink.set_property("async", False)
    split.get_parent().add(sink)
    stack.callback(split.get_parent().remove, sink)

    def pass_on(_: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        if info.get_event().type == Gst.EventType.EOS:
            sink.get_static_pad("sink").send_event(info.get_event())
        return Gst.PadProbeReturn.OK

    pad = split.get_static_pad("sink")
    stack.callback(pad.remove_probe, pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, pass_on))
