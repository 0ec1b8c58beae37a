/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatrack, and the pairing that it is built on. */
#include <math.h>

#include "gst/elements/track/gstcufmatching.h"
#include "tests/check/objects.h"
#include "tests/check/patch.h"

static guint64
track_one (GstHarness *harness, GstClockTime time, Sight sight)
{
  g_autoptr (GstBuffer) frame = process (harness, frame_with (time, &sight, 1, NULL));

  return track_of (frame, 0);
}

/* Near the crossing, the detector sees only one. */
GST_START_TEST (ids_last_through_a_crossing_at_any_rate)
{
  static const gint rates[] = { 2, 5, 25, 120 };

  FOR_EACH (rate, rates)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);
    Random random = { (guint64) *rate };

    for (gint i = 0; i <= 8 * *rate; i++) {
      const gint way = 60 * i / *rate;
      const Sight sights[] = { { 40 + way + random_int (&random, -2, 2), 200, 36, 90 },
        { 520 - way + random_int (&random, -2, 2), 204, ABS (way - 240) < 25 ? 0 : 36, 90 } };
      g_autoptr (GstBuffer) frame =
          process (harness, frame_with (i * GST_SECOND / *rate, sights, 2, NULL));

      fail_unless (track_of (frame, 0) == 1 && track_of (frame, 1) == (sights[1].width ? 2 : 0),
          "frame %d at %d a second", i, *rate);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_miss_is_forgiven_by_time)
{
  static const struct {
    const gchar *description;
    gint missed_frames;
    guint64 id;
  } cases[] = { { "cudatrack", 45, 1 }, { "cudatrack", 55, 2 },
    { "cudatrack max-age=4000000000", 95, 1 }, { "cudatrack max-age=0", 0, 1 },
    { "cudatrack max-age=0", 1, 2 } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, SCENE, NULL);
    guint64 id = 0;

    for (gint i = 0; i <= 25 + c->missed_frames; i++)
      id = track_one (harness, i * FRAME,
          (Sight){ 2 * i, 100, i < 25 || i == 25 + c->missed_frames ? 40 : 0, 80 });
    fail_unless_equals_uint64 (id, c->id);
  }
}
GST_END_TEST

GST_START_TEST (a_brief_false_alarm_catches_no_later_object)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);

  for (gint i = 0; i < 25; i++)
    track_one (harness, i * FRAME, (Sight){ 100, 100, i < 3 ? 40 : 0, 80 });
  fail_unless_equals_uint64 (track_one (harness, 25 * FRAME, (Sight){ 100, 100, 40, 80 }), 2);
}
GST_END_TEST

GST_START_TEST (a_new_size_keeps_ids_and_a_flush_gives_new_ones)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);
  GstSegment segment;

  for (gint i = 0; i < 3; i++)
    track_one (harness, i * FRAME, (Sight){ 500, 300, 40, 80 });
  gst_harness_set_src_caps_str (harness, RAW "format=NV12,width=1920,height=1440");
  fail_unless_equals_uint64 (track_one (harness, 3 * FRAME, (Sight){ 1500, 900, 120, 240 }), 1);
  fail_unless_equals_uint64 (
      track_one (harness, GST_CLOCK_TIME_NONE, (Sight){ 1500, 900, 120, 240 }), 1);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  fail_unless_equals_uint64 (track_one (harness, 4 * FRAME, (Sight){ 1500, 900, 120, 240 }), 2);
}
GST_END_TEST

GST_START_TEST (labels_pick_and_classes_may_waver)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack labels=car,truck", SCENE, NULL);

  for (gint i = 0; i < 6; i++) {
    const Sight sights[] = { { 100 + i, 100, 80, 40, i % 3 == 2 ? "truck" : "car" },
      { 300, 100, 40, 80 } };
    g_autoptr (GstBuffer) frame = process (harness, frame_with (i * FRAME, sights, 2, NULL));

    fail_unless (track_of (frame, 0) == 1 && track_of (frame, 1) == 0);
  }
}
GST_END_TEST

GST_START_TEST (a_crowd_and_wild_boxes_get_distinct_ids)
{
  enum {
    COUNT = 500
  };
  g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);
  Sight sights[COUNT + 2] = { [COUNT] = { -G_MAXINT, G_MAXINT, G_MAXINT, 1 },
    { G_MAXINT, 0, G_MAXINT, G_MAXINT } };
  guint64 first[COUNT];

  for (gint step = 0; step < 5; step++) {
    for (gint i = 0; i < COUNT; i++)
      sights[i] = (Sight){ i % 25 * 24 + step * (i % 3), i / 25 * 22, 20, 20 };

    g_autoptr (GstBuffer) frame =
        process (harness, frame_with (step * FRAME, sights, COUNT + 2, NULL));
    for (gint i = 0; i < COUNT; i++) {
      first[i] = step == 0 ? track_of (frame, i) : first[i];
      fail_unless (track_of (frame, i) == first[i] && first[i] != (i ? first[i - 1] : 0));
    }
  }
}
GST_END_TEST

#if HAVE_ANALYTICS
GST_START_TEST (a_detection_gets_an_analytics_track)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);
  GstBuffer *in = frame_with (FRAME, NULL, 0, NULL);
  GstAnalyticsMtd detection, track;
  GstClockTime first_seen, last_seen;
  gboolean is_lost;
  guint64 id;

  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (in),
      g_quark_from_static_string ("dog"), 10, 10, 30, 30, 0.5F, &detection);

  g_autoptr (GstBuffer) out = process (harness, in);
  fail_unless (gst_analytics_relation_meta_get_direct_related (
      gst_buffer_get_analytics_relation_meta (out), detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_tracking_mtd_get_mtd_type (), NULL, &track));
  gst_analytics_tracking_mtd_get_info (&track, &id, &first_seen, &last_seen, &is_lost);
  fail_unless (id == 1 && first_seen == FRAME && track_of (out, (gint) detection.id) == 1);
}
GST_END_TEST

