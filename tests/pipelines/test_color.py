# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudacolor, against videobalance, OpenCV, OpenColorIO and FFmpeg."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from footage import before_a_screen, cube, from_nv12, handheld, luma, play, table, to_nv12, walkers
from launcher import assert_within, needs, numbers, photo
from test_docs import needs_the_systems_gstreamer
from test_uploads import ffmpeg

COLOURS = np.random.default_rng(1).integers(0, 256, (128, 128, 3), np.uint8)


@pytest.mark.parametrize(
    "properties",
    ["brightness=0.1", "contrast=1.2", "saturation=0.4", "hue=0.2", "contrast=0.7 hue=-0.6"],
)
def test_the_balance_is_videobalances(gst, properties):
    needs("videobalance")
    frames = to_nv12(handheld(1))
    ours, theirs = (
        play(gst, frames, f"{name} {properties}") for name in ("cudacolor", "videobalance")
    )
    assert_within(ours, theirs, 1)


def test_gains_matrix_and_gamma_follow_each_other(gst):
    matrix = np.array([[0.4, 0.7, 0.2, 0.01], [0.3, 0.7, 0.1, 0], [0.3, 0.5, -0.1, 0.1]])
    got = gst.one(COLOURS, f'cudacolor gains="1.1 1 0.8" matrix={numbers(matrix)} gamma=2.2')
    mixed = (COLOURS / 255 * (1.1, 1, 0.8)) @ matrix[:, :3].T + matrix[:, 3]
    assert_within(got, 255 * mixed.clip(0, 1) ** (1 / 2.2), 1)


@pytest.mark.parametrize("name", ["inferno", "turbo", "viridis"])
@pytest.mark.parametrize("unit", [np.uint8(1), np.uint16(257)])
def test_a_colour_map_is_opencvs(gst, name, unit):
    ramp = np.arange(256, dtype=np.uint8)[None]
    got = gst.one(ramp * unit, f"cudacolor colormap={name} ! video/x-raw,format=RGB")
    assert_within(
        got, cv2.applyColorMap(ramp, getattr(cv2, f"COLORMAP_{name.upper()}"))[..., ::-1], 2
    )


SHAPER = "".join(f"{x**0.5:.6f} {x**0.7:.6f} {x**2:.6f}\n" for x in np.linspace(0, 1, 40))
PLAIN = cube(9)
CUBES = {
    "2": cube(2),
    "33": f'# A look\nTITLE "Film"\nLUT_3D_SIZE 33\n\n{table(33)}',
    "1d": f"LUT_1D_SIZE 40\n{SHAPER}",
    "domain": f"LUT_3D_SIZE 9\nDOMAIN_MIN 0.1 0 -0.5\nDOMAIN_MAX 0.9 2 1\n{table(9)}",
    "resolve": "LUT_1D_SIZE 40\nLUT_1D_INPUT_RANGE -0.1 1.2\nLUT_3D_SIZE 9\nLUT_3D_INPUT_RANGE 0 0.8\n"
    + SHAPER
    + table(9),
}


def graded(gst, text):
    (gst.folder / "look.cube").write_bytes(text if isinstance(text, bytes) else text.encode())
    return gst.one(COLOURS, "cudacolor lut-file=look.cube")


@pytest.mark.parametrize("name", CUBES)
def test_a_lut_is_opencolorios(gst, name):
    ocio = pytest.importorskip("PyOpenColorIO")
    got = graded(gst, CUBES[name])
    transform = ocio.FileTransform(str(gst.folder / "look.cube"), interpolation=ocio.INTERP_BEST)
    wanted = np.float32(COLOURS / 255)
    ocio.Config.CreateRaw().getProcessor(transform).getDefaultCPUProcessor().applyRGB(wanted)
    assert_within(got, 255 * wanted, 1)


def test_a_lut_is_ffmpegs(gst):
    got = graded(gst, CUBES["33"])
    wanted = ffmpeg(
        gst, "-f rawvideo -s 128x128 -pix_fmt rgb24 -i in.raw -vf lut3d=look.cube -f rawvideo -"
    )
    assert_within(got, np.frombuffer(wanted, np.uint8).reshape(got.shape), 1)


def test_a_lut_on_yuv_is_that_on_rgb(gst):
    (gst.folder / "look.cube").write_text(CUBES["33"])
    frames = to_nv12(handheld(1))
    got = from_nv12(play(gst, frames, "cudacolor lut-file=look.cube"))[0, ..., ::-1]
    wanted = gst.one(from_nv12(frames)[0, ..., ::-1], "cudacolor lut-file=look.cube")
    assert np.abs(got - wanted.astype(int)).mean() < 1


