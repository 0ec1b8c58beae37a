/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/camera/gstcufconnection.h"

#include "gst/elements/camera/gstcufpasswords.h"
#include "gst/meta/gstcufmeta.h"

struct GstCufConnection {
  GstBin *bin;
  GstCufCameraOutput *output;
  gchar *uri;
  GstClockTime timeout;
  GstElement *decoder, *source;
  GstPad *sinkpad; /* has no parent, and takes the decoder's video */

  gint has_new_latency; /* atomic */

  GMutex lock;
  GCond changed;
  gboolean has_frame;
  guint n_downstream; /* calls that are under way there */
  gint64 deadline;    /* for the next frame, in monotonic time */
  GstCufEnding ending;
  gchar *reason;

  /* For the streaming thread. */
  GstSegment segment;
  gboolean is_live, has_offset, has_pushed;
  GstClockTimeDiff offset; /* from the decoder's running time to the pipeline's */
};

/* With the lock held, as is the next. */
static void
end_locked (GstCufConnection *self, GstCufEnding ending, const gchar *reason)
{
  if (ending <= self->ending)
    return;
  self->ending = ending;
  g_free (self->reason);
  self->reason = g_strdup (reason);
  g_cond_signal (&self->changed);
}

static void
renew_deadline (GstCufConnection *self)
{
  self->deadline = g_get_monotonic_time () + (gint64) GST_TIME_AS_USECONDS (self->timeout);
}

static void
end (GstCufConnection *self, GstCufEnding ending, const gchar *reason)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  end_locked (self, ending, reason);
}

/* Time that is spent downstream is no stall of the camera. False once the connection has ended. */
static gboolean
enter_downstream (GstCufConnection *self, gboolean with_frame)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (self->ending != GST_CUF_ENDING_NONE)
    return FALSE;
  if (with_frame && !self->has_frame) {
    self->has_frame = TRUE;
    g_cond_signal (&self->changed);
  }
  self->n_downstream++;
  return TRUE;
}

static void
leave_downstream (GstCufConnection *self, gboolean is_progress)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->n_downstream--;
  if (is_progress)
    renew_deadline (self);
}

static void
update_latency (GstCufConnection *self)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;

  if (!gst_pad_peer_query (self->sinkpad, query))
    return;
  gst_query_parse_latency (query, &self->is_live, &latency, NULL);
  if (self->is_live)
    gst_cuf_camera_output_raise_latency (self->output, latency);
}

/* A live source stamps by the pipeline's clock. Any other, such as HTTP, starts where it likes. */
static GstClockTime
running_time_of (GstCufConnection *self, GstBuffer *frame)
{
  const GstClockTime own = self->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame))
      : GST_CLOCK_TIME_NONE;

  if (!GST_CLOCK_TIME_IS_VALID (own))
    return gst_cuf_camera_output_next_time (self->output);
  if (!self->has_offset && !self->is_live)
    self->offset = GST_CLOCK_DIFF (own, gst_cuf_camera_output_next_time (self->output));
  self->has_offset = TRUE;
  return MAX ((GstClockTimeDiff) own + self->offset, 0);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *frame)
{
  GstCufConnection *self = gst_pad_get_element_private (pad);

  if (!enter_downstream (self, TRUE)) {
    gst_buffer_unref (frame);
    return GST_FLOW_FLUSHING;
  }
  if (g_atomic_int_compare_and_exchange (&self->has_new_latency, TRUE, FALSE))
    update_latency (self);
  if (gst_pad_check_reconfigure (GST_PAD (self->output)) && self->has_pushed)
    gst_pad_push_event (pad, gst_event_new_reconfigure ());

  frame = gst_cuf_make_writable (frame);
  GST_BUFFER_PTS (frame) = running_time_of (self, frame);
  GST_BUFFER_DTS (frame) = GST_CLOCK_TIME_NONE;
  if (!self->has_pushed)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);

  const GstFlowReturn flow = gst_cuf_camera_output_push (self->output, frame);
  self->has_pushed |= flow == GST_FLOW_OK;
  /* A camera whose time has leapt back thus times out, and starts afresh. */
  leave_downstream (self, flow == GST_FLOW_OK);
  if (flow != GST_FLOW_EOS)
    return GST_FLOW_OK;
  end (self, GST_CUF_ENDING_STREAM_OVER, "the stream is over");
  return GST_FLOW_FLUSHING;
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCufConnection *self = gst_pad_get_element_private (pad);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
    case GST_EVENT_TAG:
      if (enter_downstream (self, FALSE)) {
        gst_cuf_camera_output_push_event (self->output, gst_event_ref (event));
        leave_downstream (self, GST_EVENT_TYPE (event) == GST_EVENT_CAPS);
      }
      break;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      break;
    case GST_EVENT_EOS:
      end (self, GST_CUF_ENDING_LOST, "the camera ended the stream");
      break;
    default:
      break;
  }
  gst_event_unref (event);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCufConnection *self = gst_pad_get_element_private (pad);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ACCEPT_CAPS:
      /* A refusal is to be the output's error. The decoder's would pass for the network's. */
      gst_query_set_accept_caps_result (query, TRUE);
      return TRUE;
    case GST_QUERY_CAPS:
    case GST_QUERY_CONTEXT:
      return gst_cuf_camera_output_query_peer (self->output, query);
    case GST_QUERY_ALLOCATION:
    case GST_QUERY_DRAIN: {
      if (!enter_downstream (self, FALSE))
        return FALSE;

      const gboolean has_answer = gst_cuf_camera_output_query_peer (self->output, query);
      leave_downstream (self, TRUE);
      return has_answer;
    }
    default:
      return FALSE;
  }
}

