# SPDX-License-Identifier: LGPL-2.1-or-later
"""PyTorch and CuPy on lent frames, and the examples that use them."""

import os
import subprocess
import sys

import cudafilters
import numpy as np
import pytest
from launcher import phone_clip
from support import ON_CPU, ROOT, needs, noise, off_cpu, photo, source

pytestmark = pytest.mark.usefixtures("plugin")

RGB = "cudaresize ! video/x-raw,format=RGB"
CUDA_MEMORY = "video/x-raw(memory:CUDAMemory)"
MEMORIES = ["video/x-raw", pytest.param(CUDA_MEMORY, marks=off_cpu)]


def framework(name):
    """It, a stream of its own, and work that keeps that stream busy for a while."""
    if ON_CPU and name == "cupy":
        pytest.skip("needs a GPU")
    library = pytest.importorskip(name)
    if ON_CPU:
        return library, library.no_grad(), lambda: None
    if name == "torch":
        return (
            library,
            library.cuda.stream(library.cuda.Stream()),
            lambda: library.cuda._sleep(10**7),
        )
    ballast = library.empty(1 << 28, np.uint8)
    return (
        library,
        library.cuda.Stream(non_blocking=True),
        lambda: [ballast.fill(1) for _ in range(20)],
    )


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_slow_stream_reads_and_writes_in_order(tmp_path, name, memory):
    library, stream, dawdle = framework(name)
    pictures = noise(12, 67, 41)

    def invert(frame):
        with stream:
            views = library.from_dlpack(frame.input), library.from_dlpack(frame.output)
            dawdle()
            views[1][...] = 255 - views[0]

    description = f"{source(tmp_path / 'raw', pictures)} ! {RGB} ! cudamirror ! {memory} ! cudacustom name=c ! {memory} ! cudamirror"
    got = [frame.numpy().copy() for frame in cudafilters.frames(description, c=invert)]
    assert np.array_equal(got, 255 - pictures)


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_from_frames_to_the_writer(tmp_path, name, memory):
    library, stream, dawdle = framework(name)
    pictures, reused = noise(12, 68, 41), None
    with stream, cudafilters.writer(f"filesink location={tmp_path}/out") as writer:
        for frame in cudafilters.frames(
            f"{source(tmp_path / 'raw', pictures)} ! {RGB} ! cudamirror ! {memory}"
        ):
            view = library.from_dlpack(frame)
            dawdle()
            reused = library.empty_like(view) if reused is None else reused
            reused[...] = 255 - view
            writer.write(reused)
    assert (tmp_path / "out").read_bytes() == (255 - pictures[:, :, ::-1]).tobytes()


def example(name, *arguments):
    """Returns the transfers that it logs."""
    result = subprocess.run(
        [sys.executable, ROOT / "docs/examples" / name, *arguments],
        env=os.environ | {"GST_DEBUG": "cudafilters-transfer:5"},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stderr.count(" upload ") + result.stderr.count(" download ")


def test_the_model_that_enlarges(tmp_path):
    torch = pytest.importorskip("torch")
    picture = np.array(photo("astronaut", (640, 360)))
    example("enlarge.py", source(tmp_path / "raw", [picture]), f"filesink location={tmp_path}/out")
    wanted = torch.nn.functional.interpolate(
        torch.tensor(picture).permute(2, 0, 1)[None].float(), scale_factor=2, mode="bicubic"
    )[0].permute(1, 2, 0)
    got = np.fromfile(tmp_path / "out", np.uint8).reshape(720, 1280, 3)
    assert np.abs(got - wanted.clamp(0, 255).numpy()).max() < 0.51


@off_cpu
def test_the_examples_transfer_nothing_behind_nvdec():
    pytest.importorskip("cupy")
    pytest.importorskip("torch")
    needs("nvh264dec")
    clip, sink = phone_clip(), f"{CUDA_MEMORY} ! fakesink"
    assert example("posterize.py", clip, sink) == 0
    assert example("enlarge.py", f"{clip.as_uri()} ! qtdemux ! h264parse ! nvh264dec", sink) == 0


@off_cpu
def test_the_cupy_filter(tmp_path):
    pytest.importorskip("cupy")
    needs("nvh264dec")
    example(
        "posterize.py", phone_clip(), f"identity eos-after=3 ! filesink location={tmp_path}/out"
    )
    levels = set(np.fromfile(tmp_path / "out", np.uint8, 1920 * 1080))
    assert len(levels) > 3 and levels <= set(range(16, 256, 32))
