/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The signal export-dlpack, with a consumer that works as frameworks do: on a stream of its own,
 * and letting go of a tensor while its work is still queued. */
#include "common/dlpack.h"
#include "tests/check/driver.h"
#include "tests/check/rig.h"
#include "tests/support/device.h"

#define SLOT "width=64 height=64 "

enum {
  SLOT_BYTES = 64 * 64 * 3 * 4,
  ROUNDS = 12
};

static gpointer
export_dlpack (Rig *rig, GstBuffer *tensor, gint64 stream, gboolean versioned)
{
  guint64 address = 0;

  g_signal_emit_by_name (rig->tensor, "export-dlpack", tensor, stream, versioned, &address);
  return (gpointer) (guintptr) address;
}

static CufDlManaged *
export_full (Rig *rig, GstBuffer *tensor, gpointer stream, GObject *owner, gboolean copy)
{
  guint64 address = 0;

  g_signal_emit_by_name (rig->tensor, "export-dlpack-full", tensor, (gint64) (gintptr) stream,
      owner, FALSE, copy, &address);
  return (gpointer) (guintptr) address;
}

static Rig *
rig_with_camera (const gchar *properties)
{
  Rig *rig = rig_new (properties, NULL, FALSE);

  rig_add_camera (rig, 0, SMALL);
  return rig;
}

static GstBuffer *
next_tensor (Rig *rig, guint number)
{
  rig_push_noise (rig, 0, number);
  return rig_pull (rig, &rig->tensors);
}

/* The CPU backend's stream is a zeroed one. */
static CufStream
open_stream (void)
{
  CufStream stream = { 0 };
  CufError error = { 0 };

  require (!on_cuda () || device_open (&stream, &error), &error);
  return stream;
}

static void
close_stream (CufStream *stream)
{
  if (stream->gpu)
    device_close (stream);
}

static GstBuffer *
read_back (const CufStream *stream, guint8 *data, gsize size)
{
  guint8 *host = stream->gpu ? g_malloc (size) : g_memdup2 (data, size);
  CufError error = { 0 };

  require (!stream->gpu ||
          (cuf_stream_transfer (stream, CUF_DOWNLOAD,
               &(CufTransfer){ host, data, .row_bytes = size, .rows = 1 }, &error) &&
              cuf_stream_drain (stream, &error)),
      &error);
  return gst_buffer_new_wrapped (host, size);
}

static GstBuffer *
expected_tensor (guint number)
{
  g_autoptr (Rig) rig = rig_with_camera (SLOT "backend=cpu");

  return next_tensor (rig, number);
}

static void
assert_describes (const CufDlTensor *tensor, const int64_t shape[4], guint code, guint bits)
{
  const int64_t strides[] = { shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1 };

  fail_unless_equals_int (tensor->device_type, on_cuda () ? 2 : 1);
  fail_unless (tensor->device_id == 0 && tensor->ndim == 4 && tensor->byte_offset == 0);
  fail_unless (tensor->type_code == code && tensor->type_bits == bits && tensor->type_lanes == 1);
  fail_unless (memcmp (tensor->shape, shape, sizeof strides) == 0);
  fail_unless (memcmp (tensor->strides, strides, sizeof strides) == 0);
}

GST_START_TEST (both_kinds_describe_the_same_memory)
{
  static const struct {
    const gchar *properties;
    int64_t shape[4];
    guint code, bits;
  } cases[] = {
    { "width=8 height=6", { 1, 3, 6, 8 }, 2, 32 },
    { "width=8 height=6 type=float16 batch-size=3", { 3, 3, 6, 8 }, 2, 16 },
    { "width=7 height=5 type=uint8 layout=nhwc", { 1, 5, 7, 3 }, 1, 8 },
    { "width=8 height=6 source=regions", { 0, 3, 6, 8 }, 2, 32 },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = rig_with_camera (c->properties);
    g_autoptr (GstBuffer) tensor = next_tensor (rig, 0);
    CufDlManaged *old = export_dlpack (rig, tensor, 1, FALSE);
    CufDlVersioned *versioned = export_dlpack (rig, tensor, 2, TRUE);

    assert_describes (&old->tensor, c->shape, c->code, c->bits);
    assert_describes (&versioned->tensor, c->shape, c->code, c->bits);
    fail_unless (versioned->major == 1 && versioned->flags == 0);
    fail_unless (old->tensor.data == versioned->tensor.data);
    old->deleter (old);
    versioned->deleter (versioned);
  }
}
GST_END_TEST

GST_START_TEST (a_tensor_is_ready_for_its_stream_or_for_any)
{
  CufStream stream = open_stream ();
  const gint64 streams[] = { (gintptr) stream.handle, 0 };

  FOR_EACH (named, streams)
  {
    g_autoptr (Rig) rig = rig_with_camera (SLOT);
    g_autoptr (GstBuffer) tensor = next_tensor (rig, 1);
    CufDlManaged *managed = export_dlpack (rig, tensor, *named, FALSE);

    assert_same (read_back (&stream, managed->tensor.data, SLOT_BYTES), expected_tensor (1));
    managed->deleter (managed);
  }
  close_stream (&stream);
}
GST_END_TEST

