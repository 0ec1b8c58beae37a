# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calibration files and maps, as users have them."""

import io

import cv2
import numpy as np
import pytest
from launcher import assert_within, numbers, photo
from test_geometry import CAMERA, COEFFICIENTS, SIZE, bilinear

RECTIFICATION = cv2.Rodrigues(np.array([0.01, -0.03, 0.02]))[0]
PROJECTION = np.array([[380, 0, 290, -45], [0, 380, 201, 0], [0, 0, 1, 0]])


def opencv_file(**values):
    storage = cv2.FileStorage(".yaml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, value in values.items():
        storage.write(key, value)
    return storage.releaseAndGetString()


def ros_file(model="plumb_bob", count=5):
    matrices = {
        "camera_matrix": CAMERA,
        "distortion_coefficients": COEFFICIENTS[None, :count],
        "rectification_matrix": RECTIFICATION,
        "projection_matrix": PROJECTION,
    }
    text = f"image_width: 600\nimage_height: 400\ncamera_name: narrow_stereo/left\ndistortion_model: {model}\n"
    return text + "".join(
        f"{key}:\n  rows: {m.shape[0]}\n  cols: {m.shape[1]}\n  data: {m.ravel().tolist()}\n"
        for key, m in matrices.items()
    )


CLEAN = opencv_file(
    image_width=600,
    image_height=400,
    camera_matrix=CAMERA,
    distortion_coefficients=COEFFICIENTS[:5, None],
)


def undistort_by(gst, picture, texts):
    for i, text in enumerate(texts):
        (gst.folder / f"{i}.yaml").write_bytes(text.encode())
    return gst.each(
        picture, [f"cudaundistort calibration-file={i}.yaml" for i in range(len(texts))]
    )


def test_opencv_files_give_the_clean_result(gst):
    picture, row = photo("coffee"), COEFFICIENTS[None, :5]
    texts = [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("---\n", "").replace("camera_matrix:", "# Größe: 8×6\ncamera_matrix:")
        + "\n\n# end",
        opencv_file(
            calibration_time="Thu Jan  1 10:00:00",
            cameraMatrix=CAMERA,
            distCoeffs=row,
            R=np.ones((3, 3)),
            image_points=np.ones((20, 54, 2), np.float32),
        ),
        opencv_file(K=CAMERA, D=row, fisheye_model=0),
        opencv_file(note="the lab's C:\\'s", K=CAMERA, D=row, width=9, height=6),
        CLEAN + "...\n---\nrms: 0.3\nwidth: 9\ndistortion_model: plumb_bob\n",
        f"%YAML 1.2\n---\npath: 'C:\\lens\\'\nK: {CAMERA.tolist()}\nD: {row.tolist()}\n",
        f"mtx: {CAMERA.tolist()}\ndist: {row.tolist()}\nimage_size: [600, 400]\n",
        "dist_coeff:\n"
        + "".join(f"- {value!r}\n" for value in row[0].tolist())
        + f"Camera Matrix: {CAMERA.ravel().tolist()}",
    ]
    wanted = gst.one(
        picture, f"cudaundistort camera-matrix={numbers(CAMERA)} dist-coeffs={numbers(row)}"
    )
    for got in undistort_by(gst, picture, texts):
        np.testing.assert_array_equal(got, wanted)


def test_ros_files_are_rectified_and_projected(gst):
    picture = photo("coffee")
    echoed = (
        f'header:\n  seq: 1\nheight: 400\nwidth: 600\ndistortion_model: "plumb_bob"\nD: {COEFFICIENTS[:5].tolist()}\n'
        + "".join(
            f"{key}: {m.ravel().tolist()}\n"
            for key, m in (("K", CAMERA), ("R", RECTIFICATION), ("P", PROJECTION))
        )
        + "---\n"
    )
    makers = [(cv2, 5), (cv2, 5), (cv2, 8), (cv2.fisheye, 4)]
    outputs = undistort_by(
        gst,
        picture,
        [ros_file(), echoed, ros_file("rational_polynomial", 8), ros_file("equidistant", 4)],
    )
    for (module, count), got in zip(makers, outputs):
        maps = module.initUndistortRectifyMap(
            CAMERA,
            COEFFICIENTS[:count],
            RECTIFICATION,
            np.float64(PROJECTION[:, :3]),
            SIZE,
            cv2.CV_32FC1,
        )
        assert_within(got, bilinear(picture, *maps), 1)


def test_a_calibration_is_rescaled(gst):
    picture = cv2.resize(photo("coffee"), (300, 200))
    camera = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) @ CAMERA
    maps = cv2.initUndistortRectifyMap(
        camera, COEFFICIENTS[:5], None, camera, (300, 200), cv2.CV_32FC1
    )
    lens = opencv_file(K=CAMERA, D=COEFFICIENTS[:5])
    texts = [CLEAN, lens + "cameraResolution: [600, 400]\n", lens + "width: 600\nheight: 400\n"]
    for got in undistort_by(gst, picture, texts):
        assert_within(got, bilinear(picture, *maps), 1)


