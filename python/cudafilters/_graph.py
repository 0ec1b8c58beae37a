# SPDX-License-Identifier: LGPL-2.1-or-later
"""Follows a pipeline's links, and a stream's way through cudatensor and its splitter."""

from collections.abc import Iterator

from ._gst import Gst, factory_name, listed


def top_level(pipeline: Gst.Pipeline, member: Gst.Object | None) -> Gst.Element | None:
    """The child of the pipeline that is or holds an element or pad."""
    while member is not None and member.get_parent() != pipeline:
        member = member.get_parent()
    return member


def peers(pads: list[Gst.Pad]) -> list[Gst.Pad]:
    return [peer for pad in pads if (peer := pad.get_peer())]


def tensor_of(split: Gst.Element) -> Gst.Element | None:
    element = split
    while element and factory_name(element) != "cudatensor":
        feeders = peers(listed(element.iterate_sink_pads))
        element = feeders[0].get_parent_element() if feeders else None
    return element


def _inputs_for(output: Gst.Pad) -> list[Gst.Pad]:
    element = output.get_parent_element()
    name = factory_name(element)
    tensor = (
        tensor_of(element)
        if name == "cudatensorsplit"
        else element
        if name == "cudainfer"
        else None
    )
    if tensor:
        entry = tensor.get_static_pad(output.get_name().replace("src", "sink"))
        return [entry] if entry else []
    return listed(element.iterate_sink_pads)


def sources_of(element: Gst.Element) -> set[Gst.Element]:
    """The elements without inputs whose streams reach it, or itself if it is one."""
    waiting = listed(element.iterate_sink_pads)
    found, seen = {element} if _is_source(element) else set(), set()
    while waiting:
        output = waiting.pop().get_peer()
        if output and output not in seen and (feeder := output.get_parent_element()):
            seen.add(output)
            waiting += _inputs_for(output)
            if _is_source(feeder):
                found.add(feeder)
    return found


def sources(pipeline: Gst.Pipeline) -> set[Gst.Element]:
    return set(filter(_is_source, listed(pipeline.iterate_elements)))


def _is_source(element: Gst.Element) -> bool:
    """By its pads: a uridecodebin is not marked as a source until it runs."""
    directions = {template.direction for template in element.get_pad_template_list()}
    has_inputs = element.numsinkpads or Gst.PadDirection.SINK in directions
    return bool(not has_inputs and (element.numsrcpads or directions))


def _adds_pads(element: Gst.Element) -> bool:
    return factory_name(element) != "cudatensorsplit" and any(
        template.direction == Gst.PadDirection.SRC
        and template.presence == Gst.PadPresence.SOMETIMES
        for template in element.get_pad_template_list()
    )


def will_link(element: Gst.Element) -> bool:
    """Whether it has yet to make the output that a description links later."""
    return not element.numsrcpads and _adds_pads(element)


def unfed_pads(pipeline: Gst.Pipeline) -> Iterator[Gst.Pad]:
    """Inputs that are not linked, or are linked to a splitter's branch that has no stream."""
    for element in listed(pipeline.iterate_elements):
        yield from (pad for pad in listed(element.iterate_sink_pads) if not pad.is_linked())
        if factory_name(element) in ("cudatensorsplit", "cudainfer"):
            yield from peers([p for p in listed(element.iterate_src_pads) if not _inputs_for(p)])
