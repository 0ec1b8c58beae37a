# SPDX-License-Identifier: LGPL-2.1-or-later
"""The warps on real photos, against OpenCV's matrices and maps sampled in float64."""

import cv2
import numpy as np
import pytest
from launcher import assert_within, numbers, photo

BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
CAMERA = np.array([[410.5, 0, 301.2], [0, 405.1, 195.7], [0, 0, 1]])
COEFFICIENTS = np.array(
    [-0.28, 0.07, 1e-3, -2e-3, 0.01, 0.02, -0.01, 0.003, 1e-3, -2e-3, 3e-3, 1e-3, 0.02, -0.03]
)
SIZE = (600, 400)


def bilinear(picture, x, y, border="constant"):
    """OpenCV's border rule, without its rounding of positions."""
    margin = 700
    padded = cv2.copyMakeBorder(picture, *[margin] * 4, BORDERS[border]).astype(np.float64)
    x, y = (
        np.clip(np.nan_to_num(v.astype(np.float64), nan=-margin) + margin, 0, n - 2)
        for v, n in ((x, padded.shape[1]), (y, padded.shape[0]))
    )
    left, top = x.astype(int), y.astype(int)
    dx, dy = (x - left)[..., None], (y - top)[..., None]
    rows = [padded[top + i, left] * (1 - dx) + padded[top + i, left + 1] * dx for i in (0, 1)]
    return rows[0] * (1 - dy) + rows[1] * dy


def positions(matrix, size):
    x, y = np.meshgrid(np.arange(size[0]), np.arange(size[1]))
    u, v, w = np.tensordot(np.linalg.inv(matrix), [x, y, np.ones_like(x)], 1)
    return u / w, v / w, w


def test_affine_matrices_and_borders(gst):
    picture = photo("coffee")
    matrix = cv2.getRotationMatrix2D((299.5, 199.5), 25, 0.7)
    x, y, _ = positions(np.vstack([matrix, [0, 0, 1]]), SIZE)
    spellings = [
        f"matrix={numbers(matrix)}",
        "angle=25 scale-x=0.7 scale-y=0.7",
        f"inverse=true matrix={numbers(cv2.invertAffineTransform(matrix))}",
    ] * 2
    for border, got in zip(
        BORDERS,
        gst.each(
            picture, [f"cudawarpaffine border-mode={b} {s}" for b, s in zip(BORDERS, spellings)]
        ),
    ):
        assert_within(got, bilinear(picture, x, y, border), 1)


def test_perspective_points_are_opencvs(gst):
    picture = photo("coffee")
    corners = np.float32([[150, 60], [470, 85], [590, 390], [-20, 370]])
    matrix = cv2.getPerspectiveTransform(
        corners, np.float32([[0, 0], [499, 0], [499, 299], [0, 299]])
    )
    x, y, _ = positions(matrix, (500, 300))
    for got in gst.each(
        picture,
        [
            f"cudawarpperspective width=500 height=300 {p}"
            for p in (f"src-points={numbers(corners)}", f"matrix={numbers(matrix)}")
        ],
    ):
        assert_within(got, bilinear(picture, x, y), 1)


def test_no_ghost_beyond_the_horizon(gst):
    """A road whose horizon is in the picture, on a canvas that reaches behind the camera."""
    white = np.full((400, 600), 255, np.uint8)
    road, above = (
        np.float32([[280, 220], [320, 220], [500, 399], [100, 399]]),
        np.float32([[290, 0], [310, 0], [310, 100], [290, 100]]),
    )
    matrix = cv2.getPerspectiveTransform(road, above)
    _, _, w = positions(matrix, SIZE)
    behind = w * w[50, 300] <= 0
    assert cv2.warpPerspective(white, matrix, SIZE)[behind].any()
    ways = [
        f"matrix={numbers(matrix)}",
        f"matrix={numbers(-matrix)}",
        f"src-points={numbers(road)} dst-points={numbers(above)} border-mode=wrap",
    ]
    for got in gst.each(white, [f"cudawarpperspective {way}" for way in ways]):
        assert got[50, 300] == 255 and not got[behind].any()


