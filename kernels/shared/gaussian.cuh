/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Gaussian blur of one tile, by a block of THREADS. It stages the tile and its halo in shared
 * memory and filters the rows there. Any thread may then ask for any blurred pixel. */
#pragma once

#include "kernels/device/ptx.cuh"
#include "kernels/shared/gaussian.h"

template <int WIDTH, int HEIGHT, int THREADS>
struct GaussianTile {
  static constexpr int HALOS = 2 * CUF_MAX_BLUR_RADIUS;

  uint8_t sharp[HEIGHT + HALOS][WIDTH + HALOS + 2];
  uint16_t across[HEIGHT + HALOS][WIDTH];

  /* `pixel_at` reads a picture of `size`, and is asked only for pixels within it. */
  template <typename PixelAt>
  __device__ void filter_rows (
      const CufGaussian &gaussian, int2 corner, int2 size, PixelAt pixel_at)
  {
    const uint16_t *weights = gaussian.weights;
    const int radius = gaussian.radius, rows = HEIGHT + 2 * radius;

    for (int y = threadIdx.x / 32; y < rows; y += THREADS / 32) {
      const int row = cuf_border_index (CUF_BORDER_REFLECT_101, corner.y + y - radius, size.y);
      for (int x = lane (); x < WIDTH + 2 * radius; x += 32)
        sharp[y][x] = pixel_at (
            cuf_border_index (CUF_BORDER_REFLECT_101, corner.x + x - radius, size.x), row);
    }
    __syncthreads ();

    for (int i = threadIdx.x; i < rows * WIDTH; i += THREADS) {
      const uint8_t *centre = &sharp[i / WIDTH][i % WIDTH + radius];
      int sum = weights[0] * centre[0];
      for (int tap = 1; tap <= radius; tap++)
        sum += weights[tap] * (centre[-tap] + centre[tap]);
      across[i / WIDTH][i % WIDTH] = sum;
    }
    __syncthreads ();
  }

  /* Counted from the tile's corner. */
  __device__ int at (const CufGaussian &gaussian, int x, int y) const
  {
    const uint16_t *weights = gaussian.weights;
    const int radius = gaussian.radius;
    int sum = weights[0] * across[y + radius][x];

#pragma unroll 1
    for (int tap = 1; tap <= radius; tap++)
      sum += weights[tap] * (across[y + radius - tap][x] + across[y + radius + tap][x]);
    return cuf_round_shift (sum, 2 * CUF_BLUR_BITS);
  }
};
