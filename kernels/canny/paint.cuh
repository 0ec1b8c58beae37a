/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Settles a tile's weak runs by their roots, and writes its part of the output. */
#pragma once

#include "kernels/canny/tile.cuh"

struct PaintMemory {
  uint32_t strong_runs[CUF_CANNY_TILE_RUNS / 32 + 1]; /* a bit for each run */
  uint64_t edges[TILE_HEIGHT];
};

/* Climbs from several runs at once, so that the loads overlap. */
CUF_INLINE void
find_strong_runs (const CufCannyJob &job, int tile, int runs, uint32_t *strong_runs)
{
  constexpr int BATCH = 4;

  for (int first = 0; first < runs; first += 32 * BATCH) {
    uint32_t nodes[BATCH];
    bool climbing = true;

    CUF_UNROLL
    for (int i = 0; i < BATCH; i++)
      nodes[i] = first + 32 * i + lane () < runs ? node_of_run (tile, first + 32 * i + lane () + 1)
                                                 : STRONG_NODE;
    while (climbing) {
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
      const uint32_t strong = __ballot_sync (ALL_LANES, nodes[i] == STRONG_NODE);
      if (lane () == 0)
        strong_runs[first / 32 + i] = strong;
    }
  }
  __syncwarp ();
}

CUF_INLINE uint64_t
find_edges (const CufCannyJob &job, int tile, PaintMemory &memory)
{
  const ulonglong2 row = __ldg ((const ulonglong2 *) job.rows + tile * TILE_HEIGHT + lane ());
  const int before = __ldg (job.runs_before + tile * TILE_HEIGHT + lane ());
  uint64_t starts = run_starts (row.y), seeds = 0;
  const int own_runs = __popcll (starts);

  find_strong_runs (job, tile, __shfl_sync (ALL_LANES, before + own_runs, 31), memory.strong_runs);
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
    const uint32_t spread = __byte_perm (bits >> (word / PERIOD * pattern.period_pixels), 0, 0);
    out[i] = blend (__vcmpne4 (spread & pattern.selectors[phase], 0),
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
  PaintMemory &memory = all_memory[threadIdx.x / 32];
  const CufCannyPaint &paint = job.paint;
  const int tile = warp_tile ();

  if (tile >= job.canny.tiles)
    return;
  memory.edges[lane ()] = find_edges (job.canny, tile, memory);
  __syncwarp ();

  const int2 corner = tile_corner (job.canny, tile);
  for (int plane = 0; plane < paint.n_patterns; plane++) {
    if (paint.patterns[plane].period == 3)
      paint_plane<3> (paint, plane, corner, memory.edges);
    else
      paint_plane<1> (paint, plane, corner, memory.edges);
  }
  for (int grid = 0; grid < paint.n_grids && paint.n_patterns == 0; grid++)
    paint_samples (paint, grid, corner, memory.edges);
}
