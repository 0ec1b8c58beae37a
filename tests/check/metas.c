/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Metas, navigation events and the orientation tag. */
#include <math.h>

#include "tests/check/support.h"

#define CAPS RAW "format=GRAY8,width=200,height=100,framerate=25/1"

static const GstVideoRectangle object = { 40, 20, 30, 16 };

/* What the table's own descriptions leave out. */
static const gchar *const geometries[] = {
  "cudamirror video-direction=90r",
  "cudamirror video-direction=ur-ll",
  "cudaresize width=400 height=400 method=nearest-neighbour",
  "cudaresize crop-left=50 crop-top=10",
  "cudawarpaffine angle=30 expand=true",
  "cudawarpaffine translate-x=-50 translate-y=7",
  "cudawarpperspective src-points=\"30 5, 150 10, 199 99, 0 90\"",
  "cudaundistort camera-matrix=\"120 0 100 0 120 50 0 0 1\" dist-coeffs=\"-0.3 0.1 0 0\"",
};

static void
check_every_geometry (void (*check) (const gchar *description))
{
  FOR_EACH_ELEMENT (element)
  check (element->busy);
  FOR_EACH (description, geometries)
  check (*description);
}

static GstBuffer *
frame_with_object (void)
{
  guint8 pixels[100][200] = { 0 };

  for (gint y = object.y; y < object.y + object.h; y++)
    memset (&pixels[y][object.x], 255, object.w);
  return grey_frame (200, 100, &pixels[0][0]);
}

static void
assert_frames_object (GstHarness *harness, GstBuffer *output, GstVideoRectangle box)
{
  const GstVideoInfo info = output_info (harness);
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (gint i = 0; i < info.width * info.height; i++) {
    const gint x = i % info.width, y = i / info.width;
    if (sample_at (output, &info, 0, x, y) > 60) {
      left = MIN (left, x), top = MIN (top, y);
      right = MAX (right, x + 1), bottom = MAX (bottom, y + 1);
    }
  }
  fail_unless (ABS (box.x - left) <= 1 && ABS (box.y - top) <= 1 &&
          ABS (box.x + box.w - right) <= 1 && ABS (box.y + box.h - bottom) <= 1,
      "%s: the box is %d,%d %dx%d, and the object %d,%d %dx%d",
      GST_OBJECT_NAME (filter_of (harness)), box.x, box.y, box.w, box.h, left, top, right - left,
      bottom - top);
}

static void
check_region (const gchar *description)
{
  g_autoptr (GstHarness) harness = harness_new (description, CAPS, NULL);
  GstBuffer *input = frame_with_object ();
  GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta (
      input, "dog", object.x, object.y, object.w, object.h);

  region->id = 7;
  region->parent_id = 3;
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("detection"));
  g_autoptr (GstBuffer) output = process (harness, input);
  region = gst_buffer_get_video_region_of_interest_meta_id (output, 7);
  fail_unless (region && region->parent_id == 3 &&
      region->roi_type == g_quark_from_string ("dog") &&
      gst_video_region_of_interest_meta_get_param (region, "detection"));
  assert_frames_object (harness, output,
      (GstVideoRectangle){
          (gint) region->x, (gint) region->y, (gint) region->w, (gint) region->h });
}

GST_START_TEST (regions_still_frame_their_object)
{
  check_every_geometry (check_region);
}
GST_END_TEST

static void
assert_has_both_params (GstBuffer *frame)
{
  const GList *params = gst_buffer_get_video_region_of_interest_meta (frame)->params;

  fail_unless_equals_int (g_list_length ((GList *) params), 2);
  fail_unless (gst_structure_has_name (params->data, "first") &&
      gst_structure_has_name (params->next->data, "second"));
}

static GstBuffer *
add_region_with_params (GstBuffer *frame, GstMetaFlags flags)
{
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta (frame, "dog", 1, 1, 9, 9);

  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("first"));
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("second"));
  GST_META_FLAG_SET (region, flags);
  return frame;
}

