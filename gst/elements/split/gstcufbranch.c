/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufbranch.h"

#include "gst/element/gstcufreport.h"

struct _GstCufBranch {
  GstPad parent;
  GstCufBranchQueue queue;

  /* The current frame. */
  GArray *sightings; /* of GstCufSighting, or NULL */
  gboolean has_tiles;
  GArray *attributes; /* of GstCufNewAttribute, or NULL */
  GstSample *sample;  /* while some of its slots are still to come */
  GstCufExamination examination;
  GstClockTime running_time;
  gint slots_seen, total_slots;
  CufError fault;

  gboolean is_in_batch;
  GstClockTime reached; /* the running time up to which frames and gaps were sent */
  guint quiet;          /* for gst_cuf_warn_once() */
};

G_DEFINE_TYPE (GstCufBranch, gst_cuf_branch, GST_TYPE_PAD)

static void
start_frame (GstCufBranch *self, GstSample *sample, const GstCufListedSlot *slot,
    const GstCufExamination *examination)
{
  const GstCaps *caps = gst_sample_get_caps (sample);
  gint width = 0, height = 0;

  if (caps && gst_caps_get_size (caps) > 0)
    gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT, &width, "height",
        G_TYPE_INT, &height, NULL);
  g_clear_pointer (&self->sightings, g_array_unref);
  g_clear_pointer (&self->attributes, g_array_unref);
  self->fault.kind = CUF_ERROR_NONE;
  self->has_tiles = FALSE;
  gst_cuf_examination_clear (&self->examination);
  self->examination = gst_cuf_examination_copy (examination);
  gst_cuf_examination_set_frame (&self->examination, gst_sample_get_buffer (sample), width, height,
      slot && !examination->is_of_regions ? &slot->source : NULL);
}

void
gst_cuf_branch_begin (GstCufBranch *self, const GstCufListedFrame *frame,
    const GstCufListedSlot *slot, gint n_slots, const GstCufExamination *examination)
{
  g_autoptr (GstSample) unfinished = g_steal_pointer (&self->sample);

  if (frame->first_slot == 0)
    start_frame (self, frame->sample, slot, examination);
  else if (frame->first_slot != self->slots_seen || frame->sample != unfinished)
    cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "a tensor with some of its slots was lost");
  if (examination->fault)
    self->examination.fault = examination->fault;
  else if (frame->is_skipped)
    self->examination.fault = "interval skipped it, and no cudatrack has predicted all its regions";
  self->examination.was_skipped = frame->is_skipped;
  self->slots_seen = frame->first_slot + n_slots;
  self->total_slots = frame->total_slots;
  self->running_time = frame->running_time;
}

void
gst_cuf_branch_add_fault (GstCufBranch *self, const gchar *fault)
{
  self->examination.fault = fault;
}

void
gst_cuf_branch_add_sighting (GstCufBranch *self, GstCufSighting *sighting)
{
  if (!self->sightings)
    self->sightings = gst_cuf_sightings_new ();
  g_array_append_vals (self->sightings, sighting, 1);
  self->has_tiles |= sighting->tile > 0;
  if (self->sightings->len > GST_CUF_MAX_REGIONS) {
    g_array_set_size (self->sightings, GST_CUF_MAX_REGIONS);
    cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "the model gave it more than %d regions",
        GST_CUF_MAX_REGIONS);
  }
}

void
gst_cuf_branch_add_attribute (GstCufBranch *self, GstCufNewAttribute *attribute)
{
  if (!self->attributes)
    self->attributes = gst_cuf_new_attributes_new ();
  g_array_append_vals (self->attributes, attribute, 1);
  *attribute = (GstCufNewAttribute){ 0 };
}

static void
reach (GstCufBranch *self, GstClockTime running_time)
{
  if (GST_CLOCK_TIME_IS_VALID (running_time))
    self->reached = MAX (self->reached, running_time);
}

/* A gap within the frame's duration would make a compositor hide it. */
static void
reach_end_of (GstCufBranch *self, GstSample *sample)
{
  const GstClockTime duration = GST_BUFFER_DURATION (gst_sample_get_buffer (sample));
  const gdouble rate = gst_sample_get_segment (sample)->rate;

  if (GST_CLOCK_TIME_IS_VALID (self->running_time) && GST_CLOCK_TIME_IS_VALID (duration) &&
      rate > 0)
    reach (self, self->running_time + (GstClockTime) ((gdouble) duration / rate));
}

