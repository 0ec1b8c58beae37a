# SPDX-License-Identifier: LGPL-2.1-or-later
"""These tests run the module in this process, on the backend that CUDAFILTERS_BACKEND names."""

import os

import pytest
from tap_report import pytest_addoption, pytest_configure  # noqa: F401

os.environ.setdefault("CUDAFILTERS_BACKEND", "cpu")
# Some tests start ONNX Runtime themselves, before any cudainfer could set this.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@pytest.fixture(scope="session")
def plugin():
    import cudafilters
    from support import ROOT, Gst, skip_without_gpu

    # Python's bindings are linked against one GStreamer, and the plugin is built for one.
    built_for = os.environ.get("CUDAFILTERS_TEST_GSTREAMER", f"1.{Gst.VERSION_MINOR}.")
    if not built_for.startswith(f"1.{Gst.VERSION_MINOR}."):
        pytest.skip("needs Python bindings of the GStreamer under test")
    Gst.init([])
    try:
        cudafilters.run("videotestsrc num-buffers=1 ! cudamirror ! fakesink")
    except cudafilters.PipelineError as error:
        if error.element is None or os.environ["CUDAFILTERS_BACKEND"] != "cuda":
            raise
        skip_without_gpu()
    paths = [str(ROOT / "python"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


@pytest.fixture
def movie(tmp_path):
    from support import needs

    needs("jpegenc", "qtmux")
    return tmp_path / "movie.mov"
