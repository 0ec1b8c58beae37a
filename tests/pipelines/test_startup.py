# SPDX-License-Identifier: LGPL-2.1-or-later
"""Machines with no driver or no device, and the choice of backend."""

import contextlib
import ctypes
import os

import numpy as np
import pytest
from launcher import needs_gpu

SIMULATED = os.environ.get("CUDAFILTERS_TEST_SIMULATED_DRIVER")


def line(properties=""):
    return f"videotestsrc num-buffers=2 ! cudamirror {properties} ! cudacanny ! fakesink"


def simulated(devices):
    if not SIMULATED:
        pytest.skip("needs a build with CUDA")
    return {
        "LD_LIBRARY_PATH": SIMULATED + ":" + os.environ.get("LD_LIBRARY_PATH", ""),
        "CUDA_SIM_DEVICES": str(devices),
        "CUDAFILTERS_BACKEND": None,
        "GST_REGISTRY_UPDATE": "no",
    }


def test_without_a_driver(gst):
    with contextlib.suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        pytest.skip("needs a machine without the NVIDIA driver")
    cause = "no NVIDIA driver" if SIMULATED else "built without CUDA"
    log = gst.launch(line(), CUDAFILTERS_BACKEND=None)
    assert log.count("running on the CPU") == 1 and cause in log
    assert cause in gst.launch(line("backend=cuda"), succeeds=False)


def test_a_driver_without_a_device(gst):
    assert gst.launch(line(), **simulated(0)).count("running on the CPU: no CUDA device") == 1
    assert "no CUDA device" in gst.launch(line("backend=cuda"), succeeds=False, **simulated(0))


def test_a_named_device_must_exist(gst):
    assert "WARNING" not in gst.launch(line("cuda-device-id=1"), **simulated(2))
    assert "cuda-device-id 2: there is no such device" in gst.launch(
        line("cuda-device-id=2"), succeeds=False, **simulated(2)
    )


def test_the_environment_replaces_auto(gst):
    assert "WARNING" not in gst.launch(line(), CUDAFILTERS_BACKEND="cpu")
    assert 'CUDAFILTERS_BACKEND is "gpu"' in gst.launch(
        line(), succeeds=False, CUDAFILTERS_BACKEND="gpu"
    )


def test_a_registry_made_without_a_gpu_serves_with_one(gst):
    needs_gpu()
    registry = {"GST_REGISTRY_1_0": str(gst.folder / "registry.bin"), "CUDAFILTERS_BACKEND": None}
    assert "running on the CPU" in gst.launch(line(), CUDA_VISIBLE_DEVICES="", **registry)
    assert "running on the CPU" not in gst.launch(
        line("backend=cuda"), GST_REGISTRY_UPDATE="no", **registry
    )


def test_nothing_leaks(gst):
    np.save(gst.folder / "map.npy", np.ones((8, 8, 2)))
    chain = (
        "cudamirror ! cudaresize width=64 ! queue ! cudawarpaffine angle=5 ! "
        'cudawarpperspective width=60 ! cudaundistort camera-matrix="50 0 30 0 50 20 0 0 1" zoom=2 ! '
        "cudaremap map-x=map.npy ! cudacanny ! cudacompare"
    )
    log = gst.launch(
        f"videotestsrc num-buffers=5 ! {chain} ! filesink location=out",
        GST_TRACERS='leaks(filters="GstBuffer,GstMemory,GstCaps,GstEvent,GstQuery,GstElement,GstBufferPool")',
        GST_DEBUG="GST_TRACER:7",
    )
    assert "object-alive.class" in log and "object-alive, type-name=(string)Gst" not in log
