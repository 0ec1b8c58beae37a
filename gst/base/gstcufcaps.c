/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufcaps.h"

static void
append_formats (GstCaps *caps, const gchar *feature, gint height_multiple)
{
  GValue formats = G_VALUE_INIT, name = G_VALUE_INIT, heights = G_VALUE_INIT;

  g_value_init (&formats, GST_TYPE_LIST);
  for (const CufFormat *format = cuf_formats; format < cuf_formats + cuf_n_formats; format++) {
    if (!feature || gst_cuf_cuda_height_multiple (format) == height_multiple) {
      g_value_set_static_string (g_value_init (&name, G_TYPE_STRING), format->name);
      gst_value_list_append_and_take_value (&formats, &name);
    }
  }
  if (gst_value_list_get_size (&formats) > 0) {
    GstStructure *structure = gst_structure_new_empty ("video/x-raw");

    gst_structure_set_value (structure, "format",
        gst_value_list_get_size (&formats) > 1 ? &formats : gst_value_list_get_value (&formats, 0));
    gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, CUF_MAX_SIZE, NULL);
    gst_value_set_int_range_step (g_value_init (&heights, GST_TYPE_INT_RANGE), height_multiple,
        CUF_MAX_SIZE, height_multiple);
    gst_structure_take_value (structure, "height", &heights);
    gst_structure_set (structure, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
    gst_caps_append_structure_full (
        caps, structure, feature ? gst_caps_features_from_string (feature) : NULL);
  }
  g_value_unset (&formats);
}

GstCaps *
gst_cuf_caps_supported (gboolean with_cuda_memory)
{
  static GstCaps *supported[2];
  static gsize made;

  if (g_once_init_enter (&made)) {
    for (gint cuda = 0; cuda < 2; cuda++) {
      supported[cuda] = gst_caps_new_empty ();
      append_formats (supported[cuda], NULL, 1);
      for (gint multiple = 1; cuda && multiple <= 2; multiple++)
        append_formats (supported[cuda], GST_CUF_CUDA_FEATURE, multiple);
      GST_MINI_OBJECT_FLAG_SET (supported[cuda], GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    }
    g_once_init_leave (&made, 1);
  }
  return gst_caps_ref (supported[with_cuda_memory ? 1 : 0]);
}

void
gst_cuf_add_pad_template (
    GstElementClass *klass, const gchar *name, GstPadDirection direction, GType pad_type)
{
  g_autoptr (GstCaps) caps = gst_cuf_caps_supported (TRUE);

  gst_element_class_add_pad_template (klass,
      pad_type == GST_TYPE_PAD
          ? gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps)
          : gst_pad_template_new_with_gtype (name, direction, GST_PAD_ALWAYS, caps, pad_type));
}

GstVideoChromaSite
gst_cuf_default_chroma_site (gint height)
{
  return height > 576 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_NONE;
}

/* A buffer of separate fields is not a frame. */
static gboolean
has_separate_fields (const GstStructure *structure)
{
  const gchar *mode = gst_structure_get_string (structure, "interlace-mode");

  return g_strcmp0 (mode, "alternate") == 0 || g_strcmp0 (mode, "fields") == 0;
}

gboolean
gst_cuf_port_set_caps (GstCufPort *port, const GstCaps *caps)
{
  GstVideoInfo *info = &port->info;
  CufPicture *picture = &port->picture;

  gst_cuf_port_clear (port);
  if (!gst_caps_is_fixed (caps))
    return FALSE;

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const CufFormat *format = cuf_format_by_name (gst_structure_get_string (structure, "format"));
  if (!format || has_separate_fields (structure) ||
      !gst_structure_get_int (structure, "width", &picture->width) ||
      !gst_structure_get_int (structure, "height", &picture->height) ||
      MIN (picture->width, picture->height) < 1 ||
      MAX (picture->width, picture->height) > CUF_MAX_SIZE ||
      !gst_video_info_from_caps (info, caps))
    return FALSE;
  if (info->par_n <= 0)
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
  port->cuda_memory =
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE);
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
  if (site && port->picture.format->family == CUF_FAMILY_YUV &&
      !gst_structure_has_field (structure, "chroma-site"))
    gst_structure_set (structure, "chroma-site", G_TYPE_STRING, site, NULL);
}

static void
transpose (GstStructure *structure)
{
  g_autoptr (GstStructure) before = gst_structure_copy (structure);
  gint par_n, par_d;

  gst_structure_set_value (structure, "width", gst_structure_get_value (before, "height"));
  gst_structure_set_value (structure, "height", gst_structure_get_value (before, "width"));
  if (gst_structure_get_fraction (before, "pixel-aspect-ratio", &par_n, &par_d) && par_n > 0)
    gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, par_d, par_n, NULL);
  else
    gst_structure_remove_field (structure, "pixel-aspect-ratio");
}

