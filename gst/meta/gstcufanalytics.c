/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* No function changes a detection's box, so a meta is built anew, entry by entry. Entries get
 * their ids in the order in which they are added. */
#include "gst/meta/gstcufanalytics.h"

#if HAVE_ANALYTICS
#define LEFT_OUT G_MAXUINT

typedef struct {
  GstBuffer *input;
  GstAnalyticsRelationMeta *to;
  GstBuffer *output;
  const GstCufGeometry *geometry; /* NULL if no pixel moves */
  CufMatrix matrix;               /* from input to output, if `is_upright` */
  gboolean is_upright;            /* the geometry only scales and shifts */
} Move;

static gfloat
read_detection (GstAnalyticsODMtd *detection, CufRect *box, gfloat *score)
{
  gfloat angle = 0;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location (
      detection, &box->x, &box->y, &box->width, &box->height, &angle, score);
#else
  gst_analytics_od_mtd_get_location (detection, &box->x, &box->y, &box->width, &box->height, score);
#endif
  return isfinite (angle) && box->width > 0 && box->height > 0 ? angle : 0;
}

CufRect
gst_cuf_detection_box (GstAnalyticsODMtd *detection, gfloat *score)
{
  CufRect box;
  const gfloat angle = read_detection (detection, &box, score);

  if (angle == 0)
    return box;

  const gdouble along = fabsf (cosf (angle)), across = fabsf (sinf (angle)), far = G_MAXINT / 2;
  const gdouble width = MIN (along * box.width + across * box.height, far),
                height = MIN (across * box.width + along * box.height, far);
  const gdouble left = CLAMP (box.x + (box.width - width) / 2, -far, far),
                top = CLAMP (box.y + (box.height - height) / 2, -far, far);
  return (CufRect){ (gint) floor (left), (gint) floor (top),
    (gint) (ceil (left + width) - floor (left)), (gint) (ceil (top + height) - floor (top)) };
}

/* A meta grows by the room that it started with, so it must start with some. */
GstAnalyticsRelationMeta *
gst_cuf_analytics_meta_add (GstBuffer *buffer, gsize n_entries)
{
  const gsize usual_entry_bytes = 64, room = MAX (n_entries, 8);

  return gst_buffer_add_analytics_relation_meta_full (
      buffer, &(GstAnalyticsRelationMetaInitParams){ room, room * usual_entry_bytes });
}

/* The entry's bytes are copied, and its own transform then takes its references and moves it. */
static void
add_transformed (const Move *move, GstAnalyticsMtd *entry, GQuark type, gpointer data)
{
  const GstAnalyticsMtdImpl *kind =
      (const GstAnalyticsMtdImpl *) gst_analytics_mtd_get_mtd_type (entry);
  const gsize size = gst_analytics_mtd_get_size (entry);
  GstAnalyticsMtd added;

  memcpy (gst_analytics_relation_meta_add_mtd (move->to, kind, size, &added),
      gst_analytics_relation_meta_get_mtd_data (entry->meta, entry->id), size);
  if (kind->mtd_meta_transform)
    kind->mtd_meta_transform (move->output, &added, move->input, type, data);
}

