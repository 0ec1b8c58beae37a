/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacustom's callbacks, with borrowers that work as frameworks do: on a stream of their own, and
 * letting go of a view while their work is still queued. */
#include "common/dlpack.h"
#include "tests/check/driver.h"
#include "tests/check/support.h"

#define SIZE "width=70,height=48,framerate=25/1"
#define NV12 RAW "format=NV12," SIZE
#define RGB RAW "format=RGB," SIZE

enum {
  ROUNDS = 8
};

/* The CPU backend's stream is a zeroed one. */
typedef struct {
  CufStream stream;
  GObject *owner;
  guint calls, fails_at;
  gboolean keeps_views;
  GPtrArray *kept; /* of CufDlManaged */
} Borrower;

static void
delete_view (gpointer data)
{
  ((CufDlManaged *) data)->deleter (data);
}

static Borrower
borrower_new (void)
{
  Borrower self = { .owner = g_object_new (G_TYPE_OBJECT, NULL),
    .kept = g_ptr_array_new_with_free_func (delete_view) };
  CufError error = { 0 };

  require (!on_cuda () || device_open (&self.stream, &error), &error);
  return self;
}

static void
borrower_clear (Borrower *self)
{
  g_ptr_array_unref (self->kept);
  g_object_unref (self->owner);
  if (self->stream.gpu)
    device_close (&self->stream);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Borrower, borrower_clear)

static CufDlManaged *
view_of (const Borrower *self, GObject *frame, gint plane)
{
  guint64 address = 0;

  g_signal_emit_by_name (frame, "export-dlpack", plane, (gint64) (gintptr) self->stream.handle,
      self->owner, 0, &address);
  return (gpointer) (guintptr) address;
}

static void
copy_rows (const CufStream *stream, guint8 *to, gint64 to_pitch, const guint8 *from,
    gint64 from_pitch, gint64 bytes, gint64 rows)
{
  CufError error = { 0 };

  for (gint64 y = 0; y < rows; y++)
    require (
        cuf_stream_copy (stream, to + y * to_pitch, from + y * from_pitch, bytes, &error), &error);
}

/* Writes the input upside down. */
static gboolean
flip_views (GstElement *element, GObject *input, GObject *output, Borrower *self)
{
  gint n_planes;

  g_object_get (input, "n-planes", &n_planes, NULL);
  for (gint plane = 0; plane < n_planes; plane++) {
    CufDlManaged *views[] = { view_of (self, input, plane), view_of (self, output, plane) };
    const CufDlTensor *in = &views[0]->tensor, *out = &views[1]->tensor;
    const gint bytes = in->type_bits / 8;

    copy_rows (&self->stream, out->data, out->strides[0] * bytes,
        (guint8 *) in->data + (in->shape[0] - 1) * in->strides[0] * bytes, -in->strides[0] * bytes,
        in->shape[1] * in->shape[2] * bytes, in->shape[0]);
    FOR_EACH (view, views)
    {
      if (self->keeps_views)
        g_ptr_array_add (self->kept, *view);
      else
        delete_view (*view);
    }
  }
  return ++self->calls != self->fails_at;
}

static gboolean
flip_pointers (
    GstElement *element, GstVideoFrame *in, GstVideoFrame *out, gpointer stream, Borrower *self)
{
  fail_unless_equals_int (stream != NULL, on_cuda ());
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES (in); plane++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];

    gst_video_format_info_component (in->info.finfo, plane, components);

    const gint rows = GST_VIDEO_FRAME_COMP_HEIGHT (in, *components), pitch = in->info.stride[plane];
    copy_rows (&(CufStream){ self->stream.gpu, stream }, out->data[plane], out->info.stride[plane],
        (guint8 *) in->data[plane] + (rows - 1) * pitch, -pitch,
        GST_VIDEO_FRAME_COMP_WIDTH (in, *components) *
            GST_VIDEO_FRAME_COMP_PSTRIDE (in, *components),
        rows);
  }
  return ++self->calls != self->fails_at;
}

static const struct {
  const gchar *signal;
  GCallback flip;
} ways[] = { { "process", G_CALLBACK (flip_pointers) },
  { "process-dlpack", G_CALLBACK (flip_views) } };

static GstElement *
custom_of (GstHarness *harness)
{
  return child (harness->element, "custom");
}

static GstBuffer *
flipped (const gchar *description, const gchar *caps, guint seed)
{
  return process_on_cpu (description, caps, noise_frame (caps, seed));
}

