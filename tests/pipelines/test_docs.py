# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every gst-launch line in the manual, and its examples."""

import importlib
import os
import pathlib
import re
import subprocess
import sys

import numpy as np
import pytest
from launcher import ROOT, needs, needs_gpu, phone_clip
from test_files import CLEAN, MAP, ros_file

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINES = {
    f"{page.stem}-{i}": line
    for page in PAGES
    for i, line in enumerate(
        re.findall(r"^gst-launch-1\.0 (.*)", page.read_text().replace("\\\n", " "), re.M)
    )
}
STAND_INS = {
    "v4l2src": "videotestsrc is-live=true num-buffers=5",
    "videotestsrc !": "videotestsrc num-buffers=5 !",
    "autovideosink": "fakesink",
}


@pytest.mark.parametrize("name", LINES)
def test_launch_line(gst, name):
    line = LINES[name]
    if re.search("nvh264|CUDAMemory", line):
        needs_gpu()
    needs(*re.findall(r"! +(\w*(?:enc|dec|mux|compositor))\b", line))
    if "clip.mp4" in line:
        (gst.folder / "clip.mp4").symlink_to(phone_clip())
    (gst.folder / "camera.yaml").write_text(CLEAN.replace("600", "640").replace("400", "480"))
    (gst.folder / "fisheye.yaml").write_text(
        ros_file("equidistant", 4).replace("600", "640").replace("400", "480")
    )
    np.save(gst.folder / "x.npy", MAP[..., 0])
    np.save(gst.folder / "y.npy", MAP[..., 1])
    for real, stand_in in STAND_INS.items():
        line = line.replace(real, stand_in)
    assert "WARNING" not in gst.launch(line)


def test_the_reference_names_every_property():
    for page in (ROOT / "docs" / "elements").glob("cuda*.md"):
        text = page.read_text() + (ROOT / "docs" / "elements" / "common.md").read_text()
        inspected = subprocess.check_output(
            ["gst-inspect-1.0", "--no-colors", page.stem], text=True
        )
        properties = set(re.findall(r"^  ([a-z-]+) *: .*\n +flags:", inspected, re.M))
        inherited = {
            "name",
            "parent",
            "qos",
            "emit-signals",
            "min-upstream-latency",
            "start-time",
            "start-time-selection",
        }
        assert "backend" in properties
        assert not {name for name in properties - inherited if f"`{name}`" not in text}, page.name


def test_the_c_example():
    program = pathlib.Path(os.environ.get("CUDAFILTERS_TEST_EXAMPLES", "")) / "steer"
    if not program.exists():
        pytest.skip("needs the built examples")
    printed = subprocess.check_output([program, "fakesink"], text=True)
    # A live source starts its times wherever the clock stands.
    assert re.fullmatch(r"ended at (89|90) degrees, with 89 rows cropped at the top\n", printed)


def test_the_python_example(gst):
    pytest.importorskip("gi").require_version("Gst", "1.0")
    bindings = importlib.import_module("gi.repository.Gst")
    if f"GStreamer 1.{bindings.VERSION_MINOR}." not in gst.launch("", flags="--version"):
        pytest.skip("needs Python bindings of the GStreamer under test")
    printed = subprocess.check_output([sys.executable, ROOT / "docs/examples/detect.py"], text=True)
    boxes = np.array([line.split()[2:] for line in printed.splitlines()], int)
    gst.launch(
        "videotestsrc pattern=ball num-buffers=5 ! video/x-raw,format=GRAY8,width=1280,height=720 ! filesink location=balls"
    )
    frames = np.fromfile(gst.folder / "balls", np.uint8).reshape(5, 720, 1280)
    wanted = [
        (x.min(), y.min(), x.max() + 1, y.max() + 1)
        for y, x in (np.nonzero(frame > 127) for frame in frames)
    ]
    assert boxes.shape == (5, 4) and np.abs(boxes - wanted).max() <= 4
