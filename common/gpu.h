/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A CUDA context with its kernels, memory and streams.
 *
 * Each function makes the context current for its own calls, so any thread may use any of them.
 * Those that free accept what was never allocated. */
#pragma once

#include "common/driver.h"
#include "common/portable.h"

typedef struct CufGpu CufGpu;

/* What a launch's plan has to fit. */
typedef struct {
  int multiprocessors;
  int shared_bytes;   /* of a multiprocessor, for all its blocks together */
  int reserved_bytes; /* that the driver takes of those for each block */
} CufGpuLimits;

/* The most shared memory that each of so many blocks on a multiprocessor can have. */
static inline int
cuf_shared_bytes_for (const CufGpuLimits *limits, int blocks)
{
  /* Cards hand it out in steps of up to 256 bytes. */
  return limits->shared_bytes / blocks / 256 * 256 - limits->reserved_bytes;
}

/* Where work runs. A zeroed stream is the CPU, which finishes work before it returns. */
typedef struct {
  CufGpu *gpu;
  void *handle;    /* a CUstream */
  bool is_foreign; /* it may die with work queued, and another may then get its handle */
} CufStream;

/* Every kernel takes one parameter, its job, by value. */
typedef struct {
  void *kernel;
  int blocks, threads, shared_bytes;
  const void *job;
} CufLaunch;

typedef enum {
  CUF_UPLOAD,
  CUF_DOWNLOAD
} CufDirection;

typedef struct {
  uint8_t *host, *device;
  size_t host_pitch, device_pitch; /* unused for a single row */
  size_t row_bytes, rows;
} CufTransfer;

/* `context`, a CUcontext, must outlive the result. */
CufGpu *cuf_gpu_new (void *context, CufError *error);
void cuf_gpu_free (CufGpu *gpu);

const char *cuf_gpu_name (const CufGpu *gpu);
int cuf_gpu_device_id (const CufGpu *gpu);
const CufGpuLimits *cuf_gpu_limits (const CufGpu *gpu);
/* Its compute capability, such as 86. */
bool cuf_gpu_arch (CufGpu *gpu, int *arch, CufError *error);
/* Whether its context is the one that the CUDA runtime uses. */
bool cuf_gpu_is_primary (const CufGpu *gpu);

/* Finds a kernel in a fatbin, which is loaded once for each context. */
bool cuf_gpu_kernel (
    CufGpu *gpu, const void *fatbin, const char *name, void **kernel, CufError *error);

/* From now on, up to this much of each kind of memory is kept for reuse when it is released. */
void cuf_gpu_keep_spares (CufGpu *gpu, size_t bytes);

/* Memory is released only when no queued work uses it. */
bool cuf_gpu_alloc (CufGpu *gpu, size_t size, uint8_t **device, CufError *error);
void cuf_gpu_release (CufGpu *gpu, uint8_t *device);
bool cuf_gpu_alloc_pinned (CufGpu *gpu, size_t size, uint8_t **host, CufError *error);
void cuf_gpu_release_pinned (CufGpu *gpu, uint8_t *host);

/* The halves of cuf_gpu_alloc_pinned(), for a caller that pins later than it allocates. The first
 * gives NULL if there is no spare. The second pins the result of cuf_pages_new_pinnable(), which
 * stays the caller's if that fails. */
uint8_t *cuf_gpu_take_pinned_spare (CufGpu *gpu, size_t size);
bool cuf_gpu_adopt_pages (CufGpu *gpu, uint8_t *pages, size_t size, CufError *error);

/* Pins memory that someone else allocated. It must be unpinned before it is freed. */
bool cuf_gpu_pin (CufGpu *gpu, uint8_t *host, size_t size, CufError *error);
void cuf_gpu_unpin (CufGpu *gpu, uint8_t *host);

/* Waits for all streams of the context, dead ones too. */
bool cuf_gpu_drain (CufGpu *gpu, CufError *error);

typedef enum {
  CUF_STREAM_URGENT,        /* goes ahead of a model's work, since a frame's takes microseconds */
  CUF_STREAM_FOR_MODEL,     /* like that, it never waits for CUDA's default stream */
  CUF_STREAM_AFTER_DEFAULT, /* is ordered with the default stream, as GStreamer's are */
} CufStreamKind;

bool cuf_stream_open (CufStream *stream, CufGpu *gpu, CufStreamKind kind, CufError *error);
void cuf_stream_close (CufStream *stream);

/* These queue work and return. */
bool cuf_stream_launch (const CufStream *stream, const CufLaunch *launch, CufError *error);
/* These two work in the memory where the stream's work runs. On the CPU they are done on return. */
bool cuf_stream_zero (const CufStream *stream, uint8_t *device, size_t size, CufError *error);
bool cuf_stream_copy (
    const CufStream *stream, uint8_t *to, const uint8_t *from, size_t size, CufError *error);
bool cuf_stream_transfer (
    const CufStream *stream, CufDirection direction, const CufTransfer *transfer, CufError *error);

bool cuf_stream_drain (const CufStream *stream, CufError *error);

/* Keeps the context current on this thread until cuf_gpu_let_go(), which spares each call between
 * the two from entering it. A thread holds one at a time. */
bool cuf_gpu_hold (CufGpu *gpu, CufError *error);
void cuf_gpu_let_go (void);
/* Calls foreign code with the context still current. That code may hold a GPU of its own. */
void cuf_gpu_call_out (void (*function) (void *data), void *data);

/* Evaluates `result`, which calls the driver, with the context current. Then checks it. */
#define CUF_GPU_CHECK(gpu, error, name, result) \
  (cuf_gpu_enter (gpu, error) && \
      cuf_driver_check (cuf_gpu_leave (gpu, result), name, CUF_HERE, error))
#define CUF_GPU_CALL(gpu, error, call, ...) \
  CUF_GPU_CHECK (gpu, error, #call, cuf_driver.call (__VA_ARGS__))

/* For those two. The second returns `result`. */
bool cuf_gpu_enter (CufGpu *gpu, CufError *error);
int cuf_gpu_leave (const CufGpu *gpu, int result);
