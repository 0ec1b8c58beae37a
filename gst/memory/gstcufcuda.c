/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufcuda.h"

#include "gst/memory/gstcufpoolpolicy.h"

#define HAVE_STREAMS GST_CHECK_VERSION (1, 24, 0)

/* After 1.28 these do not include each other, and 1.22 has no header for them all. */
#define GST_USE_UNSTABLE_API
#include <gst/cuda/cuda-gst.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>
#if HAVE_STREAMS
#include <gst/cuda/gstcudastream.h>
#endif

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void) (name))
#define nvtxRangePop() ((void) 0)
#endif

/* The toolkit's header renames these, which would rename our fields of those names too. */
#undef cuDevicePrimaryCtxRelease
#undef cuMemcpyDtoHAsync
#undef cuMemcpyHtoDAsync

/* The driver's declarations in common/ must be the toolkit's. */
G_STATIC_ASSERT (sizeof (CufCuCopy) == sizeof (CUDA_MEMCPY2D));
G_STATIC_ASSERT (offsetof (CufCuCopy, dst.device) == offsetof (CUDA_MEMCPY2D, dstDevice));

gboolean
gst_cuf_cuda_probe (gint *n_devices, CufError *error)
{
  static gsize probed;
  static gboolean usable;

  if (!cuf_driver_load (n_devices, error))
    return FALSE;
  if (g_once_init_enter (&probed)) {
    usable = gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS;
    if (usable)
      gst_cuda_memory_init_once ();
    g_once_init_leave (&probed, 1);
  }
  return usable ||
      cuf_fail (error, CUF_ERROR_NO_GPU, "GStreamer's CUDA library cannot use this driver");
}

static void
release_primary (gpointer device_id_plus_one)
{
  cuf_driver.cuDevicePrimaryCtxRelease (GPOINTER_TO_INT (device_id_plus_one) - 1);
}

GstObject *
gst_cuf_cuda_context_new_primary (gint device_id, CufError *error)
{
  gpointer handle, token = GINT_TO_POINTER (device_id + 1);

  if (!CUF_DRIVER_CALL (error, cuDevicePrimaryCtxRetain, &handle, device_id))
    return NULL;

  /* The wrapper does not own the handle, and its data is freed after all else in it. */
  GstCudaContext *context = gst_cuda_context_new_wrapped (handle, device_id);
  if (context) {
    g_object_set_data_full (G_OBJECT (context), "cudafilters-primary", token, release_primary);
  } else {
    release_primary (token);
    cuf_error_set (error, CUF_ERROR_NO_GPU, "GStreamer's CUDA library refuses the context");
  }
  return GST_OBJECT_CAST (context);
}

gpointer
gst_cuf_cuda_context_handle (GstObject *context)
{
  return gst_cuda_context_get_handle (GST_CUDA_CONTEXT (context));
}

GstContext *
gst_cuf_cuda_context_wrap (GstObject *context)
{
  return gst_context_new_cuda_context (GST_CUDA_CONTEXT (context));
}

GstObject *
gst_cuf_cuda_context_unwrap (const GstContext *wrapped, gint device_id)
{
  GstObject *context = NULL;
  guint its_id = 0;

  if (!wrapped ||
      !gst_structure_get (gst_context_get_structure (wrapped), GST_CUDA_CONTEXT_TYPE,
          GST_TYPE_CUDA_CONTEXT, &context, NULL) ||
      !context)
    return NULL;
  g_object_get (context, "cuda-device-id", &its_id, NULL);
  if (device_id >= 0 && its_id != (guint) device_id)
    gst_clear_object (&context);
  return context;
}

gboolean
gst_cuf_cuda_stream_open (
    GstCufCudaStream *stream, GstObject *context, CufGpu *gpu, CufError *error)
{
#if HAVE_STREAMS
  GstCudaStream *shared = gst_cuda_stream_new (GST_CUDA_CONTEXT (context));

  if (!shared)
    return cuf_fail (error, CUF_ERROR_CUDA, "could not create a CUDA stream");
  *stream = (GstCufCudaStream){ { gpu, gst_cuda_stream_get_handle (shared) },
    GST_MINI_OBJECT_CAST (shared) };
  return TRUE;
#else
  return cuf_stream_open (&stream->stream, gpu, CUF_STREAM_AFTER_DEFAULT, error);
#endif
}

