/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/grey/grey.h"

#include "common/scratch.h"
#include "kernels/shared/grey/kernels.h"
#include "kernels/shared/smooth/smooth.h"

CUF_DEFINE_KERNELS (CUF_GREY_KERNELS)

enum {
  STEP_SMOOTH
};

typedef struct {
  CufOp op;
  CufGreyJob job;
  bool is_luma; /* so there is nothing to convert */
  bool blurs;
  CufScratch sharp, blurred;
} Grey;

static bool
plan_blur (Grey *self, double sigma, const CufPicture *grey, CufError *error)
{
  const int size = cuf_gaussian_size (sigma, 1);
  const CufSmoothParams params = {
    .sigma = sigma, .size = { size, size }, .border = CUF_BORDER_REFLECT_101
  };

  self->blurs = size > 1;
  return !self->blurs ||
      (cuf_scratch_reserve (&self->blurred, &self->op.stream, grey, error) &&
          cuf_smooth_plan (self->op.steps[STEP_SMOOTH], &params, grey, error));
}

bool
cuf_grey_plan (CufOp *op, const CufGreyParams *params, const CufPicture *in, CufError *error)
{
  Grey *self = (Grey *) op;
  CufGreyJob *job = &self->job;
  const CufFormat *format = in->format;
  const bool stays_deep = params->keeps_depth && format->depth > 8;
  CufPicture grey = cuf_picture_gray8 (in->width, in->height);

  if (stays_deep)
    grey.format = cuf_format_by_name ("GRAY16_LE");
  *job = (CufGreyJob){
    .columns = cuf_div_up (in->width, CUF_GREY_TILE_WIDTH),
    .source = { .rgb = format->family == CUF_FAMILY_RGB,
        .bits = cuf_picture_bits (in),
        .data_depth = cuf_picture_data_depth (in, params->bit_depth) },
  };
  job->by_columns = cuf_divisor (job->columns);
  self->is_luma =
      !job->source.rgb && (format->depth == 8 || stays_deep) && format->grids[0].step == 1;
  return (self->is_luma || cuf_scratch_reserve (&self->sharp, &op->stream, &grey, error)) &&
      plan_blur (self, params->blur_sigma, &grey, error);
}

static void
find_components (CufGreySource *grey, const CufImage *src)
{
  const CufFormat *format = src->picture.format;

  for (int grid = 0; grid < format->n_grids; grid++) {
    const CufGrid view = cuf_image_grid (src, grid);

    for (int c = 0; c < view.channels; c++) {
      const int component = format->grids[grid].components[c];
      if (component != CUF_ALPHA) {
        grey->components[component] = view;
        grey->components[component].data = cuf_grid_at (&view, 0, 0, c);
      }
    }
  }
}

static void
find_packed_rgb (CufGreySource *grey, const CufImage *src)
{
  static const uint32_t weights[] = { CUF_GREY_RED, CUF_GREY_GREEN, CUF_GREY_BLUE };

  if (!grey->rgb || src->picture.format->n_grids > 1)
    return;
  grey->packed = cuf_image_grid (src, 0);
  grey->weights[0] = grey->weights[1] = 0;
  for (int i = 0; i < 3; i++) {
    const ptrdiff_t channel = grey->components[i].data - grey->packed.data;
    grey->weights[channel / 2] |= weights[i] << (channel % 2 * 16);
  }
}

static bool
make_sharp (Grey *self, const CufImage *src, CufGrid *grey, CufError *error)
{
  CufGreyJob *job = &self->job;

  *grey = job->dst = cuf_image_grid (self->is_luma ? src : &self->sharp.image, 0);
  if (self->is_luma)
    return true;
  find_components (&job->source, src);
  find_packed_rgb (&job->source, src);
  return cuf_op_launch (&self->op,
      job->source.rgb && job->source.bits.depth > 8 ? KERNEL_deep_luma : KERNEL_grey, job,
      job->columns * cuf_div_up (job->dst.height, CUF_GREY_TILE_HEIGHT), 0, error);
}

bool
cuf_grey_make (CufOp *op, const CufImage *src, CufGrid *grey, CufError *error)
{
  Grey *self = (Grey *) op;

  if (!make_sharp (self, src, grey, error))
    return false;
  if (!self->blurs)
    return true;

  const CufImage sharp = cuf_image_of_grid (grey);
  *grey = cuf_image_grid (&self->blurred.image, 0);
  return cuf_op_run (op->steps[STEP_SMOOTH], &(CufRun){ &sharp, 1, &self->blurred.image }, error);
}

static void
clear (CufOp *op)
{
  cuf_scratch_clear (&((Grey *) op)->sharp, &op->stream);
  cuf_scratch_clear (&((Grey *) op)->blurred, &op->stream);
}

CUF_DEFINE_OP (grey, Grey, .clear = clear, .steps = { [STEP_SMOOTH] = &cuf_smooth_class });
