/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A loan is one more reader of a twin. The borrower's stream waits for the writer, and the deleter
 * leaves a mark on that stream for the next writer to wait for. So the framework may let go of a
 * tensor while its kernels are still queued, as frameworks do. */
#include "gst/tensor/gstcufexport.h"

#include "common/dlpack.h"
#include "gst/element/gstcufreport.h"
#include "gst/memory/gstcuftwin.h"
#include "gst/tensor/gstcuflisting.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Any greater number is a CUstream. The last two are CUDA's own handles for those streams. */
enum {
  STREAM_UNORDERED = -1,
  STREAM_HOST_WAITS = 0,
  STREAM_LEGACY = 1,
  STREAM_PER_THREAD = 2,
};

enum {
  FLAG_IS_COPIED = 2
};

typedef struct {
  union {
    CufDlManaged old;
    CufDlVersioned versioned;
  } managed;
  int64_t shape[CUF_TENSOR_RANK], strides[CUF_TENSOR_RANK];
  GstMemory *memory;
  GstMapInfo host_map;
  CufStream reader; /* to be marked at the end, unless it is zeroed */
  gboolean reader_may_die;
  GObject *reader_owner;
} Loan;

/* What a borrower asks for. */
typedef struct {
  gint64 stream;
  GObject *stream_owner;
  gboolean versioned, copy;
} Request;

/* CUDA cannot tell whether a stream is dead, and crashes on one that is. */
static gboolean
mark_end (const Loan *loan, CufError *error)
{
  return loan->reader_may_die
      ? cuf_gpu_drain (loan->reader.gpu, error)
      : gst_cuf_twin_end (loan->memory, &(GstCufWork){ &loan->reader, GST_MAP_READ }, error);
}

static void
loan_free (Loan *loan)
{
  CufError error = { 0 };

  if (loan->reader.gpu && !mark_end (loan, &error)) {
    GST_WARNING ("could not mark the end of a tensor's use: %s", error.message);
    /* Which keeps it from being written again. */
    GST_MINI_OBJECT_FLAG_SET (loan->memory, GST_MEMORY_FLAG_READONLY);
  }
  if (loan->host_map.memory)
    gst_memory_unmap (loan->memory, &loan->host_map);
  gst_memory_unlock (loan->memory, GST_LOCK_FLAG_EXCLUSIVE);
  gst_memory_unref (loan->memory);
  g_clear_object (&loan->reader_owner);
  g_free (loan);
}

static void
delete_old (CufDlManaged *managed)
{
  loan_free (managed->manager);
}

static void
delete_versioned (CufDlVersioned *managed)
{
  loan_free (managed->manager);
}

static gboolean
lend_on_host (Loan *loan, CufDlTensor *tensor, CufError *error)
{
  if (!gst_memory_map (loan->memory, &loan->host_map, GST_MAP_READ))
    return cuf_bad_frame (error, "its memory cannot be mapped");
  tensor->device_type = CUF_DL_CPU;
  tensor->data = loan->host_map.data;
  return TRUE;
}

static gboolean
lend_on_gpu (
    Loan *loan, const Request *request, const gchar *element, CufDlTensor *tensor, CufError *error)
{
  const gint64 stream = request->stream;
  GstCufBlockKind *kind = gst_cuf_twin_kind (loan->memory);
  const CufStream named = { kind->gpu, (gpointer) (gintptr) stream, .is_foreign = true };
  CufImage image = { 0 };

  tensor->device_type = CUF_DL_CUDA;
  tensor->device_id = cuf_gpu_device_id (kind->gpu);
  if (loan->memory->size == 0)
    return TRUE;

  const CufStream *waiter =
      stream > STREAM_HOST_WAITS ? &named : gst_cuf_block_kind_stream (kind, error);
  if (!waiter ||
      !gst_cuf_twin_begin (
          loan->memory, &(GstCufWork){ waiter, GST_MAP_READ, element }, &image, error) ||
      (stream == STREAM_HOST_WAITS && !cuf_stream_drain (waiter, error)))
    return FALSE;
  tensor->data = image.planes[0] + loan->memory->offset;

  /* The deleter can run on any thread. The legacy stream follows the own stream of each. */
  if (stream > STREAM_PER_THREAD) {
    loan->reader = named;
    loan->reader_may_die = !request->stream_owner;
    g_set_object (&loan->reader_owner, request->stream_owner);
  } else if (stream != STREAM_UNORDERED) {
    loan->reader = (CufStream){ kind->gpu, GINT_TO_POINTER (STREAM_LEGACY) };
  }
  return TRUE;
}

static void
describe (Loan *loan, const CufTensorShape *shape, CufDlTensor *tensor)
{
  int64_t stride = 1;

  for (gint i = CUF_TENSOR_RANK; i-- > 0; stride *= shape->dims[i]) {
    loan->shape[i] = shape->dims[i];
    loan->strides[i] = stride;
  }
  *tensor = (CufDlTensor){ .ndim = CUF_TENSOR_RANK,
    .type_code = shape->type == CUF_UINT8 ? CUF_DL_UINT : CUF_DL_FLOAT,
    .type_bits = 8 * cuf_number_bytes (shape->type),
    .type_lanes = 1,
    .shape = loan->shape,
    .strides = loan->strides };
}

