/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An operation: planned once from parameters, then run for each frame.
 *
 * Each has a cuf_NAME_class and a cuf_NAME_plan(), which may be called again between frames. A
 * run waits for nothing and touches no global state. It allocates nothing either, except that the
 * CPU's working memory and the copies of frames that steps make grow to fit. After a failed plan,
 * an operation must be planned again before it runs. */
#pragma once

#include "common/buffer.h"
#include "common/image.h"
#include "kernels/kernel.h"

enum {
  CUF_MAX_STEPS = 7
};

/* The images of one run. They match the planned pictures and lie where the operation's stream
 * works. The output overlaps no input. */
typedef struct {
  const CufImage *in;
  int n_in;
  const CufImage *out; /* NULL for an operation that only measures, or that makes a tensor */
  uint8_t *tensor;     /* the numbers, for one that does */
} CufRun;

typedef void (*CufTask) (void *data, int index);

/* Threads, which whoever runs an operation on the CPU may lend it. */
typedef struct CufWorkers CufWorkers;
struct CufWorkers {
  int size;
  /* Calls the task for each index below the size, side by side, and waits for them all. */
  void (*share) (CufWorkers *workers, CufTask task, void *data);
};

typedef struct CufOp CufOp;
typedef struct CufOpClass CufOpClass;

struct CufOpClass {
  const char *name; /* of its fatbin */
  size_t size;      /* of the operation's own struct, which starts with a CufOp */
  const void *fatbin;
  const CufKernel *kernels;
  int n_kernels;
  /* The operations that this one is built from. It gets one of each, and plans and runs them. */
  const CufOpClass *steps[CUF_MAX_STEPS];

  /* NULL for a step that has functions of its own to run it. */
  bool (*run) (CufOp *op, const CufRun *run, CufError *error);
  void (*clear) (CufOp *op); /* optional */
  bool takes_packings;       /* so `run` gets such images as they are, and not planar copies */
};

typedef struct {
  void *function; /* a CUfunction, or NULL on the CPU */
  bool launched;  /* ever, which tells tests what they have covered */
} CufLoadedKernel;

struct CufOp {
  const CufOpClass *klass;
  CufStream stream;
  CufLoadedKernel *loaded; /* one for each of the class's kernels */
  CufOp *steps[CUF_MAX_STEPS];
  CufOp *extras;    /* the first of the steps that cuf_op_extra() has made */
  CufOp *next;      /* among its owner's extras */
  CufOp *outermost; /* itself, unless it is a step */
  /* Steps use those of the outermost. */
  CufBuffer cpu_scratch;
  CufWorkers *workers; /* its user's, or NULL */
};

/* Every operation and step that has kernels of its own. Ends with NULL. */
extern const CufOpClass *const cuf_op_classes[];

/* `stream` must outlive the operation. */
CufOp *cuf_op_new (const CufOpClass *klass, CufStream stream, CufError *error);
void cuf_op_free (CufOp *op);

/* A further step that only some plans or runs need. An operation has one of each class, from the
 * first call on. NULL on failure. */
CufOp *cuf_op_extra (CufOp *op, const CufOpClass *klass, CufError *error);

/* Goes on with another stream of the same GPU, which the caller has ordered after the last. */
void cuf_op_set_stream (CufOp *op, CufStream stream);

bool cuf_op_run (CufOp *op, const CufRun *run, CufError *error);

typedef bool (*CufRunFunction) (CufOp *op, const CufRun *run, CufError *error);
/* Calls `function` with a planar copy in place of each image that has a packing. `dense` asks for
 * NV16 in place of YUY2 and its like too. */
bool cuf_op_run_on_grids (
    CufOp *op, CufRunFunction function, const CufRun *run, bool dense, CufError *error);

/* The CPU counts as one multiprocessor with room for anything. */
const CufGpuLimits *cuf_op_limits (const CufOp *op);

/* Queues one of the class's kernels on the GPU, or runs its CPU code to the end. */
bool cuf_op_launch (
    CufOp *op, int kernel, const void *job, int blocks, int shared_bytes, CufError *error);

#if CUF_HAVE_CUDA
#define CUF_DECLARE_FATBIN(name) extern const long long cuf_##name##_fatbin[]
#define CUF_FATBIN(name) cuf_##name##_fatbin
#else
#define CUF_DECLARE_FATBIN(name) struct cuf_no_fatbin
#define CUF_FATBIN(name) NULL
#endif

/* Defines cuf_NAME_class, after CUF_DEFINE_KERNELS(). The rest are more of its fields. */
#define CUF_DEFINE_OP(NAME, Type, ...) \
  CUF_DECLARE_FATBIN (NAME); \
  const CufOpClass cuf_##NAME##_class = { .name = #NAME, \
    .size = sizeof (Type), \
    .fatbin = CUF_FATBIN (NAME), \
    .kernels = kernels, \
    .n_kernels = CUF_N_ELEMENTS (kernels), \
    __VA_ARGS__ }
