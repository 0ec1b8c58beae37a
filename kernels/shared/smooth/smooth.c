/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/smooth/smooth.h"

#include "kernels/shared/pack/pack.h"
#include "kernels/shared/smooth/kernels.h"

CUF_DEFINE_KERNELS (CUF_SMOOTH_KERNELS)

enum {
  TALL_TILE = 64,
  SHORT_TILE = 32,
  /* A tall tile that takes more bytes, or of which fewer blocks fit, leaves too few running. */
  MOST_TALL_BYTES = 40 << 10,
  TALL_BLOCKS = 3,
  LEAST_BLOCKS = 2, /* of a short tile, or else the halo gets a launch of its own */
  /* A woven row takes twice the steps across. Beyond this size, dense copies cost less. */
  MOST_WOVEN_SIZE = 25,
  LANE = CUF_SMOOTH_LANE_SAMPLES,
  /* Steps across, steps down and the taps themselves, with room for their padding. */
  MAX_PART_WORDS = (LANE * CUF_MAX_CHANNELS + 2) * (CUF_MAX_GAUSSIAN_SIZE + LANE),
};

typedef struct {
  CufOp op;
  CufSmoothJob job;
  bool takes_two_launches;
  int shared_bytes;
  CufTable table;
  CufBuffer entries;
} Smooth;

/* The table's words, before they are sent. */
typedef struct {
  int count;
  uint32_t words[CUF_MAX_GRIDS * MAX_PART_WORDS];
  struct {
    int weights, taps[CUF_SMOOTH_FILTERS];
  } starts[CUF_MAX_GRIDS];
} Draft;

static CufTaps
make_taps (const CufSmoothParams *params, CufAxis axis, int spacing, bool narrow)
{
  const int size = params->size[axis];
  CufTaps taps = { size / 2 / spacing };

  if (params->kind == CUF_SMOOTH_BOX) {
    for (int i = 0; i <= taps.radius; i++)
      taps.weights[i] = 1;
  } else if (spacing == 1) {
    taps = cuf_gaussian (params->sigma, size, narrow ? 8 : 16);
  } else {
    taps = cuf_gaussian ((params->sigma > 0 ? params->sigma : cuf_gaussian_sigma (size)) / spacing,
        2 * cuf_div_up (size / 2, spacing) + 1, narrow ? 8 : 16);
  }
  /* A lone weight may be anything, but 256 fits no byte, and the scale cannot divide by 1. */
  if (taps.radius == 0 && (narrow || params->kind == CUF_SMOOTH_BOX))
    taps.weights[0] = 2;
  return taps;
}

static uint32_t
weight_at (const CufTaps *taps, int distance, int spacing)
{
  return distance % spacing == 0 && cuf_abs (distance / spacing) <= taps->radius
      ? taps->weights[cuf_abs (distance / spacing)]
      : 0;
}

/* With b bits in the total, a multiplier of 2^(31 + b) / total, rounded up, is exact for sums below
 * 2^31. Greater ones only come with a total that is a power of two. */
static CufSmoothScale
make_scale (const CufTaps taps[2])
{
  uint64_t total = 1;

  for (CufAxis axis = CUF_X; axis <= CUF_Y; axis++) {
    uint64_t sum = taps[axis].weights[0];

    for (int i = 1; i <= taps[axis].radius; i++)
      sum += 2 * (uint64_t) taps[axis].weights[i];
    total *= sum;
  }

  const int first_shift = total > UINT32_MAX ? 16 : 0;
  const uint64_t rest = total >> first_shift;
  const int bits = 64 - __builtin_clzll (rest - 1);
  return (CufSmoothScale){ (uint32_t) (total / 2), first_shift,
    (uint32_t) ((((uint64_t) 1 << (31 + bits)) - 1) / rest + 1), bits - 1,
    total <= 256 || (1 << 24) % total == 0 ? cuf_div_up (1 << 24, (int) total) : 0 };
}

/* A step across takes one input, which is a word of four samples unless they are deep. */
static int
add_steps_across (Draft *draft, const CufSmoothPart *part, const CufTaps taps[CUF_SMOOTH_FILTERS],
    CufSmoothArithmetic arithmetic)
{
  static const int weight_bytes[] = {
    [CUF_SMOOTH_NARROW] = 1, [CUF_SMOOTH_FINE] = 2, [CUF_SMOOTH_DEEP] = 4
  };
  const int samples = arithmetic == CUF_SMOOTH_DEEP ? 1 : 4, bytes = weight_bytes[arithmetic];
  const int channels = part->by_pixels ? 1 : part->src.grid.channels;
  const int lead = cuf_round_up (part->src.reach_x * channels, samples);
  uint8_t *at = (uint8_t *) (draft->words + draft->count);

  for (int input = -lead; input < LANE + lead; input += samples) {
    for (int i = 0; i < LANE * samples; i++, at += bytes) {
      const int output = i / samples, distance = input + i % samples - output;
      const uint32_t weight = cuf_halo_is_chroma (&part->src, output)
          ? weight_at (&taps[CUF_SMOOTH_CHROMA], distance, channels)
          : weight_at (&taps[CUF_SMOOTH_ACROSS], distance,
                part->src.chroma_bits ? channels / 2 : channels);

      memcpy (at, &weight, bytes);
    }
  }
  draft->count = (int) ((uint32_t *) at - draft->words);
  return (LANE + 2 * lead) / samples;
}

