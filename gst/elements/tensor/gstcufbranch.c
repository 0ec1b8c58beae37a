/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcufbranch.h"

#include "gst/core/gstcufreport.h"
#include "gst/elements/tensor/gstcufstreams.h"

struct _GstCufBranch {
  GstPad parent;

  /* The current frame. */
  GArray *regions; /* of GstCufNewRegion */
  gint slots_seen, total_slots;
  CufError fault;

  gboolean is_in_batch;
  GstClockTime reached; /* the running time up to which frames and gaps have left */
  GstFlowReturn flow;
  gboolean has_flowed;
  guint quiet; /* for gst_cuf_warn_once() */
};

G_DEFINE_TYPE (GstCufBranch, gst_cuf_branch, GST_TYPE_PAD)

void
gst_cuf_branch_begin (GstCufBranch *self, const GstCufListedFrame *frame, gint n_slots)
{
  if (frame->first_slot == 0) {
    g_array_set_size (self->regions, 0);
    self->fault = (CufError){ 0 };
  } else if (frame->first_slot != self->slots_seen) {
    cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "a tensor with some of its slots was lost");
  }
  self->slots_seen = frame->first_slot + n_slots;
  self->total_slots = frame->total_slots;
  if (GST_CLOCK_TIME_IS_VALID (frame->running_time))
    self->reached = MAX (self->reached, frame->running_time);
}

void
gst_cuf_branch_add_region (GstCufBranch *self, const GstCufNewRegion *region)
{
  if (self->regions->len < GST_CUF_MAX_REGIONS)
    g_array_append_vals (self->regions, region, 1);
  else
    cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "annotate gave it more than %d regions",
        GST_CUF_MAX_REGIONS);
}

/* Takes the sample. */
static GstFlowReturn
push_frame (GstCufBranch *self, GstSample *sample)
{
  GstBuffer *buffer = gst_buffer_ref (gst_sample_get_buffer (sample));

  gst_cuf_stream_push_events (GST_PAD (self), sample);
  gst_sample_unref (sample);
  if (self->regions->len > 0) {
    buffer = gst_buffer_make_writable (buffer);
    gst_cuf_regions_add (buffer, (const GstCufNewRegion *) self->regions->data, self->regions->len);
  }
  self->is_in_batch = TRUE;
  return gst_pad_push (GST_PAD (self), buffer);
}

GstFlowReturn
gst_cuf_branch_finish (GstCufBranch *self, GstSample *sample)
{
  g_autoptr (GstSample) taken = sample;
  CufError warning = { 0 };

  if (self->slots_seen < self->total_slots)
    return GST_FLOW_OK;
  self->slots_seen = 0;
  if (self->fault.kind == CUF_ERROR_NONE)
    self->flow = push_frame (self, g_steal_pointer (&taken));
  self->has_flowed |= self->fault.kind == CUF_ERROR_NONE && self->flow == GST_FLOW_OK;

  if (self->flow == GST_FLOW_NOT_NEGOTIATED && self->has_flowed) {
    cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "downstream does not take its new caps");
    self->flow = GST_FLOW_OK;
  }
  if (self->fault.kind != CUF_ERROR_NONE)
    (void) cuf_reword (&warning, self->fault, "dropping a frame on %s: %s", GST_PAD_NAME (self),
        self->fault.message);
  gst_cuf_warn_once (self, &self->quiet, &warning);
  return self->flow < GST_FLOW_EOS ? self->flow : GST_FLOW_OK;
}

static gboolean
has_event (GstCufBranch *self, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (GST_PAD (self), type, 0);

  return event != NULL;
}

static void
start_stream (GstCufBranch *self)
{
  if (has_event (self, GST_EVENT_STREAM_START))
    return;

  g_autofree gchar *id = g_strdup_printf ("%08x/%s", g_random_int (), GST_PAD_NAME (self));
  GstEvent *event = gst_event_new_stream_start (id);
  gst_event_set_group_id (event, gst_util_group_id_next ());
  gst_pad_push_event (GST_PAD (self), event);
}

