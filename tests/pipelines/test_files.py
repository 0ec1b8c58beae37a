# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calibration files and maps, as users have them."""

import io
import json
import pickle
import resource

import cv2
import numpy as np
import pytest
from launcher import assert_within, numbers, photo
from test_geometry import CAMERA, COEFFICIENTS, SIZE, bilinear

RECTIFICATION = cv2.Rodrigues(np.array([0.01, -0.03, 0.02]))[0]
PROJECTION = np.array([[380, 0, 290, -45], [0, 380, 201, 0], [0, 0, 1, 0]])


def opencv_file(suffix=".yaml", **values):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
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


K, D, FISH = CAMERA, COEFFICIENTS[:5], COEFFICIENTS[:4]
K2, D2 = CAMERA + [[9, 0, -7], [0, 8, 5], [0, 0, 0]], COEFFICIENTS[:5] / 2
R, P = RECTIFICATION, np.float64(PROJECTION)
HALF = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
DOUBLED = np.linalg.inv(HALF) @ K


def shift(x, y):
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def json_file(**values):
    return json.dumps(values, default=np.ndarray.tolist, indent="\t")


def yaml_file(indent="", **values):
    return "".join(
        f"{indent}{key}:\n{yaml_file(indent + '  ', **value)}"
        if isinstance(value, dict)
        else f"{indent}{key}: {value.ravel().tolist() if isinstance(value, np.ndarray) else value}\n"
        for key, value in values.items()
    )


def pinhole_keys(matrix):
    return dict(zip(("fx", "fy", "cx", "cy"), matrix[(0, 1, 0, 1), (0, 1, 2, 2)].tolist()))


def named(coefficients):
    names = ("k1", "k2", "p1", "p2", "k3") if len(coefficients) == 5 else ("k1", "k2", "k3", "k4")
    return dict(zip(names, coefficients.tolist()))


def labelled(label, **values):
    return {f"{label}.{key}": value for key, value in values.items()}


def kalibr(matrix, coefficients, model, **more):
    return {
        "camera_model": "pinhole",
        "intrinsics": list(pinhole_keys(matrix).values()),
        "distortion_model": model,
        "distortion_coeffs": coefficients,
        "resolution": [600, 400],
        **more,
    }


def camera_info(move, width, height, roi=(0, 0, 0, 0), binning=(0, 0)):
    """As rostopic echo prints it. `move` takes the frame's pixels to the sensor's."""
    return (
        yaml_file(
            header={"seq": 7, "frame_id": "eye"},
            height=height,
            width=width,
            distortion_model="plumb_bob",
            D=D,
            K=move @ K,
            R=R,
            P=move @ P,
            binning_x=binning[0],
            binning_y=binning[1],
            roi=dict(zip(("x_offset", "y_offset", "width", "height"), roi), do_rectify=True),
        )
        + "---\n"
    )


def form(text, lens=(K, D), options="", warning=None):
    """`lens` is what OpenCV is given: K, D and maybe R and P. Four coefficients are a fisheye's."""
    return text, lens, options, warning


LENS = yaml_file(K=K, D=D)
STEREO = {"M1": K2, "D1": D2, "M2": K, "D2": D, "R": R.T.copy(), "T": np.ones(3)}
RECTIFIED = {**STEREO, "R1": R.T.copy(), "R2": R, "P1": P, "P2": P}
SIDES = json_file(mtx_left=K2, dist_coeffs_left=D2, right_camera_matrix=K, distCoeffsRight=D)
ABBREVIATED = json_file(
    rectL=R, projMatrixL=P, cameraMatrixL=K, distL=D, cameraMatrixR=K2, distR=D2, rectR=R.T, projR=P
)
CHAIN = yaml_file(cam0=kalibr(K, D, "radtan"), cam1=kalibr(K2, FISH, "equidistant"))
ORB_PAIR = "%YAML:1.0\n" + yaml_file(
    **labelled("Camera", type='"KannalaBrandt8"', width=1200, height=800),
    **labelled("Camera1", **pinhole_keys(K2), **named(FISH / 2)),
    **labelled("Camera2", **pinhole_keys(DOUBLED), **named(FISH)),
)
ORB_SIDES = opencv_file(
    LEFT_K=K, LEFT_D=D, LEFT_R=R, LEFT_P=P, RIGHT_K=K2, RIGHT_D=D2, RIGHT_R=R, RIGHT_P=P
).replace("T_", "T.").replace("data: [", "data:[") + yaml_file(
    **labelled("Camera", **pinhole_keys(P), **named(D * 0))
)
COLUMN = opencv_file(K=K, D=FISH[:, None])
VINS = "%YAML:1.0\n---\n" + yaml_file(
    model_type="KANNALA_BRANDT",
    camera_name="camera",
    image_width=600,
    image_height=400,
    projection_parameters=dict(
        zip(
            ("k2", "k3", "k4", "k5", "mu", "mv", "u0", "v0"),
            [*FISH.tolist(), *pinhole_keys(K).values()],
        )
    ),
)
ALIAS_BOMB = "a0: &a0 {width: 1}\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(25)
)

