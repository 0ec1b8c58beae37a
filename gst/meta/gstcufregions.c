/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufregions.h"

#include <math.h>

#include "common/rect.h"
#include "gst/meta/gstcufanalytics.h"

/* A region-of-interest meta has no field for a score. This parameter is where others keep it. */
#define SCORE_PARAM "detection"
#define SCORE_FIELD "confidence"
/* A detection must have a score. This is the one that the analytics library gives for none. */
#define NO_SCORE (-1.0F)

#define FOR_EACH_REGION_META(buffer, meta) \
  for (gpointer state = NULL; \
       ((meta) = (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered ( \
            buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)

/* The fields are unsigned, so a detector's box that starts left of the frame has wrapped round. */
CufRect
gst_cuf_box_of_meta (const GstVideoRegionOfInterestMeta *meta)
{
  return (CufRect){ (gint) meta->x, (gint) meta->y, (gint) MIN (meta->w, G_MAXINT),
    (gint) MIN (meta->h, G_MAXINT) };
}

static gfloat
score_of_meta (GstVideoRegionOfInterestMeta *meta)
{
  const GstStructure *param = gst_video_region_of_interest_meta_get_param (meta, SCORE_PARAM);
  gdouble score;

  return param && gst_structure_get_double (param, SCORE_FIELD, &score) ? (gfloat) score : NAN;
}

static gboolean
append (GArray *regions, guint first, const GstCufRegion *region, CufError *error)
{
  if (regions->len - first == GST_CUF_MAX_REGIONS)
    return cuf_bad_frame (error, "the frame has more than %d regions", GST_CUF_MAX_REGIONS);
  g_array_append_vals (regions, region, 1);
  return TRUE;
}

#if HAVE_ANALYTICS
/* GStreamer's scalers round the two kinds of box differently. */
static gboolean
is_same_object (const GstCufRegion *a, const GstCufRegion *b)
{
  return a->label == b->label && ABS ((gint64) a->box.x - b->box.x) <= 1 &&
      ABS ((gint64) a->box.y - b->box.y) <= 1 && ABS ((gint64) a->box.width - b->box.width) <= 1 &&
      ABS ((gint64) a->box.height - b->box.height) <= 1;
}

/* The two kinds mostly come in one order, so the search goes on from the last match. */
static GstCufRegion *
find_same_object (GstCufRegion *regions, guint count, guint *next, const GstCufRegion *detected)
{
  for (guint tried = 0; tried < count; tried++) {
    GstCufRegion *region = &regions[(*next)++ % count];

    if (region->detection < 0 && is_same_object (region, detected))
      return region;
  }
  return NULL;
}

static gboolean
read_detections (GstBuffer *buffer, GBytes *labels, GArray *regions, guint first, CufError *error)
{
  const guint n_metas = regions->len - first;
  GstAnalyticsODMtd detection;
  GstMeta *meta;
  guint next = 0;

  for (gpointer metas = NULL; (meta = gst_buffer_iterate_meta_filtered (
                                   buffer, &metas, GST_ANALYTICS_RELATION_META_API_TYPE));) {
    const gboolean has_tracks =
        gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta, &(gpointer){ NULL },
            gst_analytics_tracking_mtd_get_mtd_type (), &(GstAnalyticsMtd){ 0 });

    for (gpointer state = NULL;
         gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta, &state,
             gst_analytics_od_mtd_get_mtd_type (), &detection);) {
      GstCufRegion found = { .label = gst_analytics_od_mtd_get_obj_type (&detection),
        .id = (gint) detection.id,
        .detection = (gint) detection.id,
        .analytics = meta,
        .among_tracks = has_tracks };

      if (!gst_cuf_labels_pick (labels, found.label))
        continue;
      found.box = gst_cuf_detection_box (&detection, &found.score);
      found.score = found.score == NO_SCORE ? NAN : found.score;

      GstCufRegion *same = n_metas == 0
          ? NULL
          : find_same_object (
                &g_array_index (regions, GstCufRegion, first), n_metas, &next, &found);
      if (same) {
        found.box = cuf_rect_around (same->box, found.box);
        found.id = same->id;
        found.meta = same->meta;
        *same = found;
      } else if (!append (regions, first, &found, error)) {
        return FALSE;
      }
    }
  }
  return TRUE;
}

static void
add_detections (GstBuffer *buffer, const GstCufNewRegion *regions, guint count)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);

  if (!meta)
    meta = gst_cuf_analytics_meta_add (buffer, count);

  const gsize earlier = gst_analytics_relation_get_length (meta);
  for (const GstCufNewRegion *region = regions; region < regions + count; region++) {
    const CufRect box = region->box;
    const guint parent = region->parent_detection;
    GstAnalyticsODMtd added;

    if (gst_analytics_relation_meta_add_od_mtd (meta, region->label, box.x, box.y, box.width,
            box.height, isnan (region->score) ? NO_SCORE : region->score, &added) &&
        parent < earlier) {
      gst_analytics_relation_meta_set_relation (
          meta, GST_ANALYTICS_REL_TYPE_CONTAIN, parent, added.id);
      gst_analytics_relation_meta_set_relation (
          meta, GST_ANALYTICS_REL_TYPE_IS_PART_OF, added.id, parent);
    }
  }
}
#endif

