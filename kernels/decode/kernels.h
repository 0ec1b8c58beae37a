/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/decode/job.h"
#include "kernels/decode/picture.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_decode_score_cpu, cuf_decode_choose_cpu, cuf_decode_picture_cpu;

/* clang-format off */
#define CUF_DECODE_KERNELS(X) \
  X (decode_score, CufDecodeJob, &cuf_decode_score_cpu, list_candidates, CUF_SCORE_THREADS) \
  X (decode_choose, CufDecodeJob, &cuf_decode_choose_cpu, choose, CUF_CHOOSE_THREADS) \
  X (decode_picture, CufPictureJob, &cuf_decode_picture_cpu, write_picture, \
      CUF_PICTURE_TILE_WIDTH * CUF_PICTURE_TILE_HEIGHT)
/* clang-format on */
