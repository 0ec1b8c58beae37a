/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcuffixate.h"

#include <math.h>

#include "gst/memory/gstcufcuda.h"

#define PAR "pixel-aspect-ratio"

gint
gst_cuf_round_size (gdouble size, gint multiple)
{
  return (gint) CLAMP (floor (size / multiple + 0.5 + 1e-9), 1, 1e9 / multiple) * multiple;
}

/* Narrows the caps to those that fit `wanted`, unless none do. Takes both. */
static GstCaps *
prefer (GstCaps *caps, GstCaps *wanted)
{
  GstCaps *narrowed = gst_caps_intersect_full (caps, wanted, GST_CAPS_INTERSECT_FIRST);

  if (!gst_caps_is_empty (narrowed))
    gst_caps_replace (&caps, narrowed);
  gst_caps_unref (narrowed);
  gst_caps_unref (wanted);
  return caps;
}

static GstCaps *
in_memory (GstCaps *caps, gboolean cuda)
{
  gst_caps_set_features_simple (
      caps, cuda ? gst_caps_features_from_string (GST_CUF_CUDA_FEATURE) : NULL);
  return caps;
}

/* The first of downstream's entries that is allowed, or else empty caps. */
static GstCaps *
first_choice (GstCaps *downstream, GstCaps *allowed)
{
  for (guint i = 0; i < gst_caps_get_size (downstream); i++) {
    g_autoptr (GstCaps) entry = gst_caps_copy_nth (downstream, i);

    if (gst_caps_can_intersect (entry, allowed))
      return g_steal_pointer (&entry);
  }
  return gst_caps_new_empty ();
}

static gboolean
prefers_cuda_memory (GstCaps *downstream, GstCaps *allowed)
{
  g_autoptr (GstCaps) first = first_choice (downstream, allowed);
  const GstCapsFeatures *features =
      gst_caps_is_empty (first) ? NULL : gst_caps_get_features (first, 0);

  return features && !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, GST_CUF_CUDA_FEATURE);
}

/* What the caps, which it takes, say of the size alone. */
static GstCaps *
size_of (GstCaps *caps, gboolean cuda)
{
  static const gchar *const fields[] = { "width", "height", PAR };
  GstCaps *size = gst_caps_new_empty_simple ("video/x-raw");

  for (guint i = 0; i < G_N_ELEMENTS (fields) && !gst_caps_is_empty (caps); i++) {
    const GValue *value = gst_structure_get_value (gst_caps_get_structure (caps, 0), fields[i]);

    if (value)
      gst_caps_set_value (size, fields[i], value);
  }
  gst_caps_unref (caps);
  return in_memory (size, cuda);
}

/* What a conversion loses, worst first: the colour, alpha, the family, bits, and chroma. The last
 * counts only for deep video: from 8 bits, an encoder should get 4:2:0, which every player takes.
 */
static gint
format_cost (const CufFormat *in, const CufFormat *out)
{
  const gint depth = out->depth - in->depth;

  if (in == out)
    return 0;
  return 1 +
      (out->family == in->family               ? 0
              : out->family == CUF_FAMILY_GRAY ? 2000
                                               : 1000) +
      (depth < 0 ? 100 - 2 * depth : 2 * depth) +
      (out->family == CUF_FAMILY_RGB && out->has_alpha != in->has_alpha) +
      (in->has_alpha && !out->has_alpha ? 1500 : 0) +
      4 * (in->depth > 8 && out->sub_x + out->sub_y > in->sub_x + in->sub_y);
}

static GstCaps *
caps_of_format (const CufFormat *format, gboolean cuda)
{
  return in_memory (
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format->name, NULL), cuda);
}

static const CufFormat *
choose_format (const GstCufFormats *formats, const CufFormat *in, GstCaps *allowed, gboolean cuda)
{
  const CufFormat *best = NULL;

  for (guint i = 0; i < formats->count; i++) {
    const CufFormat *format = formats->list[i];

    if (!best || format_cost (in, format) < format_cost (in, best)) {
      g_autoptr (GstCaps) caps = caps_of_format (format, cuda);
      best = gst_caps_can_intersect (caps, allowed) ? format : best;
    }
  }
  return best;
}

