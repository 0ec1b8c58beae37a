/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/fence.h"

#include <stdatomic.h>
#include <time.h>

/* The driver's own wait either spins, which costs a core for each waiting pipeline, or sleeps,
 * which adds a wake-up to every frame. So a few threads may spin for about a frame's transfers,
 * and all others poll between naps. */
enum {
  MAX_SPINNERS = 2,
  SPIN_NS = 1000 * 1000,
  NAP_NS = 100 * 1000
};

static atomic_int spinners;

static int64_t
now_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

static int
poll_event (void *event)
{
  int result = cuf_driver.cuEventQuery (event);

  if (result != CUF_CU_NOT_READY)
    return result;

  if (atomic_fetch_add (&spinners, 1) < MAX_SPINNERS) {
    int64_t deadline = now_ns () + SPIN_NS;
    while (result == CUF_CU_NOT_READY && now_ns () < deadline)
      result = cuf_driver.cuEventQuery (event);
  }
  atomic_fetch_sub (&spinners, 1);

  while (result == CUF_CU_NOT_READY) {
    nanosleep (&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
    result = cuf_driver.cuEventQuery (event);
  }
  return result;
}

bool
cuf_fence_signal (CufFence *fence, const CufStream *stream, CufError *error)
{
  fence->gpu = stream->gpu;
  if ((fence->event ||
          CUF_GPU_CALL (
              fence->gpu, error, cuEventCreate, &fence->event, CUF_CU_EVENT_DISABLE_TIMING)) &&
      cuf_fence_order (fence, stream, error) &&
      CUF_GPU_CALL (fence->gpu, error, cuEventRecord, fence->event, stream->handle)) {
    fence->stream = stream->is_foreign ? NULL : stream->handle;
    fence->pending = true;
    return true;
  }
  /* Work that no fence covers must not outlive this call. */
  cuf_stream_drain (stream, NULL);
  return false;
}

bool
cuf_fence_order (const CufFence *fence, const CufStream *stream, CufError *error)
{
  return !fence->pending || (fence->stream && fence->stream == stream->handle) ||
      CUF_GPU_CALL (fence->gpu, error, cuStreamWaitEvent, stream->handle, fence->event, 0);
}

bool
cuf_fence_wait (CufFence *fence, CufError *error)
{
  if (fence->pending &&
      !CUF_GPU_CHECK (fence->gpu, error, "cuEventQuery", poll_event (fence->event)))
    return false;
  fence->pending = false;
  return true;
}

bool
cuf_stream_follow (const CufStream *to, const CufStream *from, CufError *error)
{
  CufFence fence = { 0 };
  const bool follows = to->handle == from->handle ||
      (cuf_fence_signal (&fence, from, error) && cuf_fence_order (&fence, to, error));

  /* The driver keeps an event for as long as a stream waits for it. */
  fence.pending = false;
  cuf_fence_clear (&fence);
  return follows;
}

void
cuf_fence_clear (CufFence *fence)
{
  cuf_fence_wait (fence, NULL);
  if (fence->event)
    (void) CUF_GPU_CALL (fence->gpu, NULL, cuEventDestroy, fence->event);
  *fence = (CufFence){ 0 };
}
