/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudazones, what cudadraw shows of it and of a region's details, and cudajsonenc. */
#include "tests/check/objects.h"

#define LINE "lines=\"200 240 440 240\""
#define ZONE "zones=\"200 200, 440 200, 440 400, 200 400\""

typedef struct {
  gint x, y; /* of the feet */
} Stop;

static void
add_events (GstHarness *harness, GString *events)
{
  for (GstMessage *message;
       (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (harness->element), GST_MESSAGE_ELEMENT));
       gst_message_unref (message)) {
    const GstStructure *event = gst_message_get_structure (message);
    const gchar *direction = gst_structure_get_string (event, "direction");
    guint64 dwell;
    guint count = 0;

    gst_structure_get_uint (event, "count", &count);
    g_string_append_printf (events, "%s%s %s", events->len ? ", " : "",
        gst_structure_get_string (event, "name"),
        direction ? direction : gst_structure_get_string (event, "event"));
    g_string_append_printf (events, " %u", count);
    if (gst_structure_get_uint64 (event, "dwell", &dwell))
      g_string_append_printf (
          events, " after %d s", (gint) ((dwell + GST_SECOND / 2) / GST_SECOND));
  }
}

/* One person takes two seconds from each stop to the next, with jitter, and then is gone. */
static gchar *
walk (GstHarness *harness, const Stop *stops)
{
  GString *events = g_string_new (NULL);
  Random random = { 1 };
  gint frame = 0;

  for (const Stop *to = stops + 1; to->x; to++) {
    for (gint step = 0; step <= 50; step++) {
      const gint x = to[-1].x + (to->x - to[-1].x) * step / 50 + random_int (&random, -5, 5),
                 y = to[-1].y + (to->y - to[-1].y) * step / 50 + random_int (&random, -5, 5);
      const Sight person = { x - 20, y - 90, 40, 90 };

      gst_buffer_unref (process (harness, frame_with (FRAME * frame++, &person, 1, NULL)));
    }
  }
  gst_buffer_unref (process (harness, frame_with (FRAME * frame + 3 * GST_SECOND, NULL, 0, NULL)));
  add_events (harness, events);
  return g_string_free (events, FALSE);
}

GST_START_TEST (walks_give_their_events)
{
  static const struct {
    const gchar *properties;
    Stop stops[6];
    const gchar *events;
  } cases[] = {
    { LINE, { { 300, 150 }, { 300, 330 } }, "line1 down 1" },
    { LINE, { { 300, 150 }, { 300, 330 }, { 300, 150 }, { 300, 330 } },
        "line1 down 1, line1 up 1, line1 down 2" },
    { LINE, { { 300, 150 }, { 300, 240 }, { 300, 240 }, { 300, 150 } }, "" },
    { LINE, { { 300, 150 }, { 300, 240 }, { 340, 240 }, { 300, 330 } }, "line1 down 1" },
    { LINE, { { 220, 240 }, { 400, 240 } }, "" },
    { LINE, { { 100, 150 }, { 100, 330 }, { 300, 330 }, { 300, 150 } }, "line1 up 1" },
    { LINE " anchor=center", { { 300, 150 }, { 300, 270 } }, "" },
    { "lines=\"0.5 1 0.5 0 | 0 470 640 470\" names=door,edge",
        { { 200, 400 }, { 400, 400 }, { 400, 520 } }, "door right 1, edge down 1" },
    { ZONE, { { 100, 300 }, { 320, 300 }, { 540, 300 } },
        "zone1 entered 1, zone1 left 0 after 2 s" },
    { ZONE, { { 200, 220 }, { 200, 380 } }, "" },
    { ZONE, { { 300, 300 }, { 320, 300 } }, "zone1 entered 1, zone1 left 0 after 2 s" },
    { "zones=\"0 0.5, 1 0.5, 1 1, 0 1\"", { { 300, 500 }, { 400, 500 } },
        "zone1 entered 1, zone1 left 0 after 2 s" },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *description = g_strconcat ("cudatrack ! cudazones ", c->properties, NULL);
    g_autoptr (GstHarness) harness = harness_new (description, SCENE, NULL);
    g_autofree gchar *events = walk (harness, c->stops);

    assert_equals_string (events, c->events);
  }
}
GST_END_TEST

