/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Others' analytics metas, in the shapes in which they really come. */
#include "tests/check/hiding.h"

#define HAVE_MASKS (HAVE_ANALYTICS && GST_CHECK_VERSION (1, 26, 0))

#if HAVE_ANALYTICS
static GstAnalyticsRelationMeta *
add_face (GstBuffer *frame)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (frame);

  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_static_string ("face"), face.x, face.y,
      face.w, face.h, 1, &(GstAnalyticsODMtd){ 0 });
  return meta;
}

static GBytes *
find_nothing (GstElement *split, GstSample *sample)
{
  return NULL;
}
#endif

/* A pool keeps the meta of a buffer's last use, and empties it. */
GST_START_TEST (an_empty_meta_passes_every_element_and_can_be_filled)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  FOR_EACH_ELEMENT (element)
  {
    if (element->measures)
      continue;

    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    GstBuffer *input = white_frame (CAPS, 0);

    gst_buffer_add_analytics_relation_meta (input);

    g_autoptr (GstBuffer) output = gst_buffer_make_writable (process (harness, input));
    GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (output);
    GstAnalyticsODMtd entries[100];
    for (gint i = 0; i < 100; i++)
      fail_unless (gst_analytics_relation_meta_add_od_mtd (meta, 0, i, 0, 1, 1, 1, &entries[i]));
    fail_unless (gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_CONTAIN, entries[0].id, entries[99].id));
  }
#endif
}
GST_END_TEST

GST_START_TEST (frames_of_a_pool_that_keeps_metas_play)
{
  GstElement *pipeline =
      parse ("videotestsrc num-buffers=30 pattern=blink ! " CAPS " ! identity "
             "drop-allocation=true ! cudablobs ! cudaresize width=32 ! cudablobs ! fakesink");

  fail_if (play (pipeline));
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (a_box_moves_beside_what_cannot)
{
  if (!can_run (HAVE_MASKS, "GStreamer 1.26"))
    return;
#if HAVE_MASKS
  static const struct {
    const gchar *filter;
    Box box, mask;
    gboolean stays_turned;
  } cases[] = {
    { "cudamirror", { 40, 8, 16, 16 } },
    { "cudawarpaffine angle=180", { 40, 24, 16, 16 } },
    { "cudaresize width=128 height=96", { 16, 16, 32, 32 }, { 8, 12, 40, 20 }, TRUE },
    { "cudablur", { 8, 8, 16, 16 }, { 4, 6, 20, 10 }, TRUE },
  };

  FOR_EACH (c, cases)
  {
    GstBuffer *input = white (), *mask = gst_buffer_new_and_alloc (16);
    GstAnalyticsRelationMeta *meta = add_face (input);
    const gboolean has_mask = c->mask.w > 0;
    GstAnalyticsMtd entry, turned;
    gfloat angle, score;
    Box box;

    gst_buffer_add_video_meta (mask, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 4, 4);
    gst_analytics_relation_meta_add_segmentation_mtd (
        meta, mask, GST_SEGMENTATION_TYPE_INSTANCE, 1, (guint[]){ 1 }, 4, 6, 20, 10, &entry);
    gst_analytics_relation_meta_add_oriented_od_mtd (meta, 0, 30, 20, 20, 4, G_PI_2, 1, &turned);
    gst_analytics_relation_meta_set_relation (meta, GST_ANALYTICS_REL_TYPE_CONTAIN, 0, turned.id);

    g_autoptr (GstBuffer) output = process_once (c->filter, CAPS, input);
    meta = gst_buffer_get_analytics_relation_meta (output);
    fail_unless_equals_int (gst_analytics_relation_get_length (meta), 2 + has_mask);
    fail_unless (gst_analytics_relation_meta_get_od_mtd (meta, 0, &entry));
    gst_analytics_od_mtd_get_location (&entry, &box.x, &box.y, &box.w, &box.h, &score);
    fail_unless (memcmp (&box, &c->box, sizeof box) == 0);

    fail_unless (gst_analytics_relation_meta_get_direct_related (
        meta, 0, GST_ANALYTICS_REL_TYPE_CONTAIN, GST_ANALYTICS_MTD_TYPE_ANY, NULL, &turned));
    gst_analytics_od_mtd_get_oriented_location (
        &turned, &box.x, &box.y, &box.w, &box.h, &angle, &score);
    fail_unless (
        c->stays_turned ? angle > 1 && box.w > box.h : angle == 0 && box.h >= 20 && box.w <= 6);
    if (has_mask) {
      fail_unless (gst_analytics_relation_meta_get_segmentation_mtd (meta, 1, &entry));
      gst_buffer_unref (gst_analytics_segmentation_mtd_get_mask (
          &entry, &box.x, &box.y, (guint *) &box.w, (guint *) &box.h));
      fail_unless (
          memcmp (&box, &c->mask, sizeof box) == 0, "%d,%d %dx%d", box.x, box.y, box.w, box.h);
    }
  }
#endif
}
GST_END_TEST

/* The frame is shared, as behind a tee, so these have to copy it. */
GST_START_TEST (a_detection_survives_our_own_copies)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  static const gchar *const chains[] = { "cudamotion ! " FILL, "cudacorners ! " FILL,
    "cudahog ! cudatensorsplit name=s ! " FILL,
    "queue ! cudatensor width=8 height=8 ! cudatensorsplit name=s ! " FILL };

  FOR_EACH (chain, chains)
  {
    g_autoptr (GstHarness) harness = harness_new (*chain, CAPS, NULL);
    g_autoptr (GstElement) split = gst_bin_get_by_name (GST_BIN (harness->element), "s");
    g_autoptr (GstBuffer) input = white_frame (CAPS, 0);

    if (split)
      g_signal_connect (split, "annotate", G_CALLBACK (find_nothing), NULL);
    add_face (input);
    assert_hides (harness, gst_buffer_ref (input), face);
  }
#endif
}
GST_END_TEST

GST_START_TEST (a_copy_by_another_hides_its_detection_or_else_the_whole_frame)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  static const gchar *const chains[] = { FILL, "cudablur ! cudamotion ! " FILL };

  FOR_EACH (chain, chains)
  {
    g_autoptr (GstHarness) harness = harness_new (*chain, CAPS, NULL);
    g_autoptr (GstBuffer) input = white ();
    GstAnalyticsODMtd entry;

    add_face (input);
    assert_hides (harness, white (), nothing);

    GstBuffer *copy = gst_buffer_copy (input);
    const gboolean is_whole = gst_analytics_relation_meta_get_od_mtd (
        gst_buffer_get_analytics_relation_meta (copy), 0, &entry);
    assert_hides (harness, copy, is_whole ? face : (Box){ 0, 0, 64, 48 });
    if (!is_whole)
      assert_one_message (harness, GST_MESSAGE_WARNING, "cannot be read", "1.28.2");
  }
#endif
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, an_empty_meta_passes_every_element_and_can_be_filled);
  tcase_add_test (tests, frames_of_a_pool_that_keeps_metas_play);
  tcase_add_test (tests, a_box_moves_beside_what_cannot);
  tcase_add_test (tests, a_detection_survives_our_own_copies);
  tcase_add_test (tests, a_copy_by_another_hides_its_detection_or_else_the_whole_frame);
}