void
gst_cuf_cuda_stream_close (GstCufCudaStream *stream)
{
  if (stream->shared) {
    cuf_stream_drain (&stream->stream, NULL);
    gst_mini_object_unref (stream->shared);
  } else {
    cuf_stream_close (&stream->stream);
  }
  *stream = (GstCufCudaStream){ 0 };
}

gint
gst_cuf_cuda_height_multiple (const CufFormat *format)
{
  /* Asking for any other aborts. */
  static const gchar *const known[] = {
    "NV12",
    "I420",
    "YV12",
    "NV21",
    "Y42B",
    "YUY2",
    "UYVY",
    "Y444",
    "P010_10LE",
    "I420_10LE",
    "P016_LE",
    "Y444_16LE",
    "RGBA",
    "BGRA",
    "ARGB",
    "ABGR",
    "RGBx",
    "BGRx",
    "RGB",
    "BGR",
    "RGBP",
    "BGRP",
    "GBR",
    "GBRA",
    "I422_10LE",
    "I422_12LE",
    "RGB10A2_LE",
#if GST_CHECK_VERSION(1, 24, 0)
    "Y444_10LE",
    "I420_12LE",
    "Y444_12LE",
    "P012_LE",
    "GBR_10LE",
    "GBR_12LE",
#endif
#if GST_CHECK_VERSION(1, 26, 0)
    "VUYA",
#endif
    NULL
  };

  if (!g_strv_contains (known, format->name))
    return 0;
  /* NV21 of odd height is allocated one row short. */
  return HAVE_STREAMS && g_str_equal (format->name, "NV21") ? 2 : 1;
}

/* Some versions start the V plane of 4:2:0 in the middle of a row: 1.22 at odd heights, and 1.24.0
 * to 1.24.3 at even ones. Their transfers copy only the start of each row, and so lose part of it.
 * The layout itself tells, so this need not know the version. */
static gboolean
has_torn_plane (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_N_PLANES (info) == 3 && info->stride[2] == info->stride[0] &&
      info->offset[2] % info->stride[0] != 0;
}

/* Our pool is one of GStreamer's, since nvcodec takes no other. */
typedef struct {
  GstCudaBufferPool parent;
  GstVideoInfo info;
  GstVideoInfo stored; /* what GStreamer is asked for */
  GstStructure *config;
  GstCufPoolPolicy policy;
} GstCufCudaPool;

typedef GstCudaBufferPoolClass GstCufCudaPoolClass;

GType gst_cuf_cuda_pool_get_type (void);
G_DEFINE_TYPE (GstCufCudaPool, gst_cuf_cuda_pool, GST_TYPE_CUDA_BUFFER_POOL)

#define PARENT_POOL GST_BUFFER_POOL_CLASS (gst_cuf_cuda_pool_parent_class)

static gboolean
pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCufCudaPool *self = (GstCufCudaPool *) pool;
  GstCaps *caps = NULL;
  GstVideoInfo info;
  guint size, min, max;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min, &max) ||
      !gst_cuf_pool_info_from_caps (&info, caps) || (max > 0 && min > max) ||
      !gst_cuf_cuda_height_multiple (cuf_format_by_name (GST_VIDEO_INFO_NAME (&info))))
    return FALSE;

  /* NV12 lies as NV21 does, and always gets all its rows. */
  g_autoptr (GstCaps) stored = gst_caps_copy (caps);
  if (GST_VIDEO_INFO_FORMAT (&info) == GST_VIDEO_FORMAT_NV21)
    gst_caps_set_simple (stored, "format", G_TYPE_STRING, "NV12", NULL);

  /* It grows as needed, so nothing is made ahead. */
  g_autoptr (GstStructure) lean = gst_structure_copy (config);
  gst_buffer_pool_config_set_params (lean, stored, size, 0, max);
  if (!PARENT_POOL->set_config (pool, lean))
    return FALSE;

  gst_buffer_pool_config_get_params (lean, NULL, &size, NULL, NULL);
  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  gst_cuf_pool_policy_configure (&self->policy, 0, size, TRUE);
  gst_clear_structure (&self->config);
  self->config = g_steal_pointer (&lean);
  self->info = info;
  return gst_video_info_from_caps (&self->stored, stored);
}

/* From 1.24 on, the parent class frees no memory until all are back. So it makes only those that
 * need a special way of allocating. */
