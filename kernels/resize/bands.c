/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/bands.h"

enum {
  MIN_TILE_WIDTH = 16,
  MAX_TILE_WIDTH = 256,
  MAX_SHARED_BYTES = 48 * 1024,
  GOOD_SHARED_BYTES = 28 * 1024, /* leaves room for enough blocks on a multiprocessor */
  WARPS = CUF_BANDS_THREADS / 32,
  BAND_ALIGNMENT = 4, /* a lane reads the intermediates four at a time */
  TILE_ALIGNMENT = 8, /* and loads up to eight pixels at once */
};

/* The inputs that a run of outputs reads, from a multiple of `alignment`. */
static CufSpan
join_spans (const CufSpan *spans, int first, int end, int alignment)
{
  int low = INT32_MAX, high = 0;

  for (int i = first; i < end; i++) {
    if (spans[i].count > 0) {
      low = cuf_min (low, spans[i].first / alignment * alignment);
      high = cuf_max (high, spans[i].first + spans[i].count);
    }
  }
  return high > 0 ? (CufSpan){ low, high - low } : (CufSpan){ 0, 0 };
}

static CufSpan
piece_span (const CufResizeTables *tables, const CufResizeAxis *axis, int outputs, int piece,
    int size, int alignment)
{
  return join_spans ((const CufSpan *) (tables->data + axis->spans), piece * size,
      cuf_min ((piece + 1) * size, outputs), alignment);
}

/* Cuts an axis into pieces of `size` outputs, and returns the most inputs that one reads. */
static int
longest_span (
    const CufResizeTables *tables, const CufResizeAxis *axis, int outputs, int size, int alignment)
{
  int longest = 0;

  for (int piece = 0; piece * size < outputs; piece++)
    longest = cuf_max (longest, piece_span (tables, axis, outputs, piece, size, alignment).count);
  return longest;
}

static bool
add_spans (CufResizeTables *tables, const CufResizeAxis *axis, int outputs, int size, int alignment,
    uint32_t *offset)
{
  if (!cuf_resize_tables_add (tables, cuf_div_up (outputs, size) * sizeof (CufSpan), offset))
    return false;
  for (int piece = 0; piece * size < outputs; piece++)
    ((CufSpan *) (tables->data + *offset))[piece] =
        piece_span (tables, axis, outputs, piece, size, alignment);
  return true;
}

/* Lays the weights out as multiply_bytes() wants them. A band of 16 outputs is its A operand, two
 * words a lane, and a band of 8 its B operand, one word a lane. */
static bool
add_bands (CufResizeTables *tables, CufResizeAxis *axis, int outputs, int size, int alignment)
{
  const ptrdiff_t lane_bytes = size, step_bytes = 32 * lane_bytes;

  axis->steps = cuf_div_up (longest_span (tables, axis, outputs, size, alignment), CUF_BAND_STEP);
  if (!add_spans (tables, axis, outputs, size, alignment, &axis->bands) ||
      !cuf_resize_tables_add (
          tables, step_bytes * axis->steps * cuf_div_up (outputs, size), &axis->fragments))
    return false;

  for (ptrdiff_t output = 0; output < outputs; output++) {
    const ptrdiff_t band = output / size, row = output % size;
    const CufSpan span = ((const CufSpan *) (tables->data + axis->spans))[output];
    const int32_t *weights = (const int32_t *) (tables->data + axis->weights) + output * axis->taps;
    const int band_first = ((const CufSpan *) (tables->data + axis->bands))[band].first;

    for (int tap = 0; tap < span.count; tap++) {
      const ptrdiff_t k = span.first + tap - band_first, lane = row % 8 * 4 + k % CUF_BAND_STEP / 4;
      uint8_t *high = tables->data + axis->fragments +
          (band * axis->steps + k / CUF_BAND_STEP) * step_bytes + lane * lane_bytes + row / 8 * 4 +
          k % 4;

      high[0] = (uint8_t) (weights[tap] >> 8);
      high[lane_bytes / 2] = (uint8_t) weights[tap];
    }
  }
  return true;
}

/* The input columns that one warp filters at a time. */
static int
strip_width (const CufGrid *grid)
{
  return grid->step == 3 ? 16 : 64 / grid->step;
}

/* The least pitch that is `remainder` past a multiple of `period`, to spread rows over the banks.
 */
