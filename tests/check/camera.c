/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacamerasrc against RTSP servers that are absent, die, stall or refuse. */
#include <signal.h>

#include "tests/check/camera-server.h"
#include "tests/check/support.h"

#define PASSWORD "s3cr3t"
#define CAMERA "cudacamerasrc name=camera "
#define UDP "uri=rtsp://127.0.0.1:%u/camera "
/* Over TCP, a server's death is noticed at once. */
#define TCP "uri=rtspt://127.0.0.1:%u/camera "
#define SINK "! fakesink name=sink "

/* What has passed a pad. */
typedef struct {
  gint frames, gaps, width, starts, segments, flushes, ends, steps_back;
  GstClockTime last_time;
} Stream;

/* A pipeline, and what its element "camera" has done. */
typedef struct {
  GstElement *pipeline;
  Stream stream;
  gint connections, losses, warnings, errors, ends;
  gboolean is_connected;
  gint n_children, n_audio_decoders; /* the first counts those that are alive */
  GString *printed;                  /* every message, notification and line of our log */
} Run;

/* For the fields of both. */
static GMutex lock;
static GCond changed;

#define LOCK_SCOPE G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)
#define WAIT_UNTIL(condition) \
  G_STMT_START \
  { \
    const gint64 limit = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND; \
    gboolean is_in_time = TRUE; \
    g_mutex_lock (&lock); \
    while (is_in_time && !(condition)) \
      is_in_time = g_cond_wait_until (&changed, &lock, limit); \
    g_mutex_unlock (&lock); \
    fail_unless (is_in_time, "never came: " #condition); \
  } \
  G_STMT_END

static gint
read_count (const gint *count)
{
  LOCK_SCOPE;

  return *count;
}

static void
add_to_count (gint *count, gint step)
{
  LOCK_SCOPE;

  *count += step;
  g_cond_broadcast (&changed);
}

static void
wait_for_more (const gint *count, gint more)
{
  const gint wanted = read_count (count) + more;

  WAIT_UNTIL (*count >= wanted);
}

static void
note_time (Stream *stream, GstClockTime time)
{
  stream->steps_back += !GST_CLOCK_TIME_IS_VALID (time) || time < stream->last_time;
  stream->last_time = time;
}

static void
note_event (Stream *stream, GstEvent *event)
{
  GstClockTime time, duration;
  GstCaps *caps;

  stream->starts += GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START;
  stream->segments += GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT;
  stream->flushes += GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START;
  stream->ends += GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &time, &duration);
    note_time (stream, time);
    note_time (stream, time + duration);
    stream->gaps++;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &stream->width);
  }
}

static GstPadProbeReturn
note_data (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  LOCK_SCOPE;
  Stream *stream = data;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    note_time (stream, GST_BUFFER_PTS (info->data));
    stream->frames++;
  } else {
    note_event (stream, info->data);
  }
  g_cond_broadcast (&changed);
  return GST_PAD_PROBE_OK;
}

static void
watch (GstElement *pipeline, const gchar *element, const gchar *pad_name, Stream *stream)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (child (pipeline, element), pad_name);

  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      note_data, stream, NULL);
}

static GstBusSyncReply
note_message (GstBus *bus, GstMessage *message, gpointer data)
{
  const GstStructure *structure = gst_message_get_structure (message);
  g_autofree gchar *text = structure ? gst_structure_to_string (structure) : g_strdup ("");
  g_autoptr (GError) error = NULL;
  Run *run = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &error, NULL);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);

  g_mutex_lock (&lock);
  g_string_append_printf (run->printed, "%s %s\n", text, error ? error->message : "");
  run->warnings += GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING;
  run->errors += GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
  run->ends += GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  if (gst_message_has_name (message, "cudacamerasrc") &&
      g_str_equal (GST_MESSAGE_SRC_NAME (message), "camera")) {
    gst_structure_get_boolean (structure, "connected", &run->is_connected);
    run->connections += run->is_connected;
    run->losses += !run->is_connected && gst_structure_get_string (structure, "reason");
  }
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
note_log (GstDebugCategory *category, GstDebugLevel level, const gchar *file, const gchar *function,
    gint line, GObject *object, GstDebugMessage *message, gpointer data)
{
  const gchar *text = gst_debug_message_get (message);
  LOCK_SCOPE;

  g_string_append_printf (((Run *) data)->printed, "%s\n", text);
}

