/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/kernels.h"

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
