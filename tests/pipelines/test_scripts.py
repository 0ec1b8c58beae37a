# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the scripts install and build, on a machine whose programs are stand-ins."""

import re
import shlex
import shutil
import subprocess

import pytest
from launcher import ROOT

TOOLKIT = "nvidia-cuda-toolkit"
TOOLKIT_ALONE = [
    f"Inst {name} (11.8.89 Debian:12 [amd64])"
    for name in "libcudart11.0 libnvvm4 libnvidia-ml-dev nvidia-cuda-dev nvidia-profiler".split()
    + ["nvidia-opencl-dev", "nvidia-cuda-toolkit-doc", TOOLKIT]
]
DRIVER_CHANGES = [
    "Inst libcuda1 (535.261.03-1 Debian:12 [amd64])",
    "Inst libcuda1:i386 (535.261.03-1 Debian:12 [i386])",
    "Inst libnvcuvid1 (535.261.03-1 Debian:12 [amd64])",
    "Inst libnvidia-ml1 (535.261.03-1 Debian:12 [amd64])",
    "Inst nvidia-installer-cleanup (20220217 Debian:12 [amd64])",
    "Inst libnvidia-compute-535 [535.171.04] (535.183.01 Ubuntu:24.04/noble [amd64])",
    "Inst linux-modules-nvidia-550-generic (6.8.0 Ubuntu:24.04/noble [amd64])",
    "Remv nvidia-driver-550 [550.120]",
    "Remv nvidia-cuda-mps [535.261.03-1]",
    "Remv cuda-drivers [580.65.06-1]",
    "Purg nvidia-kernel-dkms [535.261.03-1]",
]


class Machine:
    """Its PATH has a few harmless programs, and stand-ins that note how they were called."""

    def __init__(self, root):
        self.root = root
        for folder in ("bin", "scripts", "proc/driver"):
            (root / folder).mkdir(parents=True)
        for name in "awk bash cat dirname env grep head mkdir paste sed sort tail tr".split():
            (root / "bin" / name).symlink_to(shutil.which(name))
        for name in ("setup", "build", "demo"):
            text = (ROOT / "scripts" / name).read_text()
            script = root / "scripts" / name
            script.write_text(re.sub("/proc/driver|/usr/local", rf"{root}\g<0>", text))
            script.chmod(0o755)
        self.program("sudo", 'exec "$@"')
        self.program("meson")

    def program(self, name, body=""):
        path = self.root / "bin" / name
        path.write_text(f'#!/bin/sh\necho "{name} $*" >>{self.root}/calls\n{body}\n')
        path.chmod(0o755)

    def has_a_driver(self):
        (self.root / "proc/driver/nvidia").mkdir()

    def has_apt(self, plan, lacks="nothing", status=0):
        """`plan` is what apt-get prints when it simulates."""
        self.program("dpkg-query", f'case "$*" in *" {lacks}") exit 1;; esac; printf installed')
        simulate = f"{prints(plan)}; exit {status}"
        self.program("apt-get", f'case " $* " in *" -s "*) {simulate};; esac')

    def run(self, script, *arguments):
        return subprocess.run(
            [self.root / "scripts" / script, *arguments],
            env={"PATH": self.root / "bin"},
            capture_output=True,
            text=True,
            check=False,
        )

    def calls(self, name):
        lines = map(str.split, (self.root / "calls").read_text().splitlines())
        return [words[1:] for words in lines if words[0] == name]

    def installed(self):
        return [
            call[-1] for call in self.calls("apt-get") if "install" in call and "-s" not in call
        ]

    def archs(self):
        (option,) = (word for word in self.calls("meson")[0] if word.startswith("-Dcuda-archs="))
        return set(option.split("=")[1].split(","))


def prints(lines):
    return f"printf '%s\\n' {shlex.join(lines)}"


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_toolkit_that_leaves_the_driver_alone_is_installed(machine):
    machine.has_a_driver()
    machine.has_apt(TOOLKIT_ALONE)
    assert machine.run("setup").returncode == 0
    assert machine.installed() == [TOOLKIT]


