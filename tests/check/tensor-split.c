/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensorsplit: frames back on their streams, and a model's rows as their regions. */
#include <math.h>

#include "tests/check/rig.h"

/* A SMALL frame lies at 0,4 in such a slot, at half its size. */
#define SLOT "width=32 height=32 "
#define ROWS(...) \
  g_bytes_new ((const gfloat[]){ __VA_ARGS__ }, sizeof (const gfloat[]){ __VA_ARGS__ })

static GBytes *
give_rows (GstElement *split, GstSample *sample, GBytes *rows)
{
  return g_bytes_ref (rows);
}

static void
drop_rows (gpointer rows, GClosure *closure)
{
  g_bytes_unref (rows);
}

/* Takes the rows, which are the answer for every tensor. */
static void
annotate_with (Rig *rig, GBytes *rows)
{
  g_signal_connect_data (rig->split, "annotate", G_CALLBACK (give_rows), rows, drop_rows, 0);
}

/* Each is written as label x,y,width,height score id<parent. */
static void
expect_regions (Rig *rig, guint stream, const gchar *expected)
{
  g_autoptr (GstBuffer) frame = rig_pull (rig, &rig->streams[stream]);
  g_autoptr (GString) found = g_string_new (NULL);
  GstVideoRegionOfInterestMeta *meta;

  for (gpointer state = NULL; (meta = (gpointer) gst_buffer_iterate_meta_filtered (
                                   frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    const GstStructure *param = gst_video_region_of_interest_meta_get_param (meta, "detection");
    gdouble score;

    if (param && gst_structure_get_double (param, "confidence", &score))
      g_string_append_printf (found, "%s%s %u,%u,%u,%u %.0f%% %d<%d", found->len ? "; " : "",
          g_quark_to_string (meta->roi_type), meta->x, meta->y, meta->w, meta->h, 100 * score,
          meta->id, meta->parent_id);
  }
  fail_unless_equals_string (found->str, expected);
}

static void
assert_has_cameras_event (Rig *rig, guint stream, GstEventType type)
{
  g_autoptr (GstEvent) sent = gst_pad_get_sticky_event (rig->cameras[stream], type, 0);
  g_autoptr (GstEvent) received = gst_pad_get_sticky_event (rig->streams[stream].pad, type, 0);

  fail_unless (sent && sent == received, "%s differs", gst_event_type_get_name (type));
}

GST_START_TEST (frames_come_back_with_their_caps_times_and_events)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);
  GstSegment segment;

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 3, RAW "format=RGBx,width=9,height=5");
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 10 * FRAME;
  rig_send (rig, 3, gst_event_new_segment (&segment));
  rig_send (rig, 3, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "yard", NULL)));
  for (guint number = 0; number < 3; number++) {
    if (number == 2)
      rig_set_caps (rig, 0, RAW "format=Y444,width=16,height=4");
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 3, 10 + number);
    rig_expect_noise (rig, 0, number);
    rig_expect_noise (rig, 3, 10 + number);
  }
  assert_has_cameras_event (rig, 3, GST_EVENT_STREAM_START);
  assert_has_cameras_event (rig, 3, GST_EVENT_SEGMENT);
  assert_has_cameras_event (rig, 3, GST_EVENT_TAG);
  fail_if (gst_pad_get_sticky_event (rig->streams[0].pad, GST_EVENT_TAG, 0));
}
GST_END_TEST

GST_START_TEST (a_frame_of_our_pool_is_annotated_in_place)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  annotate_with (rig, ROWS (0, 1, 5, 2, 6, 1, 0));
  rig_add_camera (rig, 0, SMALL);

  GstBuffer *sent = frame_offered_to (rig->cameras[0]);
  const GstMemory *memory = gst_buffer_peek_memory (sent, 0);
  rig_push (rig, 0, 0, sent);

  g_autoptr (GstBuffer) received = rig_pull (rig, &rig->streams[0]);
  fail_unless (gst_buffer_peek_memory (received, 0) == memory);
  fail_unless (gst_buffer_get_video_region_of_interest_meta_id (received, 1));
}
GST_END_TEST

