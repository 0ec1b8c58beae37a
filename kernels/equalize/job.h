/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's equalisation, as the CPU code and the kernels read it, and its arithmetic. Luma is
 * counted in tiles, each tile's counts become its table, and a pixel blends four of those. */
#pragma once

#include <math.h>

#include "common/border.h"
#include "kernels/shared/grey/job.h"
#include "kernels/shared/pixels/job.h"

enum {
  CUF_HISTOGRAM_BINS = 256,
  CUF_COUNT_COLUMNS = 128, /* of a block, which lies within one tile */
  CUF_COUNT_THREADS = 256,
  CUF_COUNT_THREAD_ROWS = 32,
  CUF_COUNT_ROWS = CUF_COUNT_THREADS / CUF_COUNT_COLUMNS * CUF_COUNT_THREAD_ROWS,
  CUF_TABLE_THREADS = 512,
  /* A stretch of fewer codes than this would show only their noise. */
  CUF_LEAST_STRETCH = 16
};

typedef enum {
  CUF_EQUALIZE_CLAHE,
  CUF_EQUALIZE_HISTOGRAM,
  CUF_EQUALIZE_STRETCH
} CufEqualizeMethod;

/* The second and third are of the luma's Laplacian. */
typedef struct {
  unsigned long long luma, edges, squared_edges;
} CufLumaSums;

typedef struct {
  CufLumaSums sums;
  uint32_t histogram[CUF_HISTOGRAM_BINS]; /* of the top data bits */
} CufLumaResults;

/* A count until its tile is done, and then the code that it becomes. */
typedef union {
  uint32_t count;
  float code;
} CufBin;

typedef struct {
  int32_t columns, rows, width, height; /* of the tiles, and of each */
  int32_t black, n_bins;                /* A tile has a bin for each code from black to white. */
  CufBin *bins;
} CufTiles;

typedef struct {
  CufGrid grey;
  CufBits bits;
  int32_t histogram_shift;
  CufTiles tiles;
  int32_t block_columns, block_rows; /* in a tile */
  CufLumaResults *results;
} CufCountJob;

typedef struct {
  CufTiles tiles;
  CufEqualizeMethod method;
  uint32_t limit;    /* of a bin's count */
  uint32_t outliers; /* at each end of a stretch */
} CufTableJob;

typedef struct {
  CufPixelJob pixels;
  CufTiles tiles;
  float per_width, per_height;
  bool is_rgb;
} CufEqualizeJob;

CUF_INLINE int
cuf_bin_of (const CufTiles *tiles, int code)
{
  return cuf_clamp (code - tiles->black, 0, tiles->n_bins - 1);
}

CUF_INLINE int
cuf_mirrored (int index, int size)
{
  return cuf_border_index (CUF_BORDER_REFLECT_101, index, size);
}

CUF_INLINE int
cuf_count_code (const CufCountJob *job, int sample_bytes, const uint8_t *row, int x)
{
  const int sample = cuf_load_sample (row + x * sample_bytes, sample_bytes);

  return sample_bytes == 1 ? sample : cuf_bits_decode (job->bits, sample);
}

CUF_INLINE int
cuf_histogram_bin (const CufCountJob *job, int code)
{
  return cuf_min (code >> job->histogram_shift, CUF_HISTOGRAM_BINS - 1);
}

/* What a tile's table depends on, besides its sums. */
typedef struct {
  uint32_t darkest_count; /* of the first bin that has any */
  int32_t low, high;      /* the bins at the ends of a stretch */
} CufTableMarks;

CUF_INLINE uint32_t
cuf_table_count (const CufTableJob *job, const CufBin *bin)
{
  return bin->count < job->limit ? bin->count : job->limit;
}

/* `before` and `through` sum the counts up to the bin. Each mark is set by one bin. */
CUF_INLINE void
cuf_table_mark (
    const CufTableJob *job, int bin, uint32_t before, uint32_t through, CufTableMarks *marks)
{
  const uint32_t last = (uint32_t) (job->tiles.width * job->tiles.height) - 1 - job->outliers;

  if (before == 0 && through > 0)
    marks->darkest_count = through;
  if (before <= job->outliers && job->outliers < through)
    marks->low = bin;
  if (before <= last && last < through)
    marks->high = bin;
}

/* A narrow stretch is widened towards both ends, so that a flat frame keeps its level. */
CUF_INLINE float
cuf_stretch (int bin, int white, const CufTableMarks *marks)
{
  const int span = marks->high - marks->low, missing = cuf_max (CUF_LEAST_STRETCH - span, 0);
  const float low =
      (float) marks->low - (float) (missing * marks->low) / (float) cuf_max (white - span, 1);

  return ((float) bin - low) * (float) white / (float) (span + missing);
}

/* `all` sums all counts, each held to the limit. */
CUF_INLINE float
cuf_table_code (
    const CufTableJob *job, int bin, uint32_t through, uint32_t all, const CufTableMarks *marks)
{
  const int n_bins = job->tiles.n_bins, white = n_bins - 1,
            area = job->tiles.width * job->tiles.height;
  float code;

  if (job->method == CUF_EQUALIZE_CLAHE) {
    const int excess = area - (int) all, rest = excess % n_bins,
              shared = (bin + 1) * (excess / n_bins) +
        (rest ? cuf_min (rest, bin / (n_bins / rest) + 1) : 0);

    code = (float) ((int) through + shared) * ((float) white / (float) area);
  } else if (job->method == CUF_EQUALIZE_STRETCH) {
    code = cuf_stretch (bin, white, marks);
  } else {
    const int darkest = (int) marks->darkest_count;

    code = darkest == area
        ? (float) bin
        : (float) ((int) through - darkest) * ((float) white / (float) (area - darkest));
  }
  return (float) cuf_round_code (code, white);
}

typedef struct {
  uint32_t first, second;
  float share; /* of the second */
} CufTilePair;

CUF_INLINE CufTilePair
cuf_tile_pair (int pixel, float per_size, int count, int stride)
{
  const float place = (float) pixel * per_size - 0.5F, below = floorf (place);
  const CufTilePair pair = { (uint32_t) (cuf_max ((int) below, 0) * stride),
    (uint32_t) (cuf_min ((int) below + 1, count - 1) * stride), place - below };

  return pair;
}

CUF_INLINE float
cuf_blend_across (const CufBin *bins, uint32_t bin, CufTilePair across)
{
  return bins[bin + across.first].code * (1 - across.share) +
      bins[bin + across.second].code * across.share;
}

CUF_INLINE void
cuf_equalize_pixel (const CufEqualizeJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  const CufTiles *tiles = &job->tiles;
  const bool is_rgb = at.may_be_rgb && job->is_rgb;
  const int luma =
      is_rgb ? cuf_luma ((int) codes[0], (int) codes[1], (int) codes[2]) : (int) codes[0];
  const CufTilePair across = cuf_tile_pair (at.x, job->per_width, tiles->columns, tiles->n_bins),
                    down = cuf_tile_pair (
                        at.y, job->per_height, tiles->rows, tiles->n_bins * tiles->columns);
  const uint32_t bin = cuf_bin_of (tiles, luma);
  const float blended =
      cuf_blend_across (tiles->bins, bin + down.first, across) * (1 - down.share) +
      cuf_blend_across (tiles->bins, bin + down.second, across) * down.share;
  /* Adding 2^23 rounds to a whole number. */
  const float code = blended + 0x1p23F + ((float) tiles->black - 0x1p23F);

  if (is_rgb)
    cuf_add_to_luma (true, code - (float) luma, codes);
  else
    codes[0] = code;
}
