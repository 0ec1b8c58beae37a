/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufgeometrymeta.h"

#include "gst/memory/gstcufpoolpolicy.h"
#include "gst/meta/gstcufcustommeta.h"

#define NAME "CudaGeometryMeta"

static const gchar *const fields[] = { "source-rectangle", "content-rectangle" };

void
gst_cuf_geometry_meta_register (void)
{
  gst_cuf_custom_meta_register (NAME);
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

static gboolean
holds_rect (const GValue *array, CufRect rect)
{
  const gint numbers[] = { rect.x, rect.y, rect.width, rect.height };
  gboolean same = array && GST_VALUE_HOLDS_ARRAY (array) &&
      gst_value_array_get_size (array) == G_N_ELEMENTS (numbers);

  for (guint i = 0; same && i < G_N_ELEMENTS (numbers); i++) {
    const GValue *number = gst_value_array_get_value (array, i);

    same = G_VALUE_HOLDS_INT (number) && g_value_get_int (number) == numbers[i];
  }
  return same;
}

/* Building the meta takes a fifth as long as the rest of a frame's work on the host. So it stays on
 * the buffer in its pool, and is only written again where it differs. */
void
gst_cuf_geometry_meta_add (GstBuffer *buffer, CufRect source, CufRect content)
{
  const CufRect rects[] = { source, content };
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, NAME);

  if (meta && !GST_META_FLAG_IS_SET (meta, GST_META_FLAG_POOLED))
    return;
  meta = meta ? meta : gst_buffer_add_custom_meta (buffer, NAME);
  GST_META_FLAG_SET (meta, GST_CUF_KEPT_META_FLAGS);

  GstStructure *structure = gst_custom_meta_get_structure (meta);
  if (gst_structure_n_fields (structure) != G_N_ELEMENTS (fields))
    gst_structure_remove_all_fields (structure);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    GValue array = G_VALUE_INIT;

    if (holds_rect (gst_structure_get_value (structure, fields[i]), rects[i]))
      continue;
    gst_cuf_value_append_rect (gst_value_array_init (&array, 4), rects[i]);
    gst_structure_take_value (structure, fields[i], &array);
  }
}
