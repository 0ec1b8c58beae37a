/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawing. A block makes a tile of the frame, in all its grids:
 *
 *   1. It copies the tile, in chunks. For a tile that no mark touches, that is all the work.
 *   2. It looks through the marks, a thread for each, for the groups of 32 that touch the tile.
 *   3. Each warp paints their marks on its own patch of the tile, in order, a lane for each cell.
 *
 * So the painting costs what the marks cover, and no warp touches another's samples. */
#include "common/rect.h"
#include "kernels/device/rows.cuh"
#include "kernels/draw/kernels.h"

constexpr int THREADS = CUF_DRAW_THREADS, WARPS = THREADS / CUF_LANES;

/* Marks are looked at in groups, one for each lane, and a round has a group for each lane too. */
constexpr int GROUP = CUF_LANES, ROUND = GROUP * CUF_LANES;
constexpr int PATCH_WIDTH = 32, PATCHES_ACROSS = CUF_DRAW_TILE_WIDTH / PATCH_WIDTH;
constexpr int PATCH_HEIGHT = CUF_DRAW_TILE_HEIGHT * PATCHES_ACROSS / WARPS;

static_assert (CUF_DRAW_TILE_WIDTH <= THREADS && PATCH_WIDTH / 2 <= CUF_LANES,
    "a row has a thread for each column");

/* The marks that a kernel can paint. */
enum Kinds {
  BOXES,
  ALL,
  ALL_IN_OTHER_LIGHT
};

/* Shares out a rectangle, which is not empty, among a block or a warp. A row takes a power of two
 * of threads, which needs no division and keeps each thread in one column. */
template <int SUBGROUP, typename Body>
CUF_INLINE void
for_each_in (CufRect rect, Body body)
{
  const int member = threadIdx.x % SUBGROUP;
  const int shift = 32 - __clz (rect.width - 1), column = member & ((1 << shift) - 1);

  if (column >= rect.width)
    return;
#pragma unroll 1
  for (int row = member >> shift; row < rect.height; row += SUBGROUP >> shift)
    body (rect.x + column, rect.y + row);
}

CUF_INLINE void
copy_part (const CufDrawPart &part, CufRect tile)
{
  const CufGrid &src = part.src, &dst = part.dst;
  const CufRect samples = { tile.x >> part.sub_x, tile.y >> part.sub_y,
    (tile.width + part.sub_x) >> part.sub_x, (tile.height + part.sub_y) >> part.sub_y };

  if (!cuf_grid_is_dense (&dst))
    return for_each_in<THREADS> (
        samples, [&] (int x, int y) { cuf_draw_copy_pixel (&part, x, y); });

  const int row_bytes = dst.width * dst.step;
  const CufRect chunks = { samples.x * dst.step / CHUNK, samples.y,
    cuf_div_up (samples.width * dst.step, CHUNK), samples.height };
  for_each_in<THREADS> (chunks, [&] (int chunk, int y) {
    store_chunk (cuf_grid_row (&dst, y), row_bytes, chunk * CHUNK,
        load_words<CHUNK / 4> (cuf_grid_row (&src, y), row_bytes, chunk * CHUNK));
  });
}

template <int SAMPLE_BYTES, CufMarkKind KIND>
CUF_INLINE void
paint_cells (const CufDrawJob &job, const CufMark &mark, const CufLightTables *light, CufRect cells)
{
  for_each_in<CUF_LANES> (cells, [&] (int column, int row) {
    cuf_draw_cell (&job, &mark, KIND, SAMPLE_BYTES, light, column, row);
  });
}

template <int SAMPLE_BYTES, Kinds KINDS>
CUF_INLINE void
paint_mark (const CufDrawJob &job, const CufMark mark, CufRect patch)
{
  const CufRect cells = cuf_draw_cells (mark.rect, patch);
  const CufLightTables *light = KINDS == ALL_IN_OTHER_LIGHT ? job.light : nullptr;

  if (cells.width == 0)
    return;
  if (KINDS != BOXES && mark.kind == CUF_MARK_PICTURE)
    paint_cells<SAMPLE_BYTES, CUF_MARK_PICTURE> (job, mark, light, cells);
  else if (KINDS != BOXES && mark.kind == CUF_MARK_STROKE)
    paint_cells<SAMPLE_BYTES, CUF_MARK_STROKE> (job, mark, light, cells);
  else if (mark.kind == CUF_MARK_MASK)
    paint_cells<SAMPLE_BYTES, CUF_MARK_MASK> (job, mark, light, cells);
  else
    paint_cells<SAMPLE_BYTES, CUF_MARK_FILL> (job, mark, light, cells);
}

/* The part of a frame's tile or patch that lies in the frame. It may have no width or height. */
CUF_INLINE CufRect
within_frame (const CufDrawJob &job, int x, int y, int width, int height)
{
  return { x, y, cuf_min (width, job.width - x), cuf_min (height, job.height - y) };
}

CUF_INLINE bool
mark_touches (const CufDrawJob &job, int index, CufRect area)
{
  static_assert (sizeof (CufMark) % sizeof (int4) == 0, "one load reads a rectangle");
  const int4 rect = __ldg ((const int4 *) &job.marks[min (index, job.n_marks - 1)].rect);

  return (index < job.n_marks) & cuf_rects_overlap ({ rect.x, rect.y, rect.z, rect.w }, area);
}

/* Paints those that touch the tile, of a round of marks. */
template <int SAMPLE_BYTES, Kinds KINDS>
CUF_INLINE void
paint_marks (const CufDrawJob &job, int first, CufRect tile)
{
  __shared__ bool group_touches[CUF_LANES];
  const int own_warp = warp ();

  CUF_UNROLL
  for (int i = 0; i < ROUND / THREADS; i++) {
    const bool touches =
        __any_sync (ALL_LANES, mark_touches (job, first + i * THREADS + threadIdx.x, tile));

    if (lane () == 0)
      group_touches[i * WARPS + own_warp] = touches;
  }
  /* Behind this barrier the copy is complete too. */
  __syncthreads ();

  const CufRect patch = within_frame (job, tile.x + own_warp % PATCHES_ACROSS * PATCH_WIDTH,
      tile.y + own_warp / PATCHES_ACROSS * PATCH_HEIGHT, PATCH_WIDTH, PATCH_HEIGHT);
  for_each_lane_with (group_touches[lane ()], [&] (int group) {
    const int start = first + group * GROUP;

    for_each_lane_with (mark_touches (job, start + lane (), patch), [&] (int index) {
      paint_mark<SAMPLE_BYTES, KINDS> (job, job.marks[start + index], patch);
      __syncwarp ();
    });
  });
}

template <int SAMPLE_BYTES, Kinds KINDS>
CUF_INLINE void
draw_tile (const CufDrawJob &job)
{
  const int2 place = locate_block (blockIdx.x, job.tiling);
  const CufRect tile = within_frame (job, place.x * CUF_DRAW_TILE_WIDTH,
      place.y * CUF_DRAW_TILE_HEIGHT, CUF_DRAW_TILE_WIDTH, CUF_DRAW_TILE_HEIGHT);

  for (int i = 0; i < job.n_parts; i++)
    copy_part (job.parts[i], tile);
  for (int first = 0; first < job.n_marks; first += ROUND) {
    if (first > 0)
      __syncthreads ();
    paint_marks<SAMPLE_BYTES, KINDS> (job, first, tile);
  }
}

CUF_DEFINE_KERNELS (CUF_DRAW_KERNELS)
