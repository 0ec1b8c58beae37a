/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mirror kernels. Every thread makes aligned 16-byte chunks of the output.
 *
 * A flip loads the mirrored chunk and reorders it in registers. A quarter turn stages a tile of
 * the input in shared memory and gathers each chunk from one of its columns. */
#include "kernels/device/rows.cuh"
#include "kernels/mirror/kernels.h"

/* A route's constants. Packed 4:2:2 counts as pixels of two bytes, a luma and a chroma. */
template <int ROUTE>
struct Route {
  static constexpr bool pairs = ROUTE >= CUF_MIRROR_YUY2;
  static constexpr int bytes = pairs ? 2 : ROUTE == CUF_MIRROR_PIXELS_8 ? 8 : ROUTE;
  static constexpr int luma_offset = ROUTE == CUF_MIRROR_UYVY;

  CUF_INLINE uint8_t *row (const CufGrid &grid, int y)
  {
    return cuf_grid_row (&grid, y) - luma_offset;
  }
};

/* Mirrors RGB. `in` runs from two bytes before the mirrored chunk to two after it: once the bytes
 * are reversed, each pixel's first and last are two bytes off. */
CUF_INLINE Chunk
reverse_rgb (const Words<5> &in, unsigned offset)
{
  /* Byte k of a word is byte 5 - k of its window, moved by 2 if it is red or blue. */
  const auto order = [phase = offset % 3] (int word) {
    const unsigned first = (phase + word) % 3;
    return first == 0 ? 0x0543 : first == 1 ? 0x2165 : 0x4327;
  };
  Chunk out;

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    out[i] = __byte_perm (in[3 - i], in[4 - i], order (i % 3));
  return out;
}

/* Mirrors pixels that do not straddle chunks. */
CUF_INLINE Chunk
reverse_words (const Chunk &in, int route)
{
  const uint32_t order = route == CUF_MIRROR_PIXELS_1 ? 0x0123
      : route == CUF_MIRROR_PIXELS_2                  ? 0x1032
      : route == CUF_MIRROR_PIXELS_4                  ? 0x3210
      : route == CUF_MIRROR_YUY2                      ? 0x3012
                                                      : 0x1230;
  Chunk out;

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    out[i] = route == CUF_MIRROR_PIXELS_8 ? in[i ^ 2] : __byte_perm (in[3 - i], 0, order);
  return out;
}

/* The five words for reverse_rgb(), around an aligned chunk. */
CUF_INLINE Words<5>
load_rgb_window (const uint8_t *row, int row_bytes, int offset)
{
  const Chunk own = load_aligned<4> (row + offset);
  const Words<6> around = { { load_aligned<1> (row + max (offset - 4, 0))[0], own[0], own[1],
      own[2], own[3], load_aligned<1> (row + min (offset + CHUNK, row_bytes - 4))[0] } };
  Words<5> window;

  CUF_UNROLL
  for (int i = 0; i < 5; i++)
    window[i] = __funnelshift_r (around[i], around[i + 1], 16);
  return window;
}

