/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufpoolpolicy.h"

#include "gst/memory/gstcufvideoinfo.h"

/* After this many frames without need of the free list, the batches that it grew for have ended. */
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
gst_cuf_pool_policy_configure (
    GstCufPoolPolicy *policy, gsize offset, gsize size, gboolean adds_meta)
{
  gst_cuf_pool_policy_clear (policy);
  *policy = (GstCufPoolPolicy){ gst_cuf_free_list_new (), offset, size, adds_meta };
}

void
gst_cuf_pool_policy_clear (GstCufPoolPolicy *policy)
{
  g_clear_pointer (&policy->free_list, gst_cuf_free_list_free);
}

GstMemory *
gst_cuf_pool_policy_spare_memory (GstCufPoolPolicy *policy)
{
  GstMemory *memory = gst_cuf_free_list_take (policy->free_list);

  g_atomic_int_set (&policy->reused, 0);
  if (memory)
    gst_memory_resize (memory, (gssize) (policy->offset - memory->offset), policy->size);
  return memory;
}

GstBuffer *
gst_cuf_pool_policy_new_buffer (
    GstCufPoolPolicy *policy, GstMemory *memory, const GstVideoInfo *info)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_cuf_free_list_claim (policy->free_list, memory);
  gst_buffer_append_memory (buffer, memory);
  if (policy->adds_meta)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info),
        info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), (gsize *) info->offset,
        (gint *) info->stride);
  return buffer;
}

GstFlowReturn
gst_cuf_pool_policy_acquire_buffer (GstCufPoolPolicy *policy, GstBufferPool *pool,
    GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  const GstFlowReturn flow = base_class ()->acquire_buffer (pool, buffer, params);

  if (flow != GST_FLOW_OK)
    return flow;
  if (g_atomic_int_get (&policy->idle) > 0)
    g_atomic_int_add (&policy->idle, -1);
  if (g_atomic_int_get (&policy->reused) < CALM_FRAMES &&
      g_atomic_int_add (&policy->reused, 1) == CALM_FRAMES - 1)
    gst_cuf_free_list_shrink (policy->free_list);
  return GST_FLOW_OK;
}

static gboolean
describes (const GstVideoMeta *meta, const GstVideoInfo *info)
{
  return meta->format == GST_VIDEO_INFO_FORMAT (info) && meta->width == (guint) info->width &&
      meta->height == (guint) info->height && meta->n_planes == GST_VIDEO_INFO_N_PLANES (info) &&
      meta->id == 0 && meta->flags == GST_VIDEO_FRAME_FLAG_NONE &&
      memcmp (meta->offset, info->offset, meta->n_planes * sizeof *meta->offset) == 0 &&
      memcmp (meta->stride, info->stride, meta->n_planes * sizeof *meta->stride) == 0;
}

/* The pool has removed all metas but those marked as pooled, which any user can edit or mark. */
static gboolean
has_metas_as_new (const GstCufPoolPolicy *policy, GstBuffer *buffer, const GstVideoInfo *info)
{
  gpointer state = NULL;
  gint video_metas = 0;

  for (const GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == GST_VIDEO_META_API_TYPE && describes ((const GstVideoMeta *) meta, info))
      video_metas++;
    else if (meta->flags != GST_CUF_KEPT_META_FLAGS)
      return FALSE;
  }
  return video_metas == (policy->adds_meta ? 1 : 0);
}

static gboolean
has_memory_as_new (const GstCufPoolPolicy *policy, GstBuffer *buffer)
{
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY) ||
      gst_buffer_n_memory (buffer) != 1)
    return FALSE;

  const GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  return memory->offset == policy->offset && memory->size == policy->size &&
      gst_cuf_memory_is_reusable (memory) &&
      g_atomic_int_get (&GST_MINI_OBJECT_REFCOUNT (memory)) == 1;
}

/* A changed buffer is dropped rather than mended. Its memory is the costly part, and that comes
 * back by way of the free list. */
void
gst_cuf_pool_policy_release_buffer (
    GstCufPoolPolicy *policy, GstBufferPool *pool, GstBuffer *buffer, const GstVideoInfo *info)
{
  if (info && g_atomic_int_get (&policy->open) &&
      g_atomic_int_get (&policy->idle) < GST_CUF_MAX_IDLE_BUFFERS &&
      has_memory_as_new (policy, buffer) && has_metas_as_new (policy, buffer, info))
    g_atomic_int_inc (&policy->idle);
  else
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  base_class ()->release_buffer (pool, buffer);
}

/* A pool stops only when its last buffer is back, and an application may keep one for ever. */
void
gst_cuf_pool_policy_flush_start (GstCufPoolPolicy *policy, GstBufferPool *pool)
{
  g_atomic_int_set (&policy->open, FALSE);
  base_class ()->stop (pool);
  g_atomic_int_set (&policy->idle, 0);
  if (policy->free_list)
    gst_cuf_free_list_close (policy->free_list);
}

void
gst_cuf_pool_policy_flush_stop (GstCufPoolPolicy *policy, GstBufferPool *pool)
{
  g_atomic_int_set (&policy->open, TRUE);
  base_class ()->start (pool);
}
