/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the pixels that show a box of the input through a lens. Coordinates are the map's. */
#pragma once

#include "common/grid.h"
#include "common/map.h"
#include "gst/geometry/gstcufbounds.h"

typedef struct GstCufLensIndex GstCufLensIndex;

/* The bounds of their centres. `*index` starts as NULL, and is kept while the lens and the canvas
 * stay the same. */
GstCufBounds gst_cuf_lens_find_box (
    GstCufLensIndex **index, const CufLens *lens, CufRect canvas, GstCufBounds box);
void gst_cuf_lens_index_free (GstCufLensIndex *index);
