/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a filter does to a frame, as far as its metas need to know. */
#pragma once

#include "gst/geometry/gstcufgeometry.h"

typedef struct {
  const GstCufGeometry *geometry;
  const GstVideoInfo *in, *out;
  gboolean changes_colors;  /* besides any change of format */
  gboolean blends_overlays; /* so their metas have served */
  /* How the output shows things in places where no region follows them, as a static clause. */
  const gchar *shows_more;
  /* Nobody will read the input's metas again, so parts of them may be taken. */
  gboolean ends_input;
} GstCufMetaChange;
