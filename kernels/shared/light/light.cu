/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block copies the tables into shared memory, where scattered reads cost the least. It then takes
 * tile after tile, with a thread for each quad. Arithmetic sets the time, so samples are simply
 * loaded one by one, which serves every layout. */
#include "kernels/device/ptx.cuh"
#include "kernels/shared/light/kernels.h"

template <bool SUB_X, bool SUB_Y>
CUF_INLINE void
change_light (const CufLightJob &job)
{
  constexpr int CHUNK = alignof (CufLightTables);
  uint8_t *copy = shared_memory ();

  for (int at = threadIdx.x * CHUNK; at < sizeof (CufLightTables); at += CUF_LIGHT_THREADS * CHUNK)
    start_copy (copy + at, (const uint8_t *) job.tables + at);
  finish_copies ();
  __syncthreads ();

  for (int block = blockIdx.x; block < job.tiling.end_block; block += gridDim.x) {
    const int2 tile = locate_block (block, job.tiling);
    const int column = tile.x * CUF_LIGHT_TILE_WIDTH + threadIdx.x % CUF_LIGHT_TILE_WIDTH,
              row = tile.y * CUF_LIGHT_TILE_HEIGHT + threadIdx.x / CUF_LIGHT_TILE_WIDTH;

    if (column >= job.quads.columns || row >= job.quads.rows)
      continue;

    const CufQuad quad = cuf_quad (&job.quads, column, row);
    float rgb[CUF_QUAD_PIXELS][3];

    cuf_light_read_quad (&job, quad, SUB_X, SUB_Y, rgb);
    CUF_UNROLL
    for (float *pixel : rgb)
      cuf_change_light ((const CufLightTables *) copy, &job.factors, pixel);
    cuf_light_write_quad (&job, quad, SUB_X, SUB_Y, rgb);
  }
}

CUF_DEFINE_KERNELS (CUF_LIGHT_KERNELS)
