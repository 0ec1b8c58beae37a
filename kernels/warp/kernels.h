/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/warp/antialias.h"

extern const CufCpuKernel cuf_warp_cpu, cuf_antialias_cpu, cuf_halve_cpu, cuf_bake_map_cpu;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments of a template */
#define CUF_WARP_KERNEL(X, name, Cell, METHOD) \
  X (name, CufWarpJob, &cuf_warp_cpu, (warp_own_cell<Cell, METHOD>), CUF_WARP_THREADS, 8)
#define CUF_ANTIALIAS_KERNEL(X, name, METHOD, channels) \
  X (name##_##channels, CufAntialiasJob, &cuf_antialias_cpu, (antialias<METHOD, channels>), \
      CUF_ANTIALIAS_THREADS, (METHOD) == CUF_SAMPLE_CATROM && (channels) > 2 ? 3 : 4)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A route's kernels, in the order of CufSampleMethod. */
#define CUF_WARP_METHODS(X, route, Cell) \
  CUF_WARP_KERNEL (X, warp_##route##_nearest, Cell, CUF_SAMPLE_NEAREST) \
  CUF_WARP_KERNEL (X, warp_##route##_bilinear, Cell, CUF_SAMPLE_BILINEAR) \
  CUF_WARP_KERNEL (X, warp_##route##_catrom, Cell, CUF_SAMPLE_CATROM)

/* A method's antialiasing kernels, by the channels of a grid. */
#define CUF_ANTIALIAS_KERNELS(X, name, METHOD) \
  CUF_ANTIALIAS_KERNEL (X, name, METHOD, 1) CUF_ANTIALIAS_KERNEL (X, name, METHOD, 2) \
  CUF_ANTIALIAS_KERNEL (X, name, METHOD, 3) CUF_ANTIALIAS_KERNEL (X, name, METHOD, 4)

#define CUF_WARP_KERNELS(X) \
  CUF_WARP_METHODS (X, affine, AffineCell) \
  CUF_WARP_METHODS (X, projective, ProjectiveCell) \
  CUF_WARP_METHODS (X, baked, BakedCell) \
  CUF_ANTIALIAS_KERNELS (X, antialias_bilinear, CUF_SAMPLE_BILINEAR) \
  CUF_ANTIALIAS_KERNELS (X, antialias_catrom, CUF_SAMPLE_CATROM) \
  X (halve, CufHalveBatch, &cuf_halve_cpu, halve, CUF_HALVE_COLUMNS * CUF_HALVE_ROWS) \
  X (bake_map, CufBakeJob, &cuf_bake_map_cpu, bake_map, CUF_WARP_THREADS)
/* clang-format on */