static gint
fixate_int (GstStructure *structure, const gchar *field, gint target)
{
  gst_structure_fixate_field_nearest_int (structure, field, target);
  gst_structure_get_int (structure, field, &target);
  return target;
}

static gint
nearest_int (const GstStructure *structure, const gchar *field, gint target)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (structure);

  return fixate_int (copy, field, target);
}

static gdouble
fixate_par (GstStructure *structure, gint64 numerator, gint64 denominator)
{
  const gint64 divisor = gst_util_greatest_common_divisor_int64 (numerator, denominator);
  gint n = (gint) (numerator / divisor), d = (gint) (denominator / divisor);

  if (MAX (numerator, denominator) / divisor > G_MAXINT)
    gst_util_double_to_fraction (
        CLAMP ((gdouble) numerator / (gdouble) denominator, 1e-9, 1e9), &n, &d);
  if (!gst_structure_has_field (structure, PAR))
    gst_structure_set (structure, PAR, GST_TYPE_FRACTION, n, d, NULL);
  gst_structure_fixate_field_nearest_fraction (structure, PAR, n, d);
  gst_structure_get_fraction (structure, PAR, &n, &d);
  return n > 0 ? (gdouble) n / d : 1;
}

/* With a side demanded: square pixels, and the other side from the displayed shape. */
static void
fixate_demanded_size (
    const GstCufShape *shape, gdouble displayed, const CufFormat *format, GstStructure *out)
{
  const gdouble ratio = displayed / fixate_par (out, 1, 1);

  fixate_int (out, "width", gst_cuf_round_size (shape->height * ratio, 1 << format->sub_x));
  fixate_int (out, "height", gst_cuf_round_size (shape->width / ratio, 1 << format->sub_y));
}

/* videoscale's rules. Keep the size, and the displayed shape by the pixels' shape. Where that is
 * not allowed, keep the height, or else the width, and move the other side. */
static void
fixate_free_size (
    const GstCufShape *shape, const GstVideoInfo *in, gdouble displayed, GstStructure *out)
{
  const GValue *given_par = gst_structure_get_value (out, PAR);
  const gboolean par_was_fixed = given_par && gst_value_is_fixed (given_par);
  const gboolean width_is_fixed = gst_structure_has_field_typed (out, "width", G_TYPE_INT);
  const gboolean height_is_fixed = gst_structure_has_field_typed (out, "height", G_TYPE_INT);
  gint width = nearest_int (out, "width", shape->natural_width),
       height = nearest_int (out, "height", shape->natural_height);
  const gdouble ratio = displayed /
      fixate_par (out, (gint64) in->par_n * shape->natural_width * height,
          (gint64) in->par_d * shape->natural_height * width);
  const gint ideal_width = gst_cuf_round_size (height * ratio, 1),
             ideal_height = gst_cuf_round_size (width / ratio, 1);
  const gint moved_width = nearest_int (out, "width", ideal_width),
             moved_height = nearest_int (out, "height", ideal_height);
  const gboolean height_is_closer = (gint64) width * ABS (moved_height - ideal_height) <
      (gint64) height * ABS (moved_width - ideal_width);

  const gboolean width_settles_it =
      height_is_fixed || (!width_is_fixed && moved_width == ideal_width);

  if (!width_settles_it &&
      (width_is_fixed || moved_height == ideal_height || (par_was_fixed && height_is_closer)))
    height = moved_height;
  else if (width_settles_it || par_was_fixed)
    width = moved_width;
  fixate_int (out, "width", width);
  fixate_int (out, "height", height);
}

