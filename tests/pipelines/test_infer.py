# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudainfer on small graphs, in the shape of each export that it knows."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from launcher import assert_within, needs_runtime, photo

graphs = pytest.importorskip("graphs")
RED, BLUE = (255, 0, 0), (0, 0, 255)
PLAIN = "mean=0 std=1"


@pytest.fixture(autouse=True)
def runtime():
    needs_runtime()


def scene(*patches, size=(128, 128)):
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    for color, x, y, side in patches:
        picture[y : y + side, x : x + side] = color
    return picture


def found(gst, filters, picture=None):
    """The first frame's JSON."""
    source = gst.source(scene() if picture is None else picture)
    log = gst.launch(f"{source} ! {filters} ! cudajsonenc empty=true ! filesink location=out.jsonl")
    assert log.count("WARNING") == log.count("the model runs on the CPU"), log
    return json.loads((gst.folder / "out.jsonl").read_text().splitlines()[0])


def boxes(gst, properties, picture=None):
    regions = found(gst, f"cudainfer model=m.onnx {properties}", picture)["regions"]
    return [(r["label"], *r["box"], round(r["score"], 3)) for r in regions]


def refusal(gst, properties, **environment):
    """The message. The source must not have started."""
    line = f"videotestsrc num-buffers=1 ! identity silent=false ! cudainfer {properties} ! fakesink"
    log = gst.launch(line, "-v", succeeds=False, **environment)
    assert "identity0: last-message" not in log and "GstCufInfer:cudainfer0: " in log
    return log


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("slots", ["N", 1, 3])
def test_raw_ultralytics_finds_what_is_there(gst, dtype, slots):
    graphs.finder(gst.folder / "m.onnx", slots=slots, dtype=dtype)
    picture = scene((RED, 16, 32, 16), (BLUE, 96, 0, 16), size=(128, 64))
    assert boxes(gst, "", picture) == [("car", 96, 0, 16, 16, 1), ("person", 16, 32, 16, 16, 1)]


def test_the_runtime_starts_no_telemetry(gst):
    """Its uploader first stores an identifier in the user's cache. It spares what looks like CI,
    so little of this environment is passed on."""
    graphs.finder(gst.folder / "m.onnx")
    home = gst.folder / "home"
    unset = {name: None for name in os.environ if not re.match("GST_|CUDA|(LD_.*)?PATH$", name)}
    line = "videotestsrc num-buffers=1 ! cudainfer model=m.onnx ! fakesink"
    home.mkdir()
    gst.launch(line, **unset | {"HOME": str(home)})
    assert not list(home.rglob("*onnxruntime*"))


def test_classes_count_and_score_choose(gst):
    graphs.finder(gst.folder / "m.onnx")
    picture = scene((RED, 0, 0, 16), ((153, 0, 0), 32, 0, 16), ((0, 0, 204), 64, 0, 16))
    scores = {
        "": [1, 0.8, 0.6],
        "classes=Person": [1, 0.6],
        "classes=car max-count=1": [0.8],
        "min-score=0.7": [1, 0.8],
        "class-names=a,b classes=b": [0.8],
    }
    for properties, wanted in scores.items():
        assert [box[-1] for box in boxes(gst, properties, picture)] == wanted


def test_overlapping_boxes_of_a_class_are_suppressed(gst):
    anchors = np.float32(
        [[20, 20, 20, 20, 0.9, 0], [21, 20, 20, 20, 0.8, 0], [21, 20, 20, 20, 0, 0.7]]
    )
    graphs.constant(gst.folder / "m.onnx", {"output0": anchors.T}, **graphs.ultralytics())
    assert [box[-1] for box in boxes(gst, "")] == [0.9, 0.7]
    assert len(boxes(gst, "nms-threshold=0.95")) == 3


ROWS = np.float32([[8, 16, 24, 48, 0.9, 1], [8, 16, 24, 47, 0.8, 1], [0, 0, 0, 0, 0, 0]])
WANTED = [("car", 16, 32, 32, 64, 0.9), ("car", 16, 32, 32, 62, 0.8)]
SHARES = np.hstack([ROWS[:, :2] + ROWS[:, 2:4], 2 * (ROWS[:, 2:4] - ROWS[:, :2])]) / 128
LOGITS = np.log(np.float32([[1e-6, 9], [1e-6, 4], [1e-6, 1e-6]]))


