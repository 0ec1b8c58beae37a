/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/kernels.h"

static void
fill_tables (const void *data, void *scratch, CufSlice slice)
{
  const CufTablesJob *job = data;

  for (int index = 0; index < CUF_TABLES_AXES; index++) {
    for (int output = 0; output < cuf_tables_outputs (&job->resize); output++)
      cuf_tables_fill (job, index, output);
  }
}

const CufCpuKernel cuf_tables_cpu = { fill_tables };
