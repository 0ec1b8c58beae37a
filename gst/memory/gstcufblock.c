/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufblock.h"

#include "common/pages.h"
#include "gst/memory/gstcufcuda.h"

enum {
  EAGER_DOWNLOADS = 8,
  ROW_ALIGNMENT = 16,
  PITCH_ALIGNMENT = 128
};

typedef enum {
  NOT_PINNED_YET,
  PINNED,
  PINNING_REFUSED
} Pinning;

struct GstCufBlock {
  GstCufBlockKind *kind;
  GMutex lock;
  guint8 *host, *device;
  Pinning pinning; /* of the host side */

  /* A side is current as soon as the work that makes it so is queued. */
  gboolean host_current, device_current;
  gint host_writers; /* open maps that write */
  CufFence written;  /* by kernels */
  CufFence read;     /* by kernels */
  CufFence copied;
  CufDirection last_copy;
};

void
gst_cuf_block_kind_init (
    GstCufBlockKind *kind, CufGpu *gpu, const GstCufLayout *layout, gsize size, const gchar *name)
{
  *kind = (GstCufBlockKind){ .gpu = gpu,
    .host = *layout,
    .device = *layout,
    .host_size = size,
    .same_layout = gst_cuf_layout_is_aligned (layout, ROW_ALIGNMENT) };
  g_strlcpy (kind->name, name, sizeof kind->name);
  g_mutex_init (&kind->lock);

  for (GstCufPlane *plane = kind->device.planes; plane < kind->device.planes + layout->n_planes;
       plane++) {
    if (!kind->same_layout) {
      plane->offset = kind->device_size;
      plane->stride = cuf_round_up (plane->stride, PITCH_ALIGNMENT);
    }
    kind->device_size = MAX (kind->device_size,
        plane->offset + (gsize) plane->stride * (plane->rows + plane->spare_rows));
  }
}

void
gst_cuf_block_kind_clear (GstCufBlockKind *kind)
{
  cuf_stream_close (&kind->copies);
  g_mutex_clear (&kind->lock);
}

GstCufBlock *
gst_cuf_block_new (GstCufBlockKind *kind)
{
  GstCufBlock *block = g_new0 (GstCufBlock, 1);

  block->kind = kind;
  block->host_current = TRUE;
  g_mutex_init (&block->lock);
  return block;
}

void
gst_cuf_block_free (GstCufBlock *block)
{
  cuf_fence_clear (&block->written);
  cuf_fence_clear (&block->read);
  cuf_fence_clear (&block->copied);
  cuf_gpu_release (block->kind->gpu, block->device);
  if (block->pinning == PINNED)
    cuf_gpu_release_pinned (block->kind->gpu, block->host);
  else
    cuf_pages_free_pinnable (block->host, block->kind->host_size);
  g_mutex_clear (&block->lock);
  g_free (block);
}

/* Both sides start zeroed, so that a frame's padding is the same on every run. */
static gboolean
ensure_host (GstCufBlock *block, CufError *error)
{
  const gsize size = block->kind->host_size;

  if (block->host)
    return TRUE;
  block->host = cuf_gpu_take_pinned_spare (block->kind->gpu, size);
  if (block->host) {
    block->pinning = PINNED;
    memset (block->host, 0, size);
    return TRUE;
  }
  block->host = cuf_pages_new_pinnable (size);
  return block->host ||
      cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory for a frame of %zu bytes", size);
}

/* The host side is pinned for its first transfer, and not when it is made. Pinning holds up the
 * driver, so sources that pinned new frames would keep their consumer from giving the old ones
 * back, and need ever more. */
static void
try_pinning (GstCufBlock *block)
{
  CufError cause = { 0 };

  if (block->pinning != NOT_PINNED_YET)
    return;
  if (cuf_gpu_adopt_pages (block->kind->gpu, block->host, block->kind->host_size, &cause)) {
    block->pinning = PINNED;
  } else {
    block->pinning = PINNING_REFUSED;
    GST_CAT_WARNING (gst_cuf_transfer_debug, "using slower, pageable memory: %s", cause.message);
  }
}

