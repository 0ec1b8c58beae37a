# SPDX-License-Identifier: LGPL-2.1-or-later
"""Callbacks of cudacustom, `frames` and `writer`, with the host's arrays."""

import gc
import threading

import cudafilters
import numpy as np
import pytest
from support import Gst, camera, noise, on_cpu, read_video, recorder, source

pytestmark = pytest.mark.usefixtures("plugin")

RGB = "cudaresize ! video/x-raw,format=RGB"


def collected(description, **callbacks):
    return np.array([frame.numpy() for frame in cudafilters.frames(description, **callbacks)])


def test_frames_come_in_order_and_outlive_the_pipeline(tmp_path):
    pictures = noise(20, 17, 9)
    frames = list(cudafilters.frames(f"{source(tmp_path / 'raw', pictures)} ! {RGB}"))
    gc.collect()
    assert np.array_equal([frame.numpy() for frame in frames], pictures)
    assert [frame.running_time for frame in frames] == [i * Gst.SECOND // 10 for i in range(20)]
    assert {(frame.format, frame.stream) for frame in frames} == {("RGB", 0)}
    assert not frames[0].numpy().flags.writeable


@pytest.mark.parametrize("end", ["! cudamirror", "! appsink sync=false"])
def test_each_stream_has_its_number(end):
    description = " ".join(f"{camera(3 + i, 16 + 2 * i)} {end}" for i in range(3))
    found = [(f.stream, f.planes[0].numpy().shape[1]) for f in cudafilters.frames(description)]
    assert sorted(found) == [(i, 16 + 2 * i) for i in range(3) for _ in range(3 + i)]


@pytest.mark.parametrize(
    ("format", "shapes", "dtype"),
    [
        ("NV12", [(7, 9, 1), (4, 5, 2)], "uint8"),
        ("I420_10LE", [(7, 9, 1), (4, 5, 1), (4, 5, 1)], "uint16"),
        ("YUY2", [(7, 10, 2)], "uint8"),
        ("BGRx", [(7, 9, 4)], "uint8"),
        ("GRAY16_LE", [(7, 9, 1)], "uint16"),
    ],
)
def test_planes(format, shapes, dtype):
    (frame,) = cudafilters.frames(
        f"videotestsrc num-buffers=1 ! video/x-raw,format={format},width=9,height=7"
    )
    assert [(p.numpy().shape, p.numpy().dtype) for p in frame.planes] == [
        (s, dtype) for s in shapes
    ]
    if len(shapes) > 1:
        with pytest.raises(BufferError, match="planes"):
            frame.numpy()


def test_a_file_needs_only_its_decoder(movie):
    cudafilters.run(f"{camera(4)} ! {recorder(movie)}")
    assert len(list(cudafilters.frames(f"filesrc location={movie} ! decodebin"))) == 4


def test_leaving_the_loop_finishes_files(movie):
    for _ in zip(
        range(3),
        cudafilters.frames(f"{camera()} ! tee name=t ! queue ! {recorder(movie)} t. ! queue"),
    ):
        pass
    assert len(read_video(movie)) >= 3


def test_frames_have_their_regions():
    (frame,) = cudafilters.frames(f"{camera(1, properties='pattern=white')} ! cudablobs")
    assert [region.box for region in frame.regions] == [(0, 0, 64, 48)]


def test_frames_raises_what_goes_wrong():
    with pytest.raises(cudafilters.PipelineError, match="absent"):
        list(cudafilters.frames("filesrc location=absent ! decodebin"))
    with pytest.raises(ValueError, match="appsink"):
        list(cudafilters.frames(f"{camera(1)} ! fakesink"))


@on_cpu
@pytest.mark.parametrize("in_place", [False, True])
def test_a_callback_gets_numpy_arrays(tmp_path, in_place):
    pictures, local, seen = noise(5, 17, 9), threading.local(), []

    def invert(frame):
        assert isinstance(frame.input, np.ndarray) and frame.input.flags.writeable == in_place
        assert type(frame.input + 1) is np.ndarray and np.isscalar(frame.input.mean())
        local.count = getattr(local, "count", 0) + 1
        seen.append((local.count, frame.running_time))
        frame.output[...] = 254 - frame.input
        frame.output += 1

    description = (
        f"{source(tmp_path / 'raw', pictures)} ! {RGB} ! cudacustom name=c in-place={in_place}"
    )
    assert np.array_equal(collected(description, c=invert), 255 - pictures)
    assert seen == [(i + 1, i * Gst.SECOND // 10) for i in range(5)]


@on_cpu
def test_downstream_may_fix_another_size_and_format(tmp_path):
    def take_green(frame):
        frame.output[...] = frame.input[::2, ::2, 1:2]

    pictures = noise(2)
    description = f"{source(tmp_path / 'raw', pictures)} ! cudacustom name=c ! video/x-raw,format=GRAY8,width=8,height=6"
    assert np.array_equal(collected(description, c=take_green), pictures[:, ::2, ::2, 1:2])


def test_an_exception_lets_no_further_frame_out(movie):
    def fail_at_third(frame):
        if frame.running_time >= 2 * Gst.SECOND // 100:
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        cudafilters.run(
            f"{camera()} ! cudacustom name=c in-place=true ! {recorder(movie)}", c=fail_at_third
        )
    assert len(read_video(movie)) == 2


def assign(frame):
    frame.output = frame.input


async def put_off(frame):
    pass


@pytest.mark.parametrize(
    ("callback", "kind", "words"),
    [
        (lambda frame: frame.input, cudafilters.PipelineError, "has not taken all of its output"),
        (assign, AttributeError, "write into the output"),
        (put_off, TypeError, "async"),
    ],
)
def test_a_callback_that_writes_nothing_is_an_error(tmp_path, callback, kind, words):
    with pytest.raises(kind, match=words):
        cudafilters.run(
            f"{camera(3)} ! cudacustom name=c ! filesink location={tmp_path}/out", c=callback
        )
    assert (tmp_path / "out").stat().st_size == 0


def test_the_output_cannot_be_taken_after_its_callback():
    kept = []
    cudafilters.run(f"{camera(1)} ! cudacustom name=c in-place=true ! fakesink", c=kept.append)
    with pytest.raises(BufferError, match="has gone on"):
        kept[0].output.planes[0].__dlpack__()


def test_cudaredact_does_not_trust_regions_behind_a_callback():
    description = f"{camera(1, properties='pattern=ball')} ! cudablobs ! cudacustom name=c in-place=true ! cudaredact ! fakesink"
    with pytest.raises(cudafilters.PipelineError, match="cudacustom may have moved"):
        cudafilters.run(description, c=lambda frame: None)


def test_the_writer_takes_any_strides_and_copies_at_once(tmp_path):
    pictures, reused = noise(30, 16, 12), np.empty((3, 12, 16), np.uint8)
    with cudafilters.writer(f"filesink location={tmp_path}/out") as writer:
        for picture in pictures:
            reused[...] = picture.transpose(2, 0, 1)
            writer.write(reused.transpose(1, 2, 0))
    assert (tmp_path / "out").read_bytes() == pictures.tobytes()


def test_the_writer_makes_a_file_with_its_times(movie):
    with cudafilters.writer(recorder(movie), framerate=12.5) as writer:
        for grey in (0, 100, 200):
            writer.write(np.full((48, 64), grey, np.uint8))
    frames = list(cudafilters.frames(f"filesrc location={movie} ! decodebin ! {RGB}"))
    assert [frame.running_time for frame in frames] == [0, 80_000_000, 160_000_000]
    assert [frame.numpy().mean() for frame in frames] == pytest.approx([0, 100, 200], abs=1.5)


@on_cpu
def test_the_writer_takes_frames_with_their_colours(tmp_path):
    frames = f"{camera(3)},colorimetry=bt709"
    cudafilters.run(f"{frames} ! {RGB} ! filesink location={tmp_path}/wanted")
    with cudafilters.writer(f"{RGB} ! filesink location={tmp_path}/out") as writer:
        for frame in cudafilters.frames(frames):
            writer.write(frame, frame.running_time)
    assert (tmp_path / "out").read_bytes() == (tmp_path / "wanted").read_bytes()


@pytest.mark.parametrize(
    ("picture", "format", "words"),
    [
        (np.zeros((4, 4, 3), np.float32), None, "float32"),
        (np.zeros((3, 8, 8), np.uint8), None, "8 channels"),
        (np.zeros((1, 4, 4, 3), np.uint8), None, "height x width x channels"),
        (np.zeros((4, 4, 3), np.uint8), "BGRx", r"\(4, 4, 4\)"),
        (np.zeros((4, 4), np.uint8), "NV12", "2 planes"),
    ],
)
def test_the_writer_refuses_what_is_no_frame(picture, format, words):
    with (
        pytest.raises(ValueError, match=words),
        cudafilters.writer("fakesink", format=format) as writer,
    ):
        writer.write(picture)


def test_the_writer_raises_its_pipelines_error():
    with (
        pytest.raises(cudafilters.PipelineError),
        cudafilters.writer("identity error-after=2 ! fakesink") as writer,
    ):
        for _ in range(1000):
            writer.write(noise(1)[0])