/* A step down takes one entry. A narrow one has two rows, for each of two rows of the output. */
static int
add_steps_down (Draft *draft, const CufTaps *taps, bool narrow)
{
  const int first = draft->count;

  for (int row = -taps->radius; row <= taps->radius; row += narrow ? 2 : 1) {
    uint32_t word = weight_at (taps, row, 1);

    if (narrow)
      word |= weight_at (taps, row + 1, 1) << 8 | weight_at (taps, row - 1, 1) << 16 | word << 24;
    draft->words[draft->count++] = word;
  }
  return draft->count - first;
}

static void
pad_to_chunk (Draft *draft)
{
  while (draft->count % 4)
    draft->words[draft->count++] = 0;
}

static int
entry_bytes (const CufSmoothJob *job, int rows)
{
  return rows * CUF_SMOOTH_ENTRY_ROW_BYTES / (job->arithmetic == CUF_SMOOTH_NARROW ? 2 : 1);
}

bool
cuf_smooth_takes_woven (const CufOp *op, const CufSmoothParams *params, const CufPicture *picture)
{
  const CufImage outline = cuf_image_outline (picture);

  /* Luma and chroma share a divisor, which a box or a lone weight would make differ. */
  return op->stream.gpu && params->kind == CUF_SMOOTH_GAUSSIAN &&
      params->size[CUF_X] <= MOST_WOVEN_SIZE &&
      cuf_run_has_whole_pairs (&(CufRun){ &outline, 1, &outline }) &&
      (make_taps (params, CUF_X, 1, true).radius == 0) ==
      (make_taps (params, CUF_X, 2, true).radius == 0);
}

static CufGrid
source_grid (const CufImage *image, int grid)
{
  return cuf_format_is_woven (image->picture.format) ? cuf_woven_grid (image, 4)
                                                     : cuf_image_trimmed_grid (image, grid);
}

static void
plan_part (CufSmoothJob *job, int grid, const CufSmoothParams *params, const CufPicture *picture,
    Draft *draft)
{
  const CufImage outline = cuf_image_outline (picture);
  const CufBits bits = cuf_picture_bits (picture);
  const bool is_chroma = cuf_format_grid_is_chroma (picture->format, grid);
  const bool narrow = job->arithmetic == CUF_SMOOTH_NARROW;
  CufSmoothPart *part = &job->parts[grid];
  const bool is_woven = cuf_format_is_woven (picture->format);
  CufTaps taps[CUF_SMOOTH_FILTERS];

  for (int filter = 0; filter < CUF_SMOOTH_CHROMA + is_woven; filter++) {
    const CufAxis axis = filter == CUF_SMOOTH_DOWN ? CUF_Y : CUF_X;

    taps[filter] = make_taps (params, axis,
        cuf_picture_sites (picture, filter == CUF_SMOOTH_CHROMA ? 1 : grid, axis).spacing, narrow);
    part->radii[filter] = taps[filter].radius;
    draft->starts[grid].taps[filter] = draft->count;
    for (int i = 0; i <= taps[filter].radius; i++)
      draft->words[draft->count++] = taps[filter].weights[i];
  }
  pad_to_chunk (draft);

  const int *radii = part->radii;
  const int reach_x = is_woven
      ? cuf_max (cuf_div_up (radii[CUF_SMOOTH_ACROSS], 2), radii[CUF_SMOOTH_CHROMA])
      : radii[CUF_SMOOTH_ACROSS];
  part->src = (CufHalo){ source_grid (&outline, grid), bits, reach_x, radii[CUF_SMOOTH_DOWN],
    params->border, is_chroma || is_woven ? 1 << (bits.depth - 1) : 0,
    is_woven ? cuf_woven_chroma_bits (picture->format) : 0 };
  cuf_halo_set_tile (&part->src, CUF_SMOOTH_TILE_SAMPLES * part->src.grid.sample_bytes);
  part->src.pitch = cuf_max (part->src.pitch, entry_bytes (job, 1));
  part->by_pixels = narrow && part->src.grid.channels == 4 && !is_woven;
  part->scale = make_scale (taps);

  draft->starts[grid].weights = draft->count;
  part->steps_across = add_steps_across (draft, part, taps, job->arithmetic);
  part->steps_down = add_steps_down (draft, &taps[CUF_SMOOTH_DOWN], narrow);
  pad_to_chunk (draft);
  part->weight_bytes = 4 * (draft->count - draft->starts[grid].weights);
}

