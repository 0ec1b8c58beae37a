/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/matte/matte.h"

#include "kernels/matte/kernels.h"
#include "kernels/resize/stages.h"

CUF_DEFINE_KERNELS (CUF_MATTE_KERNELS)

enum {
  ALPHA = 3
};

typedef struct {
  CufOp op;
  CufRect covered;
} Matte;

bool
cuf_matte_plan (CufOp *op, const CufPicture *in, const CufPicture *out, CufError *error)
{
  const CufRect all = { 0, 0, in->width, in->height };
  const CufResizeParams conversion = { CUF_FILTER_BILINEAR, true, all, all, .dithers = true };

  return cuf_light_resize_plan (op->steps[0], &conversion, in, out, error);
}

void
cuf_matte_set_covered (CufOp *op, CufRect covered)
{
  ((Matte *) op)->covered = covered;
}

static CufGrid
alpha_of (const CufImage *image)
{
  const CufFormat *format = image->picture.format;
  CufGrid alpha = { 0 };

  for (int grid = 0; grid < format->n_grids; grid++) {
    for (int channel = 0; channel < format->grids[grid].channels; channel++) {
      if (format->grids[grid].components[channel] == ALPHA) {
        alpha = cuf_image_grid (image, grid);
        alpha.data = cuf_grid_at (&alpha, 0, 0, channel);
      }
    }
  }
  return alpha;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const CufRect covered = ((Matte *) op)->covered;
  const CufGrid mask = cuf_image_grid (&images->in[1], 0);
  const CufMatteJob job = { mask, alpha_of (images->out), cuf_picture_bits (&images->out->picture),
    covered,
    { (float) mask.width / (float) covered.width, (float) mask.height / (float) covered.height } };

  return cuf_op_run (op->steps[0], &(CufRun){ images->in, 1, images->out }, error) &&
      cuf_op_launch (op, KERNEL_matte, &job,
          cuf_div_up (job.alpha.width, CUF_MATTE_TILE_WIDTH) *
              cuf_div_up (job.alpha.height, CUF_MATTE_TILE_HEIGHT),
          0, error);
}

CUF_DEFINE_OP (matte, Matte, .run = run, .steps = { &cuf_light_resize_class });
