/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* No function changes a detection's box, so the meta is built anew, entry by entry. Entries get
 * their ids in the order in which they are added, so the ids stay. */
#include "gst/core/gstcufanalytics.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>

#define FOR_EACH_ENTRY(meta, entry) \
  for (gpointer state = NULL; \
       gst_analytics_relation_meta_iterate (meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, entry);)

static gboolean
is_upright (GstAnalyticsODMtd *detection)
{
  gfloat angle = 0;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location (
      detection, &(gint){ 0 }, &(gint){ 0 }, &(gint){ 0 }, &(gint){ 0 }, &angle, &(gfloat){ 0 });
#endif
  return angle == 0;
}

static gboolean
can_move (GstAnalyticsRelationMeta *meta)
{
  GstAnalyticsMtd entry;

  FOR_EACH_ENTRY (meta, &entry) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (&entry);

    if (type == gst_analytics_od_mtd_get_mtd_type ()
            ? !is_upright (&entry)
            : type != gst_analytics_cls_mtd_get_mtd_type () &&
                type != gst_analytics_tracking_mtd_get_mtd_type ())
      return FALSE;
  }
  return TRUE;
}

/* Entries refer to each other, so one that leaves the picture stays, with an empty box. */
static void
add_detection (
    GstAnalyticsRelationMeta *to, GstAnalyticsODMtd *from, const GstCufGeometry *geometry)
{
  gfloat confidence;
  CufRect box;

  gst_analytics_od_mtd_get_location (from, &box.x, &box.y, &box.width, &box.height, &confidence);
  if (!gst_cuf_geometry_move_box (geometry, box, &box))
    box = (CufRect){ 0 };
  gst_analytics_relation_meta_add_od_mtd (to, gst_analytics_od_mtd_get_obj_type (from), box.x,
      box.y, box.width, box.height, confidence, &(GstAnalyticsODMtd){ 0 });
}

static void
add_classes (GstAnalyticsRelationMeta *to, GstAnalyticsClsMtd *from)
{
  const gsize count = gst_analytics_cls_mtd_get_length (from);
  g_autofree gfloat *levels = g_new (gfloat, count + 1);
  g_autofree GQuark *classes = g_new (GQuark, count + 1);

  for (gsize i = 0; i < count; i++) {
    levels[i] = gst_analytics_cls_mtd_get_level (from, i);
    classes[i] = gst_analytics_cls_mtd_get_quark (from, i);
  }
  gst_analytics_relation_meta_add_cls_mtd (to, count, levels, classes, &(GstAnalyticsClsMtd){ 0 });
}

static void
add_track (GstAnalyticsRelationMeta *to, GstAnalyticsTrackingMtd *from)
{
  GstClockTime first_seen, last_seen;
  GstAnalyticsTrackingMtd track;
  gboolean lost;
  guint64 id;

  gst_analytics_tracking_mtd_get_info (from, &id, &first_seen, &last_seen, &lost);
  gst_analytics_relation_meta_add_tracking_mtd (to, id, first_seen, &track);
  gst_analytics_tracking_mtd_update_last_seen (&track, last_seen);
  if (lost)
    gst_analytics_tracking_mtd_set_lost (&track);
}

static void
copy_relations (GstAnalyticsRelationMeta *to, GstAnalyticsRelationMeta *from, guint id)
{
  GstAnalyticsMtd other;

  for (gpointer state = NULL; gst_analytics_relation_meta_get_direct_related (
           from, id, GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY, &state, &other);)
    gst_analytics_relation_meta_set_relation (
        to, gst_analytics_relation_meta_get_relation (from, id, other.id), id, other.id);
}

gboolean
gst_cuf_move_detections (GstMeta *meta, GstBuffer *output, const GstCufGeometry *geometry)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  GstAnalyticsMtd entry;

  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE || !can_move (from))
    return FALSE;

  /* With room for all entries, which would otherwise grow five at a time. */
  GstAnalyticsRelationMetaInitParams room = { gst_analytics_relation_get_length (from) };
  GstAnalyticsRelationMeta *to = gst_buffer_add_analytics_relation_meta_full (output, &room);
  FOR_EACH_ENTRY (from, &entry) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (&entry);

    if (type == gst_analytics_od_mtd_get_mtd_type ())
      add_detection (to, &entry, geometry);
    else if (type == gst_analytics_cls_mtd_get_mtd_type ())
      add_classes (to, &entry);
    else
      add_track (to, &entry);
  }
  FOR_EACH_ENTRY (from, &entry)
    copy_relations (to, from, entry.id);
  return TRUE;
}
#else
gboolean
gst_cuf_move_detections (GstMeta *meta, GstBuffer *output, const GstCufGeometry *geometry)
{
  return FALSE;
}
#endif
