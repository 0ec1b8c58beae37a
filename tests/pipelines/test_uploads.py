# SPDX-License-Identifier: LGPL-2.1-or-later
"""HDR, wide gamut, alpha and fields, against FFmpeg, zimg and Pillow, and in the manual's recipe."""

import json
import re
import shlex
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from launcher import assert_within, needs, phone_clip, photo, walking_people
from PIL import Image
from test_docs import difference, read_rgb, recipe, run

# Matrix, transfer function and primaries, as FFmpeg names them.
BT709 = ("bt709", "bt709", "bt709")
LIGHTS = {
    "bt709": BT709,
    "bt2100-pq": ("bt2020nc", "smpte2084", "bt2020"),
    "bt2100-hlg": ("bt2020nc", "arib-std-b67", "bt2020"),
    "bt2020-10": ("bt2020nc", "bt2020-10", "bt2020"),
    "2:3:7:11": ("bt709", "iec61966-2-1", "smpte432"),  # Display P3
}
# The phone's clip hardly moves, and fields differ only where something does.
PAN = "fps=30,scale=896:504,crop=640:360:16*n:72"


def ffmpeg(gst, arguments, program="ffmpeg"):
    if not shutil.which(program):
        pytest.skip("needs FFmpeg")
    command = [program, "-v", "error", *shlex.split(arguments)]
    return subprocess.check_output(command, cwd=gst.folder, stdin=subprocess.DEVNULL)


def zscale(source, target):
    return "zscale=min={}:tin={}:pin={}:m={}:t={}:p={}:rin=tv:r=tv:npl=203:agamma=0".format(
        *source, *target
    )


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("bt2100-pq", "bt709"),
        ("bt2020-10", "bt709"),
        ("2:3:7:11", "bt709"),
        ("bt709", "bt2100-pq"),
        ("bt709", "bt2100-hlg"),
        ("bt709", "bt2020-10"),
        ("bt709", "2:3:7:11"),
    ],
)
def test_random_colours_are_zimgs(gst, source, target):
    """zimg neither maps tones nor clips, so the colours are those that BT.709 SDR has."""
    rgb = np.random.default_rng(1).uniform(0.15, 0.97, (3, 128, 128)).astype(np.float32)
    rgb.tofile(gst.folder / "rgb")
    raw = "-f rawvideo -s 128x128 -pix_fmt"
    to_source = zscale(("gbr", *BT709[1:]), LIGHTS[source]).replace("rin=tv", "rin=pc")
    ffmpeg(gst, f"{raw} gbrpf32le -i rgb -vf {to_source},format=yuv444p10le {raw} yuv444p10le in")
    to_target = zscale(LIGHTS[source], LIGHTS[target])
    ffmpeg(gst, f"{raw} yuv444p10le -i in -vf {to_target},format=yuv444p {raw} yuv444p theirs")
    gst.launch(
        "filesrc location=in ! rawvideoparse format=y444-10le width=128 height=128 "
        f"colorimetry={source} ! cudaresize color-mode=exact peak=203 dither=false ! "
        f"video/x-raw,format=Y444,colorimetry={target} ! filesink location=ours"
    )
    assert_within(*(np.fromfile(gst.folder / name, np.uint8) for name in ("ours", "theirs")), 1)


def planes_of_422(frame):
    return [plane.reshape(576, -1) for plane in np.split(frame, [576 * 768, 576 * 1152])]


