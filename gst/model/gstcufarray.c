/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/model/gstcufarray.h"

gsize
gst_cuf_value_bytes (CufValueType type)
{
  static const gsize bytes[] = { [CUF_VALUE_FLOAT32] = 4,
    [CUF_VALUE_FLOAT16] = 2,
    [CUF_VALUE_UINT8] = 1,
    [CUF_VALUE_INT32] = 4,
    [CUF_VALUE_INT64] = 8 };

  return bytes[type];
}

static gint64
count_values (const GstCufArray *self, gint first_dimension)
{
  gint64 count = 1;

  for (gint i = first_dimension; i < self->rank; i++)
    count *= self->dims[i];
  return count;
}

gint64
gst_cuf_array_slot_values (const GstCufArray *self)
{
  return count_values (self, 1);
}

gboolean
gst_cuf_array_has_shape (const GstCufArray *self, gint n_sizes, const gint64 *sizes)
{
  gboolean fits = self && self->data && self->rank == 1 + n_sizes;

  for (gint i = 0; fits && i < n_sizes; i++)
    fits = sizes[i] == GST_CUF_ANY || sizes[i] == self->dims[1 + i];
  return fits;
}

CufView
gst_cuf_array_by_items (const GstCufArray *self, gint first)
{
  return (CufView){ self->data, self->type, first, (gint) count_values (self, 1),
    self->rank > 2 ? (gint) self->dims[self->rank - 1] : 1, 1 };
}

CufView
gst_cuf_array_by_fields (const GstCufArray *self, gint first)
{
  const gint items = (gint) count_values (self, 2);

  return (
      CufView){ self->data, self->type, first * items, (gint) count_values (self, 1), 1, items };
}

const GstCufArray *
gst_cuf_arrays_find (const GArray *arrays, const gchar *name)
{
  for (guint i = 0; i < arrays->len; i++) {
    if (g_strcmp0 (g_array_index (arrays, GstCufArray, i).name, name) == 0)
      return &g_array_index (arrays, GstCufArray, i);
  }
  return NULL;
}

gchar *
gst_cuf_arrays_describe (const GArray *arrays)
{
  const guint most = 4;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (arrays->len, most); i++) {
    const GstCufArray *array = &g_array_index (arrays, GstCufArray, i);

    g_string_append_printf (text, "%s%s ", i ? ", " : "", array->name);
    for (gint j = 0; j < array->rank; j++) {
      g_string_append (text, j ? "x" : "");
      g_string_append_printf (text, array->dims[j] < 0 ? "?" : "%" G_GINT64_FORMAT, array->dims[j]);
    }
  }
  return g_string_free (g_string_append (text, arrays->len > most ? " and more" : ""), FALSE);
}
