/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a pipeline that makes a file for a benchmark. */
#pragma once

#include <gst/gst.h>

/* Ends the program if the pipeline fails. */
static inline void
play_to_end (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);

  if (!error) {
    gst_element_set_state (gst_object_ref_sink (pipeline), GST_STATE_PLAYING);

    g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
      gst_message_parse_error (end, &error, NULL);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  if (error)
    g_error ("%s: %s", description, error->message);
}