static void
note_death (gpointer data, GObject *element)
{
  add_to_count (&((Run *) data)->n_children, -1);
}

static void
note_child (GstBin *camera, GstBin *parent, GstElement *element, Run *run)
{
  const gchar *klass = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  add_to_count (&run->n_children, 1);
  add_to_count (&run->n_audio_decoders, klass && strstr (klass, "Decoder/Audio"));
  g_object_weak_ref (G_OBJECT (element), note_death, run);
}

static gboolean
has_element (const gchar *name)
{
  return gst_registry_check_feature_version (gst_registry_get (), name, 1, 0, 0);
}

static gboolean
has_plugins (void)
{
  return can_run (
      has_element ("rtspsrc") && has_element ("uridecodebin3") && has_element ("jpegdec"),
      "rtspsrc, uridecodebin3 and jpegdec");
}

/* Takes the pipeline. */
static void
run_init (Run *run, GstElement *pipeline)
{
  *run = (Run){ .pipeline = pipeline, .printed = g_string_new (NULL) };
  /* rtspsrc 1.22 causes this by itself, if it is stopped as it starts. */
  gst_check_add_log_filter ("GStreamer", G_LOG_LEVEL_CRITICAL,
      g_regex_new ("^gst_event_set_seqnum: ", 0, 0, NULL), NULL, NULL, NULL);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), note_message, run, NULL);
  watch (pipeline, "camera", "src", &run->stream);
  g_signal_connect (child (pipeline, "camera"), "deep-element-added", G_CALLBACK (note_child), run);
}

