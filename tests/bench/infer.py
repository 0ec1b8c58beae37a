#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudainfer between many decoders and cudatrack, cudaredact and cudadraw, and behind live cameras.

The model is an Ultralytics export with an open batch, in float32 at 640x640. Prints Markdown.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any


def launch(description: str) -> tuple[float, str]:
    """The seconds from PLAYING to the end, and the log."""
    environment = os.environ | {"GST_DEBUG": "cudafilters-transfer:5", "LC_ALL": "C"}
    result = subprocess.run(
        ["gst-launch-1.0", *description.split()],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    log = result.stdout + result.stderr
    if result.returncode or not (time := re.search(r"Execution ended after 0:(\d+):(\S+)", log)):
        raise SystemExit(log[-2000:])
    return 60 * int(time[1]) + float(time[2]), log


def read_lines(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines()))


def time_files(arguments: argparse.Namespace, folder: Path) -> None:
    # Left to a fakesink, nvcodec would download each frame.
    memory = "(memory:CUDAMemory)" if arguments.decoder.startswith("nv") else ""
    stream = f"""{arguments.clip.resolve().as_uri()} ! qtdemux ! h264parse ! {arguments.decoder}
        ! video/x-raw{memory} ! queue max-size-buffers=4 max-size-bytes=0"""
    count = arguments.streams
    sinks = [f"cudajsonenc empty=true ! filesink location={folder}/0"] + ["fakesink"] * (count - 1)
    job = f"cudainfer name=m model={arguments.model} " + " ".join(
        f"{stream} ! m.sink_{i} m.src_{i} ! cudatrack ! cudaredact ! cudadraw ! {sink}"
        for i, sink in enumerate(sinks)
    )
    runs = [launch(job) for _ in range(arguments.runs)]
    lines = read_lines(folder / "0")
    ours = count * len(lines) / statistics.median(seconds for seconds, _ in runs)
    decoders = count * len(lines) / launch(f"{stream} ! fakesink " * count)[0]
    model = float(subprocess.check_output([arguments.model_bench, arguments.model, str(count)]))
    objects = statistics.mean(len(line["regions"]) for line in lines)
    transfers = len(re.findall(" (?:up|down)load ", runs[0][1]))
    print("| Frames a second | Decoders alone | Model alone | The job | Share | Transfers |")
    print("| --- | --: | --: | --: | --: | --: |")
    print(
        f"| {count} streams, {objects:.0f} objects | {decoders:.0f} | {model:.0f} | {ours:.0f}"
        f" | {ours / min(decoders, model):.0%} | {transfers} |"
    )


def find_missing_seconds(times: list[int], rate: float, frames: int) -> list[int]:
    """The second of each lost frame, which tells a slow start from a consumer that is too slow.

    Frames are numbered back from the last, since a camera's newest frame is never dropped.
    """
    seen = {frames - 1 - round((times[-1] - time) * rate / 1e9) for time in times}
    return [int(number / rate) for number in range(frames) if number not in seen]


def count_live_frames(arguments: argparse.Namespace, folder: Path) -> None:
    """The cameras' rates differ a little, and their first frames are spread over a period."""
    frames, count = 240, arguments.cameras
    rates = range(2970, 2970 + count)  # in hundredths of a frame a second
    _, log = launch(
        f"cudainfer name=m model={arguments.model} "
        + " ".join(
            f"""videotestsrc is-live=true pattern=black num-buffers={frames} timestamp-offset={33_000_000 * i // count}
            ! video/x-raw,format=NV12,width=1280,height=720,framerate={rate}/100 ! m.sink_{i}
            m.src_{i} ! cudatrack ! cudajsonenc empty=true ! filesink location={folder}/{i} async=false"""
            for i, rate in enumerate(rates)
        )
    )
    lost = count * frames
    by_second: Counter[int] = Counter()
    for i, rate in enumerate(rates):
        times = [line["running-time"] for line in read_lines(folder / str(i))]
        lost -= len(times)
        by_second.update(find_missing_seconds(times, rate / 100, frames))
    print(f"\n{count} live 720p cameras lost {lost} of {count * frames} frames.")
    for second, missing in sorted(by_second.items()):
        print(f"- {missing} in second {second + 1}")
    print(*set(re.findall("WARNING: .*", log)), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_bench", type=Path, help="the built program")
    parser.add_argument("model", type=Path)
    parser.add_argument("clip", type=Path, help="H.264 in MP4, of several hundred frames")
    parser.add_argument("--decoder", default="nvh264dec")
    parser.add_argument("--streams", type=int, default=16)
    parser.add_argument("--cameras", type=int, default=64)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.streams:
            time_files(arguments, Path(folder))
        if arguments.cameras:
            count_live_frames(arguments, Path(folder))


if __name__ == "__main__":
    main()
