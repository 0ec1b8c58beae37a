/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/pages.h"
#include "common/spares.h"

typedef struct Module {
  struct Module *next;
  const void *fatbin;
  void *handle;
} Module;

typedef enum {
  DEVICE,
  PINNED,
  KINDS
} Kind;

struct CufGpu {
  void *context;
  char name[128];
  int device;
  CufGpuLimits limits;
  pthread_mutex_t modules_lock;
  Module *modules;
  CufSpares spares[KINDS];
  size_t spare_limit;
};

static _Thread_local const CufGpu *held;

bool
cuf_gpu_enter (CufGpu *gpu, CufError *error)
{
  if (gpu == held)
    return true;
  if (!CUF_DRIVER_CALL (error, cuCtxPushCurrent, gpu->context))
    return false;
  cuf_driver_ignore_captures ();
  return true;
}

int
cuf_gpu_leave (const CufGpu *gpu, int result)
{
  void *context;

  if (gpu != held) {
    cuf_driver_heed_captures ();
    cuf_driver.cuCtxPopCurrent (&context);
  }
  return result;
}

bool
cuf_gpu_hold (CufGpu *gpu, CufError *error)
{
  if (!cuf_gpu_enter (gpu, error))
    return false;
  held = gpu;
  return true;
}

void
cuf_gpu_let_go (void)
{
  const CufGpu *gpu = held;

  held = NULL;
  cuf_gpu_leave (gpu, CUF_CU_SUCCESS);
}

void
cuf_gpu_call_out (void (*function) (void *data), void *data)
{
  const CufGpu *gpu = held;

  held = NULL;
  function (data);
  held = gpu;
}

CufGpu *
cuf_gpu_new (void *context, CufError *error)
{
  CufGpu *gpu = calloc (1, sizeof *gpu);
  int n_devices;

  if (!gpu) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "out of host memory");
    return NULL;
  }
  gpu->context = context;
  pthread_mutex_init (&gpu->modules_lock, NULL);
  for (Kind kind = 0; kind < KINDS; kind++)
    cuf_spares_init (&gpu->spares[kind]);
  if (cuf_driver_load (&n_devices, error) &&
      CUF_GPU_CALL (gpu, error, cuCtxGetDevice, &gpu->device) &&
      CUF_GPU_CALL (gpu, error, cuDeviceGetName, gpu->name, sizeof gpu->name, gpu->device) &&
      CUF_GPU_CALL (gpu, error, cuDeviceGetAttribute, &gpu->limits.multiprocessors,
          CUF_CU_MULTIPROCESSOR_COUNT, gpu->device) &&
      CUF_GPU_CALL (gpu, error, cuDeviceGetAttribute, &gpu->limits.shared_bytes,
          CUF_CU_SHARED_BYTES_PER_MULTIPROCESSOR, gpu->device) &&
      CUF_GPU_CALL (gpu, error, cuDeviceGetAttribute, &gpu->limits.reserved_bytes,
          CUF_CU_RESERVED_SHARED_BYTES_PER_BLOCK, gpu->device))
    return gpu;
  cuf_gpu_free (gpu);
  return NULL;
}

/* The driver allocates device memory. Host memory it only pins: that takes a seventh of the time of
 * cuMemAllocHost(), and either holds up every other thread's calls. */
static bool
ask_driver (CufGpu *gpu, Kind kind, size_t size, uint8_t **memory, CufError *error)
{
  return kind == DEVICE ? CUF_GPU_CALL (gpu, error, cuMemAlloc, memory, size)
                        : cuf_gpu_pin (gpu, *memory, size, error);
}

static void
return_to_driver (CufGpu *gpu, Kind kind, uint8_t *memory)
{
  if (kind == DEVICE)
    (void) CUF_GPU_CALL (gpu, NULL, cuMemFree, memory);
  else
    cuf_gpu_unpin (gpu, memory);
}

