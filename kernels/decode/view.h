/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a model's output where it lies, whatever its type and the order of its dimensions. */
#pragma once

#include "common/portable.h"

typedef enum {
  CUF_VALUE_FLOAT32,
  CUF_VALUE_FLOAT16,
  CUF_VALUE_UINT8,
  CUF_VALUE_INT32,
  CUF_VALUE_INT64
} CufValueType;

/* Each slot has items, such as anchors, and each item has fields. Distances count values. A zeroed
 * view is absent. */
typedef struct {
  const void *data;
  CufValueType type;
  int32_t first, slot_step, item_step, field_step;
} CufView;

typedef union {
  float value;
  uint32_t bits;
} CufFloatBits;

CUF_INLINE float
cuf_float_of_bits (uint32_t bits)
{
  CufFloatBits number;

  number.bits = bits;
  return number.value;
}

CUF_INLINE uint32_t
cuf_bits_of_float (float value)
{
  const CufFloatBits number = { value };

  return number.bits;
}

/* The product moves the exponent to float32's bias, and makes a subnormal number normal. */
CUF_INLINE float
cuf_float_of_float16 (uint32_t half)
{
  const uint32_t size = (half & 0x7fff) << 13;
  const uint32_t bits = size >= 0x7c00U << 13
      ? size | 0x7f800000
      : cuf_bits_of_float (cuf_float_of_bits (size) * 0x1p112F);

  return cuf_float_of_bits (bits | (half & 0x8000) << 16);
}

/* `type` is the view's. A constant specialises the caller's loop. */
CUF_INLINE float
cuf_view_read_as (const CufView *view, CufValueType type, int slot, int item, int field)
{
  const int at =
      view->first + slot * view->slot_step + item * view->item_step + field * view->field_step;

  switch (type) {
    case CUF_VALUE_FLOAT32:
      return ((const float *) view->data)[at];
    case CUF_VALUE_FLOAT16:
      return cuf_float_of_float16 (((const uint16_t *) view->data)[at]);
    case CUF_VALUE_UINT8:
      return ((const uint8_t *) view->data)[at];
    case CUF_VALUE_INT32:
      return (float) ((const int32_t *) view->data)[at];
    default:
      return (float) ((const int64_t *) view->data)[at];
  }
}

CUF_INLINE float
cuf_view_read (const CufView *view, int slot, int item, int field)
{
  return cuf_view_read_as (view, view->type, slot, item, field);
}
