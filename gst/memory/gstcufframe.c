/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufframe.h"

#include "gst/memory/gstcufstaging.h"
#include "gst/memory/gstcuftwin.h"

/* A frame while an operation uses it. */
typedef struct {
  enum {
    USE_NONE,
    USE_HOST,
    USE_TWIN,
    USE_CUDA
  } kind;
  GstCufWork work;
  CufImage image; /* the whole frame */
  GstVideoFrame host;
  GstMemory *memory;
  GstBuffer *staged;
  GstMapInfo cuda_map;
  CufStream owner; /* a CUDAMemory's stream; without a handle, it cannot be ordered */
} Use;

static void
drop_staging (GstCufPort *port)
{
  if (port->staging)
    gst_buffer_pool_set_active (port->staging, FALSE);
  gst_clear_object (&port->staging);
}

void
gst_cuf_port_clear (GstCufPort *port)
{
  drop_staging (port);
  *port = (GstCufPort){ 0 };
}

gboolean
gst_cuf_is_empty_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

gboolean
gst_cuf_frame_init (GstCufFrame *frame, GstCufPort *port, GstBuffer *buffer, CufError *error)
{
  frame->port = port;
  frame->buffer = buffer;
  return gst_cuf_layout_from_buffer (buffer, &port->info, &frame->layout, &frame->crop, error);
}

static gboolean
map_on_host (GstBuffer *buffer, const GstVideoInfo *info, GstMapFlags access, GstVideoFrame *mapped,
    CufImage *image, CufError *error)
{
  if (!gst_video_frame_map (mapped, info, buffer, access | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not map a frame");
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES (mapped); plane++) {
    image->planes[plane] = GST_VIDEO_FRAME_PLANE_DATA (mapped, plane);
    image->pitches[plane] = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, plane);
  }
  return TRUE;
}

static GstBuffer *
acquire_staging (GstCufBackend *backend, const GstCufFrame *frame)
{
  GstCufPort *port = frame->port;
  GstBuffer *staged = NULL;
  guint size;

  if (port->staging_width != frame->layout.width || port->staging_height != frame->layout.height)
    drop_staging (port);
  if (!port->staging) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
        frame->layout.format->name, "width", G_TYPE_INT, frame->layout.width, "height", G_TYPE_INT,
        frame->layout.height, NULL);
    port->staging = gst_cuf_backend_new_pool (backend, caps, NULL, 2, &size);
    port->staging_width = frame->layout.width;
    port->staging_height = frame->layout.height;
  }
  if (port->staging && gst_buffer_pool_set_active (port->staging, TRUE))
    gst_buffer_pool_acquire_buffer (port->staging, &staged, NULL);
  return staged;
}

/* The driver would copy it into pinned memory too, but more slowly, and could not let go of the
 * buffer without a wait if it happened to be pinned already. */
