/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's kernels: the CPU code, on the job that the launch was given. */
#include "kernels/canny/job.h"
#include "kernels/compare/job.h"
#include "kernels/mirror/job.h"
#include "kernels/resize/job.h"
#include "kernels/warp/job.h"
#include "tests/sim/queue.h"

struct CUfunc_st {
  const char *prefix;
  size_t job_size;
  void (*run) (void *job);
};

static void
run_mirror (void *job)
{
  cuf_mirror_cpu (job);
}

static void
run_warp (void *job)
{
  cuf_warp_cpu (job);
}

static void
run_bake (void *job)
{
  cuf_warp_bake_cpu (job);
}

static void
run_compare (void *job)
{
  cuf_compare_cpu (job);
}

static void
run_resize (void *data)
{
  const CufResizeJob *job = data;
  g_autofree void *scratch =
      g_malloc (cuf_resize_cpu_scratch (job->src[0].width, job->dst[0].width));

  cuf_resize_cpu (job, scratch);
}

static void *
canny_scratch (const CufCannyJob *job)
{
  return g_malloc (cuf_canny_cpu_scratch (job->grey.width, job->grey.height));
}

static void
run_grey (void *job)
{
  g_autofree void *scratch = canny_scratch (job);
  cuf_canny_grey_cpu (job, scratch);
}

static void
run_canny (void *job)
{
  g_autofree void *scratch = canny_scratch (job);
  cuf_canny_cpu (job, scratch);
}

CUfunction
sim_kernel_find (const char *name)
{
  /* Canny's last launch does the work of those before it. */
  static struct CUfunc_st kernels[] = {
    { "cuf_mirror_", sizeof (CufMirrorJob), run_mirror },
    { "cuf_resize_", sizeof (CufResizeJob), run_resize },
    { "cuf_warp_", sizeof (CufWarpJob), run_warp },
    { "cuf_bake_map", sizeof (CufBakeJob), run_bake },
    { "cuf_compare", sizeof (CufCompareJob), run_compare },
    { "cuf_canny_grey", sizeof (CufCannyGreyJob), run_grey },
    { "cuf_canny_paint", sizeof (CufCannyPaintJob), run_canny },
    { "cuf_canny_", 0, NULL },
  };

  for (int i = 0; i < CUF_N_ELEMENTS (kernels); i++) {
    if (g_str_has_prefix (name, kernels[i].prefix))
      return &kernels[i];
  }
  return NULL;
}

void
sim_kernel_queue (CUfunction kernel, CUstream stream, const void *job)
{
  sim_queue (stream, kernel->run, g_memdup2 (job, kernel->job_size));
}
