/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufdetails.h"

#include <math.h>

#include "gst/meta/gstcufanalytics.h"

#define PARAM "details"

const GstStructure *
gst_cuf_details_of_region (const GstCufRegion *region)
{
  return region->meta ? gst_video_region_of_interest_meta_get_param (region->meta, PARAM) : NULL;
}

const GstStructure *
gst_cuf_details_of_frame (GstBuffer *frame)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (frame, GST_CUF_DETAILS_META);

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

static GstStructure *
ensure_for_frame (GstBuffer *frame)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (frame, GST_CUF_DETAILS_META);

  return gst_custom_meta_get_structure (
      meta ? meta : gst_buffer_add_custom_meta (frame, GST_CUF_DETAILS_META));
}

static GstStructure *
ensure_for_region (GstBuffer *frame, GstCufRegion *region)
{
  GstStructure *details = (GstStructure *) gst_cuf_details_of_region (region);

  if (!details) {
    details = gst_structure_new_empty (PARAM);
    gst_video_region_of_interest_meta_add_param (
        gst_cuf_region_ensure_meta (frame, region), details);
  }
  return details;
}

#if HAVE_ANALYTICS
static gboolean
get_analytics_track (const GstCufRegion *region, GstCufTrackInfo *track)
{
  GstAnalyticsRelationMeta *meta = (GstAnalyticsRelationMeta *) region->analytics;
  GstAnalyticsTrackingMtd entry;
  GstClockTime last_seen;
  gboolean is_lost = FALSE;

  return region->among_tracks &&
      gst_analytics_relation_meta_get_direct_related (meta, region->detection,
          GST_ANALYTICS_REL_TYPE_ANY, gst_analytics_tracking_mtd_get_mtd_type (), NULL, &entry) &&
      gst_analytics_tracking_mtd_get_info (
          &entry, &track->id, &track->first_seen, &last_seen, &is_lost);
}
#endif

gboolean
gst_cuf_region_get_track (const GstCufRegion *region, GstCufTrackInfo *track)
{
  const GstStructure *details = gst_cuf_details_of_region (region);

  *track = (GstCufTrackInfo){ .first_seen = GST_CLOCK_TIME_NONE, .max_age = GST_CUF_USUAL_MAX_AGE };
  if (details && gst_structure_get_uint64 (details, "track-id", &track->id)) {
    gst_structure_get_uint64 (details, "max-age", &track->max_age);
    gst_structure_get_boolean (details, "predicted", &track->is_predicted);
    return TRUE;
  }
#if HAVE_ANALYTICS
  return get_analytics_track (region, track);
#else
  return FALSE;
#endif
}

void
gst_cuf_region_set_track (GstBuffer *frame, GstCufRegion *region, const GstCufTrackInfo *track)
{
  GstStructure *details = ensure_for_region (frame, region);

  /* A field costs about as much as the tracking, so the usual values are left out. */
  gst_structure_set (details, "track-id", G_TYPE_UINT64, track->id, NULL);
  if (track->max_age != GST_CUF_USUAL_MAX_AGE)
    gst_structure_set (details, "max-age", G_TYPE_UINT64, track->max_age, NULL);
  if (track->is_predicted)
    gst_structure_set (details, "predicted", G_TYPE_BOOLEAN, TRUE, NULL);
#if HAVE_ANALYTICS
  GstAnalyticsRelationMeta *meta = (GstAnalyticsRelationMeta *) region->analytics;
  GstAnalyticsTrackingMtd entry;

  if (meta &&
      gst_analytics_relation_meta_add_tracking_mtd (meta, track->id, track->first_seen, &entry))
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, region->detection, entry.id);
#endif
}

static const GValue *
get_field (const GstStructure *details, const gchar *name, GType type)
{
  const GValue *value = details ? gst_structure_get_value (details, name) : NULL;

  return value && G_VALUE_HOLDS (value, type) ? value : NULL;
}

