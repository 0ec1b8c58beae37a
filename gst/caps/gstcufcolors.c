/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufcolors.h"

#define MASTERING "mastering-display-info"
#define LIGHT_LEVEL "content-light-level"

enum {
  /* Files give peaks beyond these when their writer confused the units. */
  LEAST_PEAK = 100,
  MOST_PEAK = 10000,
  MASTERING_UNITS_PER_NIT = 10000
};

static CufCurve
curve_of (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->transfer) {
    /* clang-format off */
    case GST_VIDEO_TRANSFER_SRGB: return CUF_CURVE_SRGB;
    case GST_VIDEO_TRANSFER_GAMMA10: return CUF_CURVE_LINEAR;
    case GST_VIDEO_TRANSFER_GAMMA18: return CUF_CURVE_GAMMA18;
    case GST_VIDEO_TRANSFER_GAMMA20: return CUF_CURVE_GAMMA20;
    case GST_VIDEO_TRANSFER_GAMMA22: return CUF_CURVE_GAMMA22;
    case GST_VIDEO_TRANSFER_ADOBERGB: return CUF_CURVE_ADOBE;
    case GST_VIDEO_TRANSFER_LOG100: return CUF_CURVE_LOG100;
    case GST_VIDEO_TRANSFER_LOG316: return CUF_CURVE_LOG316;
    case GST_VIDEO_TRANSFER_SMPTE2084: return CUF_CURVE_PQ;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67: return CUF_CURVE_HLG;
    /* clang-format on */
    case GST_VIDEO_TRANSFER_GAMMA28:
      /* PAL broadcasts are often labelled so, and are BT.601 like all the others. */
      return colorimetry->primaries == GST_VIDEO_COLOR_PRIMARIES_BT470BG ? CUF_CURVE_VIDEO
                                                                         : CUF_CURVE_GAMMA28;
    default:
      return CUF_CURVE_VIDEO;
  }
}

static CufPrimaries
primaries_of (GstVideoColorPrimaries primaries)
{
  /* clang-format off */
  switch (primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG: return CUF_PRIMARIES_BT601_625;
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M: return CUF_PRIMARIES_BT601_525;
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213: return CUF_PRIMARIES_EBU3213;
    case GST_VIDEO_COLOR_PRIMARIES_BT470M: return CUF_PRIMARIES_BT470M;
    case GST_VIDEO_COLOR_PRIMARIES_FILM: return CUF_PRIMARIES_FILM;
    case GST_VIDEO_COLOR_PRIMARIES_BT2020: return CUF_PRIMARIES_BT2020;
    case GST_VIDEO_COLOR_PRIMARIES_ADOBERGB: return CUF_PRIMARIES_ADOBE;
    case GST_VIDEO_COLOR_PRIMARIES_SMPTEST428: return CUF_PRIMARIES_XYZ;
    case GST_VIDEO_COLOR_PRIMARIES_SMPTERP431: return CUF_PRIMARIES_DCI_P3;
    case GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432: return CUF_PRIMARIES_DISPLAY_P3;
    default: return CUF_PRIMARIES_BT709;
  }
  /* clang-format on */
}

static gboolean
is_likely_peak (guint nits)
{
  return nits >= LEAST_PEAK && nits <= MOST_PEAK;
}

static guint16
peak_of (const GstCaps *caps)
{
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel level;

  if (gst_video_content_light_level_from_caps (&level, caps) &&
      is_likely_peak (level.max_content_light_level))
    return level.max_content_light_level;

  const guint nits = gst_video_mastering_display_info_from_caps (&display, caps)
      ? display.max_display_mastering_luminance / MASTERING_UNITS_PER_NIT
      : 0;
  return is_likely_peak (nits) ? (guint16) nits : 0;
}

CufLight
gst_cuf_light_of (const GstVideoColorimetry *colorimetry, const GstCaps *caps)
{
  CufLight light = { curve_of (colorimetry), primaries_of (colorimetry->primaries) };

  light.peak = caps && cuf_light_is_hdr (light) ? peak_of (caps) : 0;
  return light;
}

gboolean
gst_cuf_colors_look_different (const GstVideoColorimetry *from, const GstVideoColorimetry *to)
{
  const CufLight a = gst_cuf_light_of (from, NULL), b = gst_cuf_light_of (to, NULL);

  return (a.curve != b.curve && from->transfer != GST_VIDEO_TRANSFER_UNKNOWN &&
             (cuf_light_is_hdr (a) || cuf_light_is_hdr (b))) ||
      (a.primaries != b.primaries && from->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
          (cuf_light_is_wide (a) || cuf_light_is_wide (b)));
}

GstVideoChromaSite
gst_cuf_default_chroma_site (gint height)
{
  return height > 576 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_NONE;
}

void
gst_cuf_colors_forget (GstStructure *structure)
{
  gst_structure_remove_fields (
      structure, "format", "colorimetry", "chroma-site", MASTERING, LIGHT_LEVEL, NULL);
}

/* Few players and programs look for HDR or a wide gamut in 8 bits that came from more, or in RGB.
 */
static gboolean
becomes_ordinary (const GstCufColorSource *source, const CufFormat *format)
{
  const CufPicture *in = source->picture;

  if (!cuf_light_is_hdr (in->light) && !cuf_light_is_wide (in->light))
    return FALSE;
  /* What other elements give as grey is a mask or a count, and no light at all. */
  if (source->params.mode == CUF_COLOR_NONE)
    return format->family == CUF_FAMILY_GRAY && in->format->family != CUF_FAMILY_GRAY;
  return source->fixed != GST_CUF_COLORS_FREE ||
      (format->depth == 8 &&
          (in->format->depth > 8 ||
              (in->format->family == CUF_FAMILY_YUV && format->family != CUF_FAMILY_YUV)));
}

