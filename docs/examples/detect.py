#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads letterboxed frames into NumPy, finds a ball, and maps its box back to the camera's frame.

Needs NumPy and GStreamer's Python bindings (python3-gst-1.0 and gir1.2-gst-plugins-base-1.0).
"""

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

Box = tuple[float, float, float, float]  # left, top, right, bottom

PIPELINE = """
    videotestsrc pattern=ball num-buffers=5 ! video/x-raw,width=1280,height=720
    ! cudaresize width=321 height=321 ! video/x-raw,format=RGB
    ! appsink name=sink sync=false
"""


def to_array(sample: Gst.Sample) -> np.ndarray:
    """Rows are padded to four bytes, so reshaping the bytes alone would shear this picture."""
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    buffer = sample.get_buffer()
    layout = GstVideo.buffer_get_video_meta(buffer) or info
    data = buffer.extract_dup(0, buffer.get_size())
    shape, strides = (info.height, info.width, 3), (layout.stride[0], 3, 1)
    return np.ndarray(shape, np.uint8, data, layout.offset[0], strides)


def detect(frame: np.ndarray) -> Box:
    """Stands in for a neural network."""
    rows, columns = np.nonzero(frame.max(axis=2) > 127)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_camera(box: Box, sample: Gst.Sample) -> Box:
    """The meta describes this very frame, while the element may be several frames ahead."""
    meta = sample.get_buffer().get_custom_meta("CudaGeometryMeta")
    if meta is None:  # cudaresize had nothing to do
        return box
    geometry = meta.get_structure()
    source_x, source_y, source_width, source_height = geometry.get_value("source-rectangle")
    x, y, width, height = geometry.get_value("content-rectangle")
    scale_x, scale_y = source_width / width, source_height / height
    left, top, right, bottom = box
    return (
        source_x + (left - x) * scale_x,
        source_y + (top - y) * scale_y,
        source_x + (right - x) * scale_x,
        source_y + (bottom - y) * scale_y,
    )


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    while sample := sink.emit("try-pull-sample", 10 * Gst.SECOND):
        print("ball at", *(round(side) for side in to_camera(detect(to_array(sample)), sample)))
    error = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if error:
        raise SystemExit(error.parse_error().gerror.message)


if __name__ == "__main__":
    main()
