/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sink pad of a mixer. The second finds the frame that it shows at the time of each of the
 * first's. All but the properties are for the aggregator's thread. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/caps/gstcufport.h"
#include "gst/element/gstcuforientation.h"

G_DECLARE_FINAL_TYPE (GstCufMixerInput, gst_cuf_mixer_input, GST_CUF, MIXER_INPUT, GstAggregatorPad)

struct _GstCufMixerInput {
  GstAggregatorPad parent;

  /* Under the object lock. */
  gboolean repeats_after_eos;
  GstClockTime max_repeat;

  gint was_flushed; /* atomic: the current frame is to be forgotten */

  GstCufOrientation orientation;
  GstCaps *caps;           /* of the next buffer */
  GstBuffer *current;      /* the last that was taken, or NULL */
  GstCufPort port;         /* of the current buffer */
  GstCaps *port_caps;      /* from which the port was made */
  GstClockTime start, end; /* its running times, either of which may be none */
  guint n_taken;           /* since the last flush, up to 2 */
  gboolean is_unused;      /* no output has been made since it was taken */
};

/* Brings the port up to date with the caps of the next buffer. False without any. */
gboolean gst_cuf_mixer_input_take_caps (GstCufMixerInput *self);

/* Of the next buffer. None if there is none, or if it has no time. */
GstClockTime gst_cuf_mixer_input_next_time (GstCufMixerInput *self);

/* Makes the next buffer, which must be there, the current one. */
void gst_cuf_mixer_input_advance (GstCufMixerInput *self);

/* Takes the buffers up to the one that is shown at `time`, which may be none. False if that one may
 * be still to come. */
gboolean gst_cuf_mixer_input_catch_up (GstCufMixerInput *self, GstClockTime time, GstClockTime end);

/* The current frame if it is shown at that time, and else NULL. */
GstBuffer *gst_cuf_mixer_input_use (GstCufMixerInput *self, GstClockTime time);

void gst_cuf_mixer_input_stop (GstCufMixerInput *self);
