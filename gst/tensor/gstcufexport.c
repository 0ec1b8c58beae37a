/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/tensor/gstcufexport.h"

#include "gst/element/gstcufreport.h"
#include "gst/memory/gstcufloan.h"
#include "gst/memory/gstcuftwin.h"
#include "gst/tensor/gstcuflisting.h"
#include "gst/tensor/gstcuftensormeta.h"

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

/* `terms` lacks the memory. */
static guint64
lend (GstBuffer *buffer, GstCufLoanTerms terms, gboolean versioned, gboolean copy, CufError *error)
{
  g_autoptr (GstCufTensorContents) contents = NULL;
  int64_t shape[CUF_TENSOR_RANK], strides[CUF_TENSOR_RANK], stride = 1;
  CufImage image = { 0 };

  if (!(buffer || cuf_invalid (error, "no buffer was given")) ||
      !(contents = gst_cuf_tensor_meta_read (buffer, error)) ||
      !(gst_buffer_n_memory (buffer) == 1 || cuf_bad_frame (error, "it is not in one memory")))
    return 0;

  g_autoptr (GstMemory) memory = terms.memory = copy
      ? copy_memory (gst_buffer_peek_memory (buffer, 0), terms.element, error)
      : gst_buffer_get_memory (buffer, 0);
  GstCufLoan *loan = memory ? gst_cuf_loan_new (&terms, &image, error) : NULL;
  if (!loan)
    return 0;
  for (gint i = CUF_TENSOR_RANK; i-- > 0; stride *= shape[i]) {
    shape[i] = contents->shape.dims[i];
    strides[i] = stride;
  }
  return gst_cuf_loan_export (loan,
      (CufDlTensor){ image.planes[0], .ndim = CUF_TENSOR_RANK,
          contents->shape.type == CUF_UINT8 ? CUF_DL_UINT : CUF_DL_FLOAT,
          8 * cuf_number_bytes (contents->shape.type), 1, shape, strides },
      versioned, copy ? CUF_DL_IS_COPIED : 0);
}

/* The result is a number, which every binding can take. */
static guint64
export_dlpack_full (GstElement *element, GstBuffer *buffer, gint64 stream, GObject *stream_owner,
    gboolean versioned, gboolean copy)
{
  CufError error = { 0 };
  const guint64 address = lend (buffer,
      (GstCufLoanTerms){
          .access = GST_MAP_READ, .element = GST_OBJECT_NAME (element), stream, stream_owner },
      versioned, copy, &error);

  if (!address)
    gst_cuf_warn (element, error, "cannot export the tensor: %s", error.message);
  return address;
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
