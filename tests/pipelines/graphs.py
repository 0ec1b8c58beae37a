# SPDX-License-Identifier: LGPL-2.1-or-later
"""Small ONNX models. As a program, it writes those of the gst-check suites into a folder."""

import pathlib
import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

NAMES = {0: "person", 1: "car"}
CELL = 8


def type_number(dtype):
    return numpy_helper.from_array(np.zeros(1, dtype)).data_type


class Graph:
    """`graph.Add(a, b)` adds a node. Its inputs are names, or values for constants."""

    def __init__(self, shape, dtype=np.float32, name="images"):
        self.nodes, self.constants, self.inputs = [], [], []
        self.images = self.input(name, shape, dtype)

    def input(self, name, shape, dtype):
        kind = type_number(dtype)
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value):
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __getattr__(self, operator):
        def add(*inputs, **attributes):
            output = f"n{len(self.nodes)}"
            self.nodes.append(
                helper.make_node(operator, list(map(self.constant, inputs)), [output], **attributes)
            )
            return output

        return add

    def for_each_slot(self, value):
        slots = self.Slice(self.Shape(self.images), [0], [1])
        return self.Expand(value[None], self.Concat(slots, list(value.shape), axis=0))

    def save(self, path, outputs, **metadata):
        """`outputs` has a node's name, or a pair of that and its type, for each output."""
        declared = []
        for name, output in outputs.items():
            node, dtype = output if isinstance(output, tuple) else (output, np.float32)
            kind = type_number(dtype)
            self.nodes.append(helper.make_node("Cast", [node], [name], to=kind))
            declared.append(helper.make_tensor_value_info(name, kind, None))
        graph = helper.make_graph(self.nodes, "test", self.inputs, declared, self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
        onnx.save(model, str(path))
        return path


def ultralytics(task="detect", names=NAMES, size=64, **more):
    return {"author": "Ultralytics", "task": task, "names": names, "imgsz": [size, size], **more}


def constant(path, outputs, shape=("N", 3, 64, 64), **metadata):
    """It gives these arrays for each slot, whatever the pictures."""
    graph = Graph(shape)
    nodes = {name: (graph.for_each_slot(array), array.dtype) for name, array in outputs.items()}
    return graph.save(path, nodes, **metadata)


def finder(path, size=64, slots="N", dtype=np.float32, names=NAMES):
    """As Ultralytics exports a detector. Each red cell is of class 0, and each blue one of class 1."""
    graph, side = Graph((slots, 3, size, size), dtype), size // CELL
    pixels = graph.Cast(graph.images, to=onnx.TensorProto.FLOAT)
    weights = np.float32([[1, -1, -1], [-1, -1, 1]])[..., None, None] / CELL**2
    scores = graph.Conv(pixels, np.tile(weights, (CELL, CELL)), strides=[CELL, CELL])
    y, x = (np.mgrid[:side, :side].reshape(2, -1) + 0.5) * CELL
    boxes = graph.for_each_slot(np.float32([x, y, 0 * x + CELL, 0 * x + CELL]))
    output = graph.Concat(boxes, graph.Reshape(scores, [0, 2, -1]), axis=1)
    return graph.save(path, {"output0": (output, dtype)}, **ultralytics(names=names, size=size))


def classifier(path):
    """As Ultralytics exports one. It names the strongest channel."""
    graph = Graph(("N", 3, 32, 32))
    means = graph.ReduceMean(graph.images, axes=[2, 3], keepdims=0)
    shares = graph.Softmax(graph.Mul(means, np.float32(4)))
    names = dict(enumerate(["red", "green", "blue"]))
    return graph.save(path, {"output0": shares}, **ultralytics("classify", names, 32))


def masker(path):
    """Its mask is the red channel."""
    graph = Graph(("N", 3, 64, 64))
    return graph.save(path, {"mask": graph.Slice(graph.images, [0], [1], [1])})


def enlarger(path, shape=("N", 3, "H", "W")):
    graph = Graph(shape)
    twice = graph.Resize(graph.images, np.float32([]), np.float32([1, 1, 2, 2]), mode="nearest")
    return graph.save(path, {"picture": twice})


if __name__ == "__main__":
    folder = pathlib.Path(sys.argv[1])
    finder(folder / "finder.onnx")
    finder(folder / "wide-finder.onnx", size=128, slots=2)
    classifier(folder / "classifier.onnx")
    masker(folder / "masker.onnx")
    enlarger(folder / "enlarger.onnx")
