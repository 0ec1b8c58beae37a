/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tensors: dense arrays of numbers, whose last dimension varies fastest. */
#pragma once

#include "common/portable.h"

enum {
  CUF_TENSOR_RANK = 4
};

typedef enum {
  CUF_FLOAT32,
  CUF_FLOAT16,
  CUF_UINT8,
  CUF_N_NUMBER_TYPES
} CufNumberType;

/* The first dimension counts slots, each of which is one input of a model. */
typedef struct {
  CufNumberType type;
  int dims[CUF_TENSOR_RANK];
} CufTensorShape;

CUF_INLINE int
cuf_number_bytes (CufNumberType type)
{
  return type == CUF_FLOAT32 ? 4 : type == CUF_FLOAT16 ? 2 : 1;
}

CUF_INLINE size_t
cuf_slot_bytes (const CufTensorShape *shape)
{
  return (size_t) shape->dims[1] * shape->dims[2] * shape->dims[3] * cuf_number_bytes (shape->type);
}

CUF_INLINE size_t
cuf_tensor_bytes (const CufTensorShape *shape)
{
  return shape->dims[0] * cuf_slot_bytes (shape);
}
