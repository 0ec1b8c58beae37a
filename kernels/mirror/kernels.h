/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/mirror/job.h"

extern const CufCpuKernel cuf_mirror_cpu;

/* clang-format off */
#define CUF_MIRROR_KERNELS(X) \
  X (mirror_flip_aligned, CufMirrorJob, &cuf_mirror_cpu, flip_aligned, CUF_MIRROR_THREADS) \
  X (mirror_flip, CufMirrorJob, &cuf_mirror_cpu, flip, CUF_MIRROR_THREADS) \
  X (mirror_turn, CufMirrorJob, &cuf_mirror_cpu, turn, CUF_MIRROR_THREADS)
/* clang-format on */
