/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufmeta.h"

#include "gst/meta/gstcufanalytics.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/meta/gstcufexamination.h"

typedef struct {
  GstBuffer *input, *output;
  const GstCufMetaChange *change;
} Copy;

static gboolean
transform_meta (const Copy *copy, GstMeta *meta, GQuark type, gpointer data)
{
  return meta->info->transform_func &&
      meta->info->transform_func (copy->output, meta, copy->input, type, data);
}

static gboolean
copy_meta (const Copy *copy, GstMeta *meta)
{
  return transform_meta (
      copy, meta, gst_cuf_copy_quark (), &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

/* A meta that stays on its pool's buffer, or that is locked, keeps its own. */
static GList *
take_params (const Copy *copy, GstVideoRegionOfInterestMeta *region)
{
  GList *copies = NULL;

  if (copy->change->ends_input && GST_META_FLAGS (region) == GST_META_FLAG_NONE)
    return g_steal_pointer (&region->params);
  for (const GList *param = region->params; param; param = param->next)
    copies = g_list_prepend (copies, gst_structure_copy (param->data));
  return g_list_reverse (copies);
}

static void
move_region (const Copy *copy, GstVideoRegionOfInterestMeta *region)
{
  CufRect to;

  if (!gst_cuf_geometry_move_box (copy->change->geometry, gst_cuf_box_of_meta (region), &to))
    return;

  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      copy->output, region->roi_type, to.x, to.y, to.width, to.height);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  moved->params = take_params (copy, region);
  gst_cuf_details_move (moved, gst_cuf_box_of_meta (region), copy->change->geometry);
}

/* Hands the geometry to the meta's own transform, where GStreamer has a way to say it. */
static void
move_meta (const Copy *copy, GstMeta *meta, gboolean has_size)
{
  const GstVideoInfo *in = copy->change->in, *out = copy->change->out;
  const CufMatrix unscale =
      cuf_matrix_scaling ((gdouble) in->width / out->width, (gdouble) in->height / out->height);
  CufMatrix matrix;

  if (!gst_cuf_geometry_matrix (copy->change->geometry, &matrix))
    return;
  if (cuf_matrix_is_identity (cuf_matrix_then (matrix, unscale))) {
    if (has_size && (in->width != out->width || in->height != out->height))
      transform_meta (copy, meta, gst_video_meta_transform_scale_get_quark (),
          &(GstVideoMetaTransform){ (GstVideoInfo *) in, (GstVideoInfo *) out });
    else
      copy_meta (copy, meta);
    return;
  }

#if GST_CHECK_VERSION(1, 28, 0)
  GstVideoMetaTransformMatrix transform = { in, { 0, 0, in->width, in->height }, out,
    { 0, 0, out->width, out->height } };
  for (gint i = 0; i < 9; i++)
    transform.matrix[i / 3][i % 3] = (gfloat) matrix.m[i / 3][i % 3];
  transform_meta (copy, meta, gst_video_meta_transform_matrix_get_quark (), &transform);
#endif
}

static void
copy_by_tags (const Copy *copy, GstMeta *meta)
{
  const GstCufMetaChange *change = copy->change;
  const gboolean keeps_colors = !change->changes_colors &&
      change->in->finfo == change->out->finfo &&
      gst_video_colorimetry_is_equal (&change->in->colorimetry, &change->out->colorimetry);
  gboolean has_size = FALSE, has_orientation = FALSE;

  for (const gchar *const *tag = gst_meta_api_type_get_tags (meta->info->api); tag && *tag; tag++) {
    if (g_str_equal (*tag, GST_META_TAG_VIDEO_SIZE_STR))
      has_size = TRUE;
    else if (g_str_equal (*tag, GST_META_TAG_VIDEO_ORIENTATION_STR))
      has_orientation = TRUE;
    else if (g_str_equal (*tag, GST_META_TAG_VIDEO_COLORSPACE_STR)
            ? !keeps_colors
            : !g_str_equal (*tag, GST_META_TAG_VIDEO_STR))
      return;
  }
  if (has_size || has_orientation)
    move_meta (copy, meta, has_size);
  else
    copy_meta (copy, meta);
}

void
gst_cuf_copy_metas (GstBuffer *input, GstBuffer *output, const GstCufMetaChange *change)
{
  const Copy copy = { input, output, change };
  gpointer state = NULL;
  gboolean has_any = FALSE;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (input, &state));) {
    const GType api = meta->info->api;

    if (api == GST_VIDEO_META_API_TYPE ||
        (change->blends_overlays && api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))
      continue;
    has_any = TRUE;
    if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      move_region (&copy, (GstVideoRegionOfInterestMeta *) meta);
    else if (gst_cuf_is_analytics_meta (meta))
      gst_cuf_analytics_meta_move (meta, input, output, change->geometry);
    /* A parent buffer would keep a frame of the source's pool that the output does not use. */
    else if (api != GST_VIDEO_CROP_META_API_TYPE && api != GST_PARENT_BUFFER_META_API_TYPE &&
        !gst_cuf_examination_move (meta, input, output, change))
      copy_by_tags (&copy, meta);
  }
  if (has_any)
    gst_cuf_examination_copy_loss (input, output);
}

/* The others are those that GStreamer would copy. */
static void
copy_metas_unchanged (GstBuffer *frame, GstBuffer *to, gboolean shares_memory)
{
  const Copy copy = { frame, to };
  const GQuark of_memory = g_quark_from_static_string (GST_META_TAG_MEMORY_STR),
               holds_memory = g_quark_from_static_string (GST_META_TAG_MEMORY_REFERENCE_STR);
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (frame, &state));) {
    if (gst_cuf_is_analytics_meta (meta))
      gst_cuf_analytics_meta_move (meta, frame, to, NULL);
    else if (!gst_cuf_examination_move (meta, frame, to, NULL) &&
        (shares_memory ||
            !(gst_meta_api_type_has_tag (meta->info->api, of_memory) ||
                gst_meta_api_type_has_tag (meta->info->api, holds_memory))))
      copy_meta (&copy, meta);
  }
  gst_cuf_examination_copy_loss (frame, to);
}

GstBuffer *
gst_cuf_make_writable (GstBuffer *frame)
{
  if (gst_buffer_is_writable (frame))
    return frame;

  GstBuffer *copy = gst_buffer_new ();
  gst_buffer_copy_into (copy, frame, GST_BUFFER_COPY_ALL & ~GST_BUFFER_COPY_META, 0, -1);
  GST_BUFFER_FLAG_UNSET (copy, GST_BUFFER_FLAG_TAG_MEMORY);
  copy_metas_unchanged (frame, copy, TRUE);
  gst_buffer_unref (frame);
  return copy;
}

void
gst_cuf_copy_metadata (GstBuffer *frame, GstBuffer *copy)
{
  gst_buffer_copy_into (copy, frame, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  copy_metas_unchanged (frame, copy, FALSE);
}
