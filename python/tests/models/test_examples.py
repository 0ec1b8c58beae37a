# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python examples, with real models on photos."""

import contextlib
import json
import os
import pathlib
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from unittest import mock

import cudafilters
import numpy as np
import pytest
from hub import needs_model
from support import ROOT, Gst, needs, on_cpu, photo, read_video, regions, source

pytestmark = pytest.mark.usefixtures("plugin")

EXAMPLES = ROOT / "docs/examples"
JPEG = "videoconvert ! video/x-raw,format=I420,colorimetry=1:4:0:0 ! jpegenc"

# The people in the first frame of OpenCV's footage, model-labelled.
FOOTAGE = pathlib.Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
PEOPLE = [(254, 222, 28, 84), (502, 160, 26, 70), (642, 242, 40, 78)]
WINDOWS = (420, 30, 150, 50)

# No other network is in reach, and whatever Ray starts ends with the command.
ISOLATED = "unshare --map-root-user --net --pid --fork --kill-child --mount-proc".split()


def write_clip(path, name, size, count):
    needs("jpegenc", "avimux")
    frames = source(path.with_suffix(".raw"), [np.array(photo(name, size))] * count)
    cudafilters.run(f'{frames} ! {JPEG} ! avimux ! filesink location="{path}"')
    path.with_suffix(".raw").unlink()
    return path


def detail(picture):
    return np.median(np.abs(np.diff(picture.astype(int), axis=1)).sum(2))


def likeness(a, b, box):
    """The correlation of their fine detail."""
    x, y, width, height = box
    a, b = (np.diff(p[y : y + height, x : x + width, 1].astype(int), axis=1) for p in (a, b))
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def test_anonymize(tmp_path, monkeypatch):
    for module in ("timm", "transformers"):
        pytest.importorskip(module)
    needs("vp8enc", "webmmux")
    needs_model("facebook/detr-resnet-50")
    needs_model("timm/resnet18.a1_in1k")
    clips = [
        write_clip(tmp_path / "a person.avi", "astronaut", (512, 512), 1),
        write_clip(tmp_path / "cat.avi", "chelsea", (450, 300), 2),
    ]

    # Notes the names of the boxes that reach cudadraw.
    names, run = {}, cudafilters.run

    def run_and_watch(description, **callbacks):
        pipeline = Gst.parse_launch(description)
        for pad in (pipeline.get_by_name("classify").get_static_pad(f"src_{i}") for i in (0, 1)):
            pad.add_probe(Gst.PadProbeType.BUFFER, note)
        run(pipeline, **callbacks)

    def note(pad, info):
        names[pad.get_name()] = regions(info.get_buffer())
        return Gst.PadProbeReturn.OK

    monkeypatch.setattr(cudafilters, "run", run_and_watch)
    monkeypatch.setattr(sys, "argv", ["", *map(str, clips), "--output", str(tmp_path / "out")])
    runpy.run_path(EXAMPLES / "anonymize.py", run_name="__main__")

    person, cat = (read_video(tmp_path / "out" / f"{i}.webm") for i in (0, 1))
    assert person.shape == (1, 512, 512, 3) and cat.shape == (2, 300, 450, 3)
    assert "person" in [region.label for region in names["src_0"]]
    (breed,) = (region for region in names["src_1"] if region.parent > 0)
    assert names["src_1"][breed.parent - 1].label == "cat"
    assert breed.label in ("tabby", "tiger cat", "Egyptian cat")

    face, fur = np.s_[80:170, 180:270], np.s_[60:140, 120:330]
    assert detail(person[0][face]) == 0 < detail(read_video(clips[0])[0][face])
    changes = np.abs(cat[1].astype(int) - read_video(clips[1])[1]).mean(2)
    x, y, width, _ = breed.rectangle
    assert changes[fur].mean() < 8 and changes[y : y + 2, x : x + width].mean() > 25


