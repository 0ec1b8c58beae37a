# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs GStreamer pipelines whose tensors go to a model in Python, without a copy.

Example:
    def detect(batch):
        batch.add_boxes(model(torch.from_dlpack(batch)), min_score=0.5)

    cudafilters.run("v4l2src ! cudatensor ! cudatensorsplit name=s ! ...", s=detect)
"""

from ._batch import Batch, Frame, Slot
from ._entry import batches, run
from ._gst import Message
from ._player import PipelineError
from ._regions import Attribute, Rectangle, Region

__all__ = [
    "Attribute",
    "Batch",
    "Frame",
    "Message",
    "PipelineError",
    "Rectangle",
    "Region",
    "Slot",
    "batches",
    "run",
]
