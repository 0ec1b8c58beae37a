/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/combine/combine.h"

#include <math.h>

#include "kernels/combine/kernels.h"
#include "kernels/shared/alpha.h"
#include "kernels/shared/pack/pack.h"

CUF_DEFINE_KERNELS (CUF_COMBINE_KERNELS)

typedef struct {
  CufOp op;
  CufCombination luma, chroma, alpha; /* RGB is all combined as luma is */
} Combine;

/* In YUV, only a blend changes more than luma. */
static CufCombination
beside_luma (CufCombination luma)
{
  luma.operation = luma.operation == CUF_COMBINE_BLEND ? CUF_COMBINE_BLEND : CUF_COMBINE_FIRST;
  return luma;
}

/* A blend weighs how far each input is from grey, so that weights which do
 * not sum to 1, or an offset, add no tint. */
static CufCombination
for_chroma (CufCombination luma, const CufCombineParams *params, int depth)
{
  CufCombination chroma = beside_luma (luma);

  chroma.offset = (float) ((1 << (depth - 1)) * (1 - params->alpha - params->beta));
  return chroma;
}

/* Whether the operation gives an opaque picture for two opaque ones. Any other leaves alpha out. */
static bool
keeps_opaque (const CufCombineParams *params)
{
  const CufCombineOperation operation = params->operation;

  if (operation == CUF_COMBINE_BLEND)
    return fabs (params->alpha + params->beta - 1) < 1e-6 && params->offset == 0;
  return operation == CUF_COMBINE_ADD ||
      (operation >= CUF_COMBINE_MIN && operation <= CUF_COMBINE_OR);
}

bool
cuf_combine_plan (
    CufOp *op, const CufCombineParams *params, const CufPicture *picture, CufError *error)
{
  Combine *self = (Combine *) op;
  const int depth = cuf_picture_data_depth (picture, params->bit_depth);

  self->luma = (CufCombination){ params->operation, (float) params->alpha, (float) params->beta,
    (float) params->offset, (float) params->scale, (1 << depth) - 1 };
  self->chroma = for_chroma (self->luma, params, depth);
  self->alpha = picture->format->family == CUF_FAMILY_YUV ? beside_luma (self->luma) : self->luma;
  if (!keeps_opaque (params))
    self->alpha.operation = CUF_COMBINE_FIRST;
  return true;
}

static bool
combine_grids (CufOp *op, const CufRun *images, CufError *error)
{
  const Combine *self = (const Combine *) op;
  const CufPicture *picture = &images->out->picture;
  const bool is_woven = cuf_format_is_woven (picture->format);
  CufCombineJob job = { .n_parts = is_woven ? 1 : picture->format->n_grids,
    .bits = cuf_picture_bits (picture) };
  int blocks = 0;

  for (int grid = 0; grid < job.n_parts; grid++) {
    CufCombinePart *part = &job.parts[grid];

    part->how = cuf_format_grid_is_chroma (picture->format, grid) ? self->chroma
        : picture->format->grids[grid].components[0] == CUF_ALPHA &&
            picture->format->grids[grid].channels == 1
        ? self->alpha
        : self->luma;
    if (self->alpha.operation == CUF_COMBINE_FIRST)
      part->kept_bits = cuf_interleaved_alpha_bits (picture->format, grid);
    if (is_woven && self->chroma.operation == CUF_COMBINE_FIRST)
      part->kept_bits = cuf_woven_chroma_bits (picture->format);
    if (images->n_in == 1)
      part->how.operation = CUF_COMBINE_FIRST;
    part->a = cuf_dense_grid (&images->in[0], grid);
    part->b = cuf_dense_grid (&images->in[part->how.operation != CUF_COMBINE_FIRST], grid);
    part->dst = cuf_dense_grid (images->out, grid);
    part->tiling = cuf_sweep_add (&blocks, &part->dst, CUF_COMBINE_ROUNDS);
  }
  return cuf_op_launch (
      op, job.bits.depth > 8 ? KERNEL_combine_16 : KERNEL_combine_8, &job, blocks, 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const Combine *self = (const Combine *) op;
  const bool is_one_sum =
      self->chroma.operation == CUF_COMBINE_FIRST || self->chroma.offset == self->luma.offset;

  return cuf_op_run_on_grids (
      op, combine_grids, images, !is_one_sum || !cuf_run_has_whole_pairs (images), error);
}

CUF_DEFINE_OP (combine, Combine, .run = run, .takes_packings = true);