/* A gap needs caps before it. These are the camera's as far as it has said what they will be. */
static gboolean
push_likely_caps (GstCufBranch *self, GstPad *link)
{
  g_autoptr (GstCaps) supported = gst_pad_get_pad_template_caps (GST_PAD (self));
  g_autoptr (GstCaps) offered = gst_cuf_stream_query_caps (link, GST_PAD (self), supported);
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (GST_PAD (self), offered);

  if (gst_caps_is_empty (caps))
    return FALSE;
  caps = gst_caps_make_writable (gst_caps_truncate (caps));

  GstStructure *structure = gst_caps_get_structure (caps, 0);
  gst_structure_fixate_field_nearest_int (structure, "width", 1280);
  gst_structure_fixate_field_nearest_int (structure, "height", 720);
  gst_structure_fixate_field_nearest_fraction (structure, "framerate", 30, 1);
  if (gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (structure, "pixel-aspect-ratio", 1, 1);
  caps = gst_caps_fixate (caps);
  return gst_pad_push_event (GST_PAD (self), gst_event_new_caps (caps));
}

static void
push_gap (GstCufBranch *self, GstPad *link, GstClockTime pts)
{
  g_autoptr (GstEvent) shared = gst_pad_get_sticky_event (link, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!shared)
    return;
  gst_event_parse_segment (shared, &segment);
  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (pts)) {
    const GstClockTime time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);

    self->reached = GST_CLOCK_TIME_IS_VALID (time) ? MAX (self->reached, time) : self->reached;
  }

  start_stream (self);
  if (!has_event (self, GST_EVENT_CAPS) && !push_likely_caps (self, link))
    return;
  if (!has_event (self, GST_EVENT_SEGMENT))
    gst_pad_push_event (GST_PAD (self), gst_event_ref (shared));

  g_autoptr (GstEvent) own = gst_pad_get_sticky_event (GST_PAD (self), GST_EVENT_SEGMENT, 0);
  if (own)
    gst_event_parse_segment (own, &segment);

  const GstClockTime position = segment->format == GST_FORMAT_TIME
      ? gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, self->reached)
      : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID (position))
    gst_pad_push_event (GST_PAD (self), gst_event_new_gap (position, GST_CLOCK_TIME_NONE));
}

void
gst_cuf_branch_end_batch (GstCufBranch *self, GstPad *link, GstClockTime pts)
{
  if (!self->is_in_batch && !has_event (self, GST_EVENT_EOS) && gst_pad_is_linked (GST_PAD (self)))
    push_gap (self, link, pts);
  self->is_in_batch = FALSE;
}

void
gst_cuf_branch_end_stream (GstCufBranch *self, GstEvent *eos)
{
  if (has_event (self, GST_EVENT_EOS)) {
    gst_event_unref (eos);
    return;
  }
  start_stream (self);
  gst_pad_push_event (GST_PAD (self), eos);
}

void
gst_cuf_branch_reset (GstCufBranch *self)
{
  self->slots_seen = 0;
  self->is_in_batch = FALSE;
  self->reached = 0;
  self->flow = GST_FLOW_OK;
  self->has_flowed &= gst_pad_is_active (GST_PAD (self));
  self->quiet = 0;
}

GstFlowReturn
gst_cuf_branch_last_flow (GstCufBranch *self)
{
  return self->flow;
}

static void
finalize (GObject *object)
{
  g_array_unref (GST_CUF_BRANCH (object)->regions);
  G_OBJECT_CLASS (gst_cuf_branch_parent_class)->finalize (object);
}

static void
gst_cuf_branch_class_init (GstCufBranchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_cuf_branch_init (GstCufBranch *self)
{
  self->regions = g_array_new (FALSE, FALSE, sizeof (GstCufNewRegion));
}
