/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/rig.h"

/* Only a test that fails waits this long. */
#define PATIENCE (60 * G_TIME_SPAN_SECOND)

static GstFlowReturn
output_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Output *output = gst_pad_get_element_private (pad);
  const GstFlowReturn flow = g_atomic_int_get (&output->flow);

  g_async_queue_push (output->items, buffer);
  g_mutex_lock (&output->busy);
  g_mutex_unlock (&output->busy);
  return flow;
}

static gboolean
output_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Output *output = gst_pad_get_element_private (pad);

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP || GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    g_async_queue_push (output->items, event);
  else
    gst_event_unref (event);
  return TRUE;
}

static gboolean
output_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const Output *output = gst_pad_get_element_private (pad);
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_pad_query_default (pad, parent, query);
  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) caps = gst_caps_intersect (
      filter ? filter : GST_CAPS_ANY, output->caps ? output->caps : GST_CAPS_ANY);
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

static void
output_open (Output *output, GstPad *from)
{
  output->pad = gst_object_ref_sink (gst_pad_new ("output", GST_PAD_SINK));
  output->items = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);
  gst_pad_set_element_private (output->pad, output);
  gst_pad_set_chain_function (output->pad, output_chain);
  gst_pad_set_event_function (output->pad, output_event);
  gst_pad_set_query_function (output->pad, output_query);
  gst_pad_set_active (output->pad, TRUE);
  fail_unless_equals_int (
      gst_pad_link_full (from, output->pad, GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);
}

static void
output_close (Output *output)
{
  gst_clear_object (&output->pad);
  gst_clear_caps (&output->caps);
  g_clear_pointer (&output->items, g_async_queue_unref);
}

Rig *
rig_new (const gchar *tensor, const gchar *split, gboolean live)
{
  Rig *rig = g_new0 (Rig, 1);

  rig->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  rig->clock = GST_TEST_CLOCK (gst_test_clock_new ());
  rig->live = live;
  gst_pipeline_use_clock (GST_PIPELINE (rig->pipeline), GST_CLOCK (rig->clock));
  rig->tensor = parse ("cudatensor %s", tensor);
  gst_bin_add (GST_BIN (rig->pipeline), rig->tensor);
  if (split) {
    rig->split = parse ("cudatensorsplit %s", split);
    gst_bin_add (GST_BIN (rig->pipeline), rig->split);
    fail_unless (gst_element_link (rig->tensor, rig->split));
  } else {
    output_open (&rig->tensors, rig->tensor->srcpads->data);
  }
  gst_element_set_state (rig->pipeline, GST_STATE_PLAYING);
  return rig;
}

static gchar *
pop_message (Rig *rig, GstClockTime timeout, GstMessageType *type)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (rig->pipeline), timeout, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  *type = GST_MESSAGE_TYPE (message);
  gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

void
rig_expect (Rig *rig, GstMessageType type, const gchar *text)
{
  GstMessageType found = 0;
  g_autofree gchar *message = pop_message (rig, PATIENCE * GST_USECOND, &found);

  fail_unless (message && found == type && strstr (message, text), "\"%s\" is no %s with \"%s\"",
      message, gst_message_type_get_name (type), text);
}

void
rig_free (Rig *rig)
{
  GstMessageType type;

  gst_element_set_state (rig->pipeline, GST_STATE_READY);
  g_autofree gchar *message = pop_message (rig, 0, &type);
  pipeline_free (rig->pipeline);
  gst_object_unref (rig->tensor);
  gst_clear_object (&rig->split);
  gst_object_unref (rig->clock);
  output_close (&rig->tensors);
  for (guint i = 0; i < RIG_STREAMS; i++) {
    gst_clear_object (&rig->cameras[i]);
    output_close (&rig->streams[i]);
  }
  g_free (rig);
  fail_if (message, "unexpected message: %s", message);
}

static gboolean
camera_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const Rig *rig = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, rig->live, rig->live ? FRAME : 0, GST_CLOCK_TIME_NONE);
  return TRUE;
}

