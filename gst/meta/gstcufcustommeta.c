/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GValueArray is what bindings can read from a structure, as with `level`. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "gst/meta/gstcufcustommeta.h"

#if GST_CHECK_VERSION(1, 28, 0)
static gboolean
is_all_of (const GstVideoRectangle *part, const GstVideoInfo *info)
{
  return part->x == 0 && part->y == 0 && part->w == info->width && part->h == info->height;
}
#endif

gboolean
gst_cuf_transform_is_scaling (GQuark type, gconstpointer data, GstVideoMetaTransform *scaling)
{
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type)) {
    const GstVideoMetaTransformMatrix *change = data;
    const gfloat factors[3] = { (gfloat) change->out_info->width / (gfloat) change->in_info->width,
      (gfloat) change->out_info->height / (gfloat) change->in_info->height, 1 };
    gboolean is_scaling = is_all_of (&change->in_rectangle, change->in_info) &&
        is_all_of (&change->out_rectangle, change->out_info);

    for (gint i = 0; i < 9; i++)
      is_scaling &=
          ABS (change->matrix[i / 3][i % 3] - (i / 3 == i % 3 ? factors[i / 3] : 0)) < 1e-4;
    *scaling = (GstVideoMetaTransform){ (GstVideoInfo *) change->in_info,
      (GstVideoInfo *) change->out_info };
    return is_scaling;
  }
#endif
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE (type))
    return FALSE;
  *scaling = *(const GstVideoMetaTransform *) data;
  return TRUE;
}

/* videoconvert reports a scaling too, from a size to the same. */
static gboolean
moves_pixels (GQuark type, gconstpointer data)
{
  GstVideoMetaTransform scaling;

  return gst_cuf_transform_is_scaling (type, data, &scaling)
      ? scaling.in_info->width != scaling.out_info->width ||
          scaling.in_info->height != scaling.out_info->height
      : !GST_META_TRANSFORM_IS_COPY (type);
}

GValue *
gst_cuf_structure_add_list (GstStructure *structure, const gchar *field, guint count)
{
  GValueArray *list = g_value_array_new (count);
  GValue value = G_VALUE_INIT;

  list->n_values = count;
  g_value_take_boxed (g_value_init (&value, G_TYPE_VALUE_ARRAY), list);
  gst_structure_take_value (structure, field, &value);
  return list->values;
}

static gboolean
holds_only_numbers (const GValueArray *list)
{
  for (const GValue *item = list->values; item < list->values + list->n_values; item++) {
    if (G_VALUE_TYPE (item) != G_TYPE_INT && G_VALUE_TYPE (item) != G_TYPE_DOUBLE)
      return FALSE;
  }
  return TRUE;
}

/* GLib would look up the type of each number in a list. */
static void
copy_fields (GstStructure *to, const GstStructure *from)
{
  for (gint i = 0; i < gst_structure_n_fields (from); i++) {
    const gchar *field = gst_structure_nth_field_name (from, i);
    const GValue *value = gst_structure_get_value (from, field);
    const GValueArray *list =
        G_VALUE_HOLDS (value, G_TYPE_VALUE_ARRAY) ? g_value_get_boxed (value) : NULL;

    if (list && list->n_values > 0 && holds_only_numbers (list))
      memcpy (gst_cuf_structure_add_list (to, field, list->n_values), list->values,
          list->n_values * sizeof (GValue));
    else
      gst_structure_set_value (to, field, value);
  }
}

void
gst_cuf_custom_meta_replace (GstBuffer *buffer, const gchar *name, const GstStructure *fields)
{
  GstCustomMeta *earlier = gst_buffer_get_custom_meta (buffer, name);

  if (earlier)
    gst_buffer_remove_meta (buffer, &earlier->meta);
  copy_fields (gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, name)), fields);
}

static gboolean
transform (
    GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data, gpointer name)
{
  if (to != from && !moves_pixels (type, data))
    gst_cuf_custom_meta_replace (to, name, gst_custom_meta_get_structure (meta));
  return TRUE;
}

void
gst_cuf_custom_meta_register (const gchar *name)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  gst_meta_register_custom (name, tags, transform, (gpointer) name, NULL);
}

void
gst_cuf_custom_meta_register_lasting (const gchar *name)
{
  static const gchar *tags[] = { NULL };

  gst_meta_register_custom (name, tags, NULL, NULL, NULL);
}

static const GValue *
items_of (GstCustomMeta *meta)
{
  const GValue *items =
      meta ? gst_structure_get_value (gst_custom_meta_get_structure (meta), "items") : NULL;

  return items && GST_VALUE_HOLDS_ARRAY (items) ? items : NULL;
}

void
gst_cuf_custom_meta_append (GstBuffer *buffer, const gchar *name, GstStructure *item)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, name);
  GValue value = G_VALUE_INIT;

  if (!meta)
    meta = gst_buffer_add_custom_meta (buffer, name);
  if (!items_of (meta))
    gst_structure_take_value (
        gst_custom_meta_get_structure (meta), "items", g_value_init (&value, GST_TYPE_ARRAY));

  /* In place, since setting the field anew would copy all earlier items. */
  value = (GValue) G_VALUE_INIT;
  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), item);
  gst_value_array_append_and_take_value ((GValue *) items_of (meta), &value);
}

const GstStructure *
gst_cuf_custom_meta_get_item (GstBuffer *buffer, const gchar *name, guint index)
{
  const GValue *items = items_of (gst_buffer_get_custom_meta (buffer, name));
  const GValue *item = items && index < gst_value_array_get_size (items)
      ? gst_value_array_get_value (items, index)
      : NULL;

  return item && GST_VALUE_HOLDS_STRUCTURE (item) ? gst_value_get_structure (item) : NULL;
}
