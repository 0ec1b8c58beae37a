/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions are the objects that somebody has found in a frame. GStreamer has two ways to note them:
 * region-of-interest metas and, from 1.24 on, the analytics meta's detections. We write both and
 * read either. */
#pragma once

#include "common/grid.h"
#include "gst/meta/gstcufnames.h"

enum {
  GST_CUF_MAX_REGIONS = 4096, /* that an element takes from a frame, or gives it */
};

typedef struct {
  CufRect box;    /* in the stored frame, before any crop meta; may be empty or outside it */
  GQuark label;   /* or 0 */
  gfloat score;   /* or NAN */
  gint id;        /* of its region-of-interest meta, or else of its detection */
  gint detection; /* its id in the analytics meta, or -1 */
  GstVideoRegionOfInterestMeta *meta; /* NULL for a detection alone; lasts as long as the buffer */
  GstMeta *analytics;    /* the meta that has the detection, or NULL; lasts as long too */
  gboolean among_tracks; /* That meta has tracks, so one may be the detection's. */
} GstCufRegion;

/* Appends a buffer's regions to an array of GstCufRegion. An object that is noted in both ways
 * counts once. `labels` pick among them. Fails as a
 * bad frame if that is more than GST_CUF_MAX_REGIONS, of which the array then has the first. */
gboolean gst_cuf_regions_read (GstBuffer *buffer, GBytes *labels, GArray *regions, CufError *error);

typedef struct {
  CufRect box; /* within the stored frame */
  GQuark label;
  gfloat score;                     /* or NAN */
  gint parent_id, parent_detection; /* `id` and `detection` of the region that holds it, or -1 */
} GstCufNewRegion;

/* Gives them ids that the buffer, which is writable, does not have yet. */
void gst_cuf_regions_add (GstBuffer *buffer, const GstCufNewRegion *regions, guint count);

/* The GstCufRegions of the `count` that were added last, or none if the buffer has too many. */
GArray *gst_cuf_regions_read_last (GstBuffer *buffer, guint count);

/* The meta of a writable buffer's region, which is added if it is only a detection. */
GstVideoRegionOfInterestMeta *gst_cuf_region_ensure_meta (GstBuffer *buffer, GstCufRegion *region);

/* Grows a box by `margin` times its size on each side, and gives what of that lies within `crop`,
 * counted from the crop's corner. False if that is nothing, or if the box is empty. A negative
 * margin leaves at least a pixel. */
gboolean gst_cuf_box_within (CufRect box, gdouble margin, CufRect crop, CufRect *result);

/* The box of a region-of-interest meta. */
CufRect gst_cuf_box_of_meta (const GstVideoRegionOfInterestMeta *meta);

/* Rounds outwards. Edges are kept far outside any frame, but so that no sum of two overflows. */
CufRect gst_cuf_box_scale (CufRect box, gdouble across, gdouble down);
