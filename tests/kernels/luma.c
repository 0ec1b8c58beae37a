/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Equalising and sharpening. The pipelines hold their grey pictures against OpenCV's. Here each
 * format must change by as much as its own grey picture does. */
#include "kernels/blur/blur.h"
#include "kernels/equalize/equalize.h"
#include "tests/kernels/pixels.h"

typedef struct {
  Frame in, grey, changed;
} Luma;

static int
luma_of (const Frame *in, int x, int y)
{
  double codes[4];

  codes_at (in, x, y, codes);
  return (int) (in->whole.format->family == CUF_FAMILY_RGB
          ? (9798 * codes[0] + 19235 * codes[1] + 3735 * codes[2]) / 32768 + 0.5
          : codes[0]);
}

static void
change_luma (void *data, int x, int y, double codes[4])
{
  const Luma *luma = data;
  const int change = frame_code (&luma->changed, 0, x, y) - frame_code (&luma->grey, 0, x, y);

  codes_at (&luma->in, x, y, codes);
  for (int c = 0; c < (luma->in.whole.format->family == CUF_FAMILY_RGB ? 3 : 1); c++)
    codes[c] += change;
}

/* Its codes are `offset` above the luma's. */
static Luma
luma_new (Case *test, const CufPicture *picture, bool is_deep, int offset)
{
  CufPicture grey = cuf_picture_gray8 (picture->width, picture->height);
  Luma luma = { frame_new_input (test, picture) };

  grey.format = is_deep ? cuf_format_by_name ("GRAY16_LE") : grey.format;
  luma.grey = frame_new_output (test, &grey);
  luma.changed = frame_new_output (test, &grey);
  for (int i = 0; i < grey.width * grey.height; i++)
    frame_set_code (&luma.grey, 0, i % grey.width, i / grey.width,
        offset + luma_of (&luma.in, i % grey.width, i / grey.width));
  return luma;
}

static void
luma_check (Case *test, Luma *luma, const CufPicture *picture, bool has_reference, int tolerance)
{
  Frame out = frame_new_output (test, picture);

  run_and_check (test, &luma->in, &out, has_reference ? pixel_reference : NULL,
      &(PixelMap){ change_luma, luma, picture, tolerance });
  frame_free (test, &out);
  frame_free (test, &luma->in);
  frame_free (test, &luma->grey);
  frame_free (test, &luma->changed);
}

static void
run_on_grey (Case *test, const Luma *luma)
{
  require (cuf_op_run (
               test->ops[0], &(CufRun){ luma->grey.images, 1, luma->changed.images }, &test->error),
      &test->error);
}

static void
check_report (Case *test, CufOp *op, const Frame *grey, int depth)
{
  const int width = grey->whole.width, height = grey->whole.height;
  uint32_t histogram[CUF_HISTOGRAM_BINS] = { 0 };
  double sum = 0, edges = 0, squares = 0, count = width * height;
  CufLumaReport report;

  for (int i = 0; i < width * height; i++) {
    const int x = i % width, y = i / width, code = frame_code (grey, 0, x, y);
    double edge = -4 * code;

    for (int side = -1; side <= 1; side += 2)
      edge += frame_code (grey, 0, cuf_border_index (CUF_BORDER_REFLECT_101, x + side, width), y) +
          frame_code (grey, 0, x, cuf_border_index (CUF_BORDER_REFLECT_101, y + side, height));
    histogram[code >> (depth - 8)]++;
    sum += code, edges += edge, squares += edge * edge;
  }
  require (cuf_equalize_read (op, &report, &test->error), &test->error);
  if (memcmp (histogram, report.histogram, sizeof histogram) != 0 ||
      fabs (report.mean - sum / count) > 1e-6 ||
      fabs (report.sharpness - (squares - edges * edges / count) / count) >
          1e-6 * (1 + squares / count))
    fail (test, "a wrong histogram, mean %g or sharpness %g", report.mean, report.sharpness);
}

void
check_equalize (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_pixel_picture (test);
  const int depth = picture.format->depth, most_tiles = depth > 12 ? 3 : 9;
  CufEqualizeParams params = { random_int (random, 0, 2), .bit_depth = depth };

  params.clip_limit = one_in (random, 4) ? 0 : random_real (random, 0.5, 40);
  params.columns = random_int (random, 1, most_tiles);
  params.rows = random_int (random, 1, most_tiles);
  params.percentile = random_real (random, 0, 49);

  Luma luma = luma_new (test, &picture, depth > 8, 0);
  require (cuf_equalize_plan (test->ops[0], &params, &luma.grey.whole, &test->error), &test->error);
  run_on_grey (test, &luma);
  params.bit_depth = 0;
  frame_upload (test, &luma.in);

  Frame out = frame_new_output (test, &picture);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    require (
        cuf_equalize_plan (test->ops[op], &params, &luma.in.images[op].picture, &test->error) &&
            cuf_op_run (
                test->ops[op], &(CufRun){ &luma.in.images[op], 1, &out.images[op] }, &test->error),
        &test->error);
    check_report (test, test->ops[op], &luma.grey, depth);
  }
  frame_free (test, &out);
  /* Limited range has other bins than grey. */
  luma_check (test, &luma, &picture, picture.full_range, 0);
}

void
check_unsharp (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_pixel_picture (test);
  const CufBlurParams params = { CUF_BLUR_UNSHARP, random_real (random, 0.5, 3), 7,
    .border = CUF_BORDER_REFLECT_101, random_real (random, 0, 1) };
  /* In the middle of 16 bits, the grey picture's change is not clipped. */
  Luma luma = luma_new (test, &picture, true, picture.format->depth < 16 ? 1 << 15 : 0);

  require (cuf_blur_plan (test->ops[0], &params, &luma.grey.whole, &test->error), &test->error);
  run_on_grey (test, &luma);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_blur_plan (test->ops[op], &params, &luma.in.images[op].picture, &test->error),
        &test->error);
  luma_check (test, &luma, &picture,
      picture.format->depth < 16 || picture.format->family != CUF_FAMILY_RGB, 2);
}