static int
shared_bytes (const Smooth *self)
{
  const CufSmoothJob *job = &self->job;
  int most = 0;

  for (const CufSmoothPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const int rows = self->takes_two_launches ? job->tile_height
                                              : cuf_smooth_summed_rows (part, job->tile_height);

    most = cuf_max (most, part->weight_bytes + rows * part->src.pitch);
  }
  return most;
}

static void
choose_tiles (Smooth *self)
{
  const CufGpuLimits *limits = cuf_op_limits (&self->op);

  self->takes_two_launches = false;
  self->job.tile_height = TALL_TILE;
  if (shared_bytes (self) > cuf_min (MOST_TALL_BYTES, cuf_shared_bytes_for (limits, TALL_BLOCKS)))
    self->job.tile_height = SHORT_TILE;
  /* With a halo of more than its own height, a tile would spend most of its work on that. */
  self->takes_two_launches = shared_bytes (self) >
          cuf_min (CUF_HALO_SHARED_BYTES, cuf_shared_bytes_for (limits, LEAST_BLOCKS)) ||
      2 * self->job.parts[0].src.reach_y > self->job.tile_height;
  self->shared_bytes = shared_bytes (self);
}

/* The first of two launches also has tiles for the rows of the halo. Returns the blocks. */
static int
add_tiles (CufSmoothJob *job, bool with_halo)
{
  int blocks = 0;

  for (CufSmoothPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const CufGrid *grid = &part->src.grid;

    part->tiling =
        cuf_tiling_add (&blocks, cuf_div_up (grid->width * grid->channels, CUF_SMOOTH_TILE_SAMPLES),
            cuf_div_up (with_halo ? cuf_round_up (grid->height, LANE) + 2 * part->src.reach_y
                                  : grid->height,
                job->tile_height));
  }
  return blocks;
}

static bool
reserve_entries (Smooth *self, CufError *error)
{
  CufSmoothJob *job = &self->job;
  const size_t tile_bytes = entry_bytes (job, job->tile_height);

  if (!cuf_buffer_reserve (
          &self->entries, &self->op.stream, add_tiles (job, true) * tile_bytes, error))
    return false;
  for (CufSmoothPart *part = job->parts; part < job->parts + job->n_parts; part++)
    part->entries = self->entries.data + part->tiling.first_block * tile_bytes;
  return true;
}

bool
cuf_smooth_plan (
    CufOp *op, const CufSmoothParams *params, const CufPicture *picture, CufError *error)
{
  Smooth *self = (Smooth *) op;
  CufSmoothJob *job = &self->job;
  Draft draft;

  *job = (CufSmoothJob){ .n_parts =
                             cuf_format_is_woven (picture->format) ? 1 : picture->format->n_grids,
    .arithmetic = picture->format->depth > 8       ? CUF_SMOOTH_DEEP
        : params->kind == CUF_SMOOTH_FINE_GAUSSIAN ? CUF_SMOOTH_FINE
                                                   : CUF_SMOOTH_NARROW };
  draft.count = 0;
  memset (draft.starts, 0, sizeof draft.starts);
  for (int grid = 0; grid < job->n_parts; grid++)
    plan_part (job, grid, params, picture, &draft);
  if (!cuf_table_write (
          &self->table, &op->stream, draft.words, draft.count * sizeof *draft.words, error))
    return false;

  const uint32_t *words = (const uint32_t *) self->table.buffer.data;
  for (int grid = 0; grid < job->n_parts; grid++) {
    job->parts[grid].weights = words + draft.starts[grid].weights;
    for (int filter = 0; filter < CUF_SMOOTH_FILTERS; filter++)
      job->parts[grid].taps[filter] = words + draft.starts[grid].taps[filter];
  }
  choose_tiles (self);
  return !op->stream.gpu || !self->takes_two_launches || reserve_entries (self, error);
}

static bool
launch (Smooth *self, int kernel, CufError *error)
{
  const int blocks = add_tiles (&self->job, kernel == KERNEL_smooth_across);

  return cuf_op_launch (&self->op, kernel, &self->job, blocks, self->shared_bytes, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Smooth *self = (Smooth *) op;
  CufSmoothJob *job = &self->job;

  for (int grid = 0; grid < job->n_parts; grid++) {
    job->parts[grid].src.grid = source_grid (images->in, grid);
    job->parts[grid].dst = job->parts[grid].src.chroma_bits ? cuf_woven_grid (images->out, 4)
                                                            : cuf_image_grid (images->out, grid);
  }
  if (self->takes_two_launches)
    return launch (self, KERNEL_smooth_across, error) && launch (self, KERNEL_smooth_down, error);
  return launch (self, KERNEL_smooth_narrow + (int) job->arithmetic, error);
}

static void
clear (CufOp *op)
{
  cuf_table_clear (&((Smooth *) op)->table, &op->stream);
  cuf_buffer_clear (&((Smooth *) op)->entries, &op->stream);
}

CUF_DEFINE_OP (smooth, Smooth, .run = run, .clear = clear);
