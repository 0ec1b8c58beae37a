/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's denoising, as the CPU code and the kernels read it, and its arithmetic.
 *
 * Each sample keeps an estimate, and the share of the noise's variance that is left in it. A new
 * frame is weighed in as a Kalman filter would. Where the 5x5 differences are more than noise
 * explains, something has moved, and the estimate counts for little. The output then smooths what
 * noise is left over 13 neighbours that are alike. That is not kept, so no blur builds up. */
#pragma once

#include "kernels/shared/affine.h"
#include "kernels/shared/pixels/job.h"

enum {
  CUF_DENOISE_WIDTH = 56, /* of a tile */
  CUF_DENOISE_HEIGHT = 24,
  CUF_DENOISE_THREADS = 256,
  CUF_DENOISE_REACH = 2, /* of each of the two windows */
  CUF_DENOISE_PITCH = CUF_DENOISE_WIDTH + 4 * CUF_DENOISE_REACH,
  CUF_DENOISE_ROWS = CUF_DENOISE_HEIGHT + 4 * CUF_DENOISE_REACH,

  /* The noise is measured in a grid of small squares. */
  CUF_NOISE_GRID = 16,
  CUF_NOISE_SQUARES = CUF_NOISE_GRID * CUF_NOISE_GRID,
  CUF_NOISE_SIDE = 8,
  CUF_NOISE_AREA = CUF_NOISE_SIDE * CUF_NOISE_SIDE,
  CUF_QUIET_PERCENTILE = 12,
  CUF_BUSY_PERCENTILE = 60,
};

/* The mean squares of a square's finest detail and of its change, each scaled so that noise gives
 * its variance. */
typedef struct {
  float detail, change;
} CufSquareEnergy;

typedef struct {
  CufSquareEnergy squares[CUF_NOISE_SQUARES];
  float variance; /* in codes */
  uint32_t is_cut;
} CufNoise;

/* A component. Its memory has the estimate in 256ths of a code, above a byte with the share. */
typedef struct {
  int32_t width, height; /* The memory's rows have no padding. */
  const uint32_t *before;
  uint32_t *after;
  CufTiling tiling;
} CufDenoisePart;

typedef struct {
  CufComponents in, out;
  CufDenoisePart parts[CUF_MAX_CHANNELS];
  int32_t n_parts;
  CufNoise *noise;      /* for each colour component */
  bool has_memory;      /* from the frame before */
  float given_variance; /* or 0 to measure it */
  float strength;       /* squared */
  float cut_variance;   /* A smaller change is never a cut. */
} CufDenoiseJob;

CUF_INLINE float
cuf_estimate_of (uint32_t memory)
{
  return (float) (int32_t) (memory >> 8) * (1.0F / 256);
}

CUF_INLINE float
cuf_share_of (uint32_t memory)
{
  return (float) (int32_t) (memory & 255) * (1.0F / 255);
}

typedef struct {
  float codes[CUF_NOISE_AREA],
      changes[CUF_NOISE_AREA]; /* The second are scaled as one frame's noise is. */
} CufNoiseSquare;

CUF_INLINE void
cuf_read_square (const CufDenoiseJob *job, int component, int index, int i, CufNoiseSquare *square)
{
  const CufDenoisePart *part = &job->parts[component];
  const int left = (2 * (index % CUF_NOISE_GRID) + 1) * cuf_max (part->width - CUF_NOISE_SIDE, 0) /
      (2 * CUF_NOISE_GRID),
            top = (2 * (index / CUF_NOISE_GRID) + 1) * cuf_max (part->height - CUF_NOISE_SIDE, 0) /
      (2 * CUF_NOISE_GRID);
  const int x = cuf_min (left + i % CUF_NOISE_SIDE, part->width - 1),
            y = cuf_min (top + i / CUF_NOISE_SIDE, part->height - 1);
  const uint32_t memory = part->before[y * part->width + x];
  const float code = cuf_sample_code (&job->in, job->in.sample_bytes, component, x, y),
              change = code - cuf_estimate_of (memory);

  square->codes[i] = code;
  square->changes[i] = change * (1 - 0.29F * cuf_share_of (memory));
}

