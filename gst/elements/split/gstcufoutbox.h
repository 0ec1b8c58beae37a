/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queue of one source pad of cudatensorsplit.
 *
 * A branch can block until another gets a frame, as when their sinks preroll or they meet in a
 * muxer. One thread for all would then never bring that frame. So each outbox borrows a thread for
 * as long as it has parcels, and hundreds of branches that do not block share a few. */
#pragma once

#include "gst/elements/split/gstcufparcel.h"

/* How many frames may wait. A file then waits too, while a live stream loses its oldest. */
enum {
  GST_CUF_OUTBOX_FILE_FRAMES = 4,
  GST_CUF_OUTBOX_MOST_FILE_FRAMES = 256, /* to which that room can grow */
  GST_CUF_OUTBOX_LIVE_FRAMES = 32
};

typedef struct {
  GstPad *pad; /* which holds this struct */
  GMutex lock;
  GCond changed;
  GQueue parcels;
  guint n_frames, file_room;
  gboolean is_flushing, has_thread;
  GstFlowReturn flow;

  /* For the borrowed thread. */
  gboolean has_flowed;
  guint quiet; /* for gst_cuf_warn_once() */
} GstCufOutbox;

void gst_cuf_outbox_init (GstCufOutbox *self, GstPad *pad);
void gst_cuf_outbox_clear (GstCufOutbox *self);

/* For a file's frame. False if there is still no room for it after that many microseconds. */
gboolean gst_cuf_outbox_await_room (GstCufOutbox *self, gint64 timeout);
/* Makes more room for a file's frames. False at the limit. */
gboolean gst_cuf_outbox_grow (GstCufOutbox *self);
/* Whether all that was posted has left, and downstream would take more. */
gboolean gst_cuf_outbox_is_idle (GstCufOutbox *self);

/* Takes what the parcel points to. False if an older frame was dropped for it. */
gboolean gst_cuf_outbox_post (GstCufOutbox *self, GstCufParcel parcel, gboolean is_live);

/* Of the last frame that left. Refused caps count as OK once frames have flowed. */
GstFlowReturn gst_cuf_outbox_last_flow (GstCufOutbox *self);

/* The first discards all parcels from now on, and never blocks. The second undoes that, once the
 * push that is under way has returned. */
void gst_cuf_outbox_close (GstCufOutbox *self);
void gst_cuf_outbox_reopen (GstCufOutbox *self);
