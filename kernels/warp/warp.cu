/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels. A block makes one cell, and each thread half of one of its columns.
 *
 * The block stages the box of the source that its cell reads in shared memory, with the border
 * filled in, so that the inner loop has no tests. A cell that misses the picture is only filled,
 * and one whose box is too large reads the source directly. */
#include "kernels/warp/antialias.cuh"
#include "kernels/warp/cells.cuh"
#include "kernels/warp/filter.cuh"
#include "kernels/warp/kernels.h"
#include "kernels/warp/stage.cuh"

constexpr int THREAD_ROWS = CUF_CELL_WIDTH * CUF_CELL_HEIGHT / CUF_WARP_THREADS;

CUF_INLINE int
thread_column ()
{
  return threadIdx.x % CUF_CELL_WIDTH;
}

CUF_INLINE int
thread_top ()
{
  return threadIdx.x / CUF_CELL_WIDTH * THREAD_ROWS;
}

/* Writes a thread's pixels, from the top down. Whole warps must call it together. */
template <typename L>
struct ColumnWriter {
  uint8_t *at;
  int pitch, rows;
  bool inside;
  bool fast; /* the same for the whole warp, whose pixels are then all there and aligned */
  uint32_t restored_bits;

  __device__ ColumnWriter (const CufGrid &dst, int2 tile, uint32_t restored_bits)
      : restored_bits (restored_bits)
  {
    const int x = tile.x * CUF_CELL_WIDTH + thread_column (),
              y = tile.y * CUF_CELL_HEIGHT + thread_top ();

    at = cuf_grid_row (&dst, y) + x * L::step;
    pitch = dst.pitch;
    rows = min (dst.height - y, THREAD_ROWS);
    inside = x < dst.width;
    fast = (x | 31) < dst.width && rows == THREAD_ROWS &&
        (L::step == 3 ? cuf_grid_is_aligned (&dst, 4) : !L::dense || has_whole_texels<L> (dst));
  }

  __device__ void put_fast (uint32_t texel)
  {
    if constexpr (L::step == 3) {
      /* Three lanes of every four store the words that their four pixels make. */
      const int place = threadIdx.x % 4;
      const uint32_t next = __shfl_down_sync (ALL_LANES, texel, 1);
      if (place < 3)
        *(uint32_t *) (at + place) = __funnelshift_r (texel << 8, next, 8 * place + 8);
    } else {
      store_texel<L> (at, L::dense, texel);
    }
    at += pitch;
  }

  __device__ void put (uint32_t texel)
  {
    if (inside)
      store_texel<L> (at, false, texel);
    at += pitch;
  }

  /* `texel_at` takes a row of the cell. */
  template <int UNROLL, typename TexelAt>
  __device__ void write (TexelAt texel_at)
  {
    const int top = thread_top ();

    if (UNROLL > 0 && fast) {
#pragma unroll 1
      for (int y = 0; y < THREAD_ROWS; y += UNROLL) {
        uint32_t texels[UNROLL > 0 ? UNROLL : 1];
        CUF_UNROLL
        for (int i = 0; i < UNROLL; i++)
          texels[i] = texel_at (top + y + i);
        restore_texels (restored_bits, texels);
        CUF_UNROLL
        for (int i = 0; i < UNROLL; i++)
          put_fast (texels[i]);
      }
      return;
    }
#pragma unroll 1
    for (int y = 0; y < rows; y++) {
      uint32_t texel = texel_at (top + y);

      restore_texels (restored_bits, texel);
      fast ? put_fast (texel) : put (texel);
    }
  }
};

template <typename L>
CUF_INLINE uint32_t
stored_border (const CufSource &source, const CufWeighing &weighing)
{
  uint32_t texel = make_texel<L> (source.border) << source.bits.shift;

  weigh_texels (weighing, texel);
  return texel;
}

template <typename L, CufSampleMethod METHOD, typename Cell>
CUF_INLINE uint32_t
sample_staged (
    const CufSource &source, uint32_t border, const Cell &cell, const Stage<L> &stage, int y)
{
  CufFixedPoint point = cell.staged (thread_column (), y, stage.left, stage.top);
  const bool hole = Cell::has_holes && point.x == CUF_NOWHERE;

  if (hole) /* Samples something harmless, which is cheaper than a branch. */
    point.x = point.y = METHOD == CUF_SAMPLE_CATROM ? CUF_ONE_PIXEL : 0;

  const CufPosition at = cuf_split_position (point.x, point.y);
  const int first = cuf_first_tap (METHOD, at.y, at.fraction_y) * stage.pitch +
      cuf_first_tap (METHOD, at.x, at.fraction_x) * int (sizeof (Texel<L>));
  const uint32_t texel = filter_texel<L, METHOD> (
      StagedTaps<L>{ first, stage.pitch }, source.bits, at.fraction_x, at.fraction_y);
  return hole ? border : texel;
}

