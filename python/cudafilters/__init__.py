# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs GStreamer pipelines whose tensors and frames go to Python, without a copy.

Example:
    def detect(batch):
        batch.add_boxes(model(torch.from_dlpack(batch)), min_score=0.5)

    cudafilters.run("v4l2src ! cudatensor ! cudatensorsplit name=s ! ...", s=detect)
"""

from ._batch import Batch, Frame, Slot
from ._entry import batches, run
from ._frames import frames
from ._gst import Message
from ._picture import CustomFrame, Picture
from ._player import PipelineError
from ._regions import Attribute, Rectangle, Region
from ._writer import Writer, writer

__all__ = [
    "Attribute",
    "Batch",
    "CustomFrame",
    "Frame",
    "Message",
    "Picture",
    "PipelineError",
    "Rectangle",
    "Region",
    "Slot",
    "Writer",
    "batches",
    "frames",
    "run",
    "writer",
]
