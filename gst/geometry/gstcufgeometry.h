/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves points and boxes between a filter's two pads. As in GStreamer's metas and events, (0, 0)
 * here is a frame's top left corner, not the centre of its first pixel. */
#pragma once

#include "gst/geometry/gstcuffieldindex.h"
#include "gst/geometry/gstcuflensindex.h"
#include "gst/gstcuf.h"

/* What moving boxes has learnt about a map, for later frames. Starts zeroed. */
typedef struct {
  GstCufLensIndex *lens;
  GstCufFieldIndex *field;
} GstCufGeometryCache;

void gst_cuf_geometry_cache_clear (GstCufGeometryCache *cache);

typedef struct {
  CufMap map;
  CufRect crop;  /* of the input's frame, from which the map counts */
  CufRect shown; /* of the output */
  /* For one thread. Only boxes need it, and not through a matrix. */
  GstCufGeometryCache *cache;
} GstCufGeometry;

gboolean gst_cuf_geometry_to_input (
    const GstCufGeometry *geometry, CufPoint point, CufPoint *result);

/* The upright box around what can be seen of one in the input. False if nothing can. */
gboolean gst_cuf_geometry_move_box (const GstCufGeometry *geometry, CufRect box, CufRect *result);

/* From input to output. False unless the map is a matrix with an inverse. */
gboolean gst_cuf_geometry_matrix (const GstCufGeometry *geometry, CufMatrix *matrix);
