/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufpool.h"

#include "gst/memory/gstcufhost.h"
#include "gst/memory/gstcufpoolpolicy.h"
#include "gst/memory/gstcuftwin.h"

/* GStreamer's sums overflow on paddings and alignments that are far larger. */
enum {
  MAX_ROOM = 4095
};

G_DECLARE_FINAL_TYPE (GstCufPool, gst_cuf_pool, GST_CUF, POOL, GstBufferPool)

struct _GstCufPool {
  GstBufferPool parent;
  GstCufDevice *device;
  GstVideoInfo info;
  GstAllocationParams params;
  GstAllocator *twins;
  GstCufPoolPolicy policy;
};

G_DEFINE_TYPE (GstCufPool, gst_cuf_pool, GST_TYPE_BUFFER_POOL)

static const gchar **
get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META,
    GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT, NULL };

  return options;
}

static GstAllocator *
new_twin_allocator (const GstCufPool *self)
{
  const GstCufLayout layout = gst_cuf_layout_from_info (&self->info);
  g_autofree gchar *name = g_strdup_printf (
      "%s %dx%d", GST_VIDEO_INFO_NAME (&self->info), self->info.width, self->info.height);

  return gst_cuf_twin_allocator_new (self->device, &layout, self->policy.size, name);
}

/* A decoder asks for room around the picture, and then decodes straight into our frames. Only a
 * video meta can tell others of that layout. */
static gboolean
make_room (GstVideoInfo *info, GstStructure *config)
{
  GstVideoAlignment room;

  if (!gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META) ||
      !gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT) ||
      !gst_buffer_pool_config_get_video_alignment (config, &room))
    return TRUE;

  guint most = room.padding_left | room.padding_right | room.padding_top | room.padding_bottom;
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    most |= room.stride_align[i];
  if (most > MAX_ROOM || !gst_video_info_align (info, &room) || info->size > G_MAXUINT)
    return FALSE;
  gst_buffer_pool_config_set_video_alignment (config, &room);
  return TRUE;
}

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCufPool *self = GST_CUF_POOL (pool);
  GstCaps *caps = NULL;
  GstVideoInfo info;
  guint size, min, max;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min, &max) ||
      !gst_cuf_pool_info_from_caps (&info, caps) || (max > 0 && min > max) ||
      !make_room (&info, config))
    return FALSE;
  size = MAX (size, info.size);
  self->info = info;
  gst_buffer_pool_config_get_allocator (config, NULL, &self->params);
  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  gst_cuf_pool_policy_configure (&self->policy, self->params.prefix, size,
      gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META));

  /* Twins have no room around the frame. */
  gst_clear_object (&self->twins);
  if (self->device && self->params.prefix == 0 && self->params.padding == 0)
    self->twins = new_twin_allocator (self);

  /* Only twins are made ahead. They cost nothing until they are used. */
  g_autoptr (GstStructure) lean = gst_structure_copy (config);
  gst_buffer_pool_config_set_params (
      lean, caps, size, self->twins ? MIN (min, GST_CUF_MAX_IDLE_BUFFERS) : 0, max);
  return GST_BUFFER_POOL_CLASS (gst_cuf_pool_parent_class)->set_config (pool, lean);
}

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCufPool *self = GST_CUF_POOL (pool);
  GstMemory *memory = gst_cuf_pool_policy_spare_memory (&self->policy);

  if (!memory)
    memory = gst_allocator_alloc (
        self->twins ? self->twins : gst_cuf_host_allocator (), self->policy.size, &self->params);
  if (!memory) {
    g_signal_emit_by_name (self, GST_CUF_POOL_EXHAUSTED);
    return GST_FLOW_ERROR;
  }
  *buffer = gst_cuf_pool_policy_new_buffer (&self->policy, memory, &self->info);
  return GST_FLOW_OK;
}

static GstFlowReturn
acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return gst_cuf_pool_policy_acquire_buffer (&GST_CUF_POOL (pool)->policy, pool, buffer, params);
}

static void
release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GstCufPool *self = GST_CUF_POOL (pool);
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  const gboolean is_own = memory && memory->allocator && !memory->parent &&
      (self->twins ? memory->allocator == self->twins
                   : gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM));

  gst_cuf_pool_policy_release_buffer (&self->policy, pool, buffer, is_own ? &self->info : NULL);
}

static void
flush_start (GstBufferPool *pool)
{
  gst_cuf_pool_policy_flush_start (&GST_CUF_POOL (pool)->policy, pool);
}

static void
flush_stop (GstBufferPool *pool)
{
  gst_cuf_pool_policy_flush_stop (&GST_CUF_POOL (pool)->policy, pool);
}

static void
gst_cuf_pool_finalize (GObject *object)
{
  gst_cuf_pool_policy_clear (&GST_CUF_POOL (object)->policy);
  gst_clear_object (&GST_CUF_POOL (object)->twins);
  g_clear_object (&GST_CUF_POOL (object)->device);
  G_OBJECT_CLASS (gst_cuf_pool_parent_class)->finalize (object);
}

static void
gst_cuf_pool_class_init (GstCufPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cuf_pool_finalize;
  pool_class->get_options = get_options;
  pool_class->set_config = set_config;
  pool_class->start = NULL; /* flush_stop follows it, and does its work */
  pool_class->alloc_buffer = alloc_buffer;
  pool_class->acquire_buffer = acquire_buffer;
  pool_class->release_buffer = release_buffer;
  pool_class->flush_start = flush_start;
  pool_class->flush_stop = flush_stop;

  g_signal_new (GST_CUF_POOL_EXHAUSTED, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
      NULL, G_TYPE_NONE, 0);
}

static void
gst_cuf_pool_init (GstCufPool *self)
{
}

GstBufferPool *
gst_cuf_pool_new (GstCufDevice *device)
{
  GstCufPool *self = g_object_new (gst_cuf_pool_get_type (), NULL);

  self->device = device ? g_object_ref (device) : NULL;
  return gst_object_ref_sink (self);
}
