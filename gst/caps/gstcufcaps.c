/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufcaps.h"

#include "gst/memory/gstcufcuda.h"

const GstCufFormats *
gst_cuf_shape_formats (const GstCufShape *shape, GstPadDirection direction)
{
  return direction == GST_PAD_SINK && shape->input_formats ? shape->input_formats : shape->formats;
}

gboolean
gst_cuf_shape_equal (const GstCufShape *a, const GstCufShape *b)
{
  return a->formats == b->formats && a->size_rule == b->size_rule &&
      a->format_rule == b->format_rule && a->transposes == b->transposes && a->crops == b->crops &&
      a->draws_color == b->draws_color && a->covers == b->covers &&
      a->takes_overlays == b->takes_overlays && a->width == b->width && a->height == b->height &&
      a->natural_width == b->natural_width && a->natural_height == b->natural_height &&
      a->interlacing.fields == b->interlacing.fields &&
      a->interlacing.rate == b->interlacing.rate && a->color.mode == b->color.mode &&
      a->color.peak == b->color.peak;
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

static GstStaticCaps gray8_caps = GST_STATIC_CAPS ("video/x-raw, format=(string)GRAY8");

static gboolean
allows_format (const GstStructure *structure, const gchar *format)
{
  g_autoptr (GstStructure) wanted =
      gst_structure_new ("video/x-raw", "format", G_TYPE_STRING, format, NULL);

  return gst_structure_can_intersect (structure, wanted);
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
  const gboolean demosaics = shape->format_rule == GST_CUF_FORMAT_DEMOSAIC,
                 may_keep_format = shape->format_rule != GST_CUF_FORMAT_GRAY16 && !demosaics;
  /* The one other format that the output can have, if it cannot have any. */
  const gchar *only = shape->format_rule == GST_CUF_FORMAT_GRAY16 ? "GRAY16_LE"
      : shape->format_rule == GST_CUF_FORMAT_KEEP_OR_GRAY8        ? "GRAY8"
                                                                  : NULL;

  if (shape->transposes)
    transpose (structure);
  if (may_keep_format && !shape->width && !shape->height && !shape->crops)
    merge (&candidates->kept, structure);

  if (shape->size_rule != GST_CUF_SIZE_KEEP &&
      !(transform_side (structure, "width", shape->width, direction) &&
          transform_side (structure, "height", shape->height, direction)))
    return;
  if (shape->size_rule == GST_CUF_SIZE_SCALE)
    gst_structure_remove_field (structure, "pixel-aspect-ratio");
  if (may_keep_format)
    merge (&candidates->resized, structure);

  if (shape->format_rule == GST_CUF_FORMAT_KEEP ||
      (only && direction == GST_PAD_SRC && !allows_format (structure, only)))
    return;
  gst_cuf_colors_forget (structure);
  if (demosaics)
    gst_structure_set_name (structure, direction == GST_PAD_SINK ? "video/x-raw" : "video/x-bayer");
  if (only && direction == GST_PAD_SINK)
    gst_structure_set (structure, "format", G_TYPE_STRING, only, NULL);
  merge (&candidates->converted, structure);
}

/* Of the caps, those that the pad can have, and whose buffers we can read. */
static GstCaps *
find_usable (const GstCufFormats *formats, const GstCaps *caps, gboolean with_cuda_memory)
{
  GstCaps *usable = gst_caps_make_writable (gst_caps_intersect_full ((GstCaps *) caps,
      gst_cuf_formats_caps (formats, with_cuda_memory), GST_CAPS_INTERSECT_FIRST));

  for (guint i = gst_caps_get_size (usable); i-- > 0;) {
    if (gst_cuf_has_separate_fields (gst_caps_get_structure (usable, i)) &&
        !gst_caps_features_contains (
            gst_caps_get_features (usable, i), GST_CAPS_FEATURE_FORMAT_INTERLACED))
      gst_caps_remove_structure (usable, i);
  }
  return usable;
}

/* Adds the candidates in one kind of memory, as far as the pad supports them. */
static GstCaps *
merge_with_feature (GstCaps *result, GstCaps *candidates, const gchar *feature, GstCaps *supported)
{
  gst_caps_set_features_simple (
      candidates, feature ? gst_caps_features_from_string (feature) : NULL);
  return gst_caps_merge (
      result, gst_caps_intersect_full (candidates, supported, GST_CAPS_INTERSECT_FIRST));
}

/* Single fields have a feature of their own. An output has them only if the input does. */
static GstCaps *
add_features (const GstCufFormats *formats, GstPadDirection direction, const GstCaps *candidates,
    gboolean with_cuda_memory)
{
  GstCaps *supported = gst_cuf_formats_caps (formats, with_cuda_memory);
  g_autoptr (GstCaps) frames = gst_caps_new_empty (), fields = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    const GstStructure *structure = gst_caps_get_structure (candidates, i);
    const gboolean is_alternate = gst_cuf_has_separate_fields (structure);

    if (!is_alternate)
      gst_caps_append_structure (frames, gst_structure_copy (structure));
    if (formats->alternate && (is_alternate || direction == GST_PAD_SINK))
      gst_caps_append_structure (fields, gst_structure_copy (structure));
  }

  GstCaps *result = merge_with_feature (gst_caps_new_empty (), frames, NULL, supported);
  if (with_cuda_memory)
    result = merge_with_feature (result, frames, GST_CUF_CUDA_FEATURE, supported);
  return merge_with_feature (result, fields, GST_CAPS_FEATURE_FORMAT_INTERLACED, supported);
}

