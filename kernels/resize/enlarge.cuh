/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Enlarging with 2x2 taps within one format, as bilinear does. Its traffic is mostly stores, and it
 * keeps up with them by doing little for each byte.
 *
 * A block makes a tile in three steps:
 *  1. It starts to copy the tile's input into shared memory.
 *  2. Meanwhile each thread finds the taps and weights of its walkers (walkers.cuh).
 *  3. They walk down the tile, and read an input row only when the output has moved past the last.
 *
 * A tile's x and width count bytes. */
#pragma once

#include "kernels/resize/walkers.cuh"

template <typename L>
constexpr int TILE_BYTES = CUF_ENLARGE_BYTES (L::step, L::channels);
/* A thread's walkers are this many bytes apart, so that a warp's stores lie together. */
template <typename L>
constexpr int WALKER_SPACING = (CUF_SPARSE_THREADS * Walker<L>::BYTES);
template <typename L>
constexpr int WALKERS = TILE_BYTES<L> / WALKER_SPACING<L>;

/* To the end of the last sample. */
template <typename L>
CUF_INLINE int
bytes_of_row (int pixels)
{
  return pixels * L::step - !L::dense;
}

/* Shared memory holds one of these for each output row, then the input rows. */
CUF_INLINE CufEnlargeRow *
staged_rows ()
{
  return (CufEnlargeRow *) shared_memory ();
}

template <typename L>
CUF_INLINE uint8_t *
staged_input (int y)
{
  return (uint8_t *) (staged_rows () + CUF_ENLARGE_ROWS) + y * cuf_enlarge_pitch (TILE_BYTES<L>);
}

/* The input of a tile. */
template <typename L>
struct TileInput {
  int left, right; /* bytes */
  int top, bottom;

  __device__ TileInput (const CufSparseGrid &grid, const CufRect &tile)
  {
    const auto column = [&] (unsigned byte) {
      return cuf_sparse_first_input (&grid.x, byte / L::step);
    };

    /* A grid of packed 4:2:2 may start on an odd byte. */
    left = (column (tile.x) * L::step & -CHUNK) - (L::dense ? 0 : uintptr_t (grid.src) & 1);
    right = bytes_of_row<L> (min (column (tile.x + tile.width - 1) + 2, grid.x.inputs));
    top = cuf_sparse_first_input (&grid.y, tile.y);
    bottom = min (cuf_sparse_first_input (&grid.y, tile.y + tile.height - 1) + 2, grid.y.inputs);
  }

  /* Calls `body (x, y, staged)` for each of this thread's chunks. */
  template <typename Body>
  __device__ void for_each_chunk (Body body) const
  {
    constexpr int ROW_LANES = 16;

#pragma unroll 1
    for (int y = top + threadIdx.x / ROW_LANES; y < bottom; y += CUF_SPARSE_THREADS / ROW_LANES) {
#pragma unroll 1
      for (int x = left + threadIdx.x % ROW_LANES * CHUNK; x < right; x += ROW_LANES * CHUNK)
        body (x, y, staged_input<L> (y - top) + (x - left));
    }
  }

  __device__ void start_staging (const CufSparseGrid &grid) const
  {
    for_each_chunk ([&] (int x, int y, uint8_t *staged) {
      const uint8_t *row = grid.src + ptrdiff_t (y) * grid.src_pitch;

      if (is_aligned (row + left, CHUNK))
        start_copy (staged, row + x);
      else
        store_aligned (staged, load_unaligned<CHUNK / 4> (row, bytes_of_row<L> (grid.x.inputs), x));
    });
  }

  /* For a thread whose copies are done. Returns whether any of them needed it. */
  __device__ bool weigh (const CufWeighing &weighing) const
  {
    bool weighed = false;

    for_each_chunk ([&] (int, int, uint8_t *staged) {
      Chunk chunk = load_shared_chunk (staged);

      if (weigh_texels (weighing, chunk)) {
        store_aligned (staged, chunk);
        weighed = true;
      }
    });
    return weighed;
  }
};

