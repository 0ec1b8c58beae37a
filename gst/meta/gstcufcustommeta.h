/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our GstCustomMetas on frames. Most speak of places, and so hold only while no pixel moves. */
#pragma once

#include "gst/gstcuf.h"

#define GST_CUF_CORNERS_META "CudaCornersMeta"
#define GST_CUF_LINES_META "CudaLinesMeta"
#define GST_CUF_ZONES_META "CudaZonesMeta"
#define GST_CUF_EVENTS_META "CudaEventsMeta"

/* `name` must last. */
void gst_cuf_custom_meta_register (const gchar *name);
/* For one that names no place, and goes wherever the frame does. */
void gst_cuf_custom_meta_register_lasting (const gchar *name);

/* For a meta whose field `items` is an array of structures. The first takes the structure. */
void gst_cuf_custom_meta_append (GstBuffer *buffer, const gchar *name, GstStructure *item);
/* NULL after the last. */
const GstStructure *gst_cuf_custom_meta_get_item (
    GstBuffer *buffer, const gchar *name, guint index);

/* Sets a field to a GValueArray, and returns its zeroed values, which the caller fills in. */
GValue *gst_cuf_structure_add_list (GstStructure *structure, const gchar *field, guint count);

/* Gives a writable buffer a meta with a copy of the fields, in place of any that it has. */
void gst_cuf_custom_meta_replace (GstBuffer *buffer, const gchar *name, const GstStructure *fields);

/* For a meta's transform function: whether all of one frame is scaled to all of another. */
gboolean gst_cuf_transform_is_scaling (
    GQuark type, gconstpointer data, GstVideoMetaTransform *scaling);
