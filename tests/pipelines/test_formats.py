# SPDX-License-Identifier: LGPL-2.1-or-later
"""Studio files, alpha and raw sensors, on their way to an encoder with no videoconvert."""

import cv2
import numpy as np
import pytest
from launcher import needs, photo

ORDERS = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
}


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9))


def sensed(picture, order):
    rows, columns = np.indices(picture.shape[:2])
    channels = np.array(["rgb".index(letter) for letter in order])[rows % 2 * 2 + columns % 2]
    return picture[rows, columns, channels]


def sensor(gst, mosaic, name):
    """The start of a pipeline that yields the mosaic."""
    height, width = mosaic.shape
    rows = np.pad(mosaic, ((0, 0), (0, -width % 4)))
    rows.tofile(gst.folder / "sensor.raw")
    caps = f"video/x-bayer,format={name},width={width},height={height},framerate=25/1"
    return f"filesrc location=sensor.raw blocksize={rows.nbytes} ! {caps}"


def demosaiced(gst, mosaic, name, properties):
    out = "RGBx" if mosaic.dtype == np.uint8 else "RGBA64_LE"
    rest = f"cudademosaic {properties} ! video/x-raw,format={out} ! filesink location=out.raw"
    gst.launch(f"{sensor(gst, mosaic, name)} ! {rest}")
    return np.fromfile(gst.folder / "out.raw", mosaic.dtype).reshape(*mosaic.shape, 4)[..., :3]


def encoded(gst, start):
    """The first frame as a PNG has it, in RGB or RGBA."""
    needs("pngenc")
    gst.launch(f"{start} ! pngenc snapshot=true ! filesink location=out.png")
    picture = cv2.imread(str(gst.folder / "out.png"), cv2.IMREAD_UNCHANGED)
    return picture[..., [2, 1, 0, 3][: picture.shape[2]]]


@pytest.mark.parametrize("order", ORDERS)
def test_bilinear_equals_opencv(gst, order):
    mosaic = sensed(photo("coffee")[:201, :303], order)
    deep = mosaic.astype(np.uint16) * 251
    for samples, name in ((mosaic, order), (deep, f"{order}16le")):
        got = demosaiced(gst, samples, name, "method=bilinear")
        assert np.array_equal(got, cv2.cvtColor(samples, ORDERS[order]))


def test_malvar_is_closer_to_the_scene(gst):
    scene = photo()
    malvar, bilinear = (
        psnr(demosaiced(gst, sensed(scene, "rggb"), "rggb", f"method={method}"), scene)
        for method in ("malvar", "bilinear")
    )
    assert malvar > 34 and malvar > bilinear + 3


def test_a_12_bit_sensor_reaches_an_encoder(gst):
    scene = photo()
    light = (scene / 255) ** 2.2 / [2, 1, 1.5]
    mosaic = sensed(np.rint(200 + light * 3895).astype(np.uint16), "bggr")
    develop = 'cudademosaic black-level=200 gains="2 1 1.5" gamma=2.2 ! cudaresize'
    got = encoded(gst, f"{sensor(gst, mosaic, 'bggr12le')} ! {develop} ! video/x-raw,format=RGB")
    assert psnr(got, scene) > 27


def test_prores_reaches_an_encoder(gst):
    needs("avenc_prores", "avdec_prores", "qtmux")
    scene = photo()
    gst.launch(
        f"{gst.source(scene)} ! videoconvert ! video/x-raw,format=I422_10LE,colorimetry=bt709 ! "
        "avenc_prores ! qtmux ! filesink location=clip.mov"
    )
    start = "filesrc location=clip.mov ! qtdemux ! avdec_prores ! video/x-raw,format=I422_10LE"
    got = encoded(gst, f"{start} ! cudamirror ! cudaresize ! video/x-raw,format=RGB")
    assert psnr(got, scene[:, ::-1]) > 35


def test_vp9_keeps_its_alpha(gst):
    """As in a WebM file, the alpha is the luma of a second stream."""
    needs("vp9enc", "vp9dec", "alphacombine")
    scene = photo()
    alpha = np.tile(np.arange(512) // 2, (512, 1)).astype(np.uint8)
    np.append(alpha, np.full(alpha.size // 2, 128, np.uint8)).tofile(gst.folder / "alpha.raw")
    coded = "vp9enc min-quantizer=0 max-quantizer=2 ! vp9dec ! queue"
    got = encoded(
        gst,
        f"{gst.source(scene)} ! videoconvert ! video/x-raw,format=I420 ! {coded} ! both.sink "
        # In 1.28, alphacombine can lose every frame if the alpha ends first.
        "filesrc location=alpha.raw ! rawvideoparse width=512 height=512 ! imagefreeze ! "
        f"{coded} ! both.alpha "
        "alphacombine name=both ! video/x-raw,format=A420 ! cudamirror ! cudaresize",
    )
    assert psnr(got[..., :3], scene[:, ::-1]) > 33 and psnr(got[..., 3], alpha[:, ::-1]) > 45