FORMS = {
    **{
        key: form(json_file(camera_matrix=K, dist_coeffs=FISH, **{key: "fisheye"}), (K, FISH))
        for key in ("calibration_model", "camera_model", "model")
    },
    "a fisheye flag": form(json_file(K=K, D=FISH[:, None], is_fisheye=True), (K, FISH)),
    "a column of four for a fisheye": form(COLUMN, (K, FISH), "model=fisheye"),
    "a column of four for a pinhole": form(COLUMN, (K, np.append(FISH, 0)), "model=pinhole"),
    "VINS's fisheye": form(VINS, (K, FISH)),
    "an empty second camera": form(
        yaml_file(cam0=kalibr(K, D, "radtan"), cam1={"intrinsics": [], "distortion_coeffs": []})
    ),
    "a second camera without values": form(
        yaml_file(cam0=kalibr(K, D, "radtan"), cam1={"intrinsics": "", "distortion_coeffs": ""})
    ),
    "a second camera of zeros": form(opencv_file(M1=K, D1=D, M2=K * 0, D2=D * 0)),
    "a second camera of empty matrices": form(
        opencv_file(M1=K, D1=D, M2=np.zeros((0, 0)), D2=np.zeros((0, 0)))
    ),
    "a model further out": form(json_file(model="fisheye", a={"K": K, "D": FISH}), (K, FISH)),
    "resolution": form(yaml_file(K=DOUBLED, D=D, resolution=[1200, 800])),
    "resolution as text": form(yaml_file(K=DOUBLED, D=D, resolution="1200x800")),
    "groups": form(
        json_file(
            intrinsics=pinhole_keys(DOUBLED),
            distortion={"type": "equidistant", "parameters": {"data": FISH}},
            resolution={"width": 1200, "height": 800},
        ),
        (K, FISH),
    ),
    "an empty roi": form(camera_info(np.eye(3), 600, 400), (K, D, R, P)),
    "roi": form(camera_info(shift(80, 60), 1200, 800, (80, 60, 600, 400)), (K, D, R, P)),
    "roi and binning": form(
        camera_info(shift(80, 60) @ np.linalg.inv(HALF), 1400, 1000, (80, 60, 1200, 800), (2, 2)),
        (K, D, R, P),
    ),
    "uneven binning": form(
        camera_info(shift(0.5, 0) @ np.diag([2, 1, 1]), 1200, 400, binning=(2, 1)), (K, D, R, P)
    ),
    "roi on whole frames": form(
        camera_info(np.eye(3), 600, 400, (8, 6, 300, 200)), (K, D, R, P), warning="roi is ignored"
    ),
    "R and P": form(yaml_file(K=K, D=D, R=R, P=P), (K, D, R, P)),
    "R alone": form(yaml_file(K=K, D=D, R=R)),
    "a pose": form(yaml_file(K=K, D=D, R=R, P=K @ R @ np.eye(3, 4)), warning="P is ignored"),
    "stereo": form(opencv_file(**STEREO), (K2, D2), "camera=1"),
    "stereo, rectified": form(opencv_file(**RECTIFIED), (K, D, R, P), "camera=2"),
    "stereo, in XML": form(opencv_file(".xml", **RECTIFIED), (K, D, R, P), "camera=2"),
    "the left side": form(SIDES, (K2, D2), "camera=1"),
    "the right side": form(SIDES, options="camera=2"),
    "a stray rectification": form(
        json_file(K_left=K, D_left=D, R1=R, P1=P), warning="P1 is ignored"
    ),
    "XML": form(
        opencv_file(
            ".xml",
            calibration_time="Thu <1> & so on",
            image_width=1200,
            image_height=800,
            board_width=9,
            fix_aspect_ratio=1.0,
            fisheye_model=1,
            camera_matrix=DOUBLED,
            distortion_coefficients=FISH,
            image_points=np.ones((20, 54, 2), np.float32),
        ).replace("<camera_matrix", "<!-- flags: +fix_skew -->\n<camera_matrix"),
        (K, FISH),
    ),
    "OpenCV's JSON": form(opencv_file(".json", K=K, D=D).replace("{", "{\n// a: [note\n", 1)),
    "Python's JSON": form("// lens\n" + json_file(K=K, D=D, note="\U0001f4f7")),
    "a bad width": form(LENS + "width: wide\nheight: 400\n", warning="width is ignored"),
    "no space after a colon": form(
        CLEAN.replace("data: ", "data:").replace("width: ", "width:")
        + "features:\n   - { x:167, lbp:[ 1 ] }\nnote: a, b:c\nurl: http://a:1\n"
    ),
    "a tight mapping": form(f"K: {{rows:3, cols:3, data:{K.ravel().tolist()}}}\nD:{D.tolist()}"),
    "Kalibr": form(CHAIN, options="camera=cam0"),
    "Kalibr's fisheye": form(CHAIN, (K2, FISH), "camera=cam1"),
    "beside a model that we lack": form(CHAIN.replace("equidistant", "fov"), options="camera=cam0"),
    "EuRoC": form(
        yaml_file(
            sensor_type="camera",
            T_BS={"cols": 4, "rows": 4, "data": np.eye(4)},
            **kalibr(K, D, "radial-tangential"),
        )
    ),
    "ORB-SLAM": form(yaml_file(**labelled("Camera", **pinhole_keys(K), **named(D), fps=30))),
    "ORB-SLAM's pair": form(ORB_PAIR, (K, FISH), "camera=2"),
    "a first without a number": form(
        ORB_PAIR.replace("Camera1", "Camera"), (HALF @ K2, FISH / 2), "camera=1"
    ),
    "ORB-SLAM's sides": form(ORB_SIDES, (K, D, R, P), "camera=left"),
    "deep": form(json_file(rig={"sensors": [{"imu": 1}, {"lens": {"K": K, "D": D}}]})),
    "a list": form(
        json_file(cameras=[{"name": "a", "K": K2, "D": D2}, {"name": "b", "K": K, "D": D}]),
        options="camera=b",
    ),
    "a merge": form(
        f"a: &a\n{yaml_file('  ', K=K, D=D2)}b:\n  <<: *a\n{yaml_file('  ', D=D)}",
        options="camera=b",
    ),
    "aliases without end": form(ALIAS_BOMB + "loop: &loop {again: *loop}\n" + LENS),
    "the top level first": form(LENS + yaml_file(K2=K2, D2=D2), warning="camera can pick: 2"),
    "ROS, not rectified": form(
        ros_file()[: ros_file().index("rectification")], warning="no rectification_matrix"
    ),
    "a new matrix": form(LENS + yaml_file(new_camera_matrix=K2), warning="new_camera_matrix is"),
    "xi": form(LENS + "xi: 1.2\n", warning="xi is not understood"),
    "an unknown model": form(LENS + "model: C920\n", warning="C920"),
    "a fisheye's glass": form(LENS + "lens_type: fisheye\n", warning="lens_type is ignored"),
    "a shape": form(LENS + "resolution: [400, 600]\n", warning="height first"),
    **{
        f"a block named {name}": form(json_file(**{name: {"a": {"K": K, "D": FISH}}}), (K, FISH))
        for name in ("fisheye", "leftFishEyeCam", "kannala_brandt")
    },
    "a model under an unknown key": form(
        json_file(K=K, D=FISH, lens="fisheye"), (K, np.append(FISH, 0)), warning="lens is not"
    ),
    "a model said twice": form(json_file(K=K, D=FISH, lens="fisheye", model="kb4"), (K, FISH)),
    "a key over a name": form(
        json_file(model="radtan", fisheye={"K": K, "D": FISH}), (K, np.append(FISH, 0))
    ),
    "a nearer name": form(
        json_file(fisheye_rig={"pinhole": {"K": K, "D": FISH}}),
        (K, np.append(FISH, 0)),
        warning="name fisheye_rig",
    ),
    "a name and five numbers": form(json_file(fisheye={"K": K, "D": D}), warning="name fisheye"),
    "a name and p1": form(json_file(fisheye={"K": K, **named(D)}), warning="name fisheye"),
    "another model's name": form(json_file(omni={"K": K, "D": D}), warning="name omni"),
    **{
        f"abbreviations, {side}": form(ABBREVIATED, lens, f"camera={side}")
        for side, lens in (("L", (K, D, R, P)), ("R", (K2, D2, R.T, P)))
    },
    "rect as a label": form(json_file(K_rect=K, D_rect=D)),
    "rect as a rectangle": form(json_file(K=K, D=D, rect=[0, 0, 9, 9], R=R, P=P), (K, D, R, P)),
    "an unknown projection": form(json_file(K=K, D=D, turn=R, view=P), warning="view is ignored"),
    "a pose of 3x4": form(json_file(K=K, D=D, pose=np.eye(3, 4))),
    "Gyroflow": form(
        json_file(
            calib_dimension={"w": 1200, "h": 800},
            output_dimension={"w": 1920, "h": 1080},
            fisheye_params={"RMS_error": 0.3, "camera_matrix": DOUBLED, "distortion_coeffs": FISH},
        ),
        (K, FISH),
    ),
    **{
        f"a size as {' and '.join(keys)}": form(json_file(lens={"K": DOUBLED, "D": D}, **keys))
        for keys in (
            {"size": [1200, 800], "board_size": [9, 6]},
            {"image": {"width": 1200, "height": 800}},
            {"dimensions": "1200x800"},
            {"shape": [800, 1200, 3]},
            {"img_shape": [1200, 800]},
            {"res": {"x": 1200, "y": 800}},
            {"res_x": 1200, "res_y": 800},
            {"height_px": 800, "rms": 1, "width_px": 1200},
        )
    },
    "a display's size": form(LENS + "display: {width: 1200, height: 800}\n"),
    "a size near the frame's": form(LENS + "size: [660, 440]\n", warning="660x440 (size) is"),
    "two sizes": form(
        yaml_file(K=DOUBLED, D=D, view_size=[1380, 920], size=[1200, 800]), warning="1200x800"
    ),
    **{
        f"no size, times {s}": form(
            yaml_file(K=K * [[s], [s], [1]], D=D), (K * [[s], [s], [1]], D), warning="no frame size"
        )
        for s in (0.5, 1.5, 3)
    },
    "properties over the file": form(
        ros_file(),
        (K, D, R.T, K2),
        f"rectification={numbers(R.T)} new-camera-matrix={numbers(K2)}",
    ),
    "the file over properties": form(
        LENS, options=f"camera-matrix={numbers(K2)}", warning="camera-matrix has no effect"
    ),
    "the file's model": form(ros_file(), (K, D, R, P), "model=fisheye", "fisheye has no effect"),
}


