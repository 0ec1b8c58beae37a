# SPDX-License-Identifier: LGPL-2.1-or-later
"""A pipeline's frames as an iterator."""

from collections.abc import Generator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

from ._callbacks import Callback
from ._entry import attach, closed_at_exit, make, set_for_run
from ._gst import GObject, Gst, factory_name, listed
from ._picture import Picture, device_of, lend
from ._player import PipelineError, Player, build

CUDA_CONTEXT = "gst.cuda.context"

# How long a wait for a frame may keep Ctrl-C and errors unnoticed, in seconds.
_POLL_INTERVAL = 0.05


def frames(
    description: str | Gst.Pipeline, /, **callbacks: Callback
) -> Generator[Picture, None, None]:
    """Plays a pipeline as `run` does, and yields the frames of its appsinks and unlinked outputs.

    Closing the generator, as leaving a loop over it does, ends the stream and finishes files.
    """
    return closed_at_exit(_iterate(_build_with_end(description), callbacks))


def _build_with_end(description: str | Gst.Pipeline) -> Gst.Pipeline:
    """A last element without pads yet, or last caps, need a sink in the description itself."""
    if isinstance(description, str):
        with suppress(PipelineError):
            return build(f"{description} ! appsink sync=false")
    return build(description)


def _find_sinks(pipeline: Gst.Pipeline) -> list[Gst.Element]:
    """In the order in which their streams were added."""
    sinks = []
    for element in reversed(listed(pipeline.iterate_elements)):
        if factory_name(element) == "appsink":
            sinks.append(element)
        for pad in listed(element.iterate_src_pads):
            if not pad.is_linked():
                sinks.append(sink := make("appsink", sync=False))
                pipeline.add(sink)
                pad.link(sink.get_static_pad("sink"))
    if not sinks:
        raise ValueError("the pipeline has no appsink, and no output that is left unlinked")
    return sinks


class Lender:
    """A cudacustom beside the pipeline, in the CUDA context of one of its pads' peer."""

    def __init__(self, stack: ExitStack, pad: Gst.Pad) -> None:
        self._element = make("cudacustom")
        self._bus = Gst.Bus.new()
        self._element.set_bus(self._bus)
        query = Gst.Query.new_context(CUDA_CONTEXT)
        if pad.peer_query(query) and (context := query.parse_context()):
            self._element.set_context(context)
        stack.callback(self._bus.set_flushing, True)
        stack.callback(self._element.set_state, Gst.State.NULL)
        if self._element.set_state(Gst.State.READY) == Gst.StateChangeReturn.FAILURE:
            raise PipelineError(
                self._bus.pop_filtered(Gst.MessageType.ERROR).parse_error()[0].message
            )

    def offer_context(self, pipeline: Gst.Pipeline) -> None:
        """A decoder would otherwise make one that no framework uses."""
        message = self._bus.pop_filtered(Gst.MessageType.HAVE_CONTEXT)
        if message and not pipeline.get_context(CUDA_CONTEXT):
            pipeline.set_context(message.parse_have_context())

    def caps(self) -> Gst.Caps:
        """Those that it can lend, with CUDAMemory first."""
        known, ordered = self._element.get_static_pad("sink").query_caps(None), Gst.Caps.new_empty()
        for index in sorted(
            range(known.get_size()),
            key=lambda i: not known.get_features(i).contains("memory:CUDAMemory"),
        ):
            ordered = ordered.merge(known.copy_nth(index))
        return ordered

    def lend(self, sample: Gst.Sample) -> GObject.Object:
        if (lent := self._element.emit("lend-frame", sample)) is None:
            warnings = iter(lambda: self._bus.pop_filtered(Gst.MessageType.WARNING), None)
            raise PipelineError([*warnings][-1].parse_warning()[0].message)
        return lent


def _iterate(
    pipeline: Gst.Pipeline, callbacks: dict[str, Callback]
) -> Generator[Picture, None, None]:
    sinks = _find_sinks(pipeline)
    player = Player(pipeline)
    stack = player.attachments
    ready: SimpleQueue[int] = SimpleQueue()

    def note(_: Gst.Element, index: int) -> Gst.FlowReturn:
        ready.put(index)
        return Gst.FlowReturn.OK

    try:
        attach(player, callbacks)
        lenders = [Lender(stack, sink.get_static_pad("sink")) for sink in sinks]
        lenders[0].offer_context(pipeline)
        for index, (sink, lender) in enumerate(zip(sinks, lenders)):
            wanted = sink.get_property("caps")
            set_for_run(stack, sink, "caps", wanted or lender.caps())
            set_for_run(stack, sink, "max-buffers", sink.get_property("max-buffers") or 2)
            set_for_run(stack, sink, "emit-signals", True)
            for name in ("enable-last-sample", "wait-on-eos"):
                set_for_run(stack, sink, name, False)
            stack.callback(sink.disconnect, sink.connect("new-sample", note, index))
        with player:
            try:
                while player.failure is None:
                    has_ended = player.wait(0)
                    try:
                        index = ready.get(not has_ended, _POLL_INTERVAL)
                    except Empty:
                        if has_ended:
                            break
                        continue
                    if sample := sinks[index].emit("try-pull-sample", 0):
                        lent = lenders[index].lend(sample)
                        picture = lend(lent, device_of(lent), False)
                        picture.stream = index
                        del sample, lent
                        yield picture
                        if player.is_forked:
                            raise RuntimeError("a forked process gets no frames of its parent")
            finally:
                # Nobody reads any more, and the end of the stream has to get through.
                for sink in () if player.is_forked else sinks:
                    set_for_run(stack, sink, "drop", True)
    finally:
        player.stop()
