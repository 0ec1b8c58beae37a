/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/grey/kernels.h"

static void
make_grey (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufGreyJob job = *(const CufGreyJob *) data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job.dst.height) {
    for (int x = 0; x < job.dst.width; x++)
      cuf_grid_row (&job.dst, y)[x] = (uint8_t) cuf_grey_pixel (&job.source, x, y);
  }
}

static void
make_deep_luma (const void *data, void *scratch, CufSlice slice)
{
  const CufGreyJob job = *(const CufGreyJob *) data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job.dst.height) {
    for (int x = 0; x < job.dst.width; x++)
      cuf_store_deep_luma (&job, x, y, cuf_deep_luma (&job.source, x, y));
  }
}

const CufCpuKernel cuf_deep_luma_cpu = { make_deep_luma, .is_sliced = true };
const CufCpuKernel cuf_grey_cpu = { make_grey, .is_sliced = true };
