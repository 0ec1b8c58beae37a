/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufloan.h"

#include "common/tensor.h"
#include "gst/memory/gstcuftwin.h"

/* Any greater number is a CUstream. The last two are CUDA's own handles for those streams. */
enum {
  STREAM_UNORDERED = -1,
  STREAM_HOST_WAITS = 0,
  STREAM_LEGACY = 1,
  STREAM_PER_THREAD = 2,
};

struct GstCufLoan {
  union {
    CufDlManaged old;
    CufDlVersioned versioned;
  } managed;
  int64_t shape[CUF_TENSOR_RANK], strides[CUF_TENSOR_RANK];
  gatomicrefcount users;
  GstMemory *memory;
  gboolean is_locked;
  GstMapInfo host_map;

  CufGpu *gpu;          /* NULL on the host */
  GstCufDevice *device; /* of a CUDAMemory */
  CufStream own_stream; /* of a CUDAMemory, with no handle if it has none */
  CufStream borrower;   /* to be marked at the end, unless it is zeroed */
  gboolean borrower_may_die;
  GObject *borrower_owner;
};

/* CUDA cannot tell whether a stream is dead, and crashes on one that is. */
static gboolean
mark_end (const GstCufLoan *self, GstMapFlags access, CufError *error)
{
  const CufStream *borrower = &self->borrower;

  if (!borrower->gpu)
    return TRUE;
  if (self->borrower_may_die && !cuf_gpu_drain (self->gpu, error))
    return FALSE;
  if (self->device)
    return self->borrower_may_die ||
        (self->own_stream.handle ? cuf_stream_follow (&self->own_stream, borrower, error)
                                 : cuf_stream_drain (borrower, error));
  if (self->borrower_may_die)
    borrower = gst_cuf_block_kind_stream (gst_cuf_twin_kind (self->memory), error);
  return borrower && gst_cuf_twin_end (self->memory, &(GstCufWork){ borrower, access }, error);
}

static void
let_go (GstCufLoan *self)
{
  if (!g_atomic_ref_count_dec (&self->users))
    return;

  CufError error = { 0 };
  if (!mark_end (self, GST_MAP_READ, &error)) {
    GST_WARNING ("could not mark the end of a loan: %s", error.message);
    /* Which keeps it from being written again. */
    GST_MINI_OBJECT_FLAG_SET (self->memory, GST_MEMORY_FLAG_READONLY);
  }
  if (self->host_map.memory)
    gst_memory_unmap (self->memory, &self->host_map);
  if (self->is_locked)
    gst_memory_unlock (self->memory, GST_LOCK_FLAG_EXCLUSIVE);
  gst_memory_unref (self->memory);
  g_clear_object (&self->device);
  g_clear_object (&self->borrower_owner);
  g_free (self);
}

static void
place (const GstCufLoanTerms *terms, guint8 *data, CufImage *image)
{
  if (terms->layout)
    gst_cuf_layout_place (terms->layout, data, image);
  else
    image->planes[0] = data;
}

/* A map for writing would keep every reader out. Only our own memory is written, which stays where
 * it is without one. */
static gboolean
lend_on_host (GstCufLoan *self, const GstCufLoanTerms *terms, CufImage *image, CufError *error)
{
  GstMapInfo map;

  if (!gst_cuf_cuda_memory_complete (self->memory, CUF_DOWNLOAD, error) ||
      !gst_memory_map (self->memory, &map, terms->access))
    return cuf_bad_frame (error, "its memory cannot be mapped");
  place (terms, map.data, image);
  if (terms->access == GST_MAP_READ)
    self->host_map = map;
  else
    gst_memory_unmap (self->memory, &map);
  return TRUE;
}

static gboolean
lend_twin (GstCufLoan *self, const GstCufLoanTerms *terms, const CufStream *named, CufImage *image,
    CufError *error)
{
  const CufStream *waiter = terms->stream > STREAM_HOST_WAITS
      ? named
      : gst_cuf_block_kind_stream (gst_cuf_twin_kind (self->memory), error);

  if (!waiter ||
      !gst_cuf_twin_begin (
          self->memory, &(GstCufWork){ waiter, terms->access, terms->element }, image, error))
    return FALSE;
  image->planes[0] += self->memory->offset;
  return terms->stream != STREAM_HOST_WAITS || cuf_stream_drain (waiter, error);
}