static void
add_copy (const Move *move, GstAnalyticsMtd *entry)
{
  add_transformed (move, entry, gst_cuf_copy_quark (), &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

#if GST_CHECK_VERSION(1, 26, 0)
/* False unless all of the box can be seen, and only its size and its place change. */
static gboolean
move_whole_box (const Move *move, CufRect box, CufRect *moved)
{
  return move->is_upright && gst_cuf_geometry_move_box (move->geometry, box, moved) &&
      moved->width >= box.width * move->matrix.m[0][0] - 0.5 &&
      moved->height >= box.height * move->matrix.m[1][1] - 0.5;
}

/* A turned box stays one while its corners stay square. */
static gboolean
add_turned_detection (const Move *move, GstAnalyticsODMtd *detection)
{
  gfloat score;
  CufRect box;
  const gfloat angle = read_detection (detection, &box, &score);

  return angle != 0 && move_whole_box (move, box, &box) &&
      fabs (move->matrix.m[0][0] / move->matrix.m[1][1] - 1) < 0.01 &&
      gst_analytics_relation_meta_add_oriented_od_mtd (move->to,
          gst_analytics_od_mtd_get_obj_type (detection), box.x, box.y, box.width, box.height, angle,
          score, &(GstAnalyticsODMtd){ 0 });
}

/* A mask is stretched over its box. Only a new one can be given a box, and nothing tells whether
 * the old one holds instances, so the copy is put in its place by GStreamer's own transforms. */
static gboolean
add_mask (const Move *move, GstAnalyticsSegmentationMtd *mask)
{
  GstVideoInfo in, out;
  CufRect box, moved;

  gst_clear_buffer (&(GstBuffer *){ gst_analytics_segmentation_mtd_get_mask (
      mask, &box.x, &box.y, (guint *) &box.width, (guint *) &box.height) });
  if (!move_whole_box (move, box, &moved) || MIN (box.width, box.height) <= 0)
    return FALSE;
  gst_video_info_set_format (&in, GST_VIDEO_FORMAT_GRAY8, box.width, box.height);
  gst_video_info_set_format (&out, GST_VIDEO_FORMAT_GRAY8, moved.width, moved.height);
#if GST_CHECK_VERSION(1, 28, 0)
  GstVideoMetaTransformMatrix transform;

  gst_video_meta_transform_matrix_init (&transform, &in,
      &(GstVideoRectangle){ box.x, box.y, box.width, box.height }, &out,
      &(GstVideoRectangle){ moved.x, moved.y, moved.width, moved.height });
  add_transformed (move, mask, gst_video_meta_transform_matrix_get_quark (), &transform);
#else
  if (ABS ((gint64) box.x * moved.width / box.width - moved.x) > 1 ||
      ABS ((gint64) box.y * moved.height / box.height - moved.y) > 1)
    return FALSE;
  add_transformed (move, mask, gst_video_meta_transform_scale_get_quark (),
      &(GstVideoMetaTransform){ &in, &out });
#endif
  return TRUE;
}
#endif

/* Entries refer to each other, so one that leaves the picture stays, with an empty box. */
static void
add_detection (const Move *move, GstAnalyticsODMtd *detection)
{
  gfloat score;
  CufRect box = gst_cuf_detection_box (detection, &score);

#if GST_CHECK_VERSION(1, 26, 0)
  if (add_turned_detection (move, detection))
    return;
#endif
  if (!gst_cuf_geometry_move_box (move->geometry, box, &box))
    box = (CufRect){ 0 };
  gst_analytics_relation_meta_add_od_mtd (move->to, gst_analytics_od_mtd_get_obj_type (detection),
      box.x, box.y, box.width, box.height, score, &(GstAnalyticsODMtd){ 0 });
}

/* An entry without a transform, such as a class or a track, says nothing of places. */
static gboolean
has_places (GstAnalyticsMtdType type)
{
#if GST_CHECK_VERSION(1, 28, 0)
  if (type == gst_analytics_tensor_mtd_get_mtd_type ())
    return FALSE;
#endif
  return ((const GstAnalyticsMtdImpl *) type)->mtd_meta_transform != NULL;
}

static gboolean
add_entry (const Move *move, GstAnalyticsMtd *entry)
{
  const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (entry);

  if (!move->geometry || !has_places (type)) {
    add_copy (move, entry);
    return TRUE;
  }
  if (type == gst_analytics_od_mtd_get_mtd_type ()) {
    add_detection (move, entry);
    return TRUE;
  }
#if GST_CHECK_VERSION(1, 26, 0)
  if (type == gst_analytics_segmentation_mtd_get_mtd_type ())
    return add_mask (move, entry);
#endif
  return FALSE;
}

static void
copy_relations (GstAnalyticsRelationMeta *to, GstAnalyticsRelationMeta *from, const guint *new_ids)
{
  const guint count = gst_analytics_relation_get_length (from);
  GstAnalyticsMtd other;

  for (guint id = 0; id < count; id++) {
    for (gpointer state = NULL; new_ids[id] != LEFT_OUT &&
         gst_analytics_relation_meta_get_direct_related (
             from, id, GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY, &state, &other);) {
      if (other.id < count && new_ids[other.id] != LEFT_OUT)
        gst_analytics_relation_meta_set_relation (to,
            gst_analytics_relation_meta_get_relation (from, id, other.id), new_ids[id],
            new_ids[other.id]);
    }
  }
}

static void
take_geometry (Move *move, const GstCufGeometry *geometry)
{
  const gdouble (*m)[3] = move->matrix.m;

  move->is_upright = geometry && gst_cuf_geometry_matrix (geometry, &move->matrix) &&
      cuf_matrix_is_affine (move->matrix) && m[0][1] == 0 && m[1][0] == 0 && m[0][0] > 0 &&
      m[1][1] > 0;
  move->geometry = move->is_upright && cuf_matrix_is_identity (move->matrix) &&
          memcmp (&geometry->crop, &geometry->shown, sizeof geometry->crop) == 0
      ? NULL
      : geometry;
}

void
gst_cuf_analytics_meta_move (
    GstMeta *meta, GstBuffer *input, GstBuffer *output, const GstCufGeometry *geometry)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  const guint count = gst_analytics_relation_get_length (from);
  g_autofree guint *new_ids = memset (g_new (guint, count + 1), 0xff, count * sizeof *new_ids);
  GstAnalyticsRelationMeta *earlier = gst_buffer_get_analytics_relation_meta (output);
  Move move = { input, earlier ? earlier : gst_cuf_analytics_meta_add (output, count), output };
  GstAnalyticsMtd entry;

  take_geometry (&move, geometry);
  FOR_EACH_ENTRY (from, &entry) {
    if (add_entry (&move, &entry))
      new_ids[entry.id] = gst_analytics_relation_get_length (move.to) - 1;
  }
  copy_relations (move.to, from, new_ids);
}

gboolean
gst_cuf_is_analytics_meta (const GstMeta *meta)
{
  return meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE;
}

guint
gst_cuf_count_erased_detections (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsMtd entry;

  if (!meta)
    return 0;

  guint erased = gst_analytics_relation_get_length (meta);
  FOR_EACH_ENTRY (meta, &entry)
    erased--;
  return erased;
}
#else
void
gst_cuf_analytics_meta_move (
    GstMeta *meta, GstBuffer *input, GstBuffer *output, const GstCufGeometry *geometry)
{
}

gboolean
gst_cuf_is_analytics_meta (const GstMeta *meta)
{
  return FALSE;
}

guint
gst_cuf_count_erased_detections (GstBuffer *buffer)
{
  return 0;
}
#endif
