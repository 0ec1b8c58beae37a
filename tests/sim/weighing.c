/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/sim/weighing.h"

#include <glib.h>

#include "kernels/convert/kernels.h"
#include "kernels/resize/kernels.h"
#include "kernels/warp/kernels.h"

static SimWeighing
weigh (CufWeighing *weighing, CufGrid *src, CufGrid dst)
{
  SimWeighing self = { NULL, dst, weighing->restored_bits };

  if (!weighing->alpha_bits)
    return self;

  /* A GPU would fault. */
  g_assert_true (cuf_grid_is_aligned (src, 4) && (dst.step != 4 || cuf_grid_is_aligned (&dst, 4)));

  const ptrdiff_t pitch = 4 * (ptrdiff_t) src->width;
  self.copy = g_malloc (pitch * src->height);
  for (int y = 0; y < src->height; y++)
    cuf_weigh_row (*weighing, cuf_grid_row (src, y), src->width, self.copy + y * pitch);
  src->data = self.copy;
  src->pitch = (int32_t) pitch;
  *weighing = (CufWeighing){ 0 };
  return self;
}

static SimWeighing
weigh_resize (CufResizeJob *job)
{
  return weigh (&job->weighing, &job->src[0], job->dst[0]);
}

static SimWeighing
weigh_sparse (CufSparseJob *job)
{
  CufSparseGrid *grid = &job->grids[0];
  CufGrid src = { (uint8_t *) grid->src, grid->src_pitch, grid->x.inputs, grid->y.inputs };
  const SimWeighing self = weigh (&job->weighing, &src,
      (CufGrid){ grid->dst, grid->dst_pitch, grid->width, grid->height, .step = 4 });

  grid->src = src.data;
  grid->src_pitch = src.pitch;
  return self;
}

static SimWeighing
weigh_warp (CufWarpJob *job)
{
  CufSource *source = &job->parts[0].source;
  uint32_t border = 0;

  for (int c = 0; job->weighing.alpha_bits && c < CUF_MAX_CHANNELS; c++)
    border |= (uint32_t) source->border[c] << 8 * c;
  for (int c = 0; job->weighing.alpha_bits && c < CUF_MAX_CHANNELS; c++)
    source->border[c] = (uint8_t) (cuf_weigh_texel (job->weighing, border) >> 8 * c);
  return weigh (&job->weighing, &source->grid, job->parts[0].dst);
}

SimWeighing
sim_weighing_begin (const CufCpuKernel *cpu, void *job)
{
  return cpu == &cuf_resize_cpu ? weigh_resize (job)
      : cpu == &cuf_convert_cpu ? weigh_resize (&((CufConvertJob *) job)->resize)
      : cpu == &cuf_sparse_cpu  ? weigh_sparse (job)
      : cpu == &cuf_warp_cpu    ? weigh_warp (job)
                                : (SimWeighing){ 0 };
}

void
sim_weighing_end (const SimWeighing *self)
{
  for (int y = 0; self->restored_bits && y < self->dst.height; y++)
    cuf_restore_row (self->restored_bits, cuf_grid_row (&self->dst, y), self->dst.width);
  g_free (self->copy);
}
