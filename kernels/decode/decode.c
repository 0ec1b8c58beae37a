/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/decode/decode.h"

#include "common/readback.h"
#include "kernels/decode/kernels.h"

CUF_DEFINE_KERNELS (CUF_DECODE_KERNELS)

/* What is read back. The rows follow the tallies. */
typedef struct {
  uint32_t n_rows;
  CufSlotTally tallies[];
} Results;

typedef struct {
  CufOp op;
  CufDecodeJob job;
  CufPictureParams picture;
  CufTable is_wanted;
  CufBuffer keys, classes, found, results;
  CufReadBack read_back;
  const Results *on_host;
} Decode;

int64_t
cuf_decode_candidates (const CufDecodeParams *params)
{
  int64_t items = 0;

  for (int i = 0; i < params->n_levels; i++)
    items += params->levels[i].n_items;
  return items * cuf_candidates_per_item (params);
}

bool
cuf_decode_plan (CufOp *op, const CufDecodeParams *params, const uint8_t *is_wanted, int n_wanted,
    CufError *error)
{
  Decode *self = (Decode *) op;
  CufDecodeJob *job = &self->job;

  if (is_wanted && !cuf_table_write (&self->is_wanted, &op->stream, is_wanted, n_wanted, error))
    return false;
  *job = (CufDecodeJob){ *params, is_wanted ? self->is_wanted.buffer.data : NULL, n_wanted,
    .n_candidates = (int) cuf_decode_candidates (params), .key_room = 1 };
  job->params.max_count = cuf_min (params->max_count, job->n_candidates);
  while (job->key_room < job->n_candidates)
    job->key_room *= 2;
  return true;
}

bool
cuf_decode_run (CufOp *op, int n_slots, CufError *error)
{
  Decode *self = (Decode *) op;
  CufDecodeJob *job = &self->job;
  const CufStream *stream = &op->stream;
  const size_t slots = n_slots;
  const CufListShape shape = { sizeof (Results) + slots * sizeof (CufSlotTally),
    cuf_row_floats (job->params.n_points) * sizeof (float), n_slots * job->params.max_count };

  /* The read-back fetches some rows that were never written, so those start as zeros. */
  if (!cuf_buffer_reserve (&self->keys, stream, slots * job->key_room * sizeof (uint64_t), error) ||
      !cuf_buffer_reserve (
          &self->classes, stream, slots * job->n_candidates * sizeof (int32_t), error) ||
      !cuf_buffer_reserve (
          &self->found, stream, (shape.capacity + slots) * sizeof (CufFound), error) ||
      !cuf_buffer_reserve_zeroed (
          &self->results, stream, shape.header_bytes + shape.capacity * shape.item_bytes, error))
    return false;

  job->n_slots = n_slots;
  job->keys = (uint64_t *) self->keys.data;
  job->classes = (int32_t *) self->classes.data;
  job->found = (CufFound *) self->found.data;
  job->n_rows = (uint32_t *) self->results.data;
  job->tallies = (CufSlotTally *) (self->results.data + sizeof (Results));
  job->rows = (float *) (self->results.data + shape.header_bytes);
  return cuf_stream_zero (stream, self->results.data, shape.header_bytes, error) &&
      cuf_op_launch (op, KERNEL_decode_score, job,
          cuf_div_up (n_slots * job->n_candidates, CUF_SCORE_THREADS), 0, error) &&
      cuf_op_launch (op, KERNEL_decode_choose, job, n_slots, 0, error) &&
      (self->on_host =
              cuf_read_back_list (&self->read_back, stream, self->results.data, shape, error));
}

CufDecoded
cuf_decode_get (const CufOp *op, int slot)
{
  const Decode *self = (const Decode *) op;
  const CufDecodeParams *params = &self->job.params;
  const CufSlotTally *tallies = self->on_host->tallies;
  const int count = (int) tallies[slot].n_found;

  return (CufDecoded){ (const float *) (tallies + self->job.n_slots) +
        (size_t) tallies[slot].first_row * cuf_row_floats (params->n_points),
    cuf_min (count, params->max_count), count > params->max_count };
}

void
cuf_decode_set_picture (CufOp *op, const CufPictureParams *params)
{
  ((Decode *) op)->picture = *params;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const CufPictureJob job = { ((Decode *) op)->picture, cuf_image_grid (images->out, 0) };

  return cuf_op_launch (op, KERNEL_decode_picture, &job,
      cuf_div_up (job.out.width, CUF_PICTURE_TILE_WIDTH) *
          cuf_div_up (job.out.height, CUF_PICTURE_TILE_HEIGHT),
      0, error);
}

static void
clear (CufOp *op)
{
  Decode *self = (Decode *) op;

  cuf_table_clear (&self->is_wanted, &op->stream);
  cuf_buffer_clear (&self->keys, &op->stream);
  cuf_buffer_clear (&self->classes, &op->stream);
  cuf_buffer_clear (&self->found, &op->stream);
  cuf_buffer_clear (&self->results, &op->stream);
  cuf_read_back_clear (&self->read_back, &op->stream);
}

CUF_DEFINE_OP (decode, Decode, .run = run, .clear = clear);
