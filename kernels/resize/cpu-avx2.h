/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of cpu-down.h and cpu-rows.h in AVX2. Filters take two taps in one multiply-add.
 *
 * Across, that is done for groups of eight outputs. Up to a reduction of 2:1, the first two taps of
 * four neighbouring outputs lie within 16 bytes of middles. So one shuffle brings them into place,
 * and the same shuffle serves each later pair of taps.
 *
 * Pixels of three or four bytes that only change size need no rows by channel. There, 16 bytes of
 * middles hold two taps of all the channels. */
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
#define pair_weights(...) (void) 0
#define filter_pixels_with_avx2(...) (void) 0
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
  /* The next rows are prefetched, since the processor does not follow several short ones. */
  const ptrdiff_t ahead =
      (ptrdiff_t) cuf_min (taps, column.grid.height - column.span.first - taps) * column.grid.pitch;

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

      __builtin_prefetch (in + tap * column.grid.pitch + ahead, 0, 2);
      __builtin_prefetch (in + (tap + is_pair) * column.grid.pitch + ahead, 0, 2);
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

/* For each two outputs and each pair of taps: the first one's two weights, then the second's. */
static inline void
pair_weights (const CufRowFilter *filter, uint8_t *groups)
{
  int16_t (*weights)[2][2] = (int16_t (*)[2][2]) groups;
  const int pairs = cuf_div_up (filter->taps, 2);

  memset (
      groups, 0, (size_t) cuf_round_up (filter->count, HALF_GROUP) / 2 * pairs * sizeof *weights);
  for (int x = 0; x < filter->count; x++) {
    for (int tap = 0; tap < filter->taps; tap++)
      weights[x / 2 * pairs + tap / 2][x % 2][tap % 2] =
          (int16_t) filter->weights[x * filter->taps + tap];
  }
}

/* The levels of two outputs, each in half of the vector. */
CUF_AVX2 static inline __m256i
filter_two_pixels (const int16_t *one, const int16_t *other, ptrdiff_t channels, __m256i shuffle,
    const int64_t *weights, int pairs)
{
  const __m256i by_halves = _mm256_setr_epi32 (0, 0, 0, 0, 1, 1, 1, 1);
  __m256i sums = _mm256_set1_epi32 (1 << (CUF_LEVEL_BITS - 8 - 1));

  for (int pair = 0; pair < pairs; pair++, one += 2 * channels, other += 2 * channels) {
    const __m256i taps = _mm256_loadu2_m128i ((const __m128i *) other, (const __m128i *) one);

    sums = _mm256_add_epi32 (sums,
        _mm256_madd_epi16 (_mm256_shuffle_epi8 (taps, shuffle),
            _mm256_permutevar8x32_epi32 (
                _mm256_castsi128_si256 (_mm_loadl_epi64 ((const __m128i *) (weights + pair))),
                by_halves)));
  }
  return _mm256_srai_epi32 (sums, CUF_LEVEL_BITS - 8);
}

CUF_AVX2 static inline void
filter_pixels_as (const CufRowFilter *filter, const uint8_t *groups, ptrdiff_t channels, int pairs,
    const int16_t *middles, uint8_t *pixels)
{
  const int last = filter->count - 1;
  const CufTapSpan *spans = filter->spans;
  const int64_t *weights = (const int64_t *) groups;
  const __m256i shuffle = _mm256_broadcastsi128_si256 (channels == 3
          ? _mm_setr_epi8 (0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11, 0, 0, 0, 0)
          : _mm_setr_epi8 (0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
  /* Packing leaves the outputs in the order 0, 2, 1, 3. */
  const __m128i in_order = channels == 3
      ? _mm_setr_epi8 (0, 1, 2, 8, 9, 10, 4, 5, 6, 12, 13, 14, 0, 0, 0, 0)
      : _mm_setr_epi8 (0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15);

  for (int x = 0; x <= last; x += HALF_GROUP) {
    __m256i codes[2];

    CUF_UNROLL
    for (int i = 0; i < 2; i++, weights += pairs)
      codes[i] = filter_two_pixels (middles + spans[cuf_min (x + 2 * i, last)].first * channels,
          middles + spans[cuf_min (x + 2 * i + 1, last)].first * channels, channels, shuffle,
          weights, pairs);

    const __m256i all = _mm256_packs_epi32 (codes[0], codes[1]);
    _mm_storeu_si128 ((__m128i *) (pixels + x * channels),
        _mm_shuffle_epi8 (
            _mm_packus_epi16 (_mm256_castsi256_si128 (all), _mm256_extracti128_si256 (all, 1)),
            in_order));
  }
}

/* From middles to 8-bit pixels. It writes up to 16 bytes beyond the last. */
CUF_AVX2 static inline void
filter_pixels_with_avx2 (const CufRowFilter *filter, const uint8_t *groups, ptrdiff_t channels,
    const int16_t *middles, uint8_t *pixels)
{
  if (filter->taps <= 2)
    filter_pixels_as (filter, groups, channels, 1, middles, pixels);
  else
    filter_pixels_as (filter, groups, channels, cuf_div_up (filter->taps, 2), middles, pixels);
}
#endif
