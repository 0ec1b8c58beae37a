/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/bands.h"

#include <math.h>

enum {
  WARPS = CUF_BANDS_THREADS / CUF_LANES,
  BAND_ALIGNMENT = CUF_LANE_TAPS, /* a lane reads the intermediates four at a time */
  TILE_ALIGNMENT = 8,             /* and loads up to eight pixels at once */
  SECTOR_BYTES = 32,
};

/* An axis's outputs, cut into tiles or bands whose inputs start on a multiple of `alignment`. */
typedef struct {
  const CufResizeAxis *axis;
  int first, count; /* the outputs that hold content */
  int size, alignment;
} Pieces;

static int
count_inputs (Pieces pieces, int first_output)
{
  const CufTapSpan last = cuf_resize_span (
      pieces.axis, cuf_min (first_output + pieces.size, pieces.first + pieces.count) - 1);

  return last.first + last.count -
      (cuf_resize_first_input (pieces.axis, first_output) & -pieces.alignment);
}

/* No piece reads more inputs. A moving crop asks this hundreds of times for each frame. The pieces
 * between the first and the last differ only in how far past a multiple of the alignment they
 * start.
 */
static int
longest_piece (Pieces pieces)
{
  const CufResizeAxis *axis = pieces.axis;
  const int end = pieces.first + pieces.count, first = pieces.first - pieces.first % pieces.size,
            last = end - 1 - (end - 1) % pieces.size;
  const int64_t step = pieces.size * axis->stride, mask = ((int64_t) pieces.alignment << 32) - 1,
                reach = (axis->last_origin > axis->origin ? axis->last_origin - axis->origin : 0) +
      step - axis->stride;
  const int longest = cuf_max (count_inputs (pieces, first), count_inputs (pieces, last));
  int64_t latest = -1;

  for (int64_t start = axis->origin + first * axis->stride + step;
       start < axis->origin + last * axis->stride; start += step)
    latest = (start & mask) > latest ? start & mask : latest;
  return latest < 0 ? longest
                    : cuf_clamp ((int) ((latest + reach) >> 32) + 1, longest, axis->inputs);
}

static Pieces
row_bands (const CufResizePart *part, const CufResizeSource *source)
{
  return (Pieces){ &source->y, part->content.y, part->content.height, CUF_BAND_ROWS, 1 };
}

static Pieces
column_bands (const CufResizePart *part, const CufResizeSource *source)
{
  return (
      Pieces){ &source->x, part->content.x, part->content.width, CUF_BAND_COLUMNS, BAND_ALIGNMENT };
}

static Pieces
column_tiles (const CufResizePart *part, const CufResizeSource *source)
{
  return (Pieces){ &source->x, part->content.x, part->content.width, part->tile_width,
    source->tile_alignment };
}

static void
count_steps (CufResizePart *part)
{
  for (int i = 0; i < part->n_sources; i++) {
    CufResizeSource *source = &part->sources[i];

    source->y.tile_inputs = longest_piece (row_bands (part, source));
    source->y.steps = cuf_div_up (source->y.tile_inputs, CUF_BAND_STEP);
    source->x.steps = cuf_div_up (longest_piece (column_bands (part, source)), CUF_BAND_STEP);
    if (source->x.steps > 1)
      source->x.steps = cuf_round_up (source->x.steps, 2);
  }
}

/* The input columns that one warp filters at a time. */
static int
strip_width (const CufGrid *grid)
{
  return CUF_GROUPS * CUF_RESIZE_LANE_BYTES (grid->step) / grid->step;
}

/* The least pitch that is `remainder` past a multiple of `period`, to spread rows over banks. */
static int
spread_pitch (int bytes, int remainder, int period)
{
  return cuf_round_up (cuf_max (bytes - remainder, 0), period) + remainder;
}

/* Starts the tiles' inputs on whole sectors, unless that takes another strip. */
static void
measure_tiles (const CufResizePart *part, CufResizeSource *source, const CufGrid *grid)
{
  const int strip = strip_width (grid);

  source->tile_alignment = TILE_ALIGNMENT;
  source->x.tile_inputs = longest_piece (column_tiles (part, source));

  Pieces on_sectors = column_tiles (part, source);
  on_sectors.alignment = cuf_max (SECTOR_BYTES / (grid->step & -grid->step), TILE_ALIGNMENT);

  const int inputs = longest_piece (on_sectors);
  if (inputs <= cuf_round_up (source->x.tile_inputs, strip)) {
    source->tile_alignment = on_sectors.alignment;
    source->x.tile_inputs = inputs;
  }
}

