/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How cudacompare finds each frame's partner.
 *
 * An aggregator runs only while every pad has a buffer. Behind a tee, waiting on the input whose
 * next buffer is far off would fill the other's queue and stall both. So a buffer that has been
 * taken stays parked on its pad until the other input has caught up with it.
 *
 * A live reference cannot wait on its pad for a stream that is overdue, as that would hold up all
 * else that its source feeds. Its frames are then set aside. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/frames/gstcufframe.h"

typedef enum {
  GST_CUF_FRAME_UNCHECKED,
  GST_CUF_FRAME_GOOD,
  GST_CUF_FRAME_BAD /* it keeps its place in the pairing, but is never read */
} GstCufVerdict;

typedef struct {
  GstAggregatorPad *pad;
  GstCufPort port;
  GstCaps *next_caps; /* which the port gets with the next frame, as `frame` may still be needed */
  GstBuffer *parked;
  GstBuffer *frame;      /* the last that was taken, while it may still be compared */
  GstCufVerdict verdict; /* on that */
  GQueue set_aside; /* copies of earlier frames with the port's caps, stamped with running times */
  /* Running times, or none. */
  GstClockTime frame_time;
  GstClockTime next_time; /* when the buffer after the last one taken is due */
  GstClockTime interval;  /* from that one to then */
} GstCufInput;

/* Drops the buffers and times. */
void gst_cuf_input_reset (GstCufInput *input);

/* Drops the frames that had the old caps. With caps that it cannot read, the port has none. */
void gst_cuf_input_set_caps (GstCufInput *input, const GstCaps *caps);

GstClockTime gst_cuf_input_time (const GstCufInput *input, GstBuffer *buffer);
/* The running time from which the buffer's wait counts, or none if it may wait for ever. */
GstClockTime gst_cuf_input_wait_start (const GstCufInput *input, GstBuffer *buffer);
/* Of the buffer, which may be NULL, or else of a frame in the caps. */
GstClockTime gst_cuf_input_duration (const GstCufInput *input, GstBuffer *buffer);

/* Parks the pad's first buffer, and makes it the input's frame unless it is a gap. */
void gst_cuf_input_take (GstCufInput *input, GstBuffer *buffer);
/* Lets the pad go on to its next buffer. */
void gst_cuf_input_unpark (GstCufInput *input);
/* Takes and unparks the pad's first buffer, if there is one. */
void gst_cuf_input_skip (GstCufInput *input);

/* These two move the reference on by at most a buffer, and are true when there is no more to do.
 * With `timeout` they do without buffers that have not come. */

/* Until its frame is the nearest that there will be to the stream's buffer. */
gboolean gst_cuf_pairing_find (
    const GstCufInput *stream, GstBuffer *buffer, GstCufInput *reference, gboolean timeout);
/* Until its next buffer is due at about the time of the stream's. */
gboolean gst_cuf_pairing_catch_up (
    const GstCufInput *stream, GstCufInput *reference, gboolean timeout);

/* Skips a buffer of the reference, and keeps what an overdue stream may still need. */
void gst_cuf_pairing_skip_ahead (const GstCufInput *stream, GstCufInput *reference);

/* The reference's nearest good frame within half a frame of the stream's buffer, borrowed, or NULL.
 */
GstBuffer *gst_cuf_pairing_partner (
    const GstCufInput *stream, GstBuffer *buffer, GstCufInput *reference);

/* Whether the reference has come as far as the stream's last buffer. */
gboolean gst_cuf_pairing_is_in_step (const GstCufInput *stream, const GstCufInput *reference);

/* After the stream has taken a buffer: unparks whichever inputs have to move next. */
void gst_cuf_pairing_move_on (GstCufInput *stream, GstCufInput *reference);
