/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YAML and JSON, as OpenCV, ROS and Python write them. */
#pragma once

#include "gst/input/gstcuftree.h"

/* The root of the text's one document, or NULL. */
const GstCufNode *gst_cuf_yaml_parse (GstCufTree *tree, const gchar *text, CufError *error);
