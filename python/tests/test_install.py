# SPDX-License-Identifier: LGPL-2.1-or-later
"""pip and meson install the whole module."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT


def assert_is_installed(folder):
    def files(root):
        return {path.name for path in (root / "cudafilters").iterdir() if path.is_file()}

    assert files(folder) == files(ROOT / "python") >= {"py.typed"}
    program = "import cudafilters; print(cudafilters.__file__)"
    found = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert found.startswith(str(folder))


def test_pip(tmp_path):
    if not all(map(importlib.util.find_spec, ("pip", "setuptools"))):
        pytest.skip("needs pip and setuptools")
    # pip builds inside the folder that it is given.
    copy = shutil.copytree(ROOT / "python", tmp_path / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", copy]
    subprocess.run(pip, check=True)
    assert_is_installed(tmp_path / "site")
    version = re.search(r" version: '(.*)'", (ROOT / "meson.build").read_text())[1]
    assert (tmp_path / "site" / f"cudafilters-{version}.dist-info").exists()


def test_meson(tmp_path):
    build = os.environ.get("CUDAFILTERS_TEST_BUILD") or pytest.skip("needs to be run by meson")
    options = ["--no-rebuild", "--tags", "python-runtime", "--destdir", tmp_path]
    subprocess.run(["meson", "install", "-C", build, *options], check=True)
    (module,) = tmp_path.rglob("cudafilters/__init__.py")
    assert_is_installed(module.parents[1])
