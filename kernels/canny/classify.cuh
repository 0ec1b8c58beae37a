/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gradients and thinning: from a tile of grey pixels to its rows of candidates. Here a row's
 * `weak` bits are all its candidates, the strong ones too. */
#pragma once

#include "kernels/canny/tile.cuh"

/* With aperture 3, a lane thins 8x8 pixels in registers, from 10x10 gradients of 12x12 pixels. */
constexpr int PATCH = 8;
using PatchPixels = Words<3>[PATCH + 4];

template <bool ALIGNED>
CUF_INLINE void
load_patch (const CufGrid &grey, int left, int top, PatchPixels &pixels)
{
  /* Each word of the patch is picked from two loaded ones. Clamping the picks repeats the
   * picture's first and last column. */
  const int lowest = left > 0 ? 0 : 4, highest = grey.width + 3 - left;
  uint32_t picks[3] = {};

  CUF_UNROLL
  for (int i = 0; i < 12; i++)
    picks[i / 4] |= ((cuf_clamp (i + 2, lowest, highest) - i / 4 * 4) & 7) << (i % 4 * 4);

  CUF_UNROLL
  for (int y = 0; y < PATCH + 4; y++) {
    const uint8_t *row = cuf_grid_row (&grey, cuf_clamp (top + y - 2, 0, grey.height - 1));
    Words<4> loaded = {};

    if constexpr (!ALIGNED) {
      loaded = load_unaligned<4> (row, grey.width, left - 4);
    } else {
      const Words<2> own = load_aligned<2> (row + left);
      loaded[0] = load_aligned<1> (row + max (left - 4, 0))[0];
      loaded[1] = own[0];
      loaded[2] = own[1];
      loaded[3] = load_aligned<1> (row + (left + PATCH < grey.width ? left + PATCH : left))[0];
    }
    CUF_UNROLL
    for (int i = 0; i < 3; i++)
      pixels[y][i] = __byte_perm (loaded[i], loaded[i + 1], picks[i]);
  }
}

/* The 3x3 filters as rows of weights for dot4(), on the low three bytes of a word. */
struct GradientWeights {
  uint32_t dx_outer, dx_middle, dy_top, dy_bottom;

  CUF_INLINE uint32_t pack (int a, int b, int c)
  {
    return (a & 0xff) | (b & 0xff) << 8 | (c & 0xff) << 16;
  }

  __device__ explicit GradientWeights (const CufCannyDetector &detector)
  {
    const int outer = detector.smooth[0], middle = detector.smooth[1];
    dx_outer = pack (-outer, 0, outer);
    dx_middle = pack (-middle, 0, middle);
    dy_top = pack (-outer, -middle, -outer);
    dy_bottom = pack (outer, middle, outer);
  }
};

struct GradientRow {
  int dx[PATCH + 2], dy[PATCH + 2], magnitude[PATCH + 2];
};

/* `inside` has a bit for each gradient within the picture. Those outside count as 0. */
template <int NORM>
CUF_INLINE void
find_gradients (
    const GradientWeights &weights, const Words<3> *pixels, uint32_t inside, GradientRow &row)
{
  CUF_UNROLL
  for (int x = 0; x < PATCH + 2; x++) {
    const int shift = x % 2 * 8;
    const auto window = [&] (int y) {
      return x % 4 < 2 ? pixels[y][x / 4]
                       : __byte_perm (pixels[y][x / 4], pixels[y][(x / 4 + 1) % 3], 0x5432);
    };

    row.dx[x] = dot4 (window (0), weights.dx_outer << shift,
        dot4 (window (1), weights.dx_middle << shift,
            dot4 (window (2), weights.dx_outer << shift, 0)));
    row.dy[x] = dot4 (
        window (0), weights.dy_top << shift, dot4 (window (2), weights.dy_bottom << shift, 0));
    row.magnitude[x] = inside & 1 << x ? cuf_canny_magnitude (NORM, row.dx[x], row.dy[x]) : 0;
  }
}

