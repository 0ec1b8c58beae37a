#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""opencv.py [PATTERN]: times the CPU backend's elements beside OpenCV, on one core and 1080p photos.

Prints Markdown, in microseconds a frame, with the rows that we lose by most first.
"""

import itertools
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import gi
import numpy as np
import skimage.data

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

SIZE = WIDTH, HEIGHT = 1920, 1080
RUNS = 15
ANY, GREY = ("GRAY8", "BGR", "BGRx"), ("GRAY8",)

TURN = cv2.getRotationMatrix2D(((WIDTH - 1) / 2, (HEIGHT - 1) / 2), 10, 1)
TILT = np.array([[1.1, 0.2, -80], [0.02, 1.2, -40], [2e-5, 2e-4, 1]])
CAMERA = np.array([[1400.0, 0, 960], [0, 1400, 540], [0, 0, 1]])
LENS = np.array([-0.2, 0.05, 0, 0])
MAPS = cv2.initUndistortRectifyMap(CAMERA, LENS, None, CAMERA, SIZE, cv2.CV_16SC2)
SQUARE, DISC = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


def listed(numbers: np.ndarray) -> str:
    return '"' + " ".join(map(str, numbers.flat)) + '"'


# OpenCV gets its last result to write into, as an element gets a frame from its pool.
Peer = Callable[[np.ndarray, Any], Any]
ROWS: list[tuple[str, tuple[str, ...], Peer]] = [
    ("cudamirror", ANY, lambda a, out: cv2.flip(a, 1, out)),
    ("cudamirror video-direction=90r", ANY, lambda a, out: cv2.rotate(a, 0, out)),
    (
        "cudaresize width=1280 antialias=false",
        ANY,
        lambda a, out: cv2.resize(a, (1280, 720), out),
    ),
    (
        "cudaresize width=640 method=area",
        ANY,
        lambda a, out: cv2.resize(a, (640, 360), out, interpolation=cv2.INTER_AREA),
    ),
    ("cudawarpaffine angle=10", ANY, lambda a, out: cv2.warpAffine(a, TURN, SIZE, out)),
    (
        "cudawarpaffine angle=10 method=catrom",
        ANY,
        lambda a, out: cv2.warpAffine(a, TURN, SIZE, out, cv2.INTER_CUBIC),
    ),
    (
        f"cudawarpperspective matrix={listed(TILT)}",
        ANY,
        lambda a, out: cv2.warpPerspective(a, TILT, SIZE, out),
    ),
    (
        f"cudaundistort camera-matrix={listed(CAMERA)} dist-coeffs={listed(LENS)}",
        ANY,
        lambda a, out: cv2.remap(a, *MAPS, cv2.INTER_LINEAR, out),
    ),
    ("cudablur", ANY, lambda a, out: cv2.GaussianBlur(a, (0, 0), 1.2, out)),
    ("cudablur sigma=4", ANY, lambda a, out: cv2.GaussianBlur(a, (0, 0), 4, out)),
    ("cudablur method=box kernel-width=5", ANY, lambda a, out: cv2.blur(a, (5, 5), out)),
    ("cudablur method=box kernel-width=31", ANY, lambda a, out: cv2.blur(a, (31, 31), out)),
    ("cudablur method=median kernel-width=3", ANY, lambda a, out: cv2.medianBlur(a, 3, out)),
    ("cudablur method=median kernel-width=5", ANY, lambda a, out: cv2.medianBlur(a, 5, out)),
    ("cudablur method=median kernel-width=7", ANY, lambda a, out: cv2.medianBlur(a, 7, out)),
    ("cudamorphology", ANY, lambda a, out: cv2.dilate(a, SQUARE, out)),
    (
        "cudamorphology operation=open shape=ellipse kernel-width=9",
        ANY,
        lambda a, out: cv2.morphologyEx(a, cv2.MORPH_OPEN, DISC, out),
    ),
    ("cudamath value=9", ANY, lambda a, out: cv2.add(a, (9, 9, 9, 0), out)),
    ("cudathreshold", GREY, lambda a, out: cv2.threshold(a, 127, 255, 0, out)[1]),
    (
        "cudathreshold method=otsu",
        GREY,
        lambda a, out: cv2.threshold(a, 0, 255, cv2.THRESH_OTSU, out)[1],
    ),
    (
        "cudathreshold method=mean",
        GREY,
        lambda a, out: cv2.adaptiveThreshold(a, 255, cv2.ADAPTIVE_THRESH_MEAN_C, 0, 11, 2, out),
    ),
    ("cudacombine", ANY, lambda a, out: cv2.addWeighted(a, 0.5, a, 0.5, 0, out)),
    (
        "cudademosaic method=bilinear ! video/x-raw,format=BGR",
        ("rggb",),
        lambda a, out: cv2.cvtColor(a, cv2.COLOR_BayerBG2BGR, out),
    ),
    (
        "cudatensor fit=stretch antialias=false",
        ("BGR",),
        lambda a, _: cv2.dnn.blobFromImage(a, 1 / 255, (640, 640), swapRB=True),
    ),
    ("cudacanny", GREY, lambda a, out: cv2.Canny(a, 50, 150, out)),
    ("cudacorners", GREY, lambda a, _: cv2.goodFeaturesToTrack(a, 1000, 0.01, 10)),
    ("cudalines", GREY, lambda a, _: cv2.HoughLines(cv2.Canny(a, 50, 150), 1, np.pi / 180, 100)),
    (
        "cudablobs",
        GREY,
        lambda a, _: cv2.connectedComponentsWithStats(cv2.threshold(a, 127, 255, 0)[1]),
    ),
]


def photos() -> dict[str, np.ndarray]:
    tiles = itertools.cycle(
        getattr(skimage.data, name)()[:270, :384, ::-1]
        for name in ("astronaut", "coffee", "chelsea")
    )
    bgr = np.vstack([np.hstack([next(tiles) for _ in range(5)]) for _ in range(4)])
    return {
        "GRAY8": cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY),
        "rggb": bgr[..., 1],
        "BGR": bgr,
        "BGRx": cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
    }


@contextmanager
def playing(element: str, format: str, photo: np.ndarray) -> Iterator[Callable[[], object]]:
    """Gives a function that sends the photo through the element."""
    pipeline = Gst.parse_launch(f"{element} ! appsink name=sink sync=false async=false")
    sink, first = pipeline.get_by_name("sink"), pipeline.children[-1]
    caps = f"video/x-{'bayer' if format == 'rggb' else 'raw'},format={format},framerate=30/1"
    frame, segment = Gst.Buffer.new_wrapped(photo.tobytes()), Gst.Segment()
    inputs = list(first.sinkpads) or [first.request_pad_simple("sink_0")]
    pads = [Gst.Pad.new(None, Gst.PadDirection.SRC) for _ in inputs]

    def push() -> None:
        frame.pts += Gst.SECOND // 30
        for pad in pads:
            pad.push(frame)
        if not sink.emit("try-pull-sample", 60 * Gst.SECOND):
            sys.exit(f"{element} gives no frame")

    frame.pts, frame.duration = 0, Gst.SECOND // 30
    segment.init(Gst.Format.TIME)
    first.set_property("backend", "cpu")
    pipeline.set_state(Gst.State.PLAYING)
    for pad, own in zip(pads, inputs):
        pad.link(own)
        pad.set_active(True)
        pad.push_event(Gst.Event.new_stream_start("photo"))
        pad.push_event(
            Gst.Event.new_caps(Gst.Caps.from_string(f"{caps},width={WIDTH},height={HEIGHT}"))
        )
        pad.push_event(Gst.Event.new_segment(segment))
    yield push
    pipeline.set_state(Gst.State.NULL)


def time_row(element: str, format: str, photo: np.ndarray, peer: Peer) -> tuple[float, float]:
    """They take turns, since the host's speed drifts, and each gives its median run."""
    ours, theirs, result = [], [], None
    with playing(element, format, photo) as push:
        for _ in range(RUNS):
            start = time.perf_counter()
            push()
            middle = time.perf_counter()
            result = peer(photo, result)
            ours.append(middle - start)
            theirs.append(time.perf_counter() - middle)
    return 1e6 * statistics.median(ours), 1e6 * statistics.median(theirs)


def main() -> None:
    Gst.init(None)
    cv2.setNumThreads(1)
    pictures, lines = photos(), []
    for element, formats, peer in ROWS:
        for format in formats:
            if re.search("".join(sys.argv[1:]), f"{element} {format}"):
                ours, theirs = time_row(element, format, pictures[format], peer)
                lines.append(
                    (ours / theirs, re.sub(' ([-a-z]+="|!).*', "", element), format, ours, theirs)
                )
    print(f"| Element | Format | Ours | OpenCV {cv2.__version__} | Ratio |")
    print("| --- | --- | --: | --: | --: |")
    for ratio, element, format, ours, theirs in sorted(lines, reverse=True):
        print(f"| {element} | {format} | {ours:.0f} | {theirs:.0f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