@pytest.mark.parametrize("top_first", [True, False])
@pytest.mark.parametrize(("fields", "mode"), [("all", "send_field"), ("first", "send_frame")])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("i420", "yuv420p"), ("i422-10le", "yuv422p10le")], ids=["8", "10"]
)
def test_deinterlacing_equals_ffmpegs_bwdif(gst, top_first, fields, mode, ours, theirs):
    order = "tff" if top_first else "bff"
    raw = f"-f rawvideo -s 768x576 -pix_fmt {theirs}"
    ffmpeg(gst, f"-i {walking_people()} -vf interlace={order}:lowpass=0 -frames:v 6 {raw} in")
    ffmpeg(gst, f"{raw} -i in -vf bwdif={mode}:{order} {raw} theirs")
    fields = {"all": "all", "first": "top" if top_first else "bottom"}[fields]
    gst.launch(
        f"filesrc location=in ! rawvideoparse format={ours} width=768 height=576 interlaced=true "
        f"top-field-first={top_first} ! cudadeinterlace fields={fields} ! filesink location=ours"
    )
    got, wanted = (np.fromfile(gst.folder / name, np.uint8) for name in ("ours", "theirs"))
    if "10" in ours:
        # FFmpeg 5's edge rules count a deep sample's bytes as rows, which changes the outer six.
        got, wanted = (
            np.hstack([np.hstack(planes) for planes in map(planes_of_422, frames)])[6:-6]
            for frames in (each.view("<u2").reshape(-1, 2 * 576 * 768) for each in (got, wanted))
        )
    np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("size", [(200, 150), (700, 650)])
def test_a_cut_out_is_scaled_as_by_pillow(gst, size):
    alpha = cv2.circle(np.zeros((512, 512), np.uint8), (250, 200), 180, 255, -1, cv2.LINE_AA)
    cut_out = np.dstack([np.where(alpha[..., None] > 0, photo(), (0, 255, 0)), alpha])
    cut_out = cut_out.astype(np.uint8)
    ours = gst.one(cut_out, "cudaresize add-borders=false width={} height={}".format(*size))
    # What can be seen is premultiplied, as Pillow has the picture while it scales.
    theirs = Image.fromarray(cut_out).convert("RGBa").resize(size, Image.BILINEAR)
    seen = np.dstack([np.rint(ours[..., :3] * (ours[..., 3:] / 255)), ours[..., 3]])
    assert_within(seen.astype(np.uint8), np.asarray(theirs).astype(int), 1)


@pytest.mark.parametrize("encoder", ["webpenc", "theoraenc ! oggmux"])
def test_formats_that_have_only_bt601_get_it(gst, encoder):
    needs(*encoder.split(" ! "))
    gst.launch(
        "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff20c040 ! "
        f"video/x-raw,format=I420,colorimetry=bt709 ! cudaresize height=96 ! {encoder} ! "
        "filesink location=coded"
    )
    rgb = ffmpeg(gst, "-i coded -frames:v 1 -sws_flags accurate_rnd -pix_fmt rgb24 -f rawvideo -")
    assert_within(np.frombuffer(rgb, np.uint8)[:3], np.array([0x20, 0xC0, 0x40]), 3)


@pytest.mark.parametrize(
    "encoder", ["vp8enc", "theoraenc", "openh264enc", "avenc_mpeg4", "x264enc"]
)
def test_only_an_encoder_that_codes_fields_gets_them(gst, encoder):
    needs(encoder)
    log = gst.launch(
        "videotestsrc num-buffers=2 ! video/x-raw,format=I420,interlace-mode=interleaved ! "
        f"cudaresize height=96 ! {encoder} name=e ! fakesink",
        flags="-v",
    )
    assert ("interleaved" in re.search(r":e.GstPad:sink: caps.*", log)[0]) == (encoder == "x264enc")


def test_the_recipe_takes_ntsc_dv(gst):
    """Its 4:1:1 is a format that only videoconvert reads."""
    needs("avdec_dvvideo")
    ffmpeg(gst, f"-i {walking_people()} -frames:v 4 -target ntsc-dv -f mov clip.mp4")
    run(gst, recipe("Any upload to H.264 and a thumbnail"))
    assert read_rgb(gst.folder / "thumbnail.jpg").shape == (
        180,
        270,
        3,
    )  # FFmpeg leaves its pixels square.


def encode(gst, filters, codec, light=BT709):
    """A pan across the phone's clip."""
    labels = "-colorspace {} -color_trc {} -color_primaries {}".format(*light)
    ffmpeg(
        gst,
        f'-i {phone_clip()} -an -frames:v 8 -vf "{PAN},{filters}" {labels} '
        f"-c:v {codec} -f mov clip.mp4",
    )


