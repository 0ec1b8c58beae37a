# SPDX-License-Identifier: LGPL-2.1-or-later
"""How runs start and end, and what they leave in their files."""

import contextlib
import itertools
import os
import pathlib
import signal
import struct
import subprocess
import sys
import threading
import time
import zlib

import cudafilters
import numpy as np
import pytest
from support import Gst, camera, needs, read_video, recorded_frames, recorder, regions

pytestmark = pytest.mark.usefixtures("plugin")

TENSOR = "cudatensor width=8 height=8"
SPLIT = f"{TENSOR} ! cudatensorsplit name=s  s.src_0 ! queue"
COMPARISON = f"{camera(3)} ! c.sink  {camera(3)} ! c.reference  cudacompare name=c ! fakesink"


def recording_tensors(movie):
    return f"{camera()} ! tee name=t ! queue ! {recorder(movie)}  t. ! queue ! {TENSOR}"


def fail_at(count):
    calls = itertools.count(1)

    def callback(_):
        if next(calls) >= count:
            raise KeyError(f"call {count}")

    return callback


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("videotestsrc ! nosuchelement", "nosuchelement"),
        ("videotestsrc ! cudatensor colour=3 ! fakesink", "colour"),
        ("audiotestsrc ! cudatensor ! fakesink", "link"),
        ("", "empty"),
    ],
)
def test_a_bad_description(description, cause):
    with pytest.raises(cudafilters.PipelineError, match=cause):
        cudafilters.run(description)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("filesrc name=culprit location=/no/such/file ! decodebin", "No such file"),
        (f"{camera()} ! identity name=culprit error-after=3", "Failed after iterations"),
    ],
)
def test_an_error_on_the_bus(start, cause):
    with pytest.raises(cudafilters.PipelineError, match=cause) as in_run:
        cudafilters.run(f"{start} ! {TENSOR} ! fakesink")
    with pytest.raises(cudafilters.PipelineError, match=cause) as in_loop:
        list(cudafilters.batches(f"{start} ! {TENSOR}"))
    assert in_run.value.element == in_loop.value.element == "culprit"


@pytest.mark.parametrize(
    ("callbacks", "refusal", "cause"),
    [
        ({"typo": print}, ValueError, "no element named typo"),
        ({"t": print}, ValueError, "name a cudatensorsplit"),
        ({"s": None}, TypeError, "cannot be called"),
    ],
)
def test_a_callback_that_would_never_run_is_refused(callbacks, refusal, cause):
    description = f"{camera(1)} ! {TENSOR} name=t ! cudatensorsplit name=s  s.src_0 ! fakesink"
    with pytest.raises(refusal, match=cause):
        cudafilters.run(description, **callbacks)


@pytest.mark.parametrize("count", [0, 2])
def test_iterating_needs_one_open_tensor(count):
    with pytest.raises(ValueError, match=f"but {count} do"):
        next(cudafilters.batches(f"{camera(1)} ! fakesink " + f"{camera(1)} ! {TENSOR} " * count))


@pytest.mark.parametrize("sink", ["", "! appsink", "! appsink max-buffers=50 sync=false"])
def test_every_batch_comes_in_order(sink):
    batches = cudafilters.batches(f"{camera(20)} ! {TENSOR} {sink}")
    assert [batch.frames[0].running_time for batch in batches] == [i * 10**7 for i in range(20)]


def test_a_stream_without_frames_has_no_batches():
    assert list(cudafilters.batches(f"{camera(0)} ! {TENSOR}")) == []


def test_a_pipeline_runs_again_without_its_old_callback():
    pipeline = Gst.parse_launch(f"{camera(3)} ! {SPLIT} ! fakesink")
    first, second = [], []
    cudafilters.run(pipeline, s=first.append)
    threads = threading.active_count()
    cudafilters.run(pipeline, s=second.append)
    assert len(first) == len(second) == 3
    assert pipeline.get_state(0)[1] == Gst.State.NULL and threading.active_count() <= threads


def test_messages_come_with_arrays():
    messages = []
    cudafilters.run(COMPARISON, c=messages.append)
    assert [message.name for message in messages] == ["cudacompare"] * 3 + ["cudacompare-summary"]
    differences = messages[0].fields["linf"]
    assert isinstance(differences, np.ndarray) and differences.shape == (3,)
    assert messages[-1].fields["frames"] == 3


def test_an_exception_from_a_message_is_raised():
    with pytest.raises(KeyError, match="call 4"):
        cudafilters.run(COMPARISON, c=fail_at(4))


