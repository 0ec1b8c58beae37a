# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's kernels, and the example that calls NPP."""

import re

import cv2
import numpy as np
import pytest
from launcher import ROOT, assert_within, needs, needs_gpu, phone_clip, photo
from test_docs import TRANSFERS, example
from test_geometry import bilinear

SPHERE = ROOT / "docs/examples/sphere.cu"
MANUAL = (ROOT / "docs/elements/cudacustom.md").read_text()
KERNELS = [
    SPHERE.read_text(),
    *re.findall("```cuda\n(.*?)```", MANUAL, re.S),
    *re.findall('kernel="(.*?)"', MANUAL, re.S),
]


@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("cp1252"),
    ],
    ids=["plain", "windows", "latin"],
)
def test_the_manuals_kernels_compile(gst, kernel, saved):
    (gst.folder / "kernel.cu").write_bytes(saved(kernel))
    log = gst.launch(
        "videotestsrc ! cudacustom backend=cpu kernel-file=kernel.cu ! fakesink", succeeds=False
    )
    if "NVRTC was not found" in log:
        pytest.skip("needs NVRTC")
    assert "need a GPU" in log


def test_a_missing_compiler_says_what_to_install(gst):
    log = gst.launch(
        f"videotestsrc ! cudacustom kernel-file={SPHERE} ! fakesink",
        succeeds=False,
        CUDAFILTERS_NVRTC="absent",
    )
    assert "nvidia-cuda-nvrtc" in log


def test_the_sphere_is_seen_through_a_pinhole(gst):
    needs_gpu()
    sphere = cv2.resize(photo("coffee"), (1024, 512))
    view = gst.one(
        sphere,
        f'cudacustom kernel-file={SPHERE} uniforms="yaw=30 pitch=20 fov=90" ! video/x-raw,width=320,height=180',
    )
    x, y = np.meshgrid(np.arange(320) - 159.5, np.arange(180) - 89.5)
    turn = cv2.Rodrigues(np.radians([0, 30.0, 0]))[0] @ cv2.Rodrigues(np.radians([20.0, 0, 0]))[0]
    right, down, ahead = np.moveaxis(np.dstack([x, y, np.full_like(x, 160)]) @ turn.T, 2, 0)
    columns = (np.arctan2(right, ahead) / (2 * np.pi) + 0.5) * 1024 - 0.5
    rows = (np.arctan2(down, np.hypot(right, ahead)) / np.pi + 0.5) * 512 - 0.5
    assert_within(view, bilinear(sphere, columns, rows), 1)


def test_a_kernel_transfers_nothing_behind_nvdec(gst):
    needs_gpu()
    needs("nvh264dec")
    log = gst.launch(
        f"filesrc location={phone_clip()} ! qtdemux ! h264parse ! nvh264dec ! cudacustom kernel-file={SPHERE}"
        ' uniforms="yaw=0 pitch=0 fov=90" ! "video/x-raw(memory:CUDAMemory),width=1280,height=720" ! fakesink',
        **TRANSFERS,
    )
    assert " upload " not in log and " download " not in log


def test_npp_swaps_red_and_blue(gst, monkeypatch):
    needs_gpu()
    picture = cv2.cvtColor(photo(), cv2.COLOR_RGB2RGBA)
    monkeypatch.chdir(gst.folder)
    example(
        "npp", *f"{gst.source(picture)} ! cudacustom name=custom ! filesink location=out".split()
    )
    assert (gst.folder / "out").read_bytes() == picture[..., [2, 1, 0, 3]].tobytes()