GST_START_TEST (directions_are_those_of_the_upright_picture)
{
  g_autoptr (GstHarness) harness = harness_new ("cudatrack ! cudazones " LINE, SCENE, NULL);

  gst_harness_push_event (
      harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));

  g_autofree gchar *events = walk (harness, (const Stop[]){ { 300, 180 }, { 300, 380 }, { 0 } });
  assert_equals_string (events, "line1 left 1");
}
GST_END_TEST

GST_START_TEST (slips_get_a_message)
{
  static const struct {
    const gchar *description, *text;
    GstMessageType type;
  } cases[] = { { "cudazones " LINE, "put cudatrack in front", GST_MESSAGE_WARNING },
    { "cudatrack ! cudazones", "without lines or zones", GST_MESSAGE_WARNING },
    { "cudatrack ! cudazones lines=\"700 0 700 400\"", "outside", GST_MESSAGE_WARNING },
    { "cudatrack ! cudazones names=a,b " LINE, "2 names for 1", GST_MESSAGE_WARNING },
    { "cudazones lines=\"0 0 9 9 0 9 9 0\"", "put | between lines", GST_MESSAGE_ERROR },
    { "cudazones lines=\"5 5 5 5\"", "ends where it starts", GST_MESSAGE_ERROR } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, SCENE, NULL);

    for (gint i = 0; i < 2; i++)
      gst_harness_push (harness, frame_with (i * FRAME, &(Sight){ 9, 9, 40, 90 }, 1, NULL));
    assert_one_message (harness, c->type, c->text, "");
  }
}
GST_END_TEST

static GstBuffer *
frame_with_details (void)
{
  static const gfloat points[] = { 0.25F, 0.5F, 1, 0.75F, 0.25F, 0.25F },
                      embedding[] = { 0.5F, -2 };
  GstBuffer *frame = frame_with (0, &(Sight){ 100, 200, 200, 100, "a \"b\"\n\xff" }, 1, SCENE);
  GstStructure *details = gst_structure_from_string (
      "details, attributes=(structure)<\"attribute,name=colour,text=red,score=(double)0.87;\">",
      NULL);
  g_autoptr (GBytes) point_bytes = g_bytes_new (points, sizeof points),
                     embedding_bytes = g_bytes_new (embedding, sizeof embedding);

  gst_structure_set (details, "points", G_TYPE_BYTES, point_bytes, "embedding", G_TYPE_BYTES,
      embedding_bytes, NULL);
  gst_video_region_of_interest_meta_add_param (
      gst_buffer_get_video_region_of_interest_meta_id (frame, 0), details);
  return frame;
}

static gchar *
line_of (GstHarness *harness, GstBuffer *frame)
{
  g_autoptr (GstBuffer) line = process (harness, frame);
  gchar *text = g_malloc0 (gst_buffer_get_size (line) + 1);

  gst_buffer_extract (line, 0, text, gst_buffer_get_size (line));
  return text;
}

GST_START_TEST (json_has_details_and_events_where_the_geometry_took_them)
{
  g_autoptr (GstHarness) harness = harness_new (
      "cudatrack ! cudazones zones=\"0 0 640 0 640 480 0 480\" ! cudamirror ! cudajsonenc", SCENE,
      NULL);
  g_autofree gchar *line = line_of (harness, frame_with_details ());

  assert_equals_string (line,
      "{\"running-time\":0,\"width\":640,\"height\":480,\"regions\":[{\"id\":0,"
      "\"label\":\"a \\\"b\\\"\\n\uFFFD\",\"score\":null,\"box\":[340,200,200,100],\"track-id\":1,"
      "\"attributes\":[{\"name\":\"colour\",\"text\":\"red\",\"score\":0.87}],"
      "\"points\":[[490.0,250.0,1.0],[390.0,225.0,0.25]],\"embedding\":[0.5,-2.0]}],"
      "\"events\":[{\"event\":\"entered\",\"name\":\"zone1\",\"track-id\":1,"
      "\"label\":\"a \\\"b\\\"\\n\uFFFD\",\"count\":1}]}\n");
}
GST_END_TEST