static GstPad *
request (GstElement *element, const gchar *prefix, guint stream)
{
  g_autofree gchar *name = g_strdup_printf ("%s_%u", prefix, stream);
  GstPad *pad = gst_element_request_pad_simple (element, name);

  fail_unless (pad);
  return pad;
}

void
rig_add_branch (Rig *rig, guint stream)
{
  g_autoptr (GstPad) branch = request (rig->split, "src", stream);

  output_open (&rig->streams[stream], branch);
}

void
rig_add_camera (Rig *rig, guint stream, const gchar *caps)
{
  g_autoptr (GstPad) sink = request (rig->tensor, "sink", stream);
  g_autofree gchar *id = g_strdup_printf ("camera-%u", stream);
  GstPad *camera = rig->cameras[stream] = gst_object_ref_sink (gst_pad_new (id, GST_PAD_SRC));
  GstSegment segment;

  if (rig->split && !rig->streams[stream].pad)
    rig_add_branch (rig, stream);
  gst_pad_set_element_private (camera, rig);
  gst_pad_set_query_function (camera, camera_query);
  gst_pad_set_active (camera, TRUE);
  fail_unless_equals_int (gst_pad_link (camera, sink), GST_PAD_LINK_OK);
  if (!caps)
    return;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  rig_send (rig, stream, gst_event_new_stream_start (id));
  rig_set_caps (rig, stream, caps);
  rig_send (rig, stream, gst_event_new_segment (&segment));
}

void
rig_remove_camera (Rig *rig, guint stream)
{
  g_autoptr (GstPad) sink = gst_pad_get_peer (rig->cameras[stream]);

  gst_element_release_request_pad (rig->tensor, sink);
  gst_clear_object (&rig->cameras[stream]);
}

void
rig_send (Rig *rig, guint stream, GstEvent *event)
{
  fail_unless (gst_pad_push_event (rig->cameras[stream], event));
}

void
rig_set_caps (Rig *rig, guint stream, const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);

  rig_send (rig, stream, gst_event_new_caps (parsed));
}

void
rig_push (Rig *rig, guint stream, guint number, GstBuffer *frame)
{
  frame = gst_buffer_make_writable (frame);
  GST_BUFFER_PTS (frame) = number * FRAME;
  GST_BUFFER_DURATION (frame) = FRAME;
  fail_unless_equals_int (gst_pad_push (rig->cameras[stream], frame), GST_FLOW_OK);
}

GstBuffer *
rig_noise (Rig *rig, guint stream, guint number)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->cameras[stream]);
  g_autofree gchar *text = gst_caps_to_string (caps);

  return noise_frame (text, number * RIG_STREAMS + stream + 1);
}

void
rig_push_noise (Rig *rig, guint stream, guint number)
{
  rig_push (rig, stream, number, rig_noise (rig, stream, number));
}

void
rig_expect_noise (Rig *rig, guint stream, guint number)
{
  g_autoptr (GstCaps) sent = gst_pad_get_current_caps (rig->cameras[stream]);
  GstBuffer *frame = rig_pull (rig, &rig->streams[stream]);
  g_autoptr (GstCaps) received = gst_pad_get_current_caps (rig->streams[stream].pad);

  gst_check_caps_equal (received, sent);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), number * FRAME);
  assert_same (frame, rig_noise (rig, stream, number));
}

void
rig_set_time (Rig *rig, GstClockTime time)
{
  gst_test_clock_set_time (rig->clock, time);
}

void
rig_await_deadline (Rig *rig, GstClockTime deadline)
{
  const gint64 end = g_get_monotonic_time () + PATIENCE;

  while (gst_test_clock_get_next_entry_time (rig->clock) != deadline) {
    fail_unless (g_get_monotonic_time () < end, "cudatensor does not wait for %" GST_TIME_FORMAT,
        GST_TIME_ARGS (deadline));
    g_usleep (200);
  }
}