/* ALIGNED rows are made of whole, aligned chunks. No branch then parts a thread's loads. */
template <bool ALIGNED>
CUF_INLINE void
flip_tile (const CufMirrorJob &job, const CufMirrorPart &part, int2 tile)
{
  constexpr int ACROSS = CUF_FLIP_TILE_BYTES / CHUNK, DOWN = CUF_MIRROR_THREADS / ACROSS;
  constexpr int ROUNDS = CUF_FLIP_TILE_ROWS / DOWN;
  const int row_bytes = part.dst.width * part.dst.step, height = part.dst.height;
  const int luma_offset = part.route == CUF_MIRROR_UYVY;
  const int offset = tile.x * CUF_FLIP_TILE_BYTES + threadIdx.x % ACROSS * CHUNK;
  const int from = job.flip_x ? row_bytes - CHUNK - offset : offset;
  const int top = tile.y * CUF_FLIP_TILE_ROWS + threadIdx.x / ACROSS;
  const auto source_row = [&] (int round) {
    const int y = cuf_mirror_index (job.flip_y, min (top + round * DOWN, height - 1), height);
    return cuf_grid_row (&part.src, y) - luma_offset;
  };
  Chunk chunks[ROUNDS];

  if (offset >= row_bytes)
    return;
  if (job.flip_x && part.route == CUF_MIRROR_PIXELS_3) {
    CUF_UNROLL
    for (int i = 0; i < ROUNDS; i++)
      chunks[i] = reverse_rgb (ALIGNED ? load_rgb_window (source_row (i), row_bytes, from)
                                       : load_unaligned<5> (source_row (i), row_bytes, from - 2),
          offset);
  } else {
    CUF_UNROLL
    for (int i = 0; i < ROUNDS; i++)
      chunks[i] = ALIGNED ? load_aligned<4> (source_row (i) + from)
                          : load_words<4> (source_row (i), row_bytes, from);
    CUF_UNROLL
    for (int i = 0; i < ROUNDS; i++)
      chunks[i] = job.flip_x ? reverse_words (chunks[i], part.route) : chunks[i];
  }

  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++) {
    uint8_t *row = cuf_grid_row (&part.dst, top + i * DOWN) - luma_offset;

    if (top + i * DOWN < height)
      ALIGNED ? store_aligned (row + offset, chunks[i])
              : store_chunk (row, row_bytes, offset, chunks[i]);
  }
}

/* A staged tile. Its rows are in output order, and shift right by a chunk for each output chunk,
 * so that the lanes which gather one output row read different banks. */
template <int BYTES>
struct TurnTile {
  static constexpr int pitch = CUF_TURN_TILE_COLUMNS * BYTES;
  static constexpr int rows_in_chunk = BYTES == 3 ? 8 : CHUNK / BYTES;

  CUF_INLINE uint8_t *row (unsigned y)
  {
    return shared_memory () + y * pitch + y / rows_in_chunk * CHUNK;
  }
};

template <int ROUTE>
CUF_INLINE Chunk
gather_column (int column, int chunk)
{
  using R = Route<ROUTE>;
  using Tile = TurnTile<R::bytes>;
  const uint8_t *top = Tile::row (chunk * CHUNK / R::bytes) + column * R::bytes;
  Chunk out;

  CUF_UNROLL
  for (int i = 0; i < 4; i++) {
    const uint8_t *at = top + 4 * i / R::bytes * Tile::pitch + 4 * i % R::bytes;

    if constexpr (R::pairs) {
      const uint32_t *pair = (const uint32_t *) (at - column % 2 * 2);
      const uint32_t upper = pair[0], lower = pair[Tile::pitch / 4];
      const uint32_t lumas = __byte_perm (upper, lower, column % 2 ? 0x7632 : 0x5410);
      out[i] = blend (0x00ff00ffu << 8 * R::luma_offset, lumas, __vhaddu4 (upper, lower));
    } else if constexpr (R::bytes == 1) {
      out[i] = at[0] | at[Tile::pitch] << 8 | at[2 * Tile::pitch] << 16 |
          uint32_t (at[3 * Tile::pitch]) << 24;
    } else if constexpr (R::bytes == 2) {
      out[i] = *(const uint16_t *) at | uint32_t (*(const uint16_t *) (at + Tile::pitch)) << 16;
    } else {
      out[i] = *(const uint32_t *) at;
    }
  }
  return out;
}

template <>
__device__ __forceinline__ Chunk
gather_column<CUF_MIRROR_PIXELS_3> (int column, int chunk)
{
  using Tile = TurnTile<3>;
  Chunk out;
  /* Six pixels cover the chunk, which may start inside the first. */
  Words<6> pixels;
  Words<5> packed;
  CUF_UNROLL
  for (int i = 0; i < 6; i++) {
    const uint32_t *at = (const uint32_t *) Tile::row (chunk * CHUNK / 3 + i) + column * 3 / 4;
    pixels[i] = __funnelshift_r (at[0], at[1], column * 24);
  }
  CUF_UNROLL
  for (int i = 0; i < 5; i++) {
    const auto index = [i] (int k) { return cuf_min ((4 * i + k) / 3, 5) * 4 + (4 * i + k) % 3; };
    packed[i] = gather_bytes (pixels, index (0), index (1), index (2), index (3));
  }
  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    out[i] = __funnelshift_r (packed[i], packed[i + 1], chunk % 3 * 8);
  return out;
}