static gboolean
ensure_device (GstCufBlock *block, const CufStream *stream, CufError *error)
{
  const GstCufBlockKind *kind = block->kind;

  if (block->device)
    return TRUE;
  if (cuf_gpu_alloc (kind->gpu, kind->device_size, &block->device, error) &&
      cuf_stream_zero (stream, block->device, kind->device_size, error) &&
      cuf_fence_signal (&block->written, stream, error))
    return TRUE;
  cuf_gpu_release (kind->gpu, g_steal_pointer (&block->device));
  return FALSE;
}

const CufStream *
gst_cuf_block_kind_stream (GstCufBlockKind *kind, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&kind->lock);

  return kind->copies.gpu || cuf_stream_open (&kind->copies, kind->gpu, CUF_STREAM_URGENT, error)
      ? &kind->copies
      : NULL;
}

static gboolean
transfer_planes (const GstCufBlock *block, const CufImage *host, const CufStream *stream,
    CufDirection direction, CufError *error)
{
  for (gint i = 0; i < block->kind->device.n_planes; i++) {
    const GstCufPlane *plane = &block->kind->device.planes[i];
    const CufTransfer transfer = { host->planes[i], block->device + plane->offset, host->pitches[i],
      plane->stride, plane->row_bytes, plane->rows + plane->spare_rows };

    if (!cuf_stream_transfer (stream, direction, &transfer, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
transfer_own_frame (
    GstCufBlock *block, const CufStream *stream, CufDirection direction, CufError *error)
{
  const CufTransfer whole = { block->host, block->device, .row_bytes = block->kind->device_size,
    .rows = 1 };
  CufImage host;

  try_pinning (block);
  if (block->kind->same_layout)
    return cuf_stream_transfer (stream, direction, &whole, error);
  gst_cuf_layout_place (&block->kind->host, block->host, &host);
  return transfer_planes (block, &host, stream, direction, error);
}

/* Between the device side and `foreign`, or the host side if that is NULL. */
static gboolean
queue_copy (GstCufBlock *block, const CufImage *foreign, CufDirection direction, const gchar *cause,
    CufError *error)
{
  const CufStream *stream = gst_cuf_block_kind_stream (block->kind, error);
  gchar line[200];

  g_snprintf (line, sizeof line, "%s %s: %s", direction == CUF_UPLOAD ? "upload" : "download",
      block->kind->name, cause);
  GST_CAT_DEBUG (gst_cuf_transfer_debug, "%s", line);
  if (!stream || !(foreign ? ensure_device (block, stream, error) : ensure_host (block, error)) ||
      !cuf_fence_order (&block->written, stream, error) ||
      (direction == CUF_UPLOAD && !cuf_fence_order (&block->read, stream, error)))
    return FALSE;

  gst_cuf_range_push (line);
  gboolean queued = foreign ? transfer_planes (block, foreign, stream, direction, error)
                            : transfer_own_frame (block, stream, direction, error);
  queued &= cuf_fence_signal (&block->copied, stream, error);
  gst_cuf_range_pop ();

  block->last_copy = direction;
  if (queued) {
    block->host_current = !foreign;
    block->device_current = TRUE;
  }
  return queued;
}

gboolean
gst_cuf_block_fill (GstCufBlock *block, const CufImage *pixels, const gchar *cause, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&block->lock);

  if (queue_copy (block, pixels, CUF_UPLOAD, cause, error) &&
      cuf_fence_wait (&block->copied, error))
    return TRUE;
  /* The pixels go back to their owner, so nothing may still be reading them. */
  cuf_stream_drain (&block->kind->copies, NULL);
  return FALSE;
}

GstCufBlock *
gst_cuf_block_snapshot (GstCufBlock *block)
{
  CufImage pixels = { 0 };

  g_mutex_lock (&block->lock);
  if (block->host_writers > 0)
    try_pinning (block);
  const gboolean is_open = block->host_writers > 0 && block->pinning == PINNED;
  g_mutex_unlock (&block->lock);
  if (!is_open)
    return NULL;

  GstCufBlock *snapshot = gst_cuf_block_new (block->kind);
  gst_cuf_layout_place (&block->kind->host, block->host, &pixels);
  if (gst_cuf_block_fill (snapshot, &pixels, "its producer keeps it mapped", NULL))
    return snapshot;
  gst_cuf_block_free (snapshot);
  return NULL;
}

guint8 *
gst_cuf_block_map (GstCufBlock *block, GstMapFlags access, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&block->lock);

  if (block->host_current ? !ensure_host (block, error)
                          : !queue_copy (block, NULL, CUF_DOWNLOAD, "the CPU mapped it", error))
    return NULL;
  if (block->last_copy == CUF_DOWNLOAD)
    g_atomic_int_set (&block->kind->eager_downloads, EAGER_DOWNLOADS);

  /* Kernels use the other side, so only a copy can be in the way. */
  if (((access & GST_MAP_WRITE) || block->last_copy == CUF_DOWNLOAD) &&
      !cuf_fence_wait (&block->copied, error))
    return NULL;
  if (access & GST_MAP_WRITE) {
    block->host_writers++;
    block->device_current = FALSE;
  }
  return block->host;
}

void
gst_cuf_block_unmap (GstCufBlock *block, GstMapFlags access)
{
  GST_CUF_LOCK_SCOPE (&block->lock);

  if (access & GST_MAP_WRITE)
    block->host_writers--;
}

static gboolean
upload (GstCufBlock *block, const GstCufWork *work, CufError *error)
{
  gchar cause[160];

  if (work->staged_from)
    g_snprintf (cause, sizeof cause, "%s copied a frame that is not from its pool or context (%s)",
        work->element, work->staged_from);
  else
    g_snprintf (cause, sizeof cause, "%s reads a frame that the CPU wrote", work->element);
  if (!queue_copy (block, NULL, CUF_UPLOAD, cause, error))
    return FALSE;
  if (block->host_writers == 0)
    return TRUE;

  /* A producer that keeps its frames mapped can write again without telling. */
  block->device_current = FALSE;
  return cuf_fence_wait (&block->copied, error);
}

guint8 *
gst_cuf_block_begin (GstCufBlock *block, const GstCufWork *work, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&block->lock);
  const CufStream *stream = work->stream;
  const gboolean writes = (work->access & GST_MAP_WRITE) != 0;

  if (!ensure_device (block, stream, error) ||
      (!writes && !block->device_current && !upload (block, work, error)))
    return NULL;
  /* A writer need not wait for a download: the frame that it would spoil has been dropped. */
  if (writes)
    return cuf_fence_order (&block->read, stream, error) &&
            cuf_fence_order (&block->written, stream, error)
        ? block->device
        : NULL;
  return cuf_fence_order (block->last_copy == CUF_UPLOAD && block->host_current ? &block->copied
                                                                                : &block->written,
             stream, error)
      ? block->device
      : NULL;
}

gboolean
gst_cuf_block_end (GstCufBlock *block, const GstCufWork *work, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&block->lock);
  const CufStream *stream = work->stream;

  if (!(work->access & GST_MAP_WRITE))
    return cuf_fence_signal (&block->read, stream, error);

  block->device_current = TRUE;
  block->host_current = FALSE;
  if (!cuf_fence_signal (&block->written, stream, error))
    return FALSE;

  /* No query can tell who consumes a frame, so the frames before it have to. */
  if (g_atomic_int_get (&block->kind->eager_downloads) <= 0)
    return TRUE;
  g_atomic_int_add (&block->kind->eager_downloads, -1);
  return queue_copy (block, NULL, CUF_DOWNLOAD, "the CPU mapped recent frames", error);
}
