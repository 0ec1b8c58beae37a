/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread takes one quad of any format, or a few chunks of texels. */
#include "kernels/shared/sweep.cuh"
#include "kernels/shared/weigh/kernels.h"
#include "kernels/shared/weigh/texels.cuh"

CUF_INLINE void
weigh_quad_tile (const CufWeighJob &job)
{
  const int2 tile = locate_block (blockIdx.x, job.tiling);
  const int column = tile.x * CUF_WEIGH_TILE_WIDTH + threadIdx.x % CUF_WEIGH_TILE_WIDTH,
            row = tile.y * CUF_WEIGH_TILE_HEIGHT + threadIdx.x / CUF_WEIGH_TILE_WIDTH;

  if (column < job.quads.columns && row < job.quads.rows)
    cuf_weigh_quad (&job, column, row);
}

CUF_INLINE void
weigh_texel_tile (const CufWeighJob &job)
{
  const Sweep<CUF_WEIGH_ROUNDS> sweep (job.dst, locate_block (blockIdx.x, job.tiling));
  Chunk chunks[CUF_WEIGH_ROUNDS];

  sweep.load (job.src, chunks);
  if (job.restores && are_opaque (job.weighing.restored_bits, chunks))
    return;
  weigh_texels (job.weighing, chunks);
  restore_texels (job.weighing.restored_bits, chunks);
  sweep.store (job.dst, chunks);
}

CUF_DEFINE_KERNELS (CUF_WEIGH_KERNELS)
