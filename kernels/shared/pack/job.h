/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's way to or from its planar copy, a unit at a time, for the CPU and the GPU alike. */
#pragma once

#include "common/grid.h"
#include "common/packing.h"
#include "kernels/tiling.h"

enum {
  CUF_PACK_THREADS = 128, /* side by side, a unit each */
  CUF_PACK_ROWS = 4,
  CUF_UNIT_WORDS = 4,
};

/* Where one of the four samples that repeat goes. Sample 4n + i is column n * step + first. */
typedef struct {
  CufGrid grid;
  int32_t first, step;
} CufPackPlace;

typedef struct {
  uint8_t *data;
  int32_t pitch, units, rows;
  CufPackingKind kind;
  CufPackPlace places[4];
  CufTiling tiling;
} CufPackJob;

typedef struct {
  uint32_t words[CUF_UNIT_WORDS];
} CufUnit;

/* In all of these, `kind` repeats the job's as a constant. */

CUF_INLINE uint8_t *
cuf_unit_at (const CufPackJob *job, CufPackingKind kind, int x, int y)
{
  return job->data + (ptrdiff_t) y * job->pitch + x * cuf_packing_unit (kind).bytes;
}

CUF_INLINE CufUnit
cuf_load_unit (const CufPackJob *job, CufPackingKind kind, int x, int y)
{
  const uint8_t *at = cuf_unit_at (job, kind, x, y);
  CufUnit unit = { { 0 } };

  if (kind == CUF_PACKING_SWAPPED)
    unit.words[0] = at[0] << 8 | at[1];
  CUF_UNROLL
  for (int i = 0; i < cuf_packing_unit (kind).bytes / 4; i++)
    unit.words[i] = cuf_load_word (at + 4 * i);
  return unit;
}

CUF_INLINE void
cuf_store_unit (const CufPackJob *job, CufPackingKind kind, int x, int y, CufUnit unit)
{
  uint8_t *at = cuf_unit_at (job, kind, x, y);

  if (kind == CUF_PACKING_SWAPPED)
    cuf_store_sample (at, 2, (int) (unit.words[0] << 8 | unit.words[0] >> 8));
  CUF_UNROLL
  for (int i = 0; i < cuf_packing_unit (kind).bytes / 4; i++)
    cuf_store_word (at + 4 * i, unit.words[i]);
}

/* Where a unit's sample lies in the copy, or NULL if the picture ends before it. */
CUF_INLINE uint8_t *
cuf_planar_sample (const CufPackJob *job, CufPackingKind kind, int x, int y, int index)
{
  const CufPackingUnit unit = cuf_packing_unit (kind);
  const CufPackPlace *place = &job->places[index % 4];
  const int column = (x * cuf_div_up (unit.samples, 4) + index / 4) * place->step + place->first;

  return unit.pixels > 1 && column >= place->grid.width
      ? NULL
      : cuf_grid_row (&place->grid, y) + column * (unit.sample_bits > 8 ? 2 : 1);
}

/* Two bits of alpha are 10 in the copy. */
CUF_INLINE bool
cuf_is_short_alpha (CufPackingKind kind, int index)
{
  return kind == CUF_PACKING_THIRDS_AND_REST && index == 3;
}

enum {
  CUF_SHORT_ALPHA_STEP = 1023 / 3
};

CUF_INLINE void
cuf_spread_unit (const CufPackJob *job, CufPackingKind kind, int x, int y, CufUnit packed)
{
  const CufPackingUnit unit = cuf_packing_unit (kind);

  CUF_UNROLL
  for (int i = 0; i < unit.samples; i++) {
    const int sample = (int) cuf_packed_field (unit, packed.words, i);
    uint8_t *at = cuf_planar_sample (job, kind, x, y, i);

    if (unit.pixels == 1 || at)
      cuf_store_sample (at, unit.sample_bits > 8 ? 2 : 1,
          cuf_is_short_alpha (kind, i) ? sample * CUF_SHORT_ALPHA_STEP : sample);
  }
}

/* Samples beyond the picture are 0. */
CUF_INLINE CufUnit
cuf_gather_unit (const CufPackJob *job, CufPackingKind kind, int x, int y)
{
  const CufPackingUnit unit = cuf_packing_unit (kind);
  CufUnit packed = { { 0 } };

  CUF_UNROLL
  for (int i = 0; i < unit.samples; i++) {
    const uint8_t *at = cuf_planar_sample (job, kind, x, y, i);
    uint32_t sample =
        unit.pixels == 1 || at ? cuf_load_sample (at, unit.sample_bits > 8 ? 2 : 1) : 0;

    if (cuf_is_short_alpha (kind, i))
      sample = (sample + CUF_SHORT_ALPHA_STEP / 2) / CUF_SHORT_ALPHA_STEP;
    packed.words[i / unit.word_samples] |= sample << (i % unit.word_samples * unit.sample_bits);
  }
  return packed;
}

/* Calls `function (job, kind, ...)` with the job's kind as a constant. */
/* clang-format off */
#define CUF_WITH_PACKING(function, job, ...) \
  switch ((job)->kind) { \
    case CUF_PACKING_BYTES: function (job, CUF_PACKING_BYTES, __VA_ARGS__); break; \
    case CUF_PACKING_HALVES: function (job, CUF_PACKING_HALVES, __VA_ARGS__); break; \
    case CUF_PACKING_HALVES_422: function (job, CUF_PACKING_HALVES_422, __VA_ARGS__); break; \
    case CUF_PACKING_THIRDS_422: function (job, CUF_PACKING_THIRDS_422, __VA_ARGS__); break; \
    case CUF_PACKING_THIRDS_AND_REST: function (job, CUF_PACKING_THIRDS_AND_REST, __VA_ARGS__); break; \
    default: function (job, CUF_PACKING_SWAPPED, __VA_ARGS__); \
  }
/* clang-format on */