/* Returns whether that freed any. */
static bool
trim_spares (CufGpu *gpu, Kind kind, size_t limit)
{
  bool freed = false;
  uint8_t *memory;
  size_t size;

  while ((memory = cuf_spares_evict (&gpu->spares[kind], limit, &size))) {
    return_to_driver (gpu, kind, memory);
    if (kind == PINNED)
      cuf_pages_free_pinnable (memory, size);
    freed = true;
  }
  return freed;
}

void
cuf_gpu_free (CufGpu *gpu)
{
  if (!gpu)
    return;
  for (Kind kind = 0; kind < KINDS; kind++) {
    trim_spares (gpu, kind, 0);
    cuf_spares_clear (&gpu->spares[kind]);
  }
  while (gpu->modules) {
    Module *module = gpu->modules;
    gpu->modules = module->next;
    (void) CUF_GPU_CALL (gpu, NULL, cuModuleUnload, module->handle);
    free (module);
  }
  pthread_mutex_destroy (&gpu->modules_lock);
  free (gpu);
}

const char *
cuf_gpu_name (const CufGpu *gpu)
{
  return gpu->name;
}

int
cuf_gpu_device_id (const CufGpu *gpu)
{
  return gpu->device;
}

bool
cuf_gpu_arch (CufGpu *gpu, int *arch, CufError *error)
{
  int major = 0, minor = 0;
  const bool is_known = CUF_GPU_CALL (gpu, error, cuDeviceGetAttribute, &major,
                            CUF_CU_CAPABILITY_MAJOR, gpu->device) &&
      CUF_GPU_CALL (gpu, error, cuDeviceGetAttribute, &minor, CUF_CU_CAPABILITY_MINOR, gpu->device);

  *arch = 10 * major + minor;
  return is_known;
}

bool
cuf_gpu_is_primary (const CufGpu *gpu)
{
  void *primary = NULL;

  if (CUF_DRIVER_CALL (NULL, cuDevicePrimaryCtxRetain, &primary, gpu->device))
    cuf_driver.cuDevicePrimaryCtxRelease (gpu->device);
  return primary == gpu->context;
}

const CufGpuLimits *
cuf_gpu_limits (const CufGpu *gpu)
{
  return &gpu->limits;
}

#define PTX_CACHE_ADVICE \
  " The driver keeps compiled PTX in CUDA_CACHE_PATH, which should be writable."

/* What to do about a result of cuModuleLoadData(), to follow the driver's own words. */
static const char *
load_advice (int result)
{
  enum {
    INVALID_IMAGE = 200,
    NO_BINARY_FOR_GPU = 209,
    INVALID_PTX = 218,
    JIT_COMPILER_NOT_FOUND = 221,
    UNSUPPORTED_PTX_VERSION = 222,
    JIT_COMPILATION_DISABLED = 223,
  };

  switch (result) {
    case INVALID_IMAGE:
      return ". They need a driver as new as the major version of the toolkit that built them.";
    case NO_BINARY_FOR_GPU:
      return ". If the card is sm_75 or later, build with it in -Dcuda-archs.";
    case INVALID_PTX:
    case UNSUPPORTED_PTX_VERSION:
      return ". PTX needs a driver as new as the toolkit that built it, minor version included: "
             "update the driver, or build with this card in -Dcuda-archs." PTX_CACHE_ADVICE;
    case JIT_COMPILER_NOT_FOUND:
      return ". PTX needs the driver's libnvidia-ptxjitcompiler: install it, or build with this "
             "card in -Dcuda-archs." PTX_CACHE_ADVICE;
    case JIT_COMPILATION_DISABLED:
      return ". They are PTX: unset CUDA_DISABLE_PTX_JIT, or build with this card in "
             "-Dcuda-archs." PTX_CACHE_ADVICE;
    default:
      return "";
  }
}

