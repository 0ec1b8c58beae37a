#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""enlarge.py SOURCE SINK: a PyTorch model between two parts of a pipeline, from 360p to 720p."""

import sys

import cudafilters
import torch

model = torch.nn.Upsample(scale_factor=2, mode="bicubic")  # Put a trained one in its place.


@torch.inference_mode()
def process(frame: cudafilters.CustomFrame) -> None:
    picture = torch.from_dlpack(frame.input).permute(2, 0, 1)[None] / 255
    larger = model(picture)[0].clamp(0, 1).mul(255).round()
    torch.from_dlpack(frame.output).copy_(larger.permute(1, 2, 0))


cudafilters.run(
    f"""{sys.argv[1]} ! cudaresize width=640 height=360 ! video/x-raw,format=RGB
    ! cudacustom name=model ! video/x-raw,width=1280,height=720 ! cudaresize ! {sys.argv[2]}""",
    model=process,
)