static GstCaps *
transform_frames (const GstCufShape *shape, GstPadDirection direction, const GstCaps *caps,
    gboolean with_cuda_memory)
{
  const GstPadDirection other = direction == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK;
  g_autoptr (GstCaps) usable =
      find_usable (gst_cuf_shape_formats (shape, direction), caps, with_cuda_memory);
  g_autoptr (GstCaps) scans = gst_cuf_interlacing_transform (
      shape->interlacing, direction, usable, gst_caps_is_fixed (caps));
  Candidates candidates = { gst_caps_new_empty (), gst_caps_new_empty (), gst_caps_new_empty () };
  GstCufShape offered = *shape;

  /* A converter upstream would pass on any format that it is offered. */
  if (shape->draws_color && direction == GST_PAD_SRC && !has_only_gray8 (usable))
    offered.format_rule = GST_CUF_FORMAT_KEEP;
  for (guint i = 0; i < gst_caps_get_size (scans); i++) {
    g_autoptr (GstStructure) structure = gst_structure_copy (gst_caps_get_structure (scans, i));

    transform_structure (&offered, direction, structure, &candidates);
  }

  g_autoptr (GstCaps) all =
      gst_caps_merge (gst_caps_merge (candidates.kept, candidates.resized), candidates.converted);
  return add_features (gst_cuf_shape_formats (shape, other), other, all, with_cuda_memory);
}

GstCaps *
gst_cuf_caps_allow_overlays (const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCapsFeatures *features = gst_caps_features_copy (gst_caps_get_features (caps, i));

    gst_caps_features_add (features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
    gst_caps_append_structure_full (
        result, gst_structure_copy (gst_caps_get_structure (caps, i)), features);
  }
  return result;
}

GstCaps *
gst_cuf_caps_of_frames (const GstCufShape *shape, const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  for (guint i = 0; shape->takes_overlays && i < gst_caps_get_size (result); i++)
    gst_caps_features_remove (
        gst_caps_get_features (result, i), GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  return result;
}

GstCaps *
gst_cuf_caps_transform (const GstCufShape *shape, GstPadDirection direction, const GstCaps *caps,
    gboolean with_cuda_memory)
{
  if (!shape->takes_overlays)
    return transform_frames (shape, direction, caps, with_cuda_memory);
  if (direction == GST_PAD_SINK) {
    g_autoptr (GstCaps) frames = gst_cuf_caps_of_frames (shape, caps);

    return transform_frames (shape, direction, frames, with_cuda_memory);
  }

  g_autoptr (GstCaps) inputs = transform_frames (shape, direction, caps, with_cuda_memory);
  return gst_cuf_caps_allow_overlays (inputs);
}
