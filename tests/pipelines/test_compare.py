# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudacompare's sums against NumPy's."""

import re

import cv2
import numpy as np
import pytest
from launcher import photo


def posted(gst, a, b, convert="identity"):
    branches = (
        f"{gst.source(picture, pad)} ! {convert} ! c.{pad}"
        for picture, pad in ((a, "sink"), (b, "reference"))
    )
    log = gst.launch(f"{' '.join(branches)} cudacompare name=c ! fakesink", flags="-m")
    message = re.search(r"\(element\): cudacompare, (.*)", log)[1]
    arrays = re.findall(r"(\w+)=\(\w+\)< (.*?) >", message)
    return {
        name: [re.sub(r"\(\w+\)", "", item) for item in items.split(", ")] for name, items in arrays
    }


def check(got, a, b):
    a, b = np.atleast_3d(a), np.atleast_3d(b)
    sums = {name: [0] * a.shape[2] for name in ("dot", "l1", "sse", "linf")}
    for top in range(0, len(a), 256):
        for c in range(a.shape[2]):
            x, y = (picture[top : top + 256, :, c].astype(np.int64).ravel() for picture in (a, b))
            difference = np.abs(x - y)
            for name, value in (
                ("dot", x @ y),
                ("l1", difference.sum()),
                ("sse", difference @ difference),
            ):
                sums[name][c] += int(value)
            sums["linf"][c] = max(sums["linf"][c], int(difference.max()))
    assert {name: [int(value) for value in got[name]] for name in sums} == sums
    peak_power = float(np.iinfo(a.dtype).max) ** 2 * a.shape[0] * a.shape[1]
    assert [float(value) for value in got["psnr"]] == pytest.approx(
        [10 * np.log10(peak_power / sse) for sse in sums["sse"]]
    )


@pytest.mark.parametrize("name", ["RGB", "BGRx", "xBGR", "GBR"])
def test_components_are_in_gstreamers_order(gst, name):
    a = photo("chelsea")
    b = cv2.GaussianBlur(a, (0, 0), 1.5)
    check(posted(gst, a, b, f"cudaresize ! video/x-raw,format={name}"), a, b)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_the_largest_sums_are_exact(gst, kind):
    most = np.iinfo(kind).max
    a = np.tile(
        np.random.default_rng(1).integers(most - 9, most, (64, 16384), kind, endpoint=True),
        (256, 1),
    )
    b = a.copy()
    b[8192:] = most - b[8192:]
    check(posted(gst, a, b), a, b)
    for file in gst.folder.iterdir():
        file.unlink()
