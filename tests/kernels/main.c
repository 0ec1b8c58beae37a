/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* kernel-harness [--cases PERCENT] [--seed FIRST] [SUITE]...
 * kernel-harness --list
 *
 * Prints TAP. A failure names its seed, which --seed repeats. A whole run on a GPU also fails if
 * any kernel was never launched. --list prints each kernel's fatbin and name instead. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/blur/blur.h"
#include "kernels/canny/canny.h"
#include "kernels/color/color.h"
#include "kernels/combine/combine.h"
#include "kernels/compare/compare.h"
#include "kernels/corners/corners.h"
#include "kernels/decode/decode.h"
#include "kernels/deinterlace/deinterlace.h"
#include "kernels/demosaic/demosaic.h"
#include "kernels/denoise/denoise.h"
#include "kernels/draw/draw.h"
#include "kernels/equalize/equalize.h"
#include "kernels/flow/flow.h"
#include "kernels/hog/hog.h"
#include "kernels/lines/lines.h"
#include "kernels/math/math.h"
#include "kernels/matte/matte.h"
#include "kernels/mirror/mirror.h"
#include "kernels/morphology/morphology.h"
#include "kernels/motion/motion.h"
#include "kernels/overlay/overlay.h"
#include "kernels/redact/redact.h"
#include "kernels/resize/stages.h"
#include "kernels/shared/light/light.h"
#include "kernels/tensor/tensor.h"
#include "kernels/threshold/threshold.h"
#include "kernels/warp/warp.h"
#include "tests/kernels/harness.h"

typedef struct {
  const char *name;
  const CufOpClass *op;
  void (*check) (Case *test);
  int cases;
} Suite;

static const Suite suites[] = {
  { "mirror", &cuf_mirror_class, check_mirror, 800 },
  { "resize", &cuf_resize_class, check_resize, 800 },
  { "enlarge", &cuf_resize_class, check_enlarge, 200 },
  { "convert", &cuf_resize_class, check_convert, 50 * 50 },
  { "routes", &cuf_resize_class, check_routes, 600 },
  { "alpha", &cuf_resize_class, check_alpha_resize, 500 },
  { "light", &cuf_light_class, check_light, 200 },
  { "light-resize", &cuf_light_resize_class, check_light_resize, 300 },
  { "deinterlace", &cuf_deinterlace_class, check_deinterlace, 300 },
  { "demosaic", &cuf_demosaic_class, check_demosaic, 200 },
  { "affine", &cuf_warp_class, check_affine, 500 },
  { "perspective", &cuf_warp_class, check_perspective, 200 },
  { "lens", &cuf_warp_class, check_lens, 100 },
  { "field", &cuf_warp_class, check_field, 100 },
  { "canny", &cuf_canny_class, check_canny, 600 },
  { "compare", &cuf_compare_class, check_compare, 200 },
  { "tensor", &cuf_tensor_class, check_tensor, 300 },
  { "draw", &cuf_draw_class, check_draw, 400 },
  { "redact", &cuf_redact_class, check_redact, 500 },
  { "blur", &cuf_blur_class, check_blur, 400 },
  { "morphology", &cuf_morphology_class, check_morphology, 300 },
  { "threshold", &cuf_threshold_class, check_threshold, 200 },
  { "math", &cuf_math_class, check_math, 200 },
  { "combine", &cuf_combine_class, check_combine, 200 },
  { "blobs", &cuf_blobs_class, check_blobs, 300 },
  { "motion", &cuf_motion_class, check_motion, 60 },
  { "corners", &cuf_corners_class, check_corners, 200 },
  { "lines", &cuf_lines_class, check_lines, 200 },
  { "hog", &cuf_hog_class, check_hog, 100 },
  { "decode", &cuf_decode_class, check_decode, 300 },
  { "model-picture", &cuf_decode_class, check_model_picture, 60 },
  { "matte", &cuf_matte_class, check_matte, 60 },
  { "color", &cuf_color_class, check_color, 600 },
  { "equalize", &cuf_equalize_class, check_equalize, 200 },
  { "unsharp", &cuf_blur_class, check_unsharp, 150 },
  { "overlay", &cuf_overlay_class, check_overlay, 600 },
  { "denoise", &cuf_denoise_class, check_denoise, 60 },
  { "flow", &cuf_flow_class, check_flow, 20 },
};

/* Those that some case has launched on the GPU. */
static const CufKernel *launched[1024];
static int n_launched;

void
describe (Case *test, const char *format, ...)
{
  size_t used = strlen (
      strncat (test->description, ", ", sizeof test->description - strlen (test->description) - 1));
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (test->description + used, sizeof test->description - used, format, arguments);
  va_end (arguments);
}