/* Immerkær's mask gives nothing for a slope or a straight edge along an axis. */
CUF_INLINE CufSquareEnergy
cuf_measure_square (const CufNoiseSquare *square)
{
  float bends[CUF_NOISE_SIDE][CUF_NOISE_SIDE - 2];
  CufSquareEnergy energy = { 0, 0 };
  float sum = 0;

  CUF_UNROLL
  for (int row = 0; row < CUF_NOISE_SIDE; row++) {
    const float *codes = square->codes + row * CUF_NOISE_SIDE;

    CUF_UNROLL
    for (int i = 0; i < CUF_NOISE_SIDE; i++) {
      const float change = square->changes[row * CUF_NOISE_SIDE + i];

      sum += change;
      energy.change += change * change;
    }
    CUF_UNROLL
    for (int i = 0; i < CUF_NOISE_SIDE - 2; i++) {
      bends[row][i] = codes[i] - 2 * codes[i + 1] + codes[i + 2];

      const float detail = row < 2 ? 0 : bends[row - 2][i] - 2 * bends[row - 1][i] + bends[row][i];
      energy.detail += detail * detail;
    }
  }
  /* The last factors are what the quiet percentile of pure noise falls short by. A fade is no
   * change. */
  energy.detail *= 1 / (36.0F * (CUF_NOISE_SIDE - 2) * (CUF_NOISE_SIDE - 2) * 0.55F);
  energy.change =
      fabsf (energy.change - sum * sum / CUF_NOISE_AREA) * (1 / (CUF_NOISE_AREA * 0.8F));
  return energy;
}

/* Numbers that sort as the squares' energies do, and of which no two are equal. */
typedef struct {
  uint32_t detail, change;
} CufSquareKeys;

CUF_INLINE uint32_t
cuf_energy_key (float energy, int index)
{
  uint32_t bits;

  memcpy (&bits, &energy, sizeof bits);
  return bits / CUF_NOISE_SQUARES * CUF_NOISE_SQUARES + index;
}

/* Squares without any detail are borders or have clipped. They come last, and do not count. */
CUF_INLINE CufSquareKeys
cuf_square_keys (CufSquareEnergy energy, int index)
{
  const CufSquareKeys keys = { cuf_energy_key (energy.detail > 0 ? energy.detail : INFINITY, index),
    cuf_energy_key (energy.detail > 0 ? energy.change : INFINITY, index) };

  return keys;
}

typedef struct {
  float detail, change; /* at the quiet percentile */
  float busy_change;
} CufFrameEnergy;

/* Sets each member of `found` for which this square is at the percentile of the `count`. */
CUF_INLINE void
cuf_rank_square (
    const CufSquareKeys *keys, int count, int index, CufSquareEnergy own, CufFrameEnergy *found)
{
  int less_detail = 0, less_change = 0;

  for (int i = 0; i < CUF_NOISE_SQUARES; i++) {
    less_detail += keys[i].detail < keys[index].detail;
    less_change += keys[i].change < keys[index].change;
  }
  if (own.detail > 0 && less_detail == count * CUF_QUIET_PERCENTILE / 100)
    found->detail = own.detail;
  if (own.detail > 0 && less_change == count * CUF_QUIET_PERCENTILE / 100)
    found->change = own.change;
  if (own.detail > 0 && less_change == count * CUF_BUSY_PERCENTILE / 100)
    found->busy_change = own.change;
}

/* Detail overrates the noise of a fine texture, and underrates a camera's coarse noise. Change is
 * believed somewhat beyond the detail, if it is alike all over the frame, as noise is. Otherwise
 * the picture moves, and the noise is taken not to have grown. */
CUF_INLINE void
cuf_settle_noise (const CufDenoiseJob *job, CufFrameEnergy found, CufNoise *noise)
{
  const bool is_even = found.busy_change < 3.5F * found.change;
  const float most = 8 * found.detail, believed = found.change < most ? found.change : most;
  const float least = found.change < found.detail ? found.change : found.detail,
              now = is_even     ? believed
      : least < noise->variance ? least
                                : noise->variance;

  noise->is_cut = !job->has_memory ||
      (found.change > 9 * found.detail && found.change > job->cut_variance &&
          found.change > 4 * job->given_variance);
  if (job->given_variance > 0)
    noise->variance = job->given_variance;
  else
    noise->variance =
        noise->is_cut ? found.detail : noise->variance + 0.25F * (now - noise->variance);
}

