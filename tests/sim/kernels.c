/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's kernels: the CPU code of each, on the job that its launch was given.
 *
 * That is the portable code, in slices from the last to the first. So whatever compares this driver
 * with the CPU backend also holds the vector code against the portable, and slices against a whole.
 */
#include "kernels/op.h"
#include "tests/sim/queue.h"
#include "tests/sim/weighing.h"

enum {
  SLICES = 3
};

typedef struct {
  const CufCpuKernel *cpu;
  max_align_t job[];
} Launch;

CUfunction
sim_kernel_find (const char *name)
{
  for (const CufOpClass *const *op = cuf_op_classes; *op; op++) {
    for (int i = 0; i < (*op)->n_kernels; i++) {
      if (g_str_equal (name, (*op)->kernels[i].name))
        return (CUfunction) & (*op)->kernels[i];
    }
  }
  return NULL;
}

static void
run_launch (void *data)
{
  Launch *launch = data;
  const CufCpuKernel *cpu = launch->cpu;
  const int n_slices = !cpu ? 0 : cpu->is_sliced ? SLICES : 1;
  const SimWeighing weighing = sim_weighing_begin (cpu, launch->job);

  for (int slice = n_slices; slice-- > 0;) {
    g_autofree void *scratch = g_malloc (cpu->scratch_bytes ? cpu->scratch_bytes (launch->job) : 0);

    cpu->run (launch->job, scratch, (CufSlice){ slice, n_slices });
  }
  sim_weighing_end (&weighing);
  counts.queued_kernels--;
}

void
sim_kernel_queue (CUfunction function, CUstream stream, const void *job)
{
  const CufKernel *kernel = (const CufKernel *) function;
  Launch *launch = g_malloc (sizeof *launch + kernel->job_size);

  launch->cpu = kernel->cpu;
  memcpy (launch->job, job, kernel->job_size);
  counts.queued_kernels++;
  sim_queue (stream, run_launch, launch);
}
