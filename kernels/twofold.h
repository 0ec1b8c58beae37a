/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers of about 46 bits as the sum of two floats, after Dekker (1971). Most cards run float64 at
 * a 64th of the rate of float32, which makes this several times as fast there. */
#pragma once

#include <math.h>

#include "common/portable.h"

typedef struct {
  float high, low;
} CufTwofold;

CUF_INLINE CufTwofold
cuf_twofold (float value)
{
  const CufTwofold result = { value, 0 };

  return result;
}

#ifndef __CUDACC__
static inline CufTwofold
cuf_twofold_of_double (double value)
{
  return (CufTwofold){ (float) value, (float) (value - (float) value) };
}
#endif

/* `rest` is the smaller. */
CUF_INLINE CufTwofold
cuf_twofold_join (float most, float rest)
{
  const float sum = most + rest;
  const CufTwofold result = { sum, rest - (sum - most) };

  return result;
}

/* Exact, for a power of two. */
CUF_INLINE CufTwofold
cuf_twofold_scale (CufTwofold a, float factor)
{
  const CufTwofold result = { a.high * factor, a.low * factor };

  return result;
}

CUF_INLINE CufTwofold
cuf_twofold_add (CufTwofold a, CufTwofold b)
{
  const float sum = a.high + b.high, of_b = sum - a.high;

  return cuf_twofold_join (sum, (a.high - (sum - of_b)) + (b.high - of_b) + (a.low + b.low));
}

CUF_INLINE CufTwofold
cuf_twofold_multiply (CufTwofold a, CufTwofold b)
{
  const float product = a.high * b.high;

  return cuf_twofold_join (
      product, fmaf (a.high, b.low, fmaf (a.low, b.high, fmaf (a.high, b.high, -product))));
}

/* a * b + c */
CUF_INLINE CufTwofold
cuf_twofold_multiply_add (CufTwofold a, CufTwofold b, CufTwofold c)
{
  return cuf_twofold_add (cuf_twofold_multiply (a, b), c);
}

/* c - a * b, where the two nearly cancel. */
CUF_INLINE float
cuf_twofold_remainder (CufTwofold a, float b, CufTwofold c)
{
  return fmaf (-a.high, b, c.high) + fmaf (-a.low, b, c.low);
}

CUF_INLINE CufTwofold
cuf_twofold_divide (CufTwofold a, CufTwofold b)
{
  const float rough = a.high / b.high;

  return cuf_twofold_join (rough, cuf_twofold_remainder (b, rough, a) / b.high);
}

/* Of a number above 0. */
CUF_INLINE CufTwofold
cuf_twofold_root (CufTwofold a)
{
  const float rough = sqrtf (a.high);

  return cuf_twofold_join (
      rough, cuf_twofold_remainder (cuf_twofold (rough), rough, a) / (2 * rough));
}

/* The nearest integer, which must fit. */
CUF_INLINE int32_t
cuf_twofold_round (CufTwofold a)
{
  const float whole = rintf (a.high);

  return (int32_t) whole + (int32_t) rintf (a.high - whole + a.low);
}
