/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize's and the warp's kernels weigh texels by alpha as they load and store them. Their CPU
 * code does not, since the CPU backend has passes for that. So the simulated driver adds them. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/weigh/texel.h"

typedef struct {
  uint8_t *copy;
  CufGrid dst;
  uint32_t restored_bits;
} SimWeighing;

/* Gives a job that weighs a weighed copy of its input instead. */
SimWeighing sim_weighing_begin (const CufCpuKernel *cpu, void *job);
void sim_weighing_end (const SimWeighing *self);
