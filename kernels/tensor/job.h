/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a slot's numbers are, for the CPU and the GPU alike.
 *
 * Each grid of the source is filtered down its columns, byte by byte and in integers. It is then
 * filtered along its rows in floats, always from the first tap to the last. The three components
 * become codes from 0 to 255, by way of a change of light if the source needs one, and those are
 * then normalised. Every region has a scale of its own, so weights are worked out where they are
 * used.
 *
 * A slot is worked on the way that its source lies, and is turned only as it is stored. */
#pragma once

#include <math.h>

#include "common/grid.h"
#include "common/limits.h"
#include "common/tensor.h"
#include "common/turn.h"
#include "kernels/shared/light/step.h"
#include "kernels/shared/weigh/texel.h"
#include "kernels/tiling.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

enum {
  CUF_TENSOR_BATCH_THREADS = 128,
  CUF_TENSOR_SINGLE_THREADS = 256, /* for a tensor of one slot */
  CUF_TENSOR_STEEP_BLOCKS = 8,     /* that share a tile which is reduced steeply */
  CUF_TENSOR_TILE_WIDTH = 32,
  CUF_TENSOR_TILE_HEIGHT = 32,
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
  uint32_t data_mask; /* the bits of a word of samples that count */
  float full_weight;  /* what a weight of 1 is in integers, down the columns */
  CufWeighing weighing;
} CufTensorSource;

typedef struct {
  CufRect content; /* before the turn; empty for a spare slot */
  int32_t n_sources;
  CufTurn turn;
  bool keeps_fractions; /* of its codes, which tell the samples of a deep source apart */
  bool converts;        /* false if the gains and offsets leave the components as they are */
  float gains[CUF_COLORS][CUF_COLORS], offsets[CUF_COLORS]; /* by channel, from the components */
  /* With these, the gains and offsets give R'G'B' from 0 to 1 instead. */
  const CufLightTables *light;
  CufTensorSource sources[CUF_COLORS];
} CufTensorSlot;

typedef struct {
  uint8_t *data;
  int32_t n_slots, width, height, channels;
  uint32_t pixel_bytes, channel_bytes, slot_bytes; /* from one to the next */
  int32_t type;
  float scales[CUF_COLORS], shifts[CUF_COLORS]; /* from codes to values */
  float border[CUF_COLORS];                     /* as codes */
  float from_rgb[CUF_COLORS][CUF_COLORS];       /* to codes, after a change of light */
  CufTiling tiling;                             /* of one slot */

  /* The table's entries are slots, cut short after the most sources that any of them may have. A
   * single slot travels in the job, which spares it the copy of a table. */
  const uint8_t *table;
  uint32_t entry_bytes;
  CufTensorSlot only;
} CufTensorJob;

CUF_INLINE const CufTensorSlot *
cuf_tensor_slot (const CufTensorJob *job, int index)
{
  return job->table ? (const CufTensorSlot *) (job->table + (size_t) index * job->entry_bytes)
                    : &job->only;
}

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

CUF_INLINE int
cuf_row_weight (const CufTensorSource *source, const CufTaps *taps, int row, bool cubic)
{
  const float weight = cuf_tap_weight (taps, (float) (row - taps->whole), source->y.slope, cubic);

  return (int) rintf (weight * source->full_weight);
}

/* The weighted sum of a column of samples, from those of its bytes. */
CUF_INLINE float
cuf_column_sum (const int32_t *byte_sums, int sample, int sample_bytes)
{
  const int32_t *own = byte_sums + sample * sample_bytes;

  return sample_bytes == 1 ? (float) own[0] : (float) own[0] + (float) own[1] * 256;
}

/* From 0 to 255, with ties to even. */
CUF_INLINE float
cuf_nearest_code (float value)
{
#ifdef __CUDACC__
  uint32_t code;

  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(code) : "f"(value));
  return (float) code;
#else
  /* A float this large has no fraction, so adding it rounds. */
  const float rounder = 0x1.8p23F;

  return (value < 0 ? 0 : value > 255 ? 255 : value) + rounder - rounder;
#endif
}

CUF_INLINE float
cuf_slot_mix (const CufTensorSlot *slot, int channel, const float components[CUF_COLORS])
{
  return cuf_dot (slot->gains[channel], components) + slot->offsets[channel];
}

CUF_INLINE float
cuf_slot_code (const CufTensorSlot *slot, float value)
{
  if (slot->keeps_fractions)
    return value > 255 ? 255 : value > 0 ? value : 0;
  return cuf_nearest_code (value);
}

/* Turns a pixel's components into its codes, for a slot whose light changes. */
CUF_INLINE void
cuf_slot_change_light (const CufTensorJob *job, const CufTensorSlot *slot, float pixel[CUF_COLORS])
{
  float rgb[] = { cuf_slot_mix (slot, 0, pixel), cuf_slot_mix (slot, 1, pixel),
    cuf_slot_mix (slot, 2, pixel) };

  cuf_change_light (slot->light, &slot->light->factors, rgb);
  CUF_UNROLL
  for (int c = 0; c < CUF_COLORS; c++)
    pixel[c] = cuf_slot_code (slot, cuf_dot (job->from_rgb[c], rgb));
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

/* Where the first number of a slot's channel lies. */
CUF_INLINE uint8_t *
cuf_slot_channel (const CufTensorJob *job, int slot, int channel)
{
  return job->data + (size_t) slot * job->slot_bytes + channel * job->channel_bytes;
}

/* `type` repeats the job's, so that a caller can give it as a constant. */
CUF_INLINE void
cuf_slot_store (const CufTensorJob *job, CufNumberType type, uint8_t *at, int channel, float code)
{
  const float value = code * job->scales[channel] + job->shifts[channel];

  if (type == CUF_FLOAT32)
    *(float *) at = value;
  else if (type == CUF_FLOAT16)
    *(uint16_t *) at = cuf_float16_bits (value);
  else
    *at = (uint8_t) code;
}
