/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufkeeper.h"

#include "gst/memory/gstcufvideoinfo.h"

/* After this many frames without need of the shelf, the batches that it grew for have ended. */
enum {
  CALM_FRAMES = 256
};

static GstBufferPoolClass *
base_class (void)
{
  static gpointer klass;

  if (g_once_init_enter (&klass))
    g_once_init_leave (&klass, g_type_class_ref (GST_TYPE_BUFFER_POOL));
  return klass;
}

gboolean
gst_cuf_pool_info_from_caps (GstVideoInfo *info, const GstCaps *caps)
{
  /* A decoder may store more than it shows. */
  return gst_cuf_video_info_from_caps (info, caps, 2 * CUF_MAX_SIZE) && info->size <= G_MAXUINT;
}

void
gst_cuf_keeper_configure (GstCufKeeper *keeper, gsize offset, gsize size, gboolean adds_meta)
{
  gst_cuf_keeper_clear (keeper);
  *keeper = (GstCufKeeper){ gst_cuf_shelf_new (), offset, size, adds_meta };
}

void
gst_cuf_keeper_clear (GstCufKeeper *keeper)
{
  g_clear_pointer (&keeper->shelf, gst_cuf_shelf_free);
}

GstMemory *
gst_cuf_keeper_spare_memory (GstCufKeeper *keeper)
{
  GstMemory *memory = gst_cuf_shelf_take (keeper->shelf);

  g_atomic_int_set (&keeper->reused, 0);
  if (memory)
    gst_memory_resize (memory, (gssize) (keeper->offset - memory->offset), keeper->size);
  return memory;
}

GstBuffer *
gst_cuf_keeper_new_buffer (GstCufKeeper *keeper, GstMemory *memory, const GstVideoInfo *info)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_cuf_shelf_claim (keeper->shelf, memory);
  gst_buffer_append_memory (buffer, memory);
  if (keeper->adds_meta)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info),
        info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), (gsize *) info->offset,
        (gint *) info->stride);
  return buffer;
}

GstFlowReturn
gst_cuf_keeper_acquire_buffer (GstCufKeeper *keeper, GstBufferPool *pool, GstBuffer **buffer,
    GstBufferPoolAcquireParams *params)
{
  const GstFlowReturn flow = base_class ()->acquire_buffer (pool, buffer, params);

  if (flow != GST_FLOW_OK)
    return flow;
  if (g_atomic_int_get (&keeper->idle) > 0)
    g_atomic_int_add (&keeper->idle, -1);
  if (g_atomic_int_get (&keeper->reused) < CALM_FRAMES &&
      g_atomic_int_add (&keeper->reused, 1) == CALM_FRAMES - 1)
    gst_cuf_shelf_shrink (keeper->shelf);
  return GST_FLOW_OK;
}

static gboolean
describes (const GstVideoMeta *meta, const GstVideoInfo *info)
{
  gboolean same = meta->format == GST_VIDEO_INFO_FORMAT (info) &&
      meta->width == (guint) info->width && meta->height == (guint) info->height &&
      meta->n_planes == GST_VIDEO_INFO_N_PLANES (info) && meta->id == 0 &&
      meta->flags == GST_VIDEO_FRAME_FLAG_NONE;

  for (guint i = 0; same && i < meta->n_planes; i++)
    same = meta->offset[i] == info->offset[i] && meta->stride[i] == info->stride[i];
  return same;
}

/* The pool has removed all metas but those marked as pooled, which any user can edit or mark. */
static gboolean
has_metas_as_new (const GstCufKeeper *keeper, GstBuffer *buffer, const GstVideoInfo *info)
{
  gpointer state = NULL;
  gint video_metas = 0;

  for (const GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == GST_VIDEO_META_API_TYPE && describes ((const GstVideoMeta *) meta, info))
      video_metas++;
    else if (meta->flags != GST_CUF_KEPT_META_FLAGS)
      return FALSE;
  }
  return video_metas == (keeper->adds_meta ? 1 : 0);
}

static gboolean
has_memory_as_new (const GstCufKeeper *keeper, GstBuffer *buffer)
{
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY) ||
      gst_buffer_n_memory (buffer) != 1)
    return FALSE;

  const GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  return memory->offset == keeper->offset && memory->size == keeper->size &&
      gst_cuf_memory_is_reusable (memory) &&
      g_atomic_int_get (&GST_MINI_OBJECT_REFCOUNT (memory)) == 1;
}

/* A changed buffer is dropped rather than mended. Its memory is the costly part, and that comes
 * back by way of the shelf. */
void
gst_cuf_keeper_release_buffer (
    GstCufKeeper *keeper, GstBufferPool *pool, GstBuffer *buffer, const GstVideoInfo *info)
{
  if (info && g_atomic_int_get (&keeper->open) &&
      g_atomic_int_get (&keeper->idle) < GST_CUF_MAX_IDLE_BUFFERS &&
      has_memory_as_new (keeper, buffer) && has_metas_as_new (keeper, buffer, info))
    g_atomic_int_inc (&keeper->idle);
  else
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  base_class ()->release_buffer (pool, buffer);
}

/* A pool stops only when its last buffer is back, and an application may keep one for ever. */
void
gst_cuf_keeper_flush_start (GstCufKeeper *keeper, GstBufferPool *pool)
{
  g_atomic_int_set (&keeper->open, FALSE);
  base_class ()->stop (pool);
  g_atomic_int_set (&keeper->idle, 0);
  if (keeper->shelf)
    gst_cuf_shelf_close (keeper->shelf);
}

void
gst_cuf_keeper_flush_stop (GstCufKeeper *keeper, GstBufferPool *pool)
{
  g_atomic_int_set (&keeper->open, TRUE);
  base_class ()->start (pool);
}
