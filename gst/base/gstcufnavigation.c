/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufnavigation.h"

void
gst_cuf_navigation_init (GstCufNavigation *self)
{
  g_mutex_init (&self->lock);
}

void
gst_cuf_navigation_clear (GstCufNavigation *self)
{
  g_mutex_clear (&self->lock);
}

void
gst_cuf_navigation_set_frame (
    GstCufNavigation *self, const GstCufGeometry *geometry, GBytes *field, const GstVideoInfo *in)
{
  const CufRect *crop = &geometry->crop;
  /* Caps of the cropped size, as videocrop's, put the origin at the crop's. */
  const gboolean caps_are_cropped = crop->width == in->width && crop->height == in->height;
  GST_CUF_LOCK_SCOPE (&self->lock);

  g_bytes_unref (self->field);
  self->field = field ? g_bytes_ref (field) : NULL;
  self->geometry = *geometry;
  self->origin = caps_are_cropped ? (CufPoint){ crop->x, crop->y } : (CufPoint){ 0, 0 };
  self->has_frame = TRUE;
}

void
gst_cuf_navigation_stop (GstCufNavigation *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->has_frame = FALSE;
  g_clear_pointer (&self->field, g_bytes_unref);
}

GstEvent *
gst_cuf_navigation_move (GstCufNavigation *self, GstEvent *event)
{
  CufPoint point;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_navigation_event_get_coordinates (event, &point.x, &point.y))
    return event;

  GST_CUF_LOCK_SCOPE (&self->lock);
  if (self->has_frame && gst_cuf_geometry_to_input (&self->geometry, point, &point)) {
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (
        event, point.x - self->origin.x, point.y - self->origin.y);
  }
  return event;
}