static GstVideoColorimetry
natural_colorimetry (const GstCufColorSource *source, const CufFormat *format, gint height)
{
  const CufFamily from = source->picture->format->family;
  const gboolean is_yuv = format->family == CUF_FAMILY_YUV;
  GstVideoColorimetry colorimetry = source->info->colorimetry;
  GstVideoInfo defaults;

  gst_video_info_set_format (&defaults, gst_video_format_from_string (format->name), 1, height);
  if (from == CUF_FAMILY_GRAY && is_yuv) {
    colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    colorimetry.matrix = colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN
        ? GST_VIDEO_COLOR_MATRIX_BT601
        : colorimetry.matrix;
  } else if (from != format->family) {
    colorimetry.range = defaults.colorimetry.range;
    colorimetry.matrix = defaults.colorimetry.matrix;
  }

  if (becomes_ordinary (source, format)) {
    colorimetry.matrix = is_yuv ? GST_VIDEO_COLOR_MATRIX_BT709 : colorimetry.matrix;
    colorimetry.transfer =
        format->family == CUF_FAMILY_RGB ? GST_VIDEO_TRANSFER_SRGB : GST_VIDEO_TRANSFER_BT709;
    colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
  if (source->fixed != GST_CUF_COLORS_FREE) {
    colorimetry.range = is_yuv && source->fixed == GST_CUF_COLORS_BT601
        ? GST_VIDEO_COLOR_RANGE_16_235
        : GST_VIDEO_COLOR_RANGE_0_255;
    colorimetry.matrix = is_yuv ? GST_VIDEO_COLOR_MATRIX_BT601 : colorimetry.matrix;
  }
  return colorimetry;
}

static void
fixate_string (GstStructure *structure, const gchar *field, const gchar *target)
{
  if (target && !gst_structure_has_field (structure, field))
    gst_structure_set (structure, field, G_TYPE_STRING, target, NULL);
  else if (target)
    gst_structure_fixate_field_string (structure, field, target);
}

/* Of a choice of colorimetry: 0 for the natural one, and more for more work. */
static gint
colorimetry_cost (const GstVideoColorimetry *natural, const GValue *choice)
{
  GstVideoColorimetry parsed;

  if (!G_VALUE_HOLDS_STRING (choice) ||
      !gst_video_colorimetry_from_string (&parsed, g_value_get_string (choice)))
    return G_MAXINT;
  return !gst_video_colorimetry_is_equal (&parsed, natural) +
      2 * (parsed.matrix != natural->matrix || parsed.range != natural->range) +
      4 * gst_cuf_colors_look_different (natural, &parsed);
}

static void
fixate_colorimetry (const GstVideoColorimetry *natural, GstStructure *out)
{
  const GValue *choices = gst_structure_get_value (out, "colorimetry");
  g_autofree gchar *best = gst_video_colorimetry_to_string (natural);
  gint least = G_MAXINT;

  for (guint i = 0;
       choices && GST_VALUE_HOLDS_LIST (choices) && i < gst_value_list_get_size (choices); i++) {
    const GValue *choice = gst_value_list_get_value (choices, i);
    const gint cost = colorimetry_cost (natural, choice);

    if (cost < least) {
      least = cost;
      g_free (best);
      best = g_value_dup_string (choice);
    }
  }
  fixate_string (out, "colorimetry", best);
}

/* The input's fields stay while its curve does. New PQ says how bright it can be, so that a later
 * tone mapping does not dim it for highlights that it cannot have. */
static void
fixate_hdr_fields (const GstCufColorSource *source, GstStructure *out)
{
  const GstStructure *in = gst_caps_get_structure (source->caps, 0);
  const gchar *name = gst_structure_get_string (out, "colorimetry");
  GstVideoColorimetry colorimetry;

  if (!name || !gst_video_colorimetry_from_string (&colorimetry, name))
    return;
  if (colorimetry.transfer == source->info->colorimetry.transfer) {
    fixate_string (out, MASTERING, gst_structure_get_string (in, MASTERING));
    fixate_string (out, LIGHT_LEVEL, gst_structure_get_string (in, LIGHT_LEVEL));
    return;
  }

  const CufLightChange change = cuf_light_change (
      source->picture->light, gst_cuf_light_of (&colorimetry, NULL), source->params);
  if (change.to.curve == CUF_CURVE_PQ) {
    g_autofree gchar *level = gst_video_content_light_level_to_string (
        &(GstVideoContentLightLevel){ .max_content_light_level = change.from.peak });

    fixate_string (out, LIGHT_LEVEL, level);
  }
}

void
gst_cuf_colors_fixate (const GstCufColorSource *source, const CufFormat *format, GstStructure *out)
{
  gint height = 1;

  gst_structure_get_int (out, "height", &height);

  const GstVideoColorimetry natural = natural_colorimetry (source, format, height);
  g_autofree gchar *site = gst_video_chroma_site_to_string (source->fixed != GST_CUF_COLORS_FREE
          ? GST_VIDEO_CHROMA_SITE_JPEG
          : source->picture->format->family == CUF_FAMILY_YUV
          ? source->info->chroma_site
          : gst_cuf_default_chroma_site (height));

  fixate_colorimetry (&natural, out);
  if (format->family == CUF_FAMILY_YUV)
    fixate_string (out, "chroma-site", site);
  fixate_hdr_fields (source, out);
}
