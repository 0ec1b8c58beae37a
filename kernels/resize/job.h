/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's resize, as the CPU code and the kernels read it, and its arithmetic.
 *
 * The first pass filters down each column of input, and rounds the sums to intermediates, which the
 * code calls middles. The second filters along each row of those. That gives each channel a level,
 * which is 2^28 at full scale whatever the depth. A matrix of floats mixes levels into output
 * codes.
 *
 * Narrow arithmetic has weights with 14 bits of fraction and 16-bit intermediates, which tensor
 * cores can multiply. The planner takes it wherever its worst case stays within tolerance. Wide
 * arithmetic has 30 bits of fraction and 64-bit sums. */
#pragma once

#include <math.h>

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/resize/fragments.h"
#include "kernels/resize/tuning.h"
#include "kernels/shared/dither.h"
#include "kernels/shared/weigh/texel.h"
#include "kernels/tiling.h"

enum {
  CUF_LEVEL_BITS = 28,
  CUF_NARROW_WEIGHT_BITS = 14,
  CUF_WIDE_WEIGHT_BITS = 30,
  CUF_NARROW_MIDDLE_BITS = 14, /* an intermediate at full scale */
  CUF_WIDE_MIDDLE_BITS = 24,
  CUF_NARROW_MAX_DEPTH = 10, /* of the input */
};

/* The run of input samples that one output is made from. Each of them is a tap. */
typedef struct {
  int32_t first, count;
} CufTapSpan;

/* One direction's weights. The unsigned fields are byte offsets into the job's tables. */
typedef struct {
  /* Output i's span runs from origin + i * stride to last_origin + i * stride, in 32.32 fixed
   * point. With this a kernel can ask for its pixels without first waiting for a table. */
  int64_t origin, stride, last_origin;
  int32_t inputs;   /* the samples that the input has in this direction */
  int32_t taps;     /* no span is longer */
  uint32_t spans;   /* a CufTapSpan for each output, empty in the letterbox */
  uint32_t weights; /* `taps` int32_t for each output, zero past its span */
  /* The same weights as the tensor-core kernels read them, which fragments.h draws. */
  uint32_t bands;
  int32_t steps;       /* of each band; 0 if there are no bands */
  int32_t tile_inputs; /* the most inputs that a tile reads in this direction */
} CufResizeAxis;

/* Input grids whose samples lie at the same places in the picture, and so share their weights. */
typedef struct {
  CufResizeAxis x, y;
  uint8_t first_grid, n_grids, channels;
  /* The tensor-core kernels round a tile's first input column down to a multiple of this. */
  int32_t tile_alignment;
  /* Where they keep a tile's intermediates and bands of columns in shared memory, in bytes. */
  int32_t shared_middles, shared_line, shared_pitch, shared_bands;
} CufResizeSource;

/* One channel that a part writes. */
typedef struct {
  uint8_t grid, channel;
  uint16_t border; /* its stored sample in the letterbox */
} CufResizeOutput;

/* Output grids whose samples lie at the same places, and so are made together: all of them, or the
 * luma, or the chroma. Its sizes count those samples. */
typedef struct {
  CufTiling tiling;
  int32_t tile_width;
  int32_t width, height;
  CufRect content; /* where the picture goes; the rest is letterbox */
  uint8_t n_sources, n_outputs, first_grid, n_grids;
  bool direct;                         /* output i is level i, rounded, with no mix */
  bool packed_bytes;                   /* direct, and output i is channel i of one 8-bit grid */
  bool planar_bytes;                   /* direct, and output i is the part's 8-bit grid i */
  int32_t shared_offset, shared_pitch; /* of the finished tiles, in shared memory */
  CufResizeOutput outputs[CUF_MAX_CHANNELS];
  /* Their channels, in order, are the levels. */
  CufResizeSource sources[2];
  /* Output i is mix_offset[i] plus mix[i][j] times each level j in turn, rounded down. */
  float mix[CUF_MAX_CHANNELS][CUF_MAX_CHANNELS], mix_offset[CUF_MAX_CHANNELS];
} CufResizePart;

/* The luma and chroma of packed 4:2:2 share every 32-byte sector of memory. One that is left half
 * written gets fetched from DRAM, so the two parts take turns, a row of tiles at a time. */
typedef struct {
  int32_t columns; /* of tiles in both parts, or 0 where one part simply follows the other */
  CufDivisor by_columns;
  int32_t luma_columns, luma_blocks;
} CufWeave;

