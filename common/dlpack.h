/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The structs of DLPack 1.0, through which frameworks share tensors. They are declared here because
 * distributions ship a header from before the versioned one. */
#pragma once

#include <stdint.h>

enum {
  CUF_DL_CPU = 1,
  CUF_DL_CUDA = 2
};

enum {
  CUF_DL_UINT = 1,
  CUF_DL_FLOAT = 2
};

enum {
  CUF_DL_READ_ONLY = 1,
  CUF_DL_IS_COPIED = 2
};

/* DLTensor */
typedef struct {
  void *data;
  int32_t device_type, device_id;
  int32_t ndim;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  int64_t *shape, *strides; /* in numbers, not in bytes */
  uint64_t byte_offset;
} CufDlTensor;

/* DLManagedTensor */
typedef struct CufDlManaged {
  CufDlTensor tensor;
  void *manager;
  void (*deleter) (struct CufDlManaged *self);
} CufDlManaged;

/* DLManagedTensorVersioned */
typedef struct CufDlVersioned {
  uint32_t major, minor;
  void *manager;
  void (*deleter) (struct CufDlVersioned *self);
  uint64_t flags;
  CufDlTensor tensor;
} CufDlVersioned;
