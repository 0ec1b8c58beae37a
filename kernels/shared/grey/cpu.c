/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/grey/kernels.h"

/* A blur needs its own working memory, and after that the sharp picture. */
static size_t
scratch_bytes (const void *data)
{
  const CufGreyJob *job = data;

  return job->blur.radius == 0
      ? 0
      : cuf_gaussian_scratch_bytes (job->dst.width) + (size_t) job->dst.pitch * job->dst.height;
}

static void
make_grey (const void *data, void *scratch)
{
  const CufGreyJob *job = data;
  /* A copy, which the compiler knows that no store changes. */
  const CufGreySource source = job->source;
  CufGrid sharp = job->dst;

  if (job->blur.radius > 0)
    sharp.data = (uint8_t *) scratch + cuf_gaussian_scratch_bytes (sharp.width);
  for (int y = 0; y < sharp.height; y++) {
    for (int x = 0; x < sharp.width; x++)
      cuf_grid_row (&sharp, y)[x] = (uint8_t) cuf_grey_pixel (&source, x, y);
  }
  if (job->blur.radius > 0)
    cuf_gaussian_cpu (&job->blur, &sharp, &job->dst, scratch);
}

const CufCpuKernel cuf_grey_cpu = { make_grey, scratch_bytes };