template <int ROUTE>
CUF_INLINE void
turn_tile (const CufMirrorJob &job, const CufMirrorPart &part, int2 tile)
{
  using R = Route<ROUTE>;
  using Tile = TurnTile<R::bytes>;
  constexpr int ROUNDS = R::bytes == 3 ? 3 : 2;
  constexpr int IN_CHUNKS = Tile::pitch / CHUNK;
  const int rows = cuf_turn_tile_rows (R::bytes), out_chunks = rows * R::bytes / CHUNK;
  const int width = part.src.width, height = part.src.height;
  const int left = tile.y * CUF_TURN_TILE_COLUMNS, top = tile.x * rows;
  Chunk chunks[ROUNDS];

  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++) {
    const unsigned index = threadIdx.x + i * CUF_MIRROR_THREADS;
    const int y =
        cuf_mirror_index (job.flip_y, min (top + int (index / IN_CHUNKS), height - 1), height);
    chunks[i] = load_words<4> (
        R::row (part.src, y), width * R::bytes, left * R::bytes + index % IN_CHUNKS * CHUNK);
  }
  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++) {
    const unsigned index = threadIdx.x + i * CUF_MIRROR_THREADS;
    store_aligned (Tile::row (index / IN_CHUNKS) + index % IN_CHUNKS * CHUNK, chunks[i]);
  }
  __syncthreads ();

  CUF_UNROLL
  for (int i = 0; i < ROUNDS; i++) {
    const unsigned index = threadIdx.x + i * CUF_MIRROR_THREADS;
    const int column = index / out_chunks, chunk = index % out_chunks;
    const int offset = top * R::bytes + chunk * CHUNK;

    if (left + column < width && offset < height * R::bytes)
      store_chunk (R::row (part.dst, cuf_mirror_index (job.flip_x, left + column, width)),
          height * R::bytes, offset, gather_column<ROUTE> (column, chunk));
  }
}

CUF_INLINE void
move_samples (const CufMirrorJob &job, const CufMirrorPart &part, int2 tile)
{
  constexpr int DOWN = CUF_MIRROR_THREADS / CUF_SAMPLES_TILE_WIDTH;
  const int x = tile.x * CUF_SAMPLES_TILE_WIDTH + threadIdx.x % CUF_SAMPLES_TILE_WIDTH;
  const int bottom = min ((tile.y + 1) * CUF_SAMPLES_TILE_HEIGHT, part.dst.height);

  if (x >= part.dst.width)
    return;
  for (int y = tile.y * CUF_SAMPLES_TILE_HEIGHT + threadIdx.x / CUF_SAMPLES_TILE_WIDTH; y < bottom;
       y += DOWN)
    cuf_mirror_pixel (&job, &part, x, y);
}

template <int ROUTE = CUF_MIRROR_PIXELS_1>
CUF_INLINE void
turn_by_route (const CufMirrorJob &job, const CufMirrorPart &part, int2 tile)
{
  if constexpr (ROUTE == CUF_MIRROR_SAMPLES)
    move_samples (job, part, tile);
  else if (part.route != ROUTE)
    turn_by_route<ROUTE + 1> (job, part, tile);
  else
    turn_tile<ROUTE> (job, part, tile);
}

CUF_INLINE void
flip_aligned (const CufMirrorJob &job)
{
  int2 tile;
  const CufMirrorPart &part = find_tile (job.parts, tile);
  flip_tile<true> (job, part, tile);
}

CUF_INLINE void
flip (const CufMirrorJob &job)
{
  int2 tile;
  const CufMirrorPart &part = find_tile (job.parts, tile);

  if (part.route == CUF_MIRROR_SAMPLES)
    move_samples (job, part, tile);
  else
    flip_tile<false> (job, part, tile);
}

CUF_INLINE void
turn (const CufMirrorJob &job)
{
  int2 tile;
  const CufMirrorPart &part = find_tile (job.parts, tile);
  turn_by_route (job, part, tile);
}

CUF_DEFINE_KERNELS (CUF_MIRROR_KERNELS)
