# SPDX-License-Identifier: LGPL-2.1-or-later
"""Shows cudainfer the ONNX Runtime that pip has installed, which the loader does not find."""

import importlib.util
import os
from pathlib import Path

from ._gst import Gst, factory_name


def offer_runtime(element: Gst.Element) -> None:
    if factory_name(element) != "cudainfer" or element.get_property("runtime"):
        return
    package = importlib.util.find_spec("onnxruntime")
    if package and package.origin and not os.environ.get("CUDAFILTERS_ONNXRUNTIME"):
        for library in Path(package.origin).parent.glob("capi/libonnxruntime.so*"):
            element.set_property("runtime", str(library))
