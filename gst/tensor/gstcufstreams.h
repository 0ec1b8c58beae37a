/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How cudatensorsplit and the elements that make tensors speak of one stream, over the link that
 * all streams share. */
#pragma once

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufcore.h"

/* The number in a pad's name, as in sink_3. A pad without one has stream 0. */
guint gst_cuf_stream_of_pad (GstPad *pad);
/* The element's pad for a stream, or NULL. */
GstPad *gst_cuf_stream_get_pad (GstElement *element, GstPadDirection direction, guint stream);

/* Of a timestamp on a sink pad, or none. */
GstClockTime gst_cuf_stream_running_time (GstPad *pad, GstClockTime pts);

/* A frame of a sink pad as a sample, with the sticky events that came before it. Takes the buffer,
 * which may be NULL. */
GstSample *gst_cuf_stream_sample_new (GstPad *pad, GstBuffer *buffer);
/* A copy with another buffer, and with a sticky event in place of any of that type and name. */
GstSample *gst_cuf_stream_sample_change (GstSample *sample, GstBuffer *buffer, GstEvent *event);
/* Pushes those of its events that the source pad has not pushed yet. */
void gst_cuf_stream_push_events (GstPad *pad, GstSample *sample);

/* An event of a sink pad that is neither sticky nor a gap, on its way to that stream's branch. The
 * sample has no buffer, and has the sticky events before it. */
GstEvent *gst_cuf_stream_event_new (GstPad *pad, GstEvent *event);
gboolean gst_cuf_stream_event_parse (
    GstEvent *wrapped, guint *stream, GstSample **sample, GstEvent **event);

/* The end of one stream, while others go on. */
GstEvent *gst_cuf_stream_end_new (guint stream);
gboolean gst_cuf_stream_end_parse (GstEvent *event, guint *stream);

/* Those of `supported` that suit the stream of `pad` at the far end of the link, which starts at
 * `link`. All of them if nothing there knows the stream. */
GstCaps *gst_cuf_stream_query_caps (GstPad *link, GstPad *pad, GstCaps *supported);
/* Answers a caps query of `pad` with those. */
void gst_cuf_stream_relay_caps_query (
    GstPad *link, GstPad *pad, GstCaps *supported, GstQuery *query);
/* Answers what a pad that takes frames is asked about caps and the context. False for the rest. */
gboolean gst_cuf_stream_answer_sink_query (
    GstCufCore *core, const GstCufFormats *formats, GstPad *link, GstPad *pad, GstQuery *query);
/* The far end's part, for its pads of `direction`. False for any other query. */
gboolean gst_cuf_stream_answer_query (
    GstElement *element, GstPadDirection direction, GstQuery *query);

/* The streams, as guint, for which the splitter behind `link` has pads. NULL without a splitter. */
GArray *gst_cuf_stream_query_branches (GstPad *link);
/* The splitter's part. False for any other query. */
gboolean gst_cuf_stream_list_branches (GstElement *element, GstQuery *query);
