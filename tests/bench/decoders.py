#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The rate of many decoders into tensors or frames that PyTorch reads, beside that of the decoders alone.

Also counts the transfers that the elements log. The clock starts after the first frame, so give
it a clip of a thousand frames or more. Prints Markdown, with the median of the runs.
"""

import argparse
import contextlib
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

import cudafilters
import gi
import torch

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def decoded(clip: Path, decoder: str) -> str:
    # Left to a fakesink, nvcodec would download each frame.
    memory = "(memory:CUDAMemory)" if decoder.startswith("nv") else ""
    return f"""{clip.resolve().as_uri()} ! qtdemux ! h264parse
        ! {decoder} ! video/x-raw{memory} ! queue max-size-buffers=4 max-size-bytes=0"""


def prerolled(description: str) -> Gst.Pipeline:
    pipeline = Gst.parse_launch(description)
    pipeline.set_state(Gst.State.PAUSED)
    if pipeline.get_state(60 * Gst.SECOND)[0] != Gst.StateChangeReturn.SUCCESS:
        error = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
        raise SystemExit(f"No first frame: {error.parse_error() if error else 'timed out'}")
    return pipeline


def time_alone(stream: str, count: int) -> float:
    pipeline = prerolled(f"{stream} ! fakesink sync=false " * count)
    ended = []
    pipeline.get_bus().enable_sync_message_emission()
    pipeline.get_bus().connect("sync-message::eos", lambda *_: ended.append(time.perf_counter()))
    start = time.perf_counter()
    cudafilters.run(pipeline)
    return ended[0] - start


def time_into_tensors(stream: str, count: int) -> tuple[float, int]:
    """Also how many frames PyTorch read."""
    pipeline = prerolled(
        "cudatensor name=tensor type=float16 ! appsink sync=false "
        + "".join(f"{stream} ! tensor.sink_{i} " for i in range(count))
    )
    has_gpu = torch.cuda.is_available()
    frames, brightest = 0, []
    # On the default stream, PyTorch would hold up the decoders.
    with torch.cuda.stream(torch.cuda.Stream()) if has_gpu else contextlib.nullcontext():
        start = end = time.perf_counter()
        for batch in cudafilters.batches(pipeline):
            tensor = torch.from_dlpack(batch)
            frames += len(tensor)
            brightest.append(tensor.max())
            end = time.perf_counter()
        # Closing the decoders is not timed, but what PyTorch still has to do is.
        closed = time.perf_counter()
        if torch.stack(brightest).max() <= 114.5 / 255:
            raise SystemExit("The tensors show nothing brighter than their border.")
        return end - start + time.perf_counter() - closed, frames


def time_into_frames(stream: str, count: int) -> tuple[float, int]:
    """The same for whole frames in RGB."""
    pipeline = Gst.parse_launch(
        f"{stream} ! cudaresize ! video/x-raw,format=RGB ! appsink sync=false " * count
    )
    frames, start = 0, 0.0
    with (
        torch.cuda.stream(torch.cuda.Stream())
        if torch.cuda.is_available()
        else contextlib.nullcontext()
    ):
        for frame in cudafilters.frames(pipeline):
            start = start or time.perf_counter()
            brightest = torch.from_dlpack(frame).max()
            frames, end = frames + 1, time.perf_counter()
        if brightest == 0:
            raise SystemExit("The last frame is black.")
        return end - start, frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="H.264 in MP4")
    parser.add_argument("--decoder", default="nvh264dec")
    parser.add_argument("--streams", type=int, default=16)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    stream = decoded(arguments.clip, arguments.decoder)

    with tempfile.NamedTemporaryFile("r") as log:
        os.environ.update(GST_DEBUG="cudafilters-transfer:5", GST_DEBUG_FILE=log.name)
        Gst.init([])
        alone = []
        ways = {"tensors": (time_into_tensors, []), "RGB frames": (time_into_frames, [])}
        for _ in range(arguments.runs):
            for time_way, rates in ways.values():
                seconds, frames = time_way(stream, arguments.streams)
                rates.append(frames / seconds)
            alone.append(frames / time_alone(stream, arguments.streams))
        transfers = len(re.findall(" (?:up|down)load ", log.read()))

    theirs = statistics.median(alone)
    print("| Frames a second | Decoders alone | Into PyTorch | Share | Transfers in all |")
    print("| --- | --: | --: | --: | --: |")
    for way, (_, rates) in ways.items():
        name, ours = (
            f"{arguments.streams} of {arguments.decoder}, as {way}",
            statistics.median(rates),
        )
        print(f"| {name} | {theirs:.0f} | {ours:.0f} | {ours / theirs:.0%} | {transfers} |")


if __name__ == "__main__":
    main()
