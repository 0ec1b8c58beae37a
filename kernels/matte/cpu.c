/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/matte/kernels.h"

static void
apply (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufMatteJob job = *(const CufMatteJob *) data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job.alpha.height) {
    for (int x = 0; x < job.alpha.width; x++)
      cuf_matte_apply (&job, x, y);
  }
}

const CufCpuKernel cuf_matte_cpu = { apply, .is_sliced = true };