/* Places a tile in shared memory. Returns its bytes, and the strips that it has to filter. */
static int
lay_out_tile (const CufResizeJob *job, CufResizePart *part, int tile_width, int *strips)
{
  int bytes = 0;

  *strips = 0;
  part->tile_width = tile_width;
  for (int i = 0; i < part->n_sources; i++) {
    CufResizeSource *source = &part->sources[i];
    const int strip = strip_width (&job->src[source->first_grid]);

    measure_tiles (part, source, &job->src[source->first_grid]);
    *strips += cuf_div_up (source->x.tile_inputs, strip) * source->n_grids;

    /* A band may read past the end of a line of intermediates, with weights of 0, so what follows
     * the last line must not change meanwhile. */
    source->shared_middles = bytes;
    source->shared_line = CUF_GROUP_ROWS * cuf_round_up (source->x.tile_inputs, strip);
    source->shared_pitch = spread_pitch (2 * source->channels * source->shared_line, 32, 64);
    bytes += source->shared_pitch * CUF_GROUPS;
    source->shared_bands = bytes;
    bytes += tile_width / CUF_BAND_COLUMNS * cuf_resize_band_bytes (&source->x);
  }

  const CufGrid *target = &job->dst[part->first_grid];
  /* A warp finishes up to four bands at once, whether the tile has them all or not. */
  const int room = cuf_round_up (tile_width, target->channels > 2 ? 1 : 4 * CUF_BAND_COLUMNS);

  part->shared_offset = bytes;
  part->shared_pitch = spread_pitch (room * target->channels * target->sample_bytes,
      target->channels == 4 ? 32 : 16, target->channels == 4 ? 64 : 32);
  return bytes + part->shared_pitch * CUF_BAND_ROWS * part->n_grids;
}

static int
count_samples (const CufResizePart *part)
{
  return part->width * part->height * part->n_outputs;
}

static int
resident_blocks (const CufGpuLimits *limits, int bytes)
{
  int blocks =
      bytes > CUF_BANDS_SMALL_SHARED_BYTES ? CUF_BANDS_LARGE_BLOCKS : CUF_BANDS_SMALL_BLOCKS;

  while (blocks > 1 && bytes > cuf_shared_bytes_for (limits, blocks))
    blocks--;
  return blocks;
}

/* The time that a part would take with the tile that is laid out. tuning.h explains the unit and
 * the factors. */
static double
estimate_time (const CufResizeJob *job, const CufResizePart *part, int bytes, int strips,
    const CufGpuLimits *limits)
{
  const CufGrid *target = &job->dst[part->first_grid];
  const int steps = part->sources[0].y.steps, bands = part->tile_width / CUF_BAND_COLUMNS;
  const int blocks = cuf_min (resident_blocks (limits, bytes),
      CUF_BANDS_BLOCKS (steps > CUF_BANDS_SHORT_STEPS, job->src[0].channels));
  const double share = (double) count_samples (part) /
      ((double) count_samples (&job->parts[0]) + count_samples (&job->parts[1]));
  const double waves = cuf_div_up (part->content.width, part->tile_width) *
      cuf_div_up (part->content.height, CUF_BAND_ROWS) / (share * limits->multiprocessors * blocks);
  /* In a round of the second pass a warp finishes up to four channels' bands, or mixes one band. */
  const int together = part->direct ? CUF_MAX_CHANNELS / part->n_outputs : 1;
  const double round_time =
      part->n_outputs * (part->direct ? CUF_COST_DIRECT_BAND * together : CUF_COST_MIXED_BAND);
  const double tile_time = CUF_COST_TILE + cuf_div_up (strips, WARPS) * steps +
      cuf_div_up (bands, together * WARPS) * round_time;
  const double penalty =
      part->tile_width * target->step % SECTOR_BYTES != 0 ? CUF_COST_SPLIT_SECTORS : 1;

  /* A last wave that is partly empty runs faster, but not in proportion. */
  if (waves > 1)
    return tile_time * (ceil (waves) + CUF_COST_FULL_WAVE * waves) * penalty;

  /* A single wave waits for its fullest multiprocessor, on which idle warps cost nothing. */
  const double idle_time = (double) (cuf_round_up (strips, WARPS) - strips) / WARPS * steps;
  const double busy_time = CUF_COST_FULL_WAVE * (tile_time - idle_time);
  return (tile_time + busy_time * ceil (waves * blocks) / blocks) * penalty;
}

