/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers of about 46 bits as the sum of two floats, after Dekker (1971). Most cards run float64 at
 * a 64th of the rate of float32, which makes this several times as fast there. */
#pragma once

#include <math.h>

#include "common/portable.h"

typedef struct {
  float high, low;
} CufFloatPair;

CUF_INLINE CufFloatPair
cuf_float_pair (float value)
{
  const CufFloatPair result = { value, 0 };

  return result;
}

#ifndef __CUDACC__
static inline CufFloatPair
cuf_float_pair_of_double (double value)
{
  return (CufFloatPair){ (float) value, (float) (value - (float) value) };
}
#endif

/* `rest` is the smaller. */
CUF_INLINE CufFloatPair
cuf_float_pair_join (float most, float rest)
{
  const float sum = most + rest;
  const CufFloatPair result = { sum, rest - (sum - most) };

  return result;
}

/* Exact, for a power of two. */
CUF_INLINE CufFloatPair
cuf_float_pair_scale (CufFloatPair a, float factor)
{
  const CufFloatPair result = { a.high * factor, a.low * factor };

  return result;
}

CUF_INLINE CufFloatPair
cuf_float_pair_add (CufFloatPair a, CufFloatPair b)
{
  const float sum = a.high + b.high, of_b = sum - a.high;

  return cuf_float_pair_join (sum, (a.high - (sum - of_b)) + (b.high - of_b) + (a.low + b.low));
}

CUF_INLINE CufFloatPair
cuf_float_pair_multiply (CufFloatPair a, CufFloatPair b)
{
  const float product = a.high * b.high;

  return cuf_float_pair_join (
      product, fmaf (a.high, b.low, fmaf (a.low, b.high, fmaf (a.high, b.high, -product))));
}

/* a * b + c */
CUF_INLINE CufFloatPair
cuf_float_pair_multiply_add (CufFloatPair a, CufFloatPair b, CufFloatPair c)
{
  return cuf_float_pair_add (cuf_float_pair_multiply (a, b), c);
}

/* c - a * b, where the two nearly cancel. */
CUF_INLINE float
cuf_float_pair_remainder (CufFloatPair a, float b, CufFloatPair c)
{
  return fmaf (-a.high, b, c.high) + fmaf (-a.low, b, c.low);
}

CUF_INLINE CufFloatPair
cuf_float_pair_divide (CufFloatPair a, CufFloatPair b)
{
  const float rough = a.high / b.high;

  return cuf_float_pair_join (rough, cuf_float_pair_remainder (b, rough, a) / b.high);
}

/* Of a number above 0. */
CUF_INLINE CufFloatPair
cuf_float_pair_root (CufFloatPair a)
{
  const float rough = sqrtf (a.high);

  return cuf_float_pair_join (
      rough, cuf_float_pair_remainder (cuf_float_pair (rough), rough, a) / (2 * rough));
}

/* The nearest integer, which must fit. */
CUF_INLINE int32_t
cuf_float_pair_round (CufFloatPair a)
{
  const float whole = rintf (a.high);

  return (int32_t) whole + (int32_t) rintf (a.high - whole + a.low);
}
