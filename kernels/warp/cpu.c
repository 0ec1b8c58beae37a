/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp on the CPU, a row of a cell at a time. Each step is a loop over the row's pixels, so all
 * but the fetching become vector code: find the positions, fetch the words that hold their taps,
 * and filter each channel. Pixels that need the border rule are then done again, one by one. */
#include "kernels/vector.h"
#include "kernels/warp/kernels.h"

enum {
  WIDTH = CUF_CELL_WIDTH,
  CELL_PIXELS = WIDTH * CUF_CELL_HEIGHT,
  MAX_TAPS = 4,
};

/* A row's CufPositions, member by member. */
typedef struct {
  int32_t x[WIDTH], y[WIDTH], fraction_x[WIDTH], fraction_y[WIDTH];
} Positions;

/* For each row of a pixel's taps, the words from its first sample on. No pixel is wider than one.
 */
typedef uint32_t TapWords[MAX_TAPS][MAX_TAPS][WIDTH];

typedef struct {
  int32_t x[MAX_TAPS][WIDTH], y[MAX_TAPS][WIDTH];
} Weights;

static CufRect
cell_rect (const CufWarpPart *part, int index)
{
  int left = index % part->tiling.columns * CUF_CELL_WIDTH,
      top = index / part->tiling.columns * CUF_CELL_HEIGHT;

  return (CufRect){ left, top, cuf_min (CUF_CELL_WIDTH, part->dst.width - left),
    cuf_min (CUF_CELL_HEIGHT, part->dst.height - top) };
}

static int
count_cells (const CufWarpPart *part)
{
  return part->tiling.end_block - part->tiling.first_block;
}

CUF_INLINE void
set_position (Positions *row, int x, CufPosition position)
{
  row->x[x] = position.x;
  row->y[x] = position.y;
  row->fraction_x[x] = position.fraction_x;
  row->fraction_y[x] = position.fraction_y;
}

typedef union {
  CufAffineCell affine;
  CufProjectiveCell projective;
  const CufFixedPoint *baked;
} Cell;

static Cell
start_cell (CufWarpRoute route, const CufWarpPart *part, int index, CufRect rect)
{
  if (route == CUF_WARP_AFFINE)
    return (Cell){ .affine = cuf_affine_cell (part, rect.x, rect.y) };
  if (route == CUF_WARP_PROJECTIVE)
    return (Cell){ .projective = cuf_projective_cell (part, rect.x, rect.y) };
  return (Cell){ .baked = cuf_baked_cell (&part->baked, index) };
}

/* One axis of cuf_affine_position(), in 32 bits. */
CUF_INLINE void
find_short_steps (const CufAffineCell *cell, int axis, int y, int32_t *wholes, int32_t *fractions)
{
  const int64_t start = cell->origin[axis] + cell->down[axis] * y;
  const int32_t whole = (int32_t) (start >> CUF_STEP_BITS), across = (int32_t) cell->across[axis];
  int32_t rest = (int32_t) start & ((1 << CUF_STEP_BITS) - 1);

  for (int x = 0; x < WIDTH; x++, rest += across) {
    wholes[x] = whole + (rest >> CUF_STEP_BITS);
    fractions[x] = rest >> (CUF_STEP_BITS - CUF_FRACTION_BITS) & (CUF_ONE_PIXEL - 1);
  }
}

/* Also those beyond the frame's right edge, which are not stored. */
static void
find_row (CufWarpRoute route, const CufWarpPart *part, Cell cell, int y, Positions *restrict row)
{
  if (route == CUF_WARP_AFFINE && part->steps.fit) {
    find_short_steps (&cell.affine, 0, y, row->x, row->fraction_x);
    find_short_steps (&cell.affine, 1, y, row->y, row->fraction_y);
  } else if (route == CUF_WARP_AFFINE) {
    for (int x = 0; x < WIDTH; x++)
      set_position (row, x, cuf_affine_position (&cell.affine, x, y));
  } else if (route == CUF_WARP_BAKED) {
    for (int x = 0; x < WIDTH; x++)
      set_position (row, x, cuf_position_of (cell.baked[y * WIDTH + x]));
  } else if (cell.projective.gentle) {
    for (int x = 0; x < WIDTH; x++)
      set_position (
          row, x, cuf_position_of (cuf_gentle_position (&cell.projective, (float) x, (float) y)));
  } else {
    for (int x = 0; x < WIDTH; x++)
      set_position (row, x, cuf_projective_position (part, &cell.projective, x, y));
  }
}

