# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudadenoise on real footage, with noise that is known."""

import cv2
import numpy as np
import pytest
from footage import handheld, luma, noisy, play, psnr, to_nv12, walkers
from launcher import photo


def street(count):
    return to_nv12([frame[120:408, 200:584] for frame in walkers(count)])


def phone(count):
    return to_nv12(handheld(count))


@pytest.mark.parametrize(("clip", "least"), [(street, 36.5), (phone, 38)])
def test_noise_is_measured_and_taken_out(gst, clip, least):
    clean = clip(40)
    result = play(gst, noisy(clean, 10), "cudadenoise")
    print(f"{psnr(luma(result), luma(clean)):.2f} dB")
    assert psnr(luma(result), luma(clean)) >= least
    assert psnr(result[:, 288:], clean[:, 288:]) >= least


@pytest.mark.parametrize("clip", [street, phone])
def test_clean_footage_stays(gst, clip):
    clean = clip(40)
    result = play(gst, clean, "cudadenoise")
    print(f"{psnr(luma(result), luma(clean)):.2f} dB")
    assert min(psnr(a, b) for a, b in zip(luma(result), luma(clean))) > 45


@pytest.mark.parametrize("sigma", [3, 20])
def test_measuring_is_as_good_as_being_told(gst, sigma):
    clean = street(20)
    measured, told = (
        psnr(play(gst, noisy(clean, sigma), f"cudadenoise sigma={given}"), clean)
        for given in (0, sigma)
    )
    assert measured > told - 0.5


def test_coarse_noise_is_found_too(gst):
    clean = street(30)
    grain = np.random.default_rng(0).normal(0, 22, clean.shape)
    frames = np.uint8(
        (clean + [cv2.GaussianBlur(each, (0, 0), 0.8) for each in grain]).round().clip(0, 255)
    )
    assert (
        psnr(luma(play(gst, frames, "cudadenoise")), luma(clean))
        > psnr(luma(frames), luma(clean)) + 2
    )


@pytest.mark.parametrize("name", ["grass", "gravel", "coffee"])
def test_a_clean_pan_keeps_its_texture(gst, name):
    picture = cv2.cvtColor(
        cv2.resize(photo(name, grey=True), None, fx=1.5, fy=1.5), cv2.COLOR_GRAY2BGR
    )
    clean = to_nv12([picture[200:440, 3 * i : 3 * i + 320] for i in range(30)])
    assert psnr(luma(play(gst, clean, "cudadenoise")), luma(clean)) > 45


def cut(frames):
    return frames[:, ::-1, ::-1].copy()


def flash(frames):
    return np.concatenate([(frames[:1] * 1.0 + 40).clip(0, 255).astype(np.uint8), frames[1:]])


def pan(frames):
    return np.array([np.roll(frame, 6 * i, axis=1) for i, frame in enumerate(frames, 1)])


@pytest.mark.parametrize("change", [cut, flash, pan])
def test_a_change_leaves_no_ghost(gst, change):
    """Each frame is as good as one that has no past."""
    clean = street(20)
    clean[15:] = change(clean[15:])
    frames = noisy(clean, 10)
    result = play(gst, frames, "cudadenoise")
    for i in range(15, 20):
        afresh = play(gst, frames[i : i + 1], "cudadenoise")
        assert psnr(result[i], clean[i]) > psnr(afresh[0], clean[i]) - 0.3


@pytest.mark.parametrize("contrast", [15, 100])
def test_moving_things_leave_no_trails(gst, contrast):
    clean = np.full((20, 360, 320), 100, np.uint8)
    for i, frame in enumerate(clean):
        for x, y in np.ndindex(5, 4):
            cv2.circle(frame, ((64 * x + 12 * i) % 320, 30 + 60 * y), 14, 100 + contrast, -1)
    result = play(gst, noisy(clean, 10), "cudadenoise")
    has_left = clean[-2] > clean[-1]
    assert abs(result[-1][has_left].mean() - 100) < 2.5


def test_a_flat_frame_stays_flat(gst):
    frames = np.repeat(np.uint8([16, 16, 128, 129, 235]), 96 * 64).reshape(5, 96, 64)
    assert (play(gst, frames, "cudadenoise") == frames).all()