static Module *
find_module (CufGpu *gpu, const void *fatbin, CufError *error)
{
  Module *module = gpu->modules;
  CufError cause = { 0 };
  int result = CUF_CU_SUCCESS;

  while (module && module->fatbin != fatbin)
    module = module->next;
  if (module)
    return module;

  module = calloc (1, sizeof *module);
  if (!module) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "out of host memory");
    return NULL;
  }
  if (!CUF_GPU_CHECK (gpu, &cause, "cuModuleLoadData",
          result = cuf_driver.cuModuleLoadData (&module->handle, fatbin))) {
    cuf_error_set (error, cause.kind == CUF_ERROR_CUDA ? CUF_ERROR_NO_GPU : cause.kind,
        "this build's kernels do not load on the %s (%s)%s", gpu->name, cause.message,
        load_advice (result));
    free (module);
    return NULL;
  }
  module->fatbin = fatbin;
  module->next = gpu->modules;
  gpu->modules = module;
  return module;
}

bool
cuf_gpu_kernel (CufGpu *gpu, const void *fatbin, const char *name, void **kernel, CufError *error)
{
  pthread_mutex_lock (&gpu->modules_lock);
  const Module *module = find_module (gpu, fatbin, error);
  pthread_mutex_unlock (&gpu->modules_lock);

  return module && CUF_GPU_CALL (gpu, error, cuModuleGetFunction, kernel, module->handle, name);
}

/* Asks the driver, gives up the spares if it has no room, and enters the memory in the books. */
static bool
acquire (CufGpu *gpu, Kind kind, size_t size, uint8_t **memory, CufError *error)
{
  CufError cause = { 0 };

  if (ask_driver (gpu, kind, size, memory, &cause) ||
      (cause.kind == CUF_ERROR_NO_MEMORY && trim_spares (gpu, kind, 0) &&
          ask_driver (gpu, kind, size, memory, NULL))) {
    if (cuf_spares_enter (&gpu->spares[kind], *memory, size))
      return true;
    return_to_driver (gpu, kind, *memory);
    cuf_error_set (&cause, CUF_ERROR_NO_MEMORY, "out of host memory");
  }
  if (error && !error->kind)
    *error = cause;
  return false;
}

static void
release (CufGpu *gpu, Kind kind, const uint8_t *memory)
{
  if (!memory)
    return;
  cuf_spares_give (&gpu->spares[kind], memory);
  trim_spares (gpu, kind, gpu->spare_limit);
}

void
cuf_gpu_keep_spares (CufGpu *gpu, size_t bytes)
{
  gpu->spare_limit = bytes;
}

bool
cuf_gpu_alloc (CufGpu *gpu, size_t size, uint8_t **device, CufError *error)
{
  /* Kernels read whole aligned chunks of 16 bytes. */
  size = (size + 15) & ~(size_t) 15;
  *device = cuf_spares_take (&gpu->spares[DEVICE], size);
  if (!*device && !acquire (gpu, DEVICE, size, device, error))
    *device = NULL;
  return *device != NULL;
}

void
cuf_gpu_release (CufGpu *gpu, uint8_t *device)
{
  release (gpu, DEVICE, device);
}

uint8_t *
cuf_gpu_take_pinned_spare (CufGpu *gpu, size_t size)
{
  return cuf_spares_take (&gpu->spares[PINNED], size);
}

bool
cuf_gpu_adopt_pages (CufGpu *gpu, uint8_t *pages, size_t size, CufError *error)
{
  return acquire (gpu, PINNED, size, &pages, error);
}

bool
cuf_gpu_alloc_pinned (CufGpu *gpu, size_t size, uint8_t **host, CufError *error)
{
  *host = cuf_gpu_take_pinned_spare (gpu, size);
  if (*host)
    return true;

  uint8_t *pages = cuf_pages_new_pinnable (size);
  if (!pages)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory for %zu bytes", size);
  if (cuf_gpu_adopt_pages (gpu, pages, size, error))
    *host = pages;
  else
    cuf_pages_free_pinnable (pages, size);
  return *host != NULL;
}

void
cuf_gpu_release_pinned (CufGpu *gpu, uint8_t *host)
{
  release (gpu, PINNED, host);
}

bool
cuf_gpu_pin (CufGpu *gpu, uint8_t *host, size_t size, CufError *error)
{
  return CUF_GPU_CALL (gpu, error, cuMemHostRegister, host, size, 0);
}

