/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run has five steps. It finds each frame's route, picks the stream, begins to use the frames,
 * runs the operation, and ends their use. The context is entered once for all of that. */
#include "gst/core/gstcufrun.h"

#include "gst/core/gstcufallocation.h"
#include "gst/memory/gstcufhost.h"
#include "gst/memory/gstcufstaging.h"
#include "gst/memory/gstcuftwin.h"

/* How the operation gets at a frame. */
typedef enum {
  ROUTE_HOST,    /* on the CPU backend */
  ROUTE_TWIN,    /* our own memory */
  ROUTE_CUDA,    /* a CUDAMemory of our context */
  ROUTE_FOREIGN, /* anything else, which is copied into a twin */
} Route;

/* A frame while an operation uses it. */
typedef struct {
  const GstCufFrame *frame;
  Route route;
  gboolean begun;
  GstCufWork work;
  CufImage image; /* the whole frame */
  GstMemory *memory;
  gpointer owner; /* a CUDAMemory's CUstream, or NULL if its users cannot be ordered by one */
  GstBuffer *staged;
  GstBuffer *joined; /* the frame in one piece, if it came in several */
  union {
    GstVideoFrame host;
    GstMapInfo cuda;
  } map;
} Use;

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

/* GStreamer would join the memories itself, but aborts if it has no room for that. */
static gboolean
join_memories (Use *use, CufError *error)
{
  const gsize size = use->frame->port->info.size;
  GstMapInfo map;

  use->joined = gst_buffer_new_allocate (gst_cuf_host_allocator (), size, NULL);
  if (!use->joined || !gst_buffer_map (use->joined, &map, GST_MAP_WRITE))
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of memory to join the parts of a frame");

  const gboolean whole = gst_buffer_extract (use->frame->buffer, 0, map.data, size) == size;
  gst_buffer_unmap (use->joined, &map);
  return whole || cuf_bad_frame (error, "could not map a frame");
}

static gboolean
map_frame (Use *use, GstVideoFrame *mapped, CufImage *image, CufError *error)
{
  const GstCufFrame *frame = use->frame;
  const gboolean has_meta = gst_buffer_get_video_meta (frame->buffer) != NULL;

  if (!has_meta && use->work.access == GST_MAP_READ && gst_buffer_n_memory (frame->buffer) > 1 &&
      !join_memories (use, error))
    return FALSE;
  if (!map_on_host (use->joined ? use->joined : frame->buffer, &frame->port->info, use->work.access,
          mapped, image, NULL))
    return cuf_bad_frame (error, "could not map a frame");
  if (!has_meta)
    gst_cuf_layout_place (&frame->layout, mapped->map[0].data, image);
  return TRUE;
}

static GstBuffer *
acquire_staging (GstCufBackend *backend, const GstCufFrame *frame, CufError *error)
{
  const CufPicture *whole = &frame->whole;
  GstCufPort *port = frame->port;
  GstBuffer *staged = NULL;
  guint size;

  if (port->staging_width != whole->width || port->staging_height != whole->height)
    gst_cuf_port_drop_staging (port);
  if (!port->staging) {
    g_autoptr (GstCaps) caps =
        gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, whole->format->name, "width",
            G_TYPE_INT, whole->width, "height", G_TYPE_INT, whole->height, NULL);
    port->staging = gst_cuf_new_pool (backend, caps, NULL, 2, &size, error);
    port->staging_width = whole->width;
    port->staging_height = whole->height;
  }
  if (port->staging && gst_buffer_pool_set_active (port->staging, TRUE))
    gst_buffer_pool_acquire_buffer (port->staging, &staged, NULL);
  return staged;
}

/* The driver would copy it into pinned memory too, but more slowly, and could not let go of the
 * buffer without a wait if it happened to be pinned already. */
