/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's conversion, for a resize that does not scale, or that doubles or halves.
 *
 * Away from the edges, such a resize's weights repeat. If they are also whole 64ths, as a tent's
 * are, then none of its sums is ever rounded, and any order of adding gives the same bytes. A cell
 * of eight outputs in a row then needs no table, and two samples share each multiplication. A
 * row's first and last outputs have weights of their own. The rim, where still others differ, is
 * made by the resize's own definition.
 *
 * Slots are a frame's channels in the order of its grids, but with alpha last. */
#pragma once

#include "common/packing.h"
#include "kernels/device/lanes.h"
#include "kernels/resize/job.h"
#include "kernels/shared/rim.h"
#include "kernels/shared/weigh/job.h"

enum {
  CUF_CELL = 8,         /* output pixels */
  CUF_CONVERT_ROWS = 8, /* of a block, a warp each */
  CUF_CONVERT_THREADS = CUF_CONVERT_ROWS * CUF_LANES,
  CUF_CONVERT_WEIGHT_BITS = 6, /* of a weight's fraction */
  CUF_CONVERT_DEEP_BITS = 4,   /* the same, down the columns of a deep input */
  CUF_CONVERT_END_BITS = 8,    /* that the weights of a row's ends have besides */
  CUF_CONVERT_PERIOD = 4,      /* output rows */
  CUF_CONVERT_MAX_TAPS = 8,
  CUF_CONVERT_MAX_PAIRS = 5,
  CUF_CONVERT_MAX_DEPTH =
      16 - CUF_CONVERT_DEEP_BITS, /* of the input, for a column's sum to fit 16 bits */
};

CUF_CONSTANT int
cuf_convert_down_bits (bool is_deep)
{
  return is_deep ? CUF_CONVERT_DEEP_BITS : CUF_CONVERT_WEIGHT_BITS;
}

/* How samples of one size become samples of another. */
typedef struct {
  /* Output row y reads `taps` rows from y / period * advance + top. The rest are by y % period. */
  int32_t advance;
  int32_t top[CUF_CONVERT_PERIOD], taps[CUF_CONVERT_PERIOD];
  uint8_t down[CUF_CONVERT_PERIOD][CUF_CONVERT_MAX_TAPS];
  /* For each output of a cell, and each pair of inputs in its window: their weights, a byte each.
   */
  uint32_t across[CUF_CELL][CUF_CONVERT_MAX_PAIRS];
  /* The same for the first and the last output of a row. The upper halves have the further bits. */
  uint32_t ends[2][CUF_CONVERT_MAX_PAIRS];
  uint32_t end_mask; /* of the bits of their sums that the mix may see */
} CufInputWeights;

/* What a kernel fixes about an input. */
typedef struct {
  int inputs, outputs; /* in a cell */
  int most_taps;       /* down */
  bool has_halo;       /* or else each output reads its own column alone */
} CufInputShape;

/* What a kernel fixes about a conversion. */
typedef struct {
  int pixels; /* of the input in a cell */
  bool from_subsampled, to_subsampled;
} CufConvertShape;

/* The second input is that of the side whose chroma is subsampled, if any is. */
CUF_CONSTANT CufInputShape
cuf_input_shape (CufConvertShape shape, int input)
{
  const int inputs = shape.pixels >> (input && shape.from_subsampled),
            outputs = CUF_CELL >> (input && shape.to_subsampled);
  const int taps = shape.pixels < CUF_CELL ? 2
      : !input                             ? (shape.pixels == CUF_CELL ? 1 : 4)
                                           : shape.pixels / (shape.to_subsampled ? 2 : 4);
  const CufInputShape result = { inputs, outputs, taps,
    shape.pixels != CUF_CELL || inputs != outputs };

  return result;
}

CUF_CONSTANT bool
cuf_convert_has_halo (CufConvertShape shape)
{
  return cuf_input_shape (shape, 1).has_halo;
}

/* An output's window is this many pairs of inputs. It holds a tent at any siting of the chroma. */
CUF_CONSTANT int
cuf_window_pairs (CufInputShape shape)
{
  return !shape.has_halo ? 1 : shape.inputs > shape.outputs ? shape.inputs / shape.outputs + 1 : 2;
}

