/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/morphology/morphology.h"

#include <stdlib.h>

#include "tests/kernels/planes.h"

/* Beyond this many comparisons, only the backends are held against each other. */
#define MOST_WORK 2e7

static bool
is_in_shape (const CufMorphologyParams *params, int x, int y)
{
  const int reach_x = params->width / 2, reach_y = params->height / 2;

  if (params->shape != CUF_MORPH_ELLIPSE)
    return params->shape == CUF_MORPH_RECT || x == 0 || y == 0;
  return reach_y == 0 ? x == 0
                      : abs (x) <= rint (reach_x * sqrt (1 - pow ((double) y / reach_y, 2)));
}

/* A sign of 1 dilates, and -1 erodes. Returns a new plane. */
static Plane
morph (const CufMorphologyParams *params, Plane from, int sign)
{
  const size_t bytes = sizeof (double) * from.width * from.height;
  const Plane result = plane_new (from.width, from.height),
              last = plane_new (from.width, from.height);

  memcpy (result.values, from.values, bytes);
  for (int i = 0; i < params->iterations; i++) {
    memcpy (last.values, result.values, bytes);
    for (int tap = 0; tap < params->width * params->height; tap++) {
      const int dx = tap % params->width - params->width / 2,
                dy = tap / params->width - params->height / 2;

      if (!is_in_shape (params, dx, dy))
        continue;
      for (int y = cuf_max (0, -dy); y < from.height - cuf_max (0, dy); y++) {
        for (int x = cuf_max (0, -dx); x < from.width - cuf_max (0, dx); x++) {
          const double other = *at (last, x + dx, y + dy), own = *at (result, x, y);

          *at (result, x, y) = sign * other > sign * own ? other : own;
        }
      }
    }
  }
  free (last.values);
  return result;
}

static void
apply (const CufMorphologyParams *params, Plane *plane)
{
  const CufMorphOperation operation = params->operation;
  const int sign =
      operation == CUF_MORPH_ERODE || operation == CUF_MORPH_OPEN || operation == CUF_MORPH_TOPHAT
      ? -1
      : 1;
  Plane result = morph (params, *plane, sign);

  if (operation == CUF_MORPH_GRADIENT)
    plane_replace (plane, morph (params, *plane, -1));
  else if (operation > CUF_MORPH_ERODE)
    plane_replace (&result, morph (params, result, -sign));
  if (operation >= CUF_MORPH_GRADIENT) {
    FOR_EACH_PIXEL (x, y, result)
      *at (result, x, y) = sign * (*at (result, x, y) - *at (*plane, x, y));
  }
  plane_replace (plane, result);
}

/* In noise, a large shape would give one value everywhere. */
static void
draw_specks (Case *test, Frame *in, int rarity)
{
  const int most = (1 << in->whole.format->depth) - 1;

  for (int c = 0; c < (in->whole.format->family == CUF_FAMILY_RGB ? 3 : 1); c++) {
    FOR_EACH_PIXEL (x, y, in->whole)
      frame_set_code (in, c, x, y,
          one_in (&test->random, rarity) ? random_int (&test->random, 0, most) : most / 2);
  }
}

void
check_morphology (Case *test)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);
  const int largest = one_in (random, 4) ? CUF_MAX_MORPHOLOGY_SIZE : 9;
  CufMorphologyParams params = { .operation = random_int (random, 0, CUF_MORPH_BLACKHAT) };

  params.shape = random_int (random, 0, 2);
  params.width = random_int (random, 1, largest) | 1;
  params.height = random_int (random, 1, largest) | 1;
  params.iterations = one_in (random, 3) ? random_int (random, 2, 4) : 1;
  if (one_in (random, 5) && picture.height < 100)
    picture.width = random_int (random, 470, 1100);

  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &picture);
  const int area = params.width * params.height * params.iterations;
  const bool affordable = (double) area * picture.width * picture.height < MOST_WORK;
  if (area > 50)
    draw_specks (test, &in, area / 2);

  Planes planes = planes_of (&in);
  describe (test, "operation %d, shape %d, %dx%d, %d times", params.operation, params.shape,
      params.width, params.height, params.iterations);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_morphology_plan (test->ops[op], &params, &in.images[0].picture, &test->error),
        &test->error);
  for (int c = 0; affordable && c < (picture.format->family == CUF_FAMILY_RGB ? 4 : 1); c++) {
    if (planes.of[c].values && (c < CUF_ALPHA || params.operation < CUF_MORPH_GRADIENT))
      apply (&params, &planes.of[c]);
  }
  run_and_check (test, &in, &out, affordable ? planes_reference : NULL, &planes);

  planes_free (&planes);
  frame_free (test, &in);
  frame_free (test, &out);
}
