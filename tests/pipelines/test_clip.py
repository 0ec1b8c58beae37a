# SPDX-License-Identifier: LGPL-2.1-or-later
"""A phone's clip through all four elements, and next to nvcodec's."""

import hashlib
import os
import re

import cv2
import numpy as np
import pytest
from launcher import needs, needs_gpu, phone_clip

ALL_FOUR = "cudamirror ! cudaresize width=1280 ! cudawarpaffine angle=10 ! cudacanny"
TRANSFERS = {"GST_DEBUG": "cudafilters-transfer:5"}
CUDA = "video/x-raw(memory:CUDAMemory)"


def checksums(gst, name, frame_bytes=1280 * 720 * 3 // 2):
    data = (gst.folder / name).read_bytes()
    assert data and len(data) % frame_bytes == 0
    return [
        hashlib.md5(data[i : i + frame_bytes]).hexdigest() for i in range(0, len(data), frame_bytes)
    ]


@pytest.mark.parametrize("decoder", ["decodebin", "qtdemux ! h264parse ! nvh264dec"])
def test_the_gpu_gives_the_cpus_frames(gst, decoder):
    needs_gpu()
    needs(decoder.split()[-1])
    source = f"filesrc location={phone_clip()} ! {decoder}"
    log = gst.launch(f"{source} ! {ALL_FOUR} ! filesink location=gpu", flags="-m", **TRANSFERS)
    gst.launch(f"{source} ! {ALL_FOUR} ! filesink location=cpu", CUDAFILTERS_BACKEND="cpu")
    frames = checksums(gst, "gpu")
    assert frames == checksums(gst, "cpu") and len(set(frames)) > 30
    assert log.count(" download ") == len(frames)
    if "nvh264dec" in log.lower():
        assert " upload " not in log


@pytest.mark.parametrize("between", ["", "queue !"])
def test_libav_decodes_into_our_frames(gst, between):
    """Without a GPU, the simulated driver tells as much."""
    needs("avdec_h264")
    driver = {}
    if os.environ["CUDAFILTERS_BACKEND"] == "cpu":
        folder = os.environ.get("CUDAFILTERS_TEST_SIMULATED_DRIVER") or pytest.skip("needs CUDA")
        driver = {"CUDAFILTERS_BACKEND": "cuda", "LD_LIBRARY_PATH": folder}
    source = f"filesrc location={phone_clip()} ! qtdemux ! avdec_h264"
    rest = "cudaresize width=320 ! filesink location"
    debug = "cudafilters-transfer:5,GST_PERFORMANCE:6"
    log = gst.launch(f"{source} ! {between} {rest}=direct", GST_DEBUG=debug, **driver)
    gst.launch(f"{source} ! identity drop-allocation=true ! {rest}=cpu", CUDAFILTERS_BACKEND="cpu")
    frames = checksums(gst, "direct", 320 * 180 * 3 // 2)
    assert frames == checksums(gst, "cpu", 320 * 180 * 3 // 2)
    assert "memcpy" not in log and "copied a frame" not in log
    # The first frames are decoded before there is a pool.
    assert log.count("reads a frame that the CPU wrote") < len(frames) / 2


@pytest.mark.parametrize(
    "between",
    [
        "cudaupload",
        f"cudamirror method=none ! {CUDA} ! cudascale ! {CUDA},width=640,height=360 ! cudawarpaffine",
    ],
)
def test_frames_pass_nvcodec_without_a_copy(gst, between):
    needs_gpu()
    needs("cudascale" if "cudascale" in between else "cudaupload")
    source = (
        "videotestsrc num-buffers=9 pattern=ball ! video/x-raw,format=NV12,width=1280,height=720"
    )
    gst.launch(
        f"{source} ! {between} ! {CUDA} ! cudadownload ! video/x-raw ! videoflip video-direction=horiz ! filesink location=theirs"
    )
    log = gst.launch(
        f"{source} ! {between} ! {CUDA} ! cudamirror ! {CUDA} ! cudadownload ! video/x-raw ! filesink location=ours",
        **TRANSFERS,
    )
    assert checksums(gst, "ours", 640 * 540) == checksums(gst, "theirs", 640 * 540)
    assert " download " not in log and log.count("copied a frame") == 0


def test_auto_turns_a_rotated_clip_upright(gst):
    # The same clip, with the matrix that a phone held upright writes into its track header.
    clip = bytearray(phone_clip().read_bytes())
    matrix = clip.index(b"tkhd") + 44
    clip[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (gst.folder / "upright.mp4").write_bytes(clip)
    for name, direction in (("stored", "identity"), ("upright", "auto")):
        log = gst.launch(
            f"filesrc location=upright.mp4 ! decodebin ! cudamirror video-direction={direction} ! cudaresize ! video/x-raw,format=GRAY8 ! "
            f"pngenc snapshot=true ! filesink location={name}.png",
            flags="-t",
        )
        assert ("rotate-0" if direction == "auto" else "rotate-90") in log
    stored, upright = (
        cv2.imread(str(gst.folder / f"{name}.png")) for name in ("stored", "upright")
    )
    np.testing.assert_array_equal(upright, np.rot90(stored, -1))


def test_a_file_behind_a_tee_has_the_default_layout(gst):
    gst.launch(
        "videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=322,height=242 ! cudamirror ! tee name=t "
        "t. ! queue ! cudacanny ! fakesink t. ! queue ! filesink location=out"
    )
    assert (gst.folder / "out").stat().st_size == 5 * 324 * 363


@pytest.mark.parametrize("encoder", ["x264enc", "vp8enc lag-in-frames=25"])
def test_files_of_two_rates_get_through_encoders_that_look_ahead(gst, encoder):
    needs(encoder.split()[0], "matroskamux", "matroskademux", "checksumsink")
    rates = (30, 25, 10)
    gst.launch(
        "cudatensor name=t width=8 height=8 ! cudatensorsplit name=s "
        + " ".join(
            f"videotestsrc num-buffers={4 * rate} ! video/x-raw,format=I420,width=64,height=48,framerate={rate}/1"
            f" ! t.sink_{i} s.src_{i} ! {encoder} ! matroskamux ! filesink location={i}.mkv"
            for i, rate in enumerate(rates)
        )
    )
    for i, rate in enumerate(rates):
        log = gst.launch(f"filesrc location={i}.mkv ! matroskademux ! checksumsink")
        blocks = re.findall(r"^\d:\d\d:\d\d\.\d+ (\w+)$", log, re.MULTILINE)
        # GStreamer 1.28's matroskamux stores each gap as an empty block, which decoders skip.
        assert len(blocks) - blocks.count(hashlib.sha1().hexdigest()) == 4 * rate
