/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queue of one source pad of cudatensorsplit.
 *
 * A branch can block until another gets a frame, as when their sinks preroll or they meet in a
 * muxer. One thread for all would then never bring that frame. So each queue borrows a thread for
 * as long as it has items, and hundreds of branches that do not block share a few. */
#pragma once

#include "gst/elements/split/gstcufbranchitem.h"

/* How many frames may wait. A file then waits too, while a live stream loses its oldest. */
enum {
  GST_CUF_BRANCH_FILE_FRAMES = 4,
  GST_CUF_BRANCH_MOST_FILE_FRAMES = 256, /* to which that room can grow */
  GST_CUF_BRANCH_LIVE_FRAMES = 32
};

typedef struct {
  GstPad *pad; /* which holds this struct */
  GMutex lock;
  GCond changed;
  GQueue items;
  guint n_frames, file_room;
  gboolean is_flushing, has_thread;
  GstFlowReturn flow;

  /* For the borrowed thread. */
  gboolean has_flowed;
  guint quiet; /* for gst_cuf_warn_once() */
} GstCufBranchQueue;

void gst_cuf_branch_queue_init (GstCufBranchQueue *self, GstPad *pad);
void gst_cuf_branch_queue_clear (GstCufBranchQueue *self);

/* For a file's frame. False if there is still no room for it after that many microseconds. */
gboolean gst_cuf_branch_queue_await_room (GstCufBranchQueue *self, gint64 timeout);
/* Makes more room for a file's frames. False at the limit. */
gboolean gst_cuf_branch_queue_grow (GstCufBranchQueue *self);
/* Whether all that was posted has left, and downstream would take more. */
gboolean gst_cuf_branch_queue_is_idle (GstCufBranchQueue *self);

/* Takes what the item points to. False if an older frame was dropped for it. */
gboolean gst_cuf_branch_queue_post (
    GstCufBranchQueue *self, GstCufBranchItem item, gboolean is_live);

/* Of the last frame that left. Refused caps count as OK once frames have flowed. */
GstFlowReturn gst_cuf_branch_queue_last_flow (GstCufBranchQueue *self);

/* The first discards all items from now on, and never blocks. The second undoes that, once the
 * push that is under way has returned. */
void gst_cuf_branch_queue_close (GstCufBranchQueue *self);
void gst_cuf_branch_queue_reopen (GstCufBranchQueue *self);