SAVED = {
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n")).encode(),
    "old-mac": PLAIN.replace("\n", "\r").encode(),
    "latin": f'TITLE "Été"\n# © me\n{PLAIN}'.encode("cp1252"),
    "tabs": PLAIN.replace(" ", "\t").replace("\n", " \n\n").lower().encode(),
    "size-last": f"{table(9)}LUT_3D_SIZE 9".encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_cube_reads_as_people_save_it(gst, name):
    assert (graded(gst, SAVED[name]) == graded(gst, PLAIN)).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("".join(PLAIN.splitlines(True)[:100]), "line 100: the file ends after 99 entries"),
        ("".join(PLAIN.splitlines(True)[:100])[:-12], "line 100: it has 2 numbers"),
        (PLAIN + "0 0 0", "but its size has 729"),
        (PLAIN.replace(".", ","), "line 2: it has a comma"),
        (table(2), "without a LUT_3D_SIZE"),
        ("LUT_3D_SIZE 130\n", "line 1: the size is a whole number from 2 to 129"),
        (PLAIN.replace("0.000000", "nan", 1), "line 2"),
        ("DOMAIN_MAX 0 1 1\n" + PLAIN, "domain or input range is empty"),
    ],
    ids=range(8),
)
def test_a_bad_cube_names_its_cause(gst, text, cause):
    (gst.folder / "look.cube").write_text(text)
    log = gst.launch("videotestsrc ! cudacolor lut-file=look.cube ! fakesink", succeeds=False)
    assert "look.cube" in log and cause in log


def test_a_huge_cube_is_refused_unread(gst):
    with open(gst.folder / "look.cube", "wb") as file:
        file.truncate(1 << 30)
    assert "128 MiB" in gst.launch(
        "videotestsrc ! cudacolor lut-file=look.cube ! fakesink", succeeds=False
    )


def cast(frames, gains):
    return [np.uint8(frame * np.array(gains)) for frame in frames]


def balanced(gst, frames):
    return from_nv12(play(gst, to_nv12(frames), "cudacolor white-balance=auto"))


def road_tint(frame):
    blue, green, red = frame[270:310, 520:600].mean((0, 1))
    return max(abs(red / green - 1), abs(blue / green - 1))


@pytest.mark.parametrize("gains", [(0.7, 0.87, 1), (1, 0.9, 0.8)], ids=["lamp", "shade"])
def test_white_is_found_in_the_first_frame(gst, gains):
    """The lawn fills a third of the frame, and is no reason to turn the road purple."""
    frames = cast(walkers(1), gains)
    assert road_tint(frames[0]) > 0.12 and road_tint(balanced(gst, frames)[0]) < 0.06


def test_a_face_is_no_cast(gst):
    person = before_a_screen((64, 177, 0))[0]
    cheek = np.s_[150:170, 205:225]
    blue, _, red = balanced(gst, [person])[0][cheek].mean((0, 1)) / person[cheek].mean((0, 1))
    assert blue / red < 1.1


@pytest.mark.parametrize(
    "skin", [(140, 172, 224), (177, 219, 255), (125, 194, 241), (66, 134, 198)]
)
def test_skin_alone_before_a_screen_is_no_cast(gst, skin):
    frame = np.full((240, 320, 3), (64, 177, 0), np.uint8)
    frame[60:180, 110:210] = np.array(skin) * 0.9
    assert_within(balanced(gst, [frame]), from_nv12(to_nv12([frame])), 2)


def test_white_follows_the_light_without_a_jump(gst):
    frames = walkers(1) * 5 + cast(walkers(1), (0.7, 0.87, 1)) * 90
    tints = [road_tint(frame) for frame in balanced(gst, frames)]
    assert np.abs(np.diff(tints[5:])).max() < 0.02 and tints[5] > 0.1 and tints[-1] < 0.04


@pytest.mark.parametrize(
    "colour", [(0, 0, 0), (255, 255, 255), (64, 177, 0), (230, 140, 70), (30, 30, 200)]
)
def test_a_flat_colour_is_no_cast(gst, colour):
    frames = to_nv12([np.full((64, 64, 3), colour, np.uint8)] * 2)
    assert_within(play(gst, frames, "cudacolor white-balance=auto"), frames, 1)


def test_limited_range_keeps_its_black_and_white(gst):
    frames = to_nv12(
        [
            photo()[..., ::-1],
            np.zeros((512, 512, 3), np.uint8),
            np.full((512, 512, 3), 255, np.uint8),
        ]
    )
    result = luma(play(gst, frames, "cudacolor gamma=2"))
    assert (result[1] == 16).all() and (result[2] == 235).all()
    assert result[0].mean() > luma(frames)[0].mean() + 20


PLAYER = """
import gi
gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstVideo

Gst.init(None)
color = Gst.ElementFactory.make("cudacolor")
sink = Gst.Bin()
sink.add(color)
sink.add(end := Gst.ElementFactory.make("fakesink"))
color.link(end)
sink.add_pad(Gst.GhostPad.new("sink", color.sinkpads[0]))
player = Gst.parse_launch("playbin uri=" + Gst.filename_to_uri("photo.png"))
player.props.video_sink = sink
player.set_state(Gst.State.PAUSED)
player.get_state(Gst.CLOCK_TIME_NONE)
for channel in GstVideo.ColorBalance.list_channels(player):
    if channel.label == "SATURATION":
        GstVideo.ColorBalance.set_value(player, channel, channel.min_value)
print(color.props.saturation, color.props.contrast)
player.set_state(Gst.State.NULL)
"""


def test_playbins_sliders_drive_it(gst):
    needs_the_systems_gstreamer(gst)
    cv2.imwrite(str(gst.folder / "photo.png"), photo())
    printed = subprocess.check_output([sys.executable, "-c", PLAYER], cwd=gst.folder, timeout=60)
    assert list(map(float, printed.split())) == pytest.approx([0, 1], abs=0.002)
