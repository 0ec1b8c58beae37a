/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The grey picture, for input that is not already one. A block makes a tile. */
#include "kernels/device/rows.cuh"
#include "kernels/shared/grey/kernels.h"

constexpr int TILE_WIDTH = CUF_GREY_TILE_WIDTH, TILE_HEIGHT = CUF_GREY_TILE_HEIGHT;

CUF_INLINE int2
tile_corner (const CufGreyJob &job)
{
  const int2 place = locate_tile (blockIdx.x, job.columns, job.by_columns);
  return make_int2 (place.x * TILE_WIDTH, place.y * TILE_HEIGHT);
}

/* `word_at` gives four pixels. Writes the scratch picture's padding too, so that whole chunks of it
 * can be read. */
template <typename WordAt>
CUF_INLINE void
write_grey_words (const CufGrid &grey, int2 corner, WordAt word_at)
{
  constexpr int ACROSS = TILE_WIDTH / 4, DOWN = CUF_GREY_THREADS / ACROSS;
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
convert_packed_tile (const CufGreyJob &job, int2 corner)
{
  const CufGrid &packed = job.source.packed;
  const uint32_t *weights = job.source.weights;

  if (packed.step != STEP || corner.x + TILE_WIDTH > packed.width ||
      !cuf_grid_is_aligned (&packed, VECTOR_BYTES<STEP>))
    return false;
  write_grey_words (job.dst, corner, [&] (int x, int y) {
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

CUF_INLINE void
make_grey (const CufGreyJob &job)
{
  const CufGrid &grey = job.dst;
  const int2 corner = tile_corner (job);
  const auto write = [&] {
    write_grey_tile (grey, corner, [&] (int x, int y) {
      return cuf_grey_pixel (
          &job.source, min (corner.x + x, grey.width - 1), min (corner.y + y, grey.height - 1));
    });
  };

  if (convert_packed_tile<3> (job, corner) || convert_packed_tile<4> (job, corner))
    return;
  /* Each branch knows the kind of input, so that its loads are all in flight together. */
  if (job.source.rgb)
    write ();
  else if (job.source.components[0].sample_bytes == 1)
    write ();
  else
    write ();
}

CUF_INLINE void
make_deep_luma (const CufGreyJob &job)
{
  constexpr int DOWN = CUF_GREY_THREADS / TILE_WIDTH, ROUNDS = TILE_HEIGHT / DOWN;
  const int2 corner = tile_corner (job);
  const int x = corner.x + threadIdx.x % TILE_WIDTH, top = corner.y + threadIdx.x / TILE_WIDTH;
  int lumas[ROUNDS];

  if (x >= job.dst.width)
    return;
  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++)
    lumas[i] = cuf_deep_luma (&job.source, x, min (top + i * DOWN, job.dst.height - 1));
  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++) {
    if (top + i * DOWN < job.dst.height)
      cuf_store_deep_luma (&job, x, top + i * DOWN, lumas[i]);
  }
}

CUF_DEFINE_KERNELS (CUF_GREY_KERNELS)