def test_an_exception_finishes_the_file_with_only_the_frames_that_were_examined(movie):
    with pytest.raises(KeyError, match="call 6"):
        cudafilters.run(f"{camera()} ! {SPLIT} ! {recorder(movie)}", s=fail_at(6))
    assert recorded_frames(movie) == 5


def test_rows_that_fail_to_come_let_no_unexamined_frame_out(monkeypatch):
    """As after an error of CUDA, which shows only when a later call waits."""
    calls, passed, fail = itertools.count(1), [], fail_at(6)

    class LateRows(cudafilters._boxes.ComingRows):
        can_take = staticmethod(lambda _: True)

        def __init__(self, *_):
            self.number = next(calls)

        def tobytes(self):
            fail(None)
            return np.float32([0, 2, 2, 8, 8, 1, self.number]).tobytes()

    def note(sink, frame, pad):
        passed.append([region.label for region in regions(frame)])

    monkeypatch.setattr("cudafilters._batch.ComingRows", LateRows)
    pipeline = Gst.parse_launch(f"{camera()} ! {SPLIT} ! fakesink name=sink signal-handoffs=true")
    pipeline.get_by_name("sink").connect("handoff", note)
    with pytest.raises(KeyError, match="call 6"):
        cudafilters.run(pipeline, s=lambda batch: batch.add_boxes(np.zeros((1, 1, 6))))
    assert 0 < len(passed) <= 5 and passed == [[str(i + 1)] for i in range(len(passed))]


def test_a_splitter_without_branches_ends_with_its_longest_stream():
    frames = []
    cudafilters.run(
        f"{TENSOR} name=t ! cudatensorsplit name=s  {camera(2)} ! t.sink_0  {camera(9)} ! t.sink_1",
        s=lambda batch: frames.extend(batch.frames),
    )
    assert len(frames) == 11


async def is_async(_):
    pass


def yields(_):
    yield


@pytest.mark.parametrize("callback", [is_async, yields])
def test_a_message_callback_must_be_a_plain_function(callback):
    with pytest.raises(TypeError, match="plain function"):
        cudafilters.run(COMPARISON, c=callback)


@pytest.mark.parametrize(
    ("callback", "cause"),
    [
        (lambda batch: np.zeros((1, 2, 6)), "give them to batch.add_boxes"),
        (lambda batch: [[(0, 0, 4, 4, 1, 0)]], "give them to batch.add_boxes"),
        (lambda batch: [{"boxes": np.ones((2, 4))}], "give them to batch.add_boxes"),
        (is_async, "cannot be async"),
        (yields, "cannot yield"),
        (lambda batch: batch.add_boxes(None), "not NoneType"),
    ],
)
def test_boxes_that_would_be_lost_are_refused(callback, cause):
    with pytest.raises(TypeError, match=cause):
        cudafilters.run(f"{camera(1)} ! {SPLIT} ! fakesink", s=callback)


def test_an_exception_in_the_first_call_ends_the_run(caplog):
    with pytest.raises(KeyError, match="call 1"):
        cudafilters.run(f"{camera()} ! {SPLIT} ! fakesink", s=fail_at(1))
    assert not caplog.text


def test_a_stream_that_cannot_end_is_stopped(monkeypatch, caplog):
    monkeypatch.setattr("cudafilters._player.FINISH_TIMEOUT", 0.1)
    with pytest.raises(KeyError):
        cudafilters.run(f"{camera()} ! {SPLIT} ! valve drop=true ! fakesink", s=fail_at(1))
    assert "files may be unfinished" in caplog.text


@pytest.mark.parametrize("chain", ["{} ! appsink max-buffers=1", "( {} ! appsink max-buffers=1 )"])
def test_a_source_that_is_stuck_is_stopped_and_can_run_again(monkeypatch, caplog, chain):
    monkeypatch.setattr("cudafilters._player.FINISH_TIMEOUT", 0.1)
    tensors = f"{camera(properties='is-live=true')} ! cudatensor width=8 height=8"
    pipeline = Gst.parse_launch(f"{chain.format(camera())}  {tensors}")
    for _ in range(2):
        assert len(list(zip(range(10), cudafilters.batches(pipeline)))) == 10
    assert caplog.text.count("files may be unfinished") == 2


def test_a_stuck_stream_keeps_its_file_and_gives_batches_again(monkeypatch, tmp_path):
    monkeypatch.setattr("cudafilters._player.FINISH_TIMEOUT", 0.1)
    file = tmp_path / "frames.raw"
    pipeline = Gst.parse_launch(
        f"""{camera()} ! tee name=t ! queue ! {TENSOR}  t. ! queue ! filesink location={file}
        t. ! queue max-size-buffers=20 ! appsink max-buffers=1"""
    )
    for _ in range(2):
        for number, _ in enumerate(cudafilters.batches(pipeline)):
            if number == 19:
                time.sleep(0.3)
                break
        assert number == 19 and file.stat().st_size > 0


