/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's entry points. The toolkit's header checks them, and renames some. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "kernels/kernel.h"
#include "tests/sim/queue.h"

#undef cuCtxCreate
CUresult cuCtxCreate_v2 (CUcontext *context, unsigned flags, CUdevice device);

struct CUevent_st {
  CUcontext context;
  SimMark mark;
};

SimCounts counts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SimFaults faults;
static pid_t process;
static struct {
  CUcontext context;
  int users;
} primaries[8];
static _Thread_local CUcontext contexts[16];
static _Thread_local int depth, thread_pushes;
static _Thread_local CUstreamCaptureMode capture_mode;

static void
unlock (pthread_mutex_t **mutex)
{
  pthread_mutex_unlock (*mutex);
}

#define LOCK \
  __attribute__ ((cleanup (unlock))) pthread_mutex_t *locked = &lock; \
  pthread_mutex_lock (locked)

#define FAIL_IF_DUE \
  counts.calls++; \
  if (faults.nth_call > 0 && --faults.nth_call == 0) \
  return CUDA_ERROR_UNKNOWN

/* For calls that need a context. Those that free never fail, so that a leak is the caller's. */
#define ENTER \
  LOCK; \
  SIM_REQUIRE (depth > 0, "no current context")
#define ENTER_OR_FAIL \
  ENTER; \
  FAIL_IF_DUE

/* For the calls that CUDA deems unsafe while a graph is captured. */
#define FAIL_IF_CAPTURING \
  if (faults.capturing && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL) \
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED

SimCounts
sim_counts (void)
{
  LOCK;
  SimCounts now = counts;

  now.context_pushes = thread_pushes;
  now.device_bytes = sim_memory_on_device ();
  return now;
}

void
sim_set_faults (SimFaults new_faults)
{
  LOCK;
  faults = new_faults;
}

static CUcontext
current (void)
{
  return contexts[depth - 1];
}

static CUresult
count_objects (int change)
{
  current ()->objects += change;
  counts.objects += change;
  SIM_REQUIRE (current ()->objects >= 0, "freed in another context");
  return CUDA_SUCCESS;
}

static CUstream
resolve (CUstream stream)
{
  if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
    stream = NULL;
  SIM_REQUIRE (!stream || (stream->context == current () && !stream->destroyed),
      "a dead stream, or one of another context");
  return stream ? stream : current ()->streams->pdata[0];
}

static void
drain (CUcontext context)
{
  for (guint i = 0; i < context->streams->len; i++)
    sim_reach (sim_mark (context->streams->pdata[i]));
}

static void *
address_of (CUdeviceptr pointer)
{
  return (void *) pointer; /* NOLINT(performance-no-int-to-ptr) */
}

CUresult
cuDeviceGetCount (int *count)
{
  *count = g_getenv ("CUDA_SIM_DEVICES")
      ? (int) g_ascii_strtoll (g_getenv ("CUDA_SIM_DEVICES"), NULL, 10)
      : 1;
  return CUDA_SUCCESS;
}