def run_once(gst, picture, element):
    """The element's output, of the picture's size, and its warnings."""
    log = gst.launch(f"{gst.source(picture)} ! {element} ! filesink location=out.raw")
    warnings = [line for line in log.splitlines() if line.startswith("WARNING")]
    return np.fromfile(gst.folder / "out.raw", np.uint8).reshape(picture.shape), warnings


def assert_undistorted(got, picture, matrix, coefficients, rotation=None, projection=None):
    maps = (cv2.fisheye if len(coefficients) == 4 else cv2).initUndistortRectifyMap(
        matrix,
        coefficients,
        np.eye(3) if rotation is None else rotation,
        matrix if projection is None else projection[:, :3].copy(),
        SIZE,
        cv2.CV_32FC1,
    )
    assert_within(got, bilinear(picture, *maps), 1)


@pytest.mark.parametrize("name", FORMS)
def test_a_form_gives_opencvs_maps(gst, name):
    text, lens, options, warning = FORMS[name]
    picture = photo("coffee")
    (gst.folder / "lens").write_text(text)
    got, warnings = run_once(gst, picture, f"cudaundistort calibration-file=lens {options}")
    assert_undistorted(got, picture, *lens)
    assert [warning in line for line in warnings] == [True] if warning else not warnings


@pytest.mark.parametrize("size", ["", "image_size: [600, 400]\n"], ids=["no size", "a size"])
def test_a_normalised_matrix_gets_a_warning(gst, size):
    (gst.folder / "lens").write_text(yaml_file(K=K / [[600], [400], [1]], D=D) + size)
    _, (warning,) = run_once(gst, photo("coffee"), "cudaundistort calibration-file=lens")
    assert "normalised" in warning


