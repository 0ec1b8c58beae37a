/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/blur/blur.h"

#include <stdlib.h>

#include "tests/kernels/planes.h"

static void
take_medians (Plane *plane, int reach_x, int reach_y)
{
  const Plane medians = plane_new (plane->width, plane->height);

  FOR_EACH_PIXEL (x, y, medians) {
    double sorted[CUF_MAX_MEDIAN_SIZE * CUF_MAX_MEDIAN_SIZE] = { 0 };
    int count = 0;

    for (int row = y - reach_y; row <= y + reach_y; row++) {
      for (int column = x - reach_x; column <= x + reach_x; column++) {
        const double value = *at (
            *plane, cuf_clamp (column, 0, plane->width - 1), cuf_clamp (row, 0, plane->height - 1));
        int place = count++;

        for (; place > 0 && sorted[place - 1] > value; place--)
          sorted[place] = sorted[place - 1];
        sorted[place] = value;
      }
    }
    *at (medians, x, y) = sorted[count / 2];
  }
  plane_replace (plane, medians);
}

static void
blur_component (const CufBlurParams *params, const CufPicture *picture, int component, Plane *plane)
{
  const CufFormat *format = picture->format;
  const bool chroma = is_chroma (format, component);
  const int bits = format->depth > 8 ? 16 : 8;
  Taps taps[2];

  for (int axis = 0; axis < 2; axis++) {
    const int size = cuf_blur_size (params, picture, axis);
    const bool halved = chroma && (axis ? format->sub_y : format->sub_x);
    const double sigma = params->sigma > 0 ? params->sigma : 0.15 * size + 0.35;

    if (params->method != CUF_BLUR_GAUSSIAN)
      taps[axis] = box_taps (halved ? size / 2 | 1 : size);
    else
      taps[axis] = halved ? gaussian_taps (sigma / 2, (size + 1) / 2 | 1, bits)
                          : gaussian_taps (params->sigma, size, bits);
  }
  if (params->method == CUF_BLUR_MEDIAN)
    take_medians (plane, taps[0].radius, taps[1].radius);
  else
    plane_smooth (plane, taps, params->border, chroma ? 1 << (format->depth - 1) : 0);
}

static CufBlurParams
random_params (Random *random)
{
  const bool large = one_in (random, 6);
  CufBlurParams params = { .method = random_int (random, 0, 2) };
  const int largest = params.method == CUF_BLUR_MEDIAN ? CUF_MAX_MEDIAN_SIZE
      : !large                                         ? 25
      : params.method == CUF_BLUR_BOX                  ? CUF_MAX_BOX_SIZE
                                                       : CUF_MAX_GAUSSIAN_SIZE;

  params.sigma = one_in (random, 4) ? 0 : random_real (random, 0, large ? CUF_MAX_SIGMA : 3);
  params.border = random_int (random, 0, CUF_N_BORDER_MODES - 1);
  if (!one_in (random, 4))
    params.width = one_in (random, 5) ? largest : random_int (random, 1, largest) | 1;
  if (params.method != CUF_BLUR_MEDIAN && one_in (random, 2))
    params.height = random_int (random, 1, largest) | 1;
  return params;
}

void
check_blur (Case *test)
{
  const CufPicture picture = random_picture (test);
  const CufBlurParams params = random_params (&test->random);
  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &picture);
  Planes planes = planes_of (&in);

  describe (test, "method %d, sigma %.2f, %dx%d, border %d", params.method, params.sigma,
      params.width, params.height, params.border);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_blur_plan (test->ops[op], &params, &in.images[0].picture, &test->error), &test->error);
  for (int c = 0; c < CUF_MAX_CHANNELS && planes.of[c].values; c++)
    blur_component (&params, &picture, c, &planes.of[c]);
  run_and_check (test, &in, &out, planes_reference, &planes);

  planes_free (&planes);
  frame_free (test, &in);
  frame_free (test, &out);
}