/* The first of them, counted from the cell's first. */
CUF_CONSTANT int
cuf_window_start (CufInputShape shape, int output)
{
  const int before = !shape.has_halo ? 0 : shape.inputs == 4 * shape.outputs ? 3 : 1;

  return (output * shape.inputs / shape.outputs - before) >> 1;
}

/* The sum at an end of a row, from those by the lower and the upper halves of its weights. */
CUF_INLINE float
cuf_end_sum (const CufInputWeights *input, uint32_t whole, uint32_t further)
{
  return (float) (((whole << CUF_CONVERT_END_BITS) + further) & input->end_mask) *
      (1.0F / (1 << CUF_CONVERT_END_BITS));
}

typedef struct {
  CufResizeJob resize; /* for its grids, and for the rim */
  CufConvertShape shape;
  /* How many samples late the first slot comes in a pixel, as in ARGB and UYVY. */
  uint8_t in_skew, out_skew;
  int32_t n_in_slots;

  /* With a packing, the input's grids only say where its rows are. */
  CufPackingKind packing;
  uint8_t packed_firsts[CUF_MAX_GRIDS]; /* each grid's place among the four samples that repeat */
  bool weighs_packed;
  uint16_t packed_backdrop[CUF_MAX_CHANNELS]; /* by that place */

  CufRim rims[2];      /* by part */
  int32_t rim_ends[2]; /* in blocks */
  CufTiling tiling;
  int32_t first_cell, end_cell, last_whole_cell, top, bottom;

  CufInputWeights inputs[2];
  /* The resize's mix, by slot and for the inputs' sums. */
  float gains[CUF_MAX_CHANNELS][CUF_MAX_CHANNELS], offsets[CUF_MAX_CHANNELS];
} CufConvertJob;

/* With a halo, the outer lanes of a warp only fetch their neighbours' inputs. */
CUF_CONSTANT int
cuf_cells_of_warp (CufConvertShape shape)
{
  return CUF_LANES - (cuf_convert_has_halo (shape) ? 2 : 0);
}

/* The threads that share out the columns of a rim's sample. Where it has many taps, a lone one
 * would take longer than the GPU does for all cells. */
CUF_CONSTANT int
cuf_rim_sharers (CufConvertShape shape)
{
  return shape.pixels > CUF_CELL ? 4 : 1;
}

CUF_INLINE int
cuf_input_top (const CufInputWeights *input, unsigned row)
{
  return (int) (row / CUF_CONVERT_PERIOD) * input->advance + input->top[row % CUF_CONVERT_PERIOD];
}

/* A stored sample of an input with a packing. */
CUF_INLINE int
cuf_convert_packed (const CufConvertJob *job, const uint8_t *row, int grid, int x)
{
  const int first = job->packed_firsts[grid], alpha = job->in_skew ? 0 : CUF_ALPHA,
            index = (job->shape.from_subsampled && grid == 0 ? 2 : 4) * x + first;

  if (job->packing == CUF_PACKING_THIRDS_422) {
    const uint32_t word = cuf_load_word (row + index / 3 * 4);

    return (int) cuf_packed_field (cuf_packing_unit (CUF_PACKING_THIRDS_422), &word, index % 3);
  }

  const int sample = cuf_load_sample (row + 2 * index, 2);
  return job->weighs_packed && first != alpha
      ? cuf_weigh_code (sample, cuf_load_sample (row + 2 * (4 * x + alpha), 2), UINT16_MAX,
            job->packed_backdrop[first])
      : sample;
}

