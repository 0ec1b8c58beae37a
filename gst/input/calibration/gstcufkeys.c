/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufkeys.h"

gboolean
gst_cuf_entry_read (const GstCufEntry *entry, GstCufTable *table, CufError *error)
{
  CufError cause = { 0 };

  if (!gst_cuf_node_read_table (entry->node, table, &cause))
    return cuf_invalid (error, "%.40s: %s", entry->node->key, cause.message);

  /* Kalibr's short form. */
  const gdouble *v = table->numbers.values;
  if (entry->role == ROLE (MATRIX) && table->numbers.count == 4 && table->rows != 2)
    *table = (GstCufTable){ { 9, { v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 } } };
  return TRUE;
}

static gboolean
are_equal (const GstCufNumbers *a, const GstCufNumbers *b)
{
  gboolean equal = a->count == b->count;

  for (gint i = 0; equal && i < a->count; i++)
    equal = a->values[i] == b->values[i];
  return equal;
}

gboolean
gst_cuf_keys_read (const GstCufKeys *keys, GstCufRole role, GstCufTable *table, CufError *error)
{
  const GstCufEntry *first = gst_cuf_keys_find (keys, role);
  GstCufTable other;

  if (!first)
    return cuf_invalid (error, "it has no %s", gst_cuf_role_name (role));
  if (!gst_cuf_entry_read (first, table, error))
    return FALSE;
  FOR_EACH_ENTRY (entry, keys) {
    if (entry == first || entry->role != role || entry->is_certain != first->is_certain)
      continue;
    if (!gst_cuf_entry_read (entry, &other, error))
      return FALSE;
    if (!are_equal (&table->numbers, &other.numbers))
      return cuf_invalid (
          error, "it is ambiguous: %.40s and %.40s differ", first->node->key, entry->node->key);
  }
  return TRUE;
}

gboolean
gst_cuf_keys_read_number (const GstCufKeys *keys, GstCufRole role, gdouble *value, CufError *error)
{
  GstCufTable table;

  if (!gst_cuf_keys_read (keys, role, &table, error))
    return FALSE;
  *value = table.numbers.values[0];
  return table.numbers.count == 1 ||
      cuf_invalid (error, "%.40s is not one number", gst_cuf_keys_find (keys, role)->node->key);
}

gboolean
gst_cuf_node_is_nothing (const GstCufNode *node)
{
  GstCufTable table;

  if (node->text && gst_cuf_is_spelled (node->text, " false no off none null  "))
    return TRUE;
  return gst_cuf_node_read_table (node, &table, NULL) &&
      are_equal (&table.numbers, &(GstCufNumbers){ table.numbers.count });
}
