# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tensors into ONNX Runtime, PyTorch and CuPy."""

import gc
import time

import cudafilters
import numpy as np
import pytest
from support import ON_CPU, Region, camera, noise, off_cpu, on_cpu, regions, source

pytestmark = pytest.mark.usefixtures("plugin")

PICTURES = noise(40)
PLANES = PICTURES.transpose(0, 3, 1, 2)

# About 10 ms of the GPU's clock, in which the pipeline could make many more tensors.
DELAY = 20_000_000


@pytest.fixture
def tensors(tmp_path):
    return f"{source(tmp_path / 'frames', PICTURES)} ! cudatensor width=16 height=12"


def negating_model():
    """ONNX's protobuf for y = -x in float32, by its field numbers."""

    def field(number, *parts):
        return bytes([number << 3 | 2, sum(map(len, parts))]) + b"".join(parts)

    def number(tag, value):
        return bytes([tag << 3, value])

    floats = field(2, field(1, number(1, 1)))
    node = field(1, field(1, b"x"), field(2, b"y"), field(4, b"Neg"))
    ends = field(11, field(1, b"x"), floats), field(12, field(1, b"y"), floats)
    return number(1, 8) + field(8, number(2, 13)) + field(7, node, field(2, b"negate"), *ends)


def test_onnx_runtime_runs_on_an_array(tensors):
    session = pytest.importorskip("onnxruntime").InferenceSession(negating_model())
    got = [session.run(None, {"x": batch.numpy()})[0] for batch in cudafilters.batches(tensors)]
    assert np.abs(np.concatenate(got) + PLANES / 255).max() < 1e-6


@on_cpu
def test_onnx_runtime_takes_the_old_capsule_without_a_copy(tensors):
    runtime = pytest.importorskip("onnxruntime")
    from_dlpack, values = runtime.capi._pybind_state.OrtValue.from_dlpack, []
    for batch in cudafilters.batches(tensors):
        values.append(runtime.OrtValue(from_dlpack(batch.__dlpack__(), False)))
        assert values[-1].data_ptr() == batch.numpy().ctypes.data
    del batch
    gc.collect()
    session = runtime.InferenceSession(negating_model())
    got = [session.run_with_ort_values(None, {"x": value})[0].numpy() for value in values]
    assert np.abs(np.concatenate(got) + PLANES / 255).max() < 1e-6


def pytorch():
    torch = pytest.importorskip("torch")
    if not ON_CPU and not torch.cuda.is_available():
        pytest.skip("needs a GPU, and PyTorch built for it")
    return torch


@pytest.mark.parametrize(("kind", "top"), [("uint8", 255), ("float16", 1), ("float32", 1)])
def test_pytorch_shares_the_tensor(tensors, kind, top):
    torch = pytorch()
    kept = []
    for batch in cudafilters.batches(f"{tensors} type={kind}"):
        kept.append(torch.from_dlpack(batch))
        assert kept[-1].data_ptr() == torch.from_dlpack(batch).data_ptr()
    assert kept[0].is_cuda != ON_CPU and kept[0].is_contiguous()
    assert kept[0].dtype == getattr(torch, kind)
    assert np.array_equal(np.rint(torch.cat(kept).cpu().double().numpy() / top * 255), PLANES)


def found_in_first_frame(tensors, rows):
    description = f"{tensors} ! cudatensorsplit name=s  s.src_0 ! cudatensor width=8 height=8"
    batch = next(cudafilters.batches(description, s=lambda batch: batch.add_boxes(rows)))
    return regions(batch.frames[0].sample.get_buffer())


def test_boxes_from_pytorch(tensors):
    torch = pytorch()
    options = {"dtype": torch.bfloat16, "device": "cpu" if ON_CPU else "cuda"}
    rows = torch.tensor([[[2, 3, 10, 9, 1, 7]]], requires_grad=True, **options)
    for form in (rows, list(rows)):
        assert found_in_first_frame(tensors, form) == [Region("7", (2, 3, 8, 6))]


@off_cpu
@pytest.mark.parametrize("stream", ["default_stream", "Stream"])
def test_boxes_that_the_gpu_has_yet_to_make_reach_their_own_frames(tensors, stream):
    """The model writes each batch's boxes over the last one's, as a CUDA graph does."""
    torch = pytorch()
    own, was_busy = getattr(torch.cuda, stream)(), []
    rows = torch.tensor([[[2, 3, 10, 9, 1, -1]]], dtype=torch.float16, device="cuda")
    torch.cuda.synchronize()

    def detect(batch):
        with torch.cuda.stream(own):
            torch.cuda._sleep(DELAY)
            rows[..., 5] += 1
            batch.add_boxes(rows)
            was_busy.append(not own.query())

    description = f"{tensors} ! cudatensorsplit name=s  s.src_0 ! cudatensor width=8 height=8"
    batches = cudafilters.batches(description, s=detect)
    found = [regions(batch.frames[0].sample.get_buffer()) for batch in batches]
    assert found == [[Region(str(i), (2, 3, 8, 6))] for i in range(len(PICTURES))]
    assert any(was_busy)


