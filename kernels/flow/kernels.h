/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/flow/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_flow_halve_cpu, cuf_flow_follow_cpu;

/* clang-format off */
#define CUF_FLOW_KERNELS(X) \
  X (flow_halve, CufHalveJob, &cuf_flow_halve_cpu, halve, (CUF_HALVE_WIDTH * CUF_HALVE_HEIGHT)) \
  X (flow_follow, CufFlowJob, &cuf_flow_follow_cpu, follow, CUF_FLOW_THREADS)
/* clang-format on */