BAD_CALIBRATIONS = {
    "truncated or not YAML": CLEAN[:-20],
    "no distortion_coefficients": CLEAN[: CLEAN.index("distortion")],
    "no projection_matrix": ros_file()[: ros_file().index("projection")],
    "no rectification_matrix": ros_file()[: ros_file().index("rectification")],
    "no camera_matrix": "",
    "in base64": "K: {rows: 3, cols: 3, data: !!binary MWQg}\n",
    "camera_matrix and camera_matrix differ": CLEAN + "...\n---\ncamera_matrix: [1]\n",
    "9 numbers for 4 rows": CLEAN.replace("rows: 3", "rows: 4"),
    "ambiguous: camera_matrix and K differ": CLEAN + "K: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n",
    "a second document": ros_file() + "---\n" + ros_file(),
    "another shape": CLEAN.replace("400", "600"),
    "transposed": opencv_file(K=CAMERA.T.copy(), D=np.zeros(5)),
    "has 6 numbers": opencv_file(K=CAMERA, D=np.zeros(6)),
    "is not a number": opencv_file(K=CAMERA, D=np.full(5, np.nan)),
    "double_sphere": ros_file("double_sphere"),
    "XML": '<?xml version="1.0"?>\n<opencv_storage/>\n',
    "nested more than 32": "a: " + "[" * 100000,
    "the limit is 4194304": CLEAN + "#" * (4 << 20),
}


def assert_refused(gst, element, name, cause):
    log = gst.launch(
        f"videotestsrc num-buffers=1 ! video/x-raw,width=600,height=400 ! {element} ! fakesink",
        succeeds=False,
    )
    first_error = next(line for line in log.splitlines() if line.startswith("ERROR"))
    assert name in first_error and cause in first_error


@pytest.mark.parametrize("cause", BAD_CALIBRATIONS)
def test_a_bad_calibration_names_the_file_and_the_cause(gst, cause):
    (gst.folder / "lens.yaml").write_text(BAD_CALIBRATIONS[cause])
    assert_refused(gst, "cudaundistort calibration-file=lens.yaml", "lens.yaml", cause)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


MAP = np.random.default_rng(1).uniform(-5, 400, (31, 45, 2)).astype(np.float32)


def test_maps_give_the_clean_result(gst):
    picture = photo("coffee")
    kinds = [
        (order, kind, version)
        for order in "CF"
        for kind, version in (("<f4", (1, 0)), ("<f8", (2, 0)), (">f4", (3, 0)), (">f8", (1, 0)))
    ]
    filters = []
    for i, (order, kind, version) in enumerate(kinds):
        for name, array in (("both", MAP), ("x", MAP[..., 0]), ("y", MAP[..., 1])):
            (gst.folder / f"{name}{i}.npy").write_bytes(
                npy(np.array(array, kind, order=order), version)
            )
        filters += [f"cudaremap map-x=both{i}.npy", f"cudaremap map-x=x{i}.npy map-y=y{i}.npy"]
    clean, *others = gst.each(picture, filters)
    assert_within(clean, bilinear(picture, MAP[..., 0], MAP[..., 1]), 1)
    for got in others:
        np.testing.assert_array_equal(got, clean)


BAD_MAPS = {
    "truncated: its shape takes": npy(MAP)[:-1],
    "truncated within its header": npy(MAP)[:40],
    "too long": npy(MAP) * 2,
    "not an .npy file": b"1 2 3\n4 5 6\n",
    ".npz archive": b"PK\x03\x04" + bytes(40),
    "'<i2', not float32": npy(MAP.astype(np.int16)),
    "its shape is (2, 45, 31)": npy(MAP.T.copy()),
    "from 1 to 16384": npy(MAP).replace(b"(31, 45, 2), }      ", b"(99999, 99999, 2), }"),
    "the limit is 65536": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "needs a map-y": npy(MAP[..., 0]),
}


@pytest.mark.parametrize("cause", BAD_MAPS)
def test_a_bad_map_names_the_file_and_the_cause(gst, cause):
    (gst.folder / "map.npy").write_bytes(BAD_MAPS[cause])
    assert_refused(gst, "cudaremap map-x=map.npy", "map.npy", cause)


def test_maps_of_two_sizes_are_refused(gst):
    np.save(gst.folder / "x.npy", MAP[..., 0])
    np.save(gst.folder / "y.npy", MAP[1:, :, 1])
    assert_refused(gst, "cudaremap map-x=x.npy map-y=y.npy", "y.npy", "45x30")