static gboolean
lend_cuda_memory (GstCufLoan *self, const GstCufLoanTerms *terms, const CufStream *named,
    CufImage *image, CufError *error)
{
  GstMapInfo map;

  self->device = g_object_ref (terms->device);
  self->own_stream.gpu = self->gpu;
  if (!gst_cuf_cuda_memory_map (self->memory, terms->access, &map, &self->own_stream.handle, error))
    return FALSE;
  place (terms, map.data, image);
  gst_memory_unmap (self->memory, &map);
  if (!self->own_stream.handle || terms->stream == STREAM_UNORDERED)
    return TRUE;
  return terms->stream == STREAM_HOST_WAITS ? cuf_stream_drain (&self->own_stream, error)
                                            : cuf_stream_follow (named, &self->own_stream, error);
}

static gboolean
lend_on_gpu (GstCufLoan *self, const GstCufLoanTerms *terms, CufImage *image, CufError *error)
{
  const CufStream named = { self->gpu, (gpointer) (gintptr) terms->stream, .is_foreign = true };

  if (self->memory->size == 0)
    return TRUE;
  if (!(gst_cuf_twin_kind (self->memory) ? lend_twin : lend_cuda_memory) (
          self, terms, &named, image, error))
    return FALSE;

  /* The deleter can run on any thread. The legacy stream follows the own stream of each. */
  if (terms->stream > STREAM_PER_THREAD) {
    self->borrower = named;
    self->borrower_may_die = !terms->stream_owner;
    g_set_object (&self->borrower_owner, terms->stream_owner);
  } else if (terms->stream != STREAM_UNORDERED || terms->access != GST_MAP_READ) {
    self->borrower = (CufStream){ self->gpu, GINT_TO_POINTER (STREAM_LEGACY) };
  }
  return TRUE;
}

static CufGpu *
find_gpu (const GstCufLoanTerms *terms)
{
  const GstCufBlockKind *kind = gst_cuf_twin_kind (terms->memory);

  if (terms->is_on_host)
    return NULL;
  return kind ? kind->gpu : terms->device ? terms->device->gpu : NULL;
}

GstCufLoan *
gst_cuf_loan_new (const GstCufLoanTerms *terms, CufImage *image, CufError *error)
{
  const gboolean locks = terms->access == GST_MAP_READ;

  /* The lock makes anyone who would write to the buffer copy it first. */
  if (!(terms->stream >= STREAM_UNORDERED ||
          cuf_invalid (error, "%" G_GINT64_FORMAT " is no stream", terms->stream)) ||
      !(!locks || gst_memory_lock (terms->memory, GST_LOCK_FLAG_EXCLUSIVE) ||
          cuf_bad_frame (error, "it is mapped for writing")))
    return NULL;

  GstCufLoan *self = g_new0 (GstCufLoan, 1);
  g_atomic_ref_count_init (&self->users);
  self->memory = gst_memory_ref (terms->memory);
  self->is_locked = locks;
  self->gpu = find_gpu (terms);
  if ((self->gpu ? lend_on_gpu : lend_on_host) (self, terms, image, error))
    return self;
  let_go (self);
  return NULL;
}

void
gst_cuf_loan_cancel (GstCufLoan *self)
{
  let_go (self);
}

static void
delete_old (CufDlManaged *managed)
{
  let_go (managed->manager);
}

static void
delete_versioned (CufDlVersioned *managed)
{
  let_go (managed->manager);
}

guint64
gst_cuf_loan_export (GstCufLoan *self, CufDlTensor view, gboolean versioned, guint64 flags)
{
  view.device_type = self->gpu ? CUF_DL_CUDA : CUF_DL_CPU;
  view.device_id = self->gpu ? cuf_gpu_device_id (self->gpu) : 0;
  view.shape = memcpy (self->shape, view.shape, view.ndim * sizeof *view.shape);
  view.strides = memcpy (self->strides, view.strides, view.ndim * sizeof *view.strides);
  if (versioned)
    self->managed.versioned = (CufDlVersioned){ 1, 0, self, delete_versioned, flags, view };
  else
    self->managed.old = (CufDlManaged){ view, self, delete_old };
  return (guintptr) &self->managed;
}

GstCufLoan *
gst_cuf_loan_keep (GstCufLoan *self)
{
  g_atomic_ref_count_inc (&self->users);
  return self;
}

gboolean
gst_cuf_loan_settle (GstCufLoan *self, CufError *error)
{
  /* Once the array is gone, its stream can queue nothing more that needs a mark. */
  const gboolean is_last = g_atomic_ref_count_compare (&self->users, 1),
                 marked = mark_end (self, GST_MAP_WRITE, error);

  if (marked && is_last)
    self->borrower = (CufStream){ 0 };
  let_go (self);
  return marked;
}
