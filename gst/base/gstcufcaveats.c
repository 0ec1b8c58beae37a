/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufcaveats.h"

#define caveat(notices, ...) \
  cuf_error_set (gst_cuf_notices_next (notices), CUF_ERROR_BAD_FRAME, __VA_ARGS__)

void
gst_cuf_find_caveats (
    const GstCufNegotiation *negotiation, gboolean keeps_fields, GstCufNotices *notices)
{
  const GstVideoInfo *in = &negotiation->in.info, *out = &negotiation->out.info;

  if (!keeps_fields)
    caveat (notices,
        "the video is interlaced, and this mixes or swaps its fields; put deinterlace in front");
  if (negotiation->in.has_absurd_pixels)
    caveat (
        notices, "the input's pixel-aspect-ratio leaves no picture to show; using square pixels");
  if (negotiation->shape.format_rule == GST_CUF_FORMAT_CONVERT &&
      gst_cuf_colors_look_different (&in->colorimetry, &out->colorimetry)) {
    g_autofree gchar *from = gst_video_colorimetry_to_string (&in->colorimetry);
    g_autofree gchar *to = gst_video_colorimetry_to_string (&out->colorimetry);

    caveat (notices,
        "downstream insists on %s for %s, but transfer functions and primaries are not converted, "
        "so the colours will look wrong",
        to, from);
  }
}
