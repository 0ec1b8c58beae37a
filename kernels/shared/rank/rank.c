/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/rank/rank.h"

#include "common/readback.h"
#include "kernels/device/lanes.h"
#include "kernels/shared/rank/kernels.h"

CUF_DEFINE_KERNELS (CUF_RANK_KERNELS)

enum {
  MOST_ORDER_BLOCKS = 2048
};

/* What each frame starts with as zeros. The ranking's cells follow. */
typedef struct {
  uint32_t digit_counts[CUF_CUT_MAX_PASSES * CUF_CUT_DIGITS];
  uint32_t n_entrants, tally;
  CufRanking ranking;
} Zeroed;

typedef struct {
  CufOp op;
  CufRankJob job;
  CufBuffer table, keys, zeroed;
  CufReadBack read_back;
} Rank;

bool
cuf_rank_plan (CufOp *op, const CufRankParams *params, CufRankJob *job, CufError *error)
{
  Rank *self = (Rank *) op;
  const size_t cells = (size_t) params->width * params->height,
               cut_bytes = (CUF_CUT_MAX_PASSES + 1) * sizeof (CufKeyCut);

  if (!cuf_buffer_reserve (
          &self->table, &op->stream, (cells + params->most_entrants) * sizeof (uint32_t), error) ||
      !cuf_buffer_reserve (
          &self->keys, &op->stream, cut_bytes + params->max_count * sizeof (uint64_t), error) ||
      !cuf_buffer_reserve_zeroed (&self->zeroed, &op->stream,
          sizeof (Zeroed) + params->max_count * sizeof (CufRanked), error))
    return false;

  Zeroed *zeroed = (Zeroed *) self->zeroed.data;
  *job = (CufRankJob){ .scores = (uint32_t *) self->table.data,
    .entrants = cuf_places (params->width, params->height),
    .tally = &zeroed->tally,
    .ranking = &zeroed->ranking,
    .cut = { params->max_count, .cuts = (CufKeyCut *) self->keys.data, zeroed->digit_counts },
    .chosen = (uint64_t *) (self->keys.data + cut_bytes) };
  job->entrants.list = job->scores + cells;
  job->entrants.count = &zeroed->n_entrants;
  job->place_bits = job->entrants.column_bits + cuf_bits_of (params->height - 1);
  job->place_flip = params->first_wins ? (1U << job->place_bits) - 1 : 0;
  job->cut.n_passes = cuf_div_up (params->score_bits + job->place_bits, CUF_CUT_DIGIT_BITS);
  self->job = *job;
  return true;
}

bool
cuf_rank_begin (CufOp *op, CufError *error)
{
  return cuf_stream_zero (&op->stream, ((Rank *) op)->zeroed.data, sizeof (Zeroed), error);
}

bool
cuf_rank_finish (CufOp *op, CufError *error)
{
  CufRankJob *job = &((Rank *) op)->job;
  const int blocks = cuf_op_limits (op)->multiprocessors,
            order_blocks =
                cuf_div_up ((int) job->cut.max_count, CUF_RANK_ORDER_THREADS / CUF_LANES);

  for (job->cut.pass = 0; job->cut.pass < job->cut.n_passes; job->cut.pass++) {
    if (!cuf_op_launch (op, KERNEL_rank_count, job, blocks, 0, error))
      return false;
  }
  return cuf_op_launch (op, KERNEL_rank_choose, job, blocks, 0, error) &&
      cuf_op_launch (
          op, KERNEL_rank_order, job, cuf_clamp (order_blocks, 1, MOST_ORDER_BLOCKS), 0, error);
}

const CufRanking *
cuf_rank_read (CufOp *op, CufError *error)
{
  Rank *self = (Rank *) op;

  return cuf_read_back_list (&self->read_back, &op->stream, self->job.ranking,
      (CufListShape){ sizeof (CufRanking), sizeof (CufRanked), self->job.cut.max_count }, error);
}

static void
clear (CufOp *op)
{
  Rank *self = (Rank *) op;

  cuf_read_back_clear (&self->read_back, &op->stream);
  cuf_buffer_clear (&self->table, &op->stream);
  cuf_buffer_clear (&self->keys, &op->stream);
  cuf_buffer_clear (&self->zeroed, &op->stream);
}

CUF_DEFINE_OP (rank, Rank, .clear = clear);
