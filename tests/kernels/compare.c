/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/compare/compare.h"

#include "tests/kernels/harness.h"

static int
code_in_crop (const Frame *frame, int component, int x, int y)
{
  return frame_code (frame, component,
      samples_in (&frame->whole, frame->crop, component, 0).first + x,
      samples_in (&frame->whole, frame->crop, component, 1).first + y);
}

/* Frames this small keep every sum exact in float64. */
static void
check_component (Case *test, const Frame *a, const Frame *b, int component, const uint64_t *sums)
{
  const CufRect size = { 0, 0, a->crop.width, a->crop.height };
  const int width = samples_in (&a->whole, size, component, 0).count,
            height = samples_in (&a->whole, size, component, 1).count;
  double expected[CUF_N_SUMS] = { 0 };

  for (int i = 0; i < width * height && has_component (a->whole.format, component); i++) {
    const double first = code_in_crop (a, component, i % width, i / width),
                 second = code_in_crop (b, component, i % width, i / width);
    expected[CUF_SUM_DOT] += first * second;
    expected[CUF_SUM_L1] += fabs (first - second);
    expected[CUF_SUM_SSE] += (first - second) * (first - second);
    expected[CUF_SUM_LINF] = fmax (expected[CUF_SUM_LINF], fabs (first - second));
  }
  for (int sum = 0; sum < CUF_N_SUMS; sum++) {
    if ((double) sums[sum] != expected[sum])
      fail (test, "sum %d of component %d is %.0f, not %.0f", sum, component, (double) sums[sum],
          expected[sum]);
  }
}

void
check_compare (Case *test)
{
  const CufPicture picture = random_picture (test);
  Frame a = frame_new_input (test, &picture), b = frame_new_input (test, &picture);

  frame_upload (test, &a);
  frame_upload (test, &b);
  for (int op = 0; op < test->n_ops; op++) {
    const CufImage inputs[] = { a.images[op], b.images[op] };
    CufComparison result;

    describe (test, op ? "on the GPU" : "on the CPU");
    require (cuf_compare_plan (test->ops[op], &test->error), &test->error);
    /* The third run adds to what the first left, unless the second cleared it. */
    for (int run = 0; run < 3; run++)
      require (cuf_op_run (test->ops[op], &(CufRun){ inputs, 2 }, &test->error), &test->error);
    require (cuf_compare_read (test->ops[op], &result, &test->error), &test->error);
    for (int component = 0; component < CUF_MAX_CHANNELS; component++)
      check_component (test, &a, &b, component, result.sums[component]);
  }
  frame_free (test, &a);
  frame_free (test, &b);
}