static gboolean
has_ended (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean is_eos = GST_PAD_IS_EOS (pad);
  GST_OBJECT_UNLOCK (pad);

  return is_eos;
}

static gboolean
is_prerolling (GstCufBranch *self)
{
  g_autoptr (GstObject) top = gst_object_ref (GST_OBJECT (self));

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  return GST_IS_ELEMENT (top) &&
      gst_element_get_state (GST_ELEMENT (top), NULL, NULL, 0) == GST_STATE_CHANGE_ASYNC;
}

static gboolean
is_fed (GstElement *element, GstPad *pad, gpointer unused)
{
  return !gst_pad_is_linked (pad) || has_ended (pad) ||
      !gst_cuf_branch_queue_is_idle (&GST_CUF_BRANCH (pad)->queue);
}

/* An encoder takes many frames before it gives one, and no sink goes on until all have had one. So
 * while another branch starves during preroll, this one's queue grows, as multiqueue's would. */
static void
await_room (GstCufBranch *self)
{
  const gint64 patience = 5 * G_TIME_SPAN_MILLISECOND;

  for (gint64 timeout = 0; !gst_cuf_branch_queue_await_room (&self->queue, timeout);
       timeout = patience) {
    g_autoptr (GstElement) element = gst_pad_get_parent_element (GST_PAD (self));

    if (!element || !is_prerolling (self) ||
        (timeout > 0 && !gst_element_foreach_src_pad (element, is_fed, NULL) &&
            !gst_cuf_branch_queue_grow (&self->queue)))
      return;
  }
}

void
gst_cuf_branch_finish (GstCufBranch *self, GstSample *sample, gboolean is_live)
{
  g_autoptr (GstSample) taken = sample;
  CufError warning = { 0 };

  if (self->slots_seen < self->total_slots) {
    self->sample = g_steal_pointer (&taken);
    return;
  }
  self->slots_seen = 0;
  reach (self, self->running_time);
  if (self->fault.kind == CUF_ERROR_NONE) {
    reach_end_of (self, taken);
    self->is_in_batch = TRUE;
    if (self->has_tiles)
      gst_cuf_sightings_merge_tiles (self->sightings);
    if (!is_live)
      await_room (self);
    if (!gst_cuf_branch_queue_post (&self->queue,
            (GstCufBranchItem){ g_steal_pointer (&taken), g_steal_pointer (&self->sightings),
                gst_cuf_examination_copy (&self->examination),
                g_steal_pointer (&self->attributes) },
            is_live))
      cuf_error_set (&self->fault, CUF_ERROR_BAD_FRAME, "downstream is %d frames behind",
          GST_CUF_BRANCH_LIVE_FRAMES);
  }
  if (self->fault.kind != CUF_ERROR_NONE)
    (void) cuf_reword (&warning, self->fault, "dropping a frame on %s: %s", GST_PAD_NAME (self),
        self->fault.message);
  gst_cuf_warn_once (self, &self->quiet, &warning);
}

void
gst_cuf_branch_end_batch (GstCufBranch *self, GstClockTime running_time)
{
  if (!self->is_in_batch) {
    reach (self, running_time);
    /* A gap that nobody would get is not worth a thread. */
    if (gst_pad_is_linked (GST_PAD (self)) && !has_ended (GST_PAD (self)))
      gst_cuf_branch_queue_post (
          &self->queue, (GstCufBranchItem){ .gap_time = self->reached }, FALSE);
  }
  self->is_in_batch = FALSE;
}

void
gst_cuf_branch_reset (GstCufBranch *self)
{
  gst_cuf_branch_queue_reopen (&self->queue);
  g_clear_pointer (&self->sample, gst_sample_unref);
  self->slots_seen = 0;
  self->is_in_batch = FALSE;
  self->reached = 0;
  self->quiet = 0;
}

GstCufBranchQueue *
gst_cuf_branch_get_queue (GstCufBranch *self)
{
  return &self->queue;
}

static void
finalize (GObject *object)
{
  g_clear_pointer (&GST_CUF_BRANCH (object)->sightings, g_array_unref);
  g_clear_pointer (&GST_CUF_BRANCH (object)->attributes, g_array_unref);
  g_clear_pointer (&GST_CUF_BRANCH (object)->sample, gst_sample_unref);
  gst_cuf_examination_clear (&GST_CUF_BRANCH (object)->examination);
  gst_cuf_branch_queue_clear (&GST_CUF_BRANCH (object)->queue);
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
  gst_cuf_branch_queue_init (&self->queue, GST_PAD (self));
}
