/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstCustomMetas that speak of places in their frame, and so hold only while no pixel moves. */
#pragma once

#include "gst/gstcuf.h"

#define GST_CUF_CORNERS_META "CudaCornersMeta"
#define GST_CUF_LINES_META "CudaLinesMeta"

/* `name` must last. */
void gst_cuf_custom_meta_register (const gchar *name);

/* Gives a writable buffer a meta with a copy of the fields, in place of any that it has. */
void gst_cuf_custom_meta_replace (GstBuffer *buffer, const gchar *name, const GstStructure *fields);

/* For a meta's transform function: whether all of one frame is scaled to all of another. */
gboolean gst_cuf_transform_is_scaling (
    GQuark type, gconstpointer data, GstVideoMetaTransform *scaling);
