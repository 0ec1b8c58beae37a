/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields that buffers hold, and their order in time. */
#pragma once

#include "gst/frames/gstcufwindow.h"
#include "kernels/deinterlace/deinterlace.h"

/* The numbers are deinterlace's. */
typedef enum {
  GST_CUF_ORDER_AUTO,
  GST_CUF_ORDER_TOP_FIRST,
  GST_CUF_ORDER_BOTTOM_FIRST
} GstCufFieldOrder;

/* Top and bottom fields take turns. A third repeats the first. */
typedef struct {
  guint count;
  gboolean starts_with_bottom;
} GstCufScan;

static inline gboolean
gst_cuf_is_interlaced (const GstCufFrame *frame)
{
  const GstVideoInterlaceMode mode = frame->port->info.interlace_mode;

  return mode == GST_VIDEO_INTERLACE_MODE_MIXED
      ? GST_BUFFER_FLAG_IS_SET (frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)
      : mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

/* Takes the flags that speak of fields off a writable buffer. */
void gst_cuf_mark_progressive (GstBuffer *buffer);

/* How a stream's frames are to be read. */
typedef struct {
  GstCufFieldOrder order;
  gboolean is_backwards; /* as in reverse playback */
} GstCufScanRule;

GstCufScan gst_cuf_scan (const GstCufFrame *frame, GstCufScanRule rule);

/* Finds the fields around one field of one of the window's frames, which are the run's inputs. */
CufDeinterlaceParams gst_cuf_scan_window (
    const GstCufWindow *window, GstCufScanRule rule, guint frame, guint field);
