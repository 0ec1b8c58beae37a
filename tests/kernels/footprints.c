/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts the work of antialiased warps, for matrices far wilder than any reference could follow.
 * Prints TAP. */
#include <stdio.h>

#include "kernels/warp/antialias.h"
#include "tests/support/random.h"

enum {
  WIDTH = 640,
  HEIGHT = 480,
  MATRICES = 3000,
  PIXELS = 200
};

typedef struct {
  int window;    /* taps along an axis */
  double copies; /* their samples, over the grid's */
} Work;

static CufMatrix
random_matrix (Random *random, bool affine)
{
  const double most = one_in (random, 4) ? 1e12 : one_in (random, 2) ? 300 : 10;
  const double x = pow (most, random_real (random, -0.5, 1)),
               y = pow (most, random_real (random, -0.5, 1));
  CufMatrix matrix = cuf_matrix_then (
      cuf_matrix_scaling (x, y), cuf_matrix_rotation (random_real (random, 0, 360)));

  for (int i = 0; i < 2 && !affine; i++)
    matrix.m[2][i] = random_real (random, -3, 3) / WIDTH;
  return matrix;
}

static Work
most_work (CufWarpRoute route, CufSampleMethod method, int canvas_pixels)
{
  const CufGrid grid = { .width = WIDTH, .height = HEIGHT, .channels = 1 };
  Random random = { 1 };
  Work most = { 0 };

  for (int i = 0; i < MATRICES; i++) {
    CufAntialiasJob job = {
      { .source = { grid, .border_mode = i % CUF_N_BORDER_MODES }, .dst = grid }, route, method
    };
    size_t bytes = 0;

    cuf_antialias_plan (&job, random_matrix (&random, route == CUF_WARP_AFFINE), canvas_pixels);
    cuf_pyramid_lay_out (&job.pyramid, &job.part.source, &bytes);
    most.copies = fmax (most.copies, (double) bytes / 2 / WIDTH / HEIGHT);
    for (int pixel = 0; pixel < PIXELS; pixel++) {
      const int x = random_int (&random, 0, WIDTH - 1), y = random_int (&random, 0, HEIGHT - 1);
      const CufFootprint footprint = cuf_reading_at (&job, x, y).footprint;

      most.window =
          cuf_max (most.window, (int) (2 * fmaxf (footprint.reach_x, footprint.reach_y)) + 1);
    }
  }
  return most;
}

/* Counts the cells that are said to be unshrunk. -1 if one has a pixel that is not. */
static int
count_unshrunk_cells (void)
{
  const CufGrid grid = { .width = WIDTH, .height = HEIGHT, .channels = 1 };
  Random random = { 2 };
  int count = 0;

  for (int i = 0; i < 10 * MATRICES; i++) {
    CufAntialiasJob job = { { .source = { grid }, .dst = grid }, CUF_WARP_PROJECTIVE,
      CUF_SAMPLE_BILINEAR };
    const int left = random_int (&random, 0, WIDTH - CUF_CELL_WIDTH),
              top = random_int (&random, 0, HEIGHT - CUF_CELL_HEIGHT);

    cuf_antialias_plan (&job, random_matrix (&random, false), WIDTH * HEIGHT);
    if (!cuf_cell_is_unshrunk (&job, left, top))
      continue;
    count++;
    for (int pixel = 0; pixel < CUF_CELL_WIDTH * CUF_CELL_HEIGHT; pixel++) {
      const CufReading reading =
          cuf_reading_at (&job, left + pixel % CUF_CELL_WIDTH, top + pixel / CUF_CELL_WIDTH);

      if (reading.across || reading.down || reading.footprint.stretched)
        return -1;
    }
  }
  return count;
}

int
main (void)
{
  static const struct {
    const char *name;
    CufWarpRoute route;
    CufSampleMethod method;
    int canvas_pixels;
    Work allowed;
  } cases[] = {
    { "affine, bilinear", CUF_WARP_AFFINE, CUF_SAMPLE_BILINEAR, WIDTH * HEIGHT, { 8, 1.1 } },
    { "affine, catrom", CUF_WARP_AFFINE, CUF_SAMPLE_CATROM, WIDTH * HEIGHT, { 15, 1.1 } },
    { "perspective, bilinear", CUF_WARP_PROJECTIVE, CUF_SAMPLE_BILINEAR, WIDTH * HEIGHT,
        { 8, 3.3 } },
    { "small canvas, catrom", CUF_WARP_PROJECTIVE, CUF_SAMPLE_CATROM, CUF_SMALL_CANVAS,
        { 44, 3.3 } },
  };
  const int unshrunk = count_unshrunk_cells ();
  int failures = unshrunk < 100;

  printf ("1..%d\n", CUF_N_ELEMENTS (cases) + 1);
  printf (
      "%sok 1 - %d cells that skip their footprints need none\n", failures ? "not " : "", unshrunk);
  for (int i = 0; i < CUF_N_ELEMENTS (cases); i++) {
    const Work work = most_work (cases[i].route, cases[i].method, cases[i].canvas_pixels);
    const bool passed =
        work.window <= cases[i].allowed.window && work.copies <= cases[i].allowed.copies;

    printf ("%sok %d - %s: up to %d taps each way, and copies of %.2f frames\n",
        passed ? "" : "not ", i + 2, cases[i].name, work.window, work.copies);
    failures += !passed;
  }
  return failures > 0;
}