@off_cpu
@pytest.mark.parametrize("stream", ["default_stream", "Stream"])
def test_a_slow_pytorch_stream_never_sees_a_tensor_overwritten(tensors, stream):
    """The host lets go of each tensor long before the GPU reads it."""
    torch = pytorch()
    copies = torch.empty(PLANES.shape, dtype=torch.uint8, device="cuda")
    with torch.cuda.stream(getattr(torch.cuda, stream)()):
        for i, batch in enumerate(cudafilters.batches(f"{tensors} type=uint8")):
            tensor = torch.from_dlpack(batch)
            torch.cuda._sleep(DELAY)
            copies[i : i + 1] = tensor
        assert np.array_equal(copies.cpu(), PLANES)


def cupy_delay(cupy):
    spin = f"for (long long end = clock64 () + {DELAY}; clock64 () < end;);"
    return cupy.RawKernel(f'extern "C" __global__ void delay () {{ {spin} }}', "delay")


@off_cpu
@pytest.mark.parametrize("options", [{"null": True}, {"non_blocking": True}], ids=str)
def test_a_slow_cupy_stream_never_sees_a_tensor_overwritten(tensors, options):
    cupy = pytest.importorskip("cupy")
    delay, copies = cupy_delay(cupy), cupy.empty(PLANES.shape, np.uint8)
    with cupy.cuda.Stream(**options):
        for i, batch in enumerate(cudafilters.batches(f"{tensors} type=uint8")):
            tensor = cupy.from_dlpack(batch)
            assert tensor.data.ptr == cupy.from_dlpack(batch).data.ptr
            delay((1,), (1,), ())
            copies[i : i + 1] = tensor
        del tensor
        assert np.array_equal(copies.get(), PLANES)


@off_cpu
def test_boxes_from_cupy(tensors):
    rows = pytest.importorskip("cupy").array([[[2, 3, 10, 9, 1, 7]]])
    assert found_in_first_frame(tensors, rows) == [Region("7", (2, 3, 8, 6))]


@off_cpu
@pytest.mark.parametrize("is_current", [True, False])
def test_a_cupy_array_may_outlive_its_stream(tensors, is_current):
    cupy = pytest.importorskip("cupy")
    delay, copies = cupy_delay(cupy), cupy.empty(PLANES.shape, np.uint8)
    cupy.cuda.Device().synchronize()
    for i, batch in enumerate(cudafilters.batches(f"{tensors} type=uint8")):
        stream = cupy.cuda.Stream(non_blocking=True)
        with stream if is_current else cupy.cuda.ExternalStream(stream.ptr):
            tensor = cupy.from_dlpack(batch)
            delay((1,), (1,), ())
            copies[i : i + 1] = tensor
        del stream
        del tensor
    cupy.cuda.Device().synchronize()
    assert np.array_equal(copies.get(), PLANES) and len(cudafilters._streams._kept) <= 2


def test_pytorch_can_ask_for_a_copy(tensors):
    torch = pytorch()
    copies = []
    for batch in cudafilters.batches(f"{tensors} type=uint8"):
        copies.append(torch.from_dlpack(batch, copy=True))
        assert copies[-1].data_ptr() != torch.from_dlpack(batch).data_ptr()
    assert copies[0].is_cuda != ON_CPU and np.array_equal(torch.cat(copies).cpu(), PLANES)


@off_cpu
@pytest.mark.parametrize("memory", ["video/x-raw", "video/x-raw(memory:CUDAMemory)"])
def test_pytorch_captures_graphs_while_a_pipeline_plays(memory):
    torch = pytorch()
    work = f"videotestsrc ! cudaresize width=64 ! {memory} ! cudamirror video-direction=180 ! cudacanny ! cudablobs ! fakesink"
    value = torch.zeros(4, device="cuda")
    batches = cudafilters.batches(f"{work}  {camera()} ! cudatensor width=8 height=8")
    for _ in range(20):
        next(batches)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            value += 1
            time.sleep(0.01)
        graph.replay()
    assert value.tolist() == [20] * 4
    batches.close()


@off_cpu
def test_a_compiled_model_with_graphs_runs_in_callbacks(tensors):
    torch = pytorch()
    pytest.importorskip("triton")
    model, got = torch.compile(lambda x: x * 255 + 1, mode="reduce-overhead"), []
    for _ in range(2):
        cudafilters.run(
            f"{tensors} ! cudatensorsplit name=s",
            s=lambda batch: got.append(model(torch.from_dlpack(batch)).cpu()),
        )
    assert np.array_equal(np.rint(torch.cat(got).numpy()) - 1, np.concatenate([PLANES] * 2))