CUF_INLINE void
stage_rows (const CufSparseGrid &grid, const CufRect &tile)
{
  const int y = tile.y + threadIdx.x;

  if (y < tile.y + tile.height) {
    const TapPair down (grid.y, y);

    staged_rows ()[threadIdx.x] = { down.both_weights (),
      y == tile.y || down.first > cuf_sparse_first_input (&grid.y, y - 1) };
  }
}

/* `room` counts the tile's bytes from `out`, and is at least 1. WHOLE says that one store takes a
 * walker's output. */
template <typename L, bool WHOLE>
CUF_INLINE void
walk_down (Walker<L> (&walkers)[WALKERS<L>], CufBits bits, int height, uint8_t *out, int pitch,
    int room, uint32_t restored_bits = 0)
{
  int taken = 0;
  const auto take_row = [&] {
    CUF_UNROLL
    for (Walker<L> &walker : walkers)
      walker.take_row (staged_input<L> (taken), bits);
    taken++;
  };

  take_row ();
#pragma unroll 2
  for (int y = 0; y < height; y++, out += pitch) {
    const CufEnlargeRow row = staged_rows ()[y];

    if (row.moves_down)
      take_row ();
    CUF_UNROLL
    for (int i = 0; i < WALKERS<L>; i++) {
      using Piece = std::conditional_t<WHOLE, typename Walker<L>::Output, uint8_t>;
      auto output = walkers[i].filter (row.weights, bits);

      if constexpr (L::channels == 4)
        restore_texels (restored_bits, output);
      CUF_UNROLL
      for (int byte = 0; byte < int (sizeof output); byte += sizeof (Piece)) {
        const int at = i * WALKER_SPACING<L> + byte;

        if (at == 0 || at < room)
          *(Piece *) (out + at) = output >> 8 * byte;
      }
    }
  }
}

template <typename L>
CUF_INLINE void
enlarge_tile (const CufSparseGrid &grid, CufBits bits, const CufWeighing &weighing, int2 place)
{
  const int left = place.x * TILE_BYTES<L>, top = place.y * CUF_ENLARGE_ROWS;
  const CufRect tile = { left, top, min (TILE_BYTES<L>, bytes_of_row<L> (grid.width) - left),
    min (CUF_ENLARGE_ROWS, grid.height - top) };
  const TileInput<L> input (grid, tile);
  const int offset = threadIdx.x * Walker<L>::BYTES, room = tile.width - offset;
  uint8_t *out = grid.dst + ptrdiff_t (top) * grid.dst_pitch + (left + offset);
  Walker<L> walkers[WALKERS<L>];
  bool is_weighed = false;

  input.start_staging (grid);
  CUF_UNROLL
  for (int i = 0; i < WALKERS<L>; i++)
    walkers[i].place (
        grid, unsigned (left + offset) / Walker<L>::BYTES + i * CUF_SPARSE_THREADS, input.left);
  stage_rows (grid, tile);
  finish_copies ();
  if (L::channels == 4 && weighing.alpha_bits)
    is_weighed = __syncthreads_or (input.weigh (weighing));
  else
    __syncthreads ();

  if (room <= 0)
    return;
  if (is_weighed)
    return walk_down<L, true> (
        walkers, bits, tile.height, out, grid.dst_pitch, room, weighing.restored_bits);
  if constexpr (Walker<L>::BYTES == 4) {
    static_assert (WALKERS<L> == 1 || L::step == 4, "only a first walker may overhang the row");
    if (room < 4 || !is_aligned (out, 4) || grid.dst_pitch % 4 != 0)
      return walk_down<L, false> (walkers, bits, tile.height, out, grid.dst_pitch, room);
  }
  walk_down<L, true> (walkers, bits, tile.height, out, grid.dst_pitch, room);
}

template <typename Family, bool>
CUF_INLINE void
enlarge (const CufSparseJob &job)
{
  with_sparse_tile<Family> (
      job, [&] (auto layout, const CufSparseGrid &grid, CufBits bits, int2 place) {
        enlarge_tile<decltype (layout)> (grid, bits, job.weighing, place);
      });
}

template <typename Family, bool>
constexpr int ENLARGE_BLOCKS = CUF_ENLARGE_BLOCKS;
