/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sighting is a region that a model has seen in one slot, on its way to the frame. */
#pragma once

#include "gst/meta/gstcufexamination.h"

typedef struct {
  GstCufNewRegion region;
  gint tile;      /* as the slot's */
  CufRect source; /* likewise */
  GArray *points; /* of GstCufKeypoint, in the frame's pixels; or NULL */
} GstCufSighting;

/* An array that owns the points of its sightings. */
GArray *gst_cuf_sightings_new (void);

/* Makes one sighting of those that show one object in several of a frame's slots. */
void gst_cuf_sightings_merge_tiles (GArray *sightings);

/* Gives a writable frame the record and the regions. `sightings` may be NULL. */
void gst_cuf_sightings_add (
    const GArray *sightings, const GstCufExamination *examination, GstBuffer *frame);
