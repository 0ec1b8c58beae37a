/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's analytics meta, which it has from 1.24 on. */
#pragma once

#include "gst/core/gstcufgeometry.h"

/* Gives `output` a copy of the meta in which the detections follow the geometry. False, with
 * nothing done, for any other meta, and for one that also holds what cannot be moved, such as
 * masks. */
gboolean gst_cuf_move_detections (GstMeta *meta, GstBuffer *output, const GstCufGeometry *geometry);
