/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in their owner's memory, which the GPU fetches from there once it has come round again. */
#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/check/driver.h"
#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=640,height=360"

enum {
  WIDTH = 640,
  HEIGHT = 360,
  SIZE = WIDTH * HEIGHT * 3 / 2
};

static gint direct_uploads;

static void
read_log (GstDebugCategory *category, GstDebugLevel level, const gchar *file, const gchar *function,
    gint line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  if (strstr (gst_debug_message_get (message), "from where its source keeps it"))
    g_atomic_int_inc (&direct_uploads);
}

static void
assert_pinned (gsize bytes)
{
  if (is_simulated ())
    fail_unless_equals_uint64 (counts ().pinned_bytes, bytes);
}

static void
draw (GstBuffer *frame)
{
  static Random random;

  for (guint i = 0; i < gst_buffer_n_memory (frame); i++) {
    GstMemory *memory = gst_buffer_peek_memory (frame, i);
    GstMemory *root = memory->parent ? memory->parent : memory;
    GstMapInfo map;

    /* As a device does, which asks nobody's leave. */
    fail_unless (gst_memory_map (root, &map, GST_MAP_READ));
    for (gsize at = 0; at < memory->size; at++)
      map.data[memory->offset - root->offset + at] = (guint8) random_bits (&random);
    gst_memory_unmap (root, &map);
  }
}

/* Shows a new picture in the frame, and spoils it as soon as the element has let go. Returns
 * whether it went without a copy. */
static gboolean
show_as (GstHarness *harness, GstBuffer *frame, const gchar *caps)
{
  const gint before = direct_uploads;

  draw (frame);
  GstBuffer *wanted = process_on_cpu ("cudamirror", caps, gst_buffer_ref (frame));
  GstBuffer *got = process (harness, gst_buffer_ref (frame));
  ASSERT_BUFFER_REFCOUNT (frame, "frame", 1);
  draw (frame);
  assert_same (got, wanted);
  return direct_uploads > before;
}

static gboolean
show (GstHarness *harness, GstBuffer *frame)
{
  return show_as (harness, frame, CAPS);
}

static GstBuffer *
pinned_frame (GstHarness *harness)
{
  GstBuffer *frame = noise_frame (CAPS, 1);

  fail_if (show (harness, frame));
  fail_unless (show (harness, frame));
  return frame;
}

GST_START_TEST (a_ring_is_not_copied_from_its_second_round_on)
{
  /* Rows that are not aligned, one plane, three planes, and a spare row, which takes a copy. */
  static const gchar *const all_caps[] = { CAPS, RAW "format=RGB,width=333,height=277",
    RAW "format=I420,width=641,height=361",
    RAW "format=I420,width=640,height=362,interlace-mode=interleaved" };

  FOR_EACH (caps, all_caps)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", *caps, NULL);
    GstBuffer *ring[] = { noise_frame (*caps, 1), noise_frame (*caps, 2) };

    for (gint i = 0; i < 6; i++)
      fail_unless_equals_int (
          show_as (harness, ring[i % 2], *caps), i >= 2 && !strstr (*caps, "interleaved"));
    gst_buffer_unref (ring[0]);
    gst_buffer_unref (ring[1]);
    assert_pinned (0);
  }
}
GST_END_TEST

GST_START_TEST (planes_may_be_padded_apart_or_upside_down)
{
  for (gint sign = -1; sign <= 1; sign += 2) {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
    g_autoptr (GstBuffer) frame = gst_buffer_new_and_alloc (700 * HEIGHT);
    gsize offsets[GST_VIDEO_MAX_PLANES] = { sign > 0 ? 3 : 700 * (HEIGHT - 1), 700 * HEIGHT + 9 };
    gint strides[GST_VIDEO_MAX_PLANES] = { sign * 700, 661 };

    gst_buffer_append_memory (frame, gst_allocator_alloc (NULL, 661 * HEIGHT / 2, NULL));
    gst_buffer_add_video_meta_full (
        frame, 0, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT, 2, offsets, strides);
    for (gint i = 0; i < 3; i++)
      fail_unless_equals_int (show (harness, frame), i > 0 && sign > 0);
  }
}
GST_END_TEST

static void
free_unpinned (gpointer pixels)
{
  assert_pinned (0);
  munmap (pixels, SIZE);
}

/* The next mapping most likely has the same address, and other pages. */
GST_START_TEST (memory_is_unpinned_before_it_is_freed)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);

  for (gint life = 0; life < 3; life++) {
    gpointer pixels = mmap (NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_autoptr (GstBuffer) frame =
        gst_buffer_new_wrapped_full (0, pixels, SIZE, 0, SIZE, pixels, free_unpinned);

    fail_if (show (harness, frame));
    fail_unless (show (harness, frame));
  }
}
GST_END_TEST

GST_START_TEST (memory_that_is_mapped_afresh_is_copied)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstAllocator) allocator = gst_fd_allocator_new ();
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  g_autofree gchar *path = NULL;
  const gint file = g_file_open_tmp (NULL, &path, NULL);

  fail_unless (ftruncate (file, SIZE) == 0 && unlink (path) == 0);
  gst_buffer_append_memory (frame, gst_fd_allocator_alloc (allocator, file, SIZE, 0));
  for (gint i = 0; i < 3; i++) {
    draw_noise (frame, i);
    assert_same (process (harness, gst_buffer_ref (frame)),
        process_on_cpu ("cudamirror", CAPS, noise_frame (CAPS, i)));
    assert_pinned (0);
  }
}
GST_END_TEST