def frames_of(gst, name, filters="null"):
    rgb = "scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=rgb24"
    frames = ffmpeg(gst, f"-i {name} -frames:v 8 -vf {filters},{rgb} -f rawvideo -")
    return np.frombuffer(frames, np.uint8).reshape(8, 360, -1, 3)


def tone_mapped(frames):
    """BT.2390's curve from 1000 nits down to 203, for SDR pictures whose white lay at 203."""
    m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875

    def to_pq(nits):
        return ((c1 + c2 * (nits / 1e4) ** m1) / (1 + c3 * (nits / 1e4) ** m1)) ** m2

    nits = 203 * (frames.max(-1, keepdims=True).clip(1) / 255) ** 2.4
    x, end = to_pq(nits) / to_pq(1000), to_pq(203) / to_pq(1000)
    knee = 2 * end - 1
    t = (x - knee) / (1 - knee)
    curved = knee + (t**3 - 2 * t**2 + t) * (1 - knee) + (3 * t**2 - 2 * t**3) * (end - knee)
    root = (np.where(t > 0, curved, x) * to_pq(1000)) ** (1 / m2)
    return frames * (1e4 * ((root - c1) / (c2 - c3 * root)) ** (1 / m1) / nits) ** (1 / 2.4)


def upload(gst, kind, frames):
    """Writes a clip of that kind, and returns what it should become."""
    h264, hevc = "libx264 -crf 10", "libx265 -crf 10 -x265-params log-level=error"
    if kind in LIGHTS:
        deep = "2100" in kind
        # Players take the curves of sRGB and BT.709 as one, so the P3 clip changes only primaries.
        original = BT709 if deep else ("bt709", LIGHTS[kind][1], "bt709")
        light = zscale(original, LIGHTS[kind])
        encode(gst, f"{light},format=yuv420p{'10le' * deep}", hevc if deep else h264, LIGHTS[kind])
        return tone_mapped(frames) if deep else frames
    if kind == "transparent":
        # Under the transparent half lies a picture, which must not show.
        encode(gst, "format=yuva444p,geq=lum='p(X,Y)':a='255*lt(X,320)'", "prores_ks -profile:v 4")
        return frames * (np.arange(640) < 320)[:, None]
    if kind == "rotated":
        encode(gst, "transpose=clock", h264)
        (gst.folder / "clip.mp4").rename(gst.folder / "turned.mov")
        ffmpeg(gst, "-i turned.mov -c copy -metadata:s:v rotate=90 clip.mp4")
    else:
        encode(gst, "interlace=lowpass=0", f"{h264} -flags +ildct")
    return frames


@pytest.mark.parametrize(
    "kind",
    ["bt709", "bt2100-hlg", "bt2100-pq", "2:3:7:11", "interlaced", "rotated", "transparent"],
)
def test_any_upload_looks_like_the_original(gst, kind):
    needs("avdec_h264", "avdec_h265", "avdec_prores")
    wanted = upload(gst, kind, frames_of(gst, phone_clip(), PAN))
    run(gst, recipe("Any upload to H.264 and a thumbnail"))

    (stream,) = json.loads(ffmpeg(gst, "-show_streams -of json web.mp4", "ffprobe"))["streams"]
    labels = ("pix_fmt", "field_order", "color_space", "color_transfer", "color_primaries")
    assert tuple(stream[label] for label in labels) == ("yuv420p", "progressive", *BT709)
    assert "side_data_list" not in stream
    errors = [difference(*pair) for pair in zip(frames_of(gst, "web.mp4"), wanted)]
    thumbnail = cv2.resize(wanted[0].astype(np.float32), (320, 180), interpolation=cv2.INTER_AREA)
    errors.append(difference(read_rgb(gst.folder / "thumbnail.jpg"), thumbnail))
    assert max(errors) < 2