/* A test clock wakes nobody by itself, not even for a time that has passed. */
static GstMiniObject *
pull_item (Rig *rig, Output *output)
{
  const gint64 end = g_get_monotonic_time () + PATIENCE;
  GstMiniObject *item;

  while (!(item = g_async_queue_timeout_pop (output->items, 200))) {
    GstClockID due = gst_test_clock_process_next_clock_id (rig->clock);

    if (due)
      gst_clock_id_unref (due);
    fail_unless (g_get_monotonic_time () < end, "nothing came out");
  }
  return item;
}

GstBuffer *
rig_pull (Rig *rig, Output *output)
{
  GstMiniObject *item = pull_item (rig, output);

  fail_unless (GST_IS_BUFFER (item), "%s came first", GST_EVENT_TYPE_NAME (item));
  return GST_BUFFER (item);
}

static GstEvent *
pull_event (Rig *rig, Output *output, GstEventType type)
{
  GstMiniObject *item = pull_item (rig, output);

  fail_unless (GST_IS_EVENT (item) && GST_EVENT_TYPE (item) == type, "no %s came",
      gst_event_type_get_name (type));
  return GST_EVENT (item);
}

GstClockTime
rig_pull_gap (Rig *rig, Output *output)
{
  g_autoptr (GstEvent) gap = pull_event (rig, output, GST_EVENT_GAP);
  GstClockTime pts;

  gst_event_parse_gap (gap, &pts, NULL);
  return pts;
}

void
rig_pull_end (Rig *rig, Output *output)
{
  gst_event_unref (pull_event (rig, output, GST_EVENT_EOS));
}

guint64
dropped_by (gpointer element_or_pad)
{
  guint64 dropped;

  g_object_get (element_or_pad, "dropped", &dropped, NULL);
  return dropped;
}

const GstStructure *
tensor_meta (GstBuffer *tensor)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (tensor, "CudaTensorMeta");

  fail_unless (meta);
  return gst_custom_meta_get_structure (meta);
}

guint
count_listed (GstBuffer *tensor, const gchar *list)
{
  return gst_value_array_get_size (gst_structure_get_value (tensor_meta (tensor), list));
}

const GstStructure *
listed (GstBuffer *tensor, const gchar *list, guint index)
{
  fail_unless (index < count_listed (tensor, list));
  return gst_value_get_structure (
      gst_value_array_get_value (gst_structure_get_value (tensor_meta (tensor), list), index));
}

void
assert_fields (const GstStructure *structure, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *fields = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *text = g_strconcat ("expected,", fields, NULL);
  g_autoptr (GstStructure) expected = gst_structure_from_string (text, NULL);
  for (gint i = 0; i < gst_structure_n_fields (expected); i++) {
    const gchar *name = gst_structure_nth_field_name (expected, i);
    const GValue *value = gst_structure_get_value (structure, name);
    g_autofree gchar *found = value ? gst_value_serialize (value) : NULL;
    g_autofree gchar *wanted = gst_value_serialize (gst_structure_get_value (expected, name));

    fail_unless (g_strcmp0 (found, wanted) == 0, "%s is %s, not %s", name, found, wanted);
  }
}

void
assert_frames (GstBuffer *tensor, const gchar *expected)
{
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < count_listed (tensor, "frames"); i++) {
    guint64 time;
    guint stream;

    fail_unless (gst_structure_get (listed (tensor, "frames", i), "stream", G_TYPE_UINT, &stream,
        "running-time", G_TYPE_UINT64, &time, NULL));
    g_string_append_printf (found, "%s%u:%u", i ? " " : "", stream, (guint) (time / FRAME));
  }
  fail_unless_equals_string (found->str, expected);
}

GstVideoRegionOfInterestMeta *
add_region (GstBuffer *frame, const gchar *label, gint id, gint x, gint y, gint width, gint height)
{
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_add_video_region_of_interest_meta (frame, label, x, y, width, height);

  meta->id = id;
  return meta;
}

GstBuffer *
tensor_of (const gchar *properties, const gchar *caps, GstBuffer *frame)
{
  g_autoptr (Rig) rig = rig_new (properties, NULL, FALSE);

  rig_add_camera (rig, 0, caps);
  rig_push (rig, 0, 0, frame);
  return rig_pull (rig, &rig->tensors);
}
