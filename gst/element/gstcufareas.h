/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A property's polygons, fitted to the frames that come.
 *
 * Their pixels are those of the first frame that they apply to, so they stay on the same part of
 * the scene when a camera changes its size. */
#pragma once

#include "common/image.h"
#include "common/polygon.h"
#include "gst/element/gstcufreport.h"

/* Starts zeroed. */
typedef struct {
  GBytes *given;      /* a CufPolygons, or NULL */
  gint width, height; /* of the caps for which they were given */
  gboolean had_frame; /* so that size is settled */
  CufPolygons fitted;
} GstCufAreas;

void gst_cuf_areas_clear (GstCufAreas *self);

/* For a plan. NULL if none are given. `picture` is what a crop meta leaves of the caps' `info`.
 *
 * Whoever wrote a polygon that covers nothing believes that it does, and gets a notice. `verb` says
 * what it is there for, such as "hides". */
const CufPolygons *gst_cuf_areas_fit (GstCufAreas *self, GBytes *given, const GstVideoInfo *info,
    const CufPicture *picture, const gchar *verb, GstCufNotices *notices);

static inline void
gst_cuf_areas_note_frame (GstCufAreas *self)
{
  self->had_frame = TRUE;
}
