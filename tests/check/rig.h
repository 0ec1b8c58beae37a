/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor, with or without its splitter, between bare pads and on a clock that a test sets. */
#pragma once

#include <gst/check/gsttestclock.h>

#include "tests/check/support.h"

#define SMALL RAW "format=NV12,width=64,height=48,framerate=25/1"

enum {
  RIG_STREAMS = 64
};

/* Where tensors, or the frames of a stream, end up. */
typedef struct {
  GstPad *pad;
  GAsyncQueue *items; /* buffers, and gap and end-of-stream events */
  GstCaps *caps;      /* that it takes, or NULL for any */
  gint flow;
  GMutex busy; /* held by a test, it keeps the next buffer's push from returning */
} Output;

typedef struct {
  GstElement *pipeline, *tensor, *split;
  GstTestClock *clock;
  gboolean live; /* with a latency of one FRAME */
  GstPad *cameras[RIG_STREAMS];
  Output tensors, streams[RIG_STREAMS];
} Rig;

/* Playing, with no cameras yet. The texts are properties. Without `split` there is no splitter. */
Rig *rig_new (const gchar *tensor, const gchar *split, gboolean live);
/* Fails if a warning or an error is left on the bus. */
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

void rig_add_branch (Rig *rig, guint stream);
/* With its branch, if there is a splitter. */
void rig_add_camera (Rig *rig, guint stream, const gchar *caps);
void rig_remove_camera (Rig *rig, guint stream);
void rig_send (Rig *rig, guint stream, GstEvent *event);
void rig_set_caps (Rig *rig, guint stream, const gchar *caps);

/* Takes the frame, and gives it the time of the `number`th. */
void rig_push (Rig *rig, guint stream, guint number, GstBuffer *frame);
/* The same with noise, which depends on the stream and the number. */
void rig_push_noise (Rig *rig, guint stream, guint number);
GstBuffer *rig_noise (Rig *rig, guint stream, guint number);
/* Fails unless that frame comes next on the stream's branch, with its camera's caps. */
void rig_expect_noise (Rig *rig, guint stream, guint number);

void rig_set_time (Rig *rig, GstClockTime time);
/* Returns once cudatensor sleeps until just that time. */
void rig_await_deadline (Rig *rig, GstClockTime deadline);

/* Each fails unless that is what comes next. */
GstBuffer *rig_pull (Rig *rig, Output *output);
GstClockTime rig_pull_gap (Rig *rig, Output *output);
void rig_pull_end (Rig *rig, Output *output);

/* Fails unless the next warning or error is of that type, and has the text in it. */
void rig_expect (Rig *rig, GstMessageType type, const gchar *text);

guint64 dropped_by (gpointer element_or_pad);

const GstStructure *tensor_meta (GstBuffer *tensor);
/* `list` is "frames" or "slots". */
guint count_listed (GstBuffer *tensor, const gchar *list);
const GstStructure *listed (GstBuffer *tensor, const gchar *list, guint index);
/* Fails unless the structure has these fields, with these values. */
void assert_fields (const GstStructure *structure, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
/* Fails unless the tensor's frames are these, each written as stream:number, as in "0:3 2:3". */
void assert_frames (GstBuffer *tensor, const gchar *expected);

GstVideoRegionOfInterestMeta *add_region (
    GstBuffer *frame, const gchar *label, gint id, gint x, gint y, gint width, gint height);

/* Takes one frame, and returns the tensor that a cudatensor with these properties makes of it. */
GstBuffer *tensor_of (const gchar *properties, const gchar *caps, GstBuffer *frame);