@pytest.mark.parametrize("metadata", [{}, {"head": "Detect", "end2end": True}])
def test_ultralytics_without_suppression(gst, metadata):
    graphs.constant(gst.folder / "m.onnx", {"output0": ROWS}, **graphs.ultralytics(**metadata))
    assert boxes(gst, "") == WANTED


def test_ultralytics_rt_detr(gst):
    rows = np.hstack([SHARES, ROWS[:, 4:]])
    metadata = graphs.ultralytics(head="RTDETRDecoder")
    graphs.constant(gst.folder / "m.onnx", {"output0": rows}, **metadata)
    assert boxes(gst, "") == WANTED


def test_rt_detr_and_d_fine(gst):
    graph = graphs.Graph(("N", 3, 48, 64))
    sizes = graph.Cast(graph.input("orig_target_sizes", ("N", 2), np.int64), to=1)
    corners = graph.Unsqueeze(graph.Concat(sizes, sizes, axis=1), [1])
    outputs = {
        "labels": (graph.for_each_slot(ROWS[:, 5]), np.int64),
        "boxes": graph.Mul(ROWS[:, :4] / 64, corners),
        "scores": graph.for_each_slot(ROWS[:, 4]),
    }
    graph.save(gst.folder / "m.onnx", outputs)
    assert boxes(gst, "") == boxes(gst, "classes=1") == [("1", *box[1:]) for box in WANTED]
    assert boxes(gst, "class-names=person,car") == WANTED


def test_rf_detr(gst):
    contract = {
        "task": "detect",
        "input_shape": [1, 3, 64, 64],
        "means": [0.485, 0.456, 0.406],
        "stds": [0.229, 0.224, 0.225],
        "class_names": ["car"],
        "class_id_to_name": {"1": "car"},
    }
    outputs = {"dets": SHARES, "labels": LOGITS}
    graphs.constant(gst.folder / "m.onnx", outputs, rfdetr_inference=json.dumps(contract))
    assert boxes(gst, "") == WANTED


def write_configs(folder, steps, labels=graphs.NAMES):
    (folder / "config.json").write_text(json.dumps({"id2label": labels}))
    (folder / "preprocessor_config.json").write_text(json.dumps(steps))


@pytest.mark.parametrize("has_background", [False, True])
def test_hugging_face_detectors(gst, has_background):
    logits = np.pad(LOGITS, ((0, 0), (0, int(has_background))))
    (gst.folder / "onnx").mkdir()
    outputs = {"logits": logits, "pred_boxes": SHARES}
    graphs.constant(gst.folder / "onnx/m.onnx", outputs, ("N", "C", "H", "W"))
    write_configs(gst.folder, {"size": {"height": 64, "width": 64}, "do_normalize": False})
    assert boxes(gst, "model=onnx/m.onnx") == WANTED


@pytest.mark.parametrize(
    ("steps", "properties"),
    [
        ({"size": 32, "image_mean": [0.5] * 3, "image_std": [0.25] * 3}, "mean=0.5 std=0.25"),
        (
            {"size": {"height": 16, "width": 32}, "image_mean": 9, "do_normalize": False},
            "height=16",
        ),
        (
            {"size": 32, "do_rescale": False, "do_flip_channel_order": True},
            "std=0.00392156863 channels=bgr",
        ),
        ({"size": 32, "crop_pct": 0.8, "resample": 3}, "fit=crop margin=-0.1 method=catrom"),
        (
            {"size": {"shortest_edge": 40}, "do_center_crop": True, "crop_size": 32},
            "fit=crop margin=-0.1",
        ),
        ({"size": {"shortest_edge": 20, "longest_edge": 32}}, "height=20"),
    ],
)
def test_hugging_face_pictures_are_prepared_as_their_file_says(gst, steps, properties):
    graph = graphs.Graph(("N", 3, "H", "W"), name="pixel_values")
    graph.save(gst.folder / "m.onnx", {"pooler_output": graph.Flatten(graph.images)})
    write_configs(gst.folder, steps)
    picture = photo()[:300]
    tensor = f"cudatensor width=32 height=32 fit=stretch {properties}"
    gst.launch(f"{gst.source(picture)} ! {tensor} ! filesink location=tensor.raw")
    embedding = found(gst, "cudainfer model=m.onnx", picture)["embedding"]
    np.testing.assert_allclose(
        embedding, np.fromfile(gst.folder / "tensor.raw", np.float32), 1e-5, 1e-6
    )