static gboolean
stage (GstCufBackend *backend, Use *use, CufError *error)
{
  const GstCufFrame *frame = use->frame;
  CufImage src = use->image, dst = use->image;
  GstVideoFrame from, to;

  if (use->work.access != GST_MAP_READ)
    return cuf_bad_frame (error, "the GPU cannot write to the memory of the output frame");
  use->work.staged_from = use->memory->allocator->mem_type;
  use->staged = acquire_staging (backend, frame, error);
  if (!use->staged)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not allocate a frame to upload from");
  if (!gst_cuf_cuda_memory_complete (use->memory, CUF_DOWNLOAD, error) ||
      !map_frame (use, &from, &src, error))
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

/* Whether kernels can use a memory where it lies. */
static gboolean
is_usable_cuda (GstCufBackend *backend, const Use *use)
{
  const gint sample_bytes = cuf_format_sample_bytes (use->frame->whole.format);

  return gst_cuf_cuda_memory_is_of (use->memory, backend->device->context) &&
      use->memory->offset % sample_bytes == 0 &&
      gst_cuf_layout_is_aligned (&use->frame->layout, sample_bytes);
}

static Route
find_route (GstCufBackend *backend, Use *use)
{
  if (!backend->device)
    return ROUTE_HOST;
  if (gst_buffer_n_memory (use->frame->buffer) > 1)
    return ROUTE_FOREIGN;
  if (gst_cuf_twin_matches (use->memory, backend->device, &use->frame->layout))
    return ROUTE_TWIN;
  return is_usable_cuda (backend, use) ? ROUTE_CUDA : ROUTE_FOREIGN;
}

static void
use_init (Use *use, GstCufBackend *backend, const GstCufFrame *frame, GstMapFlags access)
{
  *use = (Use){ frame, .work = { &backend->stream, access, GST_OBJECT_NAME (backend->element) },
    .image.picture = frame->whole, .memory = gst_buffer_peek_memory (frame->buffer, 0) };
  use->route = find_route (backend, use);
}

/* Holds the later work of one stream back until the other has done what it has queued. */
static gboolean
hand_over (GstCufBackend *backend, gpointer from, gpointer to, CufError *error)
{
  CufGpu *gpu = backend->stream.gpu;

  if (from == to)
    return TRUE;
  /* Its earlier marks have been waited for by the streams that needed them. */
  backend->handover.pending = false;
  return cuf_fence_signal (&backend->handover, &(CufStream){ gpu, from }, error) &&
      cuf_fence_order (&backend->handover, &(CufStream){ gpu, to }, error);
}

/* A CUDAMemory's other users are ordered with the default stream, so its work must be too. All
 * other work keeps clear of that stream, where a model may be running. */
static gboolean
pick_stream (GstCufBackend *backend, const Use *uses, guint count, CufError *error)
{
  CufStream stream = backend->own_stream;
  gboolean has_cuda_memory = FALSE;

  for (guint i = 0; i < count; i++)
    has_cuda_memory |= uses[i].route == ROUTE_CUDA;
  if (has_cuda_memory) {
    const GstCufCudaStream *shared = gst_cuf_backend_shared_stream (backend, error);

    if (!shared)
      return FALSE;
    stream = shared->stream;
  }
  if (!hand_over (backend, backend->stream.handle, stream.handle, error))
    return FALSE;
  backend->stream = stream;
  cuf_op_set_stream (backend->op, stream);
  return TRUE;
}

static gboolean
begin (GstCufBackend *backend, Use *use, CufError *error)
{
  switch (use->route) {
    case ROUTE_HOST:
      return map_frame (use, &use->map.host, &use->image, error);
    case ROUTE_CUDA:
      if (!gst_cuf_cuda_memory_map (
              use->memory, use->work.access, &use->map.cuda, &use->owner, error))
        return FALSE;
      gst_cuf_layout_place (&use->frame->layout, use->map.cuda.data, &use->image);
      return TRUE;
    default:
      return (use->route == ROUTE_TWIN || stage (backend, use, error)) &&
          gst_cuf_twin_begin (use->memory, &use->work, &use->image, error);
  }
}

static gboolean
end (Use *use, CufError *error)
{
  gboolean ended = TRUE;

  if (use->begun && use->route == ROUTE_HOST)
    gst_video_frame_unmap (&use->map.host);
  else if (use->begun && use->route == ROUTE_CUDA)
    gst_memory_unmap (use->memory, &use->map.cuda);
  else if (use->begun)
    ended = gst_cuf_twin_end (use->memory, &use->work, error);
  gst_clear_buffer (&use->staged);
  gst_clear_buffer (&use->joined);
  return ended;
}

/* Orders our stream after each distinct stream of the frames, or each of those after ours. */
static gboolean
order_with_owners (
    GstCufBackend *backend, const Use *uses, guint count, gboolean ours_first, CufError *error)
{
  gpointer ours = backend->stream.handle;

  for (const Use *use = uses; use < uses + count; use++) {
    const Use *first = uses;

    while (first->owner != use->owner)
      first++;
    if (use->owner && use == first &&
        !hand_over (backend, ours_first ? ours : use->owner, ours_first ? use->owner : ours, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run_op (CufOp *op, const Use *uses, guint count, guint n_in, CufError *error)
{
  CufImage *images = g_newa (CufImage, count);

  for (guint i = 0; i < count; i++)
    images[i] = cuf_image_crop (&uses[i].image, uses[i].frame->crop);
  return cuf_op_run (
      op, &(CufRun){ images, (gint) n_in, count > n_in ? &images[n_in] : NULL }, error);
}

/* GStreamer's elements take the chroma of an interlaced frame's last row from the spare row, if it
 * has one. No operation writes that, so it repeats the row before it in its field. */
static gboolean
fill_spare_rows (const Use *out, CufError *error)
{
  const GstCufFrame *frame = out->frame;

  if (!GST_VIDEO_INFO_IS_INTERLACED (&frame->port->info) || out->route == ROUTE_CUDA)
    return TRUE;

  const GstCufLayout usual = gst_cuf_layout_from_info (&frame->port->info);
  if (!gst_cuf_layout_equal (&frame->layout, &usual) || gst_buffer_n_memory (frame->buffer) > 1 ||
      gst_buffer_get_size (frame->buffer) < frame->port->info.size)
    return TRUE;
  for (gint i = 1; i < usual.n_planes && usual.planes[i].spare_rows > 0; i++) {
    const GstCufPlane *plane = &usual.planes[i];
    const gssize pitch = out->image.pitches[i];
    guint8 *spare = out->image.planes[i] + plane->rows * pitch;

    if (!cuf_stream_copy (
            out->work.stream, spare, spare - MIN (plane->rows, 2) * pitch, plane->row_bytes, error))
      return FALSE;
  }
  return TRUE;
}

/* Mapping a CUDAMemory may queue an upload, so the streams are ordered only after that. */
static gboolean
run_uses (GstCufBackend *backend, Use *uses, guint count, guint n_in, CufError *error)
{
  gboolean ran = TRUE;

  for (guint i = 0; ran && i < count; i++)
    ran = uses[i].begun = begin (backend, &uses[i], error);
  ran = ran && order_with_owners (backend, uses, count, FALSE, error) &&
      run_op (backend->op, uses, count, n_in, error) &&
      (count == n_in || fill_spare_rows (&uses[n_in], error)) &&
      order_with_owners (backend, uses, count, TRUE, error);

  /* The output first, since its download can then start sooner. */
  for (guint i = count; i-- > 0;)
    ran &= end (&uses[i], error);
  return ran;
}

static gboolean
needs_host_wait (const Use *uses, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (uses[i].route == ROUTE_CUDA && !uses[i].owner)
      return TRUE;
  }
  return FALSE;
}

static gboolean
run_on_gpu (GstCufBackend *backend, Use *uses, guint count, guint n_in, CufError *error)
{
  const guint batch = GST_CUF_FRAMES_IN_FLIGHT / G_N_ELEMENTS (backend->in_flight),
              number = backend->frames++;
  CufFence *in_flight = &backend->in_flight[number / batch % G_N_ELEMENTS (backend->in_flight)];

  if (!cuf_fence_wait (in_flight, error) || !pick_stream (backend, uses, count, error) ||
      !run_uses (backend, uses, count, n_in, error))
    return FALSE;
  if (needs_host_wait (uses, count))
    return cuf_fence_signal (in_flight, &backend->stream, error) &&
        cuf_fence_wait (in_flight, error);
  return number % batch < batch - 1 || cuf_fence_signal (in_flight, &backend->stream, error);
}

gboolean
gst_cuf_run (GstCufBackend *backend, const GstCufFrame *in, guint n_in, const GstCufFrame *out,
    CufError *error)
{
  const guint count = n_in + (out != NULL);
  Use *uses = g_newa (Use, count);
  gboolean ran = FALSE;

  for (guint i = 0; i < count; i++)
    use_init (&uses[i], backend, i < n_in ? &in[i] : out, i < n_in ? GST_MAP_READ : GST_MAP_WRITE);

  gst_cuf_range_push (GST_OBJECT_NAME (backend->element));
  if (!backend->device) {
    ran = run_uses (backend, uses, count, n_in, error);
  } else if (cuf_gpu_hold (backend->device->gpu, error)) {
    ran = run_on_gpu (backend, uses, count, n_in, error);
    cuf_gpu_let_go ();
  }
  /* No kernel may outlast a failure, since its frames are no longer fenced. */
  if (!ran)
    cuf_stream_drain (&backend->stream, NULL);
  gst_cuf_range_pop ();
  return ran;
}