GST_START_TEST (parts_of_one_memory_share_its_pin)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) ring = gst_buffer_new_and_alloc (3 * SIZE);

  for (gsize i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) part =
        gst_buffer_copy_region (ring, GST_BUFFER_COPY_MEMORY, i % 3 * SIZE, SIZE);

    fail_unless_equals_int (show (harness, part), i > 0);
  }
  assert_pinned (gst_buffer_peek_memory (ring, 0)->maxsize);
}
GST_END_TEST

GST_START_TEST (a_second_memory_around_the_same_pixels_is_copied)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autofree guint8 *pixels = g_malloc (SIZE);

  g_autoptr (GstBuffer) one = gst_buffer_new_wrapped_full (0, pixels, SIZE, 0, SIZE, NULL, NULL);
  g_autoptr (GstBuffer) other = gst_buffer_new_wrapped_full (0, pixels, SIZE, 0, SIZE, NULL, NULL);
  for (gint i = 0; i < 3; i++) {
    fail_unless_equals_int (show (harness, one), i > 0);
    fail_if (show (harness, other));
  }
}
GST_END_TEST

GST_START_TEST (two_branches_of_a_tee_are_no_second_round)
{
  g_autoptr (GstHarness) one = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstHarness) other = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) frame = noise_frame (CAPS, 1);

  fail_if (show (one, frame) || show (other, frame));
  fail_unless (show (one, frame) && show (other, frame));
}
GST_END_TEST

GST_START_TEST (a_fork_renews_the_pins_and_the_child_keeps_off_the_driver)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) frame = pinned_frame (harness);
  gint status;
  const pid_t child = fork ();

  if (child == 0) {
    draw (frame);
    gst_buffer_unref (frame);
    execlp ("true", "true", NULL);
    _exit (1);
  }
  fail_unless (show (harness, frame));
  fail_unless (waitpid (child, &status, 0) == child && status == 0);
  fail_unless (show (harness, frame));
}
GST_END_TEST

GST_START_TEST (a_refusal_is_taken_once)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) frame = noise_frame (CAPS, 1);

  if (!can_run (is_simulated (), "the simulated driver"))
    return;
  set_faults ((SimFaults){ .no_pinning = TRUE });
  fail_if (show (harness, frame) || show (harness, frame));
  set_faults ((SimFaults){ 0 });
  fail_if (show (harness, frame));
  assert_no_message (harness);
}
GST_END_TEST

/* The simulated driver would read the freed pixels later, and the sanitizer see it. */
GST_START_TEST (no_upload_outlasts_an_error)
{
  for (gint call = 1; can_run (is_simulated (), "the simulated driver"); call++) {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
    GstBuffer *frame = pinned_frame (harness);
    const gint before = counts ().calls;

    set_faults ((SimFaults){ .nth_call = call });
    const GstFlowReturn flow = gst_harness_push (harness, frame);
    set_faults ((SimFaults){ 0 });
    assert_pinned (0);
    fail_unless_equals_int (flow == GST_FLOW_OK, counts ().calls - before < call);
    if (flow == GST_FLOW_OK)
      break;
  }
}
GST_END_TEST

GST_START_TEST (a_frame_may_outlive_the_context)
{
  g_autoptr (GstBuffer) frame = noise_frame (CAPS, 1);

  release_context ();
  for (gint life = 0; life < 2; life++) {
    GstHarness *harness = harness_new ("cudamirror", CAPS, NULL);

    show (harness, frame);
    fail_unless (show (harness, frame));
    harness_free (harness);
    assert_pinned (0);
  }
}
GST_END_TEST

GST_START_TEST (the_budget_caps_what_is_pinned)
{
  static const struct {
    const gchar *mebibytes;
    gint frames;
  } budgets[] = { { "0", 0 }, { "1", 3 }, { "lots", 4 } };

  release_context ();
  FOR_EACH (budget, budgets)
  {
    g_setenv ("CUDAFILTERS_PIN_MIB", budget->mebibytes, TRUE);
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
    GstBuffer *ring[4];

    g_unsetenv ("CUDAFILTERS_PIN_MIB");
    for (gint i = 0; i < 4; i++) {
      ring[i] = noise_frame (CAPS, i);
      fail_if (show (harness, ring[i]));
      fail_unless_equals_int (show (harness, ring[i]), i < budget->frames);
    }
    for (gint i = 0; i < 3; i++)
      gst_buffer_unref (ring[i]);
    fail_unless_equals_int (show (harness, ring[3]), budget->frames > 0);
    gst_buffer_unref (ring[3]);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  gst_debug_set_active (TRUE);
  gst_debug_remove_log_function_by_data (NULL);
  gst_debug_add_log_function (read_log, NULL, NULL);
  gst_debug_set_threshold_for_name ("cudafilters-transfer", GST_LEVEL_DEBUG);

  tcase_add_test (tests, a_ring_is_not_copied_from_its_second_round_on);
  tcase_add_test (tests, planes_may_be_padded_apart_or_upside_down);
  tcase_add_test (tests, memory_is_unpinned_before_it_is_freed);
  tcase_add_test (tests, memory_that_is_mapped_afresh_is_copied);
  tcase_add_test (tests, parts_of_one_memory_share_its_pin);
  tcase_add_test (tests, a_second_memory_around_the_same_pixels_is_copied);
  tcase_add_test (tests, two_branches_of_a_tee_are_no_second_round);
  tcase_add_test (tests, a_fork_renews_the_pins_and_the_child_keeps_off_the_driver);
  tcase_add_test (tests, a_refusal_is_taken_once);
  tcase_add_test (tests, no_upload_outlasts_an_error);
  tcase_add_test (tests, a_frame_may_outlive_the_context);
  tcase_add_test (tests, the_budget_caps_what_is_pinned);
}
