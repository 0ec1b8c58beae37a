/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls `function (x, y, codes)` for each pixel, which changes the codes from the input's to the
 * output's. In map_patches () a thread moves the words of a patch, whose arrangement is a constant.
 * In map_quads () it moves the samples of a quad one by one, which serves any layout and edge. */
#pragma once

#include "kernels/shared/pixels/patch.cuh"

using Absent = Arrangement<1, false, false, 0, 0, 0, 0>;

/* The first quad of a thread that has so many side by side. False if it has none. */
CUF_INLINE bool
find_quad (const CufPixelJob &job, int quads, int &column, int &row)
{
  const int2 tile = locate_block (blockIdx.x, job.tiling);
  const int x = (tile.x * CUF_PIXEL_TILE_WIDTH + threadIdx.x % CUF_PIXEL_TILE_WIDTH) * quads,
            y = tile.y * CUF_PIXEL_TILE_HEIGHT + threadIdx.x / CUF_PIXEL_TILE_WIDTH;

  column = job.part.x + x;
  row = job.part.y + y;
  return x < job.part.width && y < job.part.height;
}

/* Here the function's x and y count within the patch that starts at this quad. */
template <typename In, typename Out, int WIDTH, typename Function>
CUF_INLINE void
map_patch (const CufPixelJob &job, int column, int row, Function function)
{
  Patch<In, WIDTH> in;
  Patch<Out, WIDTH> out;

  in.template move<false> (job.in, 2 * column, 2 * row);
  CUF_UNROLL
  for (int left = 0; left < WIDTH; left += 2) {
    float values[CUF_MAX_CHANNELS][CUF_QUAD_PIXELS];

    CUF_UNROLL
    for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
      const int x = left + pixel % 2, y = pixel / 2;
      float codes[] = { in.get (0, x, y), in.get (1, x, y), in.get (2, x, y), in.get (3, x, y) };

      function (x, y, codes);
      CUF_UNROLL
      for (int c = 0; c < CUF_MAX_CHANNELS; c++)
        values[c][pixel] = codes[c];
    }
    CUF_UNROLL
    for (int i = 0; i < CUF_MAX_CHANNELS * CUF_QUAD_PIXELS; i++) {
      const int c = i / CUF_QUAD_PIXELS, pixel = i % CUF_QUAD_PIXELS;

      if (Out::place (c) && cuf_quad_owner (pixel, Out::sub_x (c), Out::sub_y (c)) == pixel)
        out.set (c, left + pixel % 2, pixel / 2,
            cuf_quad_mean (values[c], pixel, Out::sub_x (c), Out::sub_y (c)),
            cuf_bits_white (job.out.samples.bits));
    }
  }
  out.template move<true> (job.out, 2 * column, 2 * row);
}

template <typename In, typename Out, int WIDTH, typename Function>
CUF_INLINE void
map_patches (const CufPixelJob &job, Function function)
{
  int column, row;

  if (find_quad (job, WIDTH / 2, column, row))
    map_patch<In, Out, WIDTH> (job, column, row,
        [&] (int x, int y, float *codes) { function (2 * column + x, 2 * row + y, codes); });
}

template <bool READS_INPUT = true, typename Function>
CUF_INLINE void
map_quads (const CufPixelJob &job, Function function)
{
  const CufPixelImage &in = job.in, &out = job.out;
  int column, row, codes[CUF_MAX_CHANNELS][CUF_QUAD_PIXELS] = {};
  float values[CUF_MAX_CHANNELS][CUF_QUAD_PIXELS];

  if (!find_quad (job, 1, column, row))
    return;

  const CufQuad from = cuf_quad (&in.quads, column, row), to = cuf_quad (&out.quads, column, row);
  CUF_UNROLL
  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    if (READS_INPUT && in.samples.components[c].data)
      cuf_quad_load (&in.samples, in.samples.sample_bytes, c, &from,
          cuf_is_chroma (c) && in.quads.sub_x, cuf_is_chroma (c) && in.quads.sub_y, codes[c]);
  }
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
    float own[] = { float (codes[0][pixel]), float (codes[1][pixel]), float (codes[2][pixel]),
      float (codes[3][pixel]) };

    function (to.x[pixel % 2], to.y[pixel / 2], own);
    CUF_UNROLL
    for (int c = 0; c < CUF_MAX_CHANNELS; c++)
      values[c][pixel] = own[c];
  }
  CUF_UNROLL
  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    const bool sub_x = cuf_is_chroma (c) && out.quads.sub_x,
               sub_y = cuf_is_chroma (c) && out.quads.sub_y;

    if (!out.samples.components[c].data)
      continue;
    CUF_UNROLL
    for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++)
      codes[c][pixel] = cuf_round_code (
          cuf_quad_mean (values[c], pixel, sub_x, sub_y), cuf_bits_white (out.samples.bits));
    cuf_quad_store (&out.samples, out.samples.sample_bytes, c, &to, sub_x, sub_y, codes[c]);
  }
}
