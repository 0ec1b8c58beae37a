/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Details are what is known of a region besides its box, name and score. They are one structure:
 * the parameter `details` of its region-of-interest meta. A whole frame keeps its own in a
 * CudaDetailsMeta. docs/objects.md lists the fields. */
#pragma once

#include "gst/geometry/gstcufgeometry.h"
#include "gst/meta/gstcufregions.h"

#define GST_CUF_DETAILS_META "CudaDetailsMeta"
#define GST_CUF_USUAL_MAX_AGE (2 * GST_SECOND)

enum {
  GST_CUF_MAX_ATTRIBUTES = 32,       /* of a region or a frame */
  GST_CUF_MAX_ATTRIBUTE_BYTES = 1024 /* of a name or a text */
};

typedef struct {
  guint64 id;
  GstClockTime first_seen;
  GstClockTime max_age; /* how long after its last region it may still come back */
  gboolean is_predicted;
} GstCufTrackInfo;

typedef struct {
  const gchar *name, *text;
  gdouble score; /* or NAN */
} GstCufAttribute;

/* In shares of the region's box, so that any element which scales the box moves it too. */
typedef struct {
  gfloat x, y, score;
} GstCufKeypoint;

/* NULL if there are none. All that read details take that. */
const GstStructure *gst_cuf_details_of_region (const GstCufRegion *region);
const GstStructure *gst_cuf_details_of_frame (GstBuffer *frame);

/* Also finds the track that another's tracker has given the region's detection. */
gboolean gst_cuf_region_get_track (const GstCufRegion *region, GstCufTrackInfo *track);
void gst_cuf_region_set_track (
    GstBuffer *frame, GstCufRegion *region, const GstCufTrackInfo *track);

/* False after the last. */
gboolean gst_cuf_details_get_attribute (
    const GstStructure *details, guint index, GstCufAttribute *attribute);
const GstCufKeypoint *gst_cuf_details_get_points (const GstStructure *details, gsize *count);
const gfloat *gst_cuf_details_get_embedding (const GstStructure *details, gsize *count);

/* For the copy of a region, whose box the geometry has moved from `before`. */
void gst_cuf_details_move (
    GstVideoRegionOfInterestMeta *moved, CufRect before, const GstCufGeometry *geometry);

void gst_cuf_region_set_points (GstBuffer *frame, GstCufRegion *region, GBytes *points);

/* One that is on its way to a frame, or to a region of it. It owns what it points to. */
typedef struct {
  gboolean is_of_region;
  GstCufRegion region; /* with its box, name and id */
  gchar *name, *text;
  gdouble score;
  gboolean is_class; /* The text is one of a fixed set, and so may take a GQuark. */
  GBytes *embedding; /* in place of all that */
} GstCufNewAttribute;

void gst_cuf_new_attribute_clear (GstCufNewAttribute *self);
GArray *gst_cuf_new_attributes_new (void);

/* For a writable frame. Each replaces one of the same name. Fails if some were left out. */
gboolean gst_cuf_attributes_add (GstBuffer *frame, const GArray *attributes, CufError *error);
