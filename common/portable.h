/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the C compiler and nvcc both need to read the per-pixel arithmetic. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CUF_INLINE static __device__ __forceinline__
#define CUF_CONSTANT static constexpr __host__ __device__ /* a template may call it too */
#define CUF_UNROLL _Pragma ("unroll")
#define CUF_NO_UNROLL _Pragma ("unroll 1")
#else
/* Always inlined, so that constant arguments specialise a loop as a template would. */
#define CUF_INLINE static inline __attribute__ ((always_inline))
#define CUF_CONSTANT CUF_INLINE
#define CUF_NO_UNROLL _Pragma ("GCC unroll 1")
/* With a sanitizer's checks, the unrolled loops would take minutes to compile. */
#ifdef CUF_IS_SANITIZED
#define CUF_UNROLL
#define CUF_UNROLL_LONG
#else
#define CUF_UNROLL _Pragma ("GCC unroll 16")
#define CUF_UNROLL_LONG _Pragma ("GCC unroll 32")
#endif
#endif

#define CUF_N_ELEMENTS(array) ((int) (sizeof (array) / sizeof ((array)[0])))

CUF_INLINE int
cuf_min (int a, int b)
{
  return a < b ? a : b;
}

CUF_INLINE int
cuf_max (int a, int b)
{
  return a > b ? a : b;
}

CUF_INLINE int
cuf_abs (int value)
{
  return value < 0 ? -value : value;
}

CUF_INLINE int
cuf_clamp (int value, int low, int high)
{
  return cuf_min (cuf_max (value, low), high);
}

CUF_INLINE int
cuf_div_up (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

CUF_INLINE int
cuf_round_up (int value, int multiple)
{
  return cuf_div_up (value, multiple) * multiple;
}

/* Divides by 2^bits to the nearest integer, halves upwards. */
CUF_INLINE int32_t
cuf_round_shift (int32_t value, int bits)
{
  return (value + (1 << (bits - 1))) >> bits;
}

CUF_INLINE int64_t
cuf_round_shift64 (int64_t value, int bits)
{
  return (value + ((int64_t) 1 << (bits - 1))) >> bits;
}
