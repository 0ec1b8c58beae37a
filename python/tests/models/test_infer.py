# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudainfer on real exports, against each model's own library on the same tensor."""

import json
import os
import shutil

import cudafilters
import numpy as np
import pytest
from hub import needs_model
from preparations import PROPERTIES
from support import Gst, photo, source

pytestmark = [
    pytest.mark.usefixtures("plugin"),
    pytest.mark.filterwarnings("ignore"),  # The exporters'.
]
torch = pytest.importorskip("torch")
pytest.importorskip("onnx")


def infer(folder, picture, properties):
    """The frame's JSON, and the tensor that the model saw."""
    pipeline = Gst.parse_launch(
        f"{source(folder / 'raw', [np.array(picture)])} ! cudainfer name=model {properties}"
        f" ! cudajsonenc empty=true ! filesink location={folder}/out.jsonl"
    )
    tensors = []

    def keep(pad, info):
        tensors.append(
            cudafilters.Batch(pad.get_parent_element(), info.get_buffer()).numpy().copy()
        )
        return Gst.PadProbeReturn.OK

    pad = pipeline.get_by_name("model").get_by_name("tensor").get_static_pad("src")
    pad.add_probe(Gst.PadProbeType.BUFFER, keep)
    cudafilters.run(pipeline)
    return json.loads((folder / "out.jsonl").read_text()), torch.from_numpy(tensors[0])


def edges_of(region):
    return np.cumsum(np.reshape(region["box"], (2, 2)), 0).ravel()


def pair_boxes(regions, edges, scores, labels, size):
    """Finds a region of its own for each of their boxes. Ours are cut, and rounded outwards."""
    left, pairs = list(regions), []
    for i, box in enumerate(np.clip(np.asarray(edges), 0, size * 2)):
        if (box[2:] - box[:2]).min() > 1 / 32:
            like = [
                region
                for region in left
                if region["label"] == labels[i]
                and abs(region["score"] - scores[i]) < 2e-3
                and np.abs(edges_of(region) - box).max() < 1.05
            ]
            assert like, (box, scores[i], labels[i])
            left.remove(like[0])
            pairs.append((like[0], i))
    assert len(pairs) > 1
    return pairs


def export(model, size, path, outputs, name, files):
    hub = pytest.importorskip("huggingface_hub")
    axes = {"pixel_values": {0: "slots", 2: "height", 3: "width"}}
    torch.onnx.export(
        model,
        (torch.rand(1, 3, *size),),
        path,
        input_names=list(axes),
        output_names=outputs,
        dynamic_axes=axes,
        dynamo=False,
    )
    for file in files:
        shutil.copy(hub.hf_hub_download(name, file), path.parent)


def test_detr(tmp_path):
    transformers = pytest.importorskip("transformers")
    name, files = "facebook/detr-resnet-50", ("config.json", "preprocessor_config.json")
    needs_model(name)
    model = transformers.DetrForObjectDetection.from_pretrained(
        name, attn_implementation="eager"
    ).eval()
    export(model, (240, 320), tmp_path / "m.onnx", ["logits", "pred_boxes"], name, files)
    frame, tensor = infer(tmp_path, photo("coffee", (1333, 800)), f"model={tmp_path}/m.onnx")

    processor = transformers.AutoImageProcessor.from_pretrained(name)
    theirs = processor(photo("coffee", (1333, 800)), return_tensors="pt").pixel_values
    assert (theirs - tensor).abs().max() < 1e-4
    with torch.no_grad():
        (wanted,) = processor.post_process_object_detection(model(tensor), 0.25, [(800, 1333)])
    labels = [model.config.id2label[int(label)] for label in wanted["labels"]]
    assert {"cup", "spoon"} <= set(labels)
    pairs = pair_boxes(frame["regions"], wanted["boxes"], wanted["scores"], labels, [1333, 800])
    assert len(pairs) == len(frame["regions"])

    # In a frame of another shape, the cup is where the library finds it in that frame.
    square = photo("coffee", (400, 400))
    with torch.no_grad():
        outputs = model(**processor(square, return_tensors="pt"))
    (wanted,) = processor.post_process_object_detection(outputs, 0.9, [(400, 400)])
    cup = wanted["boxes"][wanted["labels"] == model.config.label2id["cup"]][0]
    regions = infer(tmp_path, square, f"model={tmp_path}/m.onnx classes=cup")[0]["regions"]
    assert np.abs(edges_of(regions[0]) - cup.numpy()).max() < 8