GST_START_TEST (an_input_that_is_used_again_keeps_its_regions_params)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) held = add_region_with_params (frame_with_object (), 0);
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstBuffer *pooled;

  gst_buffer_pool_config_set_params (config, NULL, gst_buffer_get_size (held), 1, 1);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &pooled, NULL);
  gst_buffer_memset (pooled, 0, 0, gst_buffer_get_size (pooled));

  GstBuffer *const inputs[] = { gst_buffer_ref (held),
    add_region_with_params (frame_with_object (), 0),
    add_region_with_params (pooled, GST_META_FLAG_POOLED) };
  FOR_EACH (input, inputs)
  {
    g_autoptr (GstBuffer) output = process (harness, *input);
    assert_has_both_params (output);
  }
  assert_has_both_params (held);
  gst_buffer_pool_acquire_buffer (pool, &pooled, NULL);
  assert_has_both_params (pooled);
  gst_buffer_unref (pooled);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST

GST_START_TEST (regions_out_of_sight_are_dropped)
{
  static const gchar *const filters[] = { "cudaresize crop-left=70 width=64 height=256",
    "cudawarpaffine translate-y=90", "cudawarpaffine scale-y=0" };

  FOR_EACH (filter, filters)
  {
    GstBuffer *input = frame_with_object ();

    gst_buffer_add_video_region_of_interest_meta (
        input, "dog", object.x, object.y, object.w, object.h);
    g_autoptr (GstBuffer) output = process_once (*filter, CAPS, input);
    fail_if (gst_buffer_get_video_region_of_interest_meta (output), "%s", *filter);
  }
}
GST_END_TEST

static void
check_detection (const gchar *description)
{
#if HAVE_ANALYTICS
  g_autoptr (GstHarness) harness = harness_new (description, CAPS, NULL);
  GstBuffer *input = frame_with_object ();
  GstAnalyticsODMtd detection;
  GstVideoRectangle box;
  gfloat confidence;

  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (input),
      g_quark_from_string ("dog"), object.x, object.y, object.w, object.h, 0.5F, &detection);
  g_autoptr (GstBuffer) output = process (harness, input);
  fail_unless (gst_analytics_relation_meta_get_od_mtd (
      gst_buffer_get_analytics_relation_meta (output), detection.id, &detection));
  fail_unless (
      gst_analytics_od_mtd_get_location (&detection, &box.x, &box.y, &box.w, &box.h, &confidence) &&
      confidence == 0.5F);
  assert_frames_object (harness, output, box);
#endif
}

GST_START_TEST (detections_still_frame_their_object)
{
  if (can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    check_every_geometry (check_detection);
}
GST_END_TEST

GST_START_TEST (detections_keep_their_classes_tracks_and_relations)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  GQuark classes[] = { g_quark_from_string ("dog"), g_quark_from_string ("fox") };
  GstBuffer *input = frame_with_object ();
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (input);
  GstAnalyticsMtd kind, track, box;
  GstClockTime first_seen, last_seen;
  gboolean lost;
  guint64 id;

  gst_analytics_relation_meta_add_cls_mtd (meta, 2, (gfloat[]){ 0.75F, 0.25F }, classes, &kind);
  gst_analytics_relation_meta_add_tracking_mtd (meta, 77, 5, &track);
  gst_analytics_tracking_mtd_update_last_seen (&track, 9);
  gst_analytics_tracking_mtd_set_lost (&track);
  for (gint i = 0; i < 40; i++)
    gst_analytics_relation_meta_add_od_mtd (meta, classes[1], i, 0, 10, 10, 1, &box);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, box.id, kind.id);
  gst_analytics_relation_meta_set_relation (meta, GST_ANALYTICS_REL_TYPE_CONTAIN, box.id, track.id);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_IS_PART_OF, kind.id, box.id);

  g_autoptr (GstBuffer) output = process_once ("cudamirror", CAPS, input);
  meta = kind.meta = track.meta = box.meta = gst_buffer_get_analytics_relation_meta (output);
  fail_unless_equals_int (gst_analytics_relation_get_length (meta), 42);
  fail_unless (gst_analytics_cls_mtd_get_length (&kind) == 2 &&
      gst_analytics_cls_mtd_get_quark (&kind, 1) == classes[1] &&
      gst_analytics_cls_mtd_get_level (&kind, 1) == 0.25F);
  fail_unless (gst_analytics_tracking_mtd_get_info (&track, &id, &first_seen, &last_seen, &lost) &&
      id == 77 && first_seen == 5 && last_seen == 9 && lost);
  fail_unless (gst_analytics_od_mtd_get_obj_type (&box) == classes[1]);
  fail_unless (gst_analytics_relation_meta_get_relation (meta, box.id, kind.id) ==
          GST_ANALYTICS_REL_TYPE_RELATE_TO &&
      gst_analytics_relation_meta_get_relation (meta, box.id, track.id) ==
          GST_ANALYTICS_REL_TYPE_CONTAIN &&
      gst_analytics_relation_meta_get_relation (meta, kind.id, box.id) ==
          GST_ANALYTICS_REL_TYPE_IS_PART_OF &&
      gst_analytics_relation_meta_get_relation (meta, track.id, box.id) ==
          GST_ANALYTICS_REL_TYPE_NONE);
