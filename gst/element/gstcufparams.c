/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufparams.h"

#include "common/border.h"

GST_CUF_DEFINE_ENUM (gst_cuf_border_mode_get_type, "GstCufBorderMode",
    { CUF_BORDER_CONSTANT, "The border colour", "constant" },
    { CUF_BORDER_REPLICATE, "aaa|abcd|ddd", "replicate" },
    { CUF_BORDER_REFLECT, "cba|abcd|dcb", "reflect" }, { CUF_BORDER_WRAP, "bcd|abcd|abc", "wrap" },
    { CUF_BORDER_REFLECT_101, "dcb|abcd|cba", "reflect101" });

gboolean
gst_cuf_accept_odd (gint size, CufError *error)
{
  return size == 0 || size % 2 == 1 || cuf_invalid (error, "%d is not odd", size);
}

GParamSpec *
gst_cuf_bit_depth_param (void)
{
  return g_param_spec_int ("bit-depth", "Bit depth",
      "How many low bits of GRAY16 hold the data, from 8 (0 = all)", 0, 16, 0, GST_CUF_PARAM);
}

gboolean
gst_cuf_accept_bit_depth (gint depth, CufError *error)
{
  return depth == 0 || depth >= 8 || cuf_invalid (error, "%d is neither 0 nor from 8 to 16", depth);
}

void
gst_cuf_notice_bit_depth (GstCufNotices *notices, gint depth, const CufPicture *picture)
{
  if (depth > 0 && depth != cuf_picture_data_depth (picture, depth))
    gst_cuf_notice (
        notices, "bit-depth has no effect on %s, only on GRAY16", picture->format->name);
}

static GST_CUF_DEFINE_ENUM (alpha_mode_get_type, "GstCufAlphaMode",
    { GST_CUF_ALPHA_STRAIGHT, "It weighs colour, and shows border-color where the output has none",
        "straight" },
    { GST_CUF_ALPHA_CHANNEL, "It is one more channel", "channel" });

GParamSpec *
gst_cuf_alpha_mode_param (void)
{
  return g_param_spec_enum ("alpha-mode", "Alpha mode", "What the input's alpha means",
      alpha_mode_get_type (), GST_CUF_ALPHA_STRAIGHT, GST_CUF_PARAM);
}

static GST_CUF_DEFINE_ENUM (color_mode_get_type, "GstCufColorMode",
    { CUF_COLOR_AUTO, "Convert, but take BT.601, BT.709 and sRGB as one", "auto" },
    { CUF_COLOR_EXACT, "Convert among those too", "exact" },
    { CUF_COLOR_NONE, "Only relabel", "none" });

GParamSpec *
gst_cuf_color_mode_param (void)
{
  return g_param_spec_enum ("color-mode", "Colour mode",
      "What happens where transfer functions or primaries differ", color_mode_get_type (),
      CUF_COLOR_AUTO, GST_CUF_PARAM);
}

GParamSpec *
gst_cuf_peak_param (void)
{
  return g_param_spec_int ("peak", "Peak",
      "The brightest that HDR input gets, in nits (0 = as its caps say, or else 1000)", 0, 10000, 0,
      GST_CUF_PARAM);
}
