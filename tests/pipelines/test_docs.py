# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every gst-launch line in the manual, what its recipes claim, and its examples."""

import importlib
import os
import pathlib
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from footage import cube, logo
from launcher import (
    ROOT,
    assert_within,
    is_installed,
    needs,
    needs_gpu,
    needs_runtime,
    numbers,
    phone_clip,
    photo,
)
from test_files import CLEAN, MAP, opencv_file, ros_file
from test_geometry import bilinear
from test_startup import simulated


def launch_lines(text):
    return re.findall(r"^gst-launch-1\.0 (.*)", re.sub(r" *\\\n *", " ", text), re.M)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINES = {
    f"{page.stem}-{i}": line
    for page in PAGES
    for i, line in enumerate(launch_lines(page.read_text()))
}
RECIPES = dict(
    section.split("\n", 1) for section in (ROOT / "docs/recipes.md").read_text().split("\n## ")
)
CAMERA = r"v4l2src(?: device=\S+)?"
DECODED_CLIP = "filesrc location=clip.mp4 ! decodebin"
STAND_INS = {
    CAMERA: "videotestsrc is-live=true num-buffers=5",
    r"cudacamerasrc uri=\S+": "videotestsrc is-live=true num-buffers=5 ! video/x-raw,width=1280,height=720",
    "videotestsrc !": "videotestsrc num-buffers=5 !",
    "videotestsrc pattern=ball": "videotestsrc pattern=ball num-buffers=5",
    # On a busy machine, a live second input can be over a frame late, which gives a warning.
    r"\b(cudaoverlay|cudacombine) ": r"\1 latency=10000000000 ",
    "autovideosink": "fakesink",
    "playbin": "playbin video-sink=fakesink audio-sink=fakesink",
}
TRANSFERS = {"GST_DEBUG": "cudafilters-transfer:5"}
SIZE = (640, 480)


def stereo_calibration():
    """Two unlike lenses, 10 cm apart and not quite parallel. Also the second one's pose."""
    lenses = {
        "M1": np.array([[520, 0, 318], [0, 522, 243], [0, 0, 1.0]]),
        "D1": np.array([[-0.2, 0.05, 0, 0, 0]]),
        "M2": np.array([[505, 0, 326], [0, 503, 236], [0, 0, 1.0]]),
        "D2": np.array([[-0.12, 0.02, 1e-3, 0, 0]]),
    }
    turn, shift = np.array([0.03, -0.02, 0.02]), np.array([-0.1, 0.004, 0.002])
    rectified = cv2.stereoRectify(*lenses.values(), SIZE, turn[:, None], shift[:, None])
    return lenses | dict(zip(("R1", "R2", "P1", "P2"), rectified)), (turn, shift)


def write_pictures(folder, line):
    pictures = {
        "coins.png": lambda: photo("coins"),
        "logo.png": lambda: logo()[..., [2, 1, 0, 3]],
        "room.jpg": lambda: photo("coffee")[..., ::-1],
        "dark.png": lambda: np.full(SIZE[::-1], 600, np.uint16),
        "flat.png": lambda: np.full(SIZE[::-1], 30000, np.uint16),
    }
    for name, picture in pictures.items():
        if name in line and not (folder / name).exists():
            cv2.imwrite(str(folder / name), picture())


def write_models(folder):
    graphs = pytest.importorskip("graphs")
    needs_runtime()
    graphs.finder(folder / "yolo11n.onnx")
    graphs.finder(folder / "yunet.onnx", names={0: "face", 1: "other"})
    graphs.masker(folder / "portrait.onnx")
    graphs.classifier(folder / "yolo11n-cls.onnx")


