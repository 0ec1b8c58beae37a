/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of cpu-down.h and cpu-rows.h in AVX2. Filters take two taps in one multiply-add.
 *
 * Across, that is done for groups of eight outputs. Up to a reduction of 2:1, the first two taps of
 * four neighbouring outputs lie within 16 bytes of middles. So one shuffle brings them into place,
 * and the same shuffle serves each later pair of taps. */
#pragma once

#include "kernels/resize/cpu-down.h"
#include "kernels/resize/cpu-rows.h"
#include "kernels/vector.h"

#if !CUF_HAVE_AVX2
/* None of these is reached. */
#define filter_down_with_avx2(...) false
#define group_bytes(...) 0
#define make_groups(...) false
#define filter_across_with_avx2(...) (void) 0
#define mix_levels_with_avx2 mix_levels
#else
#include <immintrin.h>

enum {
  HALF_GROUP = CUF_ROW_GROUP / 2,
  WINDOW = 8 /* middles */
};

/* For 8-bit input. False if the row is shorter than a vector. */
CUF_AVX2 static inline bool
filter_down_with_avx2 (Column column, int16_t *middles)
{
  const int lanes = sizeof (__m128i), count = cuf_grid_row_bytes (&column.grid),
            taps = column.span.count;
  const int shift = cuf_resize_middle_shift (false, 8);

  if (count < lanes)
    return false;
  for (int next = 0; next < count; next += lanes) {
    const int start = cuf_min (next, count - lanes);
    const uint8_t *in = cuf_grid_row (&column.grid, column.span.first) + start;
    __m256i low = _mm256_set1_epi32 (1 << (shift - 1)), high = low;

    for (ptrdiff_t tap = 0; tap < taps; tap += 2) {
      const bool is_pair = tap + 1 < taps;
      const __m256i upper = _mm256_cvtepu8_epi16 (
                        _mm_loadu_si128 ((const __m128i *) (in + tap * column.grid.pitch))),
                    lower = _mm256_cvtepu8_epi16 (_mm_loadu_si128 (
                        (const __m128i *) (in + (tap + is_pair) * column.grid.pitch))),
                    weights = _mm256_set1_epi32 ((is_pair ? column.weights[tap + 1] * 65536 : 0) +
                        (uint16_t) column.weights[tap]);

      low =
          _mm256_add_epi32 (low, _mm256_madd_epi16 (_mm256_unpacklo_epi16 (upper, lower), weights));
      high = _mm256_add_epi32 (
          high, _mm256_madd_epi16 (_mm256_unpackhi_epi16 (upper, lower), weights));
    }
    _mm256_storeu_si256 ((__m256i *) (middles + start),
        _mm256_packs_epi32 (_mm256_srai_epi32 (low, shift), _mm256_srai_epi32 (high, shift)));
  }
  return true;
}

/* The weights follow, for each pair of taps and each output. */
typedef struct {
  int32_t firsts[2]; /* the middle at which each half's window starts */
  uint8_t shuffle[CUF_ROW_GROUP][4];
} Group;

typedef int16_t PairWeights[CUF_ROW_GROUP][2];

static inline size_t
group_bytes (int taps)
{
  return sizeof (Group) + cuf_div_up (taps, 2) * sizeof (PairWeights);
}

/* False if the outputs lie too far apart. */
static inline bool
make_groups (const CufRowFilter *filter, uint8_t *groups)
{
  const size_t bytes = group_bytes (filter->taps);

  memset (groups, 0, cuf_div_up (filter->count, CUF_ROW_GROUP) * bytes);
  for (int x = 0; x < filter->count; x++) {
    Group *group = (Group *) (groups + x / CUF_ROW_GROUP * bytes);
    PairWeights *weights = (PairWeights *) (group + 1);
    const int member = x % CUF_ROW_GROUP, first = filter->spans[x - x % HALF_GROUP].first,
              place = filter->spans[x].first - first;

    if (place + 2 > WINDOW)
      return false;
    group->firsts[member / HALF_GROUP] = first;
    for (int byte = 0; byte < 4; byte++)
      group->shuffle[member][byte] = (uint8_t) (2 * place + byte);
    for (int tap = 0; tap < filter->taps; tap++)
      weights[tap / 2][member][tap % 2] = (int16_t) filter->weights[x * filter->taps + tap];
  }
  return true;
}

/* Reads up to a window and the taps beyond the last middle, with weights of 0. */
CUF_AVX2 static inline void
filter_across_with_avx2 (
    const uint8_t *groups, int count, int taps, const int16_t *middles, int32_t *levels)
{
  for (int x = 0; x < count; x += CUF_ROW_GROUP, groups += group_bytes (taps)) {
    const Group *group = (const Group *) groups;
    const __m256i shuffle = _mm256_loadu_si256 ((const __m256i *) group->shuffle);
    const __m256i *weights = (const __m256i *) (group + 1);
    const int16_t *low = middles + group->firsts[0], *high = middles + group->firsts[1];
    __m256i sums = _mm256_setzero_si256 ();

    for (int tap = 0; tap < taps; tap += 2) {
      const __m256i windows =
          _mm256_loadu2_m128i ((const __m128i *) (high + tap), (const __m128i *) (low + tap));

      sums = _mm256_add_epi32 (sums,
          _mm256_madd_epi16 (
              _mm256_shuffle_epi8 (windows, shuffle), _mm256_loadu_si256 (weights++)));
    }
    _mm256_storeu_si256 ((__m256i *) (levels + x), sums);
  }
}

/* A multiplication takes the even lanes, so the odd outputs have sums of their own. */
CUF_AVX2 static inline void
mix_levels_with_avx2 (CufRowMix mix, int n_levels, int count, uint16_t *samples)
{
  const __m128i most = _mm_set1_epi16 ((int16_t) cuf_bits_white (mix.bits));
  const __m256i to_code = _mm256_set1_epi32 (CUF_MIX_BITS - 32 - mix.bits.depth);
  const __m256i dithers = _mm256_loadu_si256 ((const __m256i *) mix.dithers);
  const __m128i to_sample = _mm_cvtsi32_si128 (mix.bits.shift);

  for (int x = 0; x < count; x += CUF_ROW_GROUP) {
    __m256i even = _mm256_set1_epi64x (mix.offset), odd = even;

    for (int i = 0; i < n_levels; i++) {
      const __m256i levels = _mm256_loadu_si256 ((const __m256i *) (mix.levels[i] + x)),
                    gain = _mm256_set1_epi32 (mix.gains[i]);

      even = _mm256_add_epi64 (even, _mm256_mul_epi32 (levels, gain));
      odd = _mm256_add_epi64 (odd, _mm256_mul_epi32 (_mm256_srli_epi64 (levels, 32), gain));
    }

    const __m256i upper_words = _mm256_blend_epi32 (_mm256_srli_epi64 (even, 32), odd, 0xaa),
                  codes = _mm256_srav_epi32 (_mm256_add_epi32 (upper_words, dithers), to_code);
    const __m128i unsigned_codes =
        _mm_packus_epi32 (_mm256_castsi256_si128 (codes), _mm256_extracti128_si256 (codes, 1));
    _mm_storeu_si128 (
        (__m128i *) (samples + x), _mm_sll_epi16 (_mm_min_epu16 (unsigned_codes, most), to_sample));
  }
}
#endif