static void
link_video (GstElement *decoder, GstPad *pad, GstCufConnection *self)
{
  if (g_str_has_prefix (GST_PAD_NAME (pad), "video"))
    gst_pad_link_full (pad, self->sinkpad, GST_PAD_LINK_CHECK_NOTHING);
}

static gint
select_first_video (
    GstElement *decoder, GstStreamCollection *collection, GstStream *stream, gpointer unused)
{
  for (guint i = 0; i < gst_stream_collection_get_size (collection); i++) {
    GstStream *candidate = gst_stream_collection_get_stream (collection, i);

    if (gst_stream_get_stream_type (candidate) & GST_STREAM_TYPE_VIDEO)
      return candidate == stream;
  }
  return FALSE;
}

static gboolean
is_video (const GstCaps *caps)
{
  if (!caps || gst_caps_get_size (caps) == 0)
    return FALSE;

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *name = gst_structure_get_name (structure);
  return g_str_has_prefix (name, "video/") || g_str_has_prefix (name, "image/") ||
      g_strcmp0 (gst_structure_get_string (structure, "media"), "video") == 0;
}

static gboolean
select_rtsp_video (GstElement *source, guint number, GstCaps *caps, gpointer unused)
{
  return is_video (caps);
}

/* This runs before an application's handlers on the bins above, so those have the last word. */
static void
configure_rtsp (GstBin *decoder, GstBin *parent, GstElement *element, GstCufConnection *self)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (!factory || !g_str_equal (GST_OBJECT_NAME (factory), "rtspsrc"))
    return;
  /* Where UDP is blocked, rtspsrc turns to TCP after its timeout, which must come before ours. */
  g_object_set (element, "latency", (guint) GST_TIME_AS_MSECONDS (GST_CUF_CAMERA_LATENCY),
      "timeout", (guint64) GST_TIME_AS_USECONDS (self->timeout / 3), NULL);
  g_signal_connect (element, "select-stream", G_CALLBACK (select_rtsp_video), NULL);
}

/* Only the source learns the passwords, and not through a property, which would be notified. */
static void
set_up_source (GstElement *decoder, GstElement *source, GstCufConnection *self)
{
  g_autofree gchar *hidden = gst_cuf_passwords_hide_in_uri (self->uri);

  gst_object_replace ((GstObject **) &self->source, GST_OBJECT (source));
  if (!g_str_equal (hidden, self->uri))
    gst_uri_handler_set_uri (GST_URI_HANDLER (source), self->uri, NULL);
}

static void
note_error (GstCufConnection *self, GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;
  GstCufEnding ending = GST_CUF_ENDING_LOST;

  gst_message_parse_error (message, &error, &debug);
  if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED))
    ending = GST_CUF_ENDING_NOT_AUTHORIZED;
  else if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND))
    ending = GST_CUF_ENDING_NOT_FOUND;

  /* The first line of the details is the place in the source code. */
  const gchar *details = debug ? strchr (debug, '\n') : NULL;
  g_autofree gchar *text = details ? g_strdup_printf ("%s (%s)", error->message, details + 1)
                                   : g_strdup (error->message);
  g_autofree gchar *reason = gst_cuf_passwords_hide_in_text (text, self->uri);
  end (self, ending, reason);
}

/* A decoder that lacks for anything but video is no fault, as for the web page of a camera that
 * is starting. */
static void
note_missing_plugin (GstCufConnection *self, const GstStructure *missing)
{
  const GValue *detail = gst_structure_get_value (missing, "detail");
  const gchar *name = gst_structure_get_string (missing, "name");

  if (detail && GST_VALUE_HOLDS_CAPS (detail) && !is_video (gst_value_get_caps (detail)))
    return;

  g_autofree gchar *reason = g_strdup_printf ("a plugin is missing: %s", name ? name : "unknown");
  end (self, GST_CUF_ENDING_MISSING_PLUGIN, reason);
}