template <typename L, CufSampleMethod METHOD>
CUF_INLINE uint32_t
sample_source (const CufSource &source, const CufWeighing &weighing, CufPosition at)
{
  constexpr int COUNT = 1 << METHOD;
  const int left = cuf_first_tap (METHOD, at.x, at.fraction_x),
            top = cuf_first_tap (METHOD, at.y, at.fraction_y);

  if (at.x == CUF_NOWHERE ||
      misses_picture (source, { left, top, left + COUNT - 1, top + COUNT - 1 }))
    return stored_border<L> (source, weighing);
  return filter_texel<L, METHOD> (SourceTaps<L, COUNT> (source, weighing, left, top), source.bits,
      at.fraction_x, at.fraction_y);
}

template <typename L, CufSampleMethod METHOD, typename Cell>
CUF_INLINE void
warp_cell (const CufWarpJob &job, const CufWarpPart &part, const Cell &cell, int2 tile)
{
  constexpr int BEFORE = METHOD == CUF_SAMPLE_CATROM ? 1 : 0, AFTER = BEFORE + 1;
  constexpr float REACH = AFTER + 0.1F; /* from a position to a tap, and some for rounding */
  constexpr float HALF_CHUNK = (Stage<L>::TEXELS - 1) / 2.0F;
  constexpr int UNROLL = METHOD == CUF_SAMPLE_CATROM ? 2 : 8;
  const CufSource &source = part.source;
  /* Where it is a constant, all that follows from it costs nothing. */
  const CufWeighing weighing =
      L::channels == 4 && METHOD != CUF_SAMPLE_NEAREST ? job.weighing : CufWeighing{};
  /* Made only after staging, which needs the registers. */
  const auto writer = [&] { return ColumnWriter<L> (part.dst, tile, weighing.restored_bits); };

  if (cell.bounded ()) {
    const CufBox box = cell.box (),
                 taps = { box.left - BEFORE, box.top - BEFORE, box.right + AFTER,
                   box.bottom + AFTER };
    const Stage<L> stage (taps, cell.slope ());

    if (misses_picture (source, taps))
      return writer ().template write<4> (
          [&] (int) { return stored_border<L> (source, weighing); });
    if (stage.fits (job.shared_bytes)) {
      /* Only narrow chunks follow an outline closely enough to repay the tests. */
      if constexpr (std::is_same_v<Cell, AffineCell> && Stage<L>::TEXELS == 4)
        stage.fill (
            source, weighing, cell.outline (stage.left, stage.top, REACH + HALF_CHUNK, REACH));
      else
        stage.fill (source, weighing, WholeBox ());

      const uint32_t border = stored_border<L> (source, weighing);
      return writer ().template write<UNROLL> (
          [&] (int y) { return sample_staged<L, METHOD> (source, border, cell, stage, y); });
    }
  }
  writer ().template write<0> ([&] (int y) {
    return sample_source<L, METHOD> (source, weighing, cell.position (thread_column (), y));
  });
}

template <typename Cell, CufSampleMethod METHOD>
CUF_INLINE void
warp_own_cell (const CufWarpJob &job)
{
  int2 tile;
  const CufWarpPart &part = find_tile (job.parts, tile);
  const Cell cell (part, tile);

  with_layout (part.dst,
      [&] (auto layout) { warp_cell<decltype (layout), METHOD> (job, part, cell, tile); });
}

CUF_INLINE void
bake_map (const CufBakeJob &job)
{
  __shared__ CufBox cell_box;
  const int columns = job.part.tiling.columns;
  const int left = blockIdx.x % columns * CUF_CELL_WIDTH,
            top = blockIdx.x / columns * CUF_CELL_HEIGHT;
  CufFixedPoint *positions = cuf_baked_cell (&job.part.baked, blockIdx.x);
  CufBox box = empty_box ();

  if (threadIdx.x == 0)
    cell_box = box;
  __syncthreads ();

  for (int y = thread_top (); y < thread_top () + THREAD_ROWS; y++) {
    const CufFixedPoint point = cuf_bake_position (&job, left + thread_column (), top + y);
    positions[y * CUF_CELL_WIDTH + thread_column ()] = point;
    if (point.x != CUF_NOWHERE)
      extend (box, point);
  }
  atomicMin (&cell_box.left, box.left);
  atomicMin (&cell_box.top, box.top);
  atomicMax (&cell_box.right, box.right);
  atomicMax (&cell_box.bottom, box.bottom);
  __syncthreads ();

  if (threadIdx.x == 0)
    job.part.baked.boxes[blockIdx.x] = cell_box;
}

CUF_DEFINE_KERNELS (CUF_WARP_KERNELS)
