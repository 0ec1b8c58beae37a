/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcufbatch.h"

#include <math.h>

#include "common/polygon.h"
#include "gst/element/gstcuforientation.h"
#include "gst/meta/gstcufexamination.h"

void
gst_cuf_batch_init (GstCufBatch *self, GstCufCore *core, GstCufTensorPush push)
{
  *self = (GstCufBatch){ core, push, .contents = gst_cuf_tensor_contents_new (),
    .inputs = g_array_new (FALSE, FALSE, sizeof (GstCufFrame)),
    .cuts = g_array_new (FALSE, FALSE, sizeof (CufCut)),
    .regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion)),
    .slots = g_array_new (FALSE, FALSE, sizeof (GstCufListedSlot)) };
}

void
gst_cuf_batch_stop (GstCufBatch *self)
{
  g_clear_pointer (&self->pool, gst_cuf_tensor_pool_free);
  self->settings = NULL;
  self->quiet_labels = 0;
}

void
gst_cuf_batch_clear (GstCufBatch *self)
{
  gst_cuf_batch_stop (self);
  gst_cuf_tensor_contents_unref (self->contents);
  g_array_unref (self->inputs);
  g_array_unref (self->cuts);
  g_array_unref (self->regions);
  g_array_unref (self->slots);
}

static gsize
slot_bytes (const CufTensorParams *params)
{
  const CufTensorShape shape = cuf_tensor_shape (params, 1);

  return cuf_slot_bytes (&shape);
}

gboolean
gst_cuf_batch_plan (GstCufBatch *self, const GstCufTensorSettings *settings, CufError *error)
{
  const CufTensorParams params = gst_cuf_tensor_settings_params (settings);

  if (self->pool &&
      (slot_bytes (&params) != slot_bytes (&self->params) ||
          params.max_slots != self->params.max_slots))
    gst_cuf_batch_stop (self);
  if (!self->pool)
    self->pool = gst_cuf_tensor_pool_new (
        self->core->backend.device, slot_bytes (&params), params.max_slots);
  self->settings = settings;
  self->params = params;
  return cuf_tensor_plan (self->core->backend.op, &params, error);
}

/* A region of which nothing is in the frame gets no slot. */
static void
cut_region (GstCufBatch *self, const GstCufFrame *frame, GstVideoOrientationMethod direction,
    const GstCufRegion *region, gint tile)
{
  const GstVideoInfo *info = &frame->port->info;
  GstCufListedSlot slot = { .region_id = region->id,
    .detection = region->detection,
    .label = region->label,
    .region_box = region->box,
    .direction = direction,
    .tile = tile };

  if (!gst_cuf_box_within (region->box, 0, frame->crop, &slot.source) ||
      !gst_cuf_box_within (region->box, self->settings->margin, frame->crop, &slot.source))
    return;
  slot.content = gst_cuf_tensor_settings_fit (self->settings, (gdouble) info->par_n / info->par_d,
      gst_cuf_direction_turn (direction), &slot.source);
  slot.source.x += frame->crop.x;
  slot.source.y += frame->crop.y;
  g_array_append_val (self->slots, slot);
}

static CufSpan
span_of_tile (gint index, gint count, gint length, gdouble overlap)
{
  const gdouble size = length / (count - (count - 1) * overlap),
                start = index * size * (1 - overlap);

  return (CufSpan){ (gint) start, MIN ((gint) ceil (start + size), length) };
}

/* Columns and rows are those of the upright picture. */
static void
cut_tiles (GstCufBatch *self, const GstCufFrame *frame, GstVideoOrientationMethod direction)
{
  const GstCufTiles tiles = gst_cuf_tensor_settings_tiles (self->settings);
  const gint columns = gst_cuf_direction_turn (direction).transpose ? tiles.rows : tiles.columns,
             count = tiles.columns * tiles.rows;
  const CufRect crop = frame->crop;

  for (gint i = 0; i < count; i++) {
    const CufSpan across = span_of_tile (i % columns, columns, crop.width, self->settings->overlap),
                  down = span_of_tile (
                      i / columns, count / columns, crop.height, self->settings->overlap);

    cut_region (self, frame, direction,
        &(GstCufRegion){ { crop.x + across.first, crop.y + down.first, across.end - across.first,
                             down.end - down.first },
            .id = -1, .detection = -1 },
        1 + i);
  }
}