GST_START_TEST (a_tensor_outlives_its_buffer_and_the_pipeline)
{
  Rig *rig = rig_with_camera (SLOT);
  GstBuffer *tensor = next_tensor (rig, 0);
  CufDlManaged *managed = export_dlpack (rig, tensor, 0, FALSE);

  gst_buffer_memset (tensor = gst_buffer_make_writable (tensor), 0, 0, SLOT_BYTES);
  gst_buffer_unref (tensor);
  for (guint number = 1; number < ROUNDS; number++)
    gst_buffer_unref (next_tensor (rig, number));
  rig_free (rig);

  CufStream stream = open_stream ();
  assert_same (read_back (&stream, managed->tensor.data, SLOT_BYTES), expected_tensor (0));
  managed->deleter (managed);
  close_stream (&stream);
}
GST_END_TEST

/* Keeps a real GPU's stream busy for far longer than the next tensor takes. The lazy simulated
 * driver is as slow as can be in any case. */
static void
dawdle (const CufStream *stream, guint8 *scratch, gsize size)
{
  CufError error = { 0 };

  for (guint i = 0; i < 200; i++)
    require (cuf_stream_zero (stream, scratch, size, &error), &error);
}

GST_START_TEST (a_slow_consumer_never_sees_a_tensor_overwritten)
{
  if (!can_run (on_cuda (), "a stream"))
    return;

  const gsize scratch_size = g_getenv ("CUDA_SIM_MODE") ? 1 : 256 << 20;
  CufStream stream = open_stream ();
  Rig *rig = rig_with_camera (SLOT);
  g_autoptr (GHashTable) addresses = g_hash_table_new (NULL, NULL);
  guint8 *results = NULL, *scratch = NULL;
  CufError error = { 0 };

  require (cuf_gpu_alloc (stream.gpu, ROUNDS * SLOT_BYTES, &results, &error) &&
          cuf_gpu_alloc (stream.gpu, scratch_size, &scratch, &error),
      &error);
  for (guint number = 0; number < ROUNDS; number++) {
    g_autoptr (GstBuffer) tensor = next_tensor (rig, number);
    CufDlManaged *managed = export_dlpack (rig, tensor, (gintptr) stream.handle, FALSE);

    dawdle (&stream, scratch, scratch_size);
    require (cuf_stream_copy (
                 &stream, results + number * SLOT_BYTES, managed->tensor.data, SLOT_BYTES, &error),
        &error);
    g_hash_table_add (addresses, managed->tensor.data);
    managed->deleter (managed);
  }

  /* A reader of the last tensor makes the simulated driver write it before the consumer has run. */
  assert_same (next_tensor (rig, ROUNDS), expected_tensor (ROUNDS));
  fail_unless_equals_int (g_hash_table_size (addresses), 1);
  for (guint number = 0; number < ROUNDS; number++)
    assert_same (
        read_back (&stream, results + number * SLOT_BYTES, SLOT_BYTES), expected_tensor (number));
  rig_free (rig);
  cuf_gpu_release (stream.gpu, results);
  cuf_gpu_release (stream.gpu, scratch);
  close_stream (&stream);
}
GST_END_TEST

GST_START_TEST (a_batch_takes_one_launch_and_no_allocation_wait_or_download)
{
  if (!can_run (g_strcmp0 (g_getenv ("CUDA_SIM_MODE"), "lazy") == 0, "the lazy simulated driver"))
    return;

  CufStream stream = open_stream ();
  Rig *rig = rig_new ("width=8 height=8 source=regions", NULL, FALSE);
  GstBuffer *frames[2];
  SimCounts before = { 0 };

  for (guint i = 0; i < 2; i++) {
    rig_add_camera (rig, i, i ? SMALL : RAW "format=RGBA,width=30,height=20");
    frames[i] = frame_offered_to (rig->cameras[i]);
  }
  for (gint number = 0; number < 12; number++) {
    if (number == 6)
      before = counts ();
    for (guint i = 0; i < 2; i++) {
      GstBuffer *frame = gst_buffer_copy (frames[i]);

      for (gint region = 0; region <= number % 6; region++)
        add_region (frame, "thing", region, number, region, 5, 5);
      rig_push (rig, i, number, frame);
    }

    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    CufDlManaged *managed = export_dlpack (rig, tensor, (gintptr) stream.handle, FALSE);
    managed->deleter (managed);
    if (number == 5)
      cuf_stream_drain (&stream, NULL);
  }

  const SimCounts after = counts ();
  fail_unless_equals_int (after.queued_kernels - before.queued_kernels, 6);
  fail_unless_equals_int (after.allocations, before.allocations);
  fail_unless_equals_int (after.host_waits, before.host_waits);
  fail_unless_equals_int (after.downloads, before.downloads);
  gst_buffer_unref (frames[0]);
  gst_buffer_unref (frames[1]);
  rig_free (rig);
  close_stream (&stream);
}
GST_END_TEST

