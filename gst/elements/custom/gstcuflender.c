/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcuflender.h"

#include "gst/element/gstcufreport.h"
#include "gst/elements/custom/gstcuflentframe.h"
#include "gst/frames/gstcufhostframe.h"

static void
forget (GstCufLender *self)
{
  gst_cuf_port_clear (&self->port);
  gst_clear_caps (&self->caps);
  g_clear_object (&self->device);
}

static gboolean
follow (GstCufLender *self, GstCufBackend *backend, GstCufDevice *device, GstCaps *caps,
    CufError *error)
{
  if (self->caps && caps && self->device == device && gst_caps_is_equal (self->caps, caps))
    return TRUE;

  g_autoptr (GstCaps) known =
      gst_pad_template_get_caps (gst_element_get_pad_template (backend->element, "sink"));
  forget (self);
  if (!caps || !gst_caps_can_intersect (caps, known) || !gst_cuf_port_set_caps (&self->port, caps))
    return cuf_invalid (error, "its caps are not those of video that cudacustom takes");
  self->caps = gst_caps_ref (caps);
  g_set_object (&self->device, device);
  return TRUE;
}

static GstClockTime
running_time_of (GstSample *sample)
{
  const GstSegment *segment = gst_sample_get_segment (sample);
  GstBuffer *buffer = gst_sample_get_buffer (sample);

  return buffer && segment && segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
}

static GstCufLentFrame *
lend (GstCufLender *self, GstCufBackend *backend, GstSample *sample, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  /* Another thread may close the backend, so this works with what it needs of that. */
  GST_OBJECT_LOCK (backend->element);
  g_autoptr (GstCufDevice) device = backend->device ? g_object_ref (backend->device) : NULL;
  const gboolean is_open = backend->active != GST_CUF_BACKEND_AUTO;
  GST_OBJECT_UNLOCK (backend->element);
  GstCufBackend place = { backend->element, .device = device };

  if (!(is_open || cuf_invalid (error, "the element is in the NULL state")) ||
      !follow (self, backend, device, sample ? gst_sample_get_caps (sample) : NULL, error))
    return NULL;

  GstBuffer *given = gst_sample_get_buffer (sample);
  g_autoptr (GstBuffer) buffer = given
      ? gst_buffer_ref (given)
      : gst_cuf_port_acquire (&place, &self->port, &self->port.picture, error);
  GstCufFrame frame;
  return buffer && gst_cuf_frame_init (&frame, &self->port, buffer, error)
      ? gst_cuf_lent_frame_new (
            &place, &frame, given ? GST_MAP_READ : GST_MAP_WRITE, running_time_of (sample), error)
      : NULL;
}

GObject *
gst_cuf_lender_lend (GstCufLender *self, GstCufBackend *backend, GstSample *sample)
{
  CufError error = { 0 };
  GstCufLentFrame *frame = lend (self, backend, sample, &error);

  if (!frame)
    gst_cuf_warn (backend->element, error, "cannot lend the frame: %s", error.message);
  return G_OBJECT (frame);
}

void
gst_cuf_lender_clear (GstCufLender *self)
{
  forget (self);
  g_mutex_clear (&self->lock);
}
