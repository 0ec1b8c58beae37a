# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sends NumPy pictures through gst-launch-1.0."""

import os
import pathlib
import re
import shlex
import signal
import subprocess

import cv2
import numpy as np
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
SAMPLES = pathlib.Path(
    os.environ.get("CUDAFILTERS_TEST_SAMPLES", "/usr/share/forensics-samples/original-files")
)
OPENCV_DATA = "/usr/share/doc/opencv-doc/examples/data"


def sample(name):
    if not (SAMPLES / name).exists():
        pytest.skip("needs the forensics-samples-files package")
    return SAMPLES / name


def phone_clip():
    decoders = ("avdec_h264", "openh264dec", "nvh264dec")
    if not any(map(is_installed, decoders)):
        pytest.skip("needs an H.264 decoder")
    return sample("movie1/VID_20191220_170832.mp4")


def opencv_sample(name):
    path = pathlib.Path(os.environ.get("CUDAFILTERS_TEST_OPENCV_DATA", OPENCV_DATA)) / name
    if not path.exists():
        pytest.skip("needs the opencv-doc package")
    return path


def walking_people():
    return opencv_sample("vtest.avi")


def photo(name="astronaut", grey=False):
    picture = getattr(pytest.importorskip("skimage.data"), name)()
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if grey and picture.ndim == 3 else picture


def has_gpu():
    line = "gst-launch-1.0 videotestsrc num-buffers=1 ! cudamirror backend=cuda ! fakesink"
    return subprocess.run(line.split(), capture_output=True, check=False).returncode == 0


def is_installed(element):
    return subprocess.run(["gst-inspect-1.0", "--exists", element], check=False).returncode == 0


def needs(*elements):
    for element in elements:
        if not is_installed(element):
            pytest.skip(f"needs {element}")


def needs_runtime():
    if not os.environ.get("CUDAFILTERS_ONNXRUNTIME"):
        pytest.skip("needs ONNX Runtime in CUDAFILTERS_ONNXRUNTIME")


def needs_gpu():
    if os.environ["CUDAFILTERS_BACKEND"] != "cuda":
        pytest.skip("needs a GPU")


def format_of(picture):
    if picture.ndim == 3:
        return {3: "RGB", 4: "RGBA"}[picture.shape[2]]
    return "GRAY8" if picture.dtype == np.uint8 else "GRAY16_LE"


def numbers(array):
    """A property's value, as NumPy prints it."""
    return shlex.quote(
        np.array2string(np.asarray(array, np.float64), precision=17).replace("\n", " ")
    )


def assert_within(got, wanted, tolerance):
    wanted = np.clip(np.rint(wanted), 0, np.iinfo(got.dtype).max)
    assert got.shape == wanted.shape
    assert np.abs(got - wanted).max() <= tolerance


def run_gst_launch(arguments, **options):
    """Returns the exit status and all that was printed."""
    # In one pipe, messages would land in the middle of the debug log's lines.
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
    with subprocess.Popen(["gst-launch-1.0", *arguments], **pipes, **options) as process:
        for _ in range(100):
            try:
                printed = "".join(process.communicate(timeout=3))
                return process.returncode, printed
            except subprocess.TimeoutExpired as so_far:
                # gst-launch 1.22 waits for ever after an error that comes before its main loop.
                # One that has left the loop is only slow to exit, and the signal would kill it.
                has_failed = b"doesn't want to preroll" in (so_far.stderr or b"")
                if has_failed and b"Setting pipeline to NULL" not in (so_far.stdout or b""):
                    process.send_signal(signal.SIGINT)
        process.kill()
    pytest.fail(f"gst-launch hangs: {shlex.join(arguments)}")


class Launcher:
    def __init__(self, folder):
        self.folder = folder

    def launch(self, description, flags="", succeeds=True, **environment):
        """Returns what gst-launch printed. A variable that is None is unset."""
        environment = {
            **os.environ,
            "G_DEBUG": "fatal-criticals",
            "LC_ALL": "C.UTF-8",
            **environment,
        }
        status, printed = run_gst_launch(
            shlex.split(f"{flags} {description}"),
            cwd=self.folder,
            env={name: value for name, value in environment.items() if value is not None},
        )
        assert status >= 0 and (status == 0) == succeeds, f"exit status {status}\n{printed}"
        return printed

    def source(self, picture, name="in.raw"):
        """The start of a pipeline that yields the picture."""
        height, width = picture.shape[:2]
        rows = np.ascontiguousarray(picture).reshape(height, -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
        rows.tofile(self.folder / name)
        kind = format_of(picture).lower().replace("_", "-")
        parser = f"rawvideoparse format={kind} width={width} height={height}"
        return f"filesrc location={name} blocksize={rows.size} ! {parser}"

    def each(self, picture, filters):
        """The picture through each of the filters, which keep its format or make it GRAY8."""
        branches = (
            f"t. ! queue ! {f} ! filesink name=s{i} location={i}.raw" for i, f in enumerate(filters)
        )
        # gst-launch -v can miss caps that several threads set at once.
        log = self.launch(
            f"{self.source(picture)} ! tee name=t {' '.join(branches)}", GST_DEBUG="GST_EVENT:5"
        )
        caps = dict(
            re.findall(r'<s(\d+):sink>.*have event type caps.*"(.*)"', log.replace("\\", ""))
        )
        return [self.read(f"{i}.raw", caps[str(i)]) for i in range(len(filters))]

    def one(self, picture, description):
        return self.each(picture, [description])[0]

    def read(self, name, caps):
        fields = dict(re.findall(r"([\w-]+)=\(\w+\)([^,]+)", caps))
        width, height = int(fields["width"]), int(fields["height"])
        channels = {"RGB": 3, "RGBA": 4}.get(fields["format"], 1)
        rows = np.fromfile(self.folder / name, np.uint16 if "16" in fields["format"] else np.uint8)
        rows = rows.reshape(height, -1)[:, : width * channels]
        return rows.reshape(height, width, channels) if channels > 1 else rows