/* `may_weigh` is false where the input's layout rules that out, which spares a kernel registers. */
CUF_INLINE int
cuf_convert_input (const CufConvertJob *job, bool may_weigh, int grid, int x, int y, int channel)
{
  const CufGrid *src = &job->resize.src[grid];

  if (job->packing)
    return cuf_bits_decode (
        job->resize.in_bits, cuf_convert_packed (job, cuf_grid_row (src, y), grid, x));
  if (may_weigh && job->resize.weighing.alpha_bits) {
    const uint32_t texel = cuf_load_word (cuf_grid_at (src, x, y, 0));

    return (uint8_t) (cuf_weigh_texel (job->resize.weighing, texel) >> 8 * channel);
  }
  return cuf_bits_decode (
      job->resize.in_bits, cuf_load_sample (cuf_grid_at (src, x, y, channel), src->sample_bytes));
}

CUF_INLINE int32_t
cuf_rim_level (const CufConvertJob *job, bool may_weigh, const CufResizeSource *source, int channel,
    CufRimPlace place, int sharer, int n_sharers)
{
  const CufResizeJob *resize = &job->resize;
  const CufTapSpan across = cuf_resize_spans (resize, &source->x)[place.x],
                   down = cuf_resize_spans (resize, &source->y)[place.y];
  const int32_t *weights_x = cuf_resize_weights (resize, &source->x, place.x),
                *weights_y = cuf_resize_weights (resize, &source->y, place.y);
  const int grid = source->first_grid + (source->n_grids > 1 ? channel : 0);
  int64_t sum = 0;

  /* Unrolled, the rim would take more registers than the cells. */
  CUF_NO_UNROLL
  for (int x = sharer; x < across.count; x += n_sharers) {
    int64_t column = 0;

    CUF_NO_UNROLL
    for (int y = 0; y < down.count; y++)
      column += (int64_t) weights_y[y] *
          cuf_convert_input (job, may_weigh, grid, across.first + x, down.first + y,
              source->n_grids > 1 ? 0 : channel);
    sum += weights_x[x] *
        cuf_round_shift64 (column, cuf_resize_middle_shift (resize->wide, resize->in_bits.depth));
  }
#ifdef __CUDACC__
  for (int distance = 1; distance < n_sharers; distance *= 2)
    sum += __shfl_xor_sync (~0U, sum, distance);
#endif
  return cuf_resize_level (resize->wide, sum);
}

/* On a GPU, whole warps call this. A CPU has one sharer. */
CUF_INLINE void
cuf_convert_rim_sample (
    const CufConvertJob *job, bool may_weigh, int part_index, int index, int sharer, int n_sharers)
{
  const CufResizePart *part = &job->resize.parts[part_index];
  const CufRimPlace place = cuf_rim_place (&job->rims[part_index], index);
  int32_t levels[CUF_MAX_CHANNELS] = { 0 };

  const int firsts = part->sources[0].channels;
  CUF_NO_UNROLL
  for (int level = 0; level < firsts + part->sources[1].channels; level++) {
    const int32_t value = cuf_rim_level (job, may_weigh, &part->sources[level >= firsts],
        level >= firsts ? level - firsts : level, place, sharer, n_sharers);

    /* Constant indices keep the levels in registers. */
    CUF_UNROLL
    for (int i = 0; i < CUF_MAX_CHANNELS; i++)
      levels[i] = i == level ? value : levels[i];
  }
  CUF_NO_UNROLL
  for (int i = sharer; i < part->n_outputs; i += n_sharers) {
    const CufGrid *dst = &job->resize.dst[part->outputs[i].grid];

    cuf_store_sample (cuf_grid_at (dst, place.x, place.y, part->outputs[i].channel),
        dst->sample_bytes,
        cuf_resize_finish (part, job->resize.out_bits, i, levels, CUF_MAX_CHANNELS,
            cuf_resize_dither (job->resize.dithers, place.x, place.y)));
  }
}

/* Where a slot of a frame with these grids lies. */
CUF_INLINE CufResizeOutput
cuf_slot_place (const CufGrid grids[CUF_MAX_GRIDS], int skew, int slot)
{
  const int grid = grids[0].channels > 1 ? 0 : grids[1].channels > 1 ? slot > 0 : slot;
  const CufResizeOutput place = { (uint8_t) grid,
    (uint8_t) (grids[0].channels > 1 ? (slot + skew) % CUF_MAX_CHANNELS : slot - grid), 0 };

  return place;
}
