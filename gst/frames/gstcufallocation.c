/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufallocation.h"

#include "gst/frames/gstcufframe.h"
#include "gst/memory/gstcufhost.h"
#include "gst/memory/gstcufpool.h"
#include "gst/memory/gstcufpoolpolicy.h"

/* With two, a producer fills one frame while the other is on its way to the GPU. */
enum {
  MIN_PROPOSED_BUFFERS = 2
};

GstBufferPool *
gst_cuf_new_pool (GstCufBackend *backend, GstCaps *caps, GstBufferPool *offered, guint min_buffers,
    guint *size, CufError *error)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstVideoInfo info;

  if (!gst_cuf_pool_info_from_caps (&info, caps)) {
    cuf_error_set (error, CUF_ERROR_BAD_FRAME, "no pool can hold frames of this format and size");
    return NULL;
  }
  if (backend->device &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE)) {
    const GstCufCudaStream *stream = gst_cuf_backend_shared_stream (backend, error);

    if (!stream)
      return NULL;
    pool = gst_cuf_cuda_pool_new (backend->device->context, stream, offered, &config);
  } else {
    pool = gst_cuf_pool_new (backend->device);
    config = gst_buffer_pool_get_config (pool);
  }

  gst_buffer_pool_config_set_params (config, caps, info.size, min_buffers, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config)) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY,
        "could not allocate a %s %dx%d frame; the GPU may be out of memory",
        GST_VIDEO_INFO_NAME (&info), info.width, info.height);
    return NULL;
  }

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, size, NULL, NULL);
  gst_structure_free (config);
  return g_steal_pointer (&pool);
}

static GstBufferPool *
new_pool_or_fail (
    GstCufCore *core, GstCaps *caps, GstBufferPool *offered, guint min_buffers, guint *size)
{
  CufError error = { 0 };
  GstBufferPool *pool = gst_cuf_new_pool (&core->backend, caps, offered, min_buffers, size, &error);

  if (!pool)
    gst_cuf_core_fail (core, &error);
  return pool;
}

static void
report_exhausted (GstBufferPool *pool, GstCufCore *core)
{
  gst_cuf_core_fail (
      core, &(CufError){ CUF_ERROR_NO_MEMORY, "out of memory for an input frame", CUF_HERE });
}

/* Upstream would only say that its stream has stopped. The pool may outlive the element. */
static void
speak_for (GstCufCore *core, GstBufferPool *pool)
{
  if (!g_signal_lookup (GST_CUF_POOL_EXHAUSTED, G_OBJECT_TYPE (pool)))
    return;

  GClosure *closure = g_cclosure_new (G_CALLBACK (report_exhausted), core, NULL);
  g_object_watch_closure (G_OBJECT (core->element), closure);
  g_signal_connect_closure (pool, GST_CUF_POOL_EXHAUSTED, closure, FALSE);
}

gboolean
gst_cuf_propose_pool (GstCufCore *core, GstQuery *query, guint min_buffers)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps = NULL;
  GstVideoInfo info;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  /* Upstream may ask with caps that it never sends, and GStreamer aborts on some. */
  if (!gst_cuf_pool_info_from_caps (&info, caps) ||
      (gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE) &&
          !gst_cuf_cuda_height_multiple (cuf_format_by_name (GST_VIDEO_INFO_NAME (&info)))))
    return FALSE;

  guint size = info.size;
  min_buffers = MAX (min_buffers, MIN_PROPOSED_BUFFERS);
  if (need_pool) {
    pool = new_pool_or_fail (core, caps, NULL, min_buffers, &size);
    if (!pool)
      return FALSE;
    speak_for (core, pool);
  }
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  GST_DEBUG_OBJECT (core->element, "offering upstream %" GST_PTR_FORMAT ", for at least %u frames",
      pool, min_buffers);
  gst_query_add_allocation_pool (query, pool, size, min_buffers, 0);
  return TRUE;
}