def test_undistort_follows_opencvs_maps(gst):
    picture, counts = photo("coffee"), [4, 5, 8, 12, 14]
    new = np.array([[300, 0, 250], [0, 310, 140], [0, 0, 1.0]])
    camera = f"cudaundistort camera-matrix={numbers(CAMERA)}"
    *pinholes, moved, fisheye = gst.each(
        picture,
        [f"{camera} dist-coeffs={numbers(COEFFICIENTS[:n])}" for n in counts]
        + [
            f"{camera} dist-coeffs={numbers(COEFFICIENTS[:5])} new-camera-matrix={numbers(new)} width=500 height=300",
            f"{camera} dist-coeffs={numbers(COEFFICIENTS[:4])} model=fisheye zoom=0.5",
        ],
    )
    for count, got in zip(counts, pinholes):
        assert_within(
            got,
            bilinear(
                picture,
                *cv2.initUndistortRectifyMap(
                    CAMERA, COEFFICIENTS[:count], None, CAMERA, SIZE, cv2.CV_32FC1
                ),
            ),
            1,
        )
    assert_within(
        moved,
        bilinear(
            picture,
            *cv2.initUndistortRectifyMap(
                CAMERA, COEFFICIENTS[:5], None, new, (500, 300), cv2.CV_32FC1
            ),
        ),
        1,
    )
    wide = CAMERA @ np.diag([0.5, 0.5, 1])
    assert_within(
        fisheye,
        bilinear(
            picture,
            *cv2.fisheye.initUndistortRectifyMap(
                CAMERA, COEFFICIENTS[:4], np.eye(3), wide, SIZE, cv2.CV_32FC1
            ),
        ),
        1,
    )


def test_remap(gst):
    picture = photo("coffee")
    x, y = np.meshgrid(np.linspace(-30, 620, 333), np.linspace(420, -10, 201))
    x, y = np.float32(x + 15 * np.sin(y / 20)), np.float32(y + 15 * np.sin(x / 20))
    x[50:60, 50:60] = np.nan
    np.save(gst.folder / "x.npy", x)
    np.save(gst.folder / "y.npy", y)
    constant, reflected = gst.each(
        picture,
        [f"cudaremap map-x=x.npy map-y=y.npy border-mode={b}" for b in ("constant", "reflect")],
    )
    assert_within(constant, bilinear(picture, x, y), 1)
    assert_within(reflected, bilinear(picture, x, y, "reflect") * ~np.isnan(x)[..., None], 1)


