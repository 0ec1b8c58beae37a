# SPDX-License-Identifier: LGPL-2.1-or-later
"""Blobs against OpenCV, motion in real and in made-up footage, and the recipes of machine vision."""

import re

import cv2
import numpy as np
import pytest
from launcher import photo, walking_people
from test_docs import CAMERA, SIZE, recipe, run, scene, shown

CLIP_SIZE = (768, 576)


def components(mask, connectivity=8):
    _, labels, stats, centres = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask, connectivity, cv2.CV_32S, cv2.CCL_WU
    )
    return labels, stats[1:], centres[1:]


def logged_results(log):
    """Each frame's results, as a row for each: x, y, width, height, area and the centre."""
    frames = re.split(r"> found \d+ of \d+", log)[1:]
    return [
        np.array(
            re.findall(
                r"> x (\d+), y (\d+), width (\d+), height (\d+), area (\d+), center-x (\S+), center-y (\S+)",
                frame,
            ),
            float,
        ).reshape(-1, 7)
        for frame in frames
    ]


RESULTS = {"GST_DEBUG": "cudafilters-results:5", "GST_DEBUG_NO_COLOR": "1"}


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("name", ["astronaut", "gravel"])
def test_blobs_are_opencvs(gst, name, connectivity):
    labels, stats, centres = components(np.uint8(photo(name, grey=True) > 127), connectivity)
    element = f"cudablobs connectivity={connectivity} max-count=65535"

    assert np.array_equal(gst.one(photo(name), f"{element} output=labels"), labels)
    (rows,) = logged_results(
        gst.launch(f"{gst.source(photo(name))} ! {element} ! fakesink", **RESULTS)
    )
    assert np.array_equal(rows, np.hstack([stats, centres]))


def test_the_coins_are_counted_and_measured(gst):
    flat = cv2.morphologyEx(
        cv2.medianBlur(photo("coins"), 5), cv2.MORPH_TOPHAT, np.ones((63, 63), np.uint8)
    )
    mask = cv2.threshold(flat, 0, 255, cv2.THRESH_OTSU)[1]
    mask = cv2.morphologyEx(
        mask, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    )
    _, stats, centres = components(mask)

    log = run(gst, recipe("Counting parts"), **RESULTS)
    assert "total=(uint)24," in log
    assert np.array_equal(logged_results(log)[0], np.hstack([stats, centres])[stats[:, 4] >= 200])


def camera_of(gst, frames, rate=25):
    np.rint(np.clip(frames, 0, 255)).astype(np.uint8).tofile(gst.folder / "frames.raw")
    height, width = frames[0].shape
    parser = f"rawvideoparse format=gray8 width={width} height={height} framerate={rate}/1"
    return f"filesrc location=frames.raw ! {parser}"


def motion_in(gst, frames, rate=25):
    log = gst.launch(f"{camera_of(gst, frames, rate)} ! cudamotion ! fakesink", **RESULTS)
    found = logged_results(log)
    assert len(found) == len(frames)
    return found


def noisy(pictures, sigma=3):
    random = np.random.default_rng(0)
    return [p + sigma * random.standard_normal(p.shape, np.float32) for p in pictures]


def still():
    return cv2.resize(photo("camera"), CLIP_SIZE).astype(np.float32) * 0.7


@pytest.mark.parametrize(
    "light",
    [
        lambda picture, _: picture,
        lambda picture, frame: picture * (0.8 + frame / 200),
        lambda picture, frame: picture * (0.4 if frame < 20 else 1.3),
        lambda picture, frame: picture * (1.4 if frame < 20 else 1.4 * 1.15),
        lambda picture, frame: picture * (1.7 if frame < 20 else 1.3),
        lambda picture, frame: picture + np.interp(frame, [20, 25], [0, 70]),
        lambda picture, frame: picture * np.interp(frame, [20, 25], [0.8, 1.4]),
    ],
    ids=["noise", "slow change", "switched on", "exposure", "out of white", "haze", "rising"],
)
def test_noise_and_light_are_no_motion(gst, light):
    picture = still()
    assert not any(map(len, motion_in(gst, noisy(light(picture, frame) for frame in range(80)))))


def test_a_small_walker_is_found_in_the_noise(gst):
    frames = [still() for _ in range(30)]
    for i, frame in enumerate(frames[5:]):
        frame[60:100, 500 + 4 * i : 516 + 4 * i] -= 50
    for i, rows in enumerate(motion_in(gst, noisy(frames))[5:]):
        ((x, y, width, height),) = rows[:, :4]
        assert (
            abs(x - (500 + 4 * i)) <= 6 and abs(y - 60) <= 6 and width <= 28 and 40 <= height <= 52
        )


