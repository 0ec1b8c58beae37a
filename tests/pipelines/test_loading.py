# SPDX-License-Identifier: LGPL-2.1-or-later
"""Drivers that refuse this build's kernels."""

import pytest
from test_startup import simulated

TOO_OLD_FOR_PTX = ["as new as the toolkit", "minor version", "cuda-archs", "CUDA_CACHE_PATH"]
REFUSALS = {
    "INVALID_IMAGE": (200, ["major version"]),
    "NO_BINARY_FOR_GPU": (209, ["cuda-archs", "sm_75"]),
    "INVALID_PTX": (218, TOO_OLD_FOR_PTX),
    "JIT_COMPILER_NOT_FOUND": (221, ["libnvidia-ptxjitcompiler", "CUDA_CACHE_PATH"]),
    "UNSUPPORTED_PTX_VERSION": (222, TOO_OLD_FOR_PTX),
    "JIT_COMPILATION_DISABLED": (223, ["CUDA_DISABLE_PTX_JIT", "CUDA_CACHE_PATH"]),
    "UNKNOWN": (999, ["a simulated fault)\n"]),
}


@pytest.mark.parametrize("backend", ["auto", "cuda"])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_the_message_names_the_way_out(gst, refusal, backend):
    result, phrases = REFUSALS[refusal]
    log = gst.launch(
        f"videotestsrc num-buffers=2 ! cudamirror backend={backend} ! fakesink",
        succeeds=backend == "auto",
        CUDA_SIM_LOAD_ERROR=str(result),
        **simulated(1),
    )
    assert ("running on the CPU" in log) == (backend == "auto")
    assert "this build's kernels do not load on the simulated device" in log
    assert not [phrase for phrase in phrases if phrase not in log], log
