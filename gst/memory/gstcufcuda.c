/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufcuda.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void) (name))
#define nvtxRangePop() ((void) 0)
#endif

/* The toolkit's header renames it, which would rename our field of that name too. */
#undef cuDevicePrimaryCtxRelease

#define HAVE_STREAMS GST_CHECK_VERSION (1, 24, 0)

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
  return cuf_stream_open (&stream->stream, gpu, TRUE, error);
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
  /* Asking for one of these aborts. */
  static const gchar *const lacking[] = { "GRAY8", "GRAY16_LE", "NV16", "xRGB", "xBGR", NULL };

  if (g_strv_contains (lacking, format->name))
    return 0;
  /* NV21 of odd height is allocated one row short. */
  return HAVE_STREAMS && g_str_equal (format->name, "NV21") ? 2 : 1;
}

GstBufferPool *
gst_cuf_cuda_pool_new (GstObject *context, const GstCufCudaStream *stream, GstBufferPool *offered,
    GstStructure **config)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (GST_CUDA_CONTEXT (context));
  gboolean fits = GST_IS_CUDA_BUFFER_POOL (offered) &&
      GST_OBJECT_CAST (GST_CUDA_BUFFER_POOL (offered)->context) == context;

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
gst_cuf_cuda_memory_info (GstMemory *memory, GstObject *context)
{
  const GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (memory);

  /* An application may have a wrapper of its own around the primary context. */
  return gst_is_cuda_memory (memory) &&
          gst_cuda_context_get_handle (cuda->context) == gst_cuf_cuda_context_handle (context)
      ? &cuda->info
      : NULL;
}

gboolean
gst_cuf_cuda_memory_map (GstMemory *memory, GstMapFlags flags, GstMapInfo *map, gpointer *stream)
{
  if (GST_MEMORY_FLAG_IS_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD))
    GST_CAT_DEBUG (
        gst_cuf_transfer_debug, "upload of CUDAMemory %p by GStreamer: the CPU wrote it", memory);

  *stream = NULL;
#if HAVE_STREAMS
  *stream = gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory)));
#endif
  return gst_memory_map (memory, map, flags | GST_MAP_CUDA);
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
