/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the pixels of a field that show a box of the input. Coordinates are the map's. */
#pragma once

#include "common/map.h"
#include "gst/geometry/gstcufbounds.h"

typedef struct GstCufFieldIndex GstCufFieldIndex;

/* The bounds of their centres. `*index` starts as NULL, is kept while the field stays the same, and
 * is freed with g_free(). */
GstCufBounds gst_cuf_field_find_box (
    GstCufFieldIndex **index, const CufField *field, GstCufBounds box);