def test_heavy_noise_in_the_dark_is_no_motion(gst):
    assert not any(map(len, motion_in(gst, noisy([still() * 0.3 + 30] * 30, sigma=15))))


def covers(rows, x, y):
    return any(0 <= x - row[0] < row[2] and 0 <= y - row[1] < row[3] for row in rows)


@pytest.mark.parametrize("rate", [10, 60])
def test_a_slow_block_is_found_at_any_frame_rate(gst, rate):
    frames = np.full((4 * rate, 240, 640), 100, np.float32)
    for i, frame in enumerate(frames):
        frame[100:140, 100 + 10 * i // rate : 140 + 10 * i // rate] += 40
    assert all(map(len, motion_in(gst, noisy(frames), rate)[rate:]))


def test_someone_who_fills_most_of_the_frame_is_found(gst):
    for scene_behind in (still(), np.full_like(still(), 90)):
        frames = [scene_behind.copy() for _ in range(10)]
        for frame in frames[5:]:
            frame[:, : int(0.62 * CLIP_SIZE[0])] = 230
        assert all(covers(rows, 100, 100) for rows in motion_in(gst, noisy(frames))[5:])


def test_a_walker_is_found_in_the_dark_and_as_the_light_changes(gst):
    dark = [np.full_like(still(), 40) for _ in range(20)]
    lit = [still() * (1 if i < 10 else 1.3) for i in range(20)]
    for frames, level in ((dark, 22), (lit, 30)):
        for i, frame in enumerate(frames[5:]):
            frame[60:100, 500 + 4 * i : 516 + 4 * i] = level
        for i, rows in enumerate(motion_in(gst, noisy(frames))[5:]):
            # Its trail may count too.
            assert covers(rows, 508 + 4 * i, 80)
            assert all(x > 490 and x + w < 526 + 4 * i and h < 60 for x, _, w, h, *_ in rows)


@pytest.fixture(scope="module")
def walkers():
    clip = cv2.VideoCapture(str(walking_people()))
    return [cv2.cvtColor(clip.read()[1], cv2.COLOR_BGR2GRAY) for _ in range(200)]


def test_regions_follow_the_walking_people(gst, walkers):
    """People are what differs from the clip's median. The first ones leave a ghost for a while."""
    empty = np.median(walkers[::8], axis=0)
    people = covered = regions = on_people = 0
    for frame, rows in list(zip(walkers, motion_in(gst, walkers, 10), strict=True))[60::5]:
        mask = cv2.morphologyEx(
            np.uint8(np.abs(frame - empty) > 50), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
        )
        boxes = np.zeros_like(mask)
        for x, y, width, height in rows[:, :4].astype(int):
            boxes[y : y + height, x : x + width] = 1
            on_people += mask[y : y + height, x : x + width].any()
        regions += len(rows)
        people += mask.sum()
        covered += (mask & boxes).sum()
        assert boxes.mean() < 0.15
    assert covered > 0.9 * people and on_people > 0.7 * regions


def test_the_moving_parts_become_slots(gst, walkers):
    line = re.sub(CAMERA, camera_of(gst, walkers[:20]), recipe("A model for what moves"))
    regions = sum(map(len, logged_results(run(gst, line, **RESULTS))))
    slots = np.fromfile(gst.folder / "movers.raw", np.uint8).reshape(-1, 3, 128, 64)
    assert len(slots) == regions > 40


def test_a_dark_frame_and_a_flat_field_are_taken_out(gst):
    random = np.random.default_rng(0)
    light = cv2.cvtColor(scene(), cv2.COLOR_RGB2GRAY) / 255
    y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
    flat = np.uint16(36000 * (1 - 0.35 * (x**2 + y**2)) * random.uniform(0.9, 1.1, light.shape))
    dark = np.uint16(random.uniform(500, 3000, light.shape))
    cv2.imwrite(str(gst.folder / "dark.png"), dark)
    cv2.imwrite(str(gst.folder / "flat.png"), flat)

    raw = np.uint16(dark + 0.3 * light * flat)
    got = shown(gst, recipe("Dark frame and flat field"), raw)[..., 0]
    assert np.abs(got - 255 * (light - light.min()) / np.ptp(light)).max() <= 1