def test_no_toolkit_is_installed_without_a_driver(machine):
    machine.has_apt(["Inst meson (1.0.1-5 Debian:12 [all])"], lacks="meson")
    assert machine.run("setup").returncode == 0
    assert machine.installed() == ["meson"]


@pytest.mark.parametrize("change", DRIVER_CHANGES, ids=lambda line: "-".join(line.split()[:2]))
def test_a_toolkit_that_changes_the_driver_is_left_to_the_user(machine, change):
    machine.has_a_driver()
    machine.has_apt([change, *TOOLKIT_ALONE])
    result = machine.run("setup")
    assert result.returncode == 0 and not machine.installed()
    assert change.split()[1] in result.stderr and "only the CPU backend" in result.stderr
    assert f"apt-get install --no-install-recommends {TOOLKIT}\n" in result.stderr


@pytest.mark.parametrize(
    ("group", "package"),
    [("demo", "libgl-dev"), ("demo", "gstreamer1.0-libav"), ("test", "python3-opencv")],
)
def test_no_other_package_may_change_the_driver(machine, group, package):
    machine.has_apt(["Remv libnvidia-gl-550 [550.120]", f"Inst {package} (1)"], lacks=package)
    result = machine.run("setup", group)
    assert result.returncode == 1 and not machine.installed()
    assert f"apt-get install --no-install-recommends {package}\n" in result.stderr


def test_nothing_is_installed_if_the_simulation_fails(machine):
    machine.has_a_driver()
    machine.has_apt([], status=100)
    result = machine.run("setup")
    assert result.returncode == 0 and not machine.installed()
    assert "only the CPU backend" in result.stderr


def test_the_demo_goes_on_without_a_second_driver(machine):
    machine.has_a_driver()
    machine.has_apt([DRIVER_CHANGES[0], *TOOLKIT_ALONE])
    machine.program("gst-launch-1.0")
    assert machine.run("demo").returncode == 0
    assert machine.calls("gst-launch-1.0") and not machine.installed()


CUDA_12_0 = "50 61 70 75 80 86 87 89 90"
CUDA_12_8 = CUDA_12_0 + " 100 101 120"
CUDA_13_0 = "75 80 86 87 88 89 90 100 110 103 120 121"


@pytest.mark.parametrize(
    ("cards", "toolkit", "wanted"),
    [
        ("8.6", CUDA_12_0, "86"),
        ("8.6 7.5 8.6", CUDA_12_0, "75 86"),
        ("12.0", CUDA_12_0, "90-ptx"),
        ("12.0", CUDA_12_0 + " 90a", "90-ptx"),
        ("10.0 12.0 8.6", CUDA_12_0, "86 90-ptx"),
        ("12.1", CUDA_12_8, "120-ptx"),
        ("10.3", CUDA_12_8, "100-ptx"),
        ("11.5", CUDA_13_0, "110-ptx"),
        ("6.1 8.9", CUDA_12_0, "89"),
        ("[N/A] 8.9", CUDA_12_0, "89"),
        ("6.1", CUDA_12_0, "75-ptx"),
        ("", CUDA_12_0, "75-ptx"),
        ("8.6", "", "75-ptx"),
    ],
)
def test_the_build_takes_the_newest_code_that_each_card_runs(machine, cards, toolkit, wanted):
    if cards:
        machine.program("nvidia-smi", prints(cards.split()))
    if toolkit:
        machine.program("nvcc", prints(f"sm_{arch}" for arch in toolkit.split()))
    assert machine.run("build").returncode == 0
    assert machine.archs() == set(wanted.split())


def test_the_build_survives_a_driver_that_does_not_answer(machine):
    machine.program("nvidia-smi", "echo 'NVML library version: 535.261'; exit 18")
    machine.program("nvcc", prints(["sm_75", "sm_90"]))
    assert machine.run("build").returncode == 0
    assert machine.archs() == {"75-ptx"}
