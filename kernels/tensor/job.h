/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a slot's numbers are, for the CPU and the GPU alike.
 *
 * Each grid of the source is filtered down its columns, then along its rows, always from the first
 * tap to the last. The three components become codes from 0 to 255, which are then normalised.
 * Every region has a scale of its own, so weights are worked out where they are used. */
#pragma once

#include <math.h>

#include "common/grid.h"
#include "common/limits.h"
#include "common/tensor.h"
#include "kernels/tiling.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

enum {
  CUF_TENSOR_THREADS = 256,
  CUF_TENSOR_TILE_WIDTH = 64,
  CUF_TENSOR_TILE_HEIGHT = 16,
  CUF_COLORS = 3, /* components of a source, and at most of a slot */
};

/* How outputs lie among a grid's samples, in one direction. Positions have 32 fractional bits. */
typedef struct {
  int64_t origin, stride; /* of the outputs' centres */
  int64_t reach;          /* of the filter, to each side */
  float slope;            /* turns samples into the filter's own unit; 0 takes the nearest alone */
  int32_t last_sample;
} CufTensorAxis;

typedef struct {
  CufGrid grid;
  CufTensorAxis x, y;
  /* By component: how many samples after a pixel's first it lies, or -1 if in another grid. */
  int32_t places[CUF_COLORS];
  uint32_t data_mask; /* the bits of a 16-bit sample that count */
} CufTensorSource;

typedef struct {
  CufRect content; /* empty for a spare slot */
  int32_t n_sources;
  float gains[CUF_COLORS][CUF_COLORS], offsets[CUF_COLORS]; /* by channel, from the components */
  CufTensorSource sources[CUF_MAX_GRIDS];
} CufTensorSlot;

typedef struct {
  uint8_t *data;
  int32_t n_slots, width, height, channels;
  int32_t pixel_step, channel_step; /* in numbers */
  int32_t type;
  float scales[CUF_COLORS], shifts[CUF_COLORS]; /* from codes to values */
  float border[CUF_COLORS];                     /* as codes */
  CufTiling tiling;                             /* of one slot */

  /* A single slot travels in the job, which spares it the copy of a table. */
  const CufTensorSlot *table;
  CufTensorSlot only;
} CufTensorJob;

/* The samples that one output is made of. Those beyond the grid are left out. */
typedef struct {
  int first, last;
  int whole; /* the centre is this plus `fraction` */
  float fraction;
} CufTaps;

CUF_INLINE CufTaps
cuf_taps (const CufTensorAxis *axis, int output)
{
  const int64_t centre = axis->origin + output * axis->stride;
  CufTaps taps;

  taps.first = cuf_clamp ((int) ((centre - axis->reach) >> 32) + 1, 0, axis->last_sample);
  taps.last = cuf_clamp ((int) ((centre + axis->reach - 1) >> 32), taps.first, axis->last_sample);
  if (axis->slope == 0)
    taps.last = taps.first;
  taps.whole = (int) (centre >> 32);
  taps.fraction = (float) ((uint32_t) centre >> 8) * 0x1p-24F;
  return taps;
}

/* The triangle, or Catmull and Rom's cubic, at the tap that lies `steps` after `taps->whole`. */
CUF_INLINE float
cuf_tap_weight (const CufTaps *taps, float steps, float slope, bool cubic)
{
  const float x = fabsf (steps - taps->fraction) * slope;

  if (!cubic)
    return 1 - x;
  return x < 1 ? (1.5F * x - 2.5F) * x * x + 1 : ((2.5F - 0.5F * x) * x - 4) * x + 2;
}

CUF_INLINE float
cuf_slot_code (const CufTensorSlot *slot, int channel, float first, float second, float third)
{
  /* A float this large has no fraction, so adding it rounds, with ties to even. */
  const float rounder = 0x1.8p23F, *gains = slot->gains[channel];
  const float code =
      gains[0] * first + gains[1] * second + gains[2] * third + slot->offsets[channel];

#ifdef __CUDACC__
  return fminf (fmaxf (code, 0), 255) + rounder - rounder;
#else
  return (code < 0 ? 0 : code > 255 ? 255 : code) + rounder - rounder;
#endif
}

/* The nearest float16, with ties to even. */
CUF_INLINE uint16_t
cuf_float16_bits (float value)
{
#ifdef __CUDACC__
  return __half_as_ushort (__float2half_rn (value));
#else
  const uint32_t infinity = 0x7c00, spare_bits = 13, exponent_change = (127 - 15) << 23;
  const uint32_t sign = signbit (value) ? 0x8000 : 0;
  float size = fabsf (value);
  uint32_t bits;

  if (size >= 65520)
    return (uint16_t) (sign | infinity);
  /* Subnormals count steps of 2^-24, as the last bits of a float just above a half do. */
  const bool subnormal = size < 0x1p-14F;
  size += subnormal ? 0.5F : 0;
  memcpy (&bits, &size, sizeof bits);
  if (subnormal)
    return (uint16_t) (sign | (bits & 0xffff));
  bits += (1 << (spare_bits - 1)) - 1 + (bits >> spare_bits & 1);
  return (uint16_t) (sign | (bits - exponent_change) >> spare_bits);
#endif
}

/* Where a slot's numbers start. */
CUF_INLINE uint8_t *
cuf_slot_data (const CufTensorJob *job, int slot, CufNumberType type)
{
  return job->data +
      (size_t) slot * (job->width * job->height * job->channels * cuf_number_bytes (type));
}

/* `type` repeats the job's, so that a caller can give it as a constant. */
CUF_INLINE void
cuf_slot_store (
    const CufTensorJob *job, CufNumberType type, uint8_t *data, int pixel, int channel, float code)
{
  const int index = pixel * job->pixel_step + channel * job->channel_step;
  const float value = code * job->scales[channel] + job->shifts[channel];

  if (type == CUF_FLOAT32)
    ((float *) data)[index] = value;
  else if (type == CUF_FLOAT16)
    ((uint16_t *) data)[index] = cuf_float16_bits (value);
  else
    data[index] = (uint8_t) code;
}