def run(gst, line, **environment):
    """Runs a line of the manual, with the files that it names and stand-ins for its devices."""
    if "nvh264enc" in line and not is_installed("nvh264enc"):
        pytest.skip("needs a GPU with NVENC")
    if re.search("nvh264|CUDAMemory|cudacompositor|cudacustom kernel", line):
        needs_gpu()
    needs(*re.findall(r"(?:^|! +)(\w*(?:enc|dec|mux|compositor|playbin))\b", line))
    if "clip.mp4" in line and not (gst.folder / "clip.mp4").exists():
        (gst.folder / "clip.mp4").symlink_to(phone_clip())
    (gst.folder / "camera.yaml").write_text(CLEAN.replace("600", "640").replace("400", "480"))
    (gst.folder / "fisheye.yaml").write_text(
        ros_file("equidistant", 4).replace("600", "640").replace("400", "480")
    )
    (gst.folder / "stereo.yaml").write_text(opencv_file(**stereo_calibration()[0]))
    (gst.folder / "look.cube").write_text(cube(9))
    write_pictures(gst.folder, line)
    line = line.replace("=docs/", f"={ROOT}/docs/")
    if ".onnx" in line:
        write_models(gst.folder)
    np.save(gst.folder / "x.npy", MAP[..., 0])
    np.save(gst.folder / "y.npy", MAP[..., 1])
    for real, stand_in in STAND_INS.items():
        line = re.sub(real, stand_in, line)
    log = gst.launch(line.replace("$PWD", str(gst.folder)), **environment)
    # A build without Pango says that cudadraw writes no names, and a runtime may lack CUDA.
    log = re.sub(r"WARNING.*(without Pango|the model runs on the CPU).*", "", log)
    # playbin's own parts warn of optional plugins that are missing, such as a sound decoder.
    assert not re.search(r"WARNING(?!: from element \S*/Gst(PlaySink|URIDecodeBin):\w+: )", log), (
        log
    )
    return log


def recipe(title):
    (line,) = launch_lines(RECIPES[title])
    return line


def shown(gst, line, *pictures):
    """What the line displays first, in RGB, when its cameras see the pictures."""
    needs("pngenc")
    sources = (gst.source(picture, f"camera{i}.raw") for i, picture in enumerate(pictures))
    line = re.sub(CAMERA, lambda _: next(sources), line)
    display = "capsfilter caps=video/x-raw,format=RGB ! pngenc snapshot=true ! filesink location=shown.png"
    run(gst, line.replace("autovideosink", display))
    return read_rgb(gst.folder / "shown.png")


def read_rgb(path):
    return cv2.imread(str(path))[..., ::-1]


def scene():
    return cv2.resize(photo(), SIZE, interpolation=cv2.INTER_AREA)


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


def size_of(gst, name):
    log = gst.launch(f"filesrc location={name} ! parsebin ! fakesink", flags="-v")
    caps = re.search(r"fakesink0.GstPad:sink: caps = .*", log)[0]
    return tuple(int(re.search(rf" {side}=\(int\)(\d+)", caps)[1]) for side in ("width", "height"))


def first_frame(gst):
    """Of the clip, which is BT.709, in RGB at 640×360."""
    decoder = f"{DECODED_CLIP} ! videoconvert ! video/x-raw,format=Y444"
    run(gst, f"{decoder} ! identity eos-after=2 ! filesink location=first.yuv")
    planes = np.fromfile(gst.folder / "first.yuv", np.uint8, 3 * 1080 * 1920)
    planes = planes.reshape(3, 360, 3, 640, 3).mean((2, 4))
    y, u, v = (planes[0] - 16) / 219, (planes[1] - 128) / 224, (planes[2] - 128) / 224
    red, blue = y + 1.5748 * v, y + 1.8556 * u
    green = (y - 0.2126 * red - 0.0722 * blue) / 0.7152
    return 255 * np.dstack([red, green, blue]).clip(0, 1)


def needs_the_systems_gstreamer(gst):
    """Python's bindings and OpenCV are linked against that one."""
    pytest.importorskip("gi").require_version("Gst", "1.0")
    bindings = importlib.import_module("gi.repository.Gst")
    if f"GStreamer 1.{bindings.VERSION_MINOR}." not in gst.launch("", flags="--version"):
        pytest.skip("needs Python bindings of the GStreamer under test")


