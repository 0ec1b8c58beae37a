/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Settles a tile's weak runs by the roots of their groups, and writes its part of the output. */
#pragma once

#include "kernels/canny/tile.cuh"

struct PaintMemory {
  bool strong_groups[CUF_CANNY_TILE_GROUPS + 1];
  uint32_t strong_runs[CUF_CANNY_TILE_RUNS / 32 + 1]; /* a bit for each */
  uint64_t edges[TILE_HEIGHT];
};

/* Climbs from several groups at once, so that the loads overlap. */
CUF_INLINE void
find_strong_groups (const CufCannyJob &job, int tile, int n_groups, bool *strong_groups)
{
  constexpr int BATCH = 2;

  for (int first = 0; first <= n_groups; first += 32 * BATCH) {
    const auto group = [&] (int i) { return first + 32 * i + lane (); };
    uint32_t nodes[BATCH];

    CUF_UNROLL
    for (int i = 0; i < BATCH; i++)
      nodes[i] = group (i) <= n_groups ? node_of_group (tile, group (i)) : STRONG_NODE;
    for (bool climbing = true; climbing;) {
      climbing = false;
      CUF_UNROLL
      for (int i = 0; i < BATCH; i++) {
        const uint32_t parent =
            nodes[i] == STRONG_NODE ? STRONG_NODE : __ldg (parent_slot (job, nodes[i]));
        climbing |= parent != nodes[i] && parent != STRONG_NODE;
        nodes[i] = parent;
      }
    }
    CUF_UNROLL
    for (int i = 0; i < BATCH; i++) {
      if (group (i) <= n_groups)
        strong_groups[group (i)] = nodes[i] == STRONG_NODE;
    }
  }
  __syncwarp ();
}

/* A lane takes eight runs at a time. It asks for their groups before it climbs. */
CUF_INLINE void
find_strong_runs (const CufCannyJob &job, int tile, int runs, int n_groups, PaintMemory &memory)
{
  const auto load_groups = [&] (int first) {
    const uint16_t *groups = job.groups + (tile * CUF_CANNY_TILE_RUNS + first);
    return first < runs ? load_aligned<4> ((const uint8_t *) groups) : Chunk{};
  };
  Chunk groups = load_groups (8 * lane ());

  find_strong_groups (job, tile, n_groups, memory.strong_groups);
  for (int first = 8 * lane (); first < runs; first += 8 * 32) {
    uint32_t strong = 0;

    CUF_UNROLL
    for (int i = 0; i < 8; i++)
      strong += memory.strong_groups[uint16_t (groups[i / 2] >> i % 2 * 16)] << i;
    ((uint8_t *) memory.strong_runs)[first / 8] = strong;
    groups = load_groups (first + 8 * 32);
  }
  __syncwarp ();
}

CUF_INLINE uint64_t
find_edges (const CufCannyJob &job, int tile, PaintMemory &memory)
{
  const ulonglong2 row = __ldg ((const ulonglong2 *) job.rows + tile * TILE_HEIGHT + lane ());
  const int before = __ldg (job.runs_before + tile * TILE_HEIGHT + lane ());
  const int n_groups = __ldg (job.n_groups + tile);
  uint64_t starts = run_starts (row.y), seeds = 0;
  const int own_runs = __popcll (starts);

  find_strong_runs (job, tile, __shfl_sync (ALL_LANES, before + own_runs, 31), n_groups, memory);
  if (own_runs == 0)
    return row.x;

  uint32_t strong = __funnelshift_r (
      memory.strong_runs[before / 32], memory.strong_runs[before / 32 + 1], before);
  strong &= 0xffffffff >> (32 - own_runs);
  for (; strong; strong >>= 1, starts &= starts - 1)
    seeds |= strong & 1 ? starts & -starts : 0;
  return row.x | fill_right (row.y, seeds);
}

/* The edges of the rows that row y of a grid belongs to. */
CUF_INLINE uint64_t
edges_of_row (const uint64_t *edges, int y, int sub_y)
{
  return edges[y << sub_y] | edges[(y << sub_y) + sub_y];
}

/* All ones in each byte of a word that belongs to an edge. */
CUF_INLINE uint32_t
edge_mask (uint32_t edges, uint32_t selector)
{
  return __vcmpne4 (__byte_perm (edges, 0, 0) & selector, 0);
}

template <int PERIOD>
CUF_INLINE Chunk
paint_chunk (const CufCannyPaint &paint, const CufCannyPattern &pattern, uint64_t edges, int chunk,
    const Chunk &picture)
{
  const uint32_t bits = edges >> (4 * chunk / PERIOD * pattern.period_pixels);
  Chunk out;

  CUF_UNROLL
  for (int i = 0; i < 4; i++) {
    const int word = 4 * chunk % PERIOD + i, phase = word % PERIOD;
    out[i] = blend (
        edge_mask (bits >> (word / PERIOD * pattern.period_pixels), pattern.selectors[phase]),
        paint.picture_on ? picture[i] : pattern.on[phase],
        paint.picture_off ? picture[i] : pattern.off[phase]);
  }
  return out;
}