#endif
}
GST_END_TEST

GST_START_TEST (clicks_reach_what_was_clicked)
{
  static const struct {
    const gchar *filter;
    gdouble x, y, input_x, input_y;
  } cases[] = {
    { "cudamirror", 10, 20, 190, 20 },
    { "cudamirror video-direction=90r", 10, 20, 20, 90 },
    { "cudaresize width=100 height=100", 10, 35, 20, 20 },
    { "cudaresize crop-left=50 crop-top=10", 1, 2, 51, 12 },
    { "cudawarpaffine angle=180", 10, 20, 190, 80 },
    { "cudacanny", 10, 20, 10, 20 },
    { "videocrop left=50 top=10 ! cudamirror", 10, 20, 190, 30 },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->filter, CAPS, NULL);
    g_autoptr (GstEvent) event = NULL;
    gdouble x, y;
    gint button;

    gst_buffer_unref (process (harness, frame_with_object ()));
    gst_harness_push_upstream_event (harness,
        gst_navigation_event_new_mouse_button_press (3, c->x, c->y, GST_NAVIGATION_MODIFIER_NONE));
    while (!event || GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION)
      gst_event_take (&event, gst_harness_pull_upstream_event (harness));
    fail_unless (
        gst_navigation_event_parse_mouse_button_event (event, &button, &x, &y) && button == 3);
    fail_unless (
        fabs (x - c->input_x) + fabs (y - c->input_y) < 1e-6, "%s: %g,%g", c->filter, x, y);
  }
}
GST_END_TEST

GST_START_TEST (other_metas_go_by_their_tags)
{
  static const gchar *tags[][3] = { { NULL }, { "video" }, { "video", "colorspace" },
    { "video", "orientation" }, { "memory" }, { "audio" } };
  static const gchar *const names[] = { "Untagged", "OfVideo", "OfColors", "OfOrientation",
    "OfMemory", "OfAudio" };
  static const gchar *const kept[][2] = { { "cudaresize width=100", "yyyynn" },
    { "cudacanny", "yynynn" }, { "cudamirror", "yyynnn" } };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    gst_meta_register_custom (names[i], tags[i], NULL, NULL, NULL);
  FOR_EACH (c, kept)
  {
    GstBuffer *input = frame_with_object ();

    FOR_EACH (name, names)
    gst_buffer_add_custom_meta (input, *name);
    g_autoptr (GstBuffer) output = process_once ((*c)[0], CAPS, input);
    for (guint i = 0; i < G_N_ELEMENTS (names); i++)
      fail_unless ((gst_buffer_get_custom_meta (output, names[i]) != NULL) == ((*c)[1][i] == 'y'),
          "%s, %s", (*c)[0], names[i]);
  }
}
GST_END_TEST

static void
assert_turned (GstHarness *harness, const gchar *reference, const gchar *tag)
{
  g_autofree gchar *orientation = NULL;
  GstTagList *tags;

  assert_same (process (harness, noise_frame (CAPS, 1)),
      process_on_cpu (reference, CAPS, noise_frame (CAPS, 1)));
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (harness->sinkpad, GST_EVENT_TAG, 0);
  gst_event_parse_tag (event, &tags);
  fail_unless (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation) &&
      gst_tag_list_get_tag_size (tags, GST_TAG_TITLE) == 1);
  fail_unless_equals_string (orientation, tag);
}

