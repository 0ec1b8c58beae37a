/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/demosaic/demosaic.h"

#include <math.h>

#include "kernels/demosaic/kernels.h"

CUF_DEFINE_KERNELS (CUF_DEMOSAIC_KERNELS)

typedef struct {
  CufOp op;
  CufDemosaicJob job;
  CufBuffer draft; /* of the curves, on the host */
  CufTable curves;
} Demosaic;

/* `red_slot` is 0 or 2. */
static bool
plan_curves (
    Demosaic *self, const CufDemosaicParams *params, int red_slot, int white, CufError *error)
{
  const int most = self->job.most;
  const size_t size = 3 * sizeof (uint16_t) * (most + 1);
  bool changes = false;

  if (!cuf_buffer_reserve (&self->draft, &(CufStream){ 0 }, size, error))
    return false;

  uint16_t *at = (uint16_t *) self->draft.data;
  for (int slot = 0; slot < 3; slot++) {
    const double gain = params->gains[red_slot ? 2 - slot : slot] / (most - params->black_level);

    for (int code = 0; code <= most; code++, at++) {
      const double share = fmin (gain * cuf_max (code - params->black_level, 0), 1);

      *at =
          (uint16_t) lrint (white * (params->gamma == 1 ? share : pow (share, 1 / params->gamma)));
      changes |= *at != code;
    }
  }
  /* The kernel for bytes only makes wider samples by way of the curves. */
  if (!changes && most == white)
    return true;
  if (!cuf_table_write (&self->curves, &self->op.stream, self->draft.data, size, error))
    return false;
  self->job.curves = (const uint16_t *) self->curves.buffer.data;
  return true;
}

bool
cuf_demosaic_plan (CufOp *op, const CufDemosaicParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Demosaic *self = (Demosaic *) op;
  const CufFormat *from = in->format, *to = out->format;
  const int32_t *order = to->planar ? to->packing.components : to->grids[0].components;
  const bool has_alpha_first = order[0] == CUF_ALPHA, starts_with_red = order[has_alpha_first] == 0;
  const int channels = to->planar ? CUF_MAX_CHANNELS : to->grids[0].channels,
            in_bytes = cuf_format_sample_bytes (from), out_bytes = cuf_format_sample_bytes (to);

  self->job = (CufDemosaicJob){
    .src = { NULL, 0, in->width, in->height, (uint8_t) in_bytes, (uint8_t) in_bytes, 1,
        (uint8_t) in_bytes },
    .dst = { NULL, 0, in->width, in->height, (uint8_t) (channels * out_bytes), (uint8_t) out_bytes,
        (uint8_t) channels, (uint8_t) out_bytes },
    .most = cuf_bits_max (cuf_picture_bits (in)),
    .green_row = from->red_x == from->red_y,
    .is_bilinear = params->method == CUF_DEMOSAIC_BILINEAR,
    .is_big_endian = from->packing.kind == CUF_PACKING_SWAPPED,
    .is_reversed = starts_with_red == from->red_x,
    .has_alpha_first = has_alpha_first,
  };
  return plan_curves (self, params, 2 * from->red_x, cuf_bits_max (cuf_picture_bits (out)), error);
}

/* The pixels that have all that they read around them. A GPU needs whole cells, in aligned rows. */
static CufRect
find_inside (const CufDemosaicJob *job, bool on_gpu)
{
  const int cell = CUF_DEMOSAIC_CELL, top = CUF_DEMOSAIC_REACH + !job->green_row,
            left = on_gpu ? cell : CUF_DEMOSAIC_REACH;
  /* The word after a cell holds up to four samples. */
  const CufRect inside = { left, top,
    on_gpu ? (job->src.width - 4 - cell) / cell * cell : job->src.width - 2 * left,
    (job->src.height - CUF_DEMOSAIC_REACH - top) / 2 * 2 };
  const bool aligned =
      cuf_grid_is_aligned (&job->src, cell * job->src.step) && cuf_grid_is_aligned (&job->dst, 16);

  return inside.width > 0 && inside.height > 0 && (aligned || !on_gpu) ? inside : (CufRect){ 0 };
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  CufDemosaicJob *job = &((Demosaic *) op)->job;
  const CufImage *src = images->in, *dst = images->out;

  job->src.data = src->planes[0] + src->skipped * job->src.step;
  job->src.pitch = src->pitches[0];
  job->dst.data = dst->planes[0];
  job->dst.pitch = dst->pitches[0];

  const CufRect inside = find_inside (job, op->stream.gpu);
  job->rim = (CufRim){ job->src.width, job->src.height, inside };

  int blocks = job->rim_blocks = cuf_div_up (cuf_rim_size (&job->rim), CUF_DEMOSAIC_THREADS);
  job->tiling = cuf_tiling_add (&blocks,
      cuf_max (cuf_div_up (inside.width, CUF_LANES * CUF_DEMOSAIC_CELL), 1),
      cuf_div_up (inside.height, 2 * CUF_DEMOSAIC_WARPS));
  return cuf_op_launch (op,
      (job->is_bilinear ? KERNEL_bilinear_8 : KERNEL_malvar_8) + (job->src.sample_bytes - 1), job,
      blocks, 0, error);
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Demosaic *) op)->draft, &(CufStream){ 0 });
  cuf_table_clear (&((Demosaic *) op)->curves, &op->stream);
}

CUF_DEFINE_OP (demosaic, Demosaic, .run = run, .clear = clear, .takes_packings = true);