/* Returns the lane's row of the tile. The lanes exchange their patches through `rows`. */
template <int NORM>
CUF_INLINE CufCannyRow
classify_tile (const CufCannyJob &job, int2 corner, CufCannyRow *rows)
{
  const CufGrid &grey = job.grey;
  const int column = lane () % 8, first_row = lane () / 8 * PATCH;
  const int x = corner.x + column * PATCH, top = corner.y + first_row;
  const int left = x < grey.width ? x : 0; /* Lanes beyond the picture load something harmless. */
  const uint32_t columns_inside =
      ((1 << cuf_clamp (grey.width + 1 - x, 0, PATCH + 2)) - 1) & ~(x == 0);
  const GradientWeights weights (job.detector);
  PatchPixels pixels;
  GradientRow gradients[3];

  if (rows_are_aligned (grey, PATCH))
    load_patch<true> (grey, left, top, pixels);
  else
    load_patch<false> (grey, left, top, pixels);

  CUF_UNROLL
  for (int y = 0; y < PATCH + 2; y++) {
    find_gradients<NORM> (weights, pixels + y,
        unsigned (top + y - 1) < unsigned (grey.height) ? columns_inside : 0, gradients[y % 3]);
    if (y < 2)
      continue;

    const GradientRow &above = gradients[(y - 2) % 3], &row = gradients[(y - 1) % 3],
                      &below = gradients[y % 3];
    uint32_t weak = 0, strong = 0;
    CUF_UNROLL
    for (int i = PATCH - 1; i >= 0; i--) {
      const int magnitude = row.magnitude[i + 1];
      if (cuf_canny_is_peak (row.dx[i + 1], row.dy[i + 1], above.magnitude + i, row.magnitude + i,
              below.magnitude + i) &
          (magnitude > job.detector.low))
        weak |= 1 << i;
      /* Shifts the difference's sign in. */
      strong = __funnelshift_l (job.detector.high - magnitude, strong, 1);
    }
    ((uint8_t *) &rows[first_row + y - 2].weak)[column] = weak;
    ((uint8_t *) &rows[first_row + y - 2].strong)[column] = strong & weak;
  }
  __syncwarp ();
  return rows[lane ()];
}

/* Apertures 5 and 7. A block takes a tile through shared memory, a step at a time. */
CUF_KERNEL (cuf_canny_wide, CufCannyJob, CUF_CANNY_THREADS)
{
  constexpr int COLUMNS = TILE_WIDTH + 2, ROWS = TILE_HEIGHT + 2, MARGINS = CUF_MAX_APERTURE - 1;
  __shared__ uint8_t pixels[ROWS + MARGINS][COLUMNS + MARGINS];
  __shared__ short2 across[ROWS + MARGINS][COLUMNS], gradients[ROWS][COLUMNS];
  __shared__ int32_t magnitudes[ROWS][COLUMNS];
  const CufCannyDetector &detector = job.detector;
  const CufGrid &grey = job.grey;
  const int2 corner = tile_corner (job, blockIdx.x);
  const int reach = detector.aperture / 2 + 1;

  for (int i = threadIdx.x; i < (ROWS + MARGINS) * (COLUMNS + MARGINS); i += CUF_CANNY_THREADS) {
    const int x = i % (COLUMNS + MARGINS), y = i / (COLUMNS + MARGINS);
    pixels[y][x] = cuf_grid_row (&grey,
        cuf_clamp (corner.y + y - reach, 0,
            grey.height - 1))[cuf_clamp (corner.x + x - reach, 0, grey.width - 1)];
  }
  __syncthreads ();

  for (int i = threadIdx.x; i < (ROWS + MARGINS) * COLUMNS; i += CUF_CANNY_THREADS) {
    const int x = i % COLUMNS, y = i / COLUMNS;
    int slope = 0, smooth = 0;
    CUF_UNROLL
    for (int tap = 0; tap < CUF_MAX_APERTURE; tap++) {
      slope += detector.slope[tap] * pixels[y][x + tap];
      smooth += detector.smooth[tap] * pixels[y][x + tap];
    }
    across[y][x] = make_short2 (slope, smooth);
  }
  __syncthreads ();

  for (int i = threadIdx.x; i < ROWS * COLUMNS; i += CUF_CANNY_THREADS) {
    const int x = i % COLUMNS, y = i / COLUMNS;
    const bool inside = unsigned (corner.x + x - 1) < unsigned (grey.width) &&
        unsigned (corner.y + y - 1) < unsigned (grey.height);
    int dx = 0, dy = 0;
    CUF_UNROLL
    for (int tap = 0; tap < CUF_MAX_APERTURE; tap++) {
      dx += detector.smooth[tap] * across[y + tap][x].x;
      dy += detector.slope[tap] * across[y + tap][x].y;
    }
    dx = cuf_canny_scale (detector.aperture, dx);
    dy = cuf_canny_scale (detector.aperture, dy);
    gradients[y][x] = make_short2 (dx, dy);
    magnitudes[y][x] = inside ? cuf_canny_magnitude (detector.norm, dx, dy) : 0;
  }
  __syncthreads ();

  for (int i = threadIdx.x; i < TILE_WIDTH * TILE_HEIGHT; i += CUF_CANNY_THREADS) {
    const int x = i % TILE_WIDTH, y = i / TILE_WIDTH, magnitude = magnitudes[y + 1][x + 1];
    const short2 gradient = gradients[y + 1][x + 1];
    const bool peak = cuf_canny_is_peak (
        gradient.x, gradient.y, &magnitudes[y][x], &magnitudes[y + 1][x], &magnitudes[y + 2][x]);
    const uint32_t weak = __ballot_sync (ALL_LANES, peak && magnitude > detector.low);
    const uint32_t strong = __ballot_sync (ALL_LANES, peak && magnitude > detector.high);
    CufCannyRow &row = job.rows[blockIdx.x * TILE_HEIGHT + y];

    if (lane () == 0) {
      ((uint32_t *) &row.weak)[x / 32] = weak;
      ((uint32_t *) &row.strong)[x / 32] = strong;
    }
  }
}
