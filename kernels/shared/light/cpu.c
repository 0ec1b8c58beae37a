/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/light/kernels.h"
#include "kernels/vector.h"

CUF_INLINE void
change_rows (const CufLightJob *job, bool sub_x, bool sub_y, CufSlice slice)
{
  CUF_FOR_EACH_IN_SLICE (row, slice, job->quads.rows) {
    for (int column = 0; column < job->quads.columns; column++)
      cuf_light_quad (job, job->tables, sub_x, sub_y, column, row);
  }
}

static void
change_light (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufLightJob job = *(const CufLightJob *) data;

  if (job.quads.sub_y)
    change_rows (&job, true, true, slice);
  else if (job.quads.sub_x)
    change_rows (&job, true, false, slice);
  else
    change_rows (&job, false, false, slice);
}

CUF_DEFINE_VECTOR_KERNEL (cuf_light_cpu, change_light, .is_sliced = true);