void
fail (Case *test, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  printf ("# %s: ", test->description);
  vprintf (format, arguments);
  printf ("\n");
  va_end (arguments);
  test->failed = true;
}

static bool
was_launched (const CufKernel *kernel)
{
  for (int i = 0; i < n_launched; i++) {
    if (launched[i] == kernel)
      return true;
  }
  return false;
}

static void
note_launches (const CufOp *op) /* NOLINT(misc-no-recursion): into its steps */
{
  for (int i = 0; i < op->klass->n_kernels; i++) {
    if (op->loaded[i].launched && !was_launched (&op->klass->kernels[i]) &&
        n_launched < CUF_N_ELEMENTS (launched))
      launched[n_launched++] = &op->klass->kernels[i];
  }
  for (int i = 0; i < CUF_MAX_STEPS && op->steps[i]; i++)
    note_launches (op->steps[i]);
  for (const CufOp *extra = op->extras; extra; extra = extra->next)
    note_launches (extra);
}

/* Prints the kernels that no case has launched, and returns how many there are. */
static int
print_unlaunched (const char *prefix)
{
  int count = 0;

  for (const CufOpClass *const *op = cuf_op_classes; *op; op++) {
    for (const CufKernel *kernel = (*op)->kernels; kernel < (*op)->kernels + (*op)->n_kernels;
         kernel++) {
      if (!was_launched (kernel)) {
        printf ("%s%s %s\n", prefix, (*op)->name, kernel->name);
        count++;
      }
    }
  }
  return count;
}

static bool
run_suite (const Suite *suite, CufStream stream, long first_seed, long cases)
{
  Case test = { .stream = stream, .n_ops = stream.gpu ? 2 : 1 };
  int failures = 0;

  for (int op = 0; op < test.n_ops; op++) {
    test.ops[op] = cuf_op_new (suite->op, op ? stream : (CufStream){ 0 }, &test.error);
    require (test.ops[op], &test.error);
  }
  for (long seed = first_seed; seed < first_seed + cases && failures < 5; seed++) {
    test.random.state = seed;
    test.failed = test.aligns_rows = false;
    snprintf (test.description, sizeof test.description, "%s seed %ld", suite->name, seed);
    suite->check (&test);
    failures += test.failed;
  }
  if (stream.gpu)
    note_launches (test.ops[1]);
  for (int op = 0; op < test.n_ops; op++)
    cuf_op_free (test.ops[op]);
  return failures == 0;
}

static bool
is_named (const char *name, char **names)
{
  for (char **other = names; *other; other++) {
    if (strcmp (name, *other) == 0)
      return true;
  }
  return !*names;
}

int
main (int argc, char **argv)
{
  long percent = 100, first_seed = 0;
  CufStream stream = { 0 };
  CufError no_gpu = { 0 };
  int tests = 0, failures = 0;

  if (argc == 2 && strcmp (argv[1], "--list") == 0) {
    print_unlaunched ("");
    return 0;
  }
  for (argv++; argv[0] && argv[1] && strncmp (argv[0], "--", 2) == 0; argv += 2)
    *(strcmp (argv[0], "--seed") == 0 ? &first_seed : &percent) = strtol (argv[1], NULL, 10);
  setvbuf (stdout, NULL, _IOLBF, 0);
  require (device_open (&stream, &no_gpu) || !getenv ("CUDAFILTERS_TEST_NEEDS_GPU"), &no_gpu);

  for (const Suite *suite = suites; suite < suites + CUF_N_ELEMENTS (suites); suite++) {
    if (is_named (suite->name, argv)) {
      const long cases = (suite->cases * percent + 99) / 100;
      const bool passed = run_suite (suite, stream, first_seed, cases);

      printf ("%sok %d - %s, %ld cases on %s\n", passed ? "" : "not ", ++tests, suite->name, cases,
          stream.gpu ? cuf_gpu_name (stream.gpu) : "the CPU");
      failures += !passed;
    }
  }
  if (!stream.gpu)
    printf ("ok %d - GPU against CPU # SKIP %s\n", ++tests, no_gpu.message);
  else if (percent < 100 || *argv)
    printf ("ok %d - every kernel was launched # SKIP needs a whole run\n", ++tests);
  else {
    const bool covered = print_unlaunched ("# never launched: ") == 0;

    printf ("%sok %d - every kernel was launched\n", covered ? "" : "not ", ++tests);
    failures += !covered;
  }
  printf ("1..%d\n", tests);
  device_close (&stream);
  return failures > 0;
}
