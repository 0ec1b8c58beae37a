/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of sampling between pixels, for every geometric operation.
 *
 * Positions have 12 bits of fraction. Rows are filtered, then the column, and nothing is rounded
 * in between. */
#pragma once

#include <math.h>

#include "common/border.h"
#include "common/grid.h"
#include "common/limits.h"
#include "kernels/floatpair.h"

typedef enum {
  CUF_SAMPLE_NEAREST,
  CUF_SAMPLE_BILINEAR,
  CUF_SAMPLE_CATROM,
  CUF_N_SAMPLE_METHODS
} CufSampleMethod;

enum {
  CUF_FRACTION_BITS = 12,
  CUF_ONE_PIXEL = 1 << CUF_FRACTION_BITS,
  CUF_FARTHEST = 1 << 18, /* pixels, in a CufFixedPoint */
  /* Cubic weights for 8-bit samples, whose sums just fit 32 bits, and for deeper ones. */
  CUF_CUBIC_BITS = 11,
  CUF_DEEP_CUBIC_BITS = 22,
};

#define CUF_NOWHERE INT32_MIN

/* A position among a grid's samples. An x of CUF_NOWHERE gives the border colour in any mode. */
typedef struct {
  int32_t x, y;
} CufFixedPoint;

/* The same taken apart, which reaches further. */
typedef struct {
  int32_t x, y;
  int32_t fraction_x, fraction_y;
} CufPosition;

CUF_INLINE CufPosition
cuf_split_position (int64_t x, int64_t y)
{
  CufPosition position = { (int32_t) (x >> CUF_FRACTION_BITS), (int32_t) (y >> CUF_FRACTION_BITS),
    (int32_t) x & (CUF_ONE_PIXEL - 1), (int32_t) y & (CUF_ONE_PIXEL - 1) };
  return position;
}

CUF_INLINE CufPosition
cuf_position_of (CufFixedPoint point)
{
  CufPosition position = cuf_split_position (point.x, point.y);

  if (point.x == CUF_NOWHERE)
    position.x = CUF_NOWHERE;
  return position;
}

/* Brings it within reach as cuf_border_fold() does. */
CUF_INLINE int32_t
cuf_fixed_coordinate (CufBorderMode mode, CufFloatPair coordinate, int size)
{
  const float period = (float) cuf_border_period (mode, size), limit = (float) CUF_FARTHEST;

  /* A float counts the periods only roughly, so a second round takes off what the first left. */
  for (int i = 0; i < 2 && period > 0 && fabsf (coordinate.high) > limit; i++)
    coordinate = cuf_float_pair_multiply_add (
        cuf_float_pair (-period), cuf_float_pair (floorf (coordinate.high / period)), coordinate);
  if (!(fabsf (coordinate.high) < limit))
    coordinate = cuf_float_pair (coordinate.high < 0 ? -limit : limit);
  return cuf_float_pair_round (cuf_float_pair_scale (coordinate, (float) CUF_ONE_PIXEL));
}

/* How many taps a method takes each way. */
CUF_INLINE int
cuf_sample_taps (CufSampleMethod method)
{
  return 1 << method;
}

CUF_INLINE int
cuf_first_tap (CufSampleMethod method, int whole, int fraction)
{
  return whole +
      (method == CUF_SAMPLE_NEAREST         ? fraction >> (CUF_FRACTION_BITS - 1)
              : method == CUF_SAMPLE_CATROM ? -1
                                            : 0);
}

/* Catmull-Rom weights that sum to 2^bits. With a = t(1 - t)^2 / 2 and b = t^2(1 - t) / 2, they are
 * -a, 1 - t + 2a - b, t - a + 2b and -b. */
CUF_INLINE void
cuf_cubic_weights (int fraction, int bits, int32_t weights[4])
{
  const uint32_t t = fraction, rest = CUF_ONE_PIXEL - t, both = t * rest >> 2;
  const int32_t a = (int32_t) (both * rest >> 8), b = (int32_t) (both * t >> 8); /* Q27 */

  weights[0] = -cuf_round_shift (a, 27 - bits);
  weights[2] = cuf_round_shift ((fraction << 15) - a + 2 * b, 27 - bits);
  weights[3] = -cuf_round_shift (b, 27 - bits);
  weights[1] = (1 << bits) - weights[0] - weights[2] - weights[3];
}

