/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/soak-camera.h"

#include <stdio.h>
#include <unistd.h>

#include "tests/support/play.h"

enum {
  PATIENCE = 60 * G_USEC_PER_SEC
};

struct SoakCamera {
  GstElement *pipeline;
  gchar *own_clip; /* or NULL */
  GstClockTime last_time;
  gint frames, connections;
};

static gchar *
write_clip (void)
{
  gchar *path = NULL;

  close (g_file_open_tmp ("soak-XXXXXX.mkv", &path, NULL));

  g_autofree gchar *description =
      g_strdup_printf ("videotestsrc num-buffers=5 pattern=ball ! video/x-raw,format=I420 ! "
                       "matroskamux ! filesink location=\"%s\"",
          path);
  play_to_end (description);
  return path;
}

static GstBusSyncReply
note_message (GstBus *bus, GstMessage *message, gpointer data)
{
  SoakCamera *self = data;
  gboolean is_connected = FALSE;

  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_ERROR | GST_MESSAGE_EOS))
    g_error ("the camera's stream ended: %s", gst_info_strdup_printf ("%" GST_PTR_FORMAT, message));
  if (gst_message_has_name (message, "cudacamerasrc") &&
      gst_structure_get_boolean (gst_message_get_structure (message), "connected", &is_connected) &&
      is_connected)
    g_atomic_int_inc (&self->connections);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
note_frame (GstElement *sink, GstBuffer *frame, GstPad *pad, SoakCamera *self)
{
  if (GST_BUFFER_PTS (frame) < self->last_time)
    g_error ("the camera's time went back");
  self->last_time = GST_BUFFER_PTS (frame);
  self->frames++;
}

static gboolean
has_element (const gchar *name)
{
  return gst_registry_check_feature_version (gst_registry_get (), name, 1, 0, 0);
}

SoakCamera *
soak_camera_start (const gchar *uri)
{
  if (!has_element ("uridecodebin3") || (!uri && !has_element ("matroskamux"))) {
    printf ("SKIPPED: cudacamerasrc needs the plugins playback and matroska\n");
    return NULL;
  }

  SoakCamera *self = g_new0 (SoakCamera, 1);
  self->own_clip = uri ? NULL : write_clip ();
  self->pipeline = gst_parse_launch (
      "cudacamerasrc name=camera ! cudaresize width=320 height=180 ! cudablobs ! cudatrack ! "
      "cudaredact ! fakesink name=sink sync=true async=false signal-handoffs=true",
      NULL);

  g_autofree gchar *address = uri ? g_strdup (uri) : gst_filename_to_uri (self->own_clip, NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  gst_child_proxy_set (GST_CHILD_PROXY (self->pipeline), "camera::uri", address, NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (note_frame), self);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), note_message, self, NULL);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  return self;
}

void
soak_camera_finish (SoakCamera *self)
{
  const gint wanted = MAX (g_atomic_int_get (&self->connections) + 1, 2);
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;

  while (g_atomic_int_get (&self->connections) < wanted) {
    if (g_get_monotonic_time () > deadline)
      g_error ("the camera did not come back");
    g_usleep (10000);
  }
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  printf (
      "%d more frames from cudacamerasrc, in %d connections\n", self->frames, self->connections);
  if (self->own_clip)
    unlink (self->own_clip);
  gst_object_unref (self->pipeline);
  g_free (self->own_clip);
  g_free (self);
}
