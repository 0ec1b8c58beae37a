/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gstcufcuda.h for a build without CUDA. The probe fails, so nothing asks for a context. */
#include "gst/memory/gstcufcuda.h"

gboolean
gst_cuf_cuda_probe (gint *n_devices, CufError *error)
{
  return cuf_fail (error, CUF_ERROR_NO_GPU, "the plugin was built without CUDA");
}

gint
gst_cuf_cuda_height_multiple (const CufFormat *format)
{
  return 0;
}

const GstVideoInfo *
gst_cuf_cuda_memory_info (GstMemory *memory)
{
  return NULL;
}

gboolean
gst_cuf_cuda_memory_complete (GstMemory *memory, CufDirection direction, CufError *error)
{
  return TRUE;
}

void
gst_cuf_cuda_stream_close (GstCufCudaStream *stream)
{
}

void
gst_cuf_range_push (const gchar *name)
{
}

void
gst_cuf_range_pop (void)
{
}

GstObject *
gst_cuf_cuda_context_new_primary (gint device_id, CufError *error)
{
  g_return_val_if_reached (NULL);
}

gpointer
gst_cuf_cuda_context_handle (GstObject *context)
{
  g_return_val_if_reached (NULL);
}

GstContext *
gst_cuf_cuda_context_wrap (GstObject *context)
{
  g_return_val_if_reached (NULL);
}

GstObject *
gst_cuf_cuda_context_unwrap (const GstContext *wrapped, gint device_id)
{
  g_return_val_if_reached (NULL);
}

gboolean
gst_cuf_cuda_stream_open (
    GstCufCudaStream *stream, GstObject *context, CufGpu *gpu, CufError *error)
{
  g_return_val_if_reached (FALSE);
}

GstBufferPool *
gst_cuf_cuda_pool_new (GstObject *context, const GstCufCudaStream *stream, GstBufferPool *offered,
    GstStructure **config)
{
  g_return_val_if_reached (NULL);
}

gboolean
gst_cuf_cuda_memory_is_of (GstMemory *memory, GstObject *context)
{
  g_return_val_if_reached (FALSE);
}

gboolean
gst_cuf_cuda_memory_map (
    GstMemory *memory, GstMapFlags flags, GstMapInfo *map, gpointer *stream, CufError *error)
{
  g_return_val_if_reached (FALSE);
}