static void
fixate_size (
    const GstCufShape *shape, const GstVideoInfo *in, const CufFormat *format, GstStructure *out)
{
  const gdouble displayed =
      (gdouble) shape->natural_width * in->par_n / ((gdouble) shape->natural_height * in->par_d);

  if (shape->size_rule != GST_CUF_SIZE_SCALE) {
    fixate_int (out, "width", shape->natural_width);
    fixate_int (out, "height", shape->natural_height);
    if (gst_structure_has_field (out, PAR))
      fixate_par (out, 1, 1);
  } else if (shape->width || shape->height) {
    fixate_demanded_size (shape, displayed, format, out);
  } else {
    fixate_free_size (shape, in, displayed, out);
  }
}

/* The least of a side's values that is at least `target`, or else the greatest. */
static gint
side_from (const GValue *choices, gint target) /* NOLINT(misc-no-recursion): into lists */
{
  gint best = 0;

  if (G_VALUE_HOLDS_INT (choices))
    return g_value_get_int (choices);
  if (GST_VALUE_HOLDS_INT_RANGE (choices))
    return CLAMP (cuf_round_up (target, gst_value_get_int_range_step (choices)),
        gst_value_get_int_range_min (choices), gst_value_get_int_range_max (choices));
  for (guint i = 0; i < gst_value_list_get_size (choices); i++) {
    const gint side = side_from (gst_value_list_get_value (choices, i), target);

    if (best < target ? side > best : side >= target && side < best)
      best = side;
  }
  return best;
}

/* Any pixel that is cut off counts for more than all that are spare. */
static gint64
misfit (gint side, gint needed)
{
  return side < needed ? (gint64) (needed - side) * 2 * CUF_MAX_SIZE : side - needed;
}

/* The smallest size among the caps that holds the natural one. */
static GstCaps *
covering_size (const GstCufShape *shape, const GstCaps *caps, gboolean cuda)
{
  GstCaps *best = gst_caps_new_empty_simple ("video/x-raw");
  gint64 least = G_MAXINT64;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *entry = gst_caps_get_structure (caps, i);
    const gint width = side_from (gst_structure_get_value (entry, "width"), shape->natural_width),
               height =
                   side_from (gst_structure_get_value (entry, "height"), shape->natural_height);
    const gint64 cost =
        misfit (width, shape->natural_width) + misfit (height, shape->natural_height);

    if (cost < least) {
      least = cost;
      gst_caps_set_simple (best, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
    }
  }
  return in_memory (best, cuda);
}

/* The size that the properties give where downstream leaves the rest free. */
static GstCaps *
demanded_size (
    const GstCufShape *shape, const GstVideoInfo *in, const CufFormat *format, gboolean cuda)
{
  GstCaps *caps = gst_caps_new_simple ("video/x-raw", "width", GST_TYPE_INT_RANGE, 1, CUF_MAX_SIZE,
      "height", GST_TYPE_INT_RANGE, 1, CUF_MAX_SIZE, NULL);
  GstStructure *size = gst_caps_get_structure (caps, 0);

  if (shape->width)
    fixate_int (size, "width", shape->width);
  if (shape->height)
    fixate_int (size, "height", shape->height);
  fixate_size (shape, in, format, size);
  return in_memory (caps, cuda);
}