CUresult
cuInit (unsigned flags)
{
  int count;

  cuDeviceGetCount (&count);
  return count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult
cuGetErrorName (CUresult error, const char **name)
{
  *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
      : error == CUDA_ERROR_NO_DEVICE       ? "CUDA_ERROR_NO_DEVICE"
                                            : "CUDA_ERROR_UNKNOWN";
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorString (CUresult error, const char **text)
{
  *text = "a simulated fault";
  return CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetName (char *name, int size, CUdevice device)
{
  g_strlcpy (name, "simulated device", size);
  return CUDA_SUCCESS;
}

/* A multiprocessor's limits, from the CUDA programming guide. */
typedef struct {
  const char *arch;
  int shared_bytes, reserved_bytes, threads, blocks;
} Card;

static const Card *
card (void)
{
  static const Card cards[] = {
    { "90", 228 << 10, 1024, 2048, 32 },
    { "75", 64 << 10, 0, 1024, 16 },
    { "86", 100 << 10, 1024, 1536, 16 },
    { "89", 100 << 10, 1024, 1536, 24 },
  };
  const char *arch = g_getenv ("CUDA_SIM_ARCH");
  gsize i = 0;

  while (arch && !g_str_equal (arch, cards[i].arch))
    SIM_REQUIRE (++i < G_N_ELEMENTS (cards), "CUDA_SIM_ARCH is not 75, 86, 89 or 90");
  return &cards[i];
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  *value = attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT     ? 512
      : attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT     ? 4
      : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? card ()->arch[0] - '0'
      : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? card ()->arch[1] - '0'
      : attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
      ? card ()->shared_bytes
      : attribute == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK ? card ()->reserved_bytes
                                                                          : 0;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPushCurrent (CUcontext context)
{
  SIM_REQUIRE (
      context && depth < (int) G_N_ELEMENTS (contexts), "no context, or pushes without pops");
  contexts[depth++] = context;
  thread_pushes++;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *context)
{
  SIM_REQUIRE (depth > 0, "a pop without a push");
  if (context)
    *context = current ();
  depth--;
  return CUDA_SUCCESS;
}

static CUcontext
context_new (CUdevice device)
{
  CUcontext context = g_new (struct CUctx_st, 1);

  *context =
      (struct CUctx_st){ .device = device, .streams = g_ptr_array_new_with_free_func (g_free) };
  sim_stream_new (context, FALSE);
  counts.contexts++;
  return context;
}

static void
context_free (CUcontext context)
{
  SIM_REQUIRE (context->objects == 0, "the context still holds memory, streams, events or modules");
  drain (context);
  g_ptr_array_unref (context->streams);
  g_free (context);
  counts.contexts--;
}

CUresult
cuCtxCreate_v2 (CUcontext *context, unsigned flags, CUdevice device)
{
  LOCK;
  FAIL_IF_DUE;
  *context = context_new (device);
  return cuCtxPushCurrent (*context);
}

CUresult
cuCtxDestroy (CUcontext context)
{
  LOCK;
  SIM_REQUIRE (context != primaries[context->device].context, "a primary context is only released");
  context_free (context);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  LOCK;
  FAIL_IF_DUE;
  SIM_REQUIRE ((guint) device < G_N_ELEMENTS (primaries), "too many devices");
  if (primaries[device].users++ == 0)
    primaries[device].context = context_new (device);
  *context = primaries[device].context;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  LOCK;
  SIM_REQUIRE (primaries[device].users > 0, "not retained");
  if (--primaries[device].users == 0)
    context_free (g_steal_pointer (&primaries[device].context));
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  ENTER;
  drain (current ());
  counts.host_waits++;
  return CUDA_SUCCESS;
}

CUresult
cuThreadExchangeStreamCaptureMode (CUstreamCaptureMode *mode)
{
  const CUstreamCaptureMode earlier = capture_mode;

  capture_mode = *mode;
  *mode = earlier;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  ENTER_OR_FAIL;
  *device = current ()->device;
  return CUDA_SUCCESS;
}

/* CUDA_SIM_LOAD_ERROR is the number of a CUresult, with which every module is refused. */
CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  const char *refusal = g_getenv ("CUDA_SIM_LOAD_ERROR");

  ENTER_OR_FAIL;
  if (refusal)
    return (CUresult) g_ascii_strtoll (refusal, NULL, 10);
  *module = (CUmodule) image;
  return count_objects (1);
}

CUresult
cuModuleUnload (CUmodule module)
{
  ENTER;
  return count_objects (-1);
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  ENTER_OR_FAIL;
  *function = sim_kernel_find (name);
  return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* With fewer than two warps for each of its four schedulers, a multiprocessor hides no latency.
 * Morphology may have one: on sm_75, a second block of a shape over 45 rows tall would fit only
 * with tiles that are nearly all halo. */
static gboolean
is_starved (const CufKernel *kernel, unsigned threads, unsigned shared_bytes)
{
  const gboolean is_morphology =
      g_str_equal (kernel->name, "cuf_dilate") || g_str_equal (kernel->name, "cuf_erode");
  const unsigned least = (is_morphology ? 1 : 2) * 4 * 32, blocks = (least + threads - 1) / threads;

  return blocks > (unsigned) card ()->blocks ||
      blocks * (shared_bytes + card ()->reserved_bytes) > (unsigned) card ()->shared_bytes;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
    void **parameters, void **extra)
{
  ENTER_OR_FAIL;
  SIM_REQUIRE (
      stream && grid_x > 0 && shared_bytes <= 48 * 1024 && (int) block_x <= card ()->threads,
      "on the default stream, or beyond the limits of a launch");
  SIM_REQUIRE (!is_starved ((const CufKernel *) function, block_x, shared_bytes),
      "too few warps of this launch fit on the card");
  sim_kernel_queue (function, resolve (stream), parameters[0]);
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc (CUdeviceptr *pointer, size_t size)
{
  ENTER_OR_FAIL;
  FAIL_IF_CAPTURING;
  if (faults.device_bytes && sim_memory_on_device () + size > faults.device_bytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *pointer = (CUdeviceptr) sim_memory_new (size, TRUE);
  counts.allocations++;
  return count_objects (1);
}

CUresult
cuMemAllocPitch (
    CUdeviceptr *pointer, size_t *pitch, size_t row_bytes, size_t rows, unsigned element)
{
  *pitch = (row_bytes + 511) / 512 * 512;
  return cuMemAlloc (pointer, *pitch * rows);
}

CUresult
cuMemGetInfo (size_t *available, size_t *total)
{
  ENTER;
  *total = faults.device_bytes ? faults.device_bytes : SIZE_MAX;
  *available = *total - sim_memory_on_device ();
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocHost (void **pointer, size_t size)
{
  ENTER_OR_FAIL;
  FAIL_IF_CAPTURING;
  if (faults.no_pinning)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *pointer = sim_memory_new (size, FALSE);
  counts.allocations++;
  return count_objects (1);
}

/* As with the real driver, freeing waits for the whole device. */
static CUresult
free_memory (void *address, gboolean on_device)
{
  ENTER;
  FAIL_IF_CAPTURING;
  drain (current ());
  sim_memory_free (address, on_device);
  return count_objects (-1);
}

CUresult
cuMemFree (CUdeviceptr pointer)
{
  return free_memory (address_of (pointer), TRUE);
}

CUresult
cuMemFreeHost (void *pointer)
{
  return free_memory (pointer, FALSE);
}

static void
outdate_pins (void)
{
  LOCK;
  sim_memory_outdate_pins ();
}

CUresult
cuMemHostRegister (void *pointer, size_t size, unsigned flags)
{
  ENTER_OR_FAIL;
  FAIL_IF_CAPTURING;
  if (faults.no_pinning)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (!sim_memory_pin (pointer, size))
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  if (process == 0) {
    pthread_atfork (NULL, outdate_pins, NULL);
    process = getpid ();
  }
  return count_objects (1);
}

CUresult
cuMemHostUnregister (void *pointer)
{
  SIM_REQUIRE (getpid () == process, "called after a fork");
  ENTER;
  sim_memory_unpin (pointer);
  return count_objects (-1);
}

typedef struct {
  guint8 *dst;
  const guint8 *src; /* NULL to fill */
  size_t dst_pitch, src_pitch, row_bytes, rows;
  guint8 value;
} Copy;

static void
run_copy (void *data)
{
  const Copy *copy = data;

  for (size_t y = 0; y < copy->rows; y++) {
    if (copy->src)
      memcpy (copy->dst + y * copy->dst_pitch, copy->src + y * copy->src_pitch, copy->row_bytes);
    else
      memset (copy->dst + y * copy->dst_pitch, copy->value, copy->row_bytes);
  }
}

enum {
  INLINE_UPLOAD_BYTES = 64 << 10
};

static CUresult
queue_copy (Copy copy, gboolean to_device, gboolean from_device, CUstream stream)
{
  ENTER_OR_FAIL;
  const gboolean dst_known =
      sim_memory_holds (copy.dst, (copy.rows - 1) * copy.dst_pitch + copy.row_bytes, to_device);
  const gboolean src_known = !copy.src ||
      sim_memory_holds (copy.src, (copy.rows - 1) * copy.src_pitch + copy.row_bytes, from_device);

  SIM_REQUIRE ((dst_known || !to_device) && (src_known || !from_device), "outside device memory");
  counts.uploads += to_device && !from_device;
  counts.downloads += from_device && !to_device;

  /* The driver is done with pageable memory when it returns: it has waited, or kept the bytes. */
  const gboolean is_inline =
      to_device && !src_known && copy.rows == 1 && copy.row_bytes <= INLINE_UPLOAD_BYTES;
  Copy *queued = g_malloc (sizeof copy + (is_inline ? copy.row_bytes : 0));
  *queued = copy;
  if (is_inline)
    queued->src = memcpy (queued + 1, copy.src, copy.row_bytes);
  sim_queue (resolve (stream), run_copy, queued);
  if (!is_inline && (!dst_known || !src_known))
    sim_reach (sim_mark (resolve (stream)));
  return CUDA_SUCCESS;
}

CUresult
cuMemsetD8Async (CUdeviceptr pointer, unsigned char value, size_t size, CUstream stream)
{
  return queue_copy ((Copy){ address_of (pointer), .row_bytes = size, .rows = 1, .value = value },
      TRUE, TRUE, stream);
}

CUresult
cuMemcpyHtoDAsync (CUdeviceptr dst, const void *src, size_t size, CUstream stream)
{
  return queue_copy (
      (Copy){ address_of (dst), src, .row_bytes = size, .rows = 1 }, TRUE, FALSE, stream);
}

CUresult
cuMemcpyDtoHAsync (void *dst, CUdeviceptr src, size_t size, CUstream stream)
{
  return queue_copy (
      (Copy){ dst, address_of (src), .row_bytes = size, .rows = 1 }, FALSE, TRUE, stream);
}

CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  const gboolean to_device = copy->dstMemoryType == CU_MEMORYTYPE_DEVICE,
                 from_device = copy->srcMemoryType == CU_MEMORYTYPE_DEVICE;

  return queue_copy ((Copy){ to_device ? address_of (copy->dstDevice) : copy->dstHost,
                         from_device ? address_of (copy->srcDevice) : copy->srcHost, copy->dstPitch,
                         copy->srcPitch, copy->WidthInBytes, copy->Height, 0 },
      to_device, from_device, stream);
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  ENTER;
  FAIL_IF_CAPTURING;
  counts.host_waits += sim_reach (sim_mark (resolve (stream)));
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2D (const CUDA_MEMCPY2D *copy)
{
  const CUresult result = cuMemcpy2DAsync (copy, NULL);

  cuStreamSynchronize (NULL);
  return result;
}

CUresult
cuStreamCreate (CUstream *stream, unsigned flags)
{
  ENTER_OR_FAIL;
  *stream = sim_stream_new (current (), !(flags & CU_STREAM_NON_BLOCKING));
  return count_objects (1);
}

CUresult
cuStreamCreateWithPriority (CUstream *stream, unsigned flags, int priority)
{
  return cuStreamCreate (stream, flags);
}

CUresult
cuStreamDestroy (CUstream stream)
{
  ENTER;
  resolve (stream)->destroyed = TRUE;
  return count_objects (-1);
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, unsigned flags)
{
  ENTER_OR_FAIL;
  counts.hand_overs +=
      resolve (stream)->after_default && event->mark.stream && event->mark.stream->after_default;
  sim_queue_wait (resolve (stream), event->mark);
  return CUDA_SUCCESS;
}

CUresult
cuEventCreate (CUevent *event, unsigned flags)
{
  ENTER_OR_FAIL;
  *event = g_new0 (struct CUevent_st, 1);
  (*event)->context = current ();
  return count_objects (1);
}

CUresult
cuEventDestroy (CUevent event)
{
  ENTER;
  g_free (event);
  return count_objects (-1);
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  ENTER_OR_FAIL;
  SIM_REQUIRE (event->context == current (), "an event of another context");
  event->mark = sim_mark (resolve (stream));
  return CUDA_SUCCESS;
}

/* Asking is what makes the work happen, in time for the next question. */
CUresult
cuEventQuery (CUevent event)
{
  ENTER_OR_FAIL;
  FAIL_IF_CAPTURING;
  if (!sim_reach (event->mark))
    return CUDA_SUCCESS;
  counts.host_waits++;
  return CUDA_ERROR_NOT_READY;
}
