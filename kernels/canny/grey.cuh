/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The grey picture, for input that is not already one. A block makes a tile. */
#pragma once

#include "kernels/canny/tile.cuh"
#include "kernels/warp/sampler.h"

/* `word_at` gives four pixels. Writes the scratch picture's padding too, so that whole chunks of it
 * can be read. */
template <typename WordAt>
CUF_INLINE void
write_grey_words (const CufGrid &grey, int2 corner, WordAt word_at)
{
  constexpr int ACROSS = TILE_WIDTH / 4, DOWN = CUF_CANNY_THREADS / ACROSS;
  const int x = threadIdx.x % ACROSS * 4;
  uint32_t words[TILE_HEIGHT / DOWN];

  CUF_UNROLL
  for (int i = 0; i < TILE_HEIGHT / DOWN; i++)
    words[i] = word_at (x, threadIdx.x / ACROSS + i * DOWN);
  CUF_UNROLL
  for (int i = 0; i < TILE_HEIGHT / DOWN; i++) {
    const int y = corner.y + threadIdx.x / ACROSS + i * DOWN;
    if (y < grey.height && corner.x + x < grey.pitch)
      *(uint32_t *) (cuf_grid_row (&grey, y) + corner.x + x) = words[i];
  }
}

template <typename PixelAt>
CUF_INLINE uint32_t
word_of_pixels (PixelAt pixel_at)
{
  uint32_t word = 0;

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    word |= uint32_t (pixel_at (i)) << 8 * i;
  return word;
}

template <typename PixelAt>
CUF_INLINE void
write_grey_tile (const CufGrid &grey, int2 corner, PixelAt pixel_at)
{
  write_grey_words (grey, corner,
      [&] (int x, int y) { return word_of_pixels ([&] (int i) { return pixel_at (x + i, y); }); });
}

/* Converts packed RGB a word at a time, if the tile's rows are whole and aligned. */
template <int STEP>
CUF_INLINE bool
convert_packed_tile (const CufCannyGreyJob &job, int2 corner)
{
  const CufGrid &packed = job.to_grey.packed;
  const uint32_t *weights = job.to_grey.weights;

  if (packed.step != STEP || corner.x + TILE_WIDTH > packed.width ||
      !cuf_grid_is_aligned (&packed, VECTOR_BYTES<STEP>))
    return false;
  write_grey_words (job.canny.grey, corner, [&] (int x, int y) {
    const Words<STEP> stored = load_aligned<STEP> (
        cuf_grid_row (&packed, min (corner.y + y, packed.height - 1)) + (corner.x + x) * STEP);

    return word_of_pixels ([&] (int i) {
      const uint32_t pixel =
          __funnelshift_r (stored[STEP * i / 4], stored[(STEP * i + 2) / 4], 8 * STEP * i);
      return cuf_round_shift (
          dot2<true> (weights[1], pixel, dot2<false> (weights[0], pixel, 0)), CUF_GREY_BITS);
    });
  });
  return true;
}

CUF_KERNEL (cuf_canny_grey_plain, CufCannyGreyJob, CUF_CANNY_THREADS)
{
  const CufGrid &grey = job.canny.grey;
  const int2 corner = tile_corner (job.canny, blockIdx.x);
  const auto write = [&] {
    write_grey_tile (grey, corner, [&] (int x, int y) {
      return cuf_canny_grey (
          &job.to_grey, min (corner.x + x, grey.width - 1), min (corner.y + y, grey.height - 1));
    });
  };

  if (convert_packed_tile<3> (job, corner) || convert_packed_tile<4> (job, corner))
    return;
  /* Each branch knows the kind of input, so that its loads are all in flight together. */
  if (job.to_grey.rgb)
    write ();
  else if (job.to_grey.components[0].sample_bytes == 1)
    write ();
  else
    write ();
}

CUF_KERNEL (cuf_canny_grey_blurred, CufCannyGreyJob, CUF_CANNY_THREADS)
{
  constexpr int MARGINS = 2 * CUF_MAX_BLUR_RADIUS;
  __shared__ uint8_t sharp[TILE_HEIGHT + MARGINS][TILE_WIDTH + MARGINS + 2];
  __shared__ uint16_t across[TILE_HEIGHT + MARGINS][TILE_WIDTH];
  const CufGrid &grey = job.canny.grey;
  const uint16_t *weights = job.to_grey.blur;
  const int2 corner = tile_corner (job.canny, blockIdx.x);
  const int radius = job.to_grey.blur_radius, rows = TILE_HEIGHT + 2 * radius;

  for (int y = threadIdx.x / 32; y < rows; y += CUF_CANNY_WARPS) {
    const int row = cuf_border_index (CUF_BORDER_REFLECT_101, corner.y + y - radius, grey.height);
    for (int x = lane (); x < TILE_WIDTH + 2 * radius; x += 32)
      sharp[y][x] = cuf_canny_grey (&job.to_grey,
          cuf_border_index (CUF_BORDER_REFLECT_101, corner.x + x - radius, grey.width), row);
  }
  __syncthreads ();

  for (int i = threadIdx.x; i < rows * TILE_WIDTH; i += CUF_CANNY_THREADS) {
    const uint8_t *centre = &sharp[i / TILE_WIDTH][i % TILE_WIDTH + radius];
    int sum = weights[0] * centre[0];
    for (int tap = 1; tap <= radius; tap++)
      sum += weights[tap] * (centre[-tap] + centre[tap]);
    across[i / TILE_WIDTH][i % TILE_WIDTH] = sum;
  }
  __syncthreads ();

  write_grey_tile (grey, corner, [&] (int x, int y) {
    int sum = weights[0] * across[y + radius][x];
#pragma unroll 1
    for (int tap = 1; tap <= radius; tap++)
      sum += weights[tap] * (across[y + radius - tap][x] + across[y + radius + tap][x]);
    return cuf_round_shift (sum, 2 * CUF_BLUR_BITS);
  });
}