def test_stereo_rectify_goes_into_properties(gst):
    picture = photo("coffee")
    _, rotation, _, projection, *_ = cv2.stereoRectify(
        K2, D2, K, D, SIZE, R, np.array([[-0.1], [0], [0]])
    )
    got, warnings = run_once(
        gst,
        picture,
        f"cudaundistort camera-matrix={numbers(K)} dist-coeffs={numbers(D)} "
        f"rectification={numbers(rotation)} new-camera-matrix={numbers(projection)}",
    )
    assert_undistorted(got, picture, K, D, rotation, projection)
    assert not warnings


@pytest.mark.parametrize(
    "name, value",
    {
        "camera": "cam0",
        "zoom": 2,
        "model": "fisheye",
        "rectification": numbers(R),
        "new-camera-matrix": numbers(P),
    }.items(),
    ids=lambda value: str(value)[:17],
)
def test_a_setting_without_a_camera_warns_once(gst, name, value):
    log = gst.launch(f"videotestsrc num-buffers=5 ! cudaundistort {name}={value} ! fakesink")
    (warning,) = (line for line in log.splitlines() if line.startswith("WARNING"))
    assert f": {name}" in warning and "no effect" in warning


@pytest.mark.parametrize(
    "text, options, cause",
    [
        (CHAIN, "camera=cam2", "cam0, cam1"),
        (CHAIN, "camera=1", "cam0, cam1"),
        (CHAIN.replace("equidistant", "fov"), "camera=cam1", 'cam1: its distortion_model, "fov"'),
        (LENS, "camera=2", "leave camera unset"),
    ],
    ids=["absent", "ambiguous", "bad", "unnamed"],
)
def test_a_camera_that_cannot_be_picked_is_refused(gst, text, options, cause):
    (gst.folder / "lens").write_text(text)
    assert_refused(gst, f"cudaundistort calibration-file=lens {options}", "bad camera", cause)


