/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hides patches of a frame that has already been copied. Each task belongs to a warp, or to a
 * subgroup of its lanes, which works alone and finds its own patch.
 *
 *   sum     A subgroup adds up one slice of a cell. Most cells are one slice, and get their mean
 * here. gather  Only if there are larger cells: a subgroup adds up the slices of one. paint   A
 * warp takes a tile of a patch. Each lane finds which rows of its column are hidden, then walks
 * down it and writes their colours.
 *
 * Patches never overlap, so no sample is summed or written twice, and nothing needs atomics. */
#include "common/rect.h"
#include "kernels/device/ptx.cuh"
#include "kernels/layout.h"
#include "kernels/redact/kernels.h"

static_assert (uint64_t (CUF_REDACT_SLICE_SAMPLES + CUF_MAX_SIZE) * UINT16_MAX <= UINT32_MAX,
    "a slice may exceed its share by a row, and its sum has 32 bits");

/* That of this thread, where each task has so many lanes. */
CUF_INLINE int
own_task (int lanes)
{
  return blockIdx.x * (CUF_REDACT_THREADS / lanes) + threadIdx.x / lanes;
}

/* This lane's place in its subgroup. */
template <int SUBGROUP = CUF_REDACT_SUBGROUP>
CUF_INLINE int
member ()
{
  return threadIdx.x % SUBGROUP;
}

/* The warp's other subgroups may be anywhere, or have ended. */
template <int SUBGROUP = CUF_REDACT_SUBGROUP>
CUF_INLINE unsigned
subgroup_lanes ()
{
  return ALL_LANES >> (CUF_LANES - SUBGROUP) << (lane () - member<SUBGROUP> ());
}

/* The last patch whose first task, of the kind that FIRST counts, is not beyond `task`. In each
 * step the subgroup's members look at evenly spaced patches, one each. */
template <int32_t CufRedactPatch::*FIRST, int SUBGROUP = CUF_REDACT_SUBGROUP>
CUF_INLINE CufRedactPatch
find_patch (const CufRedactJob &job, int task)
{
  int found = 0;

  for (unsigned spacing = job.n_patches; spacing > 1;) {
    spacing = (spacing + SUBGROUP - 1) / SUBGROUP;

    const int own = found + member<SUBGROUP> () * spacing;
    const bool has_begun = own < job.n_patches && job.patches[own].*FIRST <= task;
    found += (__popc (__ballot_sync (subgroup_lanes<SUBGROUP> (), has_begun)) - 1) * spacing;
  }
  return job.patches[found];
}

