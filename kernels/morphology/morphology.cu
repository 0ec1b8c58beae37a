/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A dilation or an erosion, grown as kernels.h describes. A block stages a tile. A warp grows one
 * whole row of it in registers, as pairs of samples, with a chunk in each lane. Widening takes the
 * neighbours' samples by shuffles, which spoils the row from its ends, but only within the halo. */
#include "kernels/morphology/kernels.h"
#include "kernels/shared/halo/pairs.cuh"
#include "kernels/shared/halo/stage.cuh"

template <bool ERODES, typename L>
struct GrowingRow {
  /* Bytes have a second set of pairs, which start one byte earlier. */
  static constexpr int SETS = L::sample_bytes == 1 ? 2 : 1;
  Chunk pairs[SETS];

  CUF_INLINE uint32_t best (uint32_t a, uint32_t b, uint32_t c)
  {
    return ERODES ? lesser (lesser (a, b), c) : greater (greater (a, b), c);
  }

  CUF_INLINE uint32_t pair_of (uint32_t word, int set)
  {
    return word << 8 * set;
  }

  __device__ explicit GrowingRow (const Chunk &centre)
  {
    CUF_UNROLL
    for (int i = 0; i < 4 * SETS; i++)
      pairs[i / 4][i % 4] = pair_of (centre[i % 4], i / 4);
  }

  __device__ void take_in (const Chunk &above, const Chunk &below)
  {
    CUF_UNROLL
    for (int i = 0; i < 4 * SETS; i++)
      pairs[i / 4][i % 4] =
          best (pairs[i / 4][i % 4], pair_of (above[i % 4], i / 4), pair_of (below[i % 4], i / 4));
  }

  /* By one pixel each way. */
  __device__ void widen ()
  {
    uint32_t old[SETS][6];

    CUF_UNROLL
    for (int set = 0; set < SETS; set++) {
      CUF_UNROLL
      for (int i = 0; i < 4; i++)
        old[set][1 + i] = pairs[set][i];
      if (L::step > 1 || set == 0)
        old[set][0] = __shfl_up_sync (ALL_LANES, pairs[set][3], 1);
      if (L::step > 1 || set == 1)
        old[set][5] = __shfl_down_sync (ALL_LANES, pairs[set][0], 1);
    }

    /* The pair that starts at a byte of `old`. */
    const auto pair_at = [&] (int start) {
      const uint32_t *words = old[start & 1] + (start + 1) / 4;
      return (start + 1) % 4 < 2 ? words[0] : __funnelshift_r (words[0], words[1], 16);
    };
    CUF_UNROLL
    for (int i = 0; i < 4 * SETS; i++) {
      const int start = 4 * (1 + i % 4) - i / 4;
      pairs[i / 4][i % 4] =
          best (pair_at (start - L::step), pair_at (start), pair_at (start + L::step));
    }
  }

  __device__ Chunk codes () const
  {
    Chunk chunk = pairs[0];

    CUF_UNROLL
    for (int i = 0; i < 4 && SETS == 2; i++)
      chunk[i] = join_pairs (pairs[SETS - 1][i], pairs[0][i]);
    return chunk;
  }
};

template <int SAMPLE_BYTES>
CUF_INLINE void
store_result (const CufMorphologyPart &part, int offset, int y, Chunk codes)
{
  const int row_bytes = part.dst.width * part.dst.step;

  if (part.other.data) {
    const Chunk other = load_words<4> (cuf_grid_row (&part.other, y), row_bytes, offset);

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      codes[i] = SAMPLE_BYTES == 1 ? __vabsdiffu4 (codes[i], other[i])
                                   : __vabsdiffu2 (codes[i], decode_pair (part.src.bits, other[i]));
  }
  if (SAMPLE_BYTES == 1 && part.kept_bits) {
    const Chunk input = load_words<4> (cuf_grid_row (&part.input, y), row_bytes, offset);

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      codes[i] ^= (codes[i] ^ input[i]) & part.kept_bits;
  }
  CUF_UNROLL
  for (int i = 0; i < 4 && SAMPLE_BYTES == 2; i++)
    codes[i] <<= part.src.bits.shift;
  store_chunk (cuf_grid_row (&part.dst, y), row_bytes, offset, codes);
}

template <bool ERODES, typename L>
CUF_INLINE void
grow_rows (const CufMorphologyJob &job, const CufMorphologyPart &part, int2 corner)
{
  constexpr int PITCH = CUF_MORPHOLOGY_PITCH;
  const int reach = part.src.reach_y, margin = part.src.margin, at = lane () * CHUNK;
  const int offset = corner.x - margin + at,
            rows = min (job.tile_height, part.dst.height - corner.y);
  const bool stores = at >= margin && at < PITCH - margin && offset < part.dst.width * L::step;

  for (int y = warp (); y < rows; y += CUF_HALO_WARPS) {
    const uint8_t *centre = shared_memory () + (y + reach) * PITCH + at;
    GrowingRow<ERODES, L> row (load_shared_chunk (centre));

#pragma unroll 1
    for (int distance = 0;; distance++) {
#pragma unroll 1
      for (int i = margin ? job.widenings[distance] : 0; i > 0; i--)
        row.widen ();
      if (distance == reach)
        break;
      row.take_in (load_shared_chunk (centre - (distance + 1) * PITCH),
          load_shared_chunk (centre + (distance + 1) * PITCH));
    }
    if (stores)
      store_result<L::sample_bytes> (part, offset, corner.y + y, row.codes ());
  }
}

template <bool ERODES>
CUF_INLINE void
morph_tile (const CufMorphologyJob &job)
{
  int2 tile;
  const CufMorphologyPart &part = find_tile (job.parts, tile);
  const int2 corner =
      make_int2 (tile.x * (CUF_MORPHOLOGY_PITCH - 2 * part.src.margin), tile.y * job.tile_height);

  stage_tile (part.src, corner, job.tile_height + 2 * part.src.reach_y, shared_memory ());
  with_dense_layout (
      part.dst, [&] (auto layout) { grow_rows<ERODES, decltype (layout)> (job, part, corner); });
}

CUF_DEFINE_KERNELS (CUF_MORPHOLOGY_KERNELS)
