/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/core/gstcufgeometrymeta.h"

#define NAME "CudaGeometryMeta"

static const gchar *const fields[] = { "source-rectangle", "content-rectangle" };

static gboolean
have_one_size (const GstVideoInfo *a, const GstVideoInfo *b)
{
  return a->width == b->width && a->height == b->height;
}

/* videoconvert reports a scaling too, from a size to the same. */
static gboolean
moves_pixels (GQuark type, gconstpointer data)
{
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type)) {
    const GstVideoMetaTransformMatrix *change = data;
    gboolean is_identity = have_one_size (change->in_info, change->out_info) &&
        memcmp (&change->in_rectangle, &change->out_rectangle, sizeof change->in_rectangle) == 0;

    for (gint i = 0; i < 9; i++)
      is_identity &= change->matrix[i / 3][i % 3] == (i / 3 == i % 3 ? 1 : 0);
    return !is_identity;
  }
#endif
  const GstVideoMetaTransform *scaling = data;

  return GST_VIDEO_META_TRANSFORM_IS_SCALE (type)
      ? !have_one_size (scaling->in_info, scaling->out_info)
      : !GST_META_TRANSFORM_IS_COPY (type);
}

static gboolean
transform (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
    gpointer unused)
{
  if (moves_pixels (type, data))
    return TRUE;

  GstStructure *copy = gst_custom_meta_get_structure (gst_buffer_add_custom_meta (to, NAME));
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    const GValue *value = gst_structure_get_value (gst_custom_meta_get_structure (meta), fields[i]);

    if (value)
      gst_structure_set_value (copy, fields[i], value);
  }
  return TRUE;
}

void
gst_cuf_geometry_meta_register (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  gst_meta_register_custom (NAME, tags, transform, NULL, NULL);
}

void
gst_cuf_value_append_rect (GValue *array, CufRect rect)
{
  const gint numbers[] = { rect.x, rect.y, rect.width, rect.height };

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_int (g_value_init (&number, G_TYPE_INT), numbers[i]);
    gst_value_array_append_and_take_value (array, &number);
  }
}

void
gst_cuf_geometry_meta_add (GstBuffer *buffer, CufRect source, CufRect content)
{
  const CufRect rects[] = { source, content };

  if (gst_buffer_get_custom_meta (buffer, NAME))
    return;

  GstStructure *structure =
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, NAME));
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    GValue array = G_VALUE_INIT;

    gst_cuf_value_append_rect (gst_value_array_init (&array, 4), rects[i]);
    gst_structure_take_value (structure, fields[i], &array);
  }
}
