/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's resize, as the CPU code and the kernels read it, and its arithmetic.
 *
 * Columns are filtered first and rounded to an intermediate, then rows. That gives each channel a
 * level, which is 2^28 at full scale whatever the depth. A matrix mixes levels into output codes.
 *
 * Narrow arithmetic has Q14 weights and 16-bit intermediates, which tensor cores can multiply.
 * The planner takes it wherever its worst case stays within tolerance. Wide arithmetic has Q30
 * weights and 64-bit sums. */
#pragma once

#include "common/format.h"
#include "common/grid.h"
#include "kernels/tiling.h"

enum {
  CUF_LEVEL_BITS = 28,
  CUF_NARROW_WEIGHT_BITS = 14,
  CUF_WIDE_WEIGHT_BITS = 30,
  CUF_NARROW_MIDDLE_BITS = 14, /* an intermediate at full scale */
  CUF_WIDE_MIDDLE_BITS = 24,
  CUF_MIX_BITS = 56, /* a mixed sum at full scale */

  /* The tensor-core kernel multiplies bands of weights: this many outputs by 16 taps a step. */
  CUF_BAND_ROWS = 16,
  CUF_BAND_COLUMNS = 8,
  CUF_BAND_STEP = 16,
  CUF_BANDS_THREADS = 128,

  /* The kernel for at most two taps each way. */
  CUF_SPARSE_THREADS = 128,
  CUF_SPARSE_TILE_WIDTH = 64,
  CUF_SPARSE_TILE_ROWS = 8,

  /* The kernel for everything else. */
  CUF_GENERAL_THREADS = 256,
  CUF_GENERAL_SPAN = 2048, /* intermediates staged at a time */
};

/* A run of input samples. */
typedef struct {
  int32_t first, count;
} CufSpan;

/* One direction's weights. The first four fields are byte offsets into the job's tables. */
typedef struct {
  uint32_t spans;     /* a CufSpan for each output, empty in the letterbox */
  uint32_t weights;   /* `taps` int32_t for each output, zero past its span */
  uint32_t bands;     /* a CufSpan for each band */
  uint32_t fragments; /* for each band, step and lane: its weights' high bytes, then low bytes */
  int32_t taps, steps;
} CufResizeAxis;

/* Input grids that share their sites, and so their weights. */
typedef struct {
  CufResizeAxis x, y;
  uint8_t first_grid, n_grids, channels;
  /* For the tensor-core kernel. */
  uint32_t tile_spans;                 /* the input columns of each column of tiles */
  int32_t shared_offset, shared_pitch; /* of the intermediates */
} CufResizeSource;

typedef struct {
  uint8_t grid, channel;
  uint16_t border;
} CufResizeOutput;

/* Output grids that share their sites: all of them, or the luma, or the chroma. */
typedef struct {
  CufTiling tiling;
  int32_t tile_width;
  int32_t width, height;
  CufRect content;
  /* Their channels, in order, are the levels. */
  CufResizeSource sources[2];
  CufResizeOutput outputs[CUF_MAX_CHANNELS];
  uint8_t n_sources, n_outputs, first_grid, n_grids;
  bool direct;                         /* output i is level i, rounded */
  bool packed_bytes;                   /* and is channel i of one 8-bit grid */
  int32_t shared_offset, shared_pitch; /* of the finished tiles */
  int32_t mix[CUF_MAX_CHANNELS][CUF_MAX_CHANNELS];
  int64_t mix_offset[CUF_MAX_CHANNELS];
} CufResizePart;

typedef struct {
  const uint8_t *tables;
  CufGrid src[CUF_MAX_GRIDS], dst[CUF_MAX_GRIDS];
  CufBits in_bits, out_bits;
  int32_t n_parts;
  bool wide;
  CufResizePart parts[2];
} CufResizeJob;

CUF_INLINE const CufSpan *
cuf_resize_spans (const CufResizeJob *job, uint32_t offset)
{
  return (const CufSpan *) (job->tables + offset);
}

CUF_INLINE const int32_t *
cuf_resize_weights (const CufResizeJob *job, const CufResizeAxis *axis, int output)
{
  return (const int32_t *) (job->tables + axis->weights) + (ptrdiff_t) output * axis->taps;
}

/* The right shift from a weighted sum of codes to an intermediate. */
CUF_INLINE int
cuf_resize_middle_shift (bool wide, int depth)
{
  return depth +
      (wide ? CUF_WIDE_WEIGHT_BITS - CUF_WIDE_MIDDLE_BITS
            : CUF_NARROW_WEIGHT_BITS - CUF_NARROW_MIDDLE_BITS);
}

/* The level of a weighted sum of intermediates. */
CUF_INLINE int32_t
cuf_resize_level (bool wide, int64_t sum)
{
  return (int32_t) (wide
          ? cuf_round_shift64 (sum, CUF_WIDE_WEIGHT_BITS + CUF_WIDE_MIDDLE_BITS - CUF_LEVEL_BITS)
          : sum);
}

/* What the mix gives in a direct part, before clamping. */
CUF_INLINE int
cuf_resize_direct_code (int32_t level, int depth)
{
  return cuf_round_shift (level, CUF_LEVEL_BITS - depth);
}

/* One output's stored sample. */
CUF_INLINE int
cuf_resize_finish (
    const CufResizePart *part, CufBits bits, int output, const int32_t *levels, int n_levels)
{
  int64_t sum = part->mix_offset[output];

  CUF_UNROLL
  for (int i = 0; i < n_levels; i++)
    sum += (int64_t) part->mix[output][i] * levels[i];
  return cuf_bits_encode (bits, (int32_t) (sum >> 32) >> (CUF_MIX_BITS - 32 - bits.depth));
}

size_t cuf_resize_cpu_scratch (int in_width, int out_width);
void cuf_resize_cpu (const CufResizeJob *job, void *scratch);
