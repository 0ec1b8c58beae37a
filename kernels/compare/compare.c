/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/compare/compare.h"

#include "common/readback.h"
#include "kernels/compare/kernels.h"

typedef struct {
  CufOp op;
  CufBuffer results; /* two, used in turn, so that a run needs no launch to zero its own */
  int last;
  CufReadBack read_back;
} Compare;

CUF_DEFINE_KERNELS (CUF_COMPARE_KERNELS)

static CufComparison *
result_at (const Compare *self, int index)
{
  return (CufComparison *) self->results.data + index;
}

bool
cuf_compare_plan (CufOp *op, CufError *error)
{
  Compare *self = (Compare *) op;
  const size_t size = 2 * sizeof (CufComparison);

  return cuf_buffer_reserve (&self->results, &op->stream, size, error) &&
      cuf_stream_zero (&op->stream, self->results.data, size, error);
}

static int
add_tiles (CufCompareJob *job)
{
  int blocks = 0;

  for (CufComparePart *part = job->parts; part < job->parts + job->n_parts; part++)
    part->tiling = cuf_tiling_add (&blocks,
        cuf_div_up (
            cuf_grid_row_bytes (&part->a), CUF_LANES * CUF_COMPARE_LANE_BYTES (part->a.step)),
        cuf_div_up (part->a.height, CUF_COMPARE_WARPS * job->rounds));
  return blocks;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const CufImage *a = &images->in[0], *b = &images->in[1];
  Compare *self = (Compare *) op;
  const CufFormat *format = a->picture.format;
  CufCompareJob job = {
    .n_parts = format->n_grids,
    .rounds = 1,
    .bits = cuf_picture_bits (&a->picture),
    .result = result_at (self, !self->last),
    .next = result_at (self, self->last),
  };

  self->last = !self->last;
  for (int grid = 0; grid < job.n_parts; grid++) {
    CufComparePart *part = &job.parts[grid];

    part->a = cuf_image_trimmed_grid (a, grid);
    part->b = cuf_image_trimmed_grid (b, grid);
    for (int c = 0; c < part->a.channels; c++)
      part->components[c] = (uint8_t) format->grids[grid].components[c];
  }

  /* Few blocks, so that reducing their sums costs little. */
  if (op->stream.gpu)
    job.rounds = cuf_clamp (
        cuf_round_up (cuf_div_up (add_tiles (&job), 4 * cuf_op_limits (op)->multiprocessors), 4), 4,
        CUF_COMPARE_MAX_ROUNDS);
  return cuf_op_launch (op, KERNEL_compare, &job, add_tiles (&job), 0, error);
}

bool
cuf_compare_read (CufOp *op, CufComparison *result, CufError *error)
{
  Compare *self = (Compare *) op;

  return cuf_read_back (
      &self->read_back, &op->stream, result_at (self, self->last), result, sizeof *result, error);
}

static void
clear (CufOp *op)
{
  Compare *self = (Compare *) op;

  cuf_read_back_clear (&self->read_back, &op->stream);
  cuf_buffer_clear (&self->results, &op->stream);
}

CUF_DEFINE_OP (compare, Compare, .run = run, .clear = clear);
