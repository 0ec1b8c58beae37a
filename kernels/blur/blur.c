/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/blur/blur.h"

#include "kernels/blur/kernels.h"
#include "kernels/shared/pack/pack.h"
#include "kernels/sharpen/sharpen.h"

CUF_DEFINE_KERNELS (CUF_BLUR_KERNELS)

enum {
  STEP_SMOOTH
};

typedef struct {
  CufOp op;
  int median_reach; /* 0 for the other methods */
  bool takes_woven;
  CufOp *sharpen; /* NULL for the other methods */
} Blur;

int
cuf_blur_size (const CufBlurParams *params, const CufPicture *picture, CufAxis axis)
{
  if (axis == CUF_Y && params->height > 0)
    return params->height;
  if (params->width > 0)
    return params->width;
  return cuf_blur_is_gaussian (params->method) && params->sigma > 0
      ? cuf_gaussian_size (params->sigma, cuf_format_sample_bytes (picture->format))
      : 3;
}

bool
cuf_blur_plan (CufOp *op, const CufBlurParams *params, const CufPicture *picture, CufError *error)
{
  Blur *self = (Blur *) op;
  const CufSmoothParams smooth = {
    cuf_blur_is_gaussian (params->method) ? CUF_SMOOTH_GAUSSIAN : CUF_SMOOTH_BOX, params->sigma,
    { cuf_blur_size (params, picture, CUF_X), cuf_blur_size (params, picture, CUF_Y) },
    params->border
  };
  const CufPicture dense = cuf_dense_picture (picture);

  self->sharpen = NULL;
  if (params->method == CUF_BLUR_UNSHARP) {
    self->sharpen = cuf_op_extra (op, &cuf_sharpen_class, error);
    return self->sharpen &&
        cuf_sharpen_plan (self->sharpen, &smooth, params->amount, picture, error);
  }
  /* The median of one sample is its mean. */
  self->median_reach = params->method == CUF_BLUR_MEDIAN ? smooth.size[CUF_X] / 2 : 0;
  self->takes_woven = cuf_smooth_takes_woven (op, &smooth, picture);
  return self->median_reach > 0 ||
      cuf_smooth_plan (
          op->steps[STEP_SMOOTH], &smooth, self->takes_woven ? picture : &dense, error);
}

static bool
blur_grids (CufOp *op, const CufRun *images, CufError *error)
{
  const int reach = ((Blur *) op)->median_reach;
  const CufPicture *picture = &images->out->picture;
  CufMedianJob job = { .n_parts = picture->format->n_grids };
  int blocks = 0;

  if (reach == 0)
    return cuf_op_run (op->steps[STEP_SMOOTH], images, error);
  for (int grid = 0; grid < job.n_parts; grid++) {
    CufMedianPart *part = &job.parts[grid];

    part->dst = cuf_image_grid (images->out, grid);
    part->src = (CufHalo){ cuf_image_trimmed_grid (images->in, grid), cuf_picture_bits (picture),
      reach / cuf_picture_sites (picture, grid, CUF_X).spacing,
      reach / cuf_picture_sites (picture, grid, CUF_Y).spacing, CUF_BORDER_REPLICATE };
    cuf_halo_set_tile (&part->src, CUF_MEDIAN_TILE_BYTES);
    part->tiling = cuf_tiling_add (&blocks,
        cuf_div_up (cuf_grid_row_bytes (&part->dst), CUF_MEDIAN_TILE_BYTES),
        cuf_div_up (part->dst.height, CUF_MEDIAN_TILE_HEIGHT));
  }
  return cuf_op_launch (op, KERNEL_median_3 + reach - 1, &job, blocks, 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const Blur *self = (Blur *) op;

  return self->sharpen ? cuf_op_run (self->sharpen, images, error)
                       : cuf_op_run_on_grids (op, blur_grids, images, !self->takes_woven, error);
}

CUF_DEFINE_OP (
    blur, Blur, .run = run, .takes_packings = true, .steps = { [STEP_SMOOTH] = &cuf_smooth_class });
