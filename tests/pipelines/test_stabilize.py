# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudastabilize on real footage, which is shaken by known amounts."""

import cv2
import numpy as np
import pytest
from footage import corner_paths, jitter, luma, play, psnr, shaken, to_nv12, walkers


def stabilized(gst, frames, properties=""):
    return luma(play(gst, to_nv12(frames), f"cudastabilize {properties}"))


@pytest.mark.parametrize(("lookahead", "most"), [(15, 0.2), (0, 1)])
def test_shake_is_taken_out(gst, lookahead, most):
    clean = walkers(100)
    paths = corner_paths(stabilized(gst, shaken(clean), f"lookahead={lookahead}"), clean)
    print(f"{jitter(paths):.3f} pixels")
    assert jitter(paths) < most


@pytest.mark.parametrize("lookahead", [0, 15])
def test_a_pan_stays(gst, lookahead):
    clean = walkers(70)
    frames = shaken(clean, (400, 300), pan=4)
    paths = corner_paths(stabilized(gst, frames, f"lookahead={lookahead}"), clean)
    print(f"{jitter(paths[30:], pan=4):.3f} pixels")
    assert jitter(paths[30:], pan=4) < 1
    shake = corner_paths(luma(to_nv12(frames[:30])), clean)
    assert np.abs(np.diff(paths, axis=0)).max() < np.abs(np.diff(shake, axis=0)).max()


def zoomed(gst, frame):
    return stabilized(gst, [frame])[0]


@pytest.mark.parametrize("kind", ["crowd", "bus"])
def test_a_still_camera_stays_still_among_moving_things(gst, kind):
    """Detailed things come in from the left, until they have most of the frame's corners."""
    frames = walkers(60)
    texture = cv2.resize(
        np.random.default_rng(1).integers(0, 256, (90, 120, 3), np.uint8), (768, 576)
    )
    y, x = np.mgrid[:576, :768]
    covers = (x % 200 < 140) & (y % 190 < 140) if kind == "crowd" else y > 140
    for i, frame in enumerate(frames[1:], 1):
        shown = covers[:, -11 * i :]
        frame[:, : 11 * i][shown] = texture[:, -11 * i :][shown]
    results = stabilized(gst, frames)
    for i in (30, 45, 59):
        assert psnr(results[i], zoomed(gst, frames[i])) > 35


@pytest.mark.parametrize("lookahead", [0, 5])
@pytest.mark.parametrize("change", ["cut", "flash", "flat"])
def test_a_change_gives_no_jump(gst, change, lookahead):
    frames = walkers(20)
    if change == "cut":
        frames[10:] = [frame[::-1, ::-1].copy() for frame in frames[10:]]
    else:
        frames[10] = cv2.add(frames[10], np.full_like(frames[10], 255 if change == "flat" else 90))
    results = stabilized(gst, frames, f"lookahead={lookahead}")
    for i in (9, 10, 11, 19):
        assert psnr(results[i], zoomed(gst, frames[i])) > 40


@pytest.mark.parametrize("change", ["flash", "flat"])
def test_a_shaking_camera_does_not_jump_at_a_flash(gst, change):
    clean = walkers(40)
    frames = shaken(clean)
    frames[25] = cv2.add(frames[25], np.full_like(frames[25], 255 if change == "flat" else 90))
    results = stabilized(gst, frames)
    before, after = corner_paths(results[[24, 26]], [clean[24], clean[26]])
    assert np.abs(after - before).max() < 2


def test_the_edges_never_show(gst):
    """The camera swings much further than the zoom leaves room for."""
    picture = walkers(1)[0]
    frames = [np.roll(picture, round(90 * np.sin(i / 3)), axis=1) // 2 for i in range(40)]
    for frame in frames:
        cv2.rectangle(frame, (0, 0), (767, 575), (255, 255, 255))
    assert (stabilized(gst, frames)[:, 3:-3, 3:-3] > 200).sum() == 0
