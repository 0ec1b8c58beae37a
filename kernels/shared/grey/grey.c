/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/grey/grey.h"

#include "kernels/shared/grey/kernels.h"

CUF_DEFINE_KERNELS (CUF_GREY_KERNELS)

typedef struct {
  CufOp op;
  CufGreyJob job;
  bool is_luma; /* so there is nothing to make */
  CufBuffer pixels;
} Grey;

bool
cuf_grey_plan (CufOp *op, const CufGreyParams *params, const CufPicture *in, CufError *error)
{
  Grey *self = (Grey *) op;
  CufGreyJob *job = &self->job;
  const CufFormat *format = in->format;

  *job = (CufGreyJob){
    .dst = { .pitch = cuf_round_up (in->width, 16),
        .width = in->width,
        .height = in->height,
        .step = 1,
        .channel_step = 1,
        .channels = 1,
        .sample_bytes = 1 },
    .columns = cuf_div_up (in->width, CUF_GREY_TILE_WIDTH),
    .source = { .rgb = format->family == CUF_FAMILY_RGB, .bits = cuf_picture_bits (in) },
    .blur = cuf_gaussian (params->blur_sigma),
  };
  job->by_columns = cuf_divisor (job->columns);
  job->source.data_depth = format->family == CUF_FAMILY_GRAY && params->bit_depth > 0
      ? params->bit_depth
      : format->depth;

  self->is_luma =
      !job->source.rgb && job->blur.radius == 0 && format->depth == 8 && format->grids[0].step == 1;
  if (!self->is_luma &&
      !cuf_buffer_reserve (&self->pixels, &op->stream, (size_t) job->dst.pitch * in->height, error))
    return false;
  job->dst.data = self->pixels.data;
  return true;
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

bool
cuf_grey_make (CufOp *op, const CufImage *src, CufGrid *grey, CufError *error)
{
  Grey *self = (Grey *) op;
  CufGreyJob *job = &self->job;

  if (self->is_luma) {
    *grey = cuf_image_grid (src, 0);
    return true;
  }
  *grey = job->dst;
  find_components (&job->source, src);
  find_packed_rgb (&job->source, src);
  return cuf_op_launch (op, job->blur.radius > 0 ? KERNEL_grey_blurred : KERNEL_grey_plain, job,
      job->columns * cuf_div_up (job->dst.height, CUF_GREY_TILE_HEIGHT), 0, error);
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Grey *) op)->pixels, &op->stream);
}

CUF_DEFINE_OP (grey, Grey, .clear = clear);
