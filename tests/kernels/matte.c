/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames keep their format here. The resize's suites hold the conversions. */
#include "kernels/matte/matte.h"

#include "tests/kernels/harness.h"

typedef struct {
  Frame in, mask;
  CufRect covered;
} Masked;

static double
level_at (const Masked *masked, int x, int y)
{
  const CufRect covered = masked->covered, mask = masked->mask.crop;
  const double across = (x - covered.x + 0.5) * mask.width / covered.width - 0.5,
               down = (y - covered.y + 0.5) * mask.height / covered.height - 0.5;
  double level = 0;

  if (!cuf_rect_contains (&covered, x, y))
    return 0;
  for (int i = 0; i < 4; i++) {
    const int column = (int) floor (across) + i % 2, row = (int) floor (down) + i / 2;

    level += (1 - fabs (across - column)) * (1 - fabs (down - row)) *
        frame_code (&masked->mask, 0, mask.x + cuf_clamp (column, 0, mask.width - 1),
            mask.y + cuf_clamp (row, 0, mask.height - 1));
  }
  return level / 255;
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Masked *masked = data;
  const double code =
      frame_code (&masked->in, component, x, y) * (component == 3 ? level_at (masked, x, y) : 1);

  return (Expected){ code, code, component == 3 };
}

void
check_matte (Case *test)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);

  while (!picture.format->has_alpha)
    picture = random_picture (test);

  const int mask_width = random_int (random, 1, 40), mask_height = random_int (random, 1, 40);
  const CufPicture mask = cuf_picture_gray8 (mask_width, mask_height);
  Masked masked;

  masked.in = frame_new_cropped (test, &picture, (CufRect){ 0, 0, picture.width, picture.height });
  masked.mask = frame_new_input (test, &mask);
  masked.covered = random_rect (test, picture.width, picture.height);

  Frame out = frame_new_output (test, &picture);
  frame_upload (test, &masked.in);
  frame_upload (test, &masked.mask);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    const CufImage inputs[] = { masked.in.images[op], masked.mask.images[op] };

    cuf_matte_set_covered (test->ops[op], masked.covered);
    require (cuf_matte_plan (test->ops[op], &picture, &picture, &test->error) &&
            cuf_op_run (test->ops[op], &(CufRun){ inputs, 2, &out.images[op] }, &test->error),
        &test->error);
  }
  check_output (test, &out, reference, &masked);
  frame_free (test, &masked.in);
  frame_free (test, &masked.mask);
  frame_free (test, &out);
}
