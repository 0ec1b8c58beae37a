# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames that are too large for the memory that the process may have."""

import os
import resource

import pytest
from launcher import run_gst_launch

SOURCE = "videotestsrc num-buffers=2 pattern=black ! video/x-raw,format=GRAY8"
LARGEST = "width=16384 height=16384"


def launch_within(kibibytes, description):
    if os.environ["CUDAFILTERS_BACKEND"] != "cpu":
        pytest.skip("needs the CPU backend")
    limit = kibibytes * 1024
    return run_gst_launch(
        description.split(),
        # Each of glibc's arenas takes addresses, and their number follows the machine's cores.
        env={**os.environ, "MALLOC_ARENA_MAX": "1", "LC_ALL": "C.UTF-8"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
    )


def test_only_the_frames_in_use_take_memory():
    status, printed = launch_within(
        1_100_000,
        f"{SOURCE},width=16384,height=16384 ! cudamirror ! fakesink enable-last-sample=false",
    )
    assert status == 0, printed


@pytest.mark.parametrize(
    "rest",
    [
        ",width=16384,height=16384 ! cudamirror",
        f" ! cudaresize {LARGEST}",
        f" ! cudaresize {LARGEST} ! fakevideosink",
        f" ! cudaresize {LARGEST} ! videoflip method=horizontal-flip",
    ],
)
def test_a_frame_that_does_not_fit_is_an_error(rest):
    sink = "" if "sink" in rest else " ! fakesink"
    status, printed = launch_within(250_000, SOURCE + rest + sink)
    assert status >= 0 and "out of memory for an" in printed, printed