/* Whether a side is as demanded. From then on, the other pad's is free. */
static gboolean
transform_side (
    GstStructure *structure, const gchar *side, gint demanded, GstPadDirection direction)
{
  gint nearest = demanded;

  if (demanded > 0 && direction == GST_PAD_SRC) {
    gst_structure_fixate_field_nearest_int (structure, side, demanded);
    gst_structure_get_int (structure, side, &nearest);
  }
  if (demanded > 0 && direction == GST_PAD_SINK)
    gst_structure_set (structure, side, G_TYPE_INT, demanded, NULL);
  else
    gst_structure_remove_field (structure, side);
  return nearest == demanded;
}

static void
forget_colors (GstStructure *structure)
{
  gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
}

static GstStaticCaps gray8_caps = GST_STATIC_CAPS ("video/x-raw, format=(string)GRAY8");

static gboolean
allows_gray8 (const GstStructure *structure)
{
  g_autoptr (GstCaps) gray8 = gst_static_caps_get (&gray8_caps);

  return gst_structure_can_intersect (structure, gst_caps_get_structure (gray8, 0));
}

static gboolean
has_only_gray8 (GstCaps *caps)
{
  g_autoptr (GstCaps) gray8 = gst_static_caps_get (&gray8_caps);

  return gst_caps_is_subset (caps, gray8);
}

/* Sorts what a structure can become by how much work that is: `kept` changes nothing that it need
 * not, `resized` keeps the format, and `converted` is the rest. */
typedef struct {
  GstCaps *kept, *resized, *converted;
} Candidates;

static void
merge (GstCaps **caps, const GstStructure *structure)
{
  *caps = gst_caps_merge_structure (*caps, gst_structure_copy (structure));
}

static void
transform_structure (const GstCufShape *shape, GstPadDirection direction, GstStructure *structure,
    Candidates *candidates)
{
  if (shape->transposes)
    transpose (structure);
  if (!shape->width && !shape->height && !shape->crops)
    merge (&candidates->kept, structure);

  if (shape->size_rule != GST_CUF_SIZE_KEEP &&
      !(transform_side (structure, "width", shape->width, direction) &&
          transform_side (structure, "height", shape->height, direction)))
    return;
  if (shape->size_rule == GST_CUF_SIZE_SCALE)
    gst_structure_remove_field (structure, "pixel-aspect-ratio");
  merge (&candidates->resized, structure);

  if (shape->format_rule == GST_CUF_FORMAT_KEEP ||
      (shape->format_rule == GST_CUF_FORMAT_KEEP_OR_GRAY8 && direction == GST_PAD_SRC &&
          !allows_gray8 (structure)))
    return;
  forget_colors (structure);
  if (shape->format_rule == GST_CUF_FORMAT_KEEP_OR_GRAY8 && direction == GST_PAD_SINK)
    gst_structure_set (structure, "format", G_TYPE_STRING, "GRAY8", NULL);
  merge (&candidates->converted, structure);
}

GstCaps *
gst_cuf_caps_transform (const GstCufShape *shape, GstPadDirection direction, const GstCaps *caps,
    gboolean with_cuda_memory)
{
  g_autoptr (GstCaps) supported = gst_cuf_caps_supported (with_cuda_memory);
  g_autoptr (GstCaps) usable =
      gst_caps_intersect_full ((GstCaps *) caps, supported, GST_CAPS_INTERSECT_FIRST);
  Candidates candidates = { gst_caps_new_empty (), gst_caps_new_empty (), gst_caps_new_empty () };

  GstCufShape offered = *shape;

  /* A converter upstream would pass on any format that it is offered. */
  if (shape->draws_color && direction == GST_PAD_SRC && !has_only_gray8 (usable))
    offered.format_rule = GST_CUF_FORMAT_KEEP;
  for (guint i = 0; i < gst_caps_get_size (usable); i++) {
    g_autoptr (GstStructure) structure = gst_structure_copy (gst_caps_get_structure (usable, i));

    if (!has_separate_fields (structure))
      transform_structure (&offered, direction, structure, &candidates);
  }

  g_autoptr (GstCaps) plain =
      gst_caps_merge (gst_caps_merge (candidates.kept, candidates.resized), candidates.converted);
  GstCaps *result = gst_caps_intersect_full (plain, supported, GST_CAPS_INTERSECT_FIRST);
  if (with_cuda_memory) {
    gst_caps_set_features_simple (plain, gst_caps_features_from_string (GST_CUF_CUDA_FEATURE));
    result = gst_caps_merge (
        result, gst_caps_intersect_full (plain, supported, GST_CAPS_INTERSECT_FIRST));
  }
  return result;
}
