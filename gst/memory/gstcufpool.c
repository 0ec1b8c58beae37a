/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufpool.h"

#include "gst/memory/gstcuftwin.h"

G_DECLARE_FINAL_TYPE (GstCufPool, gst_cuf_pool, GST_CUF, POOL, GstBufferPool)

struct _GstCufPool {
  GstBufferPool parent;
  GstCufDevice *device;
  GstVideoInfo info;
  guint size;
  GstAllocationParams params;
  GstAllocator *twins;
  gboolean adds_meta;
};

G_DEFINE_TYPE (GstCufPool, gst_cuf_pool, GST_TYPE_BUFFER_POOL)

static const gchar **
get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META, NULL };

  return options;
}

static GstAllocator *
new_twin_allocator (const GstCufPool *self)
{
  const GstCufLayout layout = gst_cuf_layout_from_info (&self->info);
  g_autofree gchar *name = g_strdup_printf (
      "%s %dx%d", GST_VIDEO_INFO_NAME (&self->info), self->info.width, self->info.height);

  return gst_cuf_twin_allocator_new (self->device, &layout, self->size, name);
}

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCufPool *self = GST_CUF_POOL (pool);
  GstCaps *caps = NULL;
  guint min, max;

  if (!gst_buffer_pool_config_get_params (config, &caps, &self->size, &min, &max) || !caps ||
      !gst_video_info_from_caps (&self->info, caps) ||
      !cuf_format_by_name (GST_VIDEO_INFO_NAME (&self->info)))
    return FALSE;
  self->size = MAX (self->size, self->info.size);
  self->adds_meta = gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_get_allocator (config, NULL, &self->params);
  gst_buffer_pool_config_set_params (config, caps, self->size, min, max);

  /* Twins have no room around the frame. */
  gst_clear_object (&self->twins);
  if (self->device && self->params.prefix == 0 && self->params.padding == 0)
    self->twins = new_twin_allocator (self);
  return GST_BUFFER_POOL_CLASS (gst_cuf_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCufPool *self = GST_CUF_POOL (pool);
  GstVideoInfo *info = &self->info;

  *buffer = gst_buffer_new_allocate (self->twins, self->size, &self->params);
  if (!*buffer)
    return GST_FLOW_ERROR;
  if (!self->twins)
    gst_buffer_memset (*buffer, 0, 0, self->size);
  if (self->adds_meta)
    gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (info), info->width, info->height, GST_VIDEO_INFO_N_PLANES (info),
        info->offset, info->stride);
  return GST_FLOW_OK;
}

static void
gst_cuf_pool_finalize (GObject *object)
{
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
  pool_class->alloc_buffer = alloc_buffer;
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
