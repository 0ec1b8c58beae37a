# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where a batch's slots came from, and boxes on their way back to the frames."""

import gc

import cudafilters
import numpy as np
import pytest
from support import Gst, Region, camera, regions

pytestmark = pytest.mark.usefixtures("plugin")

# Two unlike streams, which a slot shows at a half and at a quarter of their size.
TWO_STREAMS = f"""
    {camera(1, 128, 64)} ! t.sink_0  {camera(1, 128, 256)} ! t.sink_3
    cudatensor name=t width=64 height=64
"""
BOX = (24, 20, 40, 28)
IN_FRAMES = [(48, 8, 32, 16), (32, 80, 64, 32)]


def regions_after(callback, properties=""):
    """Of the two streams' frames."""
    pipeline = Gst.parse_launch(f"""
        {TWO_STREAMS} {properties} ! cudatensorsplit name=s class-names=cat,dog
        s.src_0 ! queue ! fakesink name=0 signal-handoffs=true
        s.src_3 ! queue ! fakesink name=1 signal-handoffs=true
    """)
    found = {}
    for name in "01":
        pipeline.get_by_name(name).connect(
            "handoff", lambda sink, buffer, _: found.update({sink.name: regions(buffer)})
        )
    cudafilters.run(pipeline, s=callback)
    return found["0"], found["1"]


def test_slots_name_their_frames_and_rectangles():
    (batch,) = cudafilters.batches(TWO_STREAMS)
    assert repr(batch) == "<Batch of 2x3x64x64 float32>"
    assert [slot.frame for slot in batch.slots] == list(batch.frames)
    assert [(frame.stream, frame.running_time) for frame in batch.frames] == [(0, 0), (3, 0)]
    assert "height=(int)256" in batch.frames[1].sample.get_caps().to_string()
    assert [slot.source for slot in batch.slots] == [(0, 0, 128, 64), (0, 0, 128, 256)]
    assert [slot.content for slot in batch.slots] == [(0, 16, 64, 32), (16, 0, 32, 64)]
    assert {(slot.region_id, slot.label) for slot in batch.slots} == {(None, None)}


def test_to_frame_moves_the_edges_alone():
    (batch,) = cudafilters.batches(TWO_STREAMS)
    for slot, (x, y, width, height) in zip(batch.slots, IN_FRAMES, strict=True):
        assert slot.to_frame([(*BOX, 0.5)]).tolist() == [[x, y, x + width, y + height, 0.5]]


@pytest.mark.parametrize("direction", range(8))
def test_to_frame_turns_boxes_as_the_splitter_does(direction):
    properties = f"video-direction={direction}"
    found = regions_after(lambda batch: batch.add_boxes([[(20, 18, 28, 30, 1, 0)]] * 2), properties)
    (batch,) = cudafilters.batches(f"{TWO_STREAMS} {properties}")
    for slot, (region,) in zip(batch.slots, found, strict=True):
        x, y, width, height = region.rectangle
        assert slot.to_frame((20, 18, 28, 30)).tolist() == [x, y, x + width, y + height]


@pytest.mark.parametrize("kind", [list, np.array, lambda rows: np.array(rows, np.float16)])
def test_boxes_become_regions(kind):
    rows = kind([[(*BOX, 0.75, 1), (*BOX, 0.25, 1)], [(*BOX, 0.25, 1), (*BOX, 0.5, 0)]])
    found = regions_after(lambda batch: batch.add_boxes(rows, min_score=0.5))
    assert found == ([Region("dog", IN_FRAMES[0])], [Region("cat", IN_FRAMES[1])])


def test_slots_have_any_number_of_boxes_over_several_calls():
    def detect(batch):
        batch.add_boxes([[], [(*BOX, 1, 0)]])
        batch.add_boxes([np.empty((0, 6)), [(*BOX, 1, 1)]])

    assert regions_after(detect) == ([], [Region(name, IN_FRAMES[1]) for name in ("cat", "dog")])


def test_the_boxes_of_spare_slots_are_left_out(caplog):
    rows = np.tile([*BOX, 1, 0], (5, 1, 1))
    found = regions_after(lambda batch: batch.add_boxes(rows), "batch-size=5")
    assert found == tuple([Region("cat", rectangle)] for rectangle in IN_FRAMES)
    assert not caplog.text


def test_a_nan_is_warned_of_and_the_other_boxes_stay(caplog):
    rows = [[(*BOX, np.nan, 0)], [(*BOX, 1, 0)]]
    found = regions_after(lambda batch: batch.add_boxes(rows, min_score=0.5))
    assert found == ([], [Region("cat", IN_FRAMES[1])]) and "NaN" in caplog.text


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((3, 1, 6), "for 3 slots, but there are 2"),
        ((2, 1, 5), r"shape \(1, 5\)"),
        ((2, 6), r"shape \(6,\)"),
        ((2, 84, 100), r"shape \(84, 100\)"),
    ],
)
def test_rows_of_a_wrong_shape_are_refused(shape, cause):
    with pytest.raises(ValueError, match=cause):
        regions_after(lambda batch: batch.add_boxes(np.ones(shape)))


def test_boxes_that_come_too_late_are_refused():
    kept = list(cudafilters.batches(TWO_STREAMS))
    regions_after(kept.append)
    assert len(kept) == 2
    for batch in kept:
        with pytest.raises(RuntimeError, match="during a callback"):
            batch.add_boxes([[], []])


