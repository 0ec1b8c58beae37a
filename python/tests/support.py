# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pictures into pipelines, and frames and regions out of them."""

import os
import pathlib
from typing import NamedTuple

import gi
import numpy as np
import pytest

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import GLib, Gst, GstVideo  # noqa: E402

ROOT = pathlib.Path(__file__).resolve().parents[2]
PHOTOS = pathlib.Path("/usr/lib/python3/dist-packages/skimage/data")
ON_CPU = os.environ["CUDAFILTERS_BACKEND"] == "cpu"

on_cpu = pytest.mark.skipif(not ON_CPU, reason="is about the CPU backend")
off_cpu = pytest.mark.skipif(ON_CPU, reason="needs a GPU")


def skip_without_gpu():
    (pytest.fail if "CUDAFILTERS_TEST_NEEDS_GPU" in os.environ else pytest.skip)("needs a GPU")


def needs(*elements):
    for element in elements:
        if not Gst.ElementFactory.find(element):
            pytest.skip(f"needs {element}")


def photo(name, size):
    """One of scikit-image's, as a Pillow image."""
    pillow = pytest.importorskip("PIL.Image")
    if not PHOTOS.exists():
        pytest.skip("needs the python3-skimage package")
    return pillow.open(PHOTOS / f"{name}.png").convert("RGB").resize(size)


def noise(count, width=16, height=12, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, height, width, 3), np.uint8)


def source(path, pictures):
    """The start of a pipeline that yields the RGB pictures, ten a second."""
    _, height, width, _ = np.shape(pictures)
    np.pad(pictures, [(0, 0)] * 3 + [(0, 1)]).tofile(path)
    parser = f"rawvideoparse format=rgbx width={width} height={height} framerate=10/1"
    return f'filesrc location="{path}" ! {parser}'


def camera(count=-1, width=64, height=48, properties=""):
    caps = f"video/x-raw,format=I420,width={width},height={height},framerate=100/1"
    return f"videotestsrc num-buffers={count} {properties} ! {caps}"


def read_video(path):
    """Its RGB frames."""
    pipeline = Gst.parse_launch(
        f'filesrc location="{path}" ! decodebin ! videoconvert ! video/x-raw,format=RGBx'
        " ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)
    frames = []
    while sample := pipeline.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND):
        info, buffer = GstVideo.VideoInfo.new_from_caps(sample.get_caps()), sample.get_buffer()
        data = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
        frames.append(data.reshape(info.height, info.width, 4)[..., :3])
    pipeline.set_state(Gst.State.NULL)
    return np.array(frames)


def recorder(movie):
    """Its file has no index, and cannot be played, unless the stream ends properly."""
    return f"jpegenc ! qtmux ! filesink location={movie}"


def recorded_frames(movie):
    assert b"moov" in movie.read_bytes()
    return len(read_video(movie))


class Region(NamedTuple):
    label: str
    rectangle: tuple[int, int, int, int]
    parent: int = -1


def regions(buffer):
    """By their ids, from 1."""
    found = []
    while meta := GstVideo.buffer_get_video_region_of_interest_meta_id(buffer, len(found) + 1):
        label = GLib.quark_to_string(meta.roi_type)
        found.append(Region(label, (meta.x, meta.y, meta.w, meta.h), meta.parent_id))
    return found
