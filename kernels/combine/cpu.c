/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/combine/kernels.h"
#include "kernels/shared/alpha.h"
#include "kernels/vector.h"

#if CUF_HAVE_AVX2
#include <immintrin.h>

/* Eight codes. Packing will turn what is negative into 0, as it does the conversion's NaN. */
CUF_AVX2 static inline __m256i
blend_codes (const CufCombination *how, __m256i a, __m256i b)
{
  const __m256 value = _mm256_fmadd_ps (_mm256_cvtepi32_ps (a), _mm256_set1_ps (how->alpha),
      _mm256_fmadd_ps (
          _mm256_cvtepi32_ps (b), _mm256_set1_ps (how->beta), _mm256_set1_ps (how->offset)));

  return _mm256_cvtps_epi32 (_mm256_min_ps (_mm256_set1_ps ((float) how->white), value));
}

CUF_AVX2 static inline __m256i
blend_words (const CufCombination *how, __m256i a, __m256i b)
{
  const __m256i zero = { 0 };

  return _mm256_packs_epi32 (
      blend_codes (how, _mm256_unpacklo_epi16 (a, zero), _mm256_unpacklo_epi16 (b, zero)),
      blend_codes (how, _mm256_unpackhi_epi16 (a, zero), _mm256_unpackhi_epi16 (b, zero)));
}

/* Packing undoes the order that unpacking makes, which the compiler does not know. Returns how many
 * bytes are done. */
CUF_AVX2 static inline ptrdiff_t
blend_with_avx2 (
    const CufCombination *how, const uint8_t *a, const uint8_t *b, ptrdiff_t count, uint8_t *out)
{
  const __m256i zero = { 0 };
  const ptrdiff_t lanes = sizeof zero;
  ptrdiff_t i = 0;

  for (; i + lanes <= count; i += lanes) {
    const __m256i x = _mm256_loadu_si256 ((const __m256i *) (a + i)),
                  y = _mm256_loadu_si256 ((const __m256i *) (b + i));

    _mm256_storeu_si256 ((__m256i *) (out + i),
        _mm256_packus_epi16 (
            blend_words (how, _mm256_unpacklo_epi8 (x, zero), _mm256_unpacklo_epi8 (y, zero)),
            blend_words (how, _mm256_unpackhi_epi8 (x, zero), _mm256_unpackhi_epi8 (y, zero))));
  }
  return i;
}
#else
#define blend_with_avx2(...) 0
#endif

/* The part is a copy, which the compiler knows that no store changes. */
CUF_INLINE void
combine_rows (CufCombineOperation operation, int bytes, bool avx2, CufCombinePart part,
    CufBits bits, CufSlice slice)
{
  const ptrdiff_t count = (ptrdiff_t) part.dst.width * part.dst.channels;
  const bool has_own_loop = operation == CUF_COMBINE_BLEND && bytes == 1 && avx2;

  CUF_FOR_EACH_IN_SLICE (y, slice, part.dst.height) {
    const uint8_t *a = cuf_grid_row (&part.a, y), *b = cuf_grid_row (&part.b, y);
    uint8_t *restrict out = cuf_grid_row (&part.dst, y);

    for (ptrdiff_t i = has_own_loop ? blend_with_avx2 (&part.how, a, b, count, out) : 0; i < count;
         i++)
      cuf_store_sample (out + i * bytes, bytes,
          cuf_combine_samples (operation, &part.how, bytes, bits,
              cuf_load_sample (a + i * bytes, bytes), cuf_load_sample (b + i * bytes, bytes)));
    cuf_keep_bits (out, a, count, part.kept_bits);
  }
}

CUF_INLINE void
combine_part (int bytes, bool avx2, const CufCombinePart *part, CufBits bits, CufSlice slice)
{
  switch (part->how.operation) {
#define CASE(operation) \
  case operation: \
    combine_rows (operation, bytes, avx2, *part, bits, slice); \
    break;
    CUF_COMBINE_OPERATIONS (CASE)
  }
}

CUF_INLINE void
combine (const CufCombineJob *job, bool avx2, void *scratch, CufSlice slice)
{
  for (const CufCombinePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (part->dst.sample_bytes == 1)
      combine_part (1, avx2, part, job->bits, slice);
    else
      combine_part (2, avx2, part, job->bits, slice);
  }
}

CUF_DEFINE_AVX2_KERNEL (cuf_combine_cpu, combine, .is_sliced = true);