void
gst_cuf_connection_take_note (GstCufConnection *self, GstMessage *message)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    note_error (self, message);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_LATENCY)
    g_atomic_int_set (&self->has_new_latency, TRUE);
  else if (gst_message_has_name (message, "missing-plugin"))
    note_missing_plugin (self, gst_message_get_structure (message));
}

void
gst_cuf_connection_cancel (GstCufConnection *self, const gchar *reason)
{
  end (self, GST_CUF_ENDING_LOST, reason);
}

void
gst_cuf_connection_open (GstCufConnection *self)
{
  g_autofree gchar *hidden = gst_cuf_passwords_hide_in_uri (self->uri);
  GstElement *decoder = gst_element_factory_make_full ("uridecodebin3", "uri", hidden, NULL);

  if (!decoder) {
    end (self, GST_CUF_ENDING_MISSING_PLUGIN, "a plugin is missing: uridecodebin3");
    return;
  }
  self->decoder = gst_object_ref_sink (decoder);
  g_signal_connect (decoder, "deep-element-added", G_CALLBACK (configure_rtsp), self);
  g_signal_connect (decoder, "source-setup", G_CALLBACK (set_up_source), self);
  g_signal_connect (decoder, "select-stream", G_CALLBACK (select_first_video), NULL);
  g_signal_connect (decoder, "pad-added", G_CALLBACK (link_video), self);

  /* The bin hands down its clock, its base time and its contexts. */
  gst_bin_add (self->bin, decoder);
  if (gst_element_set_state (decoder, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    end (self, GST_CUF_ENDING_LOST, "the source did not start");
}

/* With the lock held. */
static void
wait_for_change (GstCufConnection *self)
{
  if (g_get_monotonic_time () < self->deadline)
    g_cond_wait_until (&self->changed, &self->lock, self->deadline);
  else if (self->n_downstream > 0)
    renew_deadline (self);
  else
    end_locked (self, GST_CUF_ENDING_LOST, "no frame came within the timeout");
}

gboolean
gst_cuf_connection_wait_for_frame (GstCufConnection *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  renew_deadline (self);
  while (self->ending == GST_CUF_ENDING_NONE && !self->has_frame)
    wait_for_change (self);
  return self->has_frame;
}

void
gst_cuf_connection_wait_for_end (GstCufConnection *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  while (self->ending == GST_CUF_ENDING_NONE)
    wait_for_change (self);
}

static gboolean
stop_input (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_pad_send_event (pad, gst_event_new_flush_start ());
  GST_PAD_STREAM_LOCK (pad);
  GST_PAD_STREAM_UNLOCK (pad);
  return TRUE;
}

/* decodebin3 stops before the source does, and is not safe against a stream that starts just then.
 */
static void
stop_inputs (const GValue *child, gpointer unused)
{
  gst_element_foreach_sink_pad (g_value_get_object (child), stop_input, NULL);
}

GstCufEnding
gst_cuf_connection_close (GstCufConnection *self, gchar **reason)
{
  if (self->decoder) {
    g_autoptr (GstIterator) children = gst_bin_iterate_elements (GST_BIN (self->decoder));

    gst_iterator_foreach (children, stop_inputs, NULL);
    /* A source that adds a pad waits for urisourcebin's state lock, which would be held here. */
    if (self->source) {
      gst_element_set_locked_state (self->source, TRUE);
      gst_element_set_state (self->source, GST_STATE_NULL);
    }
    gst_element_set_state (self->decoder, GST_STATE_NULL);
    gst_clear_object (&self->source);
    g_signal_handlers_disconnect_by_data (self->decoder, self);
    gst_bin_remove (self->bin, self->decoder);
    gst_clear_object (&self->decoder);
  }

  GST_CUF_LOCK_SCOPE (&self->lock);
  *reason = g_strdup (self->reason);
  return self->ending;
}

GstCufConnection *
gst_cuf_connection_new (
    GstBin *bin, GstCufCameraOutput *output, const gchar *uri, GstClockTime timeout)
{
  GstCufConnection *self = g_new (GstCufConnection, 1);

  *self = (GstCufConnection){ .bin = bin,
    .output = output,
    .uri = g_strdup (uri),
    .timeout = timeout,
    .sinkpad = gst_object_ref_sink (gst_pad_new ("video", GST_PAD_SINK)),
    .has_new_latency = TRUE };
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  gst_pad_set_element_private (self->sinkpad, self);
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, handle_event);
  gst_pad_set_query_function (self->sinkpad, handle_query);
  gst_pad_set_active (self->sinkpad, TRUE);
  return self;
}

void
gst_cuf_connection_free (GstCufConnection *self)
{
  gst_pad_set_active (self->sinkpad, FALSE);
  gst_object_unref (self->sinkpad);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self->reason);
  g_free (self->uri);
  g_free (self);
}
