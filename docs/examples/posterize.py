#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""posterize.py CLIP.mp4 [ENCODER]: a CuPy filter between NVDEC and an encoder."""

import sys
from pathlib import Path

import cudafilters
import cupy

ENCODER = "nvh264enc ! h264parse ! mp4mux ! filesink location=posterized.mp4"
posterize = cupy.ElementwiseKernel("uint8 luma", "uint8 result", "result = luma / 32 * 32 + 16")
stream = cupy.cuda.Stream(non_blocking=True)  # The default one would hold up the decoder.


def process(frame: cudafilters.CustomFrame) -> None:
    with stream:
        luma = cupy.from_dlpack(frame.output.planes[0])
        posterize(luma, luma)


decoder = f"{Path(sys.argv[1]).resolve().as_uri()} ! qtdemux ! h264parse ! nvh264dec"
encoder = sys.argv[2] if len(sys.argv) > 2 else ENCODER
cudafilters.run(f"{decoder} ! cudacustom name=filter in-place=true ! {encoder}", filter=process)
