/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills in the tables that a resize's job points into, an output of one axis at a time.
 *
 * A kernel does that, so that a crop which moves on each frame costs the host next to nothing. */
#pragma once

#include "kernels/resize/filter.h"

enum {
  CUF_TABLES_THREADS = 64,
  CUF_TABLES_LOCAL_TAPS = 64,
  CUF_TABLES_AXES = sizeof (CufResizeFilters) / sizeof (CufAxisFilter)
};

typedef struct {
  CufResizeJob resize;
  CufResizeFilters filters;
} CufTablesJob;

/* Where the inputs start for the band of columns that holds an output, and for its tile. */
CUF_INLINE int
cuf_piece_start (const CufResizeAxis *axis, int output, int size, int alignment)
{
  return cuf_resize_first_input (axis, output - output % size) & -alignment;
}

/* Stores the high and the low bytes of the weights of a lane's four inputs, which lie `spacing`
 * apart from tap `first` on. */
CUF_INLINE void
cuf_store_lane_weights (
    uint8_t *high, int to_low, const int32_t *weights, int count, int first, int spacing)
{
  uint32_t highs = 0, lows = 0;

  CUF_UNROLL
  for (int i = 0; i < CUF_LANE_TAPS; i++) {
    const int tap = first + i * spacing;
    const uint32_t weight = tap >= 0 && tap < count ? weights[tap] : 0;

    highs |= (weight >> 8 & 0xff) << 8 * i;
    lows |= (weight & 0xff) << 8 * i;
  }
  cuf_store_word (high, highs);
  cuf_store_word (high + to_low, lows);
}

/* An output's share of a band of rows, as fragments.h draws it. */
CUF_INLINE void
cuf_pack_row (const CufResizeJob *job, const CufResizeAxis *axis, int y, CufTapSpan span,
    const int32_t *weights)
{
  const int steps = cuf_round_up (axis->steps, 2),
            first = cuf_resize_band_top (axis, y - y % CUF_BAND_ROWS) - span.first;
  uint8_t *group = job->tables + axis->bands + y / CUF_BAND_ROWS * steps * CUF_ROW_STEP_BYTES +
      y % CUF_GROUPS * CUF_GROUP_LANES * CUF_A_LANE_BYTES +
      y % CUF_BAND_ROWS / CUF_GROUPS * CUF_LANE_TAPS;

  for (int step = 0; step < steps; step++) {
    CUF_UNROLL
    for (int t = 0; t < CUF_GROUP_LANES; t++)
      cuf_store_lane_weights (group + step * CUF_ROW_STEP_BYTES + t * CUF_A_LANE_BYTES,
          CUF_ROW_HALF_BYTES, weights, span.count, first + step * CUF_BAND_STEP + t,
          CUF_GROUP_LANES);
  }
}

/* The same for a band of columns. */
CUF_INLINE void
cuf_pack_column (const CufResizeJob *job, const CufResizePart *part, const CufResizeSource *source,
    int x, CufTapSpan span, const int32_t *weights)
{
  const CufResizeAxis *axis = &source->x;
  const int lane_bytes = cuf_min (axis->steps, 2) * CUF_COLUMN_LANE_BYTES,
            start = cuf_piece_start (axis, x, CUF_BAND_COLUMNS, CUF_LANE_TAPS);
  const bool has_content =
      x + CUF_BAND_COLUMNS > part->content.x && x < part->content.x + part->content.width;
  uint8_t *band = job->tables + axis->bands + x / CUF_BAND_COLUMNS * cuf_resize_band_bytes (axis),
          *group =
              band + CUF_COLUMN_HEADER_BYTES + x % CUF_BAND_COLUMNS * CUF_GROUP_LANES * lane_bytes;

  if (x % CUF_BAND_COLUMNS == 0)
    cuf_store_word (band,
        has_content ? start - cuf_piece_start (axis, x, part->tile_width, source->tile_alignment)
                    : 0);
  for (int step = 0; step < axis->steps; step++) {
    uint8_t *lanes = group + (step - step % 2) * CUF_COLUMN_STEP_BYTES + step % 2 * CUF_LANE_TAPS;

    CUF_UNROLL
    for (int t = 0; t < CUF_GROUP_LANES; t++)
      cuf_store_lane_weights (lanes + t * lane_bytes, lane_bytes / 2, weights, span.count,
          start - span.first + step * CUF_BAND_STEP + t * CUF_LANE_TAPS, 1);
  }
}

/* No axis has more outputs, with those that fill up its last band. */
CUF_INLINE int
cuf_tables_outputs (const CufResizeJob *job)
{
  return cuf_round_up (cuf_max (job->parts[0].width, job->parts[0].height), CUF_BAND_ROWS);
}

/* `index` numbers the filters. An axis or an output that the job lacks gives nothing to do. */
CUF_INLINE void
cuf_tables_fill (const CufTablesJob *job, int index, int output)
{
  const CufResizeJob *resize = &job->resize;
  const CufResizePart *part = &resize->parts[index / 4];
  const CufResizeSource *source = &part->sources[index / 2 % 2];
  const CufAxisFilter *filter = &job->filters.axes[index / 4][index / 2 % 2][index % 2];
  const bool is_across = index % 2 == 0;
  const CufResizeAxis *axis = is_across ? &source->x : &source->y;
  const int outputs = is_across ? part->width : part->height;
  CufTapSpan span = { 0, 0 };
  /* The weights are read a dozen times, and each load from the tables would wait for the L2. */
  int32_t local[CUF_TABLES_LOCAL_TAPS], *weights = local;

  if (axis->taps == 0 ||
      output >= cuf_round_up (outputs, is_across ? CUF_BAND_COLUMNS : CUF_BAND_ROWS))
    return;
  if (output < outputs) {
    int32_t *stored = (int32_t *) cuf_resize_weights (resize, axis, output);

    if (axis->taps > CUF_TABLES_LOCAL_TAPS)
      weights = stored;
    if (cuf_filter_has_output (filter, output)) {
      span = cuf_resize_span (axis, output);
      cuf_filter_weigh (filter, resize->wide, output, span, weights);
    }
    ((CufTapSpan *) cuf_resize_spans (resize, axis))[output] = span;
    for (int tap = 0; tap < axis->taps; tap++)
      stored[tap] = tap < span.count ? weights[tap] : 0;
  }
  if (axis->steps > 0 && is_across)
    cuf_pack_column (resize, part, source, output, span, weights);
  else if (axis->steps > 0)
    cuf_pack_row (resize, axis, output, span, weights);
}

#ifdef __CUDACC__
CUF_INLINE void
fill_tables (const CufTablesJob &job)
{
  cuf_tables_fill (&job, blockIdx.x % CUF_TABLES_AXES,
      blockIdx.x / CUF_TABLES_AXES * CUF_TABLES_THREADS + threadIdx.x);
}
#endif