void
cuf_gpu_unpin (CufGpu *gpu, uint8_t *host)
{
  (void) CUF_GPU_CALL (gpu, NULL, cuMemHostUnregister, host);
}

bool
cuf_gpu_drain (CufGpu *gpu, CufError *error)
{
  return CUF_GPU_CHECK (gpu, error, "cuCtxSynchronize", cuf_driver.cuCtxSynchronize ());
}

bool
cuf_stream_open (CufStream *stream, CufGpu *gpu, CufStreamKind kind, CufError *error)
{
  void *handle = NULL;

  if (!CUF_GPU_CALL (gpu, error, cuStreamCreateWithPriority, &handle,
          kind == CUF_STREAM_AFTER_DEFAULT ? 0 : CUF_CU_STREAM_NON_BLOCKING,
          kind == CUF_STREAM_URGENT ? CUF_CU_STREAM_URGENT : 0))
    return false;
  *stream = (CufStream){ gpu, handle };
  return true;
}

void
cuf_stream_close (CufStream *stream)
{
  if (stream->gpu) {
    cuf_stream_drain (stream, NULL);
    (void) CUF_GPU_CALL (stream->gpu, NULL, cuStreamDestroy, stream->handle);
  }
  *stream = (CufStream){ 0 };
}

bool
cuf_stream_launch (const CufStream *stream, const CufLaunch *launch, CufError *error)
{
  void *parameters[] = { (void *) launch->job };

  return CUF_GPU_CALL (stream->gpu, error, cuLaunchKernel, launch->kernel, launch->blocks, 1, 1,
      launch->threads, 1, 1, launch->shared_bytes, stream->handle, parameters, NULL);
}

bool
cuf_stream_zero (const CufStream *stream, uint8_t *device, size_t size, CufError *error)
{
  if (stream->gpu)
    return CUF_GPU_CALL (stream->gpu, error, cuMemsetD8Async, device, 0, size, stream->handle);
  memset (device, 0, size);
  return true;
}

bool
cuf_stream_copy (
    const CufStream *stream, uint8_t *to, const uint8_t *from, size_t size, CufError *error)
{
  const CufCuCopy copy = { { .memory_type = CUF_CU_MEMORY_DEVICE, .device = from, .pitch = size },
    { .memory_type = CUF_CU_MEMORY_DEVICE, .device = to, .pitch = size }, size, 1 };

  if (stream->gpu)
    return CUF_GPU_CALL (stream->gpu, error, cuMemcpy2DAsync, &copy, stream->handle);
  memcpy (to, from, size);
  return true;
}

bool
cuf_stream_transfer (
    const CufStream *stream, CufDirection direction, const CufTransfer *transfer, CufError *error)
{
  const CufCuCopySide host = {
    .memory_type = CUF_CU_MEMORY_HOST, .host = transfer->host, .pitch = transfer->host_pitch
  };
  const CufCuCopySide device = {
    .memory_type = CUF_CU_MEMORY_DEVICE, .device = transfer->device, .pitch = transfer->device_pitch
  };
  const bool up = direction == CUF_UPLOAD;
  const CufCuCopy copy = { up ? host : device, up ? device : host, transfer->row_bytes,
    transfer->rows };
  const size_t size = transfer->row_bytes * transfer->rows;

  if (transfer->rows > 1 &&
      (transfer->host_pitch != transfer->row_bytes ||
          transfer->device_pitch != transfer->row_bytes))
    return CUF_GPU_CALL (stream->gpu, error, cuMemcpy2DAsync, &copy, stream->handle);
  if (up)
    return CUF_GPU_CALL (stream->gpu, error, cuMemcpyHtoDAsync, transfer->device, transfer->host,
        size, stream->handle);
  return CUF_GPU_CALL (stream->gpu, error, cuMemcpyDtoHAsync, transfer->host, transfer->device,
      size, stream->handle);
}

bool
cuf_stream_drain (const CufStream *stream, CufError *error)
{
  return !stream->gpu || CUF_GPU_CALL (stream->gpu, error, cuStreamSynchronize, stream->handle);
}
