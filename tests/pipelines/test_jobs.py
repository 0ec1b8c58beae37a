# SPDX-License-Identifier: LGPL-2.1-or-later
"""The recipes that finish a camera's picture, on real footage."""

import re

import cv2
import numpy as np
import pytest
from footage import (
    before_a_screen,
    from_nv12,
    handheld,
    logo,
    noisy,
    nv12_source,
    shaken,
    to_nv12,
    walkers,
)
from launcher import photo
from test_docs import CAMERA, TRANSFERS, difference, recipe, run, shown
from test_files import CLEAN
from test_startup import simulated

CALLS = ["A call with a green screen", "A call with a blurred background"]


def filmed(gst, title, frames, size=(640, 480), **environment):
    """What a recipe displays of BGR frames, and its log."""
    line = re.sub(CAMERA, nv12_source(gst, to_nv12(frames)), recipe(title))
    log = run(gst, line.replace("autovideosink", "filesink location=shown.nv12"), **environment)
    return from_nv12(
        np.fromfile(gst.folder / "shown.nv12", np.uint8).reshape(-1, size[1] * 3 // 2, size[0])
    ), log


def detail(picture):
    return np.abs(cv2.Laplacian(picture, cv2.CV_32F)).mean()


def has_logo(frame):
    opaque = logo()[..., 3] == 255
    return difference(frame[20:100, 500:620][opaque], logo()[..., 2::-1][opaque]) < 20


def test_the_caller_stands_before_the_blurred_room(gst):
    person = cv2.resize(before_a_screen((64, 177, 0))[0][:, 64:448], (640, 480))
    results, _ = filmed(gst, CALLS[0], noisy(np.array([person] * 10), 6))
    room = cv2.GaussianBlur(cv2.resize(photo("coffee")[..., ::-1], (640, 480)), (0, 0), 8)
    face = np.s_[150:330, 250:390]
    assert len(results) == 10 and has_logo(results[-1])
    assert difference(results[-1][:, :150], room[:, :150]) < 3
    assert np.corrcoef(results[-1][face].ravel(), person[face].ravel())[0, 1] > 0.9


def test_the_mask_keeps_the_caller_sharp(gst):
    """The stand-in for the model takes what is red for the caller."""
    frame = np.repeat(walkers(1)[0][:480, :640, :1], 3, axis=2)
    frame[..., 2] = 0
    frame[100:400, 200:440, 2] = 255
    results, _ = filmed(gst, CALLS[1], [frame] * 3)
    caller, behind = np.s_[130:370, 230:410], np.s_[:, :150]
    assert len(results) == 3 and has_logo(results[-1])
    assert detail(results[-1][caller]) > 0.7 * detail(frame[caller])
    assert detail(results[-1][behind]) < 0.3 * detail(frame[behind])


def test_the_drones_picture_is_steady(gst):
    lens = cv2.FileStorage(CLEAN, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    matrix, coefficients = (
        lens.getNode(key).mat() for key in ("camera_matrix", "distortion_coefficients")
    )
    pixels = np.float32(np.dstack(np.mgrid[:480, :640][::-1])).reshape(-1, 1, 2)
    places = cv2.undistortPoints(pixels, matrix, coefficients, P=matrix).reshape(480, 640, 2) + (
        48,
        36,
    )
    frames = [
        cv2.remap(frame, np.float32(places), None, cv2.INTER_CUBIC)
        for frame in shaken(walkers(30), (736, 552))
    ]
    results, _ = filmed(gst, "A drone", frames, (480, 360))
    greys = np.float32(results[..., 1])
    assert len(results) == 30
    assert max(np.hypot(*cv2.phaseCorrelate(a, b)[0]) for a, b in zip(greys, greys[1:])) < 0.5


def test_the_thermal_picture_fills_the_colour_map(gst):
    heat = 7800 + 2 * handheld(1)[0][..., 1].astype(np.uint16)
    seen = heat.copy()
    seen[100, 100], seen[200, 300] = 0, 65535
    low, high = np.percentile(heat, [0.5, 99.5])
    wanted = cv2.applyColorMap(
        np.uint8((255 * (heat - low) / (high - low)).clip(0, 255)), cv2.COLORMAP_INFERNO
    )[..., ::-1]
    got = shown(gst, recipe("A thermal camera"), seen)
    assert difference(got, wanted) < 2
    assert difference(got[[100, 200], [100, 300]], wanted[[100, 200], [100, 300]]) < 10


@pytest.mark.parametrize("title", [*CALLS, "A drone", "A thermal camera"])
def test_a_frame_crosses_the_bus_once_each_way(gst, title):
    """The pictures from files are uploaded only at the start."""
    line = recipe(title).replace("autovideosink", "filesink location=/dev/null")
    line = re.sub(
        CAMERA, "videotestsrc num-buffers=8 ! video/x-raw,width=640,height=480", line, count=1
    )
    log = run(
        gst,
        line.replace("! video/x-raw,", "! capsfilter caps=video/x-raw,"),
        **TRANSFERS,
        **simulated(1),
    )
    frames = 8 * (2 if ".onnx" in line else 1)  # Without a GPU, the model runs on the host.
    assert log.count(" upload ") <= frames + 2 * len(re.findall(r"\.png|\.jpg", line))
    assert log.count(" download ") <= frames