def test_anonymize_hides_the_same_people_however_a_phone_was_held(tmp_path, monkeypatch):
    for module in ("timm", "transformers"):
        pytest.importorskip(module)
    needs("vp8enc", "webmmux", "qtmux", "taginject", "jpegenc")
    needs_model("facebook/detr-resnet-50")
    needs_model("timm/resnet18.a1_in1k")
    if not FOOTAGE.exists():
        pytest.skip("needs the opencv-doc package")
    # The system's OpenCV has the codec, which this GStreamer may lack.
    decode = f"import cv2; cv2.VideoCapture('{FOOTAGE}').read()[1].tofile('{tmp_path}/bgr')"
    subprocess.run(["/usr/bin/python3", "-c", decode], check=True)
    picture = np.fromfile(tmp_path / "bgr", np.uint8).reshape(576, 768, 3)[..., ::-1]
    clips = [tmp_path / f"{turns}.mov" for turns in range(4)]
    for turns, clip in enumerate(clips):
        cudafilters.run(
            f"{source(tmp_path / 'raw', [np.rot90(picture, turns)])} ! {JPEG}"
            f" ! taginject tags=image-orientation=rotate-{90 * turns} ! qtmux ! filesink location={clip}"
        )

    monkeypatch.setattr(sys, "argv", ["", *map(str, clips), "--output", str(tmp_path / "out")])
    runpy.run_path(EXAMPLES / "anonymize.py", run_name="__main__")
    for turns in range(4):
        (frame,) = read_video(tmp_path / "out" / f"{turns}.webm")
        assert frame.shape == picture.shape
        assert all(likeness(frame, picture, person) < 0.6 for person in PEOPLE)
        assert likeness(frame, picture, WINDOWS) > 0.9


def test_a_cluster_gives_up_on_workers_that_die_as_they_start(monkeypatch):
    """Ray's own errors, from a stand-in whose every actor has been killed."""
    ray = pytest.importorskip("ray")
    actors = mock.Mock()
    actors.remote.side_effect = lambda: mock.Mock(__ray_ready__=mock.Mock())
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 2})
    monkeypatch.setattr(ray, "remote", lambda **_: lambda _: actors)
    monkeypatch.setattr(ray, "wait", lambda tasks: (tasks[:1], tasks[1:]))
    monkeypatch.setattr(ray, "get", mock.Mock(side_effect=ray.exceptions.ActorDiedError()))
    monkeypatch.setattr(ray, "kill", mock.Mock())
    with pytest.raises(SystemExit, match="workers keep dying as they start: The actor died"):
        list(runpy.run_path(EXAMPLES / "cluster.py")["describe_all"]([pathlib.Path("a.avi")]))
    assert actors.remote.call_count <= 8


def reader_of(path):
    """The other process that has it open."""
    for link in pathlib.Path("/proc").glob("[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if link.readlink() == path and int(link.parts[2]) != os.getpid():
                return int(link.parts[2])
    return None


def parent_of(pid):
    return int(pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@on_cpu
def test_cluster(tmp_path, capfd):
    """One clip is a pipe at first. The worker that waits on it is killed, and its node too."""
    for module in ("ray", "timm"):
        pytest.importorskip(module)
    needs_model("timm/resnet18.a1_in1k")
    if subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("needs user namespaces, to keep Ray off the network")
    folder = tmp_path / "clips"
    folder.mkdir()
    wanted = {
        "a.avi": (3, "cat"),
        "b.avi": (1, "espresso"),
        "d.avi": (2, "cat"),
        "e.avi": (4, "espresso"),
    }
    for name, (count, shows) in wanted.items():
        write_clip(
            folder / name, {"cat": "chelsea", "espresso": "coffee"}[shows], (450, 300), count
        )
    (folder / "c.avi").write_bytes((folder / "a.avi").read_bytes()[:100] + bytes(5000))
    pipe = folder / "b.avi"
    clip = pipe.rename(tmp_path / "b.avi")
    os.mkfifo(pipe)

    helper = pathlib.Path(__file__).with_name("local_cluster.py")
    example = [sys.executable, EXAMPLES / "cluster.py", folder, tmp_path / "results"]
    command = [*ISOLATED, sys.executable, helper, *example]
    with (
        # Ray's sockets need a shorter path than pytest's.
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, env=os.environ | {"RAY_TMPDIR": scratch}) as process,
        open(pipe, "r+b", buffering=0),
    ):
        try:
            while not (worker := reader_of(pipe)):
                assert process.poll() is None
                time.sleep(0.2)
            clip.replace(pipe)
            for victim in (parent_of(worker), worker):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
            process.wait(timeout=600)
        finally:
            process.kill()

    lines = (tmp_path / "results").read_text().splitlines()
    results = sorted(map(json.loads, lines), key=lambda result: result["clip"])
    assert [result["clip"] for result in results] == [f"{name}.avi" for name in "abcde"]
    assert "demux" in results.pop(2)["error"]
    for result, (count, shows) in zip(results, wanted.values(), strict=True):
        assert result["frames"] == count and shows in result["shows"]
    assert process.returncode == 1 and "1 of 5 clips failed" in capfd.readouterr().err