/* A power of two, which one instruction moves. */
static int
count_tap_words (const CufGrid *grid, int taps)
{
  CufGrid row = *grid;

  row.width = taps;
  return cuf_grid_row_bytes (&row) <= 4 ? 1 : cuf_grid_row_bytes (&row) <= 8 ? 2 : 4;
}

/* Where each pixel's words start in the grid, or -1 if any lies outside. Returns how many are -1.
 */
CUF_INLINE int
find_offsets (
    const CufGrid *grid, CufSampleMethod method, const Positions *row, int32_t *restrict offsets)
{
  const int taps = cuf_sample_taps (method), pitch = grid->pitch, step = grid->step;
  const int spare_bytes = cuf_grid_row_bytes (grid) - 4 * count_tap_words (grid, taps);
  const bool fits = spare_bytes >= 0 && grid->height >= taps && pitch > 0 &&
      (int64_t) pitch * grid->height <= INT32_MAX;
  const uint32_t columns = fits ? spare_bytes / step + 1 : 0, rows = grid->height - taps + 1;
  int outside = 0;

  for (int x = 0; x < WIDTH; x++) {
    /* In unsigned arithmetic, since CUF_NOWHERE has no neighbour to its left. */
    const uint32_t left = (uint32_t) row->x[x] + cuf_first_tap (method, 0, row->fraction_x[x]),
                   top = (uint32_t) row->y[x] + cuf_first_tap (method, 0, row->fraction_y[x]);
    const int is_outside = (left >= columns) | (top >= rows);

    offsets[x] = (int32_t) (top * pitch + left * step) | -is_outside;
    outside += is_outside;
  }
  return outside;
}

/* A pixel that is outside gets the corner's. */
CUF_INLINE void
fetch_words (const CufGrid *grid, int taps, int count, const int32_t *offsets, TapWords words)
{
  const ptrdiff_t pitch = grid->pitch;
  uint32_t fetched[MAX_TAPS][WIDTH * MAX_TAPS], starts[WIDTH];

  for (int x = 0; x < WIDTH; x++)
    starts[x] = cuf_max (offsets[x], 0);
  CUF_UNROLL
  for (ptrdiff_t x = 0; x < WIDTH; x++) {
    CUF_UNROLL
    for (int y = 0; y < taps; y++)
      memcpy (count > 1 ? &fetched[y][x * count] : &words[y][0][x],
          grid->data + y * pitch + starts[x], count * sizeof (uint32_t));
  }
  for (int y = 0; y < taps && count > 1; y++) {
    for (int x = 0; x < WIDTH; x++) {
      CUF_UNROLL
      for (int word = 0; word < count; word++)
        words[y][word][x] = fetched[y][x * count + word];
    }
  }
}

CUF_INLINE void
fetch_taps (const CufGrid *grid, int taps, const int32_t *offsets, TapWords words)
{
  const int count = count_tap_words (grid, taps);

  if (taps == 1 || count == 1)
    fetch_words (grid, taps, 1, offsets, words);
  else if (taps == 2 || count == 2)
    fetch_words (grid, taps, 2, offsets, words);
  else
    fetch_words (grid, taps, 4, offsets, words);
}

CUF_INLINE void
find_weights (CufSampleMethod method, int bytes, const Positions *row, Weights *restrict weights)
{
  for (int x = 0; x < WIDTH; x++) {
    const CufTapWeights own =
        cuf_tap_weights (method, bytes, row->fraction_x[x], row->fraction_y[x]);

    CUF_UNROLL
    for (int i = 0; i < cuf_sample_taps (method); i++) {
      weights->x[i][x] = own.x[i];
      weights->y[i][x] = own.y[i];
    }
  }
}

