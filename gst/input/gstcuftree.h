/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a YAML, JSON or XML file holds, in one form. */
#pragma once

#include "gst/input/gstcufnumbers.h"

enum {
  GST_CUF_MAX_DEPTH = 32
};

/* A scalar, a list or a mapping. Several nodes may share their children, but never in a circle. */
typedef struct GstCufNode GstCufNode;
struct GstCufNode {
  const gchar *key;  /* NULL in a list */
  const gchar *text; /* NULL unless it is a scalar */
  const gchar *flaw; /* why it cannot be read, which matters only if it is needed */
  GstCufNode *first, *last, *next;
  guint line;
};

#define GST_CUF_FOR_EACH_CHILD(child, node) \
  for (const GstCufNode *(child) = (node)->first; (child); (child) = (child)->next)

/* Owns nodes and their strings. */
typedef struct GstCufTree GstCufTree;

GstCufTree *gst_cuf_tree_new (void);
void gst_cuf_tree_free (GstCufTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCufTree, gst_cuf_tree_free)

/* Appends a copy of `model` to `parent`, which may be NULL. Its strings must outlive the tree, or
 * come from gst_cuf_tree_keep(). */
GstCufNode *gst_cuf_tree_add (GstCufTree *tree, GstCufNode *parent, GstCufNode model);
const gchar *gst_cuf_tree_keep (GstCufTree *tree, const gchar *text, gssize length);

gboolean gst_cuf_node_is_mapping (const GstCufNode *node);
const GstCufNode *gst_cuf_node_find (const GstCufNode *node, const gchar *key);

typedef struct {
  GstCufNumbers numbers;
  gint rows; /* 0 for a flat list */
} GstCufTable;

/* Reads a number, a list, a list of rows, or a mapping with `data` and maybe `rows` and `cols`. */
gboolean gst_cuf_node_read_table (const GstCufNode *node, GstCufTable *table, CufError *error);

#define GST_CUF_FLAW_BASE64 \
  "it is in base64; have OpenCV write it without FILE_STORAGE_BASE64, or use NumPy's tolist()"