def test_yunet(gst):
    outputs = {
        f"{name}_{stride}": np.zeros(((64 // stride) ** 2, fields), np.float32)
        for name, fields in {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}.items()
        for stride in (8, 16, 32)
    }
    cell = 2 * 4 + 1
    outputs["cls_16"][cell], outputs["obj_16"][cell] = 0.81, 0.64
    outputs["bbox_16"][cell] = 0.5, 0.25, np.log(2), 0
    outputs["kps_16"][cell] = np.arange(10) / 8
    graphs.constant(gst.folder / "m.onnx", outputs)
    (face,) = found(gst, "cudainfer model=m.onnx")["regions"]
    assert (face["label"], face["box"], face["score"]) == (
        "face",
        [16, 56, 64, 32],
        pytest.approx(0.72),
    )
    np.testing.assert_allclose(
        face["points"], [[32 + 8 * i, 68 + 8 * i, 1] for i in range(5)], 1e-5
    )


@pytest.mark.parametrize(
    ("turn", "point"), [("identity", [20, 60]), ("90r", [60, 108]), ("horiz", [108, 60])]
)
def test_points_go_back_to_the_stored_frame(gst, turn, point):
    anchors = np.float32([[16, 32, 20, 20, 0.9, 10, 30, 0.5], [0] * 8]).T
    metadata = graphs.ultralytics("pose", {0: "person"}, kpt_shape=[1, 3])
    graphs.constant(gst.folder / "m.onnx", {"output0": anchors}, **metadata)
    (person,) = found(gst, f"cudainfer model=m.onnx video-direction={turn}")["regions"]
    np.testing.assert_allclose(person["points"], [[*point, 0.5]], 1e-5)


def test_second_models_describe_regions(gst):
    graphs.finder(gst.folder / "m.onnx")
    graphs.classifier(gst.folder / "colors.onnx")
    graph = graphs.Graph(("N", 8, 8, 3), np.uint8)
    means = graph.ReduceMean(graph.Cast(graph.images, to=1), axes=[1, 2], keepdims=0)
    graph.save(gst.folder / "means.onnx", {"means": means})
    chain = (
        "cudainfer model=m.onnx ! cudainfer name=color model=colors.onnx source=regions ! "
        "cudainfer model=means.onnx task=embed source=regions labels=car"
    )
    person, car = found(gst, chain, scene((RED, 16, 0, 16), (BLUE, 64, 64, 16)))["regions"]
    score = pytest.approx(np.exp(4) / (np.exp(4) + 2), 1e-5)
    assert person["attributes"] == [{"name": "color", "text": "red", "score": score}]
    assert car["attributes"] == [{"name": "color", "text": "blue", "score": score}]
    assert car["embedding"] == list(BLUE) and "embedding" not in person


def test_logits_become_scores(gst):
    graphs.constant(gst.folder / "m.onnx", {"y": np.log(np.float32([1, 3]))})
    frame = found(gst, f"cudainfer name=kind model=m.onnx task=classify {PLAIN} class-names=a,b")
    assert frame["attributes"] == [{"name": "kind", "text": "b", "score": pytest.approx(0.75)}]


def test_tiles_find_what_is_too_small_for_the_frame_and_find_it_once(gst):
    graphs.finder(gst.folder / "m.onnx")
    picture = scene((RED, 8, 8, 8), (BLUE, 88, 88, 8), size=(192, 192))
    assert boxes(gst, "", picture) == []
    assert boxes(gst, "tiles=5x5 overlap=0.5 max-batch-size=4", picture) == [
        ("person", 8, 8, 8, 8, 1),
        ("car", 88, 88, 8, 8, 1),
    ]


def test_pieces_that_tiles_have_cut_off_join_the_whole(gst):
    """The model gives the box around all that is red, and is surest of small pieces."""
    graph = graphs.Graph(("N", 3, 64, 64))
    red = graph.Cast(graph.Greater(graph.Gather(graph.images, 0, axis=1), np.float32(0.5)), to=1)
    lines = [graph.ReduceMax(red, axes=[axis], keepdims=0) for axis in (1, 2)]
    steps = np.arange(1, 65, dtype=np.float32)
    ends = [graph.ReduceMax(graph.Mul(line, steps), axes=[1]) for line in lines]
    starts = [graph.Sub(end, graph.ReduceSum(line, [1])) for end, line in zip(ends, lines)]
    score = graph.Sub(np.float32(1), graph.ReduceMean(lines[0], axes=[1]))
    row = graph.Concat(*starts, *ends, score, graph.Sub(score, score), axis=1)
    graph.save(gst.folder / "m.onnx", {"rows": graph.Unsqueeze(row, [1])})
    picture = scene((RED, 56, 40, 48))
    regions = boxes(gst, f"task=detect {PLAIN} tiles=2x2 overlap=0", picture)
    assert [box[:5] for box in regions] == [("0", 56, 40, 48, 48)]


@pytest.mark.parametrize("turn", ["identity", "90r"])
def test_a_mask_becomes_alpha(gst, turn):
    graphs.masker(gst.folder / "m.onnx")
    picture = photo()[100:148, 200:264]
    infer = f"cudainfer model=m.onnx task=mask {PLAIN} video-direction={turn}"
    masked = gst.one(picture, f"{infer} ! video/x-raw,format=RGBA")
    assert_within(masked, picture[..., [0, 1, 2, 0]], 0)


@pytest.mark.parametrize(
    "properties", [PLAIN, "mean=0.4,0.5,0.6 std=0.2 channels=bgr video-direction=90l"]
)
def test_an_image_replaces_the_picture(gst, properties):
    graphs.enlarger(gst.folder / "m.onnx")
    picture = photo()[100:148, 200:264]
    infer = f"cudainfer model=m.onnx task=image width=64 height=64 {properties}"
    enlarged = gst.one(picture, f"{infer} ! video/x-raw,format=RGB")
    assert_within(enlarged, picture.repeat(2, 0).repeat(2, 1), 0)


@pytest.mark.parametrize("task", ["mask", "image"])
def test_a_drawn_frame_takes_the_format_that_downstream_wants(gst, task):
    graphs.masker(gst.folder / "m.onnx")
    gst.launch(
        f"videotestsrc num-buffers=1 ! video/x-raw,format=YUY2 ! cudainfer model=m.onnx task={task} {PLAIN} ! "
        "video/x-raw,format=NV12 ! fakesink"
    )


@pytest.mark.parametrize(
    "element", ["cudatrack", "cudazones lines=0,0.5,1,0.5", "cudainfer model=m.onnx source=regions"]
)
def test_a_label_that_the_detector_lacks_gets_a_warning(gst, element):
    graphs.finder(gst.folder / "m.onnx")
    line = f"videotestsrc num-buffers=3 ! cudainfer model=m.onnx ! cudatrack ! {element} labels=%s ! fakesink"
    assert gst.launch(line % "face").count("The last gives: person, car") == 1
    log = gst.launch(line % "car")
    assert log.count("WARNING") == log.count("the model runs on the CPU"), log


def test_regions_follow_an_image(gst):
    graphs.finder(gst.folder / "m.onnx")
    graphs.enlarger(gst.folder / "twice.onnx", ("N", 3, 128, 128))
    chain = f"cudainfer model=m.onnx ! cudainfer model=twice.onnx task=image {PLAIN}"
    frame = found(gst, chain, scene((RED, 16, 32, 16)))
    assert (frame["width"], frame["regions"][0]["box"]) == (256, [32, 64, 32, 32])


def redacted(gst, filters, picture, **options):
    line = f"{gst.source(picture)} ! {filters} ! filesink location=out.raw"
    log = gst.launch(line, **options)
    return log, np.fromfile(gst.folder / "out.raw", np.uint8)


def test_cudaredact_trusts_only_a_whole_answer(gst):
    graphs.finder(gst.folder / "m.onnx")
    graphs.classifier(gst.folder / "colors.onnx")
    graphs.constant(
        gst.folder / "nan.onnx",
        {"output0": np.full((6, 9), np.nan, np.float32)},
        **graphs.ultralytics(),
    )
    picture = scene((RED, 0, 0, 16), (RED, 32, 0, 16), (BLUE, 240, 64, 16), size=(256, 128))
    hide = "cudaredact method=fill labels=person"
    chain = f"cudainfer model=m.onnx min-score=0.1 ! cudainfer model=colors.onnx ! {hide}"
    assert np.array_equal(redacted(gst, chain, picture)[1], (picture * [0, 0, 1]).ravel())
    causes = {
        "min-score=0.1 max-count=1": "examined by cudainfer0: the model found more than max-count",
        "classes=car": "The names are: car.",
        "model=colors.onnx": "the model of cudainfer0 is no detector",
        "model=nan.onnx": "the model gave a bad row",
    }
    for properties, cause in causes.items():
        chain = f"cudainfer model=m.onnx {properties} ! {hide}"
        log, shown = redacted(gst, chain, picture, succeeds=False)
        assert cause in log and shown.size == 0


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "m.onnx: No such file"),
        (lambda whole: b"", "it is empty"),
        (lambda whole: whole[: len(whole) // 2], "export or download it again"),
        (lambda whole: b"PK\3\4" + whole, "export the model as ONNX"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (lambda whole: b"\n\n<!DOCTYPE html>", "download the raw file"),
    ],
)
def test_a_bad_file_is_refused(gst, contents, cause):
    if contents:
        whole = graphs.finder(gst.folder / "whole.onnx").read_bytes()
        (gst.folder / "m.onnx").write_bytes(contents(whole))
    assert cause in refusal(gst, "model=m.onnx")


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ("", "model is not set"),
        ("model=m.onnx width=32", "width does not fit its input, images ?x3x64x64"),
        ("model=m.onnx type=float16", "type does not fit"),
        ("model=m.onnx classes=persn", "Its names are: person, car"),
        ("model=m.onnx class-names=a,b,c", "it has 2 classes, but 3 class names"),
        ("model=m.onnx task=embed", "task=embed reads slots x numbers"),
        ("model=m.onnx task=mask interval=2", "leave source and interval unset"),
        ("model=m.onnx tiles=9x9", "bad tiles"),
        ("model=m.onnx provider-options=fast", "name=value"),
        ("model=m.onnx provider=cuda provider-options=no_such=1", "onnxruntime-gpu"),
        ("model=m.onnx runtime=/nowhere", "bad runtime: /nowhere"),
        ("model=m.onnx runtime=libm.so.6", "it is not ONNX Runtime"),
        ("model=plain.onnx", "Set these properties: mean std task"),
        (f"model=plain.onnx task=detect {PLAIN}", "it gives y 1x5x7, but task=detect reads"),
        ("model=twice.onnx task=image mean=0", "Set these properties: width height std"),
        ("model=text.onnx", "no batch of pictures"),
    ],
)
def test_what_cannot_work_is_refused(gst, properties, cause):
    graphs.finder(gst.folder / "m.onnx")
    graphs.enlarger(gst.folder / "twice.onnx")
    graphs.constant(gst.folder / "plain.onnx", {"y": np.zeros((5, 7), np.float32)})
    graphs.constant(gst.folder / "text.onnx", {"y": np.zeros(5, np.float32)}, ("N", 77))
    assert cause in refusal(gst, properties)


def test_an_old_runtime_is_refused(gst):
    graphs.finder(gst.folder / "m.onnx")
    source = """
        static void *api (unsigned version) { return 0; }
        static const char *version (void) { return "1.16.3"; }
        void *OrtGetApiBase (void) { static void *base[] = { api, version }; return base; }
    """
    library = gst.folder / "libonnxruntime.so.1.16.3"
    subprocess.run(
        ["cc", "-xc", "-shared", "-fPIC", "-o", library, "-"], input=source, text=True, check=True
    )
    assert "1.16.3 is too old" in refusal(
        gst, "model=m.onnx", CUDAFILTERS_ONNXRUNTIME=str(gst.folder)
    )