LONG_FILES = {
    "blank lines": lambda n: LENS + "\n" * 10 * n,
    "numbers": lambda n: LENS + "points: [" + "1.5, " * 4 * n + "]\n",
    "labels": lambda n: LENS + "".join(f"width{i}: 1\n" for i in range(n)),
    "cameras": lambda n: LENS + "".join(f"c{i}: {{K: [1], D: [1]}}\n" for i in range(n)),
    "aliases": lambda n: LENS + "a: &a [" + "{w: 1}, " * n + "]\nb: [" + "*a, " * n + "]\n",
    "merged keys": lambda n: LENS + "a:\n <<: {b: 1}\n" + "".join(f" x{i}: 1\n" for i in range(n)),
    "XML": lambda n: opencv_file(".xml", K=K, D=D, points=np.ones(4 * n)) + "<!-- > -->" * n,
}


@pytest.mark.parametrize("name", LONG_FILES)
def test_a_long_file_takes_linear_time(gst, name):
    def seconds(count):
        (gst.folder / "lens").write_text(LONG_FILES[name](count))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        gst.launch("videotestsrc num-buffers=1 ! cudaundistort calibration-file=lens ! fakesink")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    # Of the processor's time, which other work hardly changes. A square law would give 100.
    assert seconds(100_000) < 20 * seconds(10_000)


def saved(save, *arrays):
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


