/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reference takes true angles, from which OpenCV's stray by up to 0.01 degrees. The pipeline
 * tests hold the tensor closer to OpenCV's. */
#include "kernels/hog/hog.h"

#include <stdlib.h>

#include "tests/kernels/ranking.h"

#define TOLERANCE 2e-3

enum {
  VALUES = 36
};

static double
level_at (Plane grey, bool gamma, int x, int y)
{
  const double code = *at (grey, fold_index (CUF_BORDER_REFLECT_101, x, grey.width),
      fold_index (CUF_BORDER_REFLECT_101, y, grey.height));

  return gamma ? sqrt (code) : code;
}

static void
normalize (double *block, double slack, double most)
{
  double squares = 0;

  for (int i = 0; i < VALUES; i++)
    squares += block[i] * block[i];
  for (int i = 0; i < VALUES; i++)
    block[i] = fmin (block[i] / (sqrt (squares) + slack), most);
}

static double
tent (int pixel, int cell)
{
  return fmax (1 - fabs (pixel - (3.5 + 8 * cell)) / 8, 0);
}

static void
describe_block (Plane grey, bool gamma, int left, int top, double *block)
{
  for (int i = 0; i < 16 * 16; i++) {
    const int across = i % 16, down = i / 16, x = left + across, y = top + down;
    const double dx = level_at (grey, gamma, x + 1, y) - level_at (grey, gamma, x - 1, y),
                 dy = level_at (grey, gamma, x, y + 1) - level_at (grey, gamma, x, y - 1);
    const double vote = hypot (dx, dy) * exp (-(pow (across - 8, 2) + pow (down - 8, 2)) / 32),
                 bin = (atan2 (dy, dx) / M_PI + 2) * 9 - 0.5, share = bin - floor (bin);

    for (int cell = 0; cell < 4; cell++) {
      const double part = vote * tent (across, cell / 2) * tent (down, cell % 2);

      block[9 * cell + (int) bin % 9] += part * (1 - share);
      block[9 * cell + ((int) bin + 1) % 9] += part * share;
    }
  }
  normalize (block, 3.6, 0.2);
  normalize (block, 0.001, INFINITY);
}

/* Takes the plane. */
static Plane
turned (Plane from, CufTurn turn)
{
  Plane to = from;

  to.width = turn.transpose ? from.height : from.width;
  to.height = turn.transpose ? from.width : from.height;
  to.values = malloc (sizeof *to.values * to.width * to.height);
  for (int i = 0; i < to.width * to.height; i++) {
    const int x = turn.transpose ? i / to.width : i % to.width,
              y = turn.transpose ? i % to.width : i / to.width;

    to.values[i] = from.values[(turn.flip_y ? from.height - 1 - y : y) * from.width +
        (turn.flip_x ? from.width - 1 - x : x)];
  }
  free (from.values);
  return to;
}

static void
check_blocks (Case *test, const CufHogParams *params, const Frame *in, const float *tensor)
{
  const Plane grey = turned (grey_of (in, params->bit_depth), params->turn);

  for (int top = 0; top + 16 <= grey.height; top += 8) {
    for (int left = 0; left + 16 <= grey.width && !test->failed; left += 8, tensor += VALUES) {
      double block[VALUES] = { 0 };

      describe_block (grey, params->gamma, left, top, block);
      for (int i = 0; i < VALUES && !test->failed; i++) {
        if (!(fabs (tensor[i] - block[i]) <= TOLERANCE))
          fail (test, "value %d of the block at %d,%d is %g on the CPU, and %g in float64", i, left,
              top, tensor[i], block[i]);
      }
    }
  }
  free (grey.values);
}

void
check_hog (Case *test)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);
  CufHogParams params = { one_in (random, 2) };

  params.bit_depth = one_in (random, 2) ? 0 : random_int (random, 8, 16);
  if (one_in (random, 2))
    params.turn = (CufTurn){ one_in (random, 2), one_in (random, 2), one_in (random, 2) };
  picture.width = cuf_max (picture.width, CUF_HOG_MIN_SIZE);
  picture.height = cuf_max (picture.height, CUF_HOG_MIN_SIZE);

  Frame in = frame_new_input (test, &picture);
  draw_grey_pattern (test, &in, params.bit_depth);
  frame_upload (test, &in);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_hog_plan (test->ops[op], &params, &in.images[0].picture, &test->error), &test->error);

  const CufTensorShape shape = cuf_hog_shape (&picture, params.turn);
  uint8_t *tensor = run_to_tensor (test, &in, 1, cuf_tensor_bytes (&shape));
  check_blocks (test, &params, &in, (const float *) tensor);
  free (tensor);
  frame_free (test, &in);
}
