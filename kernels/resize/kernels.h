/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/resize/sparse.h"
#include "kernels/resize/tables.h"

extern const CufCpuKernel cuf_resize_cpu, cuf_sparse_cpu, cuf_tables_cpu;

/* clang-format off */
/* The families of input formats, each with its name and its Layout in family.cuh. */
#define CUF_RESIZE_FAMILIES(F, ...) \
  F (grey, GreyFamily, __VA_ARGS__) \
  F (planes, PlanesFamily, __VA_ARGS__) \
  F (deep_planes, DeepPlanesFamily, __VA_ARGS__) \
  F (422, Packed422Family, __VA_ARGS__) \
  F (rgb, RgbFamily, __VA_ARGS__) \
  F (rgba, RgbaFamily, __VA_ARGS__)

/* One family's kernel of a kind. `function` and `blocks` are templates of a Layout and a bool,
 * so their names and arguments cannot be put in brackets. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CUF_FAMILY_KERNEL(family, Family, X, kind, Job, cpu, threads, function, variant, blocks) \
  X (resize_##kind##_##family, Job, cpu, (function<Family, variant>), threads, \
      blocks<Family, variant>)
/* NOLINTEND(bugprone-macro-parentheses) */

#define CUF_SPARSE_KERNELS(X, kind, function, variant, blocks) \
  CUF_RESIZE_FAMILIES (CUF_FAMILY_KERNEL, X, kind, CufSparseJob, &cuf_sparse_cpu, \
      CUF_SPARSE_THREADS, function, variant, blocks)
#define CUF_BANDS_KERNELS(X, kind, tall) \
  CUF_RESIZE_FAMILIES (CUF_FAMILY_KERNEL, X, kind, CufResizeJob, &cuf_resize_cpu, \
      CUF_BANDS_THREADS, resize_bands, tall, BANDS_BLOCKS)

#define CUF_RESIZE_KERNELS(X) \
  CUF_SPARSE_KERNELS (X, nearest, resize_sparse, true, SPARSE_BLOCKS) \
  CUF_SPARSE_KERNELS (X, pairs, resize_sparse, false, SPARSE_BLOCKS) \
  CUF_SPARSE_KERNELS (X, enlarge, enlarge, false, ENLARGE_BLOCKS) \
  CUF_BANDS_KERNELS (X, short, false) \
  CUF_BANDS_KERNELS (X, tall, true) \
  X (resize_general, CufResizeJob, &cuf_resize_cpu, resize_general, CUF_GENERAL_THREADS, \
      CUF_GENERAL_BLOCKS) \
  X (resize_tables, CufTablesJob, &cuf_tables_cpu, fill_tables, CUF_TABLES_THREADS)
/* clang-format on */