static int
spread_pitch (int bytes, int remainder, int period)
{
  return cuf_round_up (cuf_max (bytes - remainder, 0), period) + remainder;
}

/* Places a tile in shared memory. Returns its bytes, and the strips that a warp has to filter. */
static int
lay_out_tile (const CufResizeJob *job, CufResizePart *part, const CufResizeTables *tables,
    int tile_width, int *rounds)
{
  int bytes = 0, strips = 0;

  part->tile_width = tile_width;
  for (CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
       source++) {
    int columns = longest_span (tables, &source->x, part->width, tile_width, TILE_ALIGNMENT),
        room = 0;

    for (int i = 0; i < source->n_grids; i++) {
      int strip = strip_width (&job->src[source->first_grid + i]);
      strips += cuf_div_up (columns, strip);
      room = cuf_max (room, cuf_round_up (columns, strip));
    }
    source->shared_offset = bytes;
    source->shared_pitch = spread_pitch (2 * room, 32, 64);
    bytes += source->shared_pitch * CUF_BAND_ROWS * source->channels;
    /* The last band may read a step past the last row, with weights of 0. */
    bytes += 2 * CUF_BAND_STEP;
  }

  const CufGrid *target = &job->dst[part->first_grid];
  part->shared_offset = bytes;
  part->shared_pitch = spread_pitch (tile_width *
          cuf_max (target->channels, job->dst[part->first_grid + part->n_grids - 1].channels) *
          target->sample_bytes,
      target->channels == 4 ? 32 : 16, target->channels == 4 ? 64 : 32);
  *rounds = cuf_div_up (strips, WARPS);
  return bytes + part->shared_pitch * CUF_BAND_ROWS * part->n_grids;
}

/* Takes the width that keeps the warps busiest, as long as there are tiles to fill the GPU. */
static int
choose_tile_width (const CufResizeJob *job, CufResizePart *part, const CufResizeTables *tables,
    int multiprocessors)
{
  int best = MIN_TILE_WIDTH;
  double best_cost = 0;

  for (int width = MIN_TILE_WIDTH; width <= MAX_TILE_WIDTH; width += MIN_TILE_WIDTH) {
    int rounds, tiles = cuf_div_up (part->width, width) * cuf_div_up (part->height, CUF_BAND_ROWS);

    if (lay_out_tile (job, part, tables, width, &rounds) > GOOD_SHARED_BYTES)
      break;

    double steps = cuf_div_up (part->sources[0].y.steps, 2);
    double tile_cost =
        1.5 + rounds * (0.5 + steps) + 0.3 * cuf_div_up (width, CUF_BAND_COLUMNS * WARPS);
    double cost = tile_cost * cuf_max (tiles, 5 * multiprocessors);
    if (width == MIN_TILE_WIDTH || cost < best_cost) {
      best = width;
      best_cost = cost;
    }
  }
  return best;
}

bool
cuf_resize_bands_fit (const CufResizeJob *job, const CufResizeTables *tables)
{
  for (int i = 0; i < job->n_parts; i++) {
    CufResizePart part = job->parts[i];
    int rounds;

    if (lay_out_tile (job, &part, tables, MIN_TILE_WIDTH, &rounds) > MAX_SHARED_BYTES)
      return false;
  }
  return true;
}

bool
cuf_resize_plan_bands (
    CufResizeJob *job, CufResizeTables *tables, int multiprocessors, int *shared_bytes)
{
  for (CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    CufResizeSource *sources_end = part->sources + part->n_sources;
    int rounds;

    for (CufResizeSource *source = part->sources; source < sources_end; source++) {
      if (!add_bands (tables, &source->x, part->width, CUF_BAND_COLUMNS, BAND_ALIGNMENT) ||
          !add_bands (tables, &source->y, part->height, CUF_BAND_ROWS, 1))
        return false;
    }

    int width = choose_tile_width (job, part, tables, multiprocessors);
    *shared_bytes = cuf_max (*shared_bytes, lay_out_tile (job, part, tables, width, &rounds));
    for (CufResizeSource *source = part->sources; source < sources_end; source++) {
      if (!add_spans (tables, &source->x, part->width, width, TILE_ALIGNMENT, &source->tile_spans))
        return false;
    }
  }
  return true;
}
