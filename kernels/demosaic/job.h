/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's demosaicing, as the CPU code and the kernels read it, and its arithmetic.
 *
 * The four orders differ only in which rows start with green, and in which of red and blue lies in
 * the even columns. So the arithmetic knows just the even colour, green and the odd colour, which
 * are its slots 0, 1 and 2. */
#pragma once

#include "common/border.h"
#include "kernels/device/lanes.h"
#include "kernels/shared/rim.h"
#include "kernels/tiling.h"

enum {
  CUF_DEMOSAIC_CELL = 8, /* pixels, in each of the two rows that a thread makes */
  CUF_DEMOSAIC_WARPS = 4,
  CUF_DEMOSAIC_THREADS = CUF_DEMOSAIC_WARPS * CUF_LANES,
  CUF_DEMOSAIC_REACH = 2,
};

typedef struct {
  CufGrid src, dst;
  int32_t most;      /* the input's largest code */
  int32_t green_row; /* the parity of the rows that start with green */
  bool is_bilinear, is_big_endian;
  /* A pixel's colours start with slot 2, or come after its alpha. */
  bool is_reversed, has_alpha_first;
  /* For each slot, the output's sample for each code. NULL where that is the code. */
  const uint16_t *curves;

  CufRim rim; /* its inside starts on a row of the even colour */
  int32_t rim_blocks;
  CufTiling tiling;
} CufDemosaicJob;

/* The sums of the samples that lie alike around a pixel. */
typedef struct {
  int own, corners;
  int across, down;         /* the two nearest, each way */
  int far_across, far_down; /* the two after those */
} CufAround;

typedef struct {
  int of_slot[3];
} CufColor;

/* Malvar, He and Cutler's filters (ICASSP 2004), in sixteenths. Each is the bilinear one, corrected
 * by how the pixel's own colour bends there. */
CUF_INLINE CufColor
cuf_demosaic_color (bool bilinear, CufAround at, bool odd_column, bool green_row)
{
  const int far = at.far_across + at.far_down;
  CufColor color;

  if (odd_column == green_row) {
    color.of_slot[2 * odd_column] = at.own;
    color.of_slot[1] = bilinear ? cuf_round_shift (at.across + at.down, 2)
                                : cuf_round_shift (4 * at.own + 2 * (at.across + at.down) - far, 3);
    color.of_slot[2 * !odd_column] = bilinear
        ? cuf_round_shift (at.corners, 2)
        : cuf_round_shift (12 * at.own + 4 * at.corners - 3 * far, 4);
    return color;
  }

  const int both = 10 * at.own - 2 * at.corners + far;
  color.of_slot[1] = at.own;
  color.of_slot[2 * green_row] = bilinear
      ? cuf_round_shift (at.across, 1)
      : cuf_round_shift (both + 8 * at.across - 3 * at.far_across, 4);
  color.of_slot[2 * !green_row] = bilinear
      ? cuf_round_shift (at.down, 1)
      : cuf_round_shift (both + 8 * at.down - 3 * at.far_down, 4);
  return color;
}

/* `rows` are the five around the pixel's, and `x` counts in those. */
CUF_INLINE CufAround
cuf_around (const int32_t *const rows[5], int x)
{
  const CufAround at = { rows[2][x],
    rows[1][x - 1] + rows[3][x - 1] + (rows[1][x + 1] + rows[3][x + 1]),
    rows[2][x - 1] + rows[2][x + 1], rows[1][x] + rows[3][x], rows[2][x - 2] + rows[2][x + 2],
    rows[0][x] + rows[4][x] };

  return at;
}

/* The output's sample. A code beyond the depth counts as the largest. */
CUF_INLINE int
cuf_demosaic_sample (const CufDemosaicJob *job, int slot, int code)
{
  code = cuf_clamp (code, 0, job->most);
  return job->curves ? job->curves[slot * (job->most + 1) + code] : code;
}

CUF_INLINE int
cuf_mosaic_code (const CufDemosaicJob *job, const uint8_t *row, int x)
{
  const int stored = cuf_load_sample (row + x * job->src.sample_bytes, job->src.sample_bytes);

  return job->is_big_endian ? (stored >> 8 | stored << 8) & 0xffff : stored;
}

/* Beyond the edges the mosaic is mirrored, which keeps each colour in its place. */
CUF_INLINE int
cuf_mosaic_index (int index, int count)
{
  return cuf_border_index (CUF_BORDER_REFLECT_101, index, count);
}

/* The row or column whose colours an output has. As in OpenCV, the outermost of a bilinear picture
 * repeat their neighbours. */
CUF_INLINE int
cuf_demosaic_origin (const CufDemosaicJob *job, int index, int count)
{
  return job->is_bilinear && count > 2 ? cuf_clamp (index, 1, count - 2) : index;
}

/* Which channel of a pixel holds a slot. Alpha is slot 3. */
CUF_INLINE int
cuf_demosaic_channel (const CufDemosaicJob *job, int slot)
{
  return ((job->is_reversed && slot < 3 ? 2 - slot : slot) + job->has_alpha_first) % 4;
}

/* Writes one output pixel: the definition that the faster routes follow. */
CUF_INLINE void
cuf_demosaic_pixel (const CufDemosaicJob *job, CufRimPlace place)
{
  const CufGrid *src = &job->src, *dst = &job->dst;
  const int x = cuf_demosaic_origin (job, place.x, src->width),
            y = cuf_demosaic_origin (job, place.y, src->height);
  int32_t codes[5][5];
  int columns[5];

  CUF_UNROLL
  for (int i = 0; i < 5; i++)
    columns[i] = cuf_mosaic_index (x + i - CUF_DEMOSAIC_REACH, src->width);
  CUF_UNROLL
  for (int row = 0; row < 5; row++) {
    const uint8_t *stored =
        cuf_grid_row (src, cuf_mosaic_index (y + row - CUF_DEMOSAIC_REACH, src->height));

    CUF_UNROLL
    for (int i = 0; i < 5; i++)
      codes[row][i] = cuf_mosaic_code (job, stored, columns[i]);
  }

  const int32_t *const rows[] = { codes[0], codes[1], codes[2], codes[3], codes[4] };
  const CufAround at = cuf_around (rows, CUF_DEMOSAIC_REACH);
  const bool bilinear = job->is_bilinear, green_row = y % 2 == job->green_row;
  /* Constant arguments keep the colour in registers. */
  const CufColor color = x % 2 ? (green_row ? cuf_demosaic_color (bilinear, at, true, true)
                                            : cuf_demosaic_color (bilinear, at, true, false))
                               : (green_row ? cuf_demosaic_color (bilinear, at, false, true)
                                            : cuf_demosaic_color (bilinear, at, false, false));

  CUF_UNROLL
  for (int slot = 0; slot < 3; slot++)
    cuf_store_sample (cuf_grid_at (dst, place.x, place.y, cuf_demosaic_channel (job, slot)),
        dst->sample_bytes, cuf_demosaic_sample (job, slot, color.of_slot[slot]));
  if (dst->channels == 4)
    cuf_store_sample (cuf_grid_at (dst, place.x, place.y, cuf_demosaic_channel (job, 3)),
        dst->sample_bytes, 0xffff);
}
