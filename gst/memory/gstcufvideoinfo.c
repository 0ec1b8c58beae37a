/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufvideoinfo.h"

const gchar *
gst_cuf_media_type (const CufFormat *format)
{
  return format->family == CUF_FAMILY_BAYER ? "video/x-bayer" : "video/x-raw";
}

static gboolean
read_mosaic (GstVideoInfo *info, const GstCaps *caps, const CufFormat *format)
{
  g_autoptr (GstCaps) grey = gst_caps_copy (caps);
  GstStructure *structure = gst_caps_get_structure (grey, 0);

  gst_structure_set_name (structure, "video/x-raw");
  gst_structure_set (
      structure, "format", G_TYPE_STRING, format->depth > 8 ? "GRAY16_LE" : "GRAY8", NULL);
  if (!gst_video_info_from_caps (info, grey))
    return FALSE;
  info->stride[0] = GST_ROUND_UP_4 (info->width) * cuf_format_sample_bytes (format);
  info->size = (gsize) info->stride[0] * info->height;
  return gst_video_colorimetry_from_string (&info->colorimetry, GST_VIDEO_COLORIMETRY_SRGB);
}

const CufFormat *
gst_cuf_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps, gint most)
{
  if (!caps || !gst_caps_is_fixed (caps))
    return NULL;

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const CufFormat *format = cuf_format_by_name (gst_structure_get_string (structure, "format"));
  gint width = 0, height = 0;

  gst_structure_get (structure, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (!format || !gst_structure_has_name (structure, gst_cuf_media_type (format)) ||
      MIN (width, height) < 1 || MAX (width, height) > most)
    return NULL;
  if (format->family == CUF_FAMILY_BAYER)
    return read_mosaic (info, caps, format) ? format : NULL;
  return gst_video_info_from_caps (info, caps) ? format : NULL;
}