template <int PERIOD>
CUF_INLINE void
paint_plane (const CufCannyPaint &paint, int plane, int2 corner, const uint64_t *edges)
{
  const CufCannyPattern &pattern = paint.patterns[plane];
  const CufGrid &src = paint.src[plane], &dst = paint.dst[plane];
  const int sub_y = plane > 0 ? paint.sub_y : 0, top = corner.y >> sub_y;
  const int chunks = PERIOD == 3 ? 12 : TILE_WIDTH / 4 >> (__ffs (pattern.period_pixels) - 1);
  const int count = chunks * min (TILE_HEIGHT >> sub_y, dst.height - top);

  for (int i = lane (); i < count; i += 32) {
    const int y = PERIOD == 3 ? i / 12 : i >> (__ffs (chunks) - 1), chunk = i - y * chunks;
    const int offset = (corner.x / TILE_WIDTH * chunks + chunk) * CHUNK;
    Chunk picture = {};

    if (offset >= pattern.row_bytes)
      continue;
    if (paint.picture_on || paint.picture_off)
      picture =
          load_words<4> (cuf_grid_row (&src, top + y) - pattern.offset, pattern.row_bytes, offset);
    store_chunk (cuf_grid_row (&dst, top + y) - pattern.offset, pattern.row_bytes, offset,
        paint_chunk<PERIOD> (paint, pattern, edges_of_row (edges, y, sub_y), chunk, picture));
  }
}

/* The common case, where a lane can keep to one column of chunks. */
CUF_INLINE void
paint_flat_plane (const CufCannyPaint &paint, int plane, int2 corner, const uint64_t *edges)
{
  const CufCannyPattern &pattern = paint.patterns[plane];
  const CufGrid &dst = paint.dst[plane];
  const uint32_t selector = pattern.selectors[0], on = pattern.on[0], off = pattern.off[0];
  const int word_pixels = pattern.period_pixels, chunk_bits = 5 - __ffs (word_pixels);
  const int sub_y = plane > 0 ? paint.sub_y : 0, top = corner.y >> sub_y;
  const int rows = min (TILE_HEIGHT >> sub_y, dst.height - top), down = 32 >> chunk_bits;
  const int chunk = lane () & ((1 << chunk_bits) - 1);
  const int offset = ((corner.x / TILE_WIDTH << chunk_bits) + chunk) * CHUNK;
  const ptrdiff_t stride = ptrdiff_t (down) * dst.pitch;
  int y = lane () >> chunk_bits;
  uint8_t *at = cuf_grid_row (&dst, top + y) + (offset - pattern.offset);

  if (offset >= pattern.row_bytes)
    return;
#pragma unroll 1
  for (; y < rows; y += down, at += stride) {
    const uint32_t bits = edges_of_row (edges, y, sub_y) >> 4 * word_pixels * chunk;
    Chunk out;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      out[i] = blend (edge_mask (bits >> i * word_pixels, selector), on, off);
    store_aligned (at, out);
  }
}

CUF_INLINE void
paint_samples (const CufCannyPaint &paint, int grid, int2 corner, const uint64_t *edges)
{
  const int sub_x = grid > 0 ? paint.sub_x : 0, sub_y = grid > 0 ? paint.sub_y : 0;
  const int left = corner.x >> sub_x, top = corner.y >> sub_y;

  for (int y = 0; y < min (TILE_HEIGHT >> sub_y, paint.dst[grid].height - top); y++) {
    for (int x = lane (); x < min (TILE_WIDTH >> sub_x, paint.dst[grid].width - left); x += 32)
      cuf_canny_paint_pixel (&paint, grid, left + x, top + y,
          edges_of_row (edges, y, sub_y) >> (x << sub_x) & (2 * sub_x + 1));
  }
}

CUF_KERNEL (cuf_canny_paint, CufCannyPaintJob, CUF_CANNY_THREADS)
{
  __shared__ PaintMemory all_memory[CUF_CANNY_WARPS];
  PaintMemory &memory = all_memory[warp ()];
  const CufCannyPaint &paint = job.paint;
  const int tile = warp_tile ();

  if (tile >= job.canny.tiles)
    return;
  memory.edges[lane ()] = find_edges (job.canny, tile, memory);
  __syncwarp ();

  const int2 corner = tile_corner (job.canny, tile);
  for (int plane = 0; plane < paint.n_patterns; plane++) {
    if (paint.patterns[plane].flat)
      paint_flat_plane (paint, plane, corner, memory.edges);
    else if (paint.patterns[plane].period == 3)
      paint_plane<3> (paint, plane, corner, memory.edges);
    else
      paint_plane<1> (paint, plane, corner, memory.edges);
  }
  for (int grid = 0; grid < paint.n_grids && paint.n_patterns == 0; grid++)
    paint_samples (paint, grid, corner, memory.edges);
}
