/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One try at a camera: a uridecodebin3, from its start until it fails, ends or stalls. */
#pragma once

#include "gst/elements/camera/gstcufcameraoutput.h"

typedef struct GstCufConnection GstCufConnection;

/* Why a connection ended. Of several causes, the one that is latest in this list counts. */
typedef enum {
  GST_CUF_ENDING_NONE,
  GST_CUF_ENDING_LOST,
  GST_CUF_ENDING_NOT_FOUND,
  GST_CUF_ENDING_NOT_AUTHORIZED,
  GST_CUF_ENDING_MISSING_PLUGIN,
  GST_CUF_ENDING_STREAM_OVER, /* downstream takes no more */
} GstCufEnding;

GstCufConnection *gst_cuf_connection_new (
    GstBin *bin, GstCufCameraOutput *output, const gchar *uri, GstClockTime timeout);
void gst_cuf_connection_free (GstCufConnection *self);

/* One thread calls these, in this order. */
void gst_cuf_connection_open (GstCufConnection *self);
/* False if it ends without one. */
gboolean gst_cuf_connection_wait_for_frame (GstCufConnection *self);
void gst_cuf_connection_wait_for_end (GstCufConnection *self);
/* The reason has no password in it, and is the caller's to free. */
GstCufEnding gst_cuf_connection_close (GstCufConnection *self, gchar **reason);

/* These are for any thread. They do not block, and post nothing. */
void gst_cuf_connection_cancel (GstCufConnection *self, const gchar *reason);
void gst_cuf_connection_take_note (GstCufConnection *self, GstMessage *message);
