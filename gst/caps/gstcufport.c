/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufport.h"

#include "gst/memory/gstcufcuda.h"
#include "gst/memory/gstcufvideoinfo.h"

void
gst_cuf_port_drop_staging (GstCufPort *port)
{
  if (port->staging)
    gst_buffer_pool_set_active (port->staging, FALSE);
  gst_clear_object (&port->staging);
}

void
gst_cuf_port_clear (GstCufPort *port)
{
  gst_cuf_port_drop_staging (port);
  *port = (GstCufPort){ 0 };
}

gboolean
gst_cuf_has_separate_fields (const GstStructure *structure)
{
  const gchar *mode = gst_structure_get_string (structure, "interlace-mode");

  return g_strcmp0 (mode, "alternate") == 0 || g_strcmp0 (mode, "fields") == 0;
}

/* Far narrower than any frame of square pixels can be. A source that fixates an open range of
 * pixel-aspect-ratio ends up with 1/2147483647. */
static gboolean
has_absurd_shape (const GstVideoInfo *info)
{
  const gdouble shape =
      (gdouble) info->width * info->par_n / ((gdouble) info->height * info->par_d);

  return MAX (shape, 1 / shape) > 4.0 * CUF_MAX_SIZE;
}

gboolean
gst_cuf_port_set_caps (GstCufPort *port, const GstCaps *caps)
{
  GstVideoInfo *info = &port->info;
  CufPicture *picture = &port->picture;

  gst_cuf_port_clear (port);

  const CufFormat *format = gst_cuf_video_info_from_caps (info, caps, CUF_MAX_SIZE);
  const GstStructure *structure = format ? gst_caps_get_structure (caps, 0) : NULL;
  const GstCapsFeatures *features = format ? gst_caps_get_features (caps, 0) : NULL;
  if (!format ||
      (gst_cuf_has_separate_fields (structure) &&
          !(gst_cuf_port_is_alternate (port) &&
              gst_caps_features_contains (features, GST_CAPS_FEATURE_FORMAT_INTERLACED))))
    return FALSE;
  picture->width = info->width;
  picture->height = info->height;
  port->has_absurd_pixels = info->par_n > 0 && has_absurd_shape (info);
  if (info->par_n <= 0 || port->has_absurd_pixels)
    info->par_n = info->par_d = 1;

  /* GstVideoInfo forgets the siting of caps without colorimetry, and has no default for it with. */
  const gchar *site = gst_structure_get_string (structure, "chroma-site");
  info->chroma_site =
      site ? gst_video_chroma_site_from_string (site) : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (info->chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    info->chroma_site = gst_cuf_default_chroma_site (info->height);

  picture->format = format;
  picture->cosited[CUF_X] = info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED;
  picture->cosited[CUF_Y] = info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED;
  if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &picture->kr, &picture->kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &picture->kr, &picture->kb);
  picture->full_range = format->family == CUF_FAMILY_GRAY ||
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 ||
      (format->family == CUF_FAMILY_RGB && info->colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235);
  picture->light = gst_cuf_light_of (&info->colorimetry, caps);

  const CufPicture stored =
      gst_cuf_port_is_alternate (port) ? cuf_picture_field (picture, 0) : *picture;
  port->layout = gst_cuf_layout_of_picture (&stored, info->offset, info->stride);
  port->cuda_memory = gst_caps_features_contains (features, GST_CUF_CUDA_FEATURE);
  return TRUE;
}

void
gst_cuf_port_spell_out (const GstCufPort *port, GstStructure *structure)
{
  const gchar *given = gst_structure_get_string (structure, "colorimetry");
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&port->info.colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (port->info.chroma_site);
  GstVideoColorimetry parsed;

  if (colorimetry &&
      (!given || !gst_video_colorimetry_from_string (&parsed, given) ||
          parsed.matrix != port->info.colorimetry.matrix))
    gst_structure_set (structure, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (port->has_absurd_pixels)
    gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  if (site && port->picture.format->family == CUF_FAMILY_YUV &&
      !gst_structure_has_field (structure, "chroma-site"))
    gst_structure_set (structure, "chroma-site", G_TYPE_STRING, site, NULL);
}

gboolean
gst_cuf_port_check_same_colors (
    const GstCufPort *port, const gchar *name, const GstCufPort *wanted, CufError *error)
{
  const CufPicture *a = &port->picture, *b = &wanted->picture;

  if (a->format->family == CUF_FAMILY_GRAY ||
      (a->full_range == b->full_range &&
          (a->format->family != CUF_FAMILY_YUV || (a->kr == b->kr && a->kb == b->kb)) &&
          !gst_cuf_colors_look_different (&port->info.colorimetry, &wanted->info.colorimetry)))
    return TRUE;

  g_autofree gchar *own = gst_video_colorimetry_to_string (&port->info.colorimetry),
                   *other = gst_video_colorimetry_to_string (&wanted->info.colorimetry);
  return cuf_bad_frame (error,
      "%s has the colorimetry %s, and the other input %s; put cudaresize ! "
      "video/x-raw,colorimetry=%s in front of it",
      name, own, other, other);
}

GstClockTime
gst_cuf_usual_duration (const GstCufPort *port)
{
  const GstVideoInfo *info = &port->info;
  const GstClockTime frame = info->fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
      : GST_CUF_USUAL_FRAME_DURATION;

  return gst_cuf_port_is_alternate (port) ? frame / 2 : frame;
}
