/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One field's deinterlacing, as the CPU code and the kernels read it, and its arithmetic.
 *
 * The field's own rows are copied. bwdif makes each row between them from the field's four nearest
 * rows, and the fine detail of the fields just before and after. It then holds the result near the
 * mean of those two, the nearer the less moves there. Only columns matter, so a row is just a run
 * of samples, whatever their channels. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/tiling.h"

/* Fields in the order of time. The next ones to either side of the current have the rows that it
 * lacks, and the outer ones have the same rows as it. */
typedef enum {
  CUF_FIELD_EARLIER,
  CUF_FIELD_BEFORE,
  CUF_FIELD_CURRENT,
  CUF_FIELD_AFTER,
  CUF_FIELD_LATER,
  CUF_N_FIELDS
} CufFieldTime;

typedef enum {
  CUF_DEINTERLACE_BWDIF,
  CUF_DEINTERLACE_LINEAR,
  CUF_DEINTERLACE_CUBIC, /* bwdif's, for a field that lacks a neighbour */
  CUF_DEINTERLACE_WEAVE, /* takes the rows of the field after */
} CufDeinterlaceMethod;

enum {
  CUF_DEINTERLACE_THREADS = 128,
  /* A thread makes a word in each of this many pairs of rows. */
  CUF_DEINTERLACE_PAIRS = 8,
  CUF_DEINTERLACE_TILE_BYTES = 4 * CUF_DEINTERLACE_THREADS,
  CUF_BWDIF_REACH = 4 /* rows of the output, to either side */
};

typedef struct {
  const uint8_t *data; /* its first row */
  int32_t pitch;       /* from one of its rows to the next */
} CufFieldRows;

typedef struct {
  CufFieldRows fields[CUF_N_FIELDS];
  uint8_t *dst;
  int32_t pitch, row_bytes, height;
  int32_t parity;  /* of the current field's rows in the output */
  bool is_aligned; /* every row starts on a word */
  CufTiling tiling;
} CufDeinterlacePart;

typedef struct {
  CufDeinterlacePart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  CufDeinterlaceMethod method;
  CufBits bits;
} CufDeinterlaceJob;

/* The row of a field that lies at row y of the output, or the nearest that it has. */
CUF_INLINE const uint8_t *
cuf_field_row (const CufDeinterlacePart *part, CufFieldTime time, int y)
{
  const int parity = part->parity ^ ((int) time & 1), last = (part->height - 1 - parity) >> 1;

  return part->fields[time].data +
      (ptrdiff_t) cuf_max (cuf_min (y >> 1, last), 0) * part->fields[time].pitch;
}

/* A missing sample's column, from the top down. */
typedef struct {
  int current[4];          /* 3 rows up to 3 down */
  int before[5], after[5]; /* 4 rows up to 4 down */
  int earlier[2], later[2];
} CufFieldTaps;

/* How a row's place in the picture limits its taps. */
typedef struct {
  bool has_three_above, has_three_below;
  bool has_two_around, has_four_around;
} CufRowReach;

CUF_INLINE CufRowReach
cuf_row_reach (int y, int height)
{
  const CufRowReach reach = { y >= 3, y + 3 < height, y >= 2 && y + 2 < height,
    y >= 4 && y + 4 < height };

  return reach;
}

CUF_INLINE int
cuf_cubic_between (int inner_sum, int outer_sum)
{
  return (5077 * inner_sum - 981 * outer_sum) >> 13;
}

/* Up to the last sums, 8-bit samples need only 16 bits, which doubles the CPU's vector lanes. */
#define CUF_CODE int16_t
#define CUF_WITH_CODE(name) cuf_narrow_##name
#include "kernels/deinterlace/bwdif.h"
#define CUF_CODE int
#define CUF_WITH_CODE(name) cuf_wide_##name
#include "kernels/deinterlace/bwdif.h"

/* The missing sample's code, not yet clamped. */
CUF_INLINE int
cuf_deinterlace_code (
    CufDeinterlaceMethod method, bool is_narrow, const CufFieldTaps *taps, CufRowReach reach)
{
  const int *current = taps->current;

  switch (method) {
    case CUF_DEINTERLACE_BWDIF:
      return is_narrow ? cuf_narrow_bwdif (taps, reach) : cuf_wide_bwdif (taps, reach);
    case CUF_DEINTERLACE_LINEAR:
      return (current[1] + current[2] + 1) >> 1;
    case CUF_DEINTERLACE_CUBIC:
      return cuf_cubic_between (current[1] + current[2],
          (reach.has_three_above ? current[0] : current[2]) +
              (reach.has_three_below ? current[3] : current[1]));
    default:
      return taps->after[2];
  }
}
