/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread takes a column one word wide. It first loads all that its rows need, so each word is
 * loaded once, and then goes down the column for one sample after the other. The rows' sums and
 * differences overlap, and the compiler works each out once.
 *
 * Threads that are away from every edge have code of their own, without any tests. */
#include "kernels/deinterlace/kernels.h"
#include "kernels/device/rows.cuh"

constexpr int PAIRS = CUF_DEINTERLACE_PAIRS;

/* Pair i has the missing row `top + 2 * i`, and the current field's row on one side of it. */
template <int SAMPLE_BYTES, CufDeinterlaceMethod METHOD, bool INNER>
struct Column {
  const CufDeinterlacePart &part;
  const int offset, top;

  /* The words of N rows of a field, from that many rows above the top. */
  template <int N>
  __device__ Words<N> load (CufFieldTime time, int above) const
  {
    const CufFieldRows &field = part.fields[time];
    const uint8_t *first = field.data + ptrdiff_t ((top - above) >> 1) * field.pitch + offset;
    Words<N> words;

    CUF_UNROLL
    for (int i = 0; i < N; i++)
      words[i] = INNER ? load_aligned<1> (first + ptrdiff_t (i) * field.pitch)[0]
                       : load_unaligned<1> (cuf_field_row (&part, time, top - above + 2 * i),
                             part.row_bytes, offset)[0];
    return words;
  }

  __device__ void store (int y, uint32_t word) const
  {
    uint8_t *at = part.dst + ptrdiff_t (y) * part.pitch + offset;

    if (!INNER && unsigned (y) >= unsigned (part.height))
      return;
    if (INNER || (part.is_aligned && offset + 4 <= part.row_bytes)) {
      *(uint32_t *) at = word;
    } else {
      for (int i = 0; i < 4 && offset + i < part.row_bytes; i++)
        at[i] = word >> 8 * i;
    }
  }

  __device__ void make (CufBits bits) const
  {
    constexpr int SAMPLES = 4 / SAMPLE_BYTES;
    const auto current = load<PAIRS + 3> (CUF_FIELD_CURRENT, 3);
    const auto before = load<PAIRS + 4> (CUF_FIELD_BEFORE, 4),
               after = load<PAIRS + 4> (CUF_FIELD_AFTER, 4);
    const auto earlier = load<PAIRS + 1> (CUF_FIELD_EARLIER, 1),
               later = load<PAIRS + 1> (CUF_FIELD_LATER, 1);
    const int white = SAMPLE_BYTES == 1 ? 255 : cuf_bits_max (bits),
              shift = SAMPLE_BYTES == 1 ? 0 : bits.shift;
    uint32_t made[PAIRS] = {};

    CUF_UNROLL
    for (int i = 0; i < PAIRS; i++)
      store (top + 2 * i + (part.parity ? 1 : -1), part.parity ? current[i + 2] : current[i + 1]);
#pragma unroll 1
    for (int sample = 0; sample < SAMPLES; sample++) {
      const int first_bit = 8 * SAMPLE_BYTES * sample + shift;
      const auto code = [&] (uint32_t word) {
        return int (SAMPLE_BYTES == 1 ? __byte_perm (word, 0, pick (A0, B0, B0, B0) + sample)
                                      : word >> first_bit & white);
      };

      CUF_UNROLL
      for (int i = 0; i < PAIRS; i++) {
        const CufRowReach reach = INNER ? CufRowReach{ true, true, true, true }
                                        : cuf_row_reach (top + 2 * i, part.height);
        CufFieldTaps taps;

        CUF_UNROLL
        for (int tap = 0; tap < 5; tap++) {
          taps.before[tap] = code (before[i + tap]);
          taps.after[tap] = code (after[i + tap]);
          if (tap < 4)
            taps.current[tap] = code (current[i + tap]);
          if (tap < 2) {
            taps.earlier[tap] = code (earlier[i + tap]);
            taps.later[tap] = code (later[i + tap]);
          }
        }
        made[i] += cuf_clamp (cuf_deinterlace_code (METHOD, false, &taps, reach), 0, white) *
            (1U << first_bit);
      }
    }
    CUF_UNROLL
    for (int i = 0; i < PAIRS; i++)
      store (top + 2 * i, made[i]);
  }
};

template <int SAMPLE_BYTES, CufDeinterlaceMethod METHOD>
CUF_INLINE void
make_column (const CufDeinterlacePart &part, CufBits bits, int offset, int top)
{
  if (part.is_aligned && offset + 4 <= part.row_bytes && top >= CUF_BWDIF_REACH &&
      top + 2 * (PAIRS - 1) + CUF_BWDIF_REACH < part.height)
    Column<SAMPLE_BYTES, METHOD, true>{ part, offset, top }.make (bits);
  else
    Column<SAMPLE_BYTES, METHOD, false>{ part, offset, top }.make (bits);
}

template <int SAMPLE_BYTES>
CUF_INLINE void
deinterlace (const CufDeinterlaceJob &job)
{
  int2 tile;
  const CufDeinterlacePart &part = find_tile (job.parts, tile);
  const int offset = tile.x * CUF_DEINTERLACE_TILE_BYTES + 4 * threadIdx.x,
            top = 2 * PAIRS * tile.y + 1 - part.parity;

  if (offset >= part.row_bytes)
    return;
  if (job.method == CUF_DEINTERLACE_BWDIF)
    make_column<SAMPLE_BYTES, CUF_DEINTERLACE_BWDIF> (part, job.bits, offset, top);
  else if (job.method == CUF_DEINTERLACE_LINEAR)
    make_column<SAMPLE_BYTES, CUF_DEINTERLACE_LINEAR> (part, job.bits, offset, top);
  else if (job.method == CUF_DEINTERLACE_CUBIC)
    Column<SAMPLE_BYTES, CUF_DEINTERLACE_CUBIC, false>{ part, offset, top }.make (job.bits);
  else
    Column<SAMPLE_BYTES, CUF_DEINTERLACE_WEAVE, false>{ part, offset, top }.make (job.bits);
}

CUF_DEFINE_KERNELS (CUF_DEINTERLACE_KERNELS)
