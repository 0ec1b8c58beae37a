/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run has five steps. It finds each frame's route, picks the stream, begins to use the frames,
 * runs the operation, and ends their use. The context is entered once for all of that. */
#include "gst/frames/gstcufrun.h"

#include "gst/element/gstcufworkers.h"
#include "gst/frames/gstcufhostframe.h"
#include "gst/memory/gstcuftwin.h"

/* How the operation gets at a frame. */
typedef enum {
  ROUTE_HOST,        /* on the CPU backend */
  ROUTE_HOST_TENSOR, /* a tensor on the CPU backend */
  ROUTE_TWIN,        /* our own memory */
  ROUTE_CUDA,        /* a CUDAMemory of our context */
  ROUTE_FOREIGN,     /* anything else, which is copied into a twin */
} Route;

/* A frame or a tensor while an operation uses it. */
typedef struct {
  const GstCufFrame *frame; /* NULL for a tensor */
  Route route;
  gboolean begun;
  GstCufWork work;
  GstMemory *memory;
  gpointer owner; /* a CUDAMemory's CUstream, or NULL if its users cannot be ordered by one */
  GstBuffer *staged;
  /* Too large to be zeroed for each frame. begin() fills in what the route needs. */
  union {
    GstCufHostFrame host;
    GstMapInfo memory;
  } map;
} Use;

static gboolean
stage (GstCufBackend *backend, Use *use, CufError *error)
{
  if (use->work.access != GST_MAP_READ)
    return cuf_bad_frame (error, "the GPU cannot write to the memory of the output frame");
  use->work.staged_from = use->memory->allocator->mem_type;
  use->staged = gst_cuf_frame_stage (backend, use->frame, error);
  if (use->staged)
    use->memory = gst_buffer_peek_memory (use->staged, 0);
  return use->staged != NULL;
}

/* Whether kernels can use a memory where it lies. */
static gboolean
is_usable_cuda (GstCufBackend *backend, const Use *use)
{
  if (!gst_cuf_cuda_memory_is_of (use->memory, backend->device->context))
    return FALSE;

  const gint alignment = cuf_format_alignment (use->frame->whole.format);
  return alignment == 1 ||
      (use->memory->offset % alignment == 0 &&
          gst_cuf_layout_is_aligned (&use->frame->layout, alignment));
}

static Route
find_route (GstCufBackend *backend, Use *use)
{
  if (!backend->device)
    return ROUTE_HOST;
  if (!use->frame->memory)
    return ROUTE_FOREIGN;
  if (is_usable_cuda (backend, use))
    return ROUTE_CUDA;
  return gst_cuf_twin_matches (use->memory, backend->device, &use->frame->layout) ? ROUTE_TWIN
                                                                                  : ROUTE_FOREIGN;
}

static void
use_init (Use *use, GstCufBackend *backend, GstMemory *memory, GstMapFlags access)
{
  use->frame = NULL;
  use->begun = FALSE;
  use->work = (GstCufWork){ &backend->stream, access, GST_OBJECT_NAME (backend->element) };
  use->memory = memory;
  use->owner = use->staged = NULL;
}

static void
use_frame (Use *use, GstCufBackend *backend, const GstCufFrame *frame, GstMapFlags access)
{
  use_init (use, backend, frame->memory ? frame->memory : gst_buffer_peek_memory (frame->buffer, 0),
      access);
  use->frame = frame;
  use->route = find_route (backend, use);
}

gboolean
gst_cuf_run_reaches (GstCufBackend *backend, const GstCufFrame *frame)
{
  Use use;

  use_frame (&use, backend, frame, GST_MAP_READ);
  return use.route == ROUTE_TWIN || use.route == ROUTE_CUDA;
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
  if (stream.handle == backend->stream.handle)
    return TRUE;
  if (!hand_over (backend, backend->stream.handle, stream.handle, error))
    return FALSE;
  backend->stream = stream;
  cuf_op_set_stream (backend->op, stream);
  return TRUE;
}

/* Fills in the image of the whole frame. A tensor's numbers are its first plane. */
static gboolean
begin (GstCufBackend *backend, Use *use, CufImage *image, CufError *error)
{
  if (use->frame)
    *image = (CufImage){ use->frame->whole };
  switch (use->route) {
    case ROUTE_HOST:
      if (!gst_cuf_host_frame_map (&use->map.host, use->frame, use->work.access, error))
        return FALSE;
      *image = use->map.host.image;
      return TRUE;
    case ROUTE_HOST_TENSOR:
      if (!gst_memory_map (use->memory, &use->map.memory, use->work.access))
        return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not map a tensor");
      image->planes[0] = use->map.memory.data;
      return TRUE;
    case ROUTE_CUDA:
      if (!gst_cuf_cuda_memory_map (
              use->memory, use->work.access, &use->map.memory, &use->owner, error))
        return FALSE;
      gst_cuf_layout_place (&use->frame->layout, use->map.memory.data, image);
      return TRUE;
    default:
      return (use->route == ROUTE_TWIN || stage (backend, use, error)) &&
          gst_cuf_twin_begin (use->memory, &use->work, image, error);
  }
}