def test_no_chroma_is_taken_from_across_a_maps_seam(gst):
    """The picture is grey, but for its middle. Each row of the map jumps over that."""
    planes = np.full((3 * 32 // 2, 64), 128, np.uint8)
    planes[32:].reshape(32, 32)[:, 8:24] = 240
    planes.tofile(gst.folder / "in.raw")
    y, x = np.mgrid[:32, :16]
    np.save(gst.folder / "map.npy", np.float32(np.dstack([(x + y // 4 + 52) % 64, y])))
    gst.launch(
        "filesrc location=in.raw ! rawvideoparse format=i420 width=64 height=32 ! "
        "cudaremap map-x=map.npy border-mode=replicate ! filesink location=out.raw"
    )
    assert set(np.fromfile(gst.folder / "out.raw", np.uint8)) == {128}


@pytest.mark.parametrize("method", ["bilinear", "catrom"])
def test_antialias_quiets_a_zone_plate(gst, method):
    size = 1200
    radius = np.hypot(*np.meshgrid(*[np.arange(size) - (size - 1) / 2] * 2))
    # Its frequency grows to half a cycle a pixel at the middle of each side.
    plate = np.rint(127.5 + 127.5 * np.cos(np.pi * radius**2 / size)).astype(np.uint8)
    shrink = np.vstack(
        [cv2.getRotationMatrix2D((599.5, 599.5), 20, 1 / 6) - [[0, 0, 500]] * 2, [0, 0, 1]]
    )
    tilted = np.array([[1, 0, 0], [0, 1, 0], [0, 2e-4, 0.98]]) @ shrink
    cases = [
        (element, matrix, antialias)
        for element, matrix in (("cudawarpaffine", shrink), ("cudawarpperspective", tilted))
        for antialias in (True, False)
    ]
    outputs = gst.each(
        plate,
        [
            f"{e} matrix={numbers(m)} width=200 height=200 method={method} antialias={a}"
            for e, m, a in cases
        ],
    )
    for (_, matrix, antialias), got in zip(cases, outputs):
        x, y, _ = positions(matrix, (200, 200))
        frequency = np.hypot(x - 599.5, y - 599.5) / size
        aliasing = np.sqrt(np.mean((got[(frequency > 1 / 6) & (frequency < 0.48)] - 127.5) ** 2))
        assert aliasing < 3 if antialias else aliasing > 30


@pytest.mark.parametrize("method", ["bilinear", "catrom"])
def test_antialias_averages_a_strong_reduction_in_every_border(gst, method):
    picture = np.random.default_rng(1).integers(0, 256, (240, 320), np.uint8)
    picture[0, 0] = 7
    shrink = f"cudawarpaffine scale-x=0.01 scale-y=0.01 antialias=true method={method}"
    outputs = gst.each(picture, [f"{shrink} border-mode={b}" for b in BORDERS])
    got = dict(zip(BORDERS, outputs))
    for border in ("reflect", "reflect101", "wrap"):
        assert_within(got[border], np.full(picture.shape, picture.mean()), 2)
    assert (got["replicate"][:100, :140] == 7).all()
    assert abs(got["replicate"][0, 160] - picture[0].mean()) < 15
    assert got["constant"].sum() == pytest.approx(picture.sum() / 100**2, rel=0.05)


def test_antialias_blurs_only_the_axis_that_shrinks(gst):
    rows = np.random.default_rng(2).integers(0, 65536, (240, 1), np.uint16)
    picture = np.repeat(rows, 320, 1)
    got = gst.one(picture, "cudawarpaffine scale-x=0.02 antialias=true border-mode=reflect")
    assert_within(got, picture, 0)


def test_antialias_keeps_flat_areas_flat_up_to_a_horizon(gst):
    picture = np.full((241, 323), 54321, np.uint16)
    warp = "cudawarpperspective inverse=true matrix='1 0.2 0, 0 1 0, 0 -0.00414 1' antialias=true"
    modes = [(m, b) for m in ("bilinear", "catrom") for b in BORDERS if b != "constant"]
    for got in gst.each(picture, [f"{warp} method={m} border-mode={b}" for m, b in modes]):
        assert_within(got, picture, 0)


@pytest.mark.parametrize(
    "model, coefficients",
    [
        ("pinhole", [-0.3, 0, 0, 0]),
        ("pinhole", [-0.5, 0.09, 0, 0]),  # unfolds again further out
        ("pinhole", [-0.3, 0, 0.03, -0.04]),
        ("pinhole", [-0.4, 0.072, 0.01, 0.01]),  # folds in some directions only
        ("pinhole", [-0.1, 0, 0, 0, 0, 0.4, 0, 0, 0.05, 0.01, -0.03, 0]),
        ("pinhole", [0, 0, 0, 0, 0, -0.8, 0, 0]),  # a pole
        ("fisheye", [-0.5, 0, 0, 0]),
    ],
)
def test_no_ghost_beyond_a_fold(gst, model, coefficients):
    camera = np.array([[100, 0, 80], [0, 100, 60], [0, 0, 1.0]])
    x, y = np.meshgrid(np.arange(160) - 80, np.arange(120) - 60)
    # OpenCV's map, four times as fine, tells where the picture is mirrored.
    fine = np.array([[160, 0, 324], [0, 160, 244], [0, 0, 1.0]])
    make_maps = (cv2.fisheye if model == "fisheye" else cv2).initUndistortRectifyMap
    u, v = make_maps(camera, np.float64(coefficients), np.eye(3), fine, (648, 488), cv2.CV_32FC1)
    (u_y, u_x), (v_y, v_x) = np.gradient(u), np.gradient(v)
    mirrored = u_x * v_y < u_y * v_x
    folded = np.zeros(x.shape, np.uint8)
    for part in np.linspace(0, 4, 400):
        folded |= mirrored[np.rint(244 + y * part).astype(int), np.rint(324 + x * part).astype(int)]

    got = gst.one(
        np.full(x.shape, 255, np.uint8),
        f"cudaundistort camera-matrix={numbers(camera)} dist-coeffs={numbers(coefficients)} "
        f"model={model} zoom=0.4 border-mode=replicate",
    )
    near = np.ones((3, 3), np.uint8)
    beyond, inside = cv2.erode(folded, near) == 1, cv2.dilate(folded, near) == 0
    assert beyond.any() and not got[beyond].any()
    assert (got[inside] == 255).all()
