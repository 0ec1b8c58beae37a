/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/convert/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_convert_cpu;

/* clang-format off */
/* Each route has its kernel's name, the layout of its input, the input pixels in a cell, and whether
 * the output's chroma is subsampled. */
#define CUF_UNSCALED_ROUTES(R, X, name, Input) \
  R (X, name##_to_full, Input, 8, false) \
  R (X, name##_to_subsampled, Input, 8, true)
#define CUF_SCALED_ROUTES(R, X, name, Input, to_subsampled) \
  R (X, name##_doubled, Input, 4, to_subsampled) \
  R (X, name##_halved, Input, 16, to_subsampled)

#define CUF_CONVERT_ROUTES(R, X) \
  CUF_UNSCALED_ROUTES (R, X, nv12, LikeNv12) \
  CUF_UNSCALED_ROUTES (R, X, i420, LikeI420) \
  CUF_UNSCALED_ROUTES (R, X, p010, LikeP010) \
  CUF_UNSCALED_ROUTES (R, X, i010, LikeI010) \
  CUF_UNSCALED_ROUTES (R, X, yuy2, LikeYuy2) \
  CUF_UNSCALED_ROUTES (R, X, v210, LikeV210) \
  CUF_UNSCALED_ROUTES (R, X, rgbp, LikeRgbp) \
  CUF_UNSCALED_ROUTES (R, X, rgb, LikeRgb) \
  CUF_UNSCALED_ROUTES (R, X, rgba, LikeRgba) \
  CUF_UNSCALED_ROUTES (R, X, grey, LikeGrey) \
  CUF_UNSCALED_ROUTES (R, X, grey16, LikeGrey16) \
  CUF_UNSCALED_ROUTES (R, X, y210, LikeY210) \
  CUF_UNSCALED_ROUTES (R, X, rgbp16, LikeRgbp16) \
  CUF_UNSCALED_ROUTES (R, X, rgba64, LikeRgba64) \
  CUF_SCALED_ROUTES (R, X, nv12, LikeNv12, false) \
  CUF_SCALED_ROUTES (R, X, i420, LikeI420, false) \
  CUF_SCALED_ROUTES (R, X, rgba, LikeRgba, true)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments of a template */
#define CUF_CONVERT_KERNEL(X, name, Input, pixels, to_subsampled) \
  X (convert_##name, CufConvertJob, &cuf_convert_cpu, (convert<Input, pixels, to_subsampled>), \
      CUF_CONVERT_THREADS, (CONVERT_BLOCKS<Input, pixels>))
/* NOLINTEND(bugprone-macro-parentheses) */
#define CUF_CONVERT_KERNELS(X) CUF_CONVERT_ROUTES (CUF_CONVERT_KERNEL, X)
/* clang-format on */