gboolean
gst_cuf_regions_read (GstBuffer *buffer, GBytes *labels, GArray *regions, CufError *error)
{
  const guint first = regions->len;
  GstVideoRegionOfInterestMeta *meta;

  FOR_EACH_REGION_META (buffer, meta) {
    const GstCufRegion region = { gst_cuf_box_of_meta (meta), meta->roi_type, score_of_meta (meta),
      meta->id, -1, meta };

    if (gst_cuf_labels_pick (labels, region.label) && !append (regions, first, &region, error))
      return FALSE;
  }
#if HAVE_ANALYTICS
  return read_detections (buffer, labels, regions, first, error);
#else
  return TRUE;
#endif
}

GArray *
gst_cuf_regions_read_last (GstBuffer *buffer, guint count)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  guint n_metas = 0;

  if (count == 0 || !gst_cuf_regions_read (buffer, NULL, regions, NULL))
    return g_array_set_size (regions, 0);
  while (n_metas < regions->len && g_array_index (regions, GstCufRegion, n_metas).meta)
    n_metas++;
  return g_array_remove_range (g_array_set_size (regions, n_metas), 0, n_metas - count);
}

static GstVideoRegionOfInterestMeta *
add_meta (GstBuffer *buffer, const GstCufNewRegion *region, gint id)
{
  GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta_id (
      buffer, region->label, region->box.x, region->box.y, region->box.width, region->box.height);

  meta->id = id;
  meta->parent_id = region->parent_id;
  if (!isnan (region->score))
    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new (SCORE_PARAM, SCORE_FIELD, G_TYPE_DOUBLE, (gdouble) region->score, NULL));
  return meta;
}

GstVideoRegionOfInterestMeta *
gst_cuf_region_ensure_meta (GstBuffer *buffer, GstCufRegion *region)
{
  if (!region->meta)
    region->meta = add_meta (
        buffer, &(GstCufNewRegion){ region->box, region->label, region->score, -1 }, region->id);
  return region->meta;
}

void
gst_cuf_regions_add (GstBuffer *buffer, const GstCufNewRegion *regions, guint count)
{
  GstVideoRegionOfInterestMeta *meta;
  /* Not 0, which a meta that nobody gave a parent names as its parent. */
  guint last_id = 0;

  if (count == 0)
    return;
  FOR_EACH_REGION_META (buffer, meta)
    last_id = MAX (last_id, (guint) MAX (meta->id, 0));
  for (const GstCufNewRegion *region = regions; region < regions + count; region++)
    add_meta (buffer, region, (gint) (++last_id & G_MAXINT));
#if HAVE_ANALYTICS
  add_detections (buffer, regions, count);
#endif
}

static gboolean
span_within (
    gint start, gint size, gdouble margin, gint origin, gint limit, gint *first, gint *count)
{
  const gint64 growth = MAX (llround (margin * size), -((gint64) size - 1) / 2);
  const gint64 from = CLAMP ((gint64) start - origin - growth, 0, limit),
               to = CLAMP ((gint64) start - origin + size + growth, 0, limit);

  *first = (gint) from;
  *count = (gint) (to - from);
  return to > from;
}

gboolean
gst_cuf_box_within (CufRect box, gdouble margin, CufRect crop, CufRect *result)
{
  return box.width > 0 && box.height > 0 &&
      span_within (box.x, box.width, margin, crop.x, crop.width, &result->x, &result->width) &&
      span_within (box.y, box.height, margin, crop.y, crop.height, &result->y, &result->height);
}

CufRect
gst_cuf_box_scale (CufRect box, gdouble across, gdouble down)
{
  const gint far = G_MAXINT / 4;
  const gint left = (gint) CLAMP (floor (box.x * across), -far, far - 1),
             top = (gint) CLAMP (floor (box.y * down), -far, far - 1);
  const gint right = (gint) CLAMP (ceil (((gdouble) box.x + box.width) * across), 1 - far, far),
             bottom = (gint) CLAMP (ceil (((gdouble) box.y + box.height) * down), 1 - far, far);

  return (CufRect){ left, top, right - left, bottom - top };
}