typedef struct {
  int32_t x[4], y[4];
  int bits; /* of their products */
} CufTapWeights;

/* For the methods that filter. */
CUF_INLINE CufTapWeights
cuf_tap_weights (CufSampleMethod method, int sample_bytes, int fraction_x, int fraction_y)
{
  const int bits = sample_bytes == 1 ? CUF_CUBIC_BITS : CUF_DEEP_CUBIC_BITS;
  CufTapWeights weights = { { CUF_ONE_PIXEL - fraction_x, fraction_x },
    { CUF_ONE_PIXEL - fraction_y, fraction_y }, 2 * CUF_FRACTION_BITS };

  if (method == CUF_SAMPLE_CATROM) {
    cuf_cubic_weights (fraction_x, bits, weights.x);
    cuf_cubic_weights (fraction_y, bits, weights.y);
    weights.bits = 2 * bits;
  }
  return weights;
}

/* One channel's code, not yet clamped, from its taps row by row. */
CUF_INLINE int
cuf_interpolate (CufSampleMethod method, const CufTapWeights *weights, const int32_t *codes)
{
  const int taps = cuf_sample_taps (method);
  int64_t sum = 0;

  if (method == CUF_SAMPLE_NEAREST)
    return codes[0];
  CUF_UNROLL
  for (int y = 0; y < taps; y++) {
    int64_t row = 0;
    CUF_UNROLL
    for (int x = 0; x < taps; x++)
      row += (int64_t) weights->x[x] * codes[y * taps + x];
    /* A bilinear row fits 32 bits, which spares a GPU the full product. */
    sum += (method == CUF_SAMPLE_BILINEAR ? (int32_t) row : row) * weights->y[y];
  }
  return (int) cuf_round_shift64 (sum, weights->bits);
}

/* A grid, extended without end by a border rule. */
typedef struct {
  CufGrid grid;
  CufBits bits;
  CufBorderMode border_mode;
  uint16_t border[CUF_MAX_CHANNELS]; /* codes */
} CufSource;

CUF_INLINE int
cuf_inner_code (const CufSource *source, int sample_bytes, const uint8_t *at)
{
  const int sample = cuf_load_sample (at, sample_bytes);

  return sample_bytes == 1 ? sample : cuf_bits_decode (source->bits, sample);
}

/* `x` and `y` come from cuf_border_index(). */
CUF_INLINE int
cuf_source_code (const CufSource *source, int sample_bytes, int x, int y, int channel)
{
  return (x | y) < 0
      ? source->border[channel]
      : cuf_inner_code (source, sample_bytes, cuf_grid_at (&source->grid, x, y, channel));
}

CUF_INLINE void
cuf_store_border (const CufSource *source, int sample_bytes, uint8_t *out)
{
  for (int c = 0; c < source->grid.channels; c++, out += source->grid.channel_step)
    cuf_store_sample (out, sample_bytes, source->border[c] << source->bits.shift);
}

/* Writes one output pixel: the definition that every faster route follows. */
CUF_INLINE void
cuf_sample_pixel (
    const CufSource *source, CufSampleMethod method, int sample_bytes, CufPosition at, uint8_t *out)
{
  const int taps = cuf_sample_taps (method);
  int columns[4], rows[4];

  if (at.x == CUF_NOWHERE) {
    cuf_store_border (source, sample_bytes, out);
    return;
  }
  CUF_UNROLL
  for (int i = 0; i < taps; i++) {
    columns[i] = cuf_border_index (
        source->border_mode, cuf_first_tap (method, at.x, at.fraction_x) + i, source->grid.width);
    rows[i] = cuf_border_index (
        source->border_mode, cuf_first_tap (method, at.y, at.fraction_y) + i, source->grid.height);
  }

  const CufTapWeights weights =
      cuf_tap_weights (method, sample_bytes, at.fraction_x, at.fraction_y);
  for (int c = 0; c < source->grid.channels; c++, out += source->grid.channel_step) {
    int32_t codes[16];
    CUF_UNROLL
    for (int i = 0; i < taps * taps; i++)
      codes[i] = cuf_source_code (source, sample_bytes, columns[i % taps], rows[i / taps], c);
    cuf_store_sample (out, sample_bytes,
        cuf_bits_encode (source->bits, cuf_interpolate (method, &weights, codes)));
  }
}