/* Anyone can edit details, so nothing is taken for granted. */
gboolean
gst_cuf_details_get_attribute (const GstStructure *details, guint index, GstCufAttribute *attribute)
{
  const GValue *list = get_field (details, "attributes", GST_TYPE_ARRAY);

  if (!list || index >= MIN (gst_value_array_get_size (list), GST_CUF_MAX_ATTRIBUTES))
    return FALSE;

  const GValue *item = gst_value_array_get_value (list, index);
  const GstStructure *fields =
      GST_VALUE_HOLDS_STRUCTURE (item) ? gst_value_get_structure (item) : NULL;
  if (!fields)
    return FALSE;
  *attribute = (GstCufAttribute){ gst_structure_get_string (fields, "name"),
    gst_structure_get_string (fields, "text"), NAN };
  gst_structure_get_double (fields, "score", &attribute->score);
  return attribute->name && attribute->text;
}

static gconstpointer
get_items (const GstStructure *details, const gchar *name, gsize item_size, gsize *count)
{
  const GValue *value = get_field (details, name, G_TYPE_BYTES);
  GBytes *bytes = value ? g_value_get_boxed (value) : NULL;
  gconstpointer items = bytes ? g_bytes_get_data (bytes, count) : NULL;

  *count = items && (guintptr) items % sizeof (gfloat) == 0 ? *count / item_size : 0;
  return *count > 0 ? items : NULL;
}

const GstCufKeypoint *
gst_cuf_details_get_points (const GstStructure *details, gsize *count)
{
  return get_items (details, "points", sizeof (GstCufKeypoint), count);
}

const gfloat *
gst_cuf_details_get_embedding (const GstStructure *details, gsize *count)
{
  return get_items (details, "embedding", sizeof (gfloat), count);
}

/* Only a matrix can be followed forwards exactly. Any other map moves the pixel around the point.
 */
static gboolean
move_point (const GstCufGeometry *geometry, CufPoint *point)
{
  CufMatrix matrix;
  CufRect pixel;

  if (!(fabs (point->x) + fabs (point->y) < G_MAXINT / 4.0))
    return FALSE;
  if (gst_cuf_geometry_matrix (geometry, &matrix))
    return cuf_matrix_apply (matrix, *point, point);
  if (!gst_cuf_geometry_move_box (
          geometry, (CufRect){ (gint) floor (point->x), (gint) floor (point->y), 1, 1 }, &pixel))
    return FALSE;
  *point = (CufPoint){ pixel.x + pixel.width / 2.0, pixel.y + pixel.height / 2.0 };
  return TRUE;
}

void
gst_cuf_details_move (
    GstVideoRegionOfInterestMeta *moved, CufRect before, const GstCufGeometry *geometry)
{
  GstStructure *details = gst_video_region_of_interest_meta_get_param (moved, PARAM);
  const CufRect after = gst_cuf_box_of_meta (moved);
  gsize count;
  const GstCufKeypoint *points = gst_cuf_details_get_points (details, &count);

  if (!points)
    return;

  GstCufKeypoint *results = g_new0 (GstCufKeypoint, count);
  for (gsize i = 0; i < count; i++) {
    CufPoint point = { before.x + (gdouble) points[i].x * before.width,
      before.y + (gdouble) points[i].y * before.height };

    if (move_point (geometry, &point))
      results[i] = (GstCufKeypoint){ (gfloat) ((point.x - after.x) / after.width),
        (gfloat) ((point.y - after.y) / after.height), points[i].score };
  }

  g_autoptr (GBytes) bytes = g_bytes_new_take (results, count * sizeof *results);
  gst_structure_set (details, "points", G_TYPE_BYTES, bytes, NULL);
}

void
gst_cuf_region_set_points (GstBuffer *frame, GstCufRegion *region, GBytes *points)
{
  gst_structure_set (ensure_for_region (frame, region), "points", G_TYPE_BYTES, points, NULL);
}

void
gst_cuf_new_attribute_clear (GstCufNewAttribute *self)
{
  g_free (self->name);
  g_free (self->text);
  g_bytes_unref (self->embedding);
}