def test_resnet(tmp_path):
    timm = pytest.importorskip("timm")
    name = "timm/resnet18.a1_in1k"
    needs_model(name)
    model = timm.create_model(f"hf_hub:{name}", pretrained=True).eval()
    export(model, (224, 224), tmp_path / "m.onnx", ["scores"], name, ["config.json"])
    picture = photo("chelsea", (470, 470))
    frame, tensor = infer(tmp_path, picture, f"model={tmp_path}/m.onnx")

    frames = source(tmp_path / "raw", [np.array(picture)])
    (as_in_manual,) = cudafilters.batches(f"{frames} ! cudatensor {PROPERTIES[f'`{name}`']}")
    assert np.array_equal(as_in_manual.numpy(), tensor)
    with torch.no_grad():
        score, number = model(tensor)[0].softmax(0).max(0)
    assert frame["attributes"] == [
        {"name": "model", "text": str(int(number)), "score": pytest.approx(float(score), abs=2e-3)}
    ]


@pytest.fixture
def ultralytics(tmp_path, monkeypatch):
    """It then installs nothing, and reports to nobody."""
    for name, value in {"OFFLINE": "true", "AUTOINSTALL": "false", "CONFIG_DIR": tmp_path}.items():
        monkeypatch.setitem(os.environ, f"YOLO_{name}", str(value))
    monkeypatch.chdir(tmp_path)
    return pytest.importorskip("ultralytics")


def with_lively_weights(model, tensor):
    """Its batch norms learn this picture, without which all scores would be alike."""
    for module in model.model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    with torch.no_grad():
        model.model.train()(tensor)
        for name, values in model.model.named_parameters():
            if "cv3" in name and name.endswith(".2.bias") and values.numel() == len(model.names):
                values.fill_(-2)
            if "dec_score_head" in name and name.endswith(".bias"):
                values.fill_(-1)
    model.model.eval()
    return model


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("yolo11n", {}),
        ("yolo11n", {"nms": True}),
        ("yolo11n-pose", {"dynamic": True}),
        ("yolo11n-seg", {}),
        ("yolov10n", {}),
        ("rtdetr-resnet50", {}),
        ("yolo26n-pose", {}),
    ],
)
def test_ultralytics(tmp_path, ultralytics, name, options):
    torch.manual_seed(0)
    picture = photo("astronaut", (160, 160))
    pixels = torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None] / 255
    library = ultralytics.RTDETR if "rtdetr" in name else ultralytics.YOLO
    model = with_lively_weights(library(f"{name}.yaml"), pixels)
    path = model.export(format="onnx", imgsz=160, simplify=False, **options)
    frame, tensor = infer(tmp_path, picture, f"model={path}")

    assert (tensor - pixels).abs().max() < 1e-6
    (wanted,) = library(path).predict(tensor, imgsz=160, verbose=False)
    labels = [wanted.names[int(number)] for number in wanted.boxes.cls]
    pairs = pair_boxes(frame["regions"], wanted.boxes.xyxy, wanted.boxes.conf, labels, [160, 160])
    # Their segmenter also drops each box whose mask is empty.
    assert len(pairs) == len(frame["regions"]) or model.task == "segment"
    for region, i in pairs if model.task == "pose" else ():
        np.testing.assert_allclose(
            np.clip(region["points"], 0, 160), wanted.keypoints.data[i], atol=0.02
        )


def test_an_ultralytics_classifier(tmp_path, ultralytics):
    torch.manual_seed(0)
    path = ultralytics.YOLO("yolo11n-cls.yaml").export(format="onnx", imgsz=64, simplify=False)
    frame, tensor = infer(tmp_path, photo("astronaut", (96, 64)), f"model={path} min-score=0")
    (wanted,) = ultralytics.YOLO(path, task="classify").predict(tensor, imgsz=64, verbose=False)
    (attribute,) = frame["attributes"]
    assert attribute["text"] == wanted.names[wanted.probs.top1]
    assert attribute["score"] == pytest.approx(float(wanted.probs.top1conf), 1e-3)