/* Ids count from 0 in each meta. */
GST_START_TEST (each_of_two_analytics_metas_gets_its_own_tracks)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack", SCENE, NULL);
  GstBuffer *in = frame_with (FRAME, NULL, 0, NULL);
  GstMeta *meta;
  gint count = 0;

  for (gint i = 0; i < 2; i++) {
    /* GStreamer 1.28's own function would give the first meta again. */
    meta = gst_buffer_add_meta (
        in, GST_ANALYTICS_RELATION_META_INFO, &(GstAnalyticsRelationMetaInitParams){ 8, 512 });
    gst_analytics_relation_meta_add_od_mtd ((GstAnalyticsRelationMeta *) meta,
        g_quark_from_static_string ("dog"), 10 + 200 * i, 10, 30, 30, 0.5F,
        &(GstAnalyticsMtd){ 0 });
  }

  g_autoptr (GstBuffer) out = process (harness, in);
  for (gpointer state = NULL; (meta = gst_buffer_iterate_meta_filtered (
                                   out, &state, GST_ANALYTICS_RELATION_META_API_TYPE));
       count++) {
    fail_unless_equals_int (
        gst_analytics_relation_get_length ((GstAnalyticsRelationMeta *) meta), 2);
    fail_unless (gst_analytics_relation_meta_get_direct_related ((GstAnalyticsRelationMeta *) meta,
        0, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_tracking_mtd_get_mtd_type (), NULL,
        &(GstAnalyticsMtd){ 0 }));
  }
  fail_unless_equals_int (count, 2);
}
GST_END_TEST
#endif

GST_START_TEST (skipped_frames_are_hidden_by_predictions_or_whole)
{
  static const struct {
    const gchar *between;
    gint hidden_whole;
  } cases[] = { { "cudatrack", 0 }, { "identity", PATCH_FRAMES / 2 },
    { "cudatrack max-age=0", PATCH_FRAMES / 2 }, { "cudatrack labels=0", PATCH_FRAMES / 2 } };

  FOR_EACH (c, cases)
  {
    g_auto (Patch) patch = { 0 };
    g_autofree gchar *description = g_strdup_printf (PATCH_SOURCE
        " ! " PATCH_TENSOR " interval=2 ! cudatensorsplit name=detect detect.src_0 ! %s ! "
        "cudaredact method=fill margin=0.5 ! " PATCH_SINK,
        c->between);

    patch_play (&patch, description);
    fail_unless (!patch.error, "%s", patch.error);
    fail_unless_equals_int (patch.frames, PATCH_FRAMES);
    fail_unless_equals_int (patch.showing, 0);
    fail_unless_equals_int (patch.hidden_whole, c->hidden_whole);
  }
}
GST_END_TEST

/* NOLINTBEGIN(misc-no-recursion): as deep as there are rows */
static gfloat
least_cost (const GstCufMatchRow *rows, gint count, guint taken)
{
  gfloat least = count > 0 ? least_cost (rows + 1, count - 1, taken) : 0;

  for (gint i = 0; count > 0 && i < rows->n_choices; i++) {
    const GstCufChoice choice = rows->choices[i];

    if (!(taken >> choice.column & 1))
      least = fminf (
          least, choice.cost + least_cost (rows + 1, count - 1, taken | 1U << choice.column));
  }
  return least;
}
/* NOLINTEND(misc-no-recursion) */

GST_START_TEST (the_pairing_is_the_cheapest)
{
  for (guint64 seed = 1; seed <= 300; seed++) {
    Random random = { seed };
    const gint n_rows = random_int (&random, 1, 6), n_columns = random_int (&random, 1, 6);
    GstCufMatchRow rows[6] = { 0 };
    gfloat cost = 0;
    guint taken = 0;

    for (gint i = 0; i < n_rows * n_columns; i++) {
      if (!one_in (&random, 3))
        gst_cuf_match_row_offer (&rows[i % n_rows],
            (GstCufChoice){ i / n_rows, (gfloat) random_int (&random, -20, -1) });
    }
    gst_cuf_match (rows, n_rows, n_columns);
    for (const GstCufMatchRow *row = rows; row < rows + n_rows; row++) {
      fail_if (row->taken.column >= 0 && taken >> row->taken.column & 1);
      taken |= row->taken.column >= 0 ? 1U << row->taken.column : 0;
      cost += row->taken.cost;
    }
    fail_unless (cost == least_cost (rows, n_rows, 0), "seed %d", (gint) seed);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, ids_last_through_a_crossing_at_any_rate);
  tcase_add_test (tests, a_miss_is_forgiven_by_time);
  tcase_add_test (tests, a_brief_false_alarm_catches_no_later_object);
  tcase_add_test (tests, a_new_size_keeps_ids_and_a_flush_gives_new_ones);
  tcase_add_test (tests, labels_pick_and_classes_may_waver);
  tcase_add_test (tests, a_crowd_and_wild_boxes_get_distinct_ids);
#if HAVE_ANALYTICS
  tcase_add_test (tests, a_detection_gets_an_analytics_track);
  tcase_add_test (tests, each_of_two_analytics_metas_gets_its_own_tracks);
#endif
  tcase_add_test (tests, skipped_frames_are_hidden_by_predictions_or_whole);
  tcase_add_test (tests, the_pairing_is_the_cheapest);
}
