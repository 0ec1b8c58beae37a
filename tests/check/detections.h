/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether this GStreamer's analytics meta can be tested. */
#pragma once

#include "tests/check/support.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

/* In GStreamer 1.28.1, the copy of a buffer finds no entry by its id. */
static inline gboolean
can_copy_detections (void)
{
#if HAVE_ANALYTICS
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  GstAnalyticsODMtd entry;

  gst_analytics_relation_meta_add_od_mtd (
      gst_buffer_add_analytics_relation_meta (buffer), 0, 0, 0, 1, 1, 1, &entry);
  g_autoptr (GstBuffer) copy = gst_buffer_copy (buffer);
  return can_run (gst_analytics_relation_meta_get_od_mtd (
                      gst_buffer_get_analytics_relation_meta (copy), entry.id, &entry),
      "a GStreamer that copies analytics metas whole");
#else
  return can_run (FALSE, "GStreamer 1.24");
#endif
}
