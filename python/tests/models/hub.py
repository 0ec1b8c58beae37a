# SPDX-License-Identifier: LGPL-2.1-or-later
"""Models from Hugging Face, which are downloaded by name into its cache."""

import pytest

WEIGHTS = ("config.json", "model.safetensors")


def needs_model(name, files=WEIGHTS):
    hub = pytest.importorskip("huggingface_hub")
    try:
        for file in files:
            hub.hf_hub_download(name, file)
    except OSError as error:
        pytest.skip(f"needs to download {name}: {type(error).__name__}")