static gboolean
is_special (GstStructure *config)
{
  gboolean special = FALSE;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_buffer_pool_config_get_cuda_stream_ordered_alloc (config, &special);
#endif
#if HAVE_STREAMS
  special |= gst_buffer_pool_config_get_cuda_alloc_method (config) == GST_CUDA_MEMORY_ALLOC_MMAP;
#endif
  return special;
}

static GstMemory *
new_memory (GstCufCudaPool *self)
{
  if (is_special (self->config)) {
    g_autoptr (GstBuffer) buffer = NULL;

    return PARENT_POOL->alloc_buffer (GST_BUFFER_POOL (self), &buffer, NULL) == GST_FLOW_OK
        ? gst_buffer_get_memory (buffer, 0)
        : NULL;
  }

  g_autoptr (GstAllocator) found = gst_allocator_find (GST_CUDA_MEMORY_TYPE_NAME);
  GstCudaAllocator *allocator = GST_CUDA_ALLOCATOR (found);
#if HAVE_STREAMS
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (self->config);
  GstMemory *memory =
      gst_cuda_allocator_alloc (allocator, self->parent.context, stream, &self->stored);

  gst_clear_cuda_stream (&stream);
  return memory;
#else
  return gst_cuda_allocator_alloc (allocator, self->parent.context, &self->stored);
#endif
}

static GstFlowReturn
pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCufCudaPool *self = (GstCufCudaPool *) pool;
  GstMemory *memory = gst_cuf_pool_policy_spare_memory (&self->policy);

  if (!memory)
    memory = new_memory (self);
  if (!memory)
    return GST_FLOW_ERROR;

  /* nvcodec reads the memory's own layout as well as the meta's, so both are put right. */
  GstVideoInfo *info = &GST_CUDA_MEMORY_CAST (memory)->info;
  info->finfo = self->info.finfo;
  if (has_torn_plane (info))
    info->offset[2] =
        info->offset[1] + (gsize) info->stride[1] * GST_VIDEO_INFO_COMP_HEIGHT (info, 1);
  *buffer = gst_cuf_pool_policy_new_buffer (&self->policy, memory, info);
  return GST_FLOW_OK;
}

static GstFlowReturn
pool_acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return gst_cuf_pool_policy_acquire_buffer (
      &((GstCufCudaPool *) pool)->policy, pool, buffer, params);
}

static void
pool_release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GstCufCudaPool *self = (GstCufCudaPool *) pool;
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  const GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (memory);
  const gboolean is_own = gst_is_cuda_memory (memory) && cuda->context == self->parent.context &&
      cuda->info.finfo == self->info.finfo && cuda->info.width == self->info.width &&
      cuda->info.height == self->info.height;

  gst_cuf_pool_policy_release_buffer (&self->policy, pool, buffer, is_own ? &cuda->info : NULL);
}

static void
pool_flush_start (GstBufferPool *pool)
{
  gst_cuf_pool_policy_flush_start (&((GstCufCudaPool *) pool)->policy, pool);
}

static void
pool_flush_stop (GstBufferPool *pool)
{
  gst_cuf_pool_policy_flush_stop (&((GstCufCudaPool *) pool)->policy, pool);
}

static void
gst_cuf_cuda_pool_finalize (GObject *object)
{
  GstCufCudaPool *self = (GstCufCudaPool *) object;

  gst_cuf_pool_policy_clear (&self->policy);
  gst_clear_structure (&self->config);
  G_OBJECT_CLASS (gst_cuf_cuda_pool_parent_class)->finalize (object);
}

static void
gst_cuf_cuda_pool_class_init (GstCufCudaPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cuf_cuda_pool_finalize;
  pool_class->set_config = pool_set_config;
  pool_class->alloc_buffer = pool_alloc_buffer;
  pool_class->acquire_buffer = pool_acquire_buffer;
  pool_class->release_buffer = pool_release_buffer;
  pool_class->flush_start = pool_flush_start;
  pool_class->flush_stop = pool_flush_stop;
}

static void
gst_cuf_cuda_pool_init (GstCufCudaPool *self)
{
}

