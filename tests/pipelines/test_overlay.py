# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaoverlay, against Pillow, and on screens as cameras see them."""

import cv2
import numpy as np
import pytest
from footage import before_a_screen, from_nv12, handheld, logo, luma, nv12_source, play, to_nv12
from launcher import assert_within, needs, photo
from PIL import Image, ImageOps


def save_logo(folder):
    needs("pngdec", "decodebin")
    Image.fromarray(logo()).save(folder / "logo.png")


def pasted(picture, layer, x, y):
    canvas = Image.new("RGBA", picture.shape[1::-1])
    canvas.paste(layer, (x, y))
    return np.array(Image.alpha_composite(Image.fromarray(picture).convert("RGBA"), canvas))[
        ..., :3
    ]


@pytest.mark.parametrize(
    ("properties", "x", "y"),
    [
        ("", 0, 0),
        ("x=33 y=17", 33, 17),
        ("x=-10 y=-21", 382, 411),
        ("x=450 y=500", 450, 500),
        ("x=600", 600, 0),
    ],
)
def test_a_logo_is_pillows(gst, properties, x, y):
    save_logo(gst.folder)
    got = gst.one(photo(), f"cudaoverlay location=logo.png {properties}")
    assert_within(got, pasted(photo(), Image.fromarray(logo()), x, y), 1)


def test_a_scaled_logo_keeps_its_shape_and_gets_no_dark_outline(gst):
    save_logo(gst.folder)
    got = gst.one(photo(), "cudaoverlay location=logo.png width=300")
    assert_within(
        got, pasted(photo(), Image.fromarray(logo()).resize((300, 200), Image.BILINEAR), 0, 0), 3
    )


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "P"), ("a.png", "LA"), ("a.png", "L"), ("a.png", "1"), ("a b é.jpg", "RGB")],
)
def test_pictures_as_people_save_them(gst, name, mode):
    needs("pngdec", "jpegdec", "decodebin")
    Image.fromarray(logo() if mode in ("P", "LA") else photo("coffee")[:80, :120]).convert(
        mode
    ).save(gst.folder / name)
    got = gst.one(photo(), f'cudaoverlay location="{name}"')
    wanted = pasted(photo(), Image.open(gst.folder / name).convert("RGBA"), 0, 0)
    assert np.abs(got - wanted.astype(int))[:80, :120].mean() < 1.5


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"hello" * 99, "no picture")]
)
def test_a_bad_picture_names_its_cause(gst, content, cause):
    needs("decodebin")
    if content is not None:
        (gst.folder / "logo.png").write_bytes(content)
    log = gst.launch("videotestsrc ! cudaoverlay location=logo.png ! fakesink", succeeds=False)
    assert "logo.png" in log and cause in log


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_phones_photo_is_upright(gst, orientation):
    needs("jpegparse", "jpegdec")
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(photo("coffee")[:80, :120]).save(gst.folder / "a.jpg", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(gst.folder / "a.jpg")).convert("RGBA")
    got = gst.one(photo(), "cudaoverlay location=a.jpg")
    assert np.abs(got - pasted(photo(), upright, 0, 0).astype(int))[:120, :120].mean() < 1.5


@pytest.mark.parametrize("name", ["deep.png", "keyed.png", "a.bmp", "a.tiff"])
def test_rarer_pictures(gst, name):
    needs("gdkpixbufdec")
    colours = logo()[..., :3]
    cv2.imwrite(
        str(gst.folder / name),
        colours[..., ::-1] * (np.uint16(257) if name == "deep.png" else np.uint8(1)),
    )
    if name == "keyed.png":
        Image.fromarray(colours).save(gst.folder / name, transparency=(0, 0, 0))
    layer = Image.open(gst.folder / name) if name == "keyed.png" else Image.fromarray(colours)
    assert_within(
        gst.one(photo(), f"cudaoverlay location={name}"),
        pasted(photo(), layer.convert("RGBA"), 0, 0),
        1,
    )


@pytest.mark.parametrize("element", ["cudaoverlay", "cudacombine"])
def test_a_live_stream_ends_without_a_second_input(gst, element):
    assert "Got EOS" in gst.launch(
        f"videotestsrc is-live=true num-buffers=3 ! {element} ! fakesink"
    )


def test_each_frame_of_yuv_gets_the_logo(gst):
    save_logo(gst.folder)
    frames = to_nv12(handheld(4))
    results = play(gst, frames, "cudaoverlay location=logo.png x=-20 y=20")
    for result, frame in zip(results, from_nv12(frames)):
        wanted = to_nv12([pasted(frame[..., ::-1], Image.fromarray(logo()), 372, 20)[..., ::-1]])
        assert_within(luma(result[None]), luma(wanted), 2)
    assert (results[:, :, :372] == frames[:, :, :372]).all()


def test_a_logo_is_upright_on_a_phones_clip(gst):
    needs("taginject")
    save_logo(gst.folder)
    turned = 'taginject tags="image-orientation=rotate-90"'
    stamp, upright = "cudaoverlay location=logo.png x=-10 y=20", "cudamirror video-direction=auto"
    before, after = gst.each(
        photo("coffee"), [f"{turned} ! {stamp} ! {upright}", f"{turned} ! {upright} ! {stamp}"]
    )
    assert_within(before, after, 0)


@pytest.mark.parametrize(
    ("screen", "key"),
    [
        ((64, 177, 0), "0x00ff00"),
        ((80, 160, 70), "0x00ff00"),
        ((60, 170, 110), "0x6eaa3c"),
        ((120, 170, 60), "0x3caa78"),
        ((187, 71, 0), "0x0047bb"),
        ((190, 80, 40), "0x0000ff"),
    ],
)
def test_a_screen_vanishes_with_its_shadow_and_the_person_stays(gst, screen, key):
    person, inside = before_a_screen(screen)
    back, front = to_nv12(handheld(1)), to_nv12([person])
    gst.launch(
        f"cudaoverlay name=o key-color={key} ! filesink location=out.nv12 "
        f"{nv12_source(gst, back, 'back')} ! o.sink_0 {nv12_source(gst, front, 'front')} ! o.sink_1"
    )
    result = from_nv12(np.fromfile(gst.folder / "out.nv12", np.uint8).reshape(back.shape))[0]
    for part, wanted in ((inside, front), (~inside, back)):
        clear_of_edge = cv2.erode(np.uint8(part), np.ones((5, 5))) > 0
        errors = np.abs(result - from_nv12(wanted)[0].astype(int)).max(2)[clear_of_edge]
        assert np.percentile(errors, 99.9) <= 8
