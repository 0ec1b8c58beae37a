/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ways of packing a row's samples that no grid describes, as the CPU code and the kernels read
 * them.
 *
 * Such a row is a run of samples in little-endian words, the first lowest. Their components repeat
 * after four. A unit is the fewest whole words that hold whole pixels. */
#pragma once

#include "common/portable.h"

typedef enum {
  CUF_PACKING_NONE,
  CUF_PACKING_BYTES,           /* AYUV */
  CUF_PACKING_HALVES,          /* RGBA64_LE */
  CUF_PACKING_HALVES_422,      /* Y210 */
  CUF_PACKING_THIRDS_422,      /* v210 */
  CUF_PACKING_THIRDS_AND_REST, /* RGB10A2_LE, whose fourth sample has the two bits that are left */
  CUF_PACKING_SWAPPED,         /* GRAY16_BE, whose unit is half a word */
} CufPackingKind;

typedef struct {
  CufPackingKind kind;
  int32_t components[4];
} CufPacking;

typedef struct {
  int bytes, pixels, samples;
  int sample_bits, word_samples;
} CufPackingUnit;

CUF_INLINE CufPackingUnit
cuf_packing_unit (CufPackingKind kind)
{
  /* clang-format off */
  const CufPackingUnit units[] = {
    { 1, 1, 1, 8, 4 },
    { 4, 1, 4, 8, 4 },
    { 8, 1, 4, 16, 2 },
    { 8, 2, 4, 16, 2 },
    { 16, 6, 12, 10, 3 },
    { 4, 1, 4, 10, 4 },
    { 2, 1, 1, 16, 2 },
  };
  /* clang-format on */

  return units[kind];
}

/* Sample `index` of a run of words, without what its kind does beyond placing it. */
CUF_INLINE uint32_t
cuf_packed_field (CufPackingUnit unit, const uint32_t *words, int index)
{
  return words[index / unit.word_samples] >> (index % unit.word_samples * unit.sample_bits) &
      ((1U << unit.sample_bits) - 1);
}
