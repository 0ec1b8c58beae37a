# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sources that fail, alone or beside others."""

import time

import cudafilters
import pytest
from support import GLib, Gst, camera, needs, recorded_frames, recorder

pytestmark = pytest.mark.usefixtures("plugin")

TENSOR = "cudatensor width=8 height=8"
LIVE = "is-live=true"
DELAY = "identity sleep-time="

FAULTS = {
    "refuses": ("filesrc location=/no/such/file ! rawvideoparse", "No such file"),
    "refuses, and would link late": ("uridecodebin uri=file:///no/such/file", "No such file"),
    "refuses in front of a decodebin": (
        "filesrc location=/no/such/file ! decodebin ! queue",
        "No such",
    ),
    "is no video": (f"filesrc location={__file__} ! decodebin", "decodebin"),
    "fails on its first frame": (f"{camera()} ! identity error-after=1", "Failed after"),
    "fails later": (f"{camera(properties=LIVE)} ! identity error-after=10", "Failed after"),
    "fails behind a queue": (
        f"{camera()} ! queue ! identity error-after=10 ! queue",
        "Failed after",
    ),
}
EARLY_FAULTS = [fault for fault in FAULTS if fault not in ("fails later", "fails behind a queue")]


@pytest.mark.parametrize("properties", ["", LIVE])
@pytest.mark.parametrize("fault", FAULTS)
def test_one_cameras_fault_costs_the_other_no_frame(movie, caplog, fault, properties):
    bad, cause = FAULTS[fault]
    was_logged = []
    with pytest.raises(cudafilters.PipelineError, match=cause):
        cudafilters.run(
            f"""{TENSOR} name=t ! cudatensorsplit name=s
            {camera(45, properties=properties).replace("100/1", "40/1")} ! t.sink_0  s.src_0 ! {recorder(movie)}
            {bad} ! t.sink_1  s.src_1 ! {recorder(f"{movie}.1")}""",
            s=lambda _: was_logged.append(cause in caplog.text),
        )
    assert recorded_frames(movie) == 45 and "unfinished" not in caplog.text
    assert was_logged[-1] or not properties


@pytest.mark.parametrize("fault", FAULTS)
def test_a_chain_of_its_own_goes_on_and_can_run_again(fault):
    bad, cause = FAULTS[fault]
    pipeline = Gst.parse_launch(f"{bad} ! cudamirror ! fakesink  {camera(45)} ! {TENSOR}")
    for _ in range(1 if "identity" in bad else 2):  # It fails only once.
        batches = []
        with pytest.raises(cudafilters.PipelineError, match=cause):
            batches.extend(cudafilters.batches(pipeline))
        assert len(batches) == 45


def test_a_missing_file_is_logged_once(caplog):
    bad, cause = FAULTS["refuses"]
    with pytest.raises(cudafilters.PipelineError, match=cause):
        cudafilters.run(f"{bad} ! fakesink  {camera(9)} ! fakesink")
    assert [cause in line for line in caplog.messages] == [True]


def test_a_source_that_failed_in_a_run_that_was_left_gives_its_frames_in_the_next(tmp_path):
    file, frames = tmp_path / "late.raw", []
    pipeline = Gst.parse_launch(
        f"""filesrc location={file} ! queue ! rawvideoparse width=64 height=48 format=gray8
        ! fakesink name=sink signal-handoffs=true  {camera(45)} ! {DELAY}10000 ! {TENSOR}"""
    )
    pipeline.get_by_name("sink").connect("handoff", lambda *_: frames.append(None))
    for number, _ in enumerate(cudafilters.batches(pipeline)):
        if number == 20:
            break
    file.write_bytes(bytes(7 * 64 * 48))
    assert len(list(cudafilters.batches(pipeline))) == 45 and len(frames) == 7


@pytest.mark.parametrize("second", EARLY_FAULTS)
@pytest.mark.parametrize("first", EARLY_FAULTS)
def test_two_faults_at_the_start_cost_a_third_camera_no_frame(first, second):
    chains, causes = zip(FAULTS[first], FAULTS[second])
    description, batches = "".join(f"{chain} ! cudamirror ! fakesink  " for chain in chains), []
    with pytest.raises(cudafilters.PipelineError, match="|".join(causes)):
        batches.extend(cudafilters.batches(f"{description}{camera(45)} ! {TENSOR}"))
    assert len(batches) == 45


