# SPDX-License-Identifier: LGPL-2.1-or-later
"""These tests run gst-launch-1.0 on the backend that CUDAFILTERS_BACKEND names."""

import os

import pytest
from launcher import Launcher, has_gpu

os.environ.setdefault("CUDAFILTERS_BACKEND", "cpu")


def pytest_sessionstart():
    if os.environ["CUDAFILTERS_BACKEND"] == "cuda" and not has_gpu():
        needed = "CUDAFILTERS_TEST_NEEDS_GPU" in os.environ
        pytest.exit("SKIPPED: needs a GPU", returncode=1 if needed else 77)


@pytest.fixture
def gst(tmp_path):
    return Launcher(tmp_path)
