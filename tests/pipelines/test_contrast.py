# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaequalize and the unsharp mask, against OpenCV."""

import re

import cv2
import numpy as np
import pytest
from footage import handheld, luma, play, to_nv12
from launcher import assert_within, photo


def deep(picture):
    return picture * np.uint16(200) + np.random.default_rng(1).integers(
        0, 200, picture.shape, np.uint16
    )


@pytest.mark.parametrize("size", [(512, 512), (301, 200), (37, 19)])
@pytest.mark.parametrize("depth", [np.asarray, deep])
def test_clahe_is_opencvs(gst, size, depth):
    picture = depth(cv2.resize(photo("moon"), size))
    settings = [(2, 8, 8), (40, 3, 5), (0, 4, 4), (0.01, 1, 1)]
    results = gst.each(
        picture, [f"cudaequalize clip-limit={limit} tiles={x}x{y}" for limit, x, y in settings]
    )
    for got, (limit, *tiles) in zip(results, settings):
        assert_within(got, cv2.createCLAHE(limit, tiles).apply(picture), 0)


@pytest.mark.parametrize("name", ["moon", "coins", "page"])
def test_the_flat_histogram_is_opencvs(gst, name):
    assert_within(
        gst.one(photo(name), "cudaequalize method=histogram"), cv2.equalizeHist(photo(name)), 0
    )


def test_a_stretch_ignores_dead_pixels(gst):
    picture = 7000 + 3 * photo("moon").astype(np.uint16)
    picture[5, 5], picture[9, 9] = 0, 65535
    outliers = int(picture.size * 0.005)
    low, high = np.sort(picture, None)[[outliers, -1 - outliers]].astype(float)
    assert_within(
        gst.one(picture, "cudaequalize method=stretch"), (picture - low) * 65535 / (high - low), 1
    )


@pytest.mark.parametrize("method", ["clahe", "histogram", "stretch"])
def test_limited_range_stays_so_and_keeps_its_chroma(gst, method):
    frames = to_nv12(handheld(1))
    result = play(gst, frames, f"cudaequalize method={method}")
    assert luma(result).min() >= 16 and luma(result).max() <= 235
    assert luma(result).std() > luma(frames).std()
    assert (result[:, 288:] == frames[:, 288:]).all()


@pytest.mark.parametrize("method", ["clahe", "histogram", "stretch"])
def test_a_flat_frame_keeps_its_level(gst, method):
    frames = np.repeat(np.uint8([16, 60, 128, 235]), 720 * 640).reshape(4, 720, 640)
    assert_within(play(gst, frames, f"cudaequalize method={method}"), frames, 3)


def test_the_results_describe_the_input(gst):
    picture = photo("coins")
    log = gst.launch(f"{gst.source(picture)} ! cudaequalize ! fakesink", flags="-m")
    mean, sharpness = (
        float(re.search(rf"{name}=\(double\)([\d.]+)", log)[1]) for name in ("mean", "sharpness")
    )
    histogram = re.findall(r"\d+", re.search(r"histogram=\(\w+\)<(.*?)>", log)[1])
    assert mean == pytest.approx(picture.mean())
    assert sharpness == pytest.approx(cv2.Laplacian(picture, cv2.CV_64F).var())
    assert list(map(int, histogram)) == np.bincount(picture.ravel(), minlength=256).tolist()


@pytest.mark.parametrize("depth", [np.asarray, deep])
@pytest.mark.parametrize(("sigma", "amount"), [(1.2, 1), (3, 0.6)])
def test_unsharp_adds_the_difference_from_opencvs_gaussian(gst, depth, sigma, amount):
    picture = depth(photo("camera"))
    got = gst.one(picture, f"cudablur method=unsharp sigma={sigma} amount={amount}")
    assert_within(
        got,
        picture + amount * (picture.astype(float) - cv2.GaussianBlur(picture, (0, 0), sigma)),
        1,
    )
