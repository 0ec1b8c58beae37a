/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread multiplies one pixel's alpha by the mask, which is small and stays in the cache. */
#include "kernels/matte/kernels.h"

CUF_INLINE void
apply (const CufMatteJob &job)
{
  const int columns = cuf_div_up (job.alpha.width, CUF_MATTE_TILE_WIDTH);
  const int x = blockIdx.x % columns * CUF_MATTE_TILE_WIDTH + threadIdx.x % CUF_MATTE_TILE_WIDTH,
            y = blockIdx.x / columns * CUF_MATTE_TILE_HEIGHT + threadIdx.x / CUF_MATTE_TILE_WIDTH;

  if (x < job.alpha.width && y < job.alpha.height)
    cuf_matte_apply (&job, x, y);
}

CUF_DEFINE_KERNELS (CUF_MATTE_KERNELS)
