# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real photos against OpenCV, Pillow and GStreamer's own elements."""

import itertools

import cv2
import numpy as np
import pytest
from launcher import assert_within, photo, sample
from PIL import Image

DIRECTIONS = ["identity", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"]
FORMATS = (
    "GRAY8 GRAY16_LE NV12 NV21 NV16 I420 YV12 Y42B Y444 YUY2 UYVY P010_10LE P016_LE I420_10LE "
    "Y444_16LE RGB BGR RGBA BGRA ARGB ABGR RGBx BGRx xRGB xBGR RGBP BGRP GBR"
).split()


@pytest.mark.parametrize("name", ["camera", "chelsea", "coins"])
def test_canny_equals_opencv(gst, name):
    picture, grey = photo(name), photo(name, grey=True)
    cases = [
        (aperture, norm, low * 10 ** (aperture // 2 - 1), high * 10 ** (aperture // 2 - 1))
        for aperture, norm, (low, high) in itertools.product(
            [3, 5, 7], ["l1", "l2"], [(50, 150), (90.5, 20.25)]
        )
    ]
    filters = [
        f"cudacanny aperture={a} norm={n} low-threshold={low} high-threshold={high} ! video/x-raw,format=GRAY8"
        for a, n, low, high in cases
    ]
    for (aperture, norm, low, high), got in zip(cases, gst.each(picture, filters)):
        wanted = cv2.Canny(grey, low, high, apertureSize=aperture, L2gradient=norm == "l2")
        assert wanted.any()
        np.testing.assert_array_equal(got, wanted)


def test_canny_on_twelve_megapixels(gst):
    grey = cv2.imread(str(sample("pic2/IMG_20200124_231153.jpg")), cv2.IMREAD_GRAYSCALE)
    np.testing.assert_array_equal(
        gst.one(grey, "cudacanny low-threshold=10"), cv2.Canny(grey, 10, 150)
    )


def test_canny_with_scharr_and_blur(gst):
    grey, sigmas = photo("camera"), [0.3, 0.8, 1.4, 2.25, 5]
    scharr, *blurred = gst.each(
        grey,
        ["cudacanny gradient=scharr"]
        + [f"cudacanny low-threshold=10 high-threshold=30 blur-sigma={s}" for s in sigmas],
    )
    dx, dy = (
        cv2.Scharr(grey, cv2.CV_16S, x, 1 - x, borderType=cv2.BORDER_REPLICATE) for x in (1, 0)
    )
    np.testing.assert_array_equal(scharr, cv2.Canny(dx, dy, 50, 150))
    for sigma, got in zip(sigmas, blurred):
        np.testing.assert_array_equal(got, cv2.Canny(cv2.GaussianBlur(grey, (0, 0), sigma), 10, 30))


def test_canny_outputs(gst):
    picture = photo("chelsea")
    edges = cv2.Canny(photo("chelsea", grey=True), 50, 150)[..., None] > 0
    red = np.array([255, 0, 0])
    outputs = gst.each(
        picture,
        [f"cudacanny edge-color=0xffff0000 output={o}" for o in ("edges", "overlay", "masked")],
    )
    for got, (on, off) in zip(outputs, [(red, 0), (red, picture), (picture, 0)]):
        np.testing.assert_array_equal(got, np.where(edges, on, off))


@pytest.mark.parametrize("depth", [8, 16])
def test_resize_is_pillows(gst, depth):
    grey = photo("camera") if depth == 8 else photo("camera").astype(np.uint16) * 257
    methods = {
        "bilinear": Image.BILINEAR,
        "catrom": Image.BICUBIC,
        "4-tap": Image.BICUBIC,
        "lanczos": Image.LANCZOS,
    }
    cases = list(itertools.product(methods, [(200, 123), (777, 600), (7, 900)]))
    filters = [
        f"cudaresize method={m} width={w} height={h} add-borders=false" for m, (w, h) in cases
    ]
    for (method, size), got in zip(cases, gst.each(grey, filters)):
        assert_within(
            got,
            np.asarray(Image.fromarray(grey.astype(np.float32)).resize(size, methods[method])),
            1,
        )


def test_resize_is_opencvs(gst):
    picture = photo("coffee")
    aliased, area = gst.each(
        picture,
        [
            f"cudaresize width=251 height=130 add-borders=false {p}"
            for p in ("antialias=false", "method=area")
        ],
    )
    assert_within(aliased, cv2.resize(picture.astype(np.float32), (251, 130)), 1)
    assert_within(
        area, cv2.resize(picture.astype(np.float32), (251, 130), interpolation=cv2.INTER_AREA), 1
    )


@pytest.mark.parametrize(
    "name", "GRAY8 GRAY16_LE NV12 NV21 I420 YV12 Y444 YUY2 UYVY RGB BGRA xRGB".split()
)
def test_mirror_equals_videoflip(gst, name):
    # Padding is not compared, so the sides are multiples of 8.
    source = (
        f"{gst.source(photo('coffee'))} ! videoconvert ! video/x-raw,format={name} ! tee name=t"
    )
    pairs = list(itertools.product(["cudamirror", "videoflip"], DIRECTIONS))
    gst.launch(
        source
        + "".join(
            f" t. ! queue ! {e} video-direction={d} ! filesink location={e}-{d}" for e, d in pairs
        )
    )
    for direction in DIRECTIONS:
        ours, theirs = (
            (gst.folder / f"{e}-{direction}").read_bytes() for e in ("cudamirror", "videoflip")
        )
        assert ours and ours == theirs, direction


@pytest.mark.parametrize("name", FORMATS)
def test_formats_are_gstreamers(gst, name):
    """A smooth picture comes back from each format, whoever converts to it and whoever from it."""
    picture = cv2.GaussianBlur(photo("chelsea"), (0, 0), 6)[:151, :201]
    if "GRAY" in name:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    # At 8 bits, videoconvert's own matrices are off by two codes.
    theirs = "videoconvert dither=none ! video/x-raw,format=ARGB64 ! videoconvert dither=none"
    ways = [("cudaresize", theirs), (theirs, "cudaresize")]
    for got in gst.each(
        picture,
        [f"{a} ! video/x-raw,format={name} ! {b} ! video/x-raw,format=RGB" for a, b in ways],
    ):
        assert np.abs(got.astype(int) - picture).mean() < 1.5
        assert_within(got, picture, 6)