gboolean
gst_cuf_batch_cut (
    GstCufBatch *self, const GstCufFrame *frame, GstVideoOrientationMethod tagged, CufError *error)
{
  const GstVideoOrientationMethod direction =
      gst_cuf_direction_settle (self->settings->direction, tagged);

  g_array_set_size (self->regions, 0);
  g_array_set_size (self->slots, 0);
  if (!self->settings->takes_regions) {
    cut_region (
        self, frame, direction, &(GstCufRegion){ frame->crop, .id = -1, .detection = -1 }, 0);
    cut_tiles (self, frame, direction);
  } else if (!gst_cuf_regions_read (frame->buffer, gst_cuf_text_bytes (self->settings->labels),
                 self->regions, error)) {
    return FALSE;
  } else {
    CufError *unknown = gst_cuf_core_new_error (self->core);

    gst_cuf_examination_check_labels (
        frame->buffer, gst_cuf_text_bytes (self->settings->labels), unknown);
    gst_cuf_warn_once (self->core->element, &self->quiet_labels, unknown);
  }
  for (guint i = 0; i < self->regions->len; i++)
    cut_region (self, frame, direction, &g_array_index (self->regions, GstCufRegion, i), 0);
  return TRUE;
}

static GstFlowReturn
push_tensor (GstCufBatch *self, gboolean ends_batch)
{
  const gint n_cuts = (gint) self->cuts->len, n_slots = MAX (n_cuts, self->settings->batch_size);
  GstCufTensorContents *contents = self->contents;
  CufError error = { 0 };

  contents->shape = cuf_tensor_shape (&self->params, n_slots);
  contents->ends_batch = ends_batch;
  contents->is_live = self->is_live;
  contents->has_backlog = self->has_backlog;
  contents->is_of_regions = self->settings->takes_regions;
  contents->labels = self->settings->labels ? g_bytes_ref (self->settings->labels->parsed) : NULL;
  cuf_tensor_set_cuts (self->core->backend.op, (const CufCut *) self->cuts->data, n_cuts, n_slots);
  GstBuffer *tensor = gst_cuf_tensor_pool_make (self->pool, &self->core->backend,
      (const GstCufFrame *) self->inputs->data, self->inputs->len, contents, &error);

  /* The tensor leaves as the only holder of its frames, so that they can be annotated in place. */
  gst_cuf_tensor_contents_unref (contents);
  self->contents = gst_cuf_tensor_contents_new ();
  g_array_set_size (self->inputs, 0);
  g_array_set_size (self->cuts, 0);
  return tensor ? self->push (self->core->element, tensor) : gst_cuf_core_fail (self->core, &error);
}

/* Lists the frame in the current tensor, with as many of its next slots as there is room for. */
static gint
add_what_fits (GstCufBatch *self, const GstCufFrame *frame, GstCufListedFrame listed)
{
  const gint room = self->params.max_slots - (gint) self->cuts->len,
             count = MIN (listed.total_slots - listed.first_slot, room);

  for (gint i = 0; i < count; i++) {
    GstCufListedSlot slot = g_array_index (self->slots, GstCufListedSlot, listed.first_slot + i);
    CufCut cut = { (gint) self->inputs->len, slot.source, slot.content,
      gst_cuf_direction_turn (slot.direction) };

    cut.source.x -= frame->crop.x;
    cut.source.y -= frame->crop.y;
    slot.frame = (gint) self->contents->frames->len;
    g_array_append_val (self->cuts, cut);
    g_array_append_val (self->contents->slots, slot);
  }
  if (count > 0)
    g_array_append_vals (self->inputs, frame, 1);
  gst_sample_ref (listed.sample);
  g_array_append_val (self->contents->frames, listed);
  return count;
}

GstFlowReturn
gst_cuf_batch_add (GstCufBatch *self, const GstCufFrame *frame, GstCufListedFrame listed)
{
  listed.first_slot = 0;
  listed.crop = frame->crop;
  listed.total_slots = listed.is_skipped ? 0 : (gint) self->slots->len;
  do {
    const gboolean overflows =
        listed.total_slots > 0 && (gint) self->cuts->len == self->params.max_slots;
    const GstFlowReturn flow = overflows ? push_tensor (self, FALSE) : GST_FLOW_OK;

    if (flow != GST_FLOW_OK)
      return flow;
    listed.first_slot += add_what_fits (self, frame, listed);
  } while (listed.first_slot < listed.total_slots);
  return GST_FLOW_OK;
}

GstFlowReturn
gst_cuf_batch_finish (GstCufBatch *self)
{
  return push_tensor (self, TRUE);
}
