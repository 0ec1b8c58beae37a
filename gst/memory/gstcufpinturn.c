/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufpinturn.h"

#include "gst/gstcuf.h"

enum {
  /* After a turn that others wanted too, the driver is left alone for this many times as long. */
  PAUSES_PER_TURN = 7
};

static GMutex lock;
static gboolean is_taken, is_contended;
static gint64 start, next_start;

gboolean
gst_cuf_pin_turn_begin (void)
{
  const gint64 now = g_get_monotonic_time ();
  GST_CUF_LOCK_SCOPE (&lock);

  if (is_taken || now < next_start) {
    is_contended = TRUE;
    return FALSE;
  }
  start = now;
  return is_taken = TRUE;
}

void
gst_cuf_pin_turn_end (void)
{
  const gint64 now = g_get_monotonic_time ();
  GST_CUF_LOCK_SCOPE (&lock);

  next_start = is_contended ? now + PAUSES_PER_TURN * (now - start) : 0;
  is_taken = is_contended = FALSE;
}