GstBufferPool *
gst_cuf_cuda_pool_new (GstObject *context, const GstCufCudaStream *stream, GstBufferPool *offered,
    GstStructure **config)
{
  GstBufferPool *pool = gst_object_ref_sink (g_object_new (gst_cuf_cuda_pool_get_type (), NULL));
  gboolean fits = GST_IS_CUDA_BUFFER_POOL (offered) &&
      GST_OBJECT_CAST (GST_CUDA_BUFFER_POOL (offered)->context) == context;

  GST_CUDA_BUFFER_POOL (pool)->context = gst_object_ref (context);
  *config = gst_buffer_pool_get_config (fits ? offered : pool);
#if HAVE_STREAMS
  GstCudaStream *named = gst_buffer_pool_config_get_cuda_stream (*config);
  if (!named)
    gst_buffer_pool_config_set_cuda_stream (*config, GST_CUDA_STREAM (stream->shared));
  gst_clear_cuda_stream (&named);
#endif
  return pool;
}

const GstVideoInfo *
gst_cuf_cuda_memory_info (GstMemory *memory)
{
  return gst_is_cuda_memory (memory) ? &GST_CUDA_MEMORY_CAST (memory)->info : NULL;
}

gboolean
gst_cuf_cuda_memory_is_of (GstMemory *memory, GstObject *context)
{
  /* An application may have a wrapper of its own around the primary context. */
  return gst_is_cuda_memory (memory) &&
      gst_cuda_context_get_handle (GST_CUDA_MEMORY_CAST (memory)->context) ==
      gst_cuf_cuda_context_handle (context);
}

static gboolean
transfer_all (GstCudaContext *context, const GstMapInfo *host, const GstMapInfo *device,
    CufDirection direction, CufError *error)
{
  if (!gst_cuda_context_push (context))
    return cuf_fail (error, CUF_ERROR_CUDA, "could not enter the context of a CUDAMemory frame");

  const gboolean done =
      (direction == CUF_UPLOAD ? CUF_DRIVER_CALL (error, cuMemcpyHtoDAsync, device->data,
                                     host->data, host->size, NULL)
                               : CUF_DRIVER_CALL (error, cuMemcpyDtoHAsync, host->data,
                                     device->data, host->size, NULL)) &&
      CUF_DRIVER_CALL (error, cuStreamSynchronize, NULL);
  gst_cuda_context_pop (NULL);
  return done;
}

gboolean
gst_cuf_cuda_memory_complete (GstMemory *memory, CufDirection direction, CufError *error)
{
  GstMapInfo host, device;
  gboolean done = FALSE;

  if (!GST_MEMORY_FLAG_IS_SET (memory,
          direction == CUF_UPLOAD ? GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD
                                  : GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD) ||
      !gst_is_cuda_memory (memory) || !has_torn_plane (&GST_CUDA_MEMORY_CAST (memory)->info))
    return TRUE;

  if (gst_memory_map (memory, &host, GST_MAP_READ)) {
    if (gst_memory_map (memory, &device, GST_MAP_READ | GST_MAP_CUDA)) {
      done =
          transfer_all (GST_CUDA_MEMORY_CAST (memory)->context, &host, &device, direction, error);
      gst_memory_unmap (memory, &device);
    }
    gst_memory_unmap (memory, &host);
  }
  return done || cuf_fail (error, CUF_ERROR_CUDA, "could not map a CUDAMemory frame");
}

gboolean
gst_cuf_cuda_memory_map (
    GstMemory *memory, GstMapFlags flags, GstMapInfo *map, gpointer *stream, CufError *error)
{
  const gboolean uploads = GST_MEMORY_FLAG_IS_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD);

  if (uploads) {
    GST_CAT_DEBUG (
        gst_cuf_transfer_debug, "upload of CUDAMemory %p by GStreamer: the CPU wrote it", memory);
    if (!gst_cuf_cuda_memory_complete (memory, CUF_UPLOAD, error))
      return FALSE;
  }
  if (!gst_memory_map (memory, map, flags | GST_MAP_CUDA))
    return cuf_fail (error, CUF_ERROR_CUDA, "could not map a CUDAMemory frame");

  *stream = NULL;
#if HAVE_STREAMS
  *stream = gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory)));
  /* The upload is only queued, and the producer's next write on the CPU would not wait for it. */
  if (uploads && (flags & GST_MAP_READ))
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));
#endif
  return TRUE;
}

void
gst_cuf_range_push (const gchar *name)
{
  nvtxRangePushA (name);
}

void
gst_cuf_range_pop (void)
{
  nvtxRangePop ();
}
