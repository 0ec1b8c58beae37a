# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real video as NumPy arrays, what is done to it, and its way through gst-launch-1.0."""

import cv2
import numpy as np
import pytest
from launcher import photo, sample, walking_people
from PIL import Image


def read_clip(path, count):
    """In BGR."""
    capture = cv2.VideoCapture(str(path))
    frames = [capture.read()[1] for _ in range(count)]
    if frames[-1] is None:
        pytest.skip(f"needs an OpenCV that decodes {path.name}")
    return frames


def walkers(count):
    """768×576, from a camera that stands still."""
    return read_clip(walking_people(), count)


def handheld(count):
    """512×288."""
    frames = read_clip(sample("movie1/VID_20191220_170832.mp4"), count)
    return [cv2.resize(frame, (512, 288), interpolation=cv2.INTER_AREA) for frame in frames]


def to_nv12(frames):
    """From BGR, to BT.601."""
    planar = np.array([cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420) for frame in frames])
    chroma = planar[:, planar.shape[1] * 2 // 3 :]
    chroma[:] = chroma.reshape(len(planar), 2, -1).transpose(0, 2, 1).reshape(chroma.shape).copy()
    return planar


def from_nv12(frames):
    return np.array([cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12) for frame in frames])


def luma(frames):
    return frames[:, : frames.shape[1] * 2 // 3]


def nv12_source(gst, frames, name="in.nv12", rate=30):
    _, rows, width = frames.shape
    frames.tofile(gst.folder / name)
    return (
        f"filesrc location={name} blocksize={frames[0].size} ! rawvideoparse format=nv12 "
        f"width={width} height={rows * 2 // 3} framerate={rate}/1 colorimetry=bt601"
    )


def play(gst, frames, description, rate=30):
    """NV12 frames through elements that keep their size."""
    source = nv12_source(gst, frames, rate=rate)
    log = gst.launch(f"{source} ! {description} ! filesink location=out.nv12")
    assert "WARNING" not in log
    return np.fromfile(gst.folder / "out.nv12", np.uint8).reshape(frames.shape)


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(np.float32) - b) ** 2), 1e-9))


def noisy(frames, sigma):
    noise = np.random.default_rng(0).standard_normal(frames.shape, np.float32) * sigma
    return np.rint(frames + noise).clip(0, 255).astype(np.uint8)


def shaken(frames, size=(640, 480), pan=0.0):
    """By 4 pixels and 0.4 degrees at random, and with a pan of so many pixels a frame."""
    random = np.random.default_rng(1)
    height, width = frames[0].shape[:2]
    results = []
    for i, frame in enumerate(frames):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 0.4), 1)
        matrix[:, 2] += random.normal(0, 4, 2) - np.subtract((width, height), size) / 2
        matrix[0, 2] -= pan * (i - len(frames) / 2)
        results.append(
            cv2.warpAffine(
                frame, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
            )
        )
    return results


def corner_paths(outputs, unshaken):
    """Where each grey output's corners lie in its unshaken frame, by OpenCV's registration."""
    sift, matcher = cv2.SIFT_create(400), cv2.BFMatcher(crossCheck=True)
    height, width = outputs[0].shape
    corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]])
    paths = []
    for output, frame in zip(outputs, unshaken):
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        (ours, our_looks), (theirs, their_looks) = (
            sift.detectAndCompute(each, None) for each in (output, grey)
        )
        pairs = np.float32(
            [
                (ours[m.queryIdx].pt, theirs[m.trainIdx].pt)
                for m in matcher.match(our_looks, their_looks)
            ]
        )
        rough = cv2.estimateAffinePartial2D(*pairs.transpose(1, 0, 2).copy())[0].astype(np.float32)
        until = (cv2.TERM_CRITERIA_COUNT, 4, 0)
        fine = cv2.findTransformECC(output, grey, rough, cv2.MOTION_AFFINE, until, None, 3)[1]
        paths.append(corners @ fine.T)
    return np.array(paths)


def jitter(paths, pan=0.0):
    """How far a corner moves from frame to frame, on average, besides the pan."""
    return np.linalg.norm(np.diff(paths, axis=0) - (pan, 0), axis=2).mean()


def logo():
    """RGBA, white with a red ring, on transparent black."""
    picture = np.zeros((240, 360, 4), np.uint8)
    cv2.circle(picture, (180, 120), 100, (220, 30, 30, 255), 24)
    cv2.putText(picture, "LIVE", (105, 145), cv2.FONT_HERSHEY_DUPLEX, 2.2, (255, 255, 255, 255), 8)
    return np.array(Image.fromarray(picture).resize((120, 80), Image.BOX))


def before_a_screen(screen):
    """A face in an oval, in BGR, on a screen with a shadow and noise. Also the oval."""
    y, x = np.mgrid[:288, :512]
    inside = np.hypot((x - 256) / 90, (y - 150) / 120) < 1
    lit = np.array(screen) * np.linspace(1.1, 0.5, 512)[None, :, None] * np.ones((288, 1, 1))
    face = cv2.resize(photo()[20:250, 110:340], (288, 288))[..., ::-1]
    person = cv2.copyMakeBorder(face, 0, 0, 112, 112, cv2.BORDER_REFLECT)
    return noisy(np.where(inside[..., None], person, lit), 3), inside


def table(size):
    """A strong look, with red changing fastest."""
    blue, green, red = np.mgrid[:size, :size, :size].reshape(3, -1) / (size - 1)
    look = [
        red**1.5 + 0.2 * green * blue,
        np.sin(green * 1.6) - 0.1 * red,
        np.sqrt(blue * (0.5 + red / 2)),
    ]
    return "".join("{:.6f} {:.6f} {:.6f}\n".format(*entry) for entry in zip(*look))


def cube(size):
    return f"LUT_3D_SIZE {size}\n{table(size)}"