GST_START_TEST (what_is_no_tensor_is_refused_with_the_cause)
{
  g_autoptr (Rig) rig = rig_with_camera (SLOT);
  g_autoptr (GstBuffer) frame = noise_frame (SMALL, 1);
  g_autoptr (GstBuffer) tensor = next_tensor (rig, 0);

  fail_if (export_dlpack (rig, NULL, 0, FALSE));
  rig_expect (rig, GST_MESSAGE_WARNING, "no buffer");
  fail_if (export_dlpack (rig, frame, 0, FALSE));
  rig_expect (rig, GST_MESSAGE_WARNING, "has no CudaTensorMeta");
  fail_if (export_dlpack (rig, tensor, -2, FALSE));
  rig_expect (rig, GST_MESSAGE_WARNING, "-2 is no stream");
}
GST_END_TEST

GST_START_TEST (a_stream_without_an_owner_may_die_before_its_tensor)
{
  if (!can_run (on_cuda (), "a stream"))
    return;

  CufStream stream = open_stream (), brief = { 0 };
  g_autoptr (Rig) rig = rig_with_camera (SLOT);
  GstBuffer *tensor = next_tensor (rig, 0);
  guint8 *result = NULL;
  CufError error = { 0 };

  require (cuf_gpu_alloc (stream.gpu, SLOT_BYTES, &result, &error) &&
          cuf_stream_open (&brief, stream.gpu, CUF_STREAM_URGENT, &error),
      &error);
  CufDlManaged *managed = export_full (rig, tensor, brief.handle, NULL, FALSE);
  gst_buffer_unref (tensor);
  require (cuf_stream_copy (&brief, result, managed->tensor.data, SLOT_BYTES, &error) &&
          CUF_GPU_CALL (stream.gpu, &error, cuStreamDestroy, brief.handle),
      &error);
  managed->deleter (managed);

  assert_same (next_tensor (rig, 1), expected_tensor (1));
  assert_same (read_back (&stream, result, SLOT_BYTES), expected_tensor (0));
  cuf_gpu_release (stream.gpu, result);
  close_stream (&stream);
}
GST_END_TEST

GST_START_TEST (a_copy_is_apart_and_holds_its_streams_owner)
{
  CufStream stream = open_stream ();
  Rig *rig = rig_with_camera (SLOT);
  g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);
  GstBuffer *tensor = next_tensor (rig, 0);
  CufDlManaged *shared = export_full (rig, tensor, stream.handle, owner, FALSE),
               *copy = export_full (rig, tensor, stream.handle, owner, TRUE);

  fail_if (copy->tensor.data == shared->tensor.data);
  fail_unless_equals_int (copy->tensor.device_type, shared->tensor.device_type);
  shared->deleter (shared);
  gst_buffer_unref (tensor);
  assert_same (next_tensor (rig, 1), expected_tensor (1));
  rig_free (rig);

  assert_same (read_back (&stream, copy->tensor.data, SLOT_BYTES), expected_tensor (0));
  fail_unless_equals_int (owner->ref_count, on_cuda () ? 2 : 1);
  copy->deleter (copy);
  fail_unless_equals_int (owner->ref_count, 1);
  close_stream (&stream);
}
GST_END_TEST

GST_START_TEST (tensors_come_while_another_thread_captures_a_graph)
{
  if (!can_run (g_getenv ("CUDA_SIM_MODE") != NULL, "the simulated driver"))
    return;

  set_faults ((SimFaults){ .capturing = TRUE });
  Rig *rig = rig_with_camera (SLOT);
  for (guint number = 0; number < 3; number++)
    assert_same (next_tensor (rig, number), expected_tensor (number));
  rig_free (rig);
  set_faults ((SimFaults){ 0 });
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, both_kinds_describe_the_same_memory);
  tcase_add_test (tests, a_tensor_is_ready_for_its_stream_or_for_any);
  tcase_add_test (tests, a_tensor_outlives_its_buffer_and_the_pipeline);
  tcase_add_test (tests, a_slow_consumer_never_sees_a_tensor_overwritten);
  tcase_add_test (tests, a_batch_takes_one_launch_and_no_allocation_wait_or_download);
  tcase_add_test (tests, what_is_no_tensor_is_refused_with_the_cause);
  tcase_add_test (tests, a_stream_without_an_owner_may_die_before_its_tensor);
  tcase_add_test (tests, a_copy_is_apart_and_holds_its_streams_owner);
  tcase_add_test (tests, tensors_come_while_another_thread_captures_a_graph);
}
