/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/kernels.h"
#include "kernels/vector.h"

CUF_INLINE void
move_units (const CufPackJob *job, CufPackingKind kind, bool to_planes, CufSlice slice)
{
  CUF_FOR_EACH_IN_SLICE (y, slice, job->rows) {
    for (int x = 0; x < job->units; x++) {
      if (to_planes)
        cuf_spread_unit (job, kind, x, y, cuf_load_unit (job, kind, x, y));
      else
        cuf_store_unit (job, kind, x, y, cuf_gather_unit (job, kind, x, y));
    }
  }
}

static void
to_planes (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufPackJob job = *(const CufPackJob *) data;

  CUF_WITH_PACKING (move_units, &job, true, slice)
}

static void
from_planes (const void *data, void *scratch, CufSlice slice)
{
  const CufPackJob job = *(const CufPackJob *) data;

  CUF_WITH_PACKING (move_units, &job, false, slice)
}

const CufCpuKernel cuf_to_planes_cpu = { to_planes, .is_sliced = true };
const CufCpuKernel cuf_from_planes_cpu = { from_planes, .is_sliced = true };

CUF_INLINE void
copy_samples (uint8_t *restrict to, int to_step, const uint8_t *from, int from_step, int count)
{
  for (ptrdiff_t i = 0; i < count; i++)
    to[i * to_step] = from[i * from_step];
}

static void
move_samples (const void *data, void *scratch, CufSlice slice)
{
  const CufWovenJob *job = data;

  for (int grid = 0; grid < 2; grid++) {
    const CufGrid *src = &job->src[grid], *dst = &job->dst[grid];
    const int count = dst->width * dst->channels;

    CUF_FOR_EACH_IN_SLICE (y, slice, dst->height) {
      if (cuf_grid_is_dense (dst))
        copy_samples (cuf_grid_row (dst, y), 1, cuf_grid_row (src, y), 2, count);
      else
        copy_samples (cuf_grid_row (dst, y), 2, cuf_grid_row (src, y), 1, count);
    }
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_woven_cpu, move_samples, .is_sliced = true);