GST_START_TEST (rows_become_regions_in_the_frames_pixels)
{
  g_autoptr (Rig) rig = rig_new (SLOT "batch-size=3", "class-names=\"cat, ,big dog\"", FALSE);

  annotate_with (rig,
      ROWS (1, 2, 6, 10, 14, 0.5F, 2,           /* exact */
          0, 2.2F, 6.2F, 9.6F, 13.6F, 0.25F, 0, /* rounded outwards */
          0, -5, 0, 1e30F, 40, 1, 1,            /* cut to the picture */
          0, 0, 0, 32, 4, 1, 0,                 /* in the border */
          0, 8, 8, 8, 20, 1, 0,                 /* empty */
          2, 2, 6, 10, 14, 1, 0,                /* in a spare slot */
          1, 0, 4, 1, 5, 0.75F, 80));
  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  rig_push_noise (rig, 0, 0);
  rig_push_noise (rig, 1, 0);
  expect_regions (rig, 0, "cat 4,4,16,16 25% 1<-1; 1 0,0,64,48 100% 2<-1");
  expect_regions (rig, 1, "big dog 4,4,16,16 50% 1<-1; 80 0,0,2,2 75% 2<-1");
}
GST_END_TEST

GST_START_TEST (a_frame_waits_for_all_of_its_slots_and_their_rows_are_children)
{
  g_autoptr (Rig) rig =
      rig_new (SLOT "source=regions max-batch-size=1", "class-names=plate", FALSE);
  GstBuffer *frame = noise_frame (SMALL, 1);

  add_region (frame, "car", 4, 8, 8, 16, 16);
  add_region (frame, "car", 9, 40, 20, 8, 8);
  annotate_with (rig, ROWS (0, 8, 16, 24, 32, 0.5F, 0));
  rig_add_camera (rig, 0, SMALL);
  rig_push (rig, 0, 0, frame);
  rig_send (rig, 0, gst_event_new_eos ());
  expect_regions (rig, 0, "plate 12,16,8,8 50% 10<4; plate 42,24,4,4 50% 11<9");
  rig_pull_end (rig, &rig->streams[0]);
}
GST_END_TEST

GST_START_TEST (detections_are_written_and_related_in_the_analytics_meta)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  g_autoptr (Rig) rig = rig_new (SLOT "source=regions", "class-names=plate", FALSE);
  GstBuffer *frame = noise_frame (SMALL, 1);
  GstAnalyticsODMtd car, plate;
  gint box[4];
  gfloat score;

  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (frame),
      g_quark_from_static_string ("car"), 8, 8, 16, 16, 1, &car);
  annotate_with (rig, ROWS (0, 8, 16, 24, 32, 0.5F, 0));
  rig_add_camera (rig, 0, SMALL);
  rig_push (rig, 0, 0, frame);

  g_autoptr (GstBuffer) annotated = rig_pull (rig, &rig->streams[0]);
  fail_unless (gst_analytics_relation_meta_get_direct_related (
      gst_buffer_get_analytics_relation_meta (annotated), car.id, GST_ANALYTICS_REL_TYPE_CONTAIN,
      gst_analytics_od_mtd_get_mtd_type (), NULL, &plate));
  gst_analytics_od_mtd_get_location (&plate, &box[0], &box[1], &box[2], &box[3], &score);
  fail_unless (memcmp (box, (const gint[]){ 12, 16, 8, 8 }, sizeof box) == 0 && score == 0.5F);
#endif
}
GST_END_TEST

GST_START_TEST (a_bad_row_gets_one_warning_and_the_others_count)
{
  static const struct {
    gfloat row[7];
    const gchar *cause;
  } cases[] = {
    { { 0, NAN, 4, 8, 8, 1, 0 }, "row 0 from annotate: its left is NaN" },
    { { 0, 0, 4, 8, 8, INFINITY, 0 }, "its score is infinite" },
    { { 1, 0, 4, 8, 8, 1, 0 }, "no slot 1 in a tensor of 1" },
    { { -1, 0, 4, 8, 8, 1, 0 }, "no slot -1" },
    { { 0.5F, 0, 4, 8, 8, 1, 0 }, "no slot 0.5" },
    { { 0, 0, 4, 8, 8, 3, 0.9F }, "its class 0.9 is no whole number" },
    { { 0, 20, 20, 8, 8, 1, 0 }, "ends before it starts" },
    { { 0, 0.2F, 0.3F, 0.6F, 0.9F, 1, 0 }, "give pixels, not shares" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);
    gfloat rows[2][7] = { { 0 }, { 0, 0, 4, 8, 8, 1, 5 } };

    memcpy (rows[0], c->row, sizeof c->row);
    annotate_with (rig, g_bytes_new (rows, sizeof rows));
    rig_add_camera (rig, 0, SMALL);
    for (guint number = 0; number < 3; number++) {
      rig_push_noise (rig, 0, number);
      expect_regions (rig, 0, "5 0,0,16,8 100% 1<-1");
    }
    rig_expect (rig, GST_MESSAGE_WARNING, c->cause);
  }
}
GST_END_TEST