static void
run_play (Run *run)
{
  GstState state;

  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  fail_unless_equals_int (gst_element_get_state (run->pipeline, &state, NULL, 60 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
  fail_unless_equals_int (state, GST_STATE_PLAYING);
}

static void
run_clear (Run *run)
{
  pipeline_free (run->pipeline);
  WAIT_UNTIL (run->n_children == 0);
  gst_check_clear_log_filter ();
  fail_if (strstr (run->printed->str, PASSWORD), "%.200s",
      MAX (strstr (run->printed->str, PASSWORD) - 150, run->printed->str));
  g_string_free (run->printed, TRUE);
}

/* Ends it as gst-launch -e does. Fails unless there was one unbroken stream up to then. */
static void
run_finish (Run *run)
{
  fail_unless_equals_int (read_count (&run->stream.ends), 0);
  fail_unless (gst_element_send_event (run->pipeline, gst_event_new_eos ()));
  WAIT_UNTIL (run->ends > 0 || run->errors > 0);
  run_clear (run);
  fail_unless_equals_int (run->errors, 0);
  fail_unless_equals_int (run->stream.starts, 1);
  fail_unless_equals_int (run->stream.segments, 1);
  fail_unless_equals_int (run->stream.flushes, 0);
  fail_unless_equals_int (run->stream.steps_back, 0);
  fail_unless_equals_int (run->n_audio_decoders, 0);
}

static void
wait_for_video (Run *run, gint width)
{
  WAIT_UNTIL (run->is_connected && run->stream.width == width);
  wait_for_more (&run->stream.frames, 5);
}

static void
wait_for_gaps (Run *run)
{
  WAIT_UNTIL (run->losses > 0 && !run->is_connected);
  wait_for_more (&run->stream.gaps, 2);
}

GST_START_TEST (a_camera_may_be_absent_die_and_return_with_another_size)
{
  g_autoptr (Server) server = server_new ();
  Run run;

  if (!has_plugins ())
    return;
  run_init (&run, parse (CAMERA TCP SINK "sync=true", server->port));
  run_play (&run);
  wait_for_gaps (&run);
  if (server_start (server, 64, NULL)) {
    wait_for_video (&run, 64);
    server_kill (server);
    wait_for_gaps (&run);
    server_start (server, 96, NULL);
    wait_for_video (&run, 96);
  }
  run_finish (&run);
  fail_unless_equals_int (run.warnings, 0);
}
GST_END_TEST

GST_START_TEST (a_stalled_camera_times_out)
{
  g_autoptr (Server) server = server_new ();
  Run run;

  if (!has_plugins () || !server_start (server, 64, NULL))
    return;
  run_init (&run, parse (CAMERA UDP "timeout=1000000000 " SINK, server->port));
  run_play (&run);
  wait_for_video (&run, 64);
  kill (server->pid, SIGSTOP);
  wait_for_gaps (&run);
  WAIT_UNTIL (strstr (run.printed->str, "timeout"));
  kill (server->pid, SIGCONT);
  wait_for_video (&run, 64);
  kill (server->pid, SIGSTOP);
  run_finish (&run);
}
GST_END_TEST

static guint
count_lines (const GString *text, const gchar *part)
{
  guint count = 0;

  for (const gchar *at = strstr (text->str, part); at; at = strstr (at + 1, part))
    count++;
  return count;
}

GST_START_TEST (a_wrong_password_gets_one_warning_and_is_never_printed)
{
  g_autoptr (Server) server = server_new ();
  Run run;

  if (!has_plugins () || !server_start (server, 64, "another"))
    return;
  run_init (&run, parse (CAMERA SINK));
  gst_element_add_property_deep_notify_watch (run.pipeline, "uri", TRUE);
  const gchar *const others[] = { "current-uri", "location", "user-pw", "caps" };
  FOR_EACH (name, others)
  gst_element_add_property_deep_notify_watch (run.pipeline, *name, TRUE);
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (note_log, &run, NULL);
  gst_debug_set_threshold_for_name ("cudafilters", GST_LEVEL_TRACE);

  g_autofree gchar *uri =
      g_strdup_printf ("rtspt://user:" PASSWORD "@127.0.0.1:%u/camera", server->port);
  g_object_set (child (run.pipeline, "camera"), "uri", uri, NULL);
  run_play (&run);
  WAIT_UNTIL (run.warnings > 0 && count_lines (run.printed, "not connected: ") >= 3);
  WAIT_UNTIL (strstr (run.printed->str, "refuses the user name or the password"));
  server_kill (server);
  server_start (server, 64, PASSWORD);
  wait_for_video (&run, 64);

  gst_debug_unset_threshold_for_name ("cudafilters");
  gst_element_set_state (run.pipeline, GST_STATE_NULL);
  gst_debug_remove_log_function (note_log);
  gst_debug_add_log_function (gst_debug_log_default, NULL, NULL);
  run_clear (&run);
  fail_unless_equals_int (run.warnings, 1);
  fail_unless_equals_int (run.errors, 0);
}
GST_END_TEST

GST_START_TEST (the_uri_reads_back_without_passwords)
{
  static const gchar *const uris[][2] = {
    { "rtsp://camera:554/1", "rtsp://camera:554/1" },
    { "rtsp://user@camera:554/1", "rtsp://user@camera:554/1" },
    { "rtsp://user:abc@[::1]:554/1", "rtsp://user:***@[::1]:554/1" },
    { "rtsp://user:a@b/c?d=e:f@camera/1", "rtsp://user:***@camera/1" },
    { "rtsp://user:key=a@camera/1", "rtsp://user:***@camera/1" },
    { "user:abc@camera/1", "user:***@camera/1" },
    { "http://camera:80/1?Password=a@b&size=2", "http://camera:80/1?Password=***&size=2" },
    { "srt://camera:7001?passphrase=abc", "srt://camera:7001?passphrase=***" },
  };
  g_autoptr (GstElement) camera = parse ("cudacamerasrc");

  FOR_EACH (uri, uris)
  {
    g_autofree gchar *shown = NULL;

    g_object_set (camera, "uri", (*uri)[0], NULL);
    g_object_get (camera, "uri", &shown, NULL);
    assert_equals_string (shown, (*uri)[1]);
  }
}
GST_END_TEST

/* Takes the pipeline. */
static void
assert_error (GstElement *pipeline, const gchar *text)
{
  Run run;

  run_init (&run, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  WAIT_UNTIL (run.errors > 0 && strstr (run.printed->str, text));
  run_clear (&run);
  fail_unless_equals_int (run.errors, 1);
}

GST_START_TEST (an_unusable_uri_is_an_error)
{
  assert_error (parse (CAMERA SINK), "uri is not set");
  assert_error (parse (CAMERA "uri=user:" PASSWORD "@camera " SINK), "user:***@camera");
  assert_error (parse (CAMERA "uri=unknown://user:" PASSWORD "@camera " SINK), "no plugin reads");
}
GST_END_TEST

GST_START_TEST (a_missing_decoder_or_refused_caps_are_an_error)
{
  g_autoptr (Server) server = server_new ();

  if (!has_plugins () || !server_start (server, 64, NULL))
    return;
  assert_error (parse (CAMERA TCP "! " RAW "width=32 " SINK, server->port), "not-negotiated");

  g_autoptr (GstCaps) jpeg = gst_caps_new_empty_simple ("image/jpeg");
  GList *all = gst_element_factory_list_get_elements (GST_ELEMENT_FACTORY_TYPE_DECODER, 1);
  GList *decoders = gst_element_factory_list_filter (all, jpeg, GST_PAD_SINK, FALSE);
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (guint));

  for (const GList *decoder = decoders; decoder; decoder = decoder->next) {
    const guint rank = gst_plugin_feature_get_rank (decoder->data);

    g_array_append_val (ranks, rank);
    gst_plugin_feature_set_rank (decoder->data, GST_RANK_NONE);
  }
  assert_error (parse (CAMERA TCP SINK, server->port), "a plugin is missing");
  for (guint i = 0; i < ranks->len; i++)
    gst_plugin_feature_set_rank (g_list_nth_data (decoders, i), g_array_index (ranks, guint, i));
  gst_plugin_feature_list_free (decoders);
  gst_plugin_feature_list_free (all);
}
GST_END_TEST

GST_START_TEST (another_camera_loses_no_frame)
{
  g_autoptr (Server) server = server_new (), other = server_new ();
  Stream sent = { 0 }, received = { 0 }, own = { 0 };
  Run run;

  if (!has_plugins () || !server_start (other, 96, NULL))
    return;
  run_init (&run,
      parse ("cudatensor name=batch width=32 height=32 ! cudatensorsplit name=split " CAMERA TCP
             "! batch.sink_0 cudacamerasrc name=other " TCP "! batch.sink_1 "
             "split.src_0 " SINK "split.src_1 ! fakesink name=other-sink",
          server->port, other->port));
  watch (run.pipeline, "other", "src", &sent);
  watch (run.pipeline, "other-sink", "sink", &received);
  watch (run.pipeline, "sink", "sink", &own);
  run_play (&run);
  wait_for_more (&received.frames, 5);
  server_start (server, 64, NULL);
  wait_for_more (&own.frames, 5);
  server_kill (server);
  wait_for_gaps (&run);
  wait_for_more (&received.frames, 5);
  run_finish (&run);
  fail_unless_equals_int (received.frames, sent.frames);
}
GST_END_TEST

GST_START_TEST (a_recording_goes_on_and_ends_while_disconnected)
{
  g_autoptr (Server) server = server_new ();
  const gchar *encoder = has_element ("x264enc") ? "x264enc ! mp4mux" : "jpegenc ! qtmux";
  Stream recorded = { 0 };
  Run run;

  if (!has_plugins () || !server_start (server, 64, NULL))
    return;
  run_init (&run,
      parse (CAMERA TCP "! cudaresize width=128 height=72 qos=false ! %s "
                        "! filesink location=$FILES/camera.mp4 async=false",
          server->port, encoder));
  run_play (&run);
  wait_for_video (&run, 64);
  server_kill (server);
  server_start (server, 96, NULL);
  wait_for_video (&run, 96);
  server_kill (server);
  wait_for_gaps (&run);
  run_finish (&run);

  GstElement *player = parse ("filesrc location=$FILES/camera.mp4 ! qtdemux " SINK);
  watch (player, "sink", "sink", &recorded);
  assert_equals_string (play (player), NULL);
  pipeline_free (player);
  fail_unless_equals_int (recorded.frames, run.stream.frames);
}
GST_END_TEST

static void
step_through_states (Run *run, const gint *count, gint more, GstState lowest)
{
  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  wait_for_more (count, more);
  fail_if (gst_element_set_state (run->pipeline, lowest) == GST_STATE_CHANGE_FAILURE);
}

static void
count_child (GstBin *camera, GstBin *parent, GstElement *element, gint *count)
{
  add_to_count (count, 1);
}

/* Each element that a connection adds marks a moment of its start. */
GST_START_TEST (the_state_changes_at_any_moment)
{
  static const GstState states[] = { GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_NULL };
  g_autoptr (Server) server = server_new ();
  gint added = 0;
  Run run;

  if (!has_plugins () || !server_start (server, 64, NULL))
    return;
  run_init (&run, parse (CAMERA TCP SINK "sync=true", server->port));
  g_signal_connect (
      child (run.pipeline, "camera"), "deep-element-added", G_CALLBACK (count_child), &added);
  fail_unless_equals_int (
      gst_element_set_state (run.pipeline, GST_STATE_PAUSED), GST_STATE_CHANGE_NO_PREROLL);
  for (gint moment = 0; moment < 18; moment++) {
    const gint wanted = read_count (&added) + moment;
    const gint frames = read_count (&run.stream.frames);

    gst_element_set_state (run.pipeline, GST_STATE_PLAYING);
    WAIT_UNTIL (added >= wanted || run.stream.frames > frames);
    gst_element_set_state (run.pipeline, states[moment % G_N_ELEMENTS (states)]);
  }
  FOR_EACH (state, states)
  step_through_states (&run, &run.stream.frames, 2, *state);
  kill (server->pid, SIGSTOP);
  FOR_EACH (state, states)
  step_through_states (&run, &run.stream.gaps, 1, *state);
  run_clear (&run);
  fail_unless_equals_int (run.errors, 0);
}
GST_END_TEST

static gint
count_entries (const gchar *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  gint count = 0;

  while (g_dir_read_name (entries))
    count++;
  return count;
}

static void
shorten_latency (GstBin *camera, GstBin *parent, GstElement *element, gpointer unused)
{
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRTSPSrc"))
    g_object_set (element, "latency", 10, NULL);
}

GST_START_TEST (reconnections_leak_nothing)
{
  /* Threads of GLib's pools come and go. A leak would add one for each connection. */
  const gint slack = 8;
  const gchar *wanted = g_getenv ("CUDAFILTERS_TEST_RECONNECTIONS");
  const gint64 reconnections = wanted ? g_ascii_strtoll (wanted, NULL, 10) : 20;
  g_autoptr (Server) server = server_new ();
  Run run;

  if (!has_plugins () || !server_start (server, 64, NULL))
    return;
  run_init (&run, parse (CAMERA TCP SINK, server->port));
  g_signal_connect (
      child (run.pipeline, "camera"), "deep-element-added", G_CALLBACK (shorten_latency), NULL);
  run_play (&run);
  wait_for_video (&run, 64);

  const gint threads = count_entries ("/proc/self/task"), files = count_entries ("/proc/self/fd");
  const gint children = read_count (&run.n_children);
  for (gint64 i = 0; i < reconnections; i++) {
    const gint before = read_count (&run.connections);

    server_drop_clients (server);
    WAIT_UNTIL (run.connections > before);
  }
  wait_for_video (&run, 64);

  const gint more_threads = count_entries ("/proc/self/task") - threads;
  const gint more_files = count_entries ("/proc/self/fd") - files;
  const gint more_children = read_count (&run.n_children) - children;
  g_print ("# threads %d%+d, files %d%+d, elements %d%+d\n", threads, more_threads, files,
      more_files, children, more_children);
  fail_if (more_threads > slack || more_files > slack || more_children > slack);
  run_finish (&run);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_uri_reads_back_without_passwords);
  tcase_add_test (tests, an_unusable_uri_is_an_error);
  tcase_add_test (tests, a_camera_may_be_absent_die_and_return_with_another_size);
  tcase_add_test (tests, a_stalled_camera_times_out);
  tcase_add_test (tests, a_wrong_password_gets_one_warning_and_is_never_printed);
  tcase_add_test (tests, a_missing_decoder_or_refused_caps_are_an_error);
  tcase_add_test (tests, another_camera_loses_no_frame);
  tcase_add_test (tests, a_recording_goes_on_and_ends_while_disconnected);
  tcase_add_test (tests, the_state_changes_at_any_moment);
  tcase_add_test (tests, reconnections_leak_nothing);
}
