/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A loan is one more reader of a twin. The borrower's stream waits for the writer, and the deleter
 * leaves a mark on that stream for the next writer to wait for. So the framework may let go of a
 * tensor while its kernels are still queued, as frameworks do. */
#include "gst/core/gstcufexport.h"

#include "common/dlpack.h"
#include "gst/core/gstcufreport.h"
#include "gst/core/gstcuftensormeta.h"
#include "gst/memory/gstcuftwin.h"

/* Any greater number is a CUstream. The last two are CUDA's own handles for those streams. */
enum {
  STREAM_UNORDERED = -1,
  STREAM_HOST_WAITS = 0,
  STREAM_LEGACY = 1,
  STREAM_PER_THREAD = 2,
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
} Loan;

static void
loan_free (Loan *loan)
{
  CufError error = { 0 };

  if (loan->reader.gpu &&
      !gst_cuf_twin_end (loan->memory, &(GstCufWork){ &loan->reader, GST_MAP_READ }, &error)) {
    GST_WARNING ("could not mark the end of a tensor's use: %s", error.message);
    /* Which keeps it from being written again. */
    GST_MINI_OBJECT_FLAG_SET (loan->memory, GST_MEMORY_FLAG_READONLY);
  }
  if (loan->host_map.memory)
    gst_memory_unmap (loan->memory, &loan->host_map);
  gst_memory_unlock (loan->memory, GST_LOCK_FLAG_EXCLUSIVE);
  gst_memory_unref (loan->memory);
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
lend_on_gpu (Loan *loan, gint64 stream, const gchar *element, CufDlTensor *tensor, CufError *error)
{
  GstCufBlockKind *kind = gst_cuf_twin_kind (loan->memory);
  const CufStream named = { kind->gpu, (gpointer) (gintptr) stream };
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
  if (stream > STREAM_PER_THREAD)
    loan->reader = named;
  else if (stream != STREAM_UNORDERED)
    loan->reader = (CufStream){ kind->gpu, GINT_TO_POINTER (STREAM_LEGACY) };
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

static Loan *
lend (GstElement *element, GstBuffer *buffer, gint64 stream, gboolean versioned, CufError *error)
{
  CufTensorShape shape;
  CufDlTensor tensor;

  if (!(buffer || cuf_invalid (error, "no buffer was given")) ||
      !(stream >= STREAM_UNORDERED ||
          cuf_invalid (error, "%" G_GINT64_FORMAT " is no stream", stream)) ||
      !gst_cuf_tensor_meta_read_shape (buffer, &shape, error) ||
      !(gst_buffer_n_memory (buffer) == 1 || cuf_bad_frame (error, "it is not in one memory")))
    return NULL;

  /* The lock makes anyone who would write to the buffer copy it first. */
  Loan *loan = g_new0 (Loan, 1);
  loan->memory = gst_buffer_get_memory (buffer, 0);
  if (!gst_memory_lock (loan->memory, GST_LOCK_FLAG_EXCLUSIVE)) {
    cuf_error_set (error, CUF_ERROR_BAD_FRAME, "it is mapped for writing");
    gst_memory_unref (loan->memory);
    g_free (loan);
    return NULL;
  }

  describe (loan, &shape, &tensor);
  if (!(gst_cuf_twin_kind (loan->memory)
              ? lend_on_gpu (loan, stream, GST_OBJECT_NAME (element), &tensor, error)
              : lend_on_host (loan, &tensor, error))) {
    loan_free (loan);
    return NULL;
  }
  if (versioned)
    loan->managed.versioned = (CufDlVersioned){ 1, 0, loan, delete_versioned, 0, tensor };
  else
    loan->managed.old = (CufDlManaged){ tensor, loan, delete_old };
  return loan;
}

/* The result is a number, which every binding can take. */
static guint64
export_dlpack (GstElement *element, GstBuffer *buffer, gint64 stream, gboolean versioned)
{
  CufError error = { 0 };
  Loan *loan = lend (element, buffer, stream, versioned, &error);

  if (!loan)
    gst_cuf_warn (element, error, "cannot export the tensor: %s", error.message);
  return loan ? (guintptr) &loan->managed : 0;
}

void
gst_cuf_export_install_signal (GstElementClass *klass)
{
  g_signal_new_class_handler ("export-dlpack", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (export_dlpack), NULL, NULL, NULL,
      G_TYPE_UINT64, 3, GST_TYPE_BUFFER | G_SIGNAL_TYPE_STATIC_SCOPE, G_TYPE_INT64, G_TYPE_BOOLEAN);
}
