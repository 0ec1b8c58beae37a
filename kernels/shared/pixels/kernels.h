/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels and the CPU code of a step that is compiled ahead. The usual formats get patches. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/pixels/job.h"

/* A name, a patch's width, the bytes of a sample, the subsampling, and the components' places. The
 * words of the last plane may have their bytes in any order, if they hold whole pixels. */
/* clang-format off */
#define CUF_USUAL_ARRANGEMENTS(Y, ...) \
  CUF_COLOR_ARRANGEMENTS (Y, __VA_ARGS__) \
  Y (grey, 8, 1, 0, 0, CUF_PLACE (0, 0, 1), 0, 0, 0, __VA_ARGS__) \
  Y (grey16, 8, 2, 0, 0, CUF_PLACE (0, 0, 1), 0, 0, 0, __VA_ARGS__)
#define CUF_COLOR_ARRANGEMENTS(Y, ...) \
  Y (nv12, 8, 1, 1, 1, CUF_PLACE (0, 0, 1), CUF_PLACE (1, 0, 2), CUF_PLACE (1, 1, 2), 0, __VA_ARGS__) \
  Y (p010, 8, 2, 1, 1, CUF_PLACE (0, 0, 1), CUF_PLACE (1, 0, 2), CUF_PLACE (1, 1, 2), 0, __VA_ARGS__) \
  Y (i420, 8, 1, 1, 1, CUF_PLACE (0, 0, 1), CUF_PLACE (1, 0, 1), CUF_PLACE (2, 0, 1), 0, __VA_ARGS__) \
  Y (i010, 8, 2, 1, 1, CUF_PLACE (0, 0, 1), CUF_PLACE (1, 0, 1), CUF_PLACE (2, 0, 1), 0, __VA_ARGS__) \
  Y (yuy2, 8, 1, 1, 0, CUF_PLACE (0, 0, 2), CUF_PLACE (0, 1, 4), CUF_PLACE (0, 3, 4), 0, __VA_ARGS__) \
  Y (rgb, 4, 1, 0, 0, CUF_PLACE (0, 0, 3), CUF_PLACE (0, 1, 3), CUF_PLACE (0, 2, 3), 0, __VA_ARGS__) \
  Y (bgr, 4, 1, 0, 0, CUF_PLACE (0, 2, 3), CUF_PLACE (0, 1, 3), CUF_PLACE (0, 0, 3), 0, __VA_ARGS__) \
  Y (rgba, 4, 1, 0, 0, CUF_PLACE (0, 0, 4), CUF_PLACE (0, 1, 4), CUF_PLACE (0, 2, 4), CUF_PLACE (0, 3, 4), \
      __VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses): they are template arguments */
#define CUF_ARRANGEMENT(bytes, sub_x, sub_y, p0, p1, p2, p3) \
  Arrangement<bytes, sub_x, sub_y, p0, p1, p2, p3, (p2) != 0 && (p2) % 2 == 0>
#define CUF_PATCH_KERNEL(kind, width, bytes, sub_x, sub_y, p0, p1, p2, p3, X, name, Job, cpu, function) \
  X (name##_##kind, Job, cpu, \
      (map_usual<CUF_ARRANGEMENT (bytes, sub_x, sub_y, p0, p1, p2, p3), width, function>), \
      CUF_PIXEL_THREADS)

/* For an operation's list. `function` takes the job, the site and the codes. The first kernel has the
 * name as it is given. */
#define CUF_PIXEL_KERNELS(X, name, Job, cpu, function) \
  X (name, Job, cpu, map_any<function>, CUF_PIXEL_THREADS) \
  CUF_USUAL_ARRANGEMENTS (CUF_PATCH_KERNEL, X, name, Job, cpu, function)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#ifdef __CUDACC__
#include "kernels/shared/pixels/pixels.cuh"

template <typename A, int WIDTH, auto FUNCTION, typename Job>
CUF_INLINE void
map_usual (const Job &job)
{
  map_patches<A, A, WIDTH> (job.pixels, [&] (int x, int y, float *codes) {
    FUNCTION (&job, { x, y, A::place (1) != 0 && !A::sub_x (1) }, codes);
  });
}

template <auto FUNCTION, typename Job>
CUF_INLINE void
map_any (const Job &job)
{
  map_quads (job.pixels, [&] (int x, int y, float *codes) {
    FUNCTION (&job, { x, y, true }, codes);
  });
}
#endif