BAD_CALIBRATIONS = {
    "set camera to one of: cam0, cam1": CHAIN,
    "set camera to one of: 1, 2": opencv_file(**RECTIFIED),
    "set camera to one of: LEFT, RIGHT, Camera": ORB_SIDES,
    'camera_model, "omni"': yaml_file(cam0=kalibr(K, FISH, "radtan", camera_model="omni")),
    "Camera: it has no p2": yaml_file(**labelled("Camera", **pinhole_keys(K), k1=0, k2=0, p1=0)),
    "two distortion models": yaml_file(K=K, D=FISH, model="radtan", lens_model="fisheye"),
    "reaches outside": camera_info(np.eye(3), 600, 400, (1, 0, 600, 400)),
    "set model to fisheye or pinhole": COLUMN,
    "numpy.savez": saved(np.savez, K, D),
    "only cudaremap": saved(np.save, K),
    "pickle": pickle.dumps({"K": K}),
    "UTF-16": CLEAN.encode("utf-16"),
    "KITTI's text": "calib_time: 09-Jan-2012 13:57:47\nK_00:"
    + " 1.0e+02" * 9
    + "\nD_00: 0 0 0 0\n",
    "KITTI's text;": "P0:" + " 7.0e+02" * 12 + "\n",
    "ROS's .ini": "# oST\n\n[image]\n\nwidth\n600\n\n[left]\n\ncamera matrix\n1 0 0\n",
    "line 1 has a no-break space": "height:\u00a0400\nwidth: 600\n" + LENS,
    "Markdown": f"```yaml\n{LENS}```\n",
    "line 6 has a tab": CLEAN.replace("   rows", "\trows"),
    "line 6 has a no-break space": CLEAN.replace("   ", "\u00a0" * 3),
    "alias of what holds it": "K: &K [*K]\nD: [0, 0, 0, 0]\n",
    "aliases repeat too much": f"a: &a [{'1, ' * 300000}]\nK: *a\nD: [0, 0, 0, 0]\n",
    "more than 1000 anchors": LENS + "a: [" + "&a 1, " * 1001 + "]\n",
    "more than 10000 attributes": "<a " + "b='1' " * 10001 + "/>",
    "line 1 is nested more than 32": "<a>" * 100000,
    "K: it is in base64": "<a><K><data type_id='binary'>MWQg</data></K><D>0 0 0 0</D></a>",
    "truncated or not YAML": CLEAN[:-20],
    "no distortion_coefficients": CLEAN[: CLEAN.index("distortion")],
    "no projection_matrix": ros_file()[: ros_file().index("projection")],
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
    "truncated or not XML": opencv_file(".xml", K=K, D=D)[:-30],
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
    content = BAD_CALIBRATIONS[cause]
    (gst.folder / "lens.yaml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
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


def test_fixed_point_maps_are_read(gst):
    picture = photo("coffee")
    wide = K @ np.diag([0.7, 0.7, 1])
    whole, fractions = cv2.initUndistortRectifyMap(K, D, None, wide, SIZE, cv2.CV_16SC2)
    assert whole.min() < 0
    np.save(gst.folder / "1.npy", whole)
    np.save(gst.folder / "2.npy", fractions)
    np.save(gst.folder / "swapped.npy", np.array(whole, ">i2", order="F"))
    wanted = bilinear(picture, *cv2.convertMaps(whole, fractions, cv2.CV_32FC1))
    for first in ("1.npy", "swapped.npy"):
        got, warnings = run_once(gst, picture, f"cudaremap map-x={first} map-y=2.npy")
        assert_within(got, wanted, 1)
        assert not warnings

    got, (warning,) = run_once(gst, picture, "cudaremap map-x=1.npy")
    np.testing.assert_array_equal(got, cv2.remap(picture, whole, None, cv2.INTER_NEAREST))
    assert "whole pixels only" in warning
    assert_refused(gst, "cudaremap map-x=2.npy map-y=1.npy", "2.npy", "the first belongs in map-x")


BAD_MAPS = {
    "truncated: its shape takes": npy(MAP)[:-1],
    "truncated within its header": npy(MAP)[:40],
    "too long": npy(MAP) * 2,
    "not an .npy file": b"1 2 3\n4 5 6\n",
    ".npz archive": b"PK\x03\x04" + bytes(40),
    "'<i4', not float32": npy(MAP.astype(np.int32)),
    "the first belongs in map-x": npy(np.ones((4, 4), np.uint16)),
    "holds the integer 1024": npy(np.full((4, 4), 1024, np.uint16)),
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
