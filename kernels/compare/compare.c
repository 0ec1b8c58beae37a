/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/compare/compare.h"

typedef struct {
  CufOp op;
  CufBuffer results; /* two, used in turn, so that a run needs no launch to zero its own */
  int last;
  uint8_t *pinned;
  CufFence read;
} Compare;

static const char *const kernel_names[] = { "cuf_compare", NULL };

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

  if (!cuf_buffer_reserve (&self->results, &op->stream, size, error))
    return false;
  if (!op->stream.gpu) {
    memset (self->results.data, 0, size);
    return true;
  }
  /* Without pinned memory, the driver waits by itself. */
  if (!self->pinned)
    cuf_gpu_alloc_pinned (op->stream.gpu, sizeof (CufComparison), &self->pinned, NULL);
  return cuf_stream_zero (&op->stream, self->results.data, size, error);
}

static int
add_tiles (CufCompareJob *job)
{
  int blocks = 0;

  for (CufComparePart *part = job->parts; part < job->parts + job->n_parts; part++)
    part->tiling = cuf_tiling_add (&blocks,
        cuf_div_up (cuf_grid_row_bytes (&part->a), 32 * cuf_compare_lane_bytes (part->a.step)),
        cuf_div_up (part->a.height, CUF_COMPARE_WARPS * job->rounds));
  return blocks;
}

static bool
run (CufOp *op, const CufImage *a, const CufImage *b, CufError *error)
{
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

    part->a = cuf_image_grid (a, grid);
    part->b = cuf_image_grid (b, grid);
    /* A crop at an odd pixel can leave one chroma sample too many. */
    part->a.width = part->b.width =
        cuf_div_up (a->picture.width, cuf_picture_sites (&a->picture, grid, CUF_X).spacing);
    part->a.height = part->b.height =
        cuf_div_up (a->picture.height, cuf_picture_sites (&a->picture, grid, CUF_Y).spacing);
    for (int c = 0; c < part->a.channels; c++)
      part->components[c] = (uint8_t) format->grids[grid].components[c];
  }
  if (!op->stream.gpu) {
    cuf_compare_cpu (&job);
    return true;
  }

  /* Few blocks, so that reducing their sums costs little. */
  job.rounds = cuf_clamp (
      cuf_round_up (cuf_div_up (add_tiles (&job), 4 * cuf_gpu_multiprocessors (op->stream.gpu)), 4),
      4, CUF_COMPARE_MAX_ROUNDS);
  const int blocks = add_tiles (&job);
  return cuf_stream_launch (
      &op->stream, &(CufLaunch){ op->kernels[0], blocks, CUF_COMPARE_THREADS, 0, &job }, error);
}

bool
cuf_compare_read (CufOp *op, CufComparison *result, CufError *error)
{
  Compare *self = (Compare *) op;
  const CufTransfer transfer = {
    .host = self->pinned ? self->pinned : (uint8_t *) result,
    .device = (uint8_t *) result_at (self, self->last),
    .row_bytes = sizeof *result,
    .rows = 1,
  };

  if (op->stream.gpu &&
      !(cuf_stream_transfer (&op->stream, CUF_DOWNLOAD, &transfer, error) &&
          cuf_fence_signal (&self->read, &op->stream, error) &&
          cuf_fence_wait (&self->read, error)))
    return false;
  memmove (result, op->stream.gpu ? transfer.host : transfer.device, sizeof *result);
  return true;
}

static void
clear (CufOp *op)
{
  Compare *self = (Compare *) op;

  cuf_fence_clear (&self->read);
  cuf_buffer_clear (&self->results, &op->stream);
  cuf_gpu_release_pinned (op->stream.gpu, self->pinned);
}

CUF_DECLARE_FATBIN (compare);

const CufOpClass cuf_compare_class = {
  .size = sizeof (Compare),
  .fatbin = CUF_FATBIN (compare),
  .kernel_names = kernel_names,
  .run = run,
  .clear = clear,
};
