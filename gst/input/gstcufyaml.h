/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YAML as OpenCV and ROS write it. */
#pragma once

#include <yaml.h>

#include "gst/input/gstcuffile.h"
#include "gst/input/gstcufnumbers.h"

/* Loads a file's one document, within limits on its size and nesting. */
gboolean gst_cuf_yaml_load (FILE *file, guint64 size, yaml_document_t *document, CufError *error);

/* NULL unless the node is a scalar. */
const gchar *gst_cuf_yaml_text (const yaml_node_t *node);

typedef struct {
  GstCufNumbers numbers;
  gint rows; /* 0 for a flat list */
} GstCufYamlMatrix;

/* Reads a number, a list, a list of rows, or a mapping with `data` and maybe `rows` and `cols`. */
gboolean gst_cuf_yaml_matrix (
    yaml_document_t *document, const yaml_node_t *node, GstCufYamlMatrix *matrix, CufError *error);
