/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/core/gstcufallocation.h"

#include "gst/memory/gstcufpool.h"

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

  if (!gst_video_info_from_caps (&info, caps)) {
    cuf_error_set (error, CUF_ERROR_BAD_FRAME, "the caps do not describe video");
    return NULL;
  }
  if (backend->device &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE)) {
    const GstCufCudaStream *stream = gst_cuf_backend_shared_stream (backend, error);

    if (!stream)
      return NULL;
    /* It grows as needed instead: a pool that fails while it preallocates leaks what it had. */
    min_buffers = 0;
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
    GstCufBackend *backend, GstCaps *caps, GstBufferPool *offered, guint min_buffers, guint *size)
{
  CufError error = { 0 };
  GstBufferPool *pool = gst_cuf_new_pool (backend, caps, offered, min_buffers, size, &error);

  if (!pool)
    gst_cuf_backend_fail (backend, &error);
  return pool;
}

gboolean
gst_cuf_propose_pool (GstCufBackend *backend, GstQuery *query, guint min_buffers)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps = NULL;
  GstVideoInfo info;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;

  /* Upstream may ask with caps that it never sends, and GStreamer aborts on some. */
  const CufFormat *format = cuf_format_by_name (GST_VIDEO_INFO_NAME (&info));
  if (!format ||
      (gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE) &&
          !gst_cuf_cuda_height_multiple (format)))
    return FALSE;

  guint size = info.size;
  min_buffers = MAX (min_buffers, MIN_PROPOSED_BUFFERS);
  if (need_pool) {
    pool = new_pool_or_fail (backend, caps, NULL, min_buffers, &size);
    if (!pool)
      return FALSE;
  }
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  GST_DEBUG_OBJECT (backend->element,
      "offering upstream %" GST_PTR_FORMAT ", for at least %u frames", pool, min_buffers);
  gst_query_add_allocation_pool (query, pool, size, min_buffers, 0);
  return TRUE;
}

static gboolean
adopt_pool (
    GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max, gboolean with_meta)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  if (with_meta)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config);
}

/* On the GPU the pool is always our own, since any other would cost a copy and a wait. */
gboolean
gst_cuf_decide_pool (GstCufBackend *backend, GstQuery *query, gsize frame_size)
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
  if (offered && !backend->device && !gst_buffer_pool_is_active (offered) &&
      adopt_pool (offered, caps, size, min, max,
          gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL)))
    pool = gst_object_ref (offered);
  else
    pool = new_pool_or_fail (backend, caps, offered, min, &size);
  GST_DEBUG_OBJECT (backend->element,
      "downstream offers %" GST_PTR_FORMAT ", and the output comes from %" GST_PTR_FORMAT, offered,
      pool);

  if (has_entry)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, size, min, max);
  return pool != NULL;
}
