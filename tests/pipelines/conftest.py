# SPDX-License-Identifier: LGPL-2.1-or-later
"""These tests run gst-launch-1.0 on the backend that CUDAFILTERS_BACKEND names."""

import os

import pytest
from launcher import Launcher, has_gpu
from tap_report import pytest_addoption, pytest_configure  # noqa: F401

os.environ.setdefault("CUDAFILTERS_BACKEND", "cpu")


@pytest.fixture(scope="session", autouse=True)
def backend():
    if os.environ["CUDAFILTERS_BACKEND"] == "cuda" and not has_gpu():
        (pytest.fail if "CUDAFILTERS_TEST_NEEDS_GPU" in os.environ else pytest.skip)("needs a GPU")


@pytest.fixture
def gst(tmp_path):
    return Launcher(tmp_path)
