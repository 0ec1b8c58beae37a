/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacamerasrc's pad: one stream with one segment, in running time, which outlasts the
 * connections. They push their frames through it, and its own thread sends the gaps and EOS. */
#pragma once

#include "gst/gstcuf.h"

/* What RTSP's jitter buffer is set to. It is reported before any camera answers, so that one that
 * comes late does not shift the other streams of the pipeline. */
#define GST_CUF_CAMERA_LATENCY (200 * GST_MSECOND)

G_DECLARE_FINAL_TYPE (GstCufCameraOutput, gst_cuf_camera_output, GST_CUF, CAMERA_OUTPUT, GstPad)

/* The pad must be inactive for both. */
void gst_cuf_camera_output_start (GstCufCameraOutput *self);
void gst_cuf_camera_output_stop (GstCufCameraOutput *self);

void gst_cuf_camera_output_set_playing (GstCufCameraOutput *self, gboolean is_playing);
/* The latency never falls. */
void gst_cuf_camera_output_raise_latency (GstCufCameraOutput *self, GstClockTime latency);
/* Takes the event, which is sent as soon as downstream takes it. Does not block. */
void gst_cuf_camera_output_end (GstCufCameraOutput *self, GstEvent *eos);

/* The rest may block for as long as downstream does. */

/* The running time for a frame that brings none of use. */
GstClockTime gst_cuf_camera_output_next_time (GstCufCameraOutput *self);

/* For a frame that was dropped because the stream has passed its time. */
#define GST_CUF_FLOW_TOO_LATE GST_FLOW_CUSTOM_SUCCESS

/* Takes the frame, whose PTS is a running time. GST_FLOW_EOS means that the stream is over, and
 * that any error has been posted. */
GstFlowReturn gst_cuf_camera_output_push (GstCufCameraOutput *self, GstBuffer *frame);
/* Takes the event, which is caps or tags. */
void gst_cuf_camera_output_push_event (GstCufCameraOutput *self, GstEvent *event);
gboolean gst_cuf_camera_output_query_peer (GstCufCameraOutput *self, GstQuery *query);
