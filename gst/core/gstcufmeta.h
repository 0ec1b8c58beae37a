/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries a buffer's metas through a filter. Regions follow the geometry, and other metas are
 * kept, transformed or dropped by their tags. */
#pragma once

#include "gst/core/gstcufgeometry.h"

typedef struct {
  const GstCufGeometry *geometry;
  const GstVideoInfo *in, *out;
  gboolean changes_colors;  /* besides any change of format */
  gboolean blends_overlays; /* so their metas have served */
} GstCufMetaChange;

void gst_cuf_copy_metas (GstBuffer *input, GstBuffer *output, const GstCufMetaChange *change);
