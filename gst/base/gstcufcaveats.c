/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufcaveats.h"

void
gst_cuf_find_caveats (
    const GstCufNegotiation *negotiation, gboolean keeps_fields, GstCufNotices *notices)
{
  const GstVideoInfo *in = &negotiation->in.info, *out = &negotiation->out.info;

  if (!keeps_fields)
    gst_cuf_caveat (notices,
        "the video is interlaced, and this mixes or swaps its fields; put deinterlace in front");
  if (negotiation->in.has_absurd_pixels)
    gst_cuf_caveat (
        notices, "the input's pixel-aspect-ratio leaves no picture to show; using square pixels");
  if (negotiation->shape.format_rule == GST_CUF_FORMAT_CONVERT &&
      gst_cuf_colors_look_different (&in->colorimetry, &out->colorimetry)) {
    g_autofree gchar *from = gst_video_colorimetry_to_string (&in->colorimetry);
    g_autofree gchar *to = gst_video_colorimetry_to_string (&out->colorimetry);

    gst_cuf_caveat (notices,
        "downstream insists on %s for %s, but transfer functions and primaries are not converted, "
        "so the colours will look wrong",
        to, from);
  }
}