@pytest.mark.parametrize("name", LINES)
def test_launch_line(gst, name):
    run(gst, LINES[name])


def test_the_webcams_yuy2_reaches_the_encoder(gst):
    camera = "v4l2src ! video/x-raw,format=YUY2,width=640,height=480"
    run(gst, recipe("Webcam to encoder").replace("v4l2src", camera))
    assert size_of(gst, "camera.webm") == (960, 720)


def test_frames_stay_on_the_gpu_up_to_nvenc(gst):
    log = run(gst, recipe("NVDEC to NVENC"), **TRANSFERS)
    assert " upload " not in log and " download " not in log
    assert size_of(gst, "720.mp4") == (1280, 720)


def test_the_ladder_uploads_each_frame_once(gst):
    clip = "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=640,height=360"
    line = recipe("Phone clip to a ladder of sizes").replace(DECODED_CLIP, clip)
    log = run(gst, line, **TRANSFERS, **simulated(1))
    assert log.count(" upload ") == 3 and log.count(" download ") == 9
    assert [size_of(gst, f"{rows}.webm")[1] for rows in (720, 480, 240)] == [720, 480, 240]


def test_the_detector_gets_letterboxed_planes(gst):
    run(gst, recipe("Decoder to detector"))
    tensor = np.fromfile(gst.folder / "tensors.raw", np.uint8).reshape(-1, 3, 640, 640)[0]
    assert (tensor[:, :140] == 0x72).all() and (tensor[:, 500:] == 0x72).all()
    assert difference(tensor[:, 140:500].transpose(1, 2, 0), first_frame(gst)) < 2


def test_only_the_detectors_planes_cross_the_bus(gst):
    line = recipe("Decoder to detector").replace("decodebin", "qtdemux ! h264parse ! nvh264dec")
    log = run(gst, line, **TRANSFERS)
    frames = (gst.folder / "tensors.raw").stat().st_size // (3 * 640 * 640)
    assert " upload " not in log and log.count(" download ") == frames > 0


def test_the_snapshot_has_the_right_colours(gst):
    colours = np.array([[0, 0, 0], [255, 255, 255], [200, 30, 40], [30, 180, 60], [40, 60, 210]])
    bars = np.repeat(colours, 384, axis=0)[None].repeat(1080, axis=0).astype(np.uint8)
    decoder = f"{gst.source(bars)} ! videoconvert ! video/x-raw,format=I420,colorimetry=bt709"
    line = recipe("A JPEG snapshot").replace(DECODED_CLIP, decoder)
    run(gst, line)
    assert np.abs(read_rgb(gst.folder / "snapshot.jpg")[360, 128::256] - colours).max() <= 3


def test_playbin_shows_the_filtered_picture(gst):
    sink = "cudaresize ! video/x-raw,format=RGB ! pngenc ! multifilesink location=%d.png"
    needs("pngenc", "multifilesink")
    run(gst, f'{recipe("In playbin")} video-sink="{sink}"')
    assert difference(read_rgb(gst.folder / "0.png"), first_frame(gst)[:, ::-1]) < 2


def test_opencv_captures_scaled_bgr(gst):
    needs_the_systems_gstreamer(gst)
    if not cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
        pytest.skip("needs an OpenCV with GStreamer")
    (gst.folder / "clip.mp4").symlink_to(phone_clip())
    program = re.search("```python\n(.*?)```", RECIPES["In OpenCV"], re.S)[1]
    program += "capture.release()\ncv2.imwrite('frame.png', frame)"
    subprocess.run([sys.executable, "-c", program], cwd=gst.folder, check=True, timeout=300)
    assert difference(read_rgb(gst.folder / "frame.png"), first_frame(gst)) < 2