GST_START_TEST (callbacks_get_the_planes_of_any_format)
{
  static const gchar *const formats[] = { "NV12", "I420", "P010_10LE", "A420", "RGB", "BGRx", "GBR",
    "GRAY8", "GRAY16_BE", "YUY2", "Y210", "RGBA64_LE" };
  g_auto (Borrower) borrower = borrower_new ();

  FOR_EACH (way, ways)
  {
    FOR_EACH (format, formats)
    {
      g_autofree gchar *caps = g_strdup_printf (RAW "format=%s," SIZE, *format);
      g_autoptr (GstHarness) harness = harness_new ("cudacustom name=custom", caps, NULL);

      g_signal_connect (custom_of (harness), way->signal, way->flip, &borrower);
      assert_same (process (harness, noise_frame (caps, 1)),
          flipped ("cudamirror video-direction=vert", caps, 1));
      assert_no_message (harness);
    }
  }
}
GST_END_TEST

/* The lazy simulated driver shows a reader that comes too early, and the eager one a writer. */
GST_START_TEST (a_frame_is_lent_in_order_with_its_other_users)
{
  static const gchar *const memories[] = { "video/x-raw", "video/x-raw(memory:CUDAMemory)" };
  g_auto (Borrower) borrower = borrower_new ();

  for (guint i = 0; i < G_N_ELEMENTS (ways) * (on_cuda () ? 2 : 1); i++) {
    g_autofree gchar *description =
        g_strdup_printf ("cudamirror ! %s ! cudacustom name=custom ! %s ! cudamirror",
            memories[i / 2], memories[i / 2]);
    g_autoptr (GstHarness) harness = harness_new (description, NV12, NULL);
    GstBuffer *outputs[ROUNDS];

    g_signal_connect (custom_of (harness), ways[i % 2].signal, ways[i % 2].flip, &borrower);
    for (guint round = 0; round < ROUNDS; round++)
      outputs[round] = process (harness, noise_frame (NV12, round));
    for (guint round = ROUNDS; round-- > 0;)
      assert_same (outputs[round], flipped ("cudamirror video-direction=vert", NV12, round));
  }
}
GST_END_TEST

GST_START_TEST (lending_waits_for_nothing_and_downloads_nothing)
{
  if (!can_run (g_strcmp0 (g_getenv ("CUDA_SIM_MODE"), "lazy") == 0, "the lazy simulated driver"))
    return;

  g_auto (Borrower) borrower = borrower_new ();
  FOR_EACH (way, ways)
  {
    g_autoptr (GstHarness) harness =
        harness_new ("cudamirror ! cudacustom name=custom", NV12, NULL);
    g_autoptr (GstBuffer) frame = process_once ("cudamirror", NV12, noise_frame (NV12, 1));
    SimCounts before = { 0 };

    g_signal_connect (custom_of (harness), way->signal, way->flip, &borrower);
    for (guint round = 0; round < ROUNDS; round++) {
      before = round == ROUNDS / 2 ? counts () : before;
      gst_buffer_unref (process (harness, gst_buffer_ref (frame)));
    }
    fail_unless_equals_int (counts ().host_waits, before.host_waits);
    fail_unless_equals_int (counts ().downloads, before.downloads);
    fail_unless_equals_int (counts ().allocations, before.allocations);
  }
}
GST_END_TEST

static GstBuffer *
read_view (const Borrower *borrower, const CufDlTensor *view)
{
  const GstVideoInfo info = info_of (RGB);
  guint8 *host = g_malloc0 (info.size);
  const CufTransfer transfer = { host, view->data, info.stride[0], view->strides[0], 3 * info.width,
    info.height };
  CufError error = { 0 };

  if (borrower->stream.gpu)
    require (cuf_stream_transfer (&borrower->stream, CUF_DOWNLOAD, &transfer, &error) &&
            cuf_stream_drain (&borrower->stream, &error),
        &error);
  else
    copy_rows (&borrower->stream, host, info.stride[0], view->data, view->strides[0],
        3 * info.width, info.height);
  return gst_buffer_new_wrapped (host, info.size);
}

GST_START_TEST (a_frame_is_not_reused_while_a_view_lives)
{
  static const gchar *const descriptions[] = { "cudamirror ! cudacustom name=custom ! cudamirror",
    "cudamirror ! video/x-raw(memory:CUDAMemory) ! cudacustom name=custom ! "
    "video/x-raw(memory:CUDAMemory) ! cudamirror" };

  for (gint i = 0; i <= on_cuda (); i++) {
    g_auto (Borrower) borrower = borrower_new ();
    GstHarness *harness = harness_new (descriptions[i], RGB, NULL);

    borrower.keeps_views = TRUE;
    g_signal_connect (custom_of (harness), "process-dlpack", G_CALLBACK (flip_views), &borrower);
    for (guint round = 0; round < ROUNDS; round++)
      gst_buffer_unref (process (harness, noise_frame (RGB, round)));
    harness_free (harness);
    for (guint view = 0; view < 2 * ROUNDS; view++)
      assert_same (read_view (&borrower, borrower.kept->pdata[view]),
          flipped (view % 2 ? "cudamirror video-direction=180" : "cudamirror", RGB, view / 2));
  }
}
GST_END_TEST

