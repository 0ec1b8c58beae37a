/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "common/limits.h"
#include "kernels/kernel.h"
#include "kernels/shared/sweep.h"

enum {
  CUF_LOOK_UP_ROUNDS = 2,
  CUF_RANGE_ROUNDS = 8,
};

typedef struct {
  CufGrid src, dst; /* dense */
  CufTiling tiling;
  uint8_t tables[CUF_MAX_CHANNELS]; /* which one each channel takes */
} CufMathPart;

/* Both only grow, from 0. */
typedef struct {
  uint32_t inverted_least, greatest;
} CufCodeRange;

/* Every operation is a table of stored samples, with one for each code of the format. */
typedef struct {
  CufMathPart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  CufBits bits;
  uint8_t *tables;
  int32_t n_tables;

  /* To normalize, two kernels come first. They find the range of the channels that take the first
   * table, and then write that. */
  CufCodeRange *range;
  CufCodeRange *next_range; /* zeroed on the way, for the next frame */
  int32_t most;             /* the greatest code of the data */
  int32_t black, white;     /* to which the range is stretched */
} CufMathJob;

/* A flat frame gives black. Ties round to even. */
CUF_INLINE int
cuf_math_stretch (const CufMathJob *job, CufCodeRange range, int code)
{
  const int least = cuf_min ((int) ~range.inverted_least, job->most),
            greatest = cuf_min ((int) range.greatest, job->most);
  const uint32_t span = cuf_max (greatest - least, 1),
                 scaled = (uint32_t) (cuf_clamp (code, least, greatest) - least) *
      (job->white - job->black),
                 whole = scaled / span;

  return job->black + (int) (whole + (2 * (scaled - whole * span) + whole % 2 > span));
}

CUF_INLINE void
cuf_math_write_stretch (const CufMathJob *job, int code)
{
  const int bytes = job->parts[0].src.sample_bytes;

  cuf_store_sample (job->tables + code * bytes, bytes,
      cuf_bits_encode (job->bits, cuf_math_stretch (job, *job->range, code)));
}

extern const CufCpuKernel cuf_range_cpu, cuf_stretch_cpu, cuf_look_up_cpu;

/* clang-format off */
#define CUF_MATH_KERNELS(X) \
  X (math_range, CufMathJob, &cuf_range_cpu, find_range, CUF_SWEEP_THREADS) \
  X (math_stretch, CufMathJob, &cuf_stretch_cpu, write_stretch, CUF_SWEEP_THREADS) \
  X (math_look_up, CufMathJob, &cuf_look_up_cpu, look_up, CUF_SWEEP_THREADS)
/* clang-format on */
