/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufexaminer.h"

#include <math.h>

#include "kernels/decode/decode.h"

/* The slots of a tensor that one run of the model has taken. */
typedef struct {
  const GstCufModel *model;
  const GstCufTensorContents *contents;
  gint first, count;
  GstCufFindings *findings;
} Run;

static void
add_note (const Run *run, gint slot, GstCufSlotNote note)
{
  gst_cuf_findings_add_note (run->findings, run->contents, run->first + slot, note);
}

static void
take_boxes (const Run *run, CufOp *op, GArray *rows)
{
  const gint width = cuf_row_floats (run->model->card.decoding.n_points);

  for (gint slot = 0; slot < run->count; slot++) {
    const CufDecoded decoded = cuf_decode_get (op, slot);
    const guint start = rows->len;

    g_array_append_vals (rows, decoded.rows, decoded.count * width);
    for (guint row = start; row < rows->len; row += width)
      g_array_index (rows, gfloat, row + CUF_ROW_SLOT) += (gfloat) run->first;
    if (decoded.has_more)
      add_note (run, slot, (GstCufSlotNote){ .fault = "the model found more than max-count" });
  }
}

static void
take_classes (const Run *run, CufOp *op, GstElement *element)
{
  for (gint slot = 0; slot < run->count; slot++) {
    const CufDecoded decoded = cuf_decode_get (op, slot);

    if (decoded.count == 0 || isnan (decoded.rows[CUF_ROW_SCORE]))
      continue;

    const GQuark text =
        gst_cuf_names_get (run->model->card.names, (guint) decoded.rows[CUF_ROW_CLASS]);
    add_note (run, slot,
        (GstCufSlotNote){ .attribute = { .name = gst_element_get_name (element),
                              g_strdup (g_quark_to_string (text)),
                              decoded.rows[CUF_ROW_SCORE],
                              .is_class = TRUE } });
  }
}

static gboolean
take_embeddings (const Run *run, CufError *error)
{
  const GstCufArray *output = run->model->card.output;
  const gsize length = gst_cuf_array_slot_values (output);
  g_autofree gfloat *numbers =
      gst_cuf_session_fetch (run->model->session, output, run->count, error);

  for (gint slot = 0; numbers && slot < run->count; slot++)
    add_note (run, slot,
        (GstCufSlotNote){ .attribute.embedding =
                              g_bytes_new (numbers + slot * length, length * sizeof *numbers) });
  return numbers != NULL;
}

static gboolean
take_pictures (GstCufExaminer *self, const Run *run, CufError *error)
{
  for (gint slot = 0; slot < run->count; slot++) {
    GstSample *sample = gst_cuf_pictures_make (&self->pictures, &self->core->backend, run->model,
        slot, run->contents, run->first + slot, error);

    if (!sample)
      return FALSE;
    add_note (run, slot, (GstCufSlotNote){ .replacement = sample });
  }
  /* The next run overwrites the outputs. */
  return cuf_stream_drain (&self->core->backend.stream, error);
}

static gboolean
take_outputs (GstCufExaminer *self, const Run *run, GArray *rows, CufError *error)
{
  const GstCufTask task = run->model->card.task;
  CufOp *op = self->core->backend.op;

  if (gst_cuf_model_draws (run->model))
    return take_pictures (self, run, error);
  if (task == GST_CUF_TASK_EMBED)
    return take_embeddings (run, error);
  if (!cuf_decode_run (op, run->count, error))
    return FALSE;
  if (task == GST_CUF_TASK_DETECT)
    take_boxes (run, op, rows);
  else
    take_classes (run, op, self->core->element);
  return TRUE;
}

static gboolean
plan (GstCufExaminer *self, GstCufModel *model, CufError *error)
{
  const GByteArray *is_wanted = model->is_wanted;

  if (model == self->planned)
    return TRUE;
  g_clear_pointer (&self->planned, gst_cuf_model_unref);
  if (!cuf_decode_plan (self->core->backend.op, &model->card.decoding,
          is_wanted ? is_wanted->data : NULL, is_wanted ? (gint) is_wanted->len : 0, error))
    return FALSE;
  self->planned = g_atomic_rc_box_acquire (model);
  return TRUE;
}

gboolean
gst_cuf_examiner_run (GstCufExaminer *self, GstCufModel *model, GstBuffer *tensor,
    const GstCufTensorContents *contents, GstCufFindings *findings, CufError *error)
{
  const gint n_slots = (gint) contents->slots->len, run_size = model->session->shape.dims[0];
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (gfloat));
  gboolean ran = plan (self, model, error);

  g_assert (cuf_slot_bytes (&contents->shape) == cuf_slot_bytes (&model->session->shape));
  *findings = (GstCufFindings){ model->card.task == GST_CUF_TASK_DETECT, .author = "the model",
    model->card.names ? g_bytes_ref (model->card.names) : NULL,
    model->wanted_names ? g_bytes_ref (model->wanted_names) : NULL,
    .n_points = model->card.decoding.n_points };
  for (gint first = 0; ran && first < n_slots; first += run_size) {
    const Run run = { model, contents, first, MIN (n_slots - first, run_size), findings };

    ran = gst_cuf_session_run (
              model->session, gst_buffer_peek_memory (tensor, 0), first, run.count, error) &&
        take_outputs (self, &run, rows, error);
  }

  const gsize size = rows->len * sizeof (gfloat);
  findings->rows = g_bytes_new_take (g_array_free (rows, FALSE), size);
  return ran;
}

void
gst_cuf_examiner_stop (GstCufExaminer *self)
{
  g_clear_pointer (&self->planned, gst_cuf_model_unref);
  gst_cuf_pictures_clear (&self->pictures);
}