/* Member 0 gets the result. */
template <typename T>
CUF_INLINE T
sum_of_subgroup (T value)
{
  CUF_UNROLL
  for (int distance = CUF_REDACT_SUBGROUP / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync (subgroup_lanes (), value, distance, CUF_REDACT_SUBGROUP);
  return value;
}

/* Samples at even distances. */
struct Line {
  int count, stride;
};

/* In batches, whose loads are all under way together. */
template <typename L>
CUF_INLINE void
add_line (const uint8_t *at, Line line, CufBits bits, uint32_t (&sums)[L::channels])
{
  constexpr int BATCH = 8;

#pragma unroll 1
  for (int left = line.count; left > 0; left -= BATCH) {
    CUF_UNROLL
    for (int i = 0; i < BATCH; i++, at += line.stride) {
      CUF_UNROLL
      for (int c = 0; c < L::channels; c++) {
        const int sample =
            i < left ? cuf_load_sample (at + c * L::channel_step, L::sample_bytes) : 0;

        sums[c] += L::sample_bytes == 1 ? sample : cuf_bits_decode (bits, sample);
      }
    }
  }
}

/* The members take the columns in turn, and each walks its samples the longer way. */
template <typename L>
CUF_INLINE void
add_samples (const CufGrid &src, CufBits bits, CufRect rect, uint32_t (&sums)[L::channels])
{
  const Line across = { cuf_div_up (rect.width - member (), CUF_REDACT_SUBGROUP),
    CUF_REDACT_SUBGROUP * L::step },
             down = { rect.height, src.pitch };
  const bool is_wide = rect.width > rect.height * CUF_REDACT_SUBGROUP;
  const Line inner = is_wide ? across : down, outer = is_wide ? down : across;
  const uint8_t *at = cuf_grid_at (&src, rect.x + member (), rect.y, 0);

#pragma unroll 1
  for (int i = 0; i < outer.count; i++, at += outer.stride)
    add_line<L> (at, inner, bits, sums);
}

CUF_INLINE CufRect
slice_of_cell (const CufRect &cell, int index, int count)
{
  const int top = cuf_redact_edge (index, cell.height, count);

  return { cell.x, cell.y + top, cell.width,
    cuf_redact_edge (index + 1, cell.height, count) - top };
}

template <typename L>
CUF_INLINE void
sum_slice (const CufRedactJob &job, const CufRedactPatch &patch, int slice)
{
  const bool is_whole = patch.slices == 1;
  const CufRect cell = cuf_redact_cell (&patch, is_whole ? slice : slice / patch.slices);
  uint32_t sums[L::channels] = {};

  add_samples<L> (job.parts[patch.part].src, job.bits,
      is_whole ? cell : slice_of_cell (cell, slice % patch.slices, patch.slices), sums);
  CUF_UNROLL
  for (int c = 0; c < L::channels; c++) {
    const uint32_t sum = sum_of_subgroup (sums[c]);

    if (member () == 0 && is_whole)
      job.means[patch.first_mean + slice * L::channels + c] = cuf_redact_mean (sum, cell);
    else if (member () == 0)
      job.sums[patch.first_sum + slice * L::channels + c] = sum;
  }
}

CUF_INLINE void
sum_slices (const CufRedactJob &job)
{
  const int task = own_task (CUF_REDACT_SUBGROUP);
  if (task >= job.n_slices)
    return;

  const CufRedactPatch patch = find_patch<&CufRedactPatch::first_slice> (job, task);
  with_layout (job.parts[patch.part].src,
      [&] (auto layout) { sum_slice<decltype (layout)> (job, patch, task - patch.first_slice); });
}

/* Launched like sum_slices. The subgroup of a cell's first slice does the work. */
CUF_INLINE void
gather_slices (const CufRedactJob &job)
{
  const int task = own_task (CUF_REDACT_SUBGROUP);
  if (task >= job.n_slices)
    return;

  const CufRedactPatch patch = find_patch<&CufRedactPatch::first_slice> (job, task);
  const int slice = task - patch.first_slice, cell = slice / patch.slices;
  const int channels = job.parts[patch.part].src.channels;
  if (patch.slices == 1 || slice % patch.slices != 0)
    return;

  for (int c = 0; c < channels; c++) {
    unsigned long long sum = 0;

    for (int i = member (); i < patch.slices; i += CUF_REDACT_SUBGROUP)
      sum += job.sums[patch.first_sum + (slice + i) * channels + c];
    sum = sum_of_subgroup (sum);
    if (member () == 0)
      job.means[patch.first_mean + cell * channels + c] =
          cuf_redact_mean (sum, cuf_redact_cell (&patch, cell));
  }
}

/* A bit for each row of a tile that lies above `y`. */
CUF_INLINE uint32_t
rows_above (const CufRect &tile, int y)
{
  return uint32_t ((1ull << cuf_clamp (y - tile.y, 0, CUF_REDACT_TILE)) - 1);
}

/* A bit for each row of this lane's column that a rectangle hides. The lanes first look at a
 * rectangle each, since most miss the tile. */
CUF_INLINE uint32_t
rows_in_rects (const CufRedactJob &job, const CufRedactPatch &patch, const CufRect &tile)
{
  const CufRect *rects = job.rects + patch.first_rect;
  const int x = tile.x + lane ();
  uint32_t rows = 0;

  for (int first = 0; first < patch.n_rects; first += CUF_LANES) {
    const int own = first + lane ();
    const bool touches = own < patch.n_rects && cuf_rects_overlap (rects[own], tile);

    for_each_lane_with (touches, [&] (int index) {
      const CufRect rect = rects[first + index];

      if (x >= rect.x && x < rect.x + rect.width)
        rows |= rows_above (tile, rect.y + rect.height) & ~rows_above (tile, rect.y);
    });
  }
  return rows;
}

CUF_INLINE uint32_t
rows_in_stencil (const CufStencil &stencil, const CufRect &tile)
{
  uint32_t rows = 0;

  for (int row = 0; row < tile.height && lane () < tile.width; row++)
    rows |= uint32_t (cuf_stencil_has (&stencil, tile.x + lane (), tile.y + row)) << row;
  return rows;
}

/* Writes the hidden samples of this lane's column. Their rows come in runs, mostly just one. */
template <typename L, typename Color>
CUF_INLINE void
paint_rows (const CufGrid &dst, const CufRect &tile, uint32_t hidden_rows, Color color_of)
{
  const ptrdiff_t pitch = dst.pitch;

  while (hidden_rows) {
    /* Adding its lowest bit clears a run. */
    const uint32_t after_run = hidden_rows + (hidden_rows & -hidden_rows);
    const int first = __ffs (hidden_rows) - 1, end = first + __popc (hidden_rows & ~after_run);
    uint8_t *at = cuf_grid_at (&dst, tile.x + lane (), tile.y + first, 0);

#pragma unroll 4
    for (int row = first; row < end; row++, at += pitch) {
      CUF_UNROLL
      for (int c = 0; c < L::channels; c++)
        cuf_store_sample (at + c * L::channel_step, L::sample_bytes, color_of (row, c));
    }
    hidden_rows &= after_run;
  }
}

template <typename L>
CUF_INLINE void
fill_column (const CufRedactPart &part, const CufRect &tile, uint32_t hidden_rows)
{
  int color[L::channels];

  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    color[c] = part.color[c];
  paint_rows<L> (part.dst, tile, hidden_rows, [&] (int, int c) { return color[c]; });
}

/* A position takes a division, so each lane finds that of its column and that of one row. Lanes
 * beyond the tile repeat its last column and row, and have no hidden rows. The rows that lie
 * between the same two rows of cells are painted together. */
template <typename L>
CUF_INLINE void
blend_column (
    const CufRedactJob &job, const CufRedactPatch &patch, const CufRect &tile, uint32_t hidden_rows)
{
  const CufGrid &dst = job.parts[patch.part].dst;
  const CufRect &box = patch.box;
  const int x = tile.x + min (lane (), tile.width - 1), y = tile.y + min (lane (), tile.height - 1);
  const int across = cuf_redact_position (job.method, x - box.x, box.width, patch.columns),
            down = cuf_redact_position (job.method, y - box.y, box.height, patch.rows);
  const int own_cell_row = down >> CUF_REDACT_FRACTION_BITS;
  __shared__ uint16_t all_fractions[CUF_REDACT_THREADS];
  const uint16_t *fractions = &all_fractions[threadIdx.x - lane ()];

  all_fractions[threadIdx.x] = down % CUF_REDACT_WHOLE_CELL;
  __syncwarp ();
  for (uint32_t rows_left = ALL_LANES; rows_left;) {
    const int cell_row = __shfl_sync (ALL_LANES, own_cell_row, __ffs (rows_left) - 1);
    const uint32_t rows = __ballot_sync (ALL_LANES, own_cell_row == cell_row);
    uint32_t upper[L::channels], lower[L::channels];

    rows_left &= ~rows;
    CUF_UNROLL
    for (int c = 0; c < L::channels; c++) {
      upper[c] = cuf_redact_blend_across (&job, &patch, cell_row, across, c);
      lower[c] = cuf_redact_blend_across (&job, &patch, cell_row + 1, across, c);
    }

    const auto color_at = [&] (int position, int c) {
      return cuf_redact_blend_down (upper[c], lower[c], position)
          << (L::sample_bytes == 1 ? 0 : job.bits.shift);
    };
    if (job.method == CUF_REDACT_BLUR)
      paint_rows<L> (dst, tile, hidden_rows & rows,
          [&] (int row, int c) { return color_at (fractions[row], c); });
    else
      paint_rows<L> (dst, tile, hidden_rows & rows, [&] (int, int c) { return color_at (0, c); });
  }
}

CUF_INLINE CufRect
tile_of_patch (const CufRedactPatch &patch, int index)
{
  const CufRect &box = patch.box;
  const int columns = cuf_div_up (box.width, CUF_REDACT_TILE);
  const int left = index % columns * CUF_REDACT_TILE, top = index / columns * CUF_REDACT_TILE;

  return { box.x + left, box.y + top, cuf_min (box.width - left, CUF_REDACT_TILE),
    cuf_min (box.height - top, CUF_REDACT_TILE) };
}

CUF_INLINE void
paint (const CufRedactJob &job)
{
  const int task = own_task (CUF_LANES);
  if (task >= job.n_tiles)
    return;

  const CufRedactPatch patch = find_patch<&CufRedactPatch::first_tile, CUF_LANES> (job, task);
  const CufRedactPart &part = job.parts[patch.part];
  const CufRect tile = tile_of_patch (patch, task - patch.first_tile);
  uint32_t hidden_rows = rows_in_rects (job, patch, tile);

  if (patch.has_stencil)
    hidden_rows |= rows_in_stencil (part.stencil, tile);
  if (__ballot_sync (ALL_LANES, hidden_rows != 0) == 0)
    return;
  with_layout (part.dst, [&] (auto layout) {
    if (job.method == CUF_REDACT_FILL)
      fill_column<decltype (layout)> (part, tile, hidden_rows);
    else
      blend_column<decltype (layout)> (job, patch, tile, hidden_rows);
  });
}

CUF_DEFINE_KERNELS (CUF_REDACT_KERNELS)
