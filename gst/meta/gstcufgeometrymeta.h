/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CudaGeometryMeta, a GstCustomMeta that says which part of its source a frame shows, and where. */
#pragma once

#include "common/grid.h"
#include "gst/gstcuf.h"

void gst_cuf_geometry_meta_register (void);

/* Leaves a meta that is there already, which has only come this far if no pixel has moved since. */
void gst_cuf_geometry_meta_add (GstBuffer *buffer, CufRect source, CufRect content);

/* Appends x, y, width and height to a GstValueArray. */
void gst_cuf_value_append_rect (GValue *array, CufRect rect);