def test_caps_after_a_warp_cut_and_cudaresize_scales(gst):
    cut, scaled = (
        shown(gst, line, scene()) for line in launch_lines(RECIPES["Scaling after a warp"])
    )
    turned = gst.one(scene(), "cudawarpaffine angle=10")
    assert_within(cut, turned[:240, :320], 0)
    assert_within(scaled, gst.one(turned, "cudaresize width=320 height=240"), 0)


def test_pan_and_zoom_fills_the_frame_with_a_quarter(gst):
    wanted = cv2.resize(scene()[:240, 320:].astype(np.float32), SIZE)
    assert_within(shown(gst, recipe("Pan and zoom"), scene())[1:-1, 1:-1], wanted[1:-1, 1:-1], 1)


def test_padding_is_opencvs(gst):
    wanted = cv2.copyMakeBorder(scene(), 20, 20, 20, 20, cv2.BORDER_REFLECT)
    assert_within(shown(gst, recipe("Padding"), scene()), wanted, 0)


@pytest.mark.parametrize("compositor", ["cudacompositor", "compositor"])
def test_the_mosaic_has_a_tile_for_each_camera(gst, compositor):
    """The CPU's compositor has the same pads, and checks the layout where there is no GPU."""
    pictures, line = [scene(), photo("coffee")], recipe("A mosaic")
    if compositor == "compositor":
        line = line.replace("cudacompositor", compositor).replace("cudadownload ! ", "")
    else:
        assert " download " not in run(gst, line, **TRANSFERS)
    tiles = [gst.one(picture, "cudaresize width=640 height=360") for picture in pictures]
    assert_within(shown(gst, line, *pictures), np.hstack(tiles), 1)


def test_the_birds_eye_view_is_the_named_rectangle(gst):
    road = np.zeros((480, 640, 3), np.uint8)
    colours = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
    for corner, colour in zip([(270, 250), (370, 250), (600, 470), (40, 470)], colours):
        cv2.circle(road, corner, 8, colour, cv2.FILLED)
    view = shown(gst, recipe("A bird's-eye view"), road)
    assert view.shape == (600, 300, 3)
    assert_within(view[[0, 0, -1, -1], [0, -1, -1, 0]], colours, 0)


def test_a_smaller_zoom_keeps_more_of_the_fisheyes_view(gst):
    columns = np.broadcast_to(np.linspace(0, 255, 640)[:, None], (480, 640, 3)).astype(np.uint8)
    line = recipe("A fisheye camera")
    wide, plain = (shown(gst, each, columns) for each in (line, line.replace("zoom=0.7", "")))
    assert wide[240].min() < plain[240].min() and wide[240].max() > plain[240].max()


@pytest.mark.parametrize("given_by", ["file", "properties"])
def test_the_stereo_pair_is_rectified(gst, given_by):
    calibration, pose = stereo_calibration()
    cameras = [[calibration[key + n] for key in "MDRP"] for n in "12"]
    line = recipe("A stereo pair")
    if given_by == "properties":
        names = ("camera-matrix", "dist-coeffs", "rectification", "new-camera-matrix")
        for n, camera in enumerate(cameras, 1):
            properties = " ".join(f"{name}={numbers(value)}" for name, value in zip(names, camera))
            line = line.replace(f"calibration-file=stereo.yaml camera={n}", properties)

    pictures = [np.zeros((480, 640, 3), np.uint8) for _ in cameras]
    for picture, camera, at in zip(pictures, cameras, [np.zeros((2, 3)), pose]):
        spot = cv2.projectPoints(np.array([[0.5, -0.4, 2]]), *at, *camera[:2])[0].ravel()
        cv2.circle(picture, np.rint(spot).astype(int).tolist(), 6, (255, 255, 255), cv2.FILLED)
    halves = np.hsplit(shown(gst, line, *pictures), 2)

    left_row, right_row = (np.nonzero(half > 127)[0].mean() for half in halves)
    assert abs(left_row - right_row) < 1
    for half, picture, camera in zip(halves, pictures, cameras):
        maps = cv2.initUndistortRectifyMap(*camera, SIZE, cv2.CV_32FC1)
        assert_within(half, bilinear(picture, *maps), 1)


