/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a CufError into a message on the bus. Its kind gives the domain and the code, and the
 * message points at the line that noticed it. */
#pragma once

#include "gst/gstcuf.h"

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
