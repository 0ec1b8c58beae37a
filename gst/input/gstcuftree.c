/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcuftree.h"

#include <string.h>

struct GstCufTree {
  GPtrArray *nodes;
  GStringChunk *strings;
};

GstCufTree *
gst_cuf_tree_new (void)
{
  GstCufTree *tree = g_new (GstCufTree, 1);

  *tree = (GstCufTree){ g_ptr_array_new_with_free_func (g_free), g_string_chunk_new (4096) };
  return tree;
}

void
gst_cuf_tree_free (GstCufTree *tree)
{
  g_ptr_array_unref (tree->nodes);
  g_string_chunk_free (tree->strings);
  g_free (tree);
}

GstCufNode *
gst_cuf_tree_add (GstCufTree *tree, GstCufNode *parent, GstCufNode model)
{
  GstCufNode *node = g_new (GstCufNode, 1);

  *node = model;
  node->next = NULL;
  g_ptr_array_add (tree->nodes, node);
  if (parent) {
    *(parent->first ? &parent->last->next : &parent->first) = node;
    parent->last = node;
  }
  return node;
}

const gchar *
gst_cuf_tree_keep (GstCufTree *tree, const gchar *text, gssize length)
{
  return g_string_chunk_insert_len (tree->strings, text, length);
}

gboolean
gst_cuf_node_is_mapping (const GstCufNode *node)
{
  return node->first && node->first->key;
}

const GstCufNode *
gst_cuf_node_find (const GstCufNode *node, const gchar *key)
{
  GST_CUF_FOR_EACH_CHILD (child, node) {
    if (g_strcmp0 (child->key, key) == 0)
      return child;
  }
  return NULL;
}

static gboolean
add_number (const GstCufNode *node, GstCufNumbers *numbers, CufError *error)
{
  if (node->flaw)
    return cuf_invalid (error, "%s", node->flaw);
  if (!node->text || !*node->text)
    return cuf_invalid (error, "line %u holds no number", node->line);
  if (numbers->count == GST_CUF_MAX_NUMBERS)
    return cuf_invalid (error, "it has more than %d numbers", GST_CUF_MAX_NUMBERS);
  return gst_cuf_number_parse (
      node->text, strlen (node->text), &numbers->values[numbers->count++], error);
}

static gboolean
is_list (const GstCufNode *node)
{
  return !node->text && !node->flaw && !gst_cuf_node_is_mapping (node);
}

static gboolean
add_list (const GstCufNode *node, GstCufTable *table, CufError *error)
{
  if (!is_list (node))
    return add_number (node, &table->numbers, error);

  GST_CUF_FOR_EACH_CHILD (row, node) {
    if (!is_list (row) || !row->first) {
      if (!add_number (row, &table->numbers, error))
        return FALSE;
      continue;
    }
    table->rows++;
    GST_CUF_FOR_EACH_CHILD (cell, row) {
      if (!add_number (cell, &table->numbers, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_cuf_node_read_table (const GstCufNode *node, GstCufTable *table, CufError *error)
{
  GstCufNumbers rows = { 0 }, columns = { 0 };
  gint lists = 0;

  *table = (GstCufTable){ 0 };
  if (!gst_cuf_node_is_mapping (node))
    return add_list (node, table, error);

  GST_CUF_FOR_EACH_CHILD (child, node) {
    const gboolean is_data = g_strcmp0 (child->key, "data") == 0;

    lists += is_data;
    if ((is_data && !add_list (child, table, error)) ||
        (g_strcmp0 (child->key, "rows") == 0 && !add_number (child, &rows, error)) ||
        (g_strcmp0 (child->key, "cols") == 0 && !add_number (child, &columns, error)))
      return FALSE;
  }
  if (lists != 1)
    return cuf_invalid (error, "it has %s data", lists ? "more than one list of" : "no");
  if (rows.count == 0 || columns.count == 0)
    return TRUE;
  if (rows.values[0] * columns.values[0] != table->numbers.count)
    return cuf_invalid (error, "it has %d numbers for %g rows and %g columns", table->numbers.count,
        rows.values[0], columns.values[0]);
  table->rows = (gint) CLAMP (rows.values[0], 0, GST_CUF_MAX_NUMBERS);
  return TRUE;
}