/* GStreamer's two plain pools take any allocator, and their default one aborts when it fails. */
static void
replace_default_allocator (GstBufferPool *pool, GstStructure *config)
{
  g_autoptr (GstAllocator) system = gst_allocator_find (GST_ALLOCATOR_SYSMEM);
  g_autoptr (GstAllocator) by_default = gst_allocator_find (NULL);
  GstAllocator *allocator = NULL;
  GstAllocationParams params;

  if ((G_OBJECT_TYPE (pool) == GST_TYPE_BUFFER_POOL ||
          G_OBJECT_TYPE (pool) == GST_TYPE_VIDEO_BUFFER_POOL) &&
      gst_buffer_pool_config_get_allocator (config, &allocator, &params) &&
      (allocator ? allocator : by_default) == system)
    gst_buffer_pool_config_set_allocator (config, gst_cuf_host_allocator (), &params);
}

static gboolean
adopt_pool (
    GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max, gboolean with_meta)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  replace_default_allocator (pool, config);
  if (with_meta)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config);
}

/* On the GPU the pool is always our own, since any other would cost a copy and a wait. */
gboolean
gst_cuf_decide_pool (GstCufCore *core, GstQuery *query, gsize frame_size)
{
  const gboolean has_entry = gst_query_get_n_allocation_pools (query) > 0;
  g_autoptr (GstBufferPool) offered = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0, min = 0, max = 0;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (has_entry)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, &size, &min, &max);

  size = MAX (size, frame_size);
  max = max > 0 ? MAX (max, min) : 0;
  if (offered && !core->backend.device && !gst_buffer_pool_is_active (offered) &&
      adopt_pool (offered, caps, size, min, max,
          gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL)))
    pool = gst_object_ref (offered);
  else
    pool = new_pool_or_fail (core, caps, offered, min, &size);
  GST_DEBUG_OBJECT (core->element,
      "downstream offers %" GST_PTR_FORMAT ", and the output comes from %" GST_PTR_FORMAT, offered,
      pool);

  if (has_entry)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, size, min, max);
  return pool != NULL;
}

static gboolean
planes_overlap (const GstCufPlane *one, const GstCufPlane *other)
{
  const GstCufPlane *a = one->offset < other->offset ? one : other, *b = a == one ? other : one;
  const gsize distance = b->offset - a->offset, column = distance % a->stride;
  /* Planes of one stride may lie side by side. */
  return distance < (gsize) a->stride * (a->rows - 1) + a->row_bytes &&
      (a->stride != b->stride || column < (gsize) a->row_bytes ||
          column + b->row_bytes > (gsize) a->stride);
}

/* Downstream's pool may give anything, and keeps what a buffer's last user did to its metas. A
 * negative stride is the trace of a flip, which must not apply to the next frame. */
static gboolean
make_ready (GstBuffer *buffer, GstCufPort *port)
{
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstCufFrame frame;

  if (crop) {
    crop->x = crop->y = 0;
    crop->width = port->info.width;
    crop->height = port->info.height;
  }
  if (!gst_buffer_is_writable (buffer) || !gst_cuf_frame_init (&frame, port, buffer, NULL))
    return FALSE;
  for (gint i = 0; i < frame.layout.n_planes; i++) {
    if (frame.layout.planes[i].stride < 0)
      return FALSE;
    for (gint other = 0; other < i; other++) {
      if (planes_overlap (&frame.layout.planes[i], &frame.layout.planes[other]))
        return FALSE;
    }
  }
  return TRUE;
}

GstFlowReturn
gst_cuf_acquire_output (GstCufCore *core, GstBufferPool *pool, GstCufPort *port, GstBuffer **buffer)
{
  const GstFlowReturn flow = pool && gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, buffer, NULL)
      : GST_FLOW_ERROR;

  if (flow != GST_FLOW_OK && flow != GST_FLOW_ERROR)
    return flow;
  /* On the GPU the pool is our own, which checks its buffers itself. */
  if (flow == GST_FLOW_OK && (core->backend.device || make_ready (*buffer, port)))
    return GST_FLOW_OK;

  if (flow == GST_FLOW_OK) {
    GST_INFO_OBJECT (core->element, "%" GST_PTR_FORMAT " gave an unfit buffer", pool);
    GST_BUFFER_FLAG_SET (*buffer, GST_BUFFER_FLAG_TAG_MEMORY); /* so that the pool drops it */
    gst_buffer_unref (*buffer);
  }
  *buffer = core->backend.device ? NULL : gst_cuf_host_buffer_new (port->info.size);
  return *buffer
      ? GST_FLOW_OK
      : gst_cuf_core_fail (core,
            &(CufError){ CUF_ERROR_NO_MEMORY, "out of memory for an output frame", CUF_HERE });
}