def test_a_second_model_gets_the_first_ones_boxes():
    """The first frame has no dog, and the second has more than fit into one tensor."""
    dogs, seen = iter([0, 3]), []

    def detect(batch):
        batch.add_boxes([[(0, 0, 8, 8, 1, 0), *[(16, 8, 48, 40, 1, 1)] * next(dogs)]])

    def classify(batch):
        (frame,) = batch.frames
        seen.append((frame.first_slot, frame.total_slots, [s.region_id for s in batch.slots]))
        assert {(slot.label, slot.source) for slot in batch.slots} == {("dog", (16, 8, 32, 32))}
        batch.add_boxes([[(0, 0, 4, 8, 1, 0)] for _ in batch.slots])

    description = f"""
        {camera(2)} ! cudatensor width=64 height=48 ! cudatensorsplit name=a class-names=cat,dog
        a.src_0 ! cudatensor source=regions labels=dog width=8 height=8 max-batch-size=2
        ! cudatensorsplit name=b class-names=head
        b.src_0 ! cudatensor
    """
    first, second = cudafilters.batches(description, a=detect, b=classify)
    assert seen == [(0, 3, [2, 3]), (2, 3, [4])]
    assert len(regions(first.frames[0].sample.get_buffer())) == 1
    heads = regions(second.frames[0].sample.get_buffer())[4:]
    assert heads == [Region("head", (16, 8, 16, 32), parent) for parent in (2, 3, 4)]


def test_a_buffer_from_elsewhere_is_no_batch():
    with pytest.raises(ValueError, match="not from cudatensor"):
        cudafilters.Batch(Gst.ElementFactory.make("cudatensor", None), Gst.Buffer.new())


def test_centres_and_sizes_are_edges_too():
    def detect(batch):
        batch.add_boxes([[(32, 24, 16, 8, 0.9, 1)]] * 2, format="cxcywh")

    assert [found[0].rectangle for found in regions_after(detect)] == IN_FRAMES


def test_nms_drops_overlaps_within_a_class():
    rows = [(25, 20, 41, 28, 0.5, 0), (*BOX, 0.75, 0), (*BOX, 0.25, 1), (24, 32, 40, 40, 0.125, 0)]
    found, _ = regions_after(lambda batch: batch.add_boxes([rows, []], nms=0.5))
    assert [(region.label, region.rectangle) for region in found] == [
        ("cat", IN_FRAMES[0]),
        ("dog", IN_FRAMES[0]),
        ("cat", (48, 32, 32, 16)),
    ]


def test_a_second_model_reads_tracks_and_sets_attributes():
    seen, slots = [], []

    def classify(batch):
        for slot in batch.slots:
            slot.set("colour", "blue")
            slot.set("colour", f"red {slot.label}", 0.5)
            with pytest.raises(ValueError, match="1024 bytes"):
                slot.set("colour", 2000 * "x")
        slots.extend(batch.slots)

    cudafilters.run(
        f"""
        {camera(3, 64, 64)} ! cudatensor width=64 height=64 ! cudatensorsplit name=a class-names=cat,dog
        a.src_0 ! cudatrack ! cudatensor source=regions width=8 height=8 ! cudatensorsplit name=b
        b.src_0 ! cudatensor width=8 height=8 ! cudatensorsplit name=c  c.src_0 ! fakesink
        """,
        a=lambda batch: batch.add_boxes([[(*BOX, 0.75, 1), (2, 2, 12, 12, 0.25, 0)]]),
        b=classify,
        c=lambda batch: seen.extend(batch.frames[0].regions),
    )
    assert [(r.label, r.score, r.track_id, r.attributes) for r in seen] == 3 * [
        ("dog", 0.75, 2, {"colour": ("red dog", 0.5)}),
        ("cat", 0.25, 1, {"colour": ("red cat", 0.5)}),
    ]
    assert seen[0].box == (24, 20, 16, 8) and seen[0].points.shape == (0, 3)
    with pytest.raises(RuntimeError, match="during a callback"):
        slots[0].set("colour", "late")


def test_a_frame_takes_boxes_in_its_own_pixels():
    def detect(batch):
        batch.frames[1].add_boxes(
            [(10, 6, 8, 4, 0.9, 1), (0, 0, 4, 4, 0.1, 0)], 0.5, format="cxcywh"
        )
        frames.extend(batch.frames)

    frames = []
    assert regions_after(detect) == ([], [Region("dog", (6, 4, 8, 4))])
    with pytest.raises(RuntimeError, match="during a callback"):
        frames[0].add_boxes([])


@pytest.mark.parametrize("seed", range(3))
def test_nms_takes_the_best_box_first_among_many(seed):
    """Whole numbers on the first frame's grid, so that each box can be told by its region."""
    random = np.random.default_rng(seed)
    corners = random.integers(0, 16, (700, 2)) + (0, 16)
    boxes = np.c_[corners, corners + random.integers(4, 16, (700, 2))]
    rows = np.c_[boxes, random.permutation(700) / 700, random.integers(0, 2, 700)]

    def overlap(a, b):
        shared = (np.minimum(a[2:4], b[2:4]) - np.maximum(a[:2], b[:2])).clip(0).prod()
        return shared / ((a[2:4] - a[:2]).prod() + (b[2:4] - b[:2]).prod() - shared)

    kept = []
    for row in rows[np.argsort(-rows[:, 4])]:
        if all(row[5] != other[5] or overlap(row, other) <= 0.25 for other in kept):
            kept.append(row)
    found, _ = regions_after(lambda batch: batch.add_boxes([rows, rows[:9]], nms=0.25))
    assert found == [
        Region(("cat", "dog")[int(kind)], (2 * x, 2 * (y - 16), 2 * (right - x), 2 * (bottom - y)))
        for x, y, right, bottom, _, kind in kept
    ]


def test_a_kept_frame_outlives_its_batch():
    frame = next(iter(cudafilters.batches(TWO_STREAMS))).frames[1]
    gc.collect()
    assert frame.sample.get_buffer().get_size() == 128 * 256 * 3 // 2
