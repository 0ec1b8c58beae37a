/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacamerasrc: the video of a network camera that may be absent, die or stall. */
#include "gst/element/gstcufcore.h"
#include "gst/elements/camera/gstcufconnection.h"
#include "gst/elements/camera/gstcufpasswords.h"
#include "gst/elements/gstcufelements.h"

#define DEFAULT_TIMEOUT (5 * GST_SECOND)
#define FIRST_PAUSE (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE (5 * G_TIME_SPAN_SECOND)

enum {
  PROP_URI = 1,
  PROP_TIMEOUT
};

G_DECLARE_FINAL_TYPE (GstCufCameraSrc, gst_cuf_camera_src, GST_CUF, CAMERA_SRC, GstBin)

struct _GstCufCameraSrc {
  GstBin parent;
  GstCufCameraOutput *output;
  GThread *thread; /* makes one connection after another */

  GMutex lock; /* taken before a connection's */
  GCond changed;
  gchar *uri;
  GstClockTime timeout;
  gchar *started_uri; /* the checked one, until the element stops */
  gboolean is_playing, is_finished;
  GstCufConnection *connection;

  /* For the thread: what has been said since the last frame. */
  gchar *last_reason;
  gboolean has_warned;
};

G_DEFINE_TYPE (GstCufCameraSrc, gst_cuf_camera_src, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE (
    cudacamerasrc, "cudacamerasrc", GST_RANK_NONE, gst_cuf_camera_src_get_type ());

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw(ANY)"));

/* Without a reason, the camera is connected. */
static void
post_status (GstCufCameraSrc *self, const gchar *reason)
{
  GstStructure *status =
      gst_structure_new ("cudacamerasrc", "connected", G_TYPE_BOOLEAN, reason == NULL, NULL);

  if (reason)
    gst_structure_set (status, "reason", G_TYPE_STRING, reason, NULL);
  g_free (self->last_reason);
  self->last_reason = g_strdup (reason);
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), status));
}

static void
set_playing (GstCufCameraSrc *self, gboolean is_playing)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->is_playing = is_playing;
  if (!is_playing && self->connection)
    gst_cuf_connection_cancel (self->connection, "the pipeline is not playing");
  gst_cuf_camera_output_set_playing (self->output, is_playing);
  g_cond_signal (&self->changed);
}

/* No connection is made after this. */
static void
finish (GstCufCameraSrc *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->is_finished = TRUE;
  if (self->connection)
    gst_cuf_connection_cancel (self->connection, "the stream is over");
  g_cond_signal (&self->changed);
}

static void
report_ending (GstCufCameraSrc *self, GstCufEnding ending, const gchar *reason)
{
  GST_INFO_OBJECT (self, "not connected: %s", reason);
  if (ending == GST_CUF_ENDING_NOT_AUTHORIZED && !self->has_warned) {
    self->has_warned = TRUE;
    GST_ELEMENT_WARNING (self, RESOURCE, NOT_AUTHORIZED,
        ("the camera refuses the user name or the password; trying again"), ("%s", reason));
  }
  if (g_strcmp0 (reason, self->last_reason) != 0)
    post_status (self, reason);
  if (ending == GST_CUF_ENDING_MISSING_PLUGIN)
    GST_ELEMENT_ERROR (self, CORE, MISSING_PLUGIN, ("%s", reason), (NULL));
}

/* Waits for the pause to pass and for the element to play. False once it is finished. */
static gboolean
prepare_connection (GstCufCameraSrc *self, GTimeSpan pause)
{
  const gint64 end = g_get_monotonic_time () + pause;
  GST_CUF_LOCK_SCOPE (&self->lock);

  g_clear_pointer (&self->connection, gst_cuf_connection_free);
  while (!self->is_finished && g_get_monotonic_time () < end)
    g_cond_wait_until (&self->changed, &self->lock, end);
  while (!self->is_finished && !self->is_playing)
    g_cond_wait (&self->changed, &self->lock);
  if (self->is_finished)
    return FALSE;
  self->connection =
      gst_cuf_connection_new (GST_BIN (self), self->output, self->started_uri, self->timeout);
  return TRUE;
}

static gpointer
keep_connected (gpointer data)
{
  GstCufCameraSrc *self = data;
  GTimeSpan pause = 0;

  while (prepare_connection (self, pause)) {
    g_autofree gchar *reason = NULL;

    gst_cuf_connection_open (self->connection);
    if (gst_cuf_connection_wait_for_frame (self->connection)) {
      GST_INFO_OBJECT (self, "connected");
      pause = 0;
      self->has_warned = FALSE;
      post_status (self, NULL);
      gst_cuf_connection_wait_for_end (self->connection);
    }

    const GstCufEnding ending = gst_cuf_connection_close (self->connection, &reason);
    report_ending (self, ending, reason);
    if (ending == GST_CUF_ENDING_MISSING_PLUGIN || ending == GST_CUF_ENDING_STREAM_OVER)
      finish (self);
    pause = CLAMP (2 * pause, FIRST_PAUSE, LONGEST_PAUSE);
  }
  self->has_warned = FALSE;
  g_clear_pointer (&self->last_reason, g_free);
  return NULL;
}