/* One band, unless that would make too many columns of tiles. */
static int
narrowest_tile (const CufResizePart *part)
{
  return cuf_round_up (cuf_div_up (part->width, CUF_BANDS_MAX_COLUMNS), CUF_BAND_COLUMNS);
}

/* The time is infinite if such tiles are too large. */
static CufTileChoice
try_tiles (const CufResizeJob *job, CufResizePart *part, const CufGpuLimits *limits, int width,
    int most_strips)
{
  int strips;
  const int bytes = lay_out_tile (job, part, width, &strips);
  const bool fits = bytes <= CUF_BANDS_LARGE_SHARED_BYTES &&
      resident_blocks (limits, bytes) >= CUF_BANDS_WANTED_BLOCKS && strips <= most_strips;

  return (
      CufTileChoice){ width, fits ? estimate_time (job, part, bytes, strips, limits) : INFINITY };
}

/* The search is most of a plan. So a crop that moves keeps its tiles while they take as long. */
static CufTileChoice
choose_tiles (const CufResizeJob *job, CufResizePart *part, const CufGpuLimits *limits,
    int most_strips, CufTileChoice last)
{
  CufTileChoice best = { narrowest_tile (part), INFINITY };

  if (last.width >= best.width && isfinite (last.time) &&
      try_tiles (job, part, limits, last.width, most_strips).time == last.time)
    return last;
  for (int width = best.width; width <= CUF_BANDS_MAX_TILE_WIDTH; width += CUF_BAND_COLUMNS) {
    const CufTileChoice choice = try_tiles (job, part, limits, width, most_strips);

    if (isinf (choice.time))
      break;
    if (choice.time < best.time)
      best = choice;
  }
  return best;
}

bool
cuf_resize_bands_fit (const CufResizeJob *job, const CufGpuLimits *limits)
{
  for (int i = 0; i < job->n_parts; i++) {
    CufResizePart part = job->parts[i];
    int strips;

    count_steps (&part);
    if (part.sources[0].y.steps > CUF_BANDS_MAX_STEPS ||
        lay_out_tile (job, &part, narrowest_tile (&part), &strips) >
            cuf_min (
                CUF_BANDS_MAX_SHARED_BYTES, cuf_shared_bytes_for (limits, CUF_BANDS_LEAST_BLOCKS)))
      return false;
  }
  return true;
}

int
cuf_resize_plan_bands (CufResizeJob *job, const CufGpuLimits *limits, CufTileChoice choices[2])
{
  int most_strips = INT32_MAX, shared_bytes = 0;

  for (CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    CufTileChoice *choice = &choices[part - job->parts];
    int strips;

    count_steps (part);
    *choice = choose_tiles (job, part, limits, most_strips, *choice);
    shared_bytes = cuf_max (shared_bytes, lay_out_tile (job, part, choice->width, &strips));
    /* The next part's tiles come last, where longer ones would leave the GPU half idle. */
    most_strips = cuf_round_up (strips, WARPS);
    for (CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
         source++) {
      source->y.bands = cuf_resize_add_table (job,
          cuf_div_up (part->height, CUF_BAND_ROWS) * cuf_round_up (source->y.steps, 2) *
              CUF_ROW_STEP_BYTES);
      source->x.bands = cuf_resize_add_table (
          job, cuf_div_up (part->width, CUF_BAND_COLUMNS) * cuf_resize_band_bytes (&source->x));
    }
  }
  job->small_input =
      job->src[0].height * cuf_grid_row_bytes (&job->src[0]) <= CUF_BANDS_SMALL_INPUT_BYTES;
  /* Between the two sizes, a sixth block would take the cache's room. */
  if (shared_bytes > CUF_BANDS_SMALL_SHARED_BYTES &&
      resident_blocks (limits, CUF_BANDS_LARGE_SHARED_BYTES) == CUF_BANDS_LARGE_BLOCKS)
    shared_bytes = cuf_max (shared_bytes, CUF_BANDS_LARGE_SHARED_BYTES);
  return shared_bytes;
}

bool
cuf_resize_bands_are_short (const CufResizeJob *job)
{
  for (const CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    for (const CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
         source++) {
      const CufGrid *grids = &job->src[source->first_grid];

      for (const CufGrid *grid = grids; grid < grids + source->n_grids; grid++) {
        if (source->y.steps > CUF_BANDS_SHORT_STEPS ||
            !cuf_resize_lanes_are_aligned (grid, cuf_grid_is_dense (grid)))
          return false;
      }
    }
  }
  return true;
}