static GstMemory *
copy_memory (GstMemory *memory, const gchar *element, CufError *error)
{
  GstCufBlockKind *kind = gst_cuf_twin_kind (memory);

  if (!kind)
    return gst_memory_copy (memory, 0, -1);

  const CufStream *stream = gst_cuf_block_kind_stream (kind, error);
  const GstCufWork reading = { stream, GST_MAP_READ, element }, writing = { stream, GST_MAP_WRITE };
  g_autoptr (GstMemory) copy = gst_allocator_alloc (memory->allocator, kind->host_size, NULL);
  CufImage from = { 0 }, to = { 0 };

  gst_memory_resize (copy, 0, memory->size);
  if (memory->size > 0 &&
      !(stream && gst_cuf_twin_begin (memory, &reading, &from, error) &&
          gst_cuf_twin_begin (copy, &writing, &to, error) &&
          cuf_stream_copy (
              stream, to.planes[0], from.planes[0] + memory->offset, memory->size, error) &&
          gst_cuf_twin_end (memory, &reading, error) && gst_cuf_twin_end (copy, &writing, error))) {
    if (stream)
      cuf_stream_drain (stream, NULL);
    return NULL;
  }
  return g_steal_pointer (&copy);
}

static Loan *
lend (GstElement *element, GstBuffer *buffer, const Request *request, CufError *error)
{
  const gint64 stream = request->stream;
  g_autoptr (GstCufTensorContents) contents = NULL;
  CufDlTensor tensor;

  if (!(buffer || cuf_invalid (error, "no buffer was given")) ||
      !(stream >= STREAM_UNORDERED ||
          cuf_invalid (error, "%" G_GINT64_FORMAT " is no stream", stream)) ||
      !(contents = gst_cuf_tensor_meta_read (buffer, error)) ||
      !(gst_buffer_n_memory (buffer) == 1 || cuf_bad_frame (error, "it is not in one memory")))
    return NULL;

  g_autoptr (GstMemory) memory = request->copy
      ? copy_memory (gst_buffer_peek_memory (buffer, 0), GST_OBJECT_NAME (element), error)
      : gst_buffer_get_memory (buffer, 0);
  /* The lock makes anyone who would write to the buffer copy it first. */
  if (!memory ||
      !(gst_memory_lock (memory, GST_LOCK_FLAG_EXCLUSIVE) ||
          cuf_bad_frame (error, "it is mapped for writing")))
    return NULL;

  Loan *loan = g_new0 (Loan, 1);
  loan->memory = g_steal_pointer (&memory);
  describe (loan, &contents->shape, &tensor);
  if (!(gst_cuf_twin_kind (loan->memory)
              ? lend_on_gpu (loan, request, GST_OBJECT_NAME (element), &tensor, error)
              : lend_on_host (loan, &tensor, error))) {
    loan_free (loan);
    return NULL;
  }
  if (request->versioned)
    loan->managed.versioned = (CufDlVersioned){ 1, 0, loan, delete_versioned,
      request->copy ? FLAG_IS_COPIED : 0, tensor };
  else
    loan->managed.old = (CufDlManaged){ tensor, loan, delete_old };
  return loan;
}

/* The result is a number, which every binding can take. */
static guint64
export_dlpack_full (GstElement *element, GstBuffer *buffer, gint64 stream, GObject *stream_owner,
    gboolean versioned, gboolean copy)
{
  CufError error = { 0 };
  Loan *loan = lend (element, buffer, &(Request){ stream, stream_owner, versioned, copy }, &error);

  if (!loan)
    gst_cuf_warn (element, error, "cannot export the tensor: %s", error.message);
  return loan ? (guintptr) &loan->managed : 0;
}

/* The caller of this one keeps the stream alive. */
static guint64
export_dlpack (GstElement *element, GstBuffer *buffer, gint64 stream, gboolean versioned)
{
  g_autoptr (GObject) caller = g_object_new (G_TYPE_OBJECT, NULL);

  return export_dlpack_full (element, buffer, stream, caller, versioned, FALSE);
}

void
gst_cuf_export_install_signal (GstElementClass *klass)
{
  gst_cuf_listing_install_signals (klass);
  g_signal_new_class_handler ("export-dlpack", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (export_dlpack), NULL, NULL, NULL,
      G_TYPE_UINT64, 3, GST_TYPE_BUFFER | G_SIGNAL_TYPE_STATIC_SCOPE, G_TYPE_INT64, G_TYPE_BOOLEAN);
  g_signal_new_class_handler ("export-dlpack-full", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (export_dlpack_full), NULL, NULL, NULL,
      G_TYPE_UINT64, 5, GST_TYPE_BUFFER | G_SIGNAL_TYPE_STATIC_SCOPE, G_TYPE_INT64, G_TYPE_OBJECT,
      G_TYPE_BOOLEAN, G_TYPE_BOOLEAN);
}
