/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/weigh/weigh.h"

#include "common/color.h"
#include "common/scratch.h"
#include "kernels/shared/alpha.h"
#include "kernels/shared/weigh/kernels.h"

CUF_DEFINE_KERNELS (CUF_WEIGH_KERNELS)

typedef struct {
  CufOp op;
  CufCopies copies;
} Weigh;

/* 0 unless texel.h can weigh the picture. */
static uint32_t
alpha_bits_of (const CufPicture *picture)
{
  return picture->format->has_alpha ? cuf_interleaved_alpha_bits (picture->format, 0) : 0;
}

/* It restores only from a black of 0. */
static uint32_t
restored_bits_of (const CufPicture *picture)
{
  return picture->full_range ? alpha_bits_of (picture) : 0;
}

CufWeighPlan
cuf_weigh_plan (const CufPicture *in, const CufPicture *out, uint32_t backdrop)
{
  CufWeighPlan plan = { .weighs = true, .restores = out->format->has_alpha };
  CufWeighing *in_kernel = &plan.in_kernel;

  cuf_color_codes (in, plan.restores ? CUF_OPAQUE_BLACK : backdrop, plan.backdrop);
  cuf_color_codes (out, CUF_OPAQUE_BLACK, plan.black);
  in_kernel->alpha_bits = alpha_bits_of (in);
  for (int c = 0; in_kernel->alpha_bits && c < CUF_MAX_CHANNELS; c++)
    in_kernel->backdrop |= (uint32_t) plan.backdrop[in->format->grids[0].components[c]] << 8 * c;
  in_kernel->restored_bits = in_kernel->alpha_bits ? restored_bits_of (out) : 0;
  return plan;
}

/* The kernels that weigh move each texel of four bytes in one access, in and out. */
static bool
has_aligned_texels (const CufImage *image)
{
  const CufGrid grid = cuf_image_grid (image, 0);

  return grid.step != sizeof (uint32_t) || cuf_grid_is_aligned (&grid, sizeof (uint32_t));
}

CufWeighing
cuf_weigh_in_kernel (const CufOp *op, const CufWeighPlan *plan, const CufRun *run)
{
  return op->stream.gpu && has_aligned_texels (run->in) &&
          (!run->out || has_aligned_texels (run->out))
      ? plan->in_kernel
      : (CufWeighing){ 0 };
}

static bool
has_opaque_row (const CufComponents *image, int width, int y)
{
  const CufComponent *alpha = &image->components[CUF_ALPHA];
  const uint8_t *row = alpha->data + (ptrdiff_t) y * alpha->pitch;
  int shared = UINT16_MAX;

  for (ptrdiff_t x = 0; x < width; x++)
    shared &= cuf_load_sample (row + x * image->sample_bytes, image->sample_bytes);
  return cuf_bits_decode (image->bits, shared) == cuf_bits_max (image->bits);
}

bool
cuf_is_known_opaque (const CufOp *op, const CufImage *image)
{
  if (op->stream.gpu)
    return false;

  const CufPicture *picture = &image->picture;
  const CufComponents components = cuf_components_of (image);
  const CufGrid texels = cuf_image_grid (image, 0);
  const uint32_t bits = alpha_bits_of (picture);
  bool is_opaque = true;

  for (int y = 0; is_opaque && y < picture->height; y++)
    is_opaque = bits ? cuf_row_is_opaque (bits, cuf_grid_row (&texels, y), picture->width)
                     : has_opaque_row (&components, picture->width, y);
  return is_opaque;
}

static bool
launch (CufOp *step, CufWeighJob *job, const CufImage *in, const CufImage *out, CufError *error)
{
  int blocks = 0;

  if (job->weighing.alpha_bits | job->weighing.restored_bits) {
    job->src = cuf_image_grid (in, 0);
    job->dst = cuf_image_grid (out, 0);
    job->tiling = cuf_sweep_add (&blocks, &job->dst, CUF_WEIGH_ROUNDS);
    return cuf_op_launch (step, KERNEL_weigh_texels, job, blocks, 0, error);
  }
  job->in = cuf_components_of (in);
  job->out = cuf_components_of (out);
  job->quads = cuf_quad_grid (&in->picture);
  job->tiling = cuf_tiling_add (&blocks, cuf_div_up (job->quads.columns, CUF_WEIGH_TILE_WIDTH),
      cuf_div_up (job->quads.rows, CUF_WEIGH_TILE_HEIGHT));
  return cuf_op_launch (step, KERNEL_weigh_quads, job, blocks, 0, error);
}

bool
cuf_weigh_image (CufOp *op, const CufWeighPlan *plan, int index, const CufImage *image,
    CufImage *weighed, CufError *error)
{
  Weigh *self = (Weigh *) cuf_op_extra (op, &cuf_weigh_class, error);
  CufWeighJob job = { .weighing = { plan->in_kernel.alpha_bits, plan->in_kernel.backdrop } };

  memcpy (job.backdrop, plan->backdrop, sizeof job.backdrop);
  return self && cuf_copies_reserve (&self->copies, index + 1, error) &&
      cuf_scratch_reserve_in_phase (
          &self->copies.scratches[index], &op->stream, &image->picture, weighed, error) &&
      launch (&self->op, &job, image, weighed, error);
}

static bool
restore (CufOp *op, const CufWeighPlan *plan, const CufImage *image, CufError *error)
{
  CufOp *step = cuf_op_extra (op, &cuf_weigh_class, error);
  CufWeighJob job = { .restores = true,
    .weighing.restored_bits = restored_bits_of (&image->picture) };

  memcpy (job.backdrop, plan->black, sizeof job.backdrop);
  return step && launch (step, &job, image, image, error);
}

bool
cuf_weigh_run (CufOp *op, CufRunFunction function, const CufWeighPlan *plan, CufWeighing in_kernel,
    const CufRun *run, CufRect content, CufError *error)
{
  const CufImage restored = cuf_image_crop (run->out, content);
  CufImage in = *run->in;

  return (in_kernel.alpha_bits || cuf_weigh_image (op, plan, 0, run->in, &in, error)) &&
      function (op, &(CufRun){ &in, 1, run->out }, error) &&
      (!plan->restores || in_kernel.restored_bits || restore (op, plan, &restored, error));
}

static void
clear (CufOp *op)
{
  cuf_copies_clear (&((Weigh *) op)->copies, &op->stream);
}

CUF_DEFINE_OP (weigh, Weigh, .clear = clear);