/* All but the colours. */
static GstCaps *
fixate_frames (const GstCufShape *shape, const GstCufPort *in, GstCaps *allowed,
    GstCaps *downstream, gboolean wants_cuda_memory)
{
  GstCaps *caps = prefer (gst_caps_ref (allowed),
      in_memory (gst_caps_new_empty_simple ("video/x-raw"),
          wants_cuda_memory || prefers_cuda_memory (downstream, allowed)));
  const gboolean cuda =
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE);
  const CufFormat *format = choose_format (shape->formats, in->picture.format, caps, cuda);

  caps = prefer (caps, caps_of_format (format, cuda));
  if (shape->covers)
    caps = prefer (caps, covering_size (shape, caps, cuda));
  if (shape->size_rule == GST_CUF_SIZE_SCALE && (shape->width || shape->height))
    caps = prefer (caps, demanded_size (shape, &in->info, format, cuda));
  if (shape->size_rule == GST_CUF_SIZE_SCALE)
    caps = prefer (caps, size_of (first_choice (downstream, caps), cuda));
  if (shape->size_rule != GST_CUF_SIZE_SCALE || (!shape->width && !shape->height)) {
    GstCaps *natural = gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT,
        shape->natural_width, "height", G_TYPE_INT, shape->natural_height, NULL);
    if (shape->size_rule == GST_CUF_SIZE_SCALE)
      gst_caps_set_simple (natural, PAR, GST_TYPE_FRACTION, in->info.par_n, in->info.par_d, NULL);
    caps = prefer (caps, in_memory (natural, cuda));
  }

  caps = gst_caps_make_writable (gst_caps_truncate (caps));
  fixate_size (shape, &in->info, format, gst_caps_get_structure (caps, 0));
  fixate_int (gst_caps_get_structure (caps, 0), "height", 1);
  return caps;
}

typedef gboolean (*EntryTest) (const GstStructure *entry, gint value);

/* Narrows the caps to the entries that pass a test, unless none do. Takes the caps. */
static GstCaps *
prefer_entries (GstCaps *caps, EntryTest test, gint value)
{
  g_autoptr (GstCaps) narrowed = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (test (gst_caps_get_structure (caps, i), value))
      gst_caps_append (narrowed, gst_caps_copy_nth (caps, i));
  }
  if (!gst_caps_is_empty (narrowed))
    gst_caps_replace (&caps, narrowed);
  return caps;
}

static gboolean
has_mode (const GstStructure *entry, gint mode)
{
  return gst_cuf_has_interlace_mode (entry, mode);
}

static gboolean
leaves_colors_open (const GstStructure *entry, gint unused)
{
  return !gst_structure_has_field (entry, "colorimetry");
}

GstCaps *
gst_cuf_fixate (const GstCufShape *shape, const GstCufPort *in, const GstCaps *in_caps,
    GstCaps *allowed, GstCaps *downstream, GstCufWishes wishes)
{
  const gboolean converts = shape->format_rule == GST_CUF_FORMAT_CONVERT,
                 deinterlaces = shape->interlacing.fields >= GST_CUF_FIELDS_MIX ||
      (converts && wishes.progressive);
  g_autoptr (GstCaps) preferred = gst_caps_ref (allowed);

  if (GST_VIDEO_INFO_IS_INTERLACED (&in->info))
    preferred = prefer_entries (preferred, has_mode,
        (gint) (deinterlaces ? GST_VIDEO_INTERLACE_MODE_PROGRESSIVE : in->info.interlace_mode));
  if (converts && wishes.colors != GST_CUF_COLORS_FREE)
    preferred = prefer_entries (preferred, leaves_colors_open, 0);

  const gboolean is_alternate = gst_cuf_has_separate_fields (gst_caps_get_structure (preferred, 0));
  /* The choice knows features only as kinds of memory. */
  if (is_alternate)
    preferred = in_memory (gst_caps_make_writable (preferred), FALSE);

  GstCaps *caps = fixate_frames (shape, in, preferred, downstream, wishes.cuda_memory);
  GstStructure *out = gst_caps_get_structure (caps, 0);
  gst_structure_fixate_field (out, "format");
  gst_cuf_colors_fixate (&(GstCufColorSource){ &in->info, &in->picture, in_caps,
                             converts ? shape->color : (CufColorParams){ CUF_COLOR_NONE },
                             converts ? wishes.colors : GST_CUF_COLORS_FREE },
      cuf_format_by_name (gst_structure_get_string (out, "format")), out);
  if (is_alternate)
    gst_caps_set_features (
        caps, 0, gst_caps_features_from_string (GST_CAPS_FEATURE_FORMAT_INTERLACED));
  return gst_caps_fixate (caps);
}
