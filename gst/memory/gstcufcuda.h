/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All use of GStreamer's CUDA library, whose API and ABI differ between versions, and of NVTX.
 * A context here is a GstCudaContext. */
#pragma once

#include "common/format.h"
#include "common/gpu.h"
#include "gst/gstcuf.h"

#define GST_CUF_CUDA_CONTEXT_TYPE "gst.cuda.context"
#define GST_CUF_CUDA_FEATURE "memory:CUDAMemory"

/* Contexts may be made only after this has succeeded. */
gboolean gst_cuf_cuda_probe (gint *n_devices, CufError *error);

/* The device's primary context, retained for as long as the result lives. NULL on failure. */
GstObject *gst_cuf_cuda_context_new_primary (gint device_id, CufError *error);
gpointer gst_cuf_cuda_context_handle (GstObject *context);
GstContext *gst_cuf_cuda_context_wrap (GstObject *context);
/* A new reference, or NULL unless it is for `device_id`. -1 is any device. */
GstObject *gst_cuf_cuda_context_unwrap (const GstContext *wrapped, gint device_id);

/* A stream that is ordered with the default one. From 1.24 on, GStreamer's pools can name it. */
typedef struct {
  CufStream stream;
  GstMiniObject *shared;
} GstCufCudaStream;

gboolean gst_cuf_cuda_stream_open (
    GstCufCudaStream *stream, GstObject *context, CufGpu *gpu, CufError *error);
void gst_cuf_cuda_stream_close (GstCufCudaStream *stream);

/* 0 if GStreamer cannot allocate the format, else what its height must be a multiple of. */
gint gst_cuf_cuda_height_multiple (const CufFormat *format);

/* A new pool, which takes after `offered` if that is a CUDA pool of the context. Its memories have
 * the stream that `offered` names, or else `stream`. */
GstBufferPool *gst_cuf_cuda_pool_new (GstObject *context, const GstCufCudaStream *stream,
    GstBufferPool *offered, GstStructure **config);

/* The layout of a GstCudaMemory. NULL for any other memory. */
const GstVideoInfo *gst_cuf_cuda_memory_info (GstMemory *memory);
/* Whether this is a GstCudaMemory of the context. */
gboolean gst_cuf_cuda_memory_is_of (GstMemory *memory, GstObject *context);

/* Makes a pending transfer of a GstCudaMemory now, if GStreamer's own would lose part of the frame.
 * That happens only to frames of other pools than ours. Does nothing for any other memory. */
gboolean gst_cuf_cuda_memory_complete (GstMemory *memory, CufDirection direction, CufError *error);

/* Maps the device side. `*stream` is NULL if the memory's users cannot be ordered by a stream. */
gboolean gst_cuf_cuda_memory_map (
    GstMemory *memory, GstMapFlags flags, GstMapInfo *map, gpointer *stream, CufError *error);

/* A named range on a profiler's timeline. */
void gst_cuf_range_push (const gchar *name);
void gst_cuf_range_pop (void);