@pytest.mark.parametrize(
    "start",
    [
        camera(),
        f"{camera()} ! tee name=t ! queue max-size-buffers=1 ! fakesink  t. ! queue ! {DELAY}50000",
    ],
    ids=["alone", "beside a full branch"],
)
def test_a_second_fault_may_come_before_the_pipeline_plays(start):
    failing, batches = "identity error-after=1 ! fakesink", []
    description = f"{start} ! {failing}  {camera()} ! {DELAY}600000 ! {failing}"
    with pytest.raises(cudafilters.PipelineError, match="Failed after"):
        batches.extend(cudafilters.batches(f"{description}  {camera(45)} ! {TENSOR}"))
    assert len(batches) == 45


def post_error(element, text):
    error = GLib.Error.new_literal(Gst.StreamError.quark(), text, Gst.StreamError.FAILED)
    element.post_message(Gst.Message.new_error(element, error, ""))


def test_an_error_from_undoing_the_start_costs_no_frame():
    """A source fails like this if it is negotiating as the elements behind it stop."""
    good = camera(45, properties=f"name=good {LIVE}")
    pipeline = Gst.parse_launch(f"uridecodebin uri=file:///no/such ! fakesink  {good} ! {TENSOR}")
    once, batches = [pipeline.get_by_name("good")], []

    def fail_while_undoing(_, message):
        undone = (Gst.State.PAUSED, Gst.State.READY)
        if once and tuple(message.parse_state_changed())[:2] == undone:
            post_error(once.pop(), "stopped")

    pipeline.get_bus().connect("sync-message::state-changed", fail_while_undoing)
    with pytest.raises(cudafilters.PipelineError, match="No such file"):
        batches.extend(cudafilters.batches(pipeline))
    assert not once and len(batches) == 45


def test_an_error_after_the_end_does_not_hide_the_cause():
    bad = f"{camera(properties='name=bad')} ! identity error-after=3 ! fakesink"
    pipeline = Gst.parse_launch(f"{bad}  {camera(5)} ! {TENSOR}")
    with pytest.raises(cudafilters.PipelineError, match="Failed after"):
        for number, _ in enumerate(cudafilters.batches(pipeline)):
            if number == 4:
                time.sleep(0.5)
                post_error(pipeline.get_by_name("bad"), "late")


def test_a_fault_in_one_branch_ends_only_its_camera(movie):
    with pytest.raises(cudafilters.PipelineError, match="Failed after"):
        cudafilters.run(f"""{TENSOR} name=t ! cudatensorsplit name=s
            {camera(45)} ! t.sink_0  s.src_0 ! {recorder(movie)}
            {camera()} ! t.sink_1  s.src_1 ! identity error-after=5 ! fakesink""")
    assert recorded_frames(movie) == 45


@pytest.mark.parametrize("fault", FAULTS)
def test_the_run_ends_with_its_last_camera(fault, caplog):
    bad, cause = FAULTS[fault]
    with pytest.raises(cudafilters.PipelineError, match=cause):
        cudafilters.run(f"{TENSOR} name=t ! fakesink  {bad} ! t.sink_0  {bad} ! t.sink_1")
    assert "unfinished" not in caplog.text


@pytest.mark.parametrize("muxer", ["avimux", "qtmux", "matroskamux"])
def test_a_corrupt_file_raises(tmp_path, muxer):
    """decodebin loses the error only if the demuxer's thread is quick, so it is tried often."""
    needs("jpegenc", muxer)
    path = tmp_path / "clip"
    cudafilters.run(f"{camera(3)} ! jpegenc ! {muxer} ! filesink location={path}")
    path.write_bytes(path.read_bytes()[:100] + bytes(5000))
    for _ in range(20):
        with pytest.raises(cudafilters.PipelineError):
            list(cudafilters.batches(f"filesrc location={path} ! decodebin ! {TENSOR}"))


@pytest.mark.parametrize("between", ["", "! queue", "! queue ! decodebin"])
@pytest.mark.parametrize("count", [1, 30])
def test_a_run_that_ends_on_a_refusal_raises(tmp_path, between, count):
    needs("pngenc", "pngdec")
    path = tmp_path / "wide.png"
    cudafilters.run(f"{camera(1, 20000, 2)} ! videoconvert ! pngenc ! filesink location={path}")
    path.write_bytes(path.read_bytes() * count)
    decoder = "" if "decodebin" in between else "! pngdec"
    with pytest.raises(cudafilters.PipelineError, match="too large|link"):
        list(cudafilters.batches(f"filesrc location={path} {decoder} {between} ! {TENSOR}"))