static gboolean
blacken_first_row (GstElement *element, GObject *input, GObject *output, Borrower *self)
{
  CufDlManaged *view = view_of (self, output, 0);
  const gboolean zeroed =
      cuf_stream_zero (&self->stream, view->tensor.data, view->tensor.shape[1], NULL);

  delete_view (view);
  return zeroed && input == output;
}

GST_START_TEST (writing_in_place_leaves_the_frame_of_another_branch)
{
  g_auto (Borrower) borrower = borrower_new ();
  g_autoptr (GstHarness) harness = harness_new ("cudacustom name=custom in-place=true", NV12, NULL);
  GstBuffer *shared = process_once ("cudamirror", NV12, noise_frame (NV12, 1)),
            *expected = gst_buffer_make_writable (flipped ("cudamirror", NV12, 1));

  g_signal_connect (
      custom_of (harness), "process-dlpack", G_CALLBACK (blacken_first_row), &borrower);
  gst_buffer_memset (expected, 0, 0, info_of (NV12).width);
  assert_same (process (harness, gst_buffer_ref (shared)), expected);
  assert_same (shared, flipped ("cudamirror", NV12, 1));
}
GST_END_TEST

GST_START_TEST (a_failed_callback_lets_no_frame_out)
{
  for (guint i = 0; i < 2 * G_N_ELEMENTS (ways); i++) {
    g_auto (Borrower) borrower = borrower_new ();
    g_autoptr (GstHarness) harness = harness_new ("cudacustom name=custom", NV12, NULL);
    const gboolean is_first = i / 2 == 0;

    borrower.fails_at = is_first ? 1 : 2;
    g_signal_connect (custom_of (harness), ways[i % 2].signal, ways[i % 2].flip, &borrower);
    if (!is_first)
      gst_buffer_unref (process (harness, noise_frame (NV12, 1)));
    fail_unless_equals_int (
        gst_harness_push (harness, noise_frame (NV12, 2)), is_first ? GST_FLOW_ERROR : GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
    assert_one_message (
        harness, is_first ? GST_MESSAGE_ERROR : GST_MESSAGE_WARNING, "callback", "failed");
  }
}
GST_END_TEST

static gboolean
take_luma_alone (GstElement *element, GObject *input, GObject *output, Borrower *self)
{
  delete_view (view_of (self, output, 0));
  fail_if (view_of (self, output, -1) || view_of (self, output, 2));
  return TRUE;
}

GST_START_TEST (a_plane_that_nobody_took_lets_no_frame_out)
{
  g_auto (Borrower) borrower = borrower_new ();
  g_autoptr (GstHarness) harness = harness_new ("cudacustom name=custom", NV12, NULL);

  g_signal_connect (custom_of (harness), "process-dlpack", G_CALLBACK (take_luma_alone), &borrower);
  fail_unless_equals_int (gst_harness_push (harness, noise_frame (NV12, 1)), GST_FLOW_ERROR);
  assert_one_message (harness, GST_MESSAGE_ERROR, "output", "in-place");
}
GST_END_TEST

GST_START_TEST (a_callback_sees_only_the_crop)
{
  g_auto (Borrower) borrower = borrower_new ();

  FOR_EACH (way, ways)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudacustom name=custom", RGB, NULL);
    GstBuffer *frames[] = { noise_frame (RGB, 1), noise_frame (RGB, 1) };

    FOR_EACH (frame, frames)
    {
      GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (*frame);

      crop->x = 3;
      crop->y = 5;
      crop->width = crop->height = 20;
    }
    g_signal_connect (custom_of (harness), way->signal, way->flip, &borrower);
    assert_same (process (harness, frames[0]),
        process_on_cpu ("cudamirror video-direction=vert", RGB, frames[1]));
  }
}
GST_END_TEST

GST_START_TEST (without_code_a_frame_passes)
{
  g_autoptr (GstHarness) harness = harness_new ("cudacustom", NV12, NULL);
  g_autoptr (GstBuffer) input = noise_frame (NV12, 1),
                        output = process (harness, gst_buffer_ref (input));

  fail_unless (input == output);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, callbacks_get_the_planes_of_any_format);
  tcase_add_test (tests, a_frame_is_lent_in_order_with_its_other_users);
  tcase_add_test (tests, lending_waits_for_nothing_and_downloads_nothing);
  tcase_add_test (tests, a_frame_is_not_reused_while_a_view_lives);
  tcase_add_test (tests, writing_in_place_leaves_the_frame_of_another_branch);
  tcase_add_test (tests, a_failed_callback_lets_no_frame_out);
  tcase_add_test (tests, a_plane_that_nobody_took_lets_no_frame_out);
  tcase_add_test (tests, a_callback_sees_only_the_crop);
  tcase_add_test (tests, without_code_a_frame_passes);
}