/* A tile with its halo. Each step below needs the last one done, and takes a place in these. */
typedef struct {
  union {
    float changes[CUF_DENOISE_ROWS][CUF_DENOISE_PITCH],
        estimates[CUF_DENOISE_ROWS][CUF_DENOISE_PITCH];
  };
  uint32_t memories[CUF_DENOISE_ROWS][CUF_DENOISE_PITCH];
  float sums[CUF_DENOISE_ROWS][CUF_DENOISE_PITCH],
      squares[CUF_DENOISE_ROWS][CUF_DENOISE_PITCH]; /* along a row */
} CufDenoiseTile;

typedef struct {
  float variance, per_variance;
  bool is_cut;
} CufDenoiseLevel;

/* Alpha is kept as it is. */
CUF_INLINE CufDenoiseLevel
cuf_denoise_level (const CufDenoiseJob *job, int component)
{
  const bool is_alpha = component == CUF_ALPHA;
  const float variance = (is_alpha ? 0 : job->noise[component].variance * job->strength) + 1e-4F;
  const CufDenoiseLevel level = { variance, 1 / variance,
    is_alpha || job->noise[component].is_cut };

  return level;
}

CUF_INLINE void
cuf_denoise_compare (CufDenoiseTile *tile, int row, int i, float code, uint32_t memory)
{
  tile->memories[row][i] = memory;
  tile->changes[row][i] = code - cuf_estimate_of (memory);
}

CUF_INLINE void
cuf_denoise_sum (CufDenoiseTile *tile, int row, int i)
{
  const float *at = &tile->changes[row][i];

  tile->sums[row][i] = at[-2] + at[-1] + at[0] + at[1] + at[2];
  tile->squares[row][i] = fmaf (at[2], at[2],
      fmaf (at[1], at[1], fmaf (at[0], at[0], fmaf (at[-1], at[-1], at[-2] * at[-2]))));
}

CUF_INLINE float
cuf_denoise_column (const float (*rows)[CUF_DENOISE_PITCH], int row, int i)
{
  return (rows[row - 2][i] + rows[row - 1][i] + rows[row][i] + rows[row + 1][i] +
             rows[row + 2][i]) *
      (1.0F / 25);
}

/* The mean change finds a faint thing that moves, and the mean square a fine one. */
CUF_INLINE void
cuf_denoise_weigh (CufDenoiseTile *tile, CufDenoiseLevel level, int row, int i)
{
  const uint32_t memory = tile->memories[row][i];
  const float left = cuf_share_of (memory), expected = 1 + left,
              mean = cuf_denoise_column (tile->sums, row, i);
  const float fine = fmaf (
                  cuf_denoise_column (tile->squares, row, i), level.per_variance, -1.5F * expected),
              faint = fmaf (mean * mean, level.per_variance, -0.16F * expected);
  const float doubt = left + 2 * (fine > 0 ? fine : 0) + 4 * (faint > 0 ? faint : 0),
              gain = 1 - 1 / (doubt + 1);
  const float share = level.is_cut ? 1
      : gain > 0.06F               ? gain
                                   : 0.06F,
              estimate = fmaf (tile->changes[row][i], share, cuf_estimate_of (memory));

  tile->estimates[row][i] = estimate;
  tile->memories[row][i] =
      (uint32_t) (int32_t) (estimate * 256) << 8 | (uint32_t) (int32_t) fmaf (share, 255, 0.5F);
}

CUF_INLINE float
cuf_denoise_smooth (const CufDenoiseTile *tile, CufDenoiseLevel level, int row, int i)
{
  /* Each ring is four turns of one step. */
  const int steps[][2] = { { 1, 0 }, { 1, 1 }, { 2, 0 } };
  const float nearness[] = { 0.8F, 0.65F, 0.45F }, own = tile->estimates[row][i];
  const float likeness = 22 * level.variance * cuf_share_of (tile->memories[row][i]);
  float sum = 0, weights = likeness;

  CUF_UNROLL
  for (int ring = 0; ring < 3; ring++) {
    float ring_sum = 0, ring_weights = 0;
    int x = steps[ring][0], y = steps[ring][1];

    CUF_UNROLL
    for (int turn = 0; turn < 4; turn++) {
      const float difference = tile->estimates[row + y][i + x] - own,
                  margin = fmaf (-difference, difference, likeness),
                  weight = margin > 0 ? margin : 0;
      const int next_y = x;

      ring_sum = fmaf (weight, difference, ring_sum);
      ring_weights += weight;
      x = -y;
      y = next_y;
    }
    sum = fmaf (nearness[ring], ring_sum, sum);
    weights = fmaf (nearness[ring], ring_weights, weights);
  }
  return own + sum / weights;
}
