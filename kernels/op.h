/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An operation: planned once from parameters, then run for each frame.
 *
 * Each has a cuf_NAME_class and a cuf_NAME_plan(), which may be called again between frames. A
 * run allocates nothing, waits for nothing and touches no global state. After a failed plan, an
 * operation must be planned again before it runs. */
#pragma once

#include "common/buffer.h"
#include "common/image.h"

enum {
  CUF_MAX_KERNELS = 48
};

typedef struct CufOp CufOp;

typedef struct {
  size_t size; /* of the operation's own struct, which starts with a CufOp */
  const void *fatbin;
  const char *const *kernel_names; /* ends with NULL */
  bool (*run) (CufOp *op, const CufImage *src, const CufImage *dst, CufError *error);
  void (*clear) (CufOp *op); /* optional */
} CufOpClass;

struct CufOp {
  const CufOpClass *klass;
  CufStream stream;
  void *kernels[CUF_MAX_KERNELS]; /* in the order of their names */
};

/* `stream` must outlive the operation. */
CufOp *cuf_op_new (const CufOpClass *klass, CufStream stream, CufError *error);
void cuf_op_free (CufOp *op);

/* The images match the planned pictures, lie where the stream's work runs and do not overlap. */
bool cuf_op_run (CufOp *op, const CufImage *src, const CufImage *dst, CufError *error);

#if CUF_HAVE_CUDA
#define CUF_DECLARE_FATBIN(name) extern const long long cuf_##name##_fatbin[]
#define CUF_FATBIN(name) cuf_##name##_fatbin
#else
#define CUF_DECLARE_FATBIN(name) struct cuf_no_fatbin
#define CUF_FATBIN(name) NULL
#endif