def test_the_psnr_recipe_ends_with_its_summary(gst):
    last = re.findall(
        r'from element "compare" \(element\): (.*)', run(gst, recipe("An encoder's PSNR"))
    )[-1]
    assert last.startswith("cudacompare-summary, frames=(guint64)5, unpaired=(guint64)0")


def luma_changes(gst, frames, field, through="identity"):
    """The frozen-camera alarm's `field` for each of the grey frames after the first."""
    height, width = frames[0].shape
    chroma = np.full((height // 2, width), 128)
    np.array([np.vstack([frame, chroma]) for frame in frames], np.uint8).tofile(gst.folder / "yuv")
    camera = f"filesrc location=yuv ! rawvideoparse width={width} height={height} ! {through}"
    log = run(gst, recipe("A frozen-camera alarm").replace("v4l2src", camera))
    values = [int(value) for value in re.findall(rf"\b{field}=\(\w+\)< (?:\(\w+\))?(\d+)", log)]
    assert len(values) == len(frames) - 1
    return values


def still_scene(count):
    return 100 + np.random.default_rng(1).integers(-1, 2, (count, 240, 320))


def test_only_a_frozen_sensor_has_no_noise(gst):
    frames = still_scene(3)[[0, 1, 2, 2, 2]]
    assert luma_changes(gst, frames, "linf") == [2, 2, 0, 0]


def test_an_encoder_makes_a_still_scene_look_frozen(gst):
    codec = "vp8enc deadline=1 min-quantizer=30 ! vp8dec"
    assert luma_changes(gst, still_scene(10), "linf", codec)[-5:] == [0] * 5


def test_noise_and_light_outweigh_a_small_thing_that_moves(gst):
    moving = np.full((2, 240, 320), 100)
    moving[0, 100:110, 100:110] = moving[1, 100:110, 120:130] = 235
    motion, noise, light = (
        luma_changes(gst, frames, "l1")[0]
        for frames in (moving, still_scene(2), [moving[0], moving[0] + 1])
    )
    assert 0 < motion < min(noise, light)


def test_the_reference_names_every_property():
    for page in (ROOT / "docs" / "elements").glob("cuda*.md"):
        text = page.read_text() + (ROOT / "docs" / "elements" / "common.md").read_text()
        if page.stem == "cudainfer":
            text += page.with_stem("cudatensor").read_text()
        inspected = subprocess.check_output(
            ["gst-inspect-1.0", "--no-colors", page.stem], text=True
        )
        properties = set(re.findall(r"^  ([a-z-]+) *: .*\n +flags:", inspected, re.M))
        inherited = {
            "name",
            "parent",
            "qos",
            "emit-signals",
            "min-upstream-latency",
            "start-time",
            "start-time-selection",
            "force-live",
            "latency",
            "async-handling",
            "message-forward",
        }
        assert properties - inherited
        assert not {name for name in properties - inherited if f"`{name}`" not in text}, page.name


def example(name, *arguments):
    program = pathlib.Path(os.environ.get("CUDAFILTERS_TEST_EXAMPLES", "")) / name
    if not program.exists():
        pytest.skip("needs the built examples")
    return subprocess.check_output([program, *arguments], text=True, timeout=300)


def test_the_c_example_that_steers():
    printed = example("steer", "fakesink")
    # A live source starts its times wherever the clock stands.
    assert re.fullmatch(r"ended at (89|90) degrees, with 89 rows cropped at the top\n", printed)


def test_the_c_example_reads_the_tensor_where_it_lies():
    place = "GPU" if os.environ.get("CUDAFILTERS_BACKEND") == "cuda" else "CPU"
    source = "videotestsrc num-buffers=2 pattern=solid-color foreground-color=0xffff3399"
    printed = example("infer", f"{source} ! video/x-raw,format=RGB")
    assert printed == 2 * f"on the {place}: 1.00 0.20 0.60\n"
