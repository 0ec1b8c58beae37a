/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufscan.h"

void
gst_cuf_mark_progressive (GstBuffer *buffer)
{
  GST_BUFFER_FLAG_UNSET (buffer,
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |
          GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}

GstCufScan
gst_cuf_scan (const GstCufFrame *frame, GstCufScanRule rule)
{
  const guint flags = GST_BUFFER_FLAGS (frame->buffer);
  const gboolean is_single =
      gst_cuf_port_is_alternate (frame->port) || (flags & GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  GstCufScan scan = { 2, !(flags & GST_VIDEO_BUFFER_FLAG_TFF) };

  /* Of a single field, the flag alone says which it is. */
  if (is_single)
    return (GstCufScan){ 1, scan.starts_with_bottom };
  if (rule.order != GST_CUF_ORDER_AUTO)
    scan.starts_with_bottom = rule.order == GST_CUF_ORDER_BOTTOM_FIRST;
  else if (!gst_cuf_is_interlaced (frame) ||
      GST_VIDEO_INFO_FIELD_ORDER (&frame->port->info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST)
    scan.starts_with_bottom = FALSE;
  if (flags & GST_VIDEO_BUFFER_FLAG_RFF)
    scan.count = 3;
  else
    scan.starts_with_bottom ^= rule.is_backwards;
  return scan;
}

CufDeinterlaceParams
gst_cuf_scan_window (const GstCufWindow *window, GstCufScanRule rule, guint frame, guint field)
{
  const GstCufFrame *own = &window->frames[frame];
  const GstCufScan own_scan = gst_cuf_scan (own, rule);
  CufDeinterlaceParams params = { .is_bottom = (own_scan.starts_with_bottom + field) % 2,
    .are_fields = gst_cuf_port_is_alternate (own->port),
    .top = own->crop.y };

  for (gint time = 0; time < CUF_N_FIELDS; time++) {
    gint index = (gint) frame, place = (gint) field + time - CUF_FIELD_CURRENT;
    GstCufScan scan = own_scan;

    while (place < 0 && index > 0) {
      scan = gst_cuf_scan (&window->frames[--index], rule);
      place += (gint) scan.count;
    }
    while (place >= (gint) scan.count && index + 1 < (gint) window->count) {
      place -= (gint) scan.count;
      scan = gst_cuf_scan (&window->frames[++index], rule);
    }

    /* A whole frame has the rows that are wanted even if its order is another. */
    const gboolean has_rows =
        scan.count > 1 || scan.starts_with_bottom == (params.is_bottom ^ time % 2);
    params.inputs[time] =
        place >= 0 && place < (gint) scan.count && has_rows ? index : CUF_NO_FIELD;
  }
  return params;
}
