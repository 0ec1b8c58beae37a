# SPDX-License-Identifier: LGPL-2.1-or-later
"""These tests run gst-launch-1.0 on the backend that CUDAFILTERS_BACKEND names."""

import os
import sys

import pytest
from launcher import Launcher, has_gpu
from tap_report import TapReport

os.environ.setdefault("CUDAFILTERS_BACKEND", "cpu")


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="print TAP, and the usual report to stderr")


def pytest_configure(config):
    if config.getoption("tap"):
        config.pluginmanager.register(TapReport(sys.stdout))
        # pytest's own reporter is made after this, and keeps the stream that it finds.
        sys.stdout = sys.stderr


@pytest.fixture(scope="session", autouse=True)
def backend():
    if os.environ["CUDAFILTERS_BACKEND"] == "cuda" and not has_gpu():
        (pytest.fail if "CUDAFILTERS_TEST_NEEDS_GPU" in os.environ else pytest.skip)("needs a GPU")


@pytest.fixture
def gst(tmp_path):
    return Launcher(tmp_path)
