/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a CufError into a message on the bus. Its kind gives the domain and the code, and the
 * message points at the line that noticed it. */
#pragma once

#include "gst/gstcuf.h"

/* A fault that goes on is reported once. It counts as new after this many frames without it. */
enum {
  GST_CUF_QUIET_FRAMES = 100
};

/* `source` is an element, or a pad, which speaks through its element. */
void gst_cuf_post (gpointer source, GstMessageType type, const CufError *error);

/* Posts a warning about `cause`, a CufError, in new words. */
#define gst_cuf_warn(source, cause, ...) \
  G_STMT_START \
  { \
    CufError warning_ = { 0 }; \
    (void) cuf_reword (&warning_, cause, __VA_ARGS__); \
    gst_cuf_post (source, GST_MESSAGE_WARNING, &warning_); \
  } \
  G_STMT_END

/* For every frame, with what was wrong with it, if anything. Warns unless the fault goes on from
 * earlier frames, which `quiet` keeps track of. That starts at 0. */
void gst_cuf_warn_once (gpointer source, guint *quiet, const CufError *fault);

/* Notices are warnings about what is accepted but not honoured, such as a setting that has no
 * effect. Finding one is separate from posting it, so that it can be found on every plan. */
enum {
  GST_CUF_MAX_NOTICES = 4
};

/* Starts zeroed. Any beyond the first few are left out. */
typedef struct {
  guint count;
  CufError list[GST_CUF_MAX_NOTICES];
} GstCufNotices;

/* The place for one more, or NULL. */
CufError *gst_cuf_notices_next (GstCufNotices *notices);
#define gst_cuf_notice(notices, ...) \
  cuf_error_set (gst_cuf_notices_next (notices), CUF_ERROR_INVALID, __VA_ARGS__)
/* A notice about the stream, and not about a setting. */
#define gst_cuf_caveat(notices, ...) \
  cuf_error_set (gst_cuf_notices_next (notices), CUF_ERROR_BAD_FRAME, __VA_ARGS__)

/* Posts those of `found` that are not among `standing`, and then makes them the standing ones. */
void gst_cuf_notices_post (gpointer source, GstCufNotices *standing, const GstCufNotices *found);
