/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's kernels: the CPU code, on the job that the launch was given. */
#include "kernels/canny/job.h"
#include "kernels/compare/job.h"
#include "kernels/mirror/job.h"
#include "kernels/resize/sparse.h"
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

/* The weight of an output's first tap, and the inputs of both. */
static int
find_taps (const CufSparseAxis *axis, int output, int inputs[2])
{
  inputs[0] = cuf_sparse_first_input (axis, output);
  inputs[1] = cuf_min (inputs[0] + 1, axis->inputs - 1);
  return axis->taps == 1 ? 1 << CUF_NARROW_WEIGHT_BITS
                         : axis->weights[(ptrdiff_t) output * axis->taps];
}

static int
sample_offset (const CufSparseGrid *grid, int x, int channel)
{
  return x * grid->step + channel * grid->step / grid->channels;
}

static int
sparse_sample (const CufSparseGrid *grid, CufBits bits, int x, int y, int channel)
{
  const int one = 1 << CUF_NARROW_WEIGHT_BITS, bytes = bits.depth > 8 ? 2 : 1;
  int columns[2], rows[2], codes[2][2], middles[2];
  const int left = find_taps (&grid->x, x, columns), upper = find_taps (&grid->y, y, rows);

  if (!cuf_rect_contains (&grid->content, x, y))
    return (int) (grid->border >> 8 * bytes * channel);
  for (int i = 0; i < 4; i++)
    codes[i / 2][i % 2] = cuf_bits_decode (bits,
        cuf_load_sample (grid->src + (ptrdiff_t) rows[i % 2] * grid->src_pitch +
                sample_offset (grid, columns[i / 2], channel),
            bytes));
  if (left == one && upper == one)
    return cuf_bits_encode (bits, codes[0][0]);
  for (int i = 0; i < 2; i++)
    middles[i] = cuf_round_shift (codes[i][0] * upper + codes[i][1] * (one - upper),
        cuf_resize_middle_shift (false, bits.depth));
  return cuf_bits_encode (
      bits, cuf_resize_direct_code (middles[0] * left + middles[1] * (one - left), bits.depth));
}

/* The CPU backend has no code for this job. */
static void
run_sparse (void *data)
{
  const CufSparseJob *job = data;

  for (const CufSparseGrid *grid = job->grids; grid < job->grids + CUF_MAX_GRIDS; grid++) {
    for (int y = 0; y < grid->height; y++) {
      for (int i = 0; i < grid->width * grid->channels; i++) {
        const int x = i / grid->channels, channel = i % grid->channels;

        cuf_store_sample (
            grid->dst + (ptrdiff_t) y * grid->dst_pitch + sample_offset (grid, x, channel),
            job->bits.depth > 8 ? 2 : 1, sparse_sample (grid, job->bits, x, y, channel));
      }
    }
  }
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
    { "cuf_resize_nearest", sizeof (CufSparseJob), run_sparse },
    { "cuf_resize_pairs", sizeof (CufSparseJob), run_sparse },
    { "cuf_resize_enlarge", sizeof (CufSparseJob), run_sparse },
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

typedef struct {
  CUfunction kernel;
  max_align_t job[];
} Launch;

static void
run_launch (void *data)
{
  Launch *launch = data;

  if (launch->kernel->run)
    launch->kernel->run (launch->job);
  counts.queued_kernels--;
}

void
sim_kernel_queue (CUfunction kernel, CUstream stream, const void *job)
{
  Launch *launch = g_malloc (sizeof *launch + kernel->job_size);

  launch->kernel = kernel;
  memcpy (launch->job, job, kernel->job_size);
  counts.queued_kernels++;
  sim_queue (stream, run_launch, launch);
}
