/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's analytics meta, which it has from 1.24 on. */
#pragma once

#include "gst/geometry/gstcufgeometry.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>

/* The upright box around a detection, which may be turned about its centre. */
CufRect gst_cuf_detection_box (GstAnalyticsODMtd *detection, gfloat *score);

/* Adds a meta with room for so many entries. */
GstAnalyticsRelationMeta *gst_cuf_analytics_meta_add (GstBuffer *buffer, gsize n_entries);

/* Sets `entry` to each one of a meta that can be read. */
#define FOR_EACH_ENTRY(meta, entry) \
  for (guint id_ = 0; id_ < gst_analytics_relation_get_length (meta); id_++) \
    if (gst_analytics_relation_meta_get_mtd (meta, id_, GST_ANALYTICS_MTD_TYPE_ANY, entry))
#endif

gboolean gst_cuf_is_analytics_meta (const GstMeta *meta);

/* GStreamer 1.28.0 to 1.28.2 erase the detections of each meta that they copy. This counts them. */
guint gst_cuf_count_erased_detections (GstBuffer *buffer);

/* Gives `output` a copy of an analytics meta of `input` that follows the geometry, which may be
 * NULL. Entries that cannot follow it are left out, and the later ones then get lower ids. */
void gst_cuf_analytics_meta_move (
    GstMeta *meta, GstBuffer *input, GstBuffer *output, const GstCufGeometry *geometry);