static gboolean
end (Use *use, CufError *error)
{
  gboolean ended = TRUE;

  if (use->begun && use->route == ROUTE_HOST)
    gst_cuf_host_frame_unmap (&use->map.host);
  else if (use->begun && (use->route == ROUTE_CUDA || use->route == ROUTE_HOST_TENSOR))
    gst_memory_unmap (use->memory, &use->map.memory);
  else if (use->begun)
    ended = gst_cuf_twin_end (use->memory, &use->work, error);
  if (use->staged)
    gst_buffer_unref (use->staged);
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

/* The use after the inputs, if there is one, is the output. */
static gboolean
run_op (CufOp *op, CufImage *images, const Use *uses, guint count, guint n_in, CufError *error)
{
  const Use *out = count > n_in ? &uses[n_in] : NULL;
  CufRun run = { images, (gint) n_in };

  for (guint i = 0; i < count && uses[i].frame; i++) {
    if (!cuf_picture_is_all (&uses[i].frame->whole, uses[i].frame->crop))
      images[i] = cuf_image_crop (&images[i], uses[i].frame->crop);
  }
  if (out && out->frame)
    run.out = &images[n_in];
  else if (out)
    run.tensor = images[n_in].planes[0];
  return cuf_op_run (op, &run, error) &&
      (!run.out || out->route == ROUTE_CUDA ||
          gst_cuf_frame_fill_spare_rows (out->frame, run.out, out->work.stream, error));
}

/* Mapping a CUDAMemory may queue an upload, so the streams are ordered only after that. */
static gboolean
run_uses (GstCufBackend *backend, CufOp *op, Use *uses, guint count, guint n_in, CufError *error)
{
  CufImage *images = g_newa (CufImage, n_in + 1);
  gboolean ran = TRUE, has_other_streams = FALSE;

  for (guint i = 0; ran && i < count; i++) {
    ran = uses[i].begun = begin (backend, &uses[i], &images[i], error);
    has_other_streams |= uses[i].owner && uses[i].owner != backend->stream.handle;
  }
  ran = ran && (!has_other_streams || order_with_owners (backend, uses, count, FALSE, error)) &&
      run_op (op, images, uses, count, n_in, error) &&
      (!has_other_streams || order_with_owners (backend, uses, count, TRUE, error));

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
run_on_gpu (GstCufBackend *backend, CufOp *op, Use *uses, guint count, guint n_in, CufError *error)
{
  const guint batch = GST_CUF_FRAMES_IN_FLIGHT / G_N_ELEMENTS (backend->in_flight),
              number = backend->frames++;
  CufFence *in_flight = &backend->in_flight[number / batch % G_N_ELEMENTS (backend->in_flight)];

  if (!cuf_fence_wait (in_flight, error) || !pick_stream (backend, uses, count, error) ||
      !run_uses (backend, op, uses, count, n_in, error))
    return FALSE;
  if (needs_host_wait (uses, count))
    return cuf_fence_signal (in_flight, &backend->stream, error) &&
        cuf_fence_wait (in_flight, error);
  return number % batch < batch - 1 || cuf_fence_signal (in_flight, &backend->stream, error);
}

/* The output is `out`, `tensor` or neither. */
static gboolean
run (GstCufBackend *backend, CufOp *op, const GstCufFrame *in, guint n_in, const GstCufFrame *out,
    GstMemory *tensor, CufError *error)
{
  Use *uses = g_newa (Use, n_in + 1);
  guint count = 0;
  gboolean ran = FALSE;

  for (; count < n_in; count++)
    use_frame (&uses[count], backend, &in[count], GST_MAP_READ);
  if (out) {
    use_frame (&uses[count++], backend, out, GST_MAP_WRITE);
  } else if (tensor) {
    use_init (&uses[count], backend, tensor, GST_MAP_WRITE);
    uses[count++].route = backend->device ? ROUTE_TWIN : ROUTE_HOST_TENSOR;
  }

  gst_cuf_range_push (GST_OBJECT_NAME (backend->element));
  if (!backend->device) {
    gst_cuf_workers_resize (&backend->op->workers, g_atomic_int_get (&backend->n_threads));
    ran = run_uses (backend, op, uses, count, n_in, error);
  } else if (cuf_gpu_hold (backend->device->gpu, error)) {
    ran = run_on_gpu (backend, op, uses, count, n_in, error);
    cuf_gpu_let_go ();
  }
  /* No kernel may outlast a failure, since its frames are no longer fenced. */
  if (!ran)
    cuf_stream_drain (&backend->stream, NULL);
  gst_cuf_range_pop ();
  return ran;
}

gboolean
gst_cuf_run (GstCufBackend *backend, const GstCufFrame *in, guint n_in, const GstCufFrame *out,
    CufError *error)
{
  return run (backend, backend->op, in, n_in, out, NULL, error);
}

gboolean
gst_cuf_run_to_tensor (
    GstCufBackend *backend, const GstCufFrame *in, guint n_in, GstMemory *tensor, CufError *error)
{
  return run (backend, backend->op, in, n_in, NULL, tensor, error);
}

gboolean
gst_cuf_run_step (GstCufBackend *backend, CufOp *step, const GstCufFrame *in, guint n_in,
    const GstCufFrame *out, CufError *error)
{
  return run (backend, step, in, n_in, out, NULL, error);
}