static gboolean
stage (GstCufBackend *backend, const GstCufFrame *frame, Use *use, CufError *error)
{
  CufImage src = use->image, dst = use->image;
  GstVideoFrame from, to;

  use->staged = acquire_staging (backend, frame);
  if (!use->staged)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not allocate a frame to upload from");
  if (!map_on_host (frame->buffer, &frame->port->info, GST_MAP_READ, &from, &src, error))
    return FALSE;

  const gboolean mapped =
      map_on_host (use->staged, &frame->port->info, GST_MAP_WRITE, &to, &dst, error);
  if (mapped) {
    gst_cuf_stage_image (&src, &dst);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  if (!mapped)
    return FALSE;
  /* When a map fails, GStreamer tries again with a copy in system memory. */
  use->memory = gst_buffer_peek_memory (use->staged, 0);
  const GstCufLayout layout = gst_cuf_layout_from_info (&to.info);
  return gst_cuf_twin_matches (use->memory, backend->device, &layout) ||
      cuf_fail (error, CUF_ERROR_CUDA, "could not map a frame to upload from");
}

static gboolean
hand_over (GstCufBackend *backend, const CufStream *from, const CufStream *to, CufError *error)
{
  if (from->handle == to->handle)
    return TRUE;
  /* Its earlier marks have been waited for by the streams that needed them. */
  backend->handover.pending = false;
  return cuf_fence_signal (&backend->handover, from, error) &&
      cuf_fence_order (&backend->handover, to, error);
}

static gboolean
begin_cuda (GstCufBackend *backend, const GstCufLayout *layout, Use *use, CufError *error)
{
  /* Mapping may queue an upload, so it comes before the ordering. */
  use->owner.gpu = backend->device->gpu;
  if (!gst_cuf_cuda_memory_map (use->memory, use->work.access, &use->cuda_map, &use->owner.handle))
    return cuf_fail (error, CUF_ERROR_CUDA, "could not map a CUDAMemory frame");
  use->kind = USE_CUDA;
  gst_cuf_layout_place (layout, use->cuda_map.data, &use->image);
  return !use->owner.handle || hand_over (backend, &use->owner, &backend->kernels.stream, error);
}

/* Whether kernels can use a memory where it lies, and in what layout. */
static gboolean
is_usable_cuda (
    GstCufBackend *backend, const GstCufFrame *frame, GstMemory *memory, GstCufLayout *layout)
{
  const GstVideoInfo *info = gst_cuf_cuda_memory_info (memory, backend->device->context);
  gsize misalignment = memory->offset;

  if (!info)
    return FALSE;
  *layout = frame->layout;
  if (!gst_buffer_get_video_meta (frame->buffer) && info->finfo == frame->port->info.finfo &&
      info->width >= layout->width && info->height >= layout->height)
    *layout = gst_cuf_layout_from_info (info);
  for (gint plane = 0; plane < CUF_MAX_PLANES; plane++)
    misalignment |= layout->offsets[plane] | layout->strides[plane];
  return misalignment % cuf_format_sample_bytes (layout->format) == 0;
}

static gboolean
begin_on_gpu (GstCufBackend *backend, const GstCufFrame *frame, Use *use, CufError *error)
{
  const gboolean single = gst_buffer_n_memory (frame->buffer) == 1;
  GstCufLayout layout;

  use->memory = gst_buffer_peek_memory (frame->buffer, 0);

  if (single && is_usable_cuda (backend, frame, use->memory, &layout))
    return begin_cuda (backend, &layout, use, error);

  if (!single || !gst_cuf_twin_matches (use->memory, backend->device, &frame->layout)) {
    g_assert (use->work.access == GST_MAP_READ); /* Outputs come from our own pools. */
    use->work.staged_from = use->memory->allocator->mem_type;
    if (!stage (backend, frame, use, error))
      return FALSE;
  }
  if (!gst_cuf_twin_begin (use->memory, &use->work, &use->image, error))
    return FALSE;
  use->kind = USE_TWIN;
  return TRUE;
}

static gboolean
begin (GstCufBackend *backend, const GstCufFrame *frame, Use *use, CufError *error)
{
  use->image.picture = frame->port->picture;
  use->image.picture.width = frame->layout.width;
  use->image.picture.height = frame->layout.height;
  if (backend->device)
    return begin_on_gpu (backend, frame, use, error);
  if (!map_on_host (
          frame->buffer, &frame->port->info, use->work.access, &use->host, &use->image, error))
    return FALSE;
  use->kind = USE_HOST;
  return TRUE;
}

static gboolean
end (GstCufBackend *backend, Use *use, CufError *error)
{
  gboolean ended = TRUE;

  if (use->kind == USE_HOST) {
    gst_video_frame_unmap (&use->host);
  } else if (use->kind == USE_TWIN) {
    ended = gst_cuf_twin_end (use->memory, &use->work, error);
  } else if (use->kind == USE_CUDA) {
    ended = !use->owner.handle || hand_over (backend, &backend->kernels.stream, &use->owner, error);
    gst_memory_unmap (use->memory, &use->cuda_map);
  }
  gst_clear_buffer (&use->staged);
  return ended;
}

static gboolean
needs_host_wait (const Use *use)
{
  return use->kind == USE_CUDA && !use->owner.handle;
}

gboolean
gst_cuf_frames_run (GstCufBackend *backend, const GstCufFrame *first, const GstCufFrame *second,
    GstMapFlags second_access, CufError *error)
{
  const CufStream *stream = &backend->kernels.stream;
  const guint batch = GST_CUF_FRAMES_IN_FLIGHT / G_N_ELEMENTS (backend->in_flight),
              frame = backend->frames++;
  CufFence *in_flight = &backend->in_flight[frame / batch % G_N_ELEMENTS (backend->in_flight)];
  const gchar *name = GST_OBJECT_NAME (backend->element);
  Use uses[] = { { .work = { stream, GST_MAP_READ, name } },
    { .work = { stream, second_access, name } } };

  gst_cuf_range_push (name);
  gboolean ran = cuf_fence_wait (in_flight, error) && begin (backend, first, &uses[0], error) &&
      begin (backend, second, &uses[1], error);
  if (ran) {
    const CufImage a = cuf_image_crop (&uses[0].image, first->crop),
                   b = cuf_image_crop (&uses[1].image, second->crop);
    const CufImage images[] = { a, b };
    const bool writes = second_access == GST_MAP_WRITE;
    ran = cuf_op_run (
        backend->op, &(CufRun){ images, 2 - writes, writes ? &images[1] : NULL }, error);
  }

  /* The output first, since its download can then start sooner. */
  ran &= end (backend, &uses[1], error);
  ran &= end (backend, &uses[0], error);
  if (ran && (needs_host_wait (&uses[0]) || needs_host_wait (&uses[1])))
    ran = cuf_fence_signal (in_flight, stream, error) && cuf_fence_wait (in_flight, error);
  else if (ran && stream->gpu && frame % batch == batch - 1)
    ran = cuf_fence_signal (in_flight, stream, error);
  if (!ran)
    cuf_stream_drain (stream, NULL);
  gst_cuf_range_pop ();
  return ran;
}