GArray *
gst_cuf_new_attributes_new (void)
{
  GArray *attributes = g_array_new (FALSE, FALSE, sizeof (GstCufNewAttribute));

  g_array_set_clear_func (attributes, (GDestroyNotify) gst_cuf_new_attribute_clear);
  return attributes;
}

static void
append_attribute (GValue *list, const GstCufAttribute *attribute)
{
  GstStructure *fields = gst_structure_new ("attribute", "name", G_TYPE_STRING, attribute->name,
      "text", G_TYPE_STRING, attribute->text, NULL);
  GValue item = G_VALUE_INIT;

  if (!isnan (attribute->score))
    gst_structure_set (fields, "score", G_TYPE_DOUBLE, attribute->score, NULL);
  g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE), fields);
  gst_value_array_append_and_take_value (list, &item);
}

static gboolean
set_attribute (GstStructure *details, const GstCufAttribute *attribute)
{
  GValue list = G_VALUE_INIT;
  GstCufAttribute other;

  g_value_init (&list, GST_TYPE_ARRAY);
  for (guint i = 0; gst_cuf_details_get_attribute (details, i, &other); i++) {
    if (!g_str_equal (other.name, attribute->name))
      append_attribute (&list, &other);
  }

  const gboolean has_room = gst_value_array_get_size (&list) < GST_CUF_MAX_ATTRIBUTES;
  if (has_room)
    append_attribute (&list, attribute);
  gst_structure_take_value (details, "attributes", &list);
  return has_room;
}

/* Others' detectors may give all regions one id. Attributes mostly come in the regions' order, so
 * the search goes on from the last match. */
static GstCufRegion *
find_region (GArray *regions, const GstCufRegion *wanted, guint *last)
{
  for (guint tried = 0; tried < regions->len; tried++, (*last)++) {
    GstCufRegion *region = &g_array_index (regions, GstCufRegion, *last % regions->len);

    if (region->id == wanted->id && region->label == wanted->label &&
        memcmp (&region->box, &wanted->box, sizeof region->box) == 0)
      return region;
  }
  return NULL;
}

/* `region` is NULL for the whole frame. */
static void
add_classification (
    GstBuffer *frame, const GstCufRegion *region, const GstCufNewAttribute *attribute)
{
#if HAVE_ANALYTICS
  GstAnalyticsRelationMeta *meta = region ? (GstAnalyticsRelationMeta *) region->analytics
                                          : gst_buffer_get_analytics_relation_meta (frame);
  GstAnalyticsClsMtd entry;

  if (region && !meta)
    return;
  if (!meta)
    meta = gst_cuf_analytics_meta_add (frame, 1);
  if (gst_analytics_relation_meta_add_one_cls_mtd (
          meta, (gfloat) attribute->score, g_quark_from_string (attribute->text), &entry) &&
      region)
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, region->detection, entry.id);
#endif
}

gboolean
gst_cuf_attributes_add (GstBuffer *frame, const GArray *attributes, CufError *error)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  gboolean has_all = gst_cuf_regions_read (frame, NULL, regions, error);
  guint last = 0;

  for (guint i = 0; i < attributes->len; i++) {
    const GstCufNewAttribute *each = &g_array_index (attributes, GstCufNewAttribute, i);
    GstCufRegion *region = each->is_of_region ? find_region (regions, &each->region, &last) : NULL;

    if (!region && each->is_of_region)
      continue;

    GstStructure *details = region ? ensure_for_region (frame, region) : ensure_for_frame (frame);
    if (each->is_class)
      add_classification (frame, region, each);
    if (each->embedding)
      gst_structure_set (details, "embedding", G_TYPE_BYTES, each->embedding, NULL);
    else if (!set_attribute (details, &(GstCufAttribute){ each->name, each->text, each->score }))
      has_all = cuf_invalid (
          error, "a region or a frame keeps only its first %d attributes", GST_CUF_MAX_ATTRIBUTES);
  }
  return has_all;
}