/* cuf_interpolate() for 8-bit codes, whose sums fit 32 bits. */
CUF_INLINE int
interpolate_bytes (CufSampleMethod method, const CufTapWeights *weights, const int32_t *codes)
{
  uint32_t rows[MAX_TAPS], sum = 1 << (weights->bits - 1);

  if (method == CUF_SAMPLE_BILINEAR) {
    for (ptrdiff_t y = 0; y < 2; y++)
      rows[y] = codes[2 * y] * CUF_ONE_PIXEL + (codes[2 * y + 1] - codes[2 * y]) * weights->x[1];
    return (int) ((sum + rows[0] * CUF_ONE_PIXEL + (rows[1] - rows[0]) * weights->y[1]) >>
        weights->bits);
  }
  CUF_UNROLL
  for (ptrdiff_t y = 0; y < MAX_TAPS; y++) {
    const int32_t *taps = codes + MAX_TAPS * y;

    rows[y] = taps[0] * weights->x[0] + taps[1] * weights->x[1] + taps[2] * weights->x[2] +
        taps[3] * weights->x[3];
    sum += rows[y] * weights->y[y];
  }
  return cuf_clamp ((int32_t) sum >> weights->bits, 0, UINT8_MAX);
}

/* Adds the samples of the channel at byte `first` of a pixel to those before them in `pixels`. */
CUF_INLINE void
filter_channel (const CufSource *source, CufSampleMethod method, int bytes, int first,
    TapWords words, const Weights *weights, uint32_t *restrict pixels)
{
  const CufBits bits = bytes == 1 ? (CufBits){ 8 } : source->bits;
  const int taps = cuf_sample_taps (method), step = source->grid.step;

  for (int x = 0; x < WIDTH; x++) {
    CufTapWeights own = cuf_tap_weights (method, bytes, 0, 0);
    int32_t codes[MAX_TAPS * MAX_TAPS];

    CUF_UNROLL
    for (int i = 0; i < taps; i++) {
      own.x[i] = weights->x[i][x];
      own.y[i] = weights->y[i][x];
    }
    CUF_UNROLL
    for (int i = 0; i < taps * taps; i++) {
      const unsigned at = first + i % taps * step;

      codes[i] =
          (int) (words[i / taps][at / 4][x] >> (8 * (at % 4) + bits.shift)) & cuf_bits_max (bits);
    }

    const uint32_t sample = bytes == 1 && taps > 1
        ? interpolate_bytes (method, &own, codes)
        : cuf_bits_encode (bits, cuf_interpolate (method, &own, codes));
    pixels[x] |= sample << 8 * first;
  }
}

CUF_INLINE void
store_pixels (
    const CufGrid *grid, int bytes, const uint32_t *pixels, ptrdiff_t count, uint8_t *restrict out)
{
  const int dense_step = cuf_grid_is_dense (grid) ? grid->step : 0;

  if (dense_step == 1) {
    for (ptrdiff_t x = 0; x < count; x++)
      out[x] = (uint8_t) pixels[x];
  } else if (dense_step == 2) {
    for (ptrdiff_t x = 0; x < count; x++)
      cuf_store_sample (out + 2 * x, 2, (int) pixels[x]);
  } else if (dense_step == 3) {
    /* The next pixel overwrites each word's last byte. */
    CUF_UNROLL
    for (ptrdiff_t x = 0; x < count - 1; x++)
      cuf_store_word (out + 3 * x, pixels[x]);
    memcpy (out + 3 * (count - 1), &pixels[count - 1], 3);
  } else if (dense_step == 4) {
    for (ptrdiff_t x = 0; x < count; x++)
      cuf_store_word (out + 4 * x, pixels[x]);
  } else {
    for (int c = 0, at = 0; c < grid->channels; c++, at += grid->channel_step) {
      for (ptrdiff_t x = 0; x < count; x++)
        cuf_store_sample (out + x * grid->step + at, bytes, (int) (pixels[x] >> 8 * at));
    }
  }
}