def test_ctrl_c_while_a_stuck_stream_is_freed_costs_the_next_run_nothing(monkeypatch):
    @contextlib.contextmanager
    def interrupted(*arguments):
        with cudafilters._ending.flushing(*arguments):
            yield
            raise KeyboardInterrupt

    monkeypatch.setattr("cudafilters._player.FINISH_TIMEOUT", 0.1)
    monkeypatch.setattr("cudafilters._player.flushing", interrupted)
    pipeline = Gst.parse_launch(
        f"""{camera()} ! tee name=t ! queue ! {TENSOR}
        t. ! queue max-size-buffers=20 ! appsink max-buffers=1"""
    )
    for _ in range(2):
        batches = cudafilters.batches(pipeline)
        assert len(list(zip(range(20), batches))) == 20
        time.sleep(0.3)
        with contextlib.suppress(KeyboardInterrupt):  # On a busy machine it may not be stuck yet.
            batches.close()


def test_leaving_as_the_stream_ends_costs_the_next_run_nothing(monkeypatch):
    def end_late(source):
        time.sleep(0.3)
        cudafilters._ending.end_source(source)

    monkeypatch.setattr("cudafilters._player.end_source", end_late)
    pipeline = Gst.parse_launch(f"{camera(10)} ! {TENSOR}")
    for _ in cudafilters.batches(pipeline):
        break
    time.sleep(0.4)
    assert len(list(cudafilters.batches(pipeline))) == 10


def test_leaving_the_loop_finishes_the_file(movie):
    for i, _ in enumerate(cudafilters.batches(recording_tensors(movie))):
        if i == 4:
            break
    assert recorded_frames(movie) >= 5


def test_exiting_with_an_open_generator_finishes_the_file(movie):
    program = f"import cudafilters\nb = cudafilters.batches({recording_tensors(movie)!r})\nnext(b)"
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
    assert recorded_frames(movie) >= 1


@pytest.mark.parametrize("way", ["run", "batches"])
def test_ctrl_c_finishes_the_file(movie, way):
    live = f"{camera(properties='is-live=true')} ! {SPLIT} ! {recorder(movie)}"
    statement = {
        "run": f"cudafilters.run({live!r}, s=print)",
        "batches": f"for b in cudafilters.batches({recording_tensors(movie)!r}): print(b)",
    }[way]
    # A test that runs in the background inherits a SIGINT that is ignored.
    program = "import cudafilters, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-u", "-c", f"{program}\n{statement}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert all(process.stdout.readline().startswith(b"<Batch") for _ in range(3))
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            process.kill()
    assert recorded_frames(movie) >= 3


def test_an_analyzers_columns_are_arrays():
    messages = []
    cudafilters.run(
        "videotestsrc num-buffers=1 pattern=checkers-8 ! video/x-raw,format=RGB,width=24,height=8"
        " ! cudablobs name=blobs threshold=100 invert=true ! fakesink",
        blobs=messages.append,
    )
    (fields,) = (message.fields for message in messages)
    assert fields["total"] == 2 and fields["area"].tolist() == [64, 64]
    assert fields["center-x"].tolist() == [3.5, 19.5]


def test_an_empty_column_can_still_index():
    messages = []
    cudafilters.run(
        "videotestsrc num-buffers=1 pattern=black ! cudacorners name=corners ! fakesink",
        corners=messages.append,
    )
    (fields,) = (message.fields for message in messages)
    assert np.ones((2, 2))[fields["y"], fields["x"]].size == 0


def test_the_batches_of_cudahog_are_yielded():
    (batch,) = cudafilters.batches(f"{camera(1)} ! cudahog")
    assert batch.shape == (1, 5, 7, 36) and 0.2 < batch.numpy().max() <= 1


def test_a_pipeline_yields_all_its_batches_each_time():
    pipeline = Gst.parse_launch(f"{camera(50)} ! {TENSOR}")
    for _ in range(3):
        assert sum(time.sleep(0.002) is None for _ in cudafilters.batches(pipeline)) == 50


def test_a_callback_keeps_its_threads_state():
    state, counts = threading.local(), []

    def count(_):
        state.calls = getattr(state, "calls", 0) + 1
        counts.append(state.calls)

    for _ in range(2):
        cudafilters.run(f"{camera(3)} ! {SPLIT} ! fakesink", s=count)
    assert counts == [1, 2, 3, 4, 5, 6]