GST_START_TEST (json_leaves_out_frames_with_nothing)
{
  g_autoptr (GstHarness)
      harness = harness_new ("cudajsonenc", SCENE, NULL),
      analysed =
          harness_new ("cudablobs ! cudazones " LINE " labels=none ! cudajsonenc", SCENE, NULL);

  fail_unless_equals_int (gst_harness_push (harness, frame_with (0, NULL, 0, NULL)), GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_push (analysed, frame_with (0, NULL, 0, SCENE)), GST_FLOW_OK);
  fail_unless_equals_int (
      gst_harness_buffers_received (harness) + gst_harness_buffers_received (analysed), 0);
  set (harness, "empty", "true");

  g_autofree gchar *empty = line_of (harness, frame_with (FRAME, NULL, 0, NULL)),
                   *blob = line_of (analysed, filled_frame (SCENE, 255));
  assert_equals_string (
      empty, "{\"running-time\":40000000,\"width\":640,\"height\":480,\"regions\":[]}\n");
  fail_unless (strstr (blob, "\"cudablobs\":{\"total\":1,") &&
          strstr (blob, "\"counts\":[{\"name\":\"line1\",\"up\":0,\"down\":0}]"),
      "%s", blob);
}
GST_END_TEST

GST_START_TEST (lines_and_sure_points_are_drawn)
{
  const GstVideoInfo info = info_of (SCENE);
  g_autoptr (GstBuffer) drawn = process_once (
      "cudatrack ! cudazones lines=\"400 400 600 420\" zones=\"20 20 80 20 80 120\" ! "
      "cudadraw color=0xffffffff show-text=false",
      SCENE, frame_with_details ());
  static const gint white[][2] = { { 400, 400 }, { 500, 410 }, { 600, 420 }, { 50, 20 }, { 80, 70 },
    { 50, 70 }, { 150, 250 } },
                    black[][2] = { { 390, 399 }, { 610, 421 }, { 500, 415 }, { 70, 50 },
                      { 250, 225 } };

  FOR_EACH (at, white)
  fail_unless (sample_at (drawn, &info, 0, (*at)[0], (*at)[1]) > 200, "%d", (gint) (at - white));
  FOR_EACH (at, black)
  fail_unless_equals_int (sample_at (drawn, &info, 0, (*at)[0], (*at)[1]), 0);
}
GST_END_TEST

static gint
count_lit (GstBuffer *frame, gint y)
{
  const GstVideoInfo info = info_of (SCENE);
  gint count = 0;

  for (gint x = 0; x < info.width; x++)
    count += sample_at (frame, &info, 0, x, y) > 0;
  return count;
}

GST_START_TEST (tags_have_the_track_and_a_row_for_each_attribute)
{
#define DRAW "cudadraw color=0xffffffff line-width=0"
  if (!can_run (HAVE_PANGO, "Pango"))
    return;

  const Sight person = { 100, 200, 200, 100 };
  g_autoptr (GstBuffer)
      plain = process_once (DRAW, SCENE, frame_with (0, &person, 1, SCENE)),
      tracked = process_once ("cudatrack ! " DRAW, SCENE, frame_with (0, &person, 1, SCENE)),
      detailed = process_once (DRAW, SCENE, frame_with_details ());

  fail_unless (count_lit (tracked, 199) > count_lit (plain, 199) + 5);
  fail_unless (count_lit (plain, 200) == 0 && count_lit (detailed, 200) > 30);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, walks_give_their_events);
  tcase_add_test (tests, directions_are_those_of_the_upright_picture);
  tcase_add_test (tests, slips_get_a_message);
  tcase_add_test (tests, json_has_details_and_events_where_the_geometry_took_them);
  tcase_add_test (tests, json_leaves_out_frames_with_nothing);
  tcase_add_test (tests, lines_and_sure_points_are_drawn);
  tcase_add_test (tests, tags_have_the_track_and_a_row_for_each_attribute);
}
