# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs of docs/python.md, and the properties and differences that docs/models.md gives."""

import re
import sys
import types

import cudafilters
import numpy as np
import pytest
from preparations import PROPERTIES, STEPS, CentreCrop, Letterbox, Stretch, rows_of
from support import ON_CPU, ROOT, camera, needs, noise, photo, source

pytestmark = pytest.mark.usefixtures("plugin")

SIZES = [(1920, 1080), (1280, 720), (640, 480), (720, 1280), (333, 777), (97, 64)]
CODES = 2


def prepared(tmp_path, row, picture):
    """Our tensor, as codes."""
    frames = source(tmp_path / "frame", [np.array(picture)])
    (batch,) = cudafilters.batches(f"{frames} ! cudatensor {PROPERTIES[row]}")
    return STEPS[row].to_codes(batch.numpy()[0])


def slot_of(row, size):
    (batch,) = cudafilters.batches(f"{camera(1, *size)} ! cudatensor {PROPERTIES[row]}")
    return batch.slots[0]


def assert_close(ours, theirs):
    assert ours.shape == theirs.shape and np.abs(ours - theirs).max() <= CODES


def test_every_row_is_tested():
    assert PROPERTIES.keys() == STEPS.keys()


@pytest.mark.parametrize("size", [(1920, 1080), (1280, 720), (320, 180)], ids=str)
@pytest.mark.parametrize("row", rows_of(Letterbox) + rows_of(Stretch))
def test_whole_frames(tmp_path, row, size):
    picture = photo("astronaut", size)
    assert_close(prepared(tmp_path, row, picture), STEPS[row].pixels(picture))


@pytest.mark.parametrize("row", rows_of(CentreCrop))
def test_centre_crops(tmp_path, row):
    """At twice their size both cut at whole pixels, and the picture is moved so that those agree.

    It has neither black nor white, beyond which `catrom` would overshoot.
    """
    steps = STEPS[row]
    size = 2 * steps.shorter_side + 200, 2 * steps.shorter_side
    picture = photo("astronaut", size).point(lambda code: 32 + code * 3 // 4)
    x, y = slot_of(row, size).source[:2] - steps.shown_edges(size)[:2].astype(int)
    assert max(abs(x), abs(y)) <= 1
    ours = prepared(tmp_path, row, np.roll(picture, (y, x), (0, 1)))
    assert_close(ours[2:-2, 2:-2], steps.pixels(picture)[2:-2, 2:-2])


@pytest.mark.parametrize("row", rows_of(CentreCrop))
def test_how_far_a_crops_edges_lie_from_theirs(row):
    for size in SIZES:
        slot = slot_of(row, size)
        distances = np.abs(slot.to_frame([0, 0, 224, 224]) - STEPS[row].shown_edges(size))
        assert slot.content == (0, 0, 224, 224)
        assert distances.max() <= slot.source.width / 224 + 1, size


def test_the_letterbox_differs_only_at_a_half():
    row = "YOLO detection"
    for size in SIZES:
        assert slot_of(row, size).content == STEPS[row].content(*size)
    assert slot_of(row, (1280, 721)).content.height == STEPS[row].content(1280, 721)[3] + 1


def run_program(index, stand_ins, **names):
    program = re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[index]
    for real, stand_in in stand_ins.items():
        assert real in program
        program = program.replace(real, stand_in)
    exec(program, {"cudafilters": cudafilters, **names})


def test_the_detector_program(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", types.SimpleNamespace(from_dlpack=np.asarray))
    picture = np.array(photo("astronaut", (640, 640)))
    stand_ins = {
        "v4l2src": source(tmp_path / "camera", [picture]),
        "autovideosink": f"video/x-raw,format=RGB ! filesink location={tmp_path}/shown",
    }
    run_program(0, stand_ins, model=lambda tensor: [[(160, 60, 290, 190, 0.9, 0)]] * len(tensor))
    shown = np.fromfile(tmp_path / "shown", np.uint8).reshape(picture.shape)
    assert len(np.unique(shown[100:180, 170:280].reshape(-1, 3), axis=0)) <= 64
    assert np.array_equal(shown[300:], picture[300:])


def test_the_message_program(capsys):
    needs("jpegenc")
    run_program(1, {})
    assert 20 < float(capsys.readouterr().out) < 60


def test_the_iterating_program(capsys):
    run_program(2, {"filesrc location=clip.mp4": camera(2, 64, 64, "pattern=white")})
    assert capsys.readouterr().out.split() == ["0.0", "255.0", "0.01", "255.0"]


def test_the_frame_programs(tmp_path):
    if not ON_CPU:
        pytest.importorskip("torch")
    torch = types.SimpleNamespace(from_dlpack=np.asarray) if ON_CPU else sys.modules["torch"]
    pictures, sink = noise(3), f"filesink location={tmp_path}/out"
    frames = source(tmp_path / "in", pictures).replace('"', "")
    run_program(3, {"v4l2src": frames, "autovideosink": sink}, torch=torch)
    assert (tmp_path / "out").read_bytes() == (255 - pictures).tobytes()
    recorder = "nvh264enc ! h264parse ! mp4mux ! filesink location=out.mp4"
    run_program(4, {"filesrc location=clip.mp4 ! decodebin": frames, recorder: sink}, torch=torch)
    assert (tmp_path / "out").read_bytes() == (pictures // 2).tobytes()