GST_START_TEST (auto_follows_the_tag_and_resets_it)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror video-direction=auto", CAPS, NULL);

  gst_harness_push_event (harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", GST_TAG_TITLE, "clip", NULL)));
  assert_turned (harness, "cudamirror video-direction=90r", "rotate-0");
  set (harness, "video-direction", "vert");
  assert_turned (harness, "cudamirror video-direction=vert", "rotate-90");
  set (harness, "video-direction", "auto");
  assert_turned (harness, "cudamirror video-direction=90r", "rotate-0");

  gst_harness_push_event (harness, gst_event_new_stream_start ("untagged"));
  assert_same (process (harness, noise_frame (CAPS, 1)), noise_frame (CAPS, 1));
}
GST_END_TEST

GST_START_TEST (a_tag_that_is_refused_goes_on_to_downstream)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror video-direction=auto", CAPS, CAPS);

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  gst_harness_push_event (harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", GST_TAG_TITLE, "clip", NULL)));
  assert_turned (harness, "cudamirror video-direction=identity", "rotate-90");
  assert_one_message (harness, GST_MESSAGE_WARNING, "image-orientation", "downstream");
}
GST_END_TEST

/* Each letter is an event: s and g are tags of the stream's or global scope that turn the picture,
 * S and G are those without an orientation, and a digit starts the stream of that id. */
GST_START_TEST (auto_forgets_a_tag_that_no_longer_holds)
{
  static const struct {
    const gchar *events;
    gboolean turned;
  } cases[] = { { "1s", TRUE }, { "1sS", FALSE }, { "1gG", FALSE }, { "1gS", TRUE },
    { "1sG", TRUE }, { "1g2", FALSE }, { "1s2", FALSE }, { "1s1", TRUE }, { "1g1", TRUE },
    { "1g2g", TRUE } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror video-direction=auto", CAPS, NULL);

    for (const gchar *event = c->events; *event; event++) {
      if (g_ascii_isdigit (*event)) {
        gst_harness_push_event (harness, gst_event_new_stream_start ((gchar[]){ *event, 0 }));
      } else {
        GstTagList *tags =
            gst_tag_list_new (g_ascii_islower (*event) ? GST_TAG_IMAGE_ORIENTATION : GST_TAG_TITLE,
                "rotate-90", NULL);

        gst_tag_list_set_scope (
            tags, g_ascii_tolower (*event) == 'g' ? GST_TAG_SCOPE_GLOBAL : GST_TAG_SCOPE_STREAM);
        gst_harness_push_event (harness, gst_event_new_tag (tags));
      }
      gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    }
    fail_unless (output_info (harness).width == (c->turned ? 100 : 200), "%s", c->events);
  }
}
GST_END_TEST

static gchar *
geometry_of (GstBuffer *frame)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (frame, "CudaGeometryMeta");
  GString *text = g_string_new (NULL);

  for (gint i = 0; meta && i < 8; i++) {
    const GValue *rect = gst_structure_get_value (
        gst_custom_meta_get_structure (meta), i < 4 ? "source-rectangle" : "content-rectangle");

    g_string_append_printf (
        text, "%s%d", i ? " " : "", g_value_get_int (gst_value_array_get_value (rect, i % 4)));
  }
  return g_string_free (text, FALSE);
}

#define LETTERBOX "cudaresize width=100 height=100"

GST_START_TEST (a_resized_frame_says_what_it_shows_until_pixels_move)
{
  static const gchar *const cases[][2] = {
    { LETTERBOX, "0 0 200 100 0 25 100 50" },
    { LETTERBOX " crop-left=150 crop-top=50", "150 50 50 50 0 0 100 100" },
    { "videocrop left=100 ! " LETTERBOX, "0 0 100 100 0 0 100 100" },
    { "cudaresize ! capsfilter caps=" RAW "format=RGB", "0 0 200 100 0 0 200 100" },
    { "cudaresize", "" },
    { LETTERBOX " ! cudacanny ! cudaresize ! " RAW
                "format=RGB ! videoconvert ! capsfilter caps=" RAW "format=BGR",
        "0 0 200 100 0 25 100 50" },
    { LETTERBOX " ! cudaresize width=50", "0 0 100 100 0 0 50 50" },
    { LETTERBOX " ! cudamirror", "" },
    { LETTERBOX " ! cudawarpaffine translate-x=1", "" },
    { LETTERBOX " ! cudaremap map-x=$FILES/xy.npy", "" },
    { LETTERBOX " ! videoscale ! capsfilter caps=" RAW "width=50,height=50", "" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstBuffer) output = process_once ((*c)[0], CAPS, frame_with_object ());
    g_autofree gchar *geometry = geometry_of (output);

    fail_unless_equals_string (geometry, (*c)[1]);
  }
}
GST_END_TEST

