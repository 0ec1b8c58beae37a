# SPDX-License-Identifier: LGPL-2.1-or-later
"""A batch as an array: its values, its capsules, and how long it lasts."""

import ctypes
import gc

import cudafilters
import numpy as np
import pytest
from support import ON_CPU, camera, noise, off_cpu, on_cpu, source

pytestmark = pytest.mark.usefixtures("plugin")

PICTURES = noise(40)
UNSCALED = "cudatensor width=16 height=12"
EXACT = f"{UNSCALED} type=uint8 layout=nhwc"
NUMPY_HAS_VERSIONS = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


@pytest.fixture
def frames(tmp_path):
    return source(tmp_path / "frames", PICTURES)


@pytest.fixture
def batch(tmp_path):
    (batch,) = cudafilters.batches(f"{source(tmp_path / 'frame', PICTURES[:1])} ! {EXACT}")
    return batch


def name_of(capsule):
    prototype = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    return prototype(("PyCapsule_GetName", ctypes.pythonapi))(capsule).decode()


def references(batch):
    return batch._buffer.peek_memory(0).mini_object.refcount


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize(("kind", "error"), [("uint8", 0), ("float16", 2**-11), ("float32", 1e-6)])
def test_values(frames, layout, kind, error):
    batches = list(cudafilters.batches(f"{frames} ! {UNSCALED} type={kind} layout={layout}"))
    wanted = PICTURES / (1 if kind == "uint8" else 255)
    wanted = wanted.transpose(0, 3, 1, 2) if layout == "nchw" else wanted
    got = np.concatenate([batch.numpy() for batch in batches])
    assert got.dtype == batches[0].dtype == kind and batches[0].shape == wanted[:1].shape
    assert got.shape == wanted.shape and np.abs(got - wanted).max() <= error


def test_the_device(batch):
    assert batch.__dlpack_device__() == ((1, 0) if ON_CPU else (2, 0))


@on_cpu
def test_numpy_shares_the_buffer(batch):
    first, second = np.from_dlpack(batch), batch.numpy()
    assert first.ctypes.data == second.ctypes.data == np.asarray(batch).ctypes.data
    assert first.flags.c_contiguous and np.array_equal(first, PICTURES[:1])


def test_only_a_copy_can_be_written(batch):
    with pytest.raises(ValueError, match="read-only"):
        batch.numpy()[...] = 0
    np.array(batch)[...] = 0
    assert np.array_equal(batch, PICTURES[:1])
    assert np.asarray(batch, np.float64).dtype == np.float64


@off_cpu
def test_a_tensor_on_the_gpu_is_not_passed_off_as_the_hosts(batch):
    with pytest.raises((RuntimeError, BufferError), match="device"):
        np.from_dlpack(batch)
    with pytest.raises(BufferError, match="only be shared there"):
        batch.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(ValueError, match="without a copy"):
        batch.__array__(copy=False)


def test_another_device_is_refused(batch):
    with pytest.raises(BufferError, match="only be shared there"):
        batch.__dlpack__(dl_device=(2, 7))


@pytest.mark.skipif(not NUMPY_HAS_VERSIONS, reason="needs NumPy 2.1")
def test_a_copy_on_the_host_can_be_asked_for(batch):
    copy = np.from_dlpack(batch, device="cpu", copy=True)
    assert np.array_equal(copy, PICTURES[:1]) and not np.shares_memory(copy, batch.numpy())


def test_the_capsule_is_of_the_kind_that_was_asked_for(batch):
    assert (
        name_of(batch.__dlpack__()) == name_of(batch.__dlpack__(max_version=(0, 8))) == "dltensor"
    )
    newest = "dltensor_versioned" if NUMPY_HAS_VERSIONS else "dltensor"
    assert name_of(batch.__dlpack__(max_version=(1, 3))) == newest


@pytest.mark.parametrize("stream", [None, -1, 1, 2])
@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_a_capsule_that_nobody_takes_lets_go(batch, stream, max_version):
    before = references(batch)
    capsule = batch.__dlpack__(stream=stream, max_version=max_version)
    assert references(batch) == before + 1
    del capsule
    assert references(batch) == before


def test_freeing_a_capsule_keeps_the_exception_in_flight(batch):
    with pytest.raises(ZeroDivisionError):
        print(batch.__dlpack__(), 1 / 0)


@on_cpu
def test_an_array_lets_go_once(batch):
    before = references(batch)
    array = np.from_dlpack(batch)
    assert references(batch) == before + 1
    del array
    assert references(batch) == before


def test_what_is_kept_is_not_overwritten_and_outlives_the_pipeline(frames):
    """The tensors in between go back to the pool, and are used again."""
    keep = np.from_dlpack if ON_CPU else lambda batch: batch
    batches = cudafilters.batches(f"{frames} ! {EXACT}")
    kept = [keep(batch) for i, batch in enumerate(batches) if i % 5 == 0]
    del batches
    gc.collect()
    cudafilters.run(f"{camera(10)} ! {EXACT} ! fakesink")
    assert np.array_equal(np.concatenate([np.asarray(each) for each in kept]), PICTURES[::5])


def test_a_callback_may_keep_its_batches(frames):
    kept = []
    cudafilters.run(
        f"{frames} ! {EXACT} ! cudatensorsplit name=s  s.src_0 ! fakesink", s=kept.append
    )
    gc.collect()
    assert np.array_equal(np.concatenate([batch.numpy() for batch in kept]), PICTURES)
    assert [batch.frames[0].running_time for batch in kept] == [i * 10**8 for i in range(40)]


def test_a_tensor_without_slots(frames):
    batch = next(cudafilters.batches(f"{frames} ! {UNSCALED} source=regions"))
    assert batch.shape == batch.numpy().shape == (0, 3, 12, 16)
    assert batch.slots == () and batch.frames[0].total_slots == 0
    assert name_of(batch.__dlpack__()) == "dltensor"


def test_a_copy_stays_on_the_device_and_lets_the_tensor_go(batch):
    before = references(batch)
    capsule = batch.__dlpack__(copy=True)
    assert name_of(capsule) == "dltensor" and references(batch) == before