/* Whether a pixel's taps all have the border colour. */
static bool
is_border (const CufSource *source, CufPosition at)
{
  return at.x == CUF_NOWHERE ||
      (source->border_mode == CUF_BORDER_CONSTANT &&
          (at.x < -2 || at.y < -2 || at.x > source->grid.width || at.y > source->grid.height));
}

/* The source is a copy, which the compiler knows that no store changes. */
CUF_INLINE void
sample_row_as (CufSource source, CufSampleMethod method, int bytes, const Positions *row, int count,
    uint8_t *out)
{
  const CufGrid *grid = &source.grid;
  int32_t offsets[WIDTH];
  const int outside = find_offsets (grid, method, row, offsets);

  if (outside < WIDTH) {
    uint32_t pixels[WIDTH] = { 0 };
    Weights weights;
    TapWords words;

    fetch_taps (grid, cuf_sample_taps (method), offsets, words);
    find_weights (method, bytes, row, &weights);
    for (int c = 0, at = 0; c < grid->channels; c++, at += grid->channel_step)
      filter_channel (&source, method, bytes, at, words, &weights, pixels);
    store_pixels (grid, bytes, pixels, count, out);
  }
  for (int x = 0; outside > 0 && x < count; x++, out += grid->step) {
    const CufPosition at = { row->x[x], row->y[x], row->fraction_x[x], row->fraction_y[x] };

    if (offsets[x] < 0 && is_border (&source, at))
      cuf_store_border (&source, bytes, out);
    else if (offsets[x] < 0)
      cuf_sample_pixel (&source, method, bytes, at, out);
  }
}

CUF_INLINE void
sample_row (
    const CufSource *source, CufSampleMethod method, const Positions *row, int count, uint8_t *out)
{
  if (source->grid.sample_bytes == 1)
    sample_row_as (*source, method, 1, row, count, out);
  else
    sample_row_as (*source, method, 2, row, count, out);
}

static void
warp_cell (const CufWarpJob *job, const CufWarpPart *part, int index)
{
  const CufRect rect = cell_rect (part, index);
  const Cell cell = start_cell (job->route, part, index, rect);
  Positions row;

  for (int y = 0; y < rect.height; y++) {
    uint8_t *out = cuf_grid_at (&part->dst, rect.x, rect.y + y, 0);

    find_row (job->route, part, cell, y, &row);
    if (job->method == CUF_SAMPLE_NEAREST)
      sample_row (&part->source, CUF_SAMPLE_NEAREST, &row, rect.width, out);
    else if (job->method == CUF_SAMPLE_BILINEAR)
      sample_row (&part->source, CUF_SAMPLE_BILINEAR, &row, rect.width, out);
    else
      sample_row (&part->source, CUF_SAMPLE_CATROM, &row, rect.width, out);
  }
}

static void
warp (const void *data, void *scratch, CufSlice slice)
{
  const CufWarpJob *job = data;

  for (const CufWarpPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    CUF_FOR_EACH_IN_SLICE (index, slice, count_cells (part))
      warp_cell (job, part, index);
  }
}

static void
bake_map (const void *data, void *scratch, CufSlice slice)
{
  const CufBakeJob *job = data;

  CUF_FOR_EACH_IN_SLICE (index, slice, count_cells (&job->part)) {
    const CufRect rect = cell_rect (&job->part, index);
    CufFixedPoint *positions = cuf_baked_cell (&job->part.baked, index);

    for (int i = 0; i < CELL_PIXELS; i++)
      positions[i] =
          cuf_bake_position (job, rect.x + i % CUF_CELL_WIDTH, rect.y + i / CUF_CELL_WIDTH);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_warp_cpu, warp, .is_sliced = true);
CUF_DEFINE_VECTOR_KERNEL (cuf_bake_map_cpu, bake_map, .is_sliced = true);
