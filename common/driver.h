/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA driver, loaded at run time, so that the plugin loads on a machine without one.
 *
 * The calls are declared here in plain C types, so that this builds without the toolkit too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum {
  CUF_CU_SUCCESS = 0,
  CUF_CU_OUT_OF_MEMORY = 2,
  CUF_CU_NOT_READY = 600,
  CUF_CU_MEMORY_HOST = 1,
  CUF_CU_MEMORY_DEVICE = 2,
  CUF_CU_STREAM_NON_BLOCKING = 1,
  CUF_CU_STREAM_URGENT = -100, /* the driver clamps it to the highest priority that it has */
  CUF_CU_EVENT_DISABLE_TIMING = 2,
  CUF_CU_CAPTURE_RELAXED = 2,
  CUF_CU_MULTIPROCESSOR_COUNT = 16,
  CUF_CU_CAPABILITY_MAJOR = 75,
  CUF_CU_CAPABILITY_MINOR = 76,
  CUF_CU_SHARED_BYTES_PER_MULTIPROCESSOR = 81,
  CUF_CU_RESERVED_SHARED_BYTES_PER_BLOCK = 111,
  /* An upload of pageable memory up to this size travels among the stream's commands. The host
   * waits for nothing, and may reuse the memory at once. */
  CUF_CU_INLINE_UPLOAD_BYTES = 64 << 10,
};

/* One side of a CUDA_MEMCPY2D. */
typedef struct {
  size_t x, y;
  unsigned memory_type;
  const void *host;
  const void *device;
  void *array;
  size_t pitch;
} CufCuCopySide;

typedef struct {
  CufCuCopySide src, dst;
  size_t row_bytes, rows;
} CufCuCopy;

/* The name, the suffix of the exported symbol, the parameters. */
/* clang-format off */
#define CUF_DRIVER_CALLS(X) \
  X (cuInit, , (unsigned flags)) \
  X (cuGetErrorName, , (int result, const char **name)) \
  X (cuGetErrorString, , (int result, const char **text)) \
  X (cuDeviceGetCount, , (int *count)) \
  X (cuDeviceGetName, , (char *name, int size, int device)) \
  X (cuDeviceGetAttribute, , (int *value, int attribute, int device)) \
  X (cuDevicePrimaryCtxRetain, , (void **context, int device)) \
  X (cuDevicePrimaryCtxRelease, _v2, (int device)) \
  X (cuCtxGetDevice, , (int *device)) \
  X (cuCtxPushCurrent, _v2, (void *context)) \
  X (cuCtxPopCurrent, _v2, (void **context)) \
  X (cuCtxSynchronize, , (void)) \
  X (cuThreadExchangeStreamCaptureMode, , (int *mode)) \
  X (cuModuleLoadData, , (void **module, const void *image)) \
  X (cuModuleUnload, , (void *module)) \
  X (cuModuleGetFunction, , (void **function, void *module, const char *name)) \
  X (cuLaunchKernel, , (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, \
      void **parameters, void **extra)) \
  X (cuMemAlloc, _v2, (uint8_t **device, size_t size)) \
  X (cuMemFree, _v2, (void *device)) \
  X (cuMemHostRegister, _v2, (void *host, size_t size, unsigned flags)) \
  X (cuMemHostUnregister, , (void *host)) \
  X (cuMemsetD8Async, , (void *device, unsigned char value, size_t size, void *stream)) \
  X (cuMemcpyHtoDAsync, _v2, (void *device, const void *host, size_t size, void *stream)) \
  X (cuMemcpyDtoHAsync, _v2, (void *host, const void *device, size_t size, void *stream)) \
  X (cuMemcpy2DAsync, _v2, (const CufCuCopy *copy, void *stream)) \
  X (cuStreamCreateWithPriority, , (void **stream, unsigned flags, int priority)) \
  X (cuStreamDestroy, _v2, (void *stream)) \
  X (cuStreamSynchronize, , (void *stream)) \
  X (cuStreamWaitEvent, , (void *stream, void *event, unsigned flags)) \
  X (cuEventCreate, , (void **event, unsigned flags)) \
  X (cuEventDestroy, _v2, (void *event)) \
  X (cuEventRecord, , (void *event, void *stream)) \
  X (cuEventQuery, , (void *event))
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define CUF_DRIVER_FIELD(name, suffix, parameters) int (*name) parameters;
  CUF_DRIVER_CALLS (CUF_DRIVER_FIELD)
} CufDriver;

/* Filled in once cuf_driver_load() has succeeded. */
extern CufDriver cuf_driver;

/* Loads and initialises the driver and counts its devices, once in a process. Fails, each time
 * with the same cause, unless there is at least one. */
bool cuf_driver_load (int *n_devices, CufError *error);

/* While any thread captures a graph, as torch.cuda.graph does, CUDA refuses other threads' waits
 * and allocations, and spoils the graph. None of our work belongs to such a graph, so the first
 * function exempts the calling thread, until the second. They nest. */
void cuf_driver_ignore_captures (void);
void cuf_driver_heed_captures (void);
/* The same without an end, for a streaming thread. */
void cuf_driver_ignore_captures_for_good (void);

/* Names a call that failed, and the driver's reason, in `error`. */
void cuf_driver_fail (int result, const char *call, CufPlace place, CufError *error);

static inline bool
cuf_driver_check (int result, const char *call, CufPlace place, CufError *error)
{
  if (result != CUF_CU_SUCCESS)
    cuf_driver_fail (result, call, place, error);
  return result == CUF_CU_SUCCESS;
}

/* Makes one driver call that needs no context, and checks it. */
#define CUF_DRIVER_CALL(error, call, ...) \
  cuf_driver_check (cuf_driver.call (__VA_ARGS__), #call, CUF_HERE, error)