GST_START_TEST (rows_of_the_wrong_length_are_all_ignored)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  annotate_with (rig, ROWS (0, 0, 4, 8, 8, 1, 5, 0));
  rig_add_camera (rig, 0, SMALL);
  rig_push_noise (rig, 0, 0);
  expect_regions (rig, 0, "");
  rig_expect (rig, GST_MESSAGE_WARNING, "wrong length: 32 bytes");
}
GST_END_TEST

GST_START_TEST (a_frame_with_too_many_rows_does_not_leave_with_some)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);
  GByteArray *rows = g_byte_array_new ();

  for (guint i = 0; i < 4097; i++)
    g_byte_array_append (rows, (const guint8 *) (const gfloat[]){ 0, 0, 4, 8, 8, 1, 5 }, 28);
  annotate_with (rig, g_byte_array_free_to_bytes (rows));
  rig_add_camera (rig, 0, SMALL);
  rig_push_noise (rig, 0, 2);
  fail_unless_equals_uint64 (rig_pull_gap (rig, &rig->streams[0]), 2 * FRAME);
  rig_expect (rig, GST_MESSAGE_WARNING, "on src_0: the model gave it more than 4096 regions");
}
GST_END_TEST

static GstPadProbeReturn
drop_second (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  return ++*(guint *) count == 2 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GST_START_TEST (a_frame_does_not_leave_if_one_of_its_tensors_was_lost)
{
  guint count = 0;
  g_autoptr (Rig) rig = rig_new (SLOT "source=regions max-batch-size=1", "", FALSE);
  GstBuffer *frame = noise_frame (SMALL, 1);

  for (gint i = 0; i < 3; i++)
    add_region (frame, "car", i, 8, 8, 16, 16);
  gst_pad_add_probe (
      rig->split->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, drop_second, &count, NULL);
  rig_add_camera (rig, 0, SMALL);
  rig_push (rig, 0, 0, frame);
  rig_pull_gap (rig, &rig->streams[0]);
  rig_expect (rig, GST_MESSAGE_WARNING, "was lost");
  rig_push_noise (rig, 0, 1);
  rig_expect_noise (rig, 0, 1);
}
GST_END_TEST

static GstPadProbeReturn
damage_second (GstPad *pad, GstPadProbeInfo *info, gpointer loses_meta)
{
  GstBuffer *tensor = info->data = gst_buffer_make_writable (info->data);

  if (GST_BUFFER_PTS (tensor) == FRAME && loses_meta)
    gst_buffer_remove_meta (tensor, &gst_buffer_get_custom_meta (tensor, "CudaTensorMeta")->meta);
  else if (GST_BUFFER_PTS (tensor) == FRAME)
    gst_buffer_set_size (tensor, 4);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_tensor_that_lacks_its_meta_or_some_bytes_is_dropped)
{
  for (gint loses_meta = 0; loses_meta < 2; loses_meta++) {
    g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

    gst_pad_add_probe (rig->split->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, damage_second,
        GINT_TO_POINTER (loses_meta), NULL);
    rig_add_camera (rig, 0, SMALL);
    for (guint number = 0; number < 3; number++)
      rig_push_noise (rig, 0, number);
    rig_expect_noise (rig, 0, 0);
    rig_expect_noise (rig, 0, 2);
    rig_expect (rig, GST_MESSAGE_WARNING, "CudaTensorMeta");
  }
}
GST_END_TEST

static GstPadProbeReturn
drop_second_and_third (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  return ++*(guint *) count / 2 == 1 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GST_START_TEST (one_frames_first_tensor_is_not_joined_to_anothers_last)
{
  guint count = 0;
  g_autoptr (Rig) rig = rig_new (SLOT "source=regions max-batch-size=1", "", FALSE);

  gst_pad_add_probe (
      rig->split->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, drop_second_and_third, &count, NULL);
  rig_add_camera (rig, 0, SMALL);
  for (guint number = 0; number < 2; number++) {
    GstBuffer *frame = noise_frame (SMALL, number);

    add_region (frame, "car", 1, 8, 8, 16, 16);
    add_region (frame, "car", 2, 30, 8, 16, 16);
    rig_push (rig, 0, number, frame);
  }
  rig_pull_gap (rig, &rig->streams[0]);
  rig_expect (rig, GST_MESSAGE_WARNING, "was lost");
}
GST_END_TEST

/* A model whose rows come when a test gives them. */
typedef struct {
  GAsyncQueue *started, *rows;
} LateModel;

static GBytes *
start_late_model (GstElement *split, GstSample *sample, LateModel *model)
{
  gboolean deferred = FALSE;

  g_signal_emit_by_name (split, "defer-rows", &deferred);
  fail_unless (deferred);
  g_async_queue_push (model->started, model);
  return ROWS (0, 0, 4, 8, 8, 1, 9);
}

static GBytes *
collect_late_rows (GstElement *split, LateModel *model)
{
  return g_async_queue_timeout_pop (model->rows, G_TIME_SPAN_MINUTE);
}

GST_START_TEST (the_next_tensor_is_annotated_while_deferred_rows_are_awaited)
{
  g_autoptr (GAsyncQueue) started = g_async_queue_new ();
  g_autoptr (GAsyncQueue) rows = g_async_queue_new ();
  LateModel model = { started, rows };
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);
  gboolean deferred = TRUE;

  g_signal_emit_by_name (rig->split, "defer-rows", &deferred);
  fail_if (deferred);
  g_signal_connect (rig->split, "annotate", G_CALLBACK (start_late_model), &model);
  g_signal_connect (rig->split, "collect-rows", G_CALLBACK (collect_late_rows), &model);
  rig_add_camera (rig, 0, SMALL);
  for (guint number = 0; number < 2; number++) {
    rig_push_noise (rig, 0, number);
    fail_unless (g_async_queue_timeout_pop (started, G_TIME_SPAN_MINUTE));
  }
  fail_unless_equals_int (g_async_queue_length (rig->streams[0].items), 0);

  g_async_queue_push (rows, ROWS (0, 2, 6, 10, 14, 0.5F, 1));
  expect_regions (rig, 0, "9 0,0,16,8 100% 1<-1; 1 4,4,16,16 50% 2<-1");
  rig_send (rig, 0, gst_event_new_eos ());
  g_async_queue_push (rows, g_bytes_new (NULL, 0));
  expect_regions (rig, 0, "9 0,0,16,8 100% 1<-1");
  rig_pull_end (rig, &rig->streams[0]);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, frames_come_back_with_their_caps_times_and_events);
  tcase_add_test (tests, a_frame_of_our_pool_is_annotated_in_place);
  tcase_add_test (tests, the_next_tensor_is_annotated_while_deferred_rows_are_awaited);
  tcase_add_test (tests, rows_become_regions_in_the_frames_pixels);
  tcase_add_test (tests, a_frame_waits_for_all_of_its_slots_and_their_rows_are_children);
  tcase_add_test (tests, detections_are_written_and_related_in_the_analytics_meta);
  tcase_add_test (tests, a_bad_row_gets_one_warning_and_the_others_count);
  tcase_add_test (tests, rows_of_the_wrong_length_are_all_ignored);
  tcase_add_test (tests, a_frame_with_too_many_rows_does_not_leave_with_some);
  tcase_add_test (tests, a_frame_does_not_leave_if_one_of_its_tensors_was_lost);
  tcase_add_test (tests, a_tensor_that_lacks_its_meta_or_some_bytes_is_dropped);
  tcase_add_test (tests, one_frames_first_tensor_is_not_joined_to_anothers_last);
}