static gboolean
check_uri (GstCufCameraSrc *self, const gchar *uri)
{
  if (!uri) {
    GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS, ("uri is not set"), (NULL));
    return FALSE;
  }

  g_autofree gchar *hidden = gst_cuf_passwords_hide_in_uri (uri);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) source =
      gst_uri_is_valid (uri) ? gst_element_make_from_uri (GST_URI_SRC, uri, NULL, &error) : NULL;

  if (source)
    gst_object_ref_sink (source);
  else if (g_error_matches (error, GST_URI_ERROR, GST_URI_ERROR_UNSUPPORTED_PROTOCOL))
    GST_ELEMENT_ERROR (self, CORE, MISSING_PLUGIN, ("no plugin reads the uri %s", hidden), (NULL));
  else
    GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS,
        ("uri is %s, which is not of the form rtsp://host/path", hidden), (NULL));
  return source != NULL;
}

static gboolean
start (GstCufCameraSrc *self)
{
  g_mutex_lock (&self->lock);
  g_free (self->started_uri);
  self->started_uri = g_strdup (self->uri);
  self->is_finished = FALSE;
  g_mutex_unlock (&self->lock);

  if (!check_uri (self, self->started_uri))
    return FALSE;
  gst_cuf_camera_output_start (self->output);
  self->thread = g_thread_new ("camera", keep_connected, self);
  return TRUE;
}

static void
stop (GstCufCameraSrc *self)
{
  finish (self);
  gst_cuf_camera_output_stop (self->output);
  g_clear_pointer (&self->thread, g_thread_join);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (element);
  const GstState next = GST_STATE_TRANSITION_NEXT (transition);
  /* Not GstBin's, which would wait for a child that is closing, and fail with one that failed to
   * connect, even if its state were locked. */
  GstElementClass *element_class = g_type_class_peek (GST_TYPE_ELEMENT);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;
  set_playing (self, next == GST_STATE_PLAYING);

  const GstStateChangeReturn result = element_class->change_state (element, transition);
  if (next <= GST_STATE_READY)
    stop (self);
  return result == GST_STATE_CHANGE_SUCCESS && next == GST_STATE_PAUSED
      ? GST_STATE_CHANGE_NO_PREROLL
      : result;
}

static gboolean
send_event (GstElement *element, GstEvent *event)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (element);

  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS) {
    gst_event_unref (event);
    return FALSE;
  }
  gst_cuf_camera_output_end (self->output, event);
  finish (self);
  return TRUE;
}

/* Most of what the children say stays here: it may name the URI, or would stop the pipeline. */
static void
handle_message (GstBin *bin, GstMessage *message)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (bin);

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_NEED_CONTEXT:
    case GST_MESSAGE_HAVE_CONTEXT:
    case GST_MESSAGE_STREAM_STATUS:
      GST_BIN_CLASS (gst_cuf_camera_src_parent_class)->handle_message (bin, message);
      break;
    default:
      g_mutex_lock (&self->lock);
      if (self->connection)
        gst_cuf_connection_take_note (self->connection, message);
      g_mutex_unlock (&self->lock);
      gst_message_unref (message);
      break;
  }
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (object);
  GST_CUF_LOCK_SCOPE (&self->lock);

  switch (id) {
    case PROP_URI:
      g_free (self->uri);
      self->uri = g_value_dup_string (value);
      break;
    case PROP_TIMEOUT:
      self->timeout = g_value_get_uint64 (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
      break;
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (object);
  GST_CUF_LOCK_SCOPE (&self->lock);

  switch (id) {
    case PROP_URI:
      g_value_take_string (value, gst_cuf_passwords_hide_in_uri (self->uri));
      break;
    case PROP_TIMEOUT:
      g_value_set_uint64 (value, self->timeout);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
      break;
  }
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_cuf_camera_src_parent_class)->constructed (object);
  gst_cuf_rename_after_factory (object);
}

static void
finalize (GObject *object)
{
  GstCufCameraSrc *self = GST_CUF_CAMERA_SRC (object);

  g_free (self->uri);
  g_free (self->started_uri);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_cuf_camera_src_parent_class)->finalize (object);
}

static void
gst_cuf_camera_src_class_init (GstCufCameraSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->constructed = constructed;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_URI,
      g_param_spec_string ("uri", "URI", "The camera's address. It reads back without passwords",
          NULL, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_TIMEOUT,
      g_param_spec_uint64 ("timeout", "Timeout",
          "After how many nanoseconds without a frame to connect anew", GST_MSECOND, G_MAXINT64,
          DEFAULT_TIMEOUT, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (element_class, "Network camera source",
      "Source/Network/Video", "Decodes a camera's video, and connects again when it is lost",
      GST_CUF_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = change_state;
  element_class->send_event = send_event;
  element_class->provide_clock = NULL; /* a child's would go with its connection */
  GST_BIN_CLASS (klass)->handle_message = handle_message;
}

static void
gst_cuf_camera_src_init (GstCufCameraSrc *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->timeout = DEFAULT_TIMEOUT;
  self->output = g_object_new (gst_cuf_camera_output_get_type (), "name", "src", "direction",
      GST_PAD_SRC, "template", gst_element_get_pad_template (GST_ELEMENT (self), "src"), NULL);
  gst_element_add_pad (GST_ELEMENT (self), GST_PAD (self->output));

  gst_bin_set_suppressed_flags (GST_BIN (self),
      GST_ELEMENT_FLAG_SOURCE | GST_ELEMENT_FLAG_SINK | GST_ELEMENT_FLAG_PROVIDE_CLOCK |
          GST_ELEMENT_FLAG_REQUIRE_CLOCK);
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE | GST_ELEMENT_FLAG_REQUIRE_CLOCK);
}