CUF_INLINE CufWeave
cuf_weave (int luma_columns, int chroma_columns, int luma_blocks)
{
  const int columns = luma_columns + chroma_columns;
  const CufWeave weave = { columns, cuf_divisor (columns), luma_columns, luma_blocks };

  return weave;
}

typedef struct {
  uint8_t *tables;
  CufGrid src[CUF_MAX_GRIDS], dst[CUF_MAX_GRIDS];
  CufBits in_bits, out_bits;
  int32_t n_parts;
  uint32_t table_bytes;
  bool wide;        /* which arithmetic */
  bool small_input; /* its tiles read it all at about the same time; only picks a cache hint */
  bool dithers;     /* its output, which then has 8 bits */
  CufWeighing weighing;
  CufWeave weave;
  CufResizePart parts[2];
} CufResizeJob;

CUF_INLINE int
cuf_resize_span_start (int64_t origin, int64_t stride, int inputs, uint32_t output)
{
  return cuf_clamp ((int) ((origin + output * stride) >> 32), 0, inputs - 1);
}

CUF_INLINE int
cuf_resize_first_input (const CufResizeAxis *axis, uint32_t output)
{
  return cuf_resize_span_start (axis->origin, axis->stride, axis->inputs, output);
}

/* Of an output that holds content. */
CUF_INLINE CufTapSpan
cuf_resize_span (const CufResizeAxis *axis, uint32_t output)
{
  const int first = cuf_resize_first_input (axis, output),
            last = cuf_resize_span_start (axis->last_origin, axis->stride, axis->inputs, output);
  const CufTapSpan span = { first, cuf_max (last - first + 1, 1) };

  return span;
}

/* Makes room in the tables, and returns where that starts. */
CUF_INLINE uint32_t
cuf_resize_add_table (CufResizeJob *job, int bytes)
{
  const uint32_t offset = job->table_bytes;

  job->table_bytes += cuf_round_up (bytes, 128);
  return offset;
}

/* The first input row of the band that starts at `output`. Every band reads `tile_inputs` rows, so
 * those near the bottom start early enough to stay inside the input. */
CUF_INLINE int
cuf_resize_band_top (const CufResizeAxis *axis, uint32_t output)
{
  return cuf_min (cuf_resize_first_input (axis, output), axis->inputs - axis->tile_inputs);
}

/* The bytes of one band of columns in the tables. */
CUF_INLINE int
cuf_resize_band_bytes (const CufResizeAxis *axis)
{
  return CUF_COLUMN_HEADER_BYTES + axis->steps * CUF_COLUMN_STEP_BYTES;
}

/* The bytes of whole pixels that a lane of a tensor-core kernel loads from each row. */
#define CUF_RESIZE_LANE_BYTES(step) ((step) == 3 ? 12 : 8)

/* Whether a lane can load those bytes without shifting them into place. A grid of packed 4:2:2 may
 * start on an odd byte. */
CUF_INLINE bool
cuf_resize_lanes_are_aligned (const CufGrid *grid, bool dense)
{
  const uintptr_t start = (uintptr_t) grid->data & (dense ? 7 : 6);

  return ((start | grid->pitch) & 7) == 0;
}

CUF_INLINE const CufTapSpan *
cuf_resize_spans (const CufResizeJob *job, const CufResizeAxis *axis)
{
  return (const CufTapSpan *) (job->tables + axis->spans);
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

/* What a direct part has in place of the mix, before clamping. */
CUF_INLINE int
cuf_resize_direct_code (int32_t level, int depth)
{
  return cuf_round_shift (level, CUF_LEVEL_BITS - depth);
}

CUF_INLINE int
cuf_resize_mixed_sample (CufBits bits, float sum)
{
  return cuf_bits_encode (bits, (int) sum);
}

/* What the dither adds to the mix's offset. */
CUF_INLINE float
cuf_resize_dither (bool dithers, int x, int y)
{
  return dithers ? (float) cuf_dither_offset (x, y) * (1.0F / (1 << CUF_DITHER_BITS)) : 0;
}

/* One output's stored sample. */
CUF_INLINE int
cuf_resize_finish (const CufResizePart *part, CufBits bits, int output, const int32_t *levels,
    int n_levels, float dither)
{
  float sum = part->mix_offset[output] + dither;
  int32_t own = 0;

  CUF_UNROLL
  for (int i = 0; i < n_levels; i++) {
    sum = fmaf (part->mix[output][i], (float) levels[i], sum);
    own = i == output ? levels[i] : own;
  }
  return part->direct ? cuf_bits_encode (bits, cuf_resize_direct_code (own, bits.depth))
                      : cuf_resize_mixed_sample (bits, sum);
}