def test_the_stream_waits_for_a_slow_message_callback():
    pipeline = Gst.parse_launch(f"{camera(40)} ! cudablobs name=b ! fakesink name=sink")
    leads = []

    def slow(_):
        time.sleep(0.01)
        leads.append(
            pipeline.get_by_name("sink").get_property("stats").get_value("rendered") - len(leads)
        )

    cudafilters.run(pipeline, b=slow)
    assert len(leads) == 40 and max(leads) <= 6


def test_a_signal_as_the_run_begins_to_end_lets_no_bare_frame_out(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def wait(*_):
        assert has_run.wait(60)
        raise KeyboardInterrupt

    def model(_):
        examined.append(1)
        has_run.set()

    monkeypatch.setattr("cudafilters._player.Player.wait", wait)
    monkeypatch.setattr("cudafilters._player.Player.__exit__", interrupt)
    pipeline = Gst.parse_launch(f"{camera()} ! {SPLIT} ! fakesink name=sink signal-handoffs=true")
    has_run, examined, shown = threading.Event(), [], []
    pipeline.get_by_name("sink").connect("handoff", lambda *_: shown.append(1))
    with pytest.raises(KeyboardInterrupt):
        cudafilters.run(pipeline, s=model)
    assert pipeline.get_state(0)[1] == Gst.State.NULL and len(shown) <= len(examined)


@pytest.mark.parametrize("child", ["sys.exit()", "break", "continue"])
def test_a_child_that_is_forked_in_the_loop_ends(child):
    program = f"""if True:
        import cudafilters, os, sys
        count = 0
        for batch in cudafilters.batches("{camera(9)} ! {TENSOR} backend=cpu"):
            count += 1
            if count == 3:
                if os.fork() == 0:
                    {child}
                os.wait()
        print(count)"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, check=True, timeout=120
    )
    assert done.stdout.split()[-1] == b"9" and b"CRITICAL" not in done.stderr
    assert (b"a forked process" in done.stderr) == (child == "continue")


@pytest.mark.parametrize("leaves_at", [7, None])
def test_a_loop_may_feed_an_appsrc_of_its_pipeline(movie, monkeypatch, leaves_at):
    monkeypatch.setattr("cudafilters._entry.APPSRC_TIMEOUT", 0.2)
    pipeline = Gst.parse_launch(
        f"{camera(12)} ! {TENSOR}  appsrc name=out format=time ! {recorder(movie)}"
    )
    for count, batch in enumerate(cudafilters.batches(pipeline), 1):
        pipeline.get_by_name("out").emit("push-sample", batch.frames[0].sample)
        if count == leaves_at:
            break
    assert recorded_frames(movie) == (leaves_at or 12)


@pytest.mark.parametrize("kind", ["GRAY16_BE", "ARGB64"])
def test_a_png_of_16_bits_gives_a_batch(tmp_path, kind):
    needs("pngdec")
    values = np.array([[[258, 30000, 65535]] * 8] * 8, ">u2")
    values = values[..., [1]] if kind == "GRAY16_BE" else values
    header = struct.pack(">2I5B", 8, 8, 16, values.shape[2] - 1, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    (tmp_path / "a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in (b"IHDR" + header, b"IDAT" + rows, b"IEND")
        )
    )
    (batch,) = cudafilters.batches(
        f"filesrc location={tmp_path}/a.png ! queue ! decodebin ! {TENSOR} layout=nhwc "
        "alpha-mode=channel"
    )
    # Some versions of pngdec mix up the channels, alpha too, so those are as videoconvert reads them.
    wanted = read_video(tmp_path / "a.png") / 255 if kind == "ARGB64" else values / 65535
    assert np.abs(batch.numpy() - wanted).max() < 1 / 255 < wanted.max()


def test_cudainfer_gets_the_runtime_that_pip_has_installed(monkeypatch):
    model = pathlib.Path(os.environ.get("CUDAFILTERS_TEST_MODELS", ""), "finder.onnx")
    library = pathlib.Path(os.environ.get("CUDAFILTERS_ONNXRUNTIME", ""))
    if not model.exists() or library.name != "capi":
        pytest.skip("needs python3-onnx, and PyPI's ONNX Runtime in CUDAFILTERS_ONNXRUNTIME")
    monkeypatch.delenv("CUDAFILTERS_ONNXRUNTIME")
    # Another test may have imported another copy, which would rightly be preferred.
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.syspath_prepend(library.parents[1])
    pipeline = Gst.parse_launch(f"{camera(2)} ! cudainfer name=infer model={model} ! fakesink")
    cudafilters.run(pipeline)
    assert pathlib.Path(pipeline.get_by_name("infer").get_property("runtime")).parent == library
