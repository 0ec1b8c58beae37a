/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sink pad of cudatensor, from a frame's arrival to its place in a batch.
 *
 * The aggregator's queue holds empty buffers, which carry the arrivals. So a frame takes its caps
 * and events along, and no event is in the way when frames are dropped from the queue. That queue
 * has room for two buffers, so a camera's frames share one while they wait. */
#pragma once

#include "gst/element/gstcufaggregator.h"
#include "gst/element/gstcufbackend.h"
#include "gst/element/gstcufreport.h"
#include "gst/elements/tensor/gstcufpace.h"
#include "gst/frames/gstcufframe.h"

typedef struct {
  GstSample *sample;         /* NULL for a gap */
  GstClockTime running_time; /* by which it is batched */
  GstClockTime wait_start;   /* that, or else the time of arrival */
  GstClockTime end_time;     /* later than the running time, or none with it */
  GstClockTime frame_time;   /* its own running time, which a camera may have set far ahead */
  GstVideoOrientationMethod direction; /* that the stream's tags ask for */
  GstCufFrame frame;                   /* the sample's, as it was checked on arrival */
  GList *events;                       /* that came before it, wrapped for the splitter */
} GstCufArrival;

void gst_cuf_arrival_clear (GstCufArrival *arrival);

G_DECLARE_FINAL_TYPE (GstCufTensorPad, gst_cuf_tensor_pad, GST_CUF, TENSOR_PAD, GstAggregatorPad)

/* What the pads share with their element. */
typedef struct {
  GstCufBackend *backend;
  GMutex lock;
  GstCufPace pace;
  gboolean has_camera; /* a source has said that it is live */
  guint64 dropped;
} GstCufInputState;

/* The read-only property of a pad and of the element. */
GParamSpec *gst_cuf_dropped_param (void);

/* The first comes before all else. After the last, the pad gives no more frames. */
void gst_cuf_tensor_pad_attach (GstCufTensorPad *self, GstCufInputState *inputs);
void gst_cuf_tensor_pad_stop (GstCufTensorPad *self);
void gst_cuf_tensor_pad_detach (GstCufTensorPad *self);

/* For the pad's streaming thread, with each serialized event. `is_queued` says that the aggregator
 * is to queue it. */
GstFlowReturn gst_cuf_tensor_pad_receive_event (
    GstCufTensorPad *self, GstEvent *event, gboolean is_queued);

/* The rest is for the aggregator's thread. */

/* Copies the oldest arrival, if there is one. The caller gets a reference to its sample, and
 * from the second also its events. */
gboolean gst_cuf_tensor_pad_peek (GstCufTensorPad *self, GstCufArrival *arrival);
gboolean gst_cuf_tensor_pad_take (GstCufTensorPad *self, GstCufArrival *arrival);

/* Those that no frame followed before the end of the stream. */
GList *gst_cuf_tensor_pad_take_last_events (GstCufTensorPad *self);

/* Whether a frame has been taken since the stream started or was flushed. */
gboolean gst_cuf_tensor_pad_has_started (GstCufTensorPad *self);

/* The frame of an arrival that was taken, for this thread. It is valid until the next call. */
const GstCufFrame *gst_cuf_tensor_pad_open (GstCufTensorPad *self, GstCufArrival *arrival);
/* That frame, or its progressive copy, which is valid for as long. NULL on failure. */
const GstCufFrame *gst_cuf_tensor_pad_deinterlace (
    GstCufTensorPad *self, const GstCufFrame *frame, CufError *error);
/* Counts that frame, and says whether it lies between two that `interval` picks. The first of a
 * stream, or of a new size, never does. */
gboolean gst_cuf_tensor_pad_skips (GstCufTensorPad *self, const GstCufFrame *frame, gint interval);
/* Follows gst_cuf_tensor_pad_open(), with the reason why the frame is dropped, if it is. */
void gst_cuf_tensor_pad_note_frame (GstCufTensorPad *self, const CufError *fault);
