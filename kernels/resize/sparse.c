/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/sparse.h"

#include "kernels/layout.h"

static CufSparseAxis
sparse_axis (const CufResizeJob *job, const CufResizeAxis *axis)
{
  /* A wide job comes here only if no output has a second tap. */
  return (CufSparseAxis){ axis->origin, axis->stride, axis->inputs, job->wide ? 1 : axis->taps,
    cuf_resize_weights (job, axis, 0) };
}

static uint32_t
border_texel (const CufResizePart *part, int grid, int sample_bytes)
{
  uint32_t texel = 0;

  for (const CufResizeOutput *output = part->outputs; output < part->outputs + part->n_outputs;
       output++) {
    if (output->grid == grid)
      texel |= (uint32_t) output->border << 8 * sample_bytes * output->channel;
  }
  return texel;
}

bool
cuf_sparse_can_enlarge (const CufResizeJob *job)
{
  const CufResizePart *part = &job->parts[0];
  const int64_t unscaled = (int64_t) 1 << 32;

  return part->content.width == part->width && part->content.height == part->height &&
      part->sources[0].x.stride <= unscaled && part->sources[0].y.stride <= unscaled;
}

static CufTiling
add_tiles (int *blocks, const CufGrid *grid, bool enlarges)
{
  if (enlarges)
    return cuf_tiling_add (blocks,
        cuf_div_up (cuf_grid_row_bytes (grid), CUF_ENLARGE_BYTES (grid->step, grid->channels)),
        cuf_div_up (grid->height, CUF_ENLARGE_ROWS));
  return cuf_tiling_add (blocks, cuf_div_up (grid->width, CUF_SPARSE_THREADS),
      cuf_div_up (grid->height, CUF_SPARSE_ROWS));
}

static int
enlarge_shared_bytes (const CufGrid *grid)
{
  return CUF_ENLARGE_ROWS * (int) sizeof (CufEnlargeRow) +
      (CUF_ENLARGE_ROWS + 1) * cuf_enlarge_pitch (CUF_ENLARGE_BYTES (grid->step, grid->channels));
}

int
cuf_sparse_plan (CufSparseJob *sparse, const CufResizeJob *job, bool enlarges, int *shared_bytes)
{
  int blocks = 0;

  *sparse = (CufSparseJob){ .bits = job->in_bits };
  for (const CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    for (int i = part->first_grid; i < part->first_grid + part->n_grids; i++) {
      const CufGrid *grid = &job->dst[i];
      const CufTiling tiling = add_tiles (&blocks, grid, enlarges);

      if (enlarges)
        *shared_bytes = cuf_max (*shared_bytes, enlarge_shared_bytes (grid));

      sparse->grids[i] = (CufSparseGrid){
        .tiling = tiling,
        .width = part->width,
        .height = part->height,
        .channels = grid->channels,
        .step = grid->step,
        .x = sparse_axis (job, &part->sources[0].x),
        .y = sparse_axis (job, &part->sources[0].y),
        .border = border_texel (part, i, grid->sample_bytes),
        .content = part->content,
      };
    }
  }
  if (!cuf_grid_is_dense (&job->dst[0]))
    sparse->weave = cuf_weave (sparse->grids[0].tiling.columns, sparse->grids[1].tiling.columns,
        sparse->grids[0].tiling.end_block);
  return blocks;
}

static bool
has_whole_texels (const CufGrid *grid)
{
  return cuf_grid_has_whole_texels (grid, grid->channels, grid->sample_bytes, grid->step);
}

void
cuf_sparse_set_frames (CufSparseJob *sparse, const CufResizeJob *job)
{
  sparse->weighing = job->weighing;
  for (int i = 0; i < CUF_MAX_GRIDS && sparse->grids[i].channels; i++) {
    const CufGrid *src = &job->src[i], *dst = &job->dst[i];
    CufSparseGrid *grid = &sparse->grids[i];

    grid->src = src->data;
    grid->src_pitch = src->pitch;
    grid->dst = dst->data;
    grid->dst_pitch = dst->pitch;
    grid->whole = has_whole_texels (src) && has_whole_texels (dst);
  }
}