/* The second element only converts, so it shows the first one's meta whenever there is one. */
GST_START_TEST (a_recycled_buffer_says_nothing_of_its_earlier_frame)
{
  static const gchar *const steps[][2] = { { "0", "0 0 200 100 0 0 200 100" },
    { "100", "100 0 100 100 50 0 100 100" }, { "120", "120 0 80 100 60 0 80 100" },
    { "0", "0 0 200 100 0 0 200 100" } };
  g_autoptr (GstHarness) harness =
      harness_new ("cudaresize name=first width=200 height=100 ! " CAPS " ! cudaresize", CAPS,
          RAW "format=RGB,width=200,height=100");

  FOR_EACH (step, steps)
  {
    gst_util_set_object_arg (G_OBJECT (child (harness->element, "first")), "crop-left", (*step)[0]);
    for (gint i = 0; i < 8; i++) {
      g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, 1));
      g_autofree gchar *geometry = geometry_of (output);

      fail_unless_equals_string (geometry, (*step)[1]);
      fail_unless_equals_int (
          gst_buffer_get_n_meta (output, gst_meta_get_info ("CudaGeometryMeta")->api), 1);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_buffer_comes_round_again_with_its_geometry_put_right)
{
  g_autoptr (GstHarness) harness = harness_new (LETTERBOX, CAPS, NULL);
  const GQuark seen = g_quark_from_static_string ("seen");
  gint recycled = 0;

  for (gint i = 0; i < 12; i++) {
    g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, 1));
    g_autofree gchar *geometry = geometry_of (output);
    GstStructure *fields =
        gst_custom_meta_get_structure (gst_buffer_get_custom_meta (output, "CudaGeometryMeta"));

    fail_unless_equals_string (geometry, "0 0 200 100 0 25 100 50");
    fail_unless_equals_int (gst_structure_n_fields (fields), 2);
    gst_structure_set (fields, i % 3 ? "source-rectangle" : "note", G_TYPE_INT, i, NULL);
    recycled += gst_mini_object_get_qdata (GST_MINI_OBJECT (output), seen) != NULL;
    gst_mini_object_set_qdata (GST_MINI_OBJECT (output), seen, harness, NULL);
  }
  fail_unless (recycled >= 8, "only %d buffers were used again", recycled);
}
GST_END_TEST

GST_START_TEST (a_held_frame_keeps_its_own_geometry)
{
  g_autoptr (GstHarness) harness = harness_new (LETTERBOX, CAPS, NULL);
  g_autoptr (GstBuffer) held = process (harness, frame_with_object ());

  set (harness, "crop-right", "150");
  for (gint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) later = process (harness, frame_with_object ());
    g_autofree gchar *geometry = geometry_of (later);

    fail_unless_equals_string (geometry, "0 0 50 100 25 0 50 100");
  }
  g_autoptr (GstBuffer) copy = gst_buffer_copy (held);
  g_autofree gchar *geometry = geometry_of (copy);
  fail_unless_equals_string (geometry, "0 0 200 100 0 25 100 50");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, regions_still_frame_their_object);
  tcase_add_test (tests, an_input_that_is_used_again_keeps_its_regions_params);
  tcase_add_test (tests, regions_out_of_sight_are_dropped);
  tcase_add_test (tests, detections_still_frame_their_object);
  tcase_add_test (tests, detections_keep_their_classes_tracks_and_relations);
  tcase_add_test (tests, a_tag_that_is_refused_goes_on_to_downstream);
  tcase_add_test (tests, auto_forgets_a_tag_that_no_longer_holds);
  tcase_add_test (tests, a_resized_frame_says_what_it_shows_until_pixels_move);
  tcase_add_test (tests, a_recycled_buffer_says_nothing_of_its_earlier_frame);
  tcase_add_test (tests, a_buffer_comes_round_again_with_its_geometry_put_right);
  tcase_add_test (tests, a_held_frame_keeps_its_own_geometry);
  tcase_add_test (tests, clicks_reach_what_was_clicked);
  tcase_add_test (tests, other_metas_go_by_their_tags);
  tcase_add_test (tests, auto_follows_the_tag_and_resets_it);
}
