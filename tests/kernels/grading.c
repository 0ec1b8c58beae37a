/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour maps are held against OpenCV's among the pipelines, and the white balance against a
 * known cast. Here those two only have to be the same on both backends. */
#include <stdlib.h>

#include "kernels/color/color.h"
#include "tests/kernels/pixels.h"

typedef struct {
  Frame in;
  CufPicture from, to;
  CufGradeParams params;
  CufLut lut;
} Grade;

static double
unit (double value)
{
  return fmin (fmax (value, 0), 1);
}

static double
place_in (const CufLutTable *table, int channel, double value)
{
  return unit ((value - table->least[channel]) / (table->most[channel] - table->least[channel])) *
      (table->size - 1);
}

static void
apply_shaper (const CufLutTable *table, double rgb[3])
{
  for (int c = 0; c < 3; c++) {
    const double place = place_in (table, c, rgb[c]);

    rgb[c] = 0;
    for (int i = 0; i < table->size; i++)
      rgb[c] += fmax (1 - fabs (place - i), 0) * table->entries[4 * i + c];
  }
}

/* An entry's weight in the tetrahedra round it is 1 less the spread of its distances and 0. */
static void
apply_cube (const CufLutTable *table, double rgb[3])
{
  const double place[] = { place_in (table, 0, rgb[0]), place_in (table, 1, rgb[1]),
    place_in (table, 2, rgb[2]) };

  rgb[0] = rgb[1] = rgb[2] = 0;
  for (int corner = 0; corner < 8; corner++) {
    double least = 0, most = 0;
    int index = 0;

    for (int c = 2; c >= 0; c--) {
      const int node = cuf_min ((int) place[c], table->size - 2) + (corner >> c & 1);

      least = fmin (least, place[c] - node);
      most = fmax (most, place[c] - node);
      index = index * table->size + node;
    }
    for (int c = 0; c < 3; c++)
      rgb[c] += fmax (1 - (most - least), 0) * table->entries[4 * index + c];
  }
}

static void
balance (const Grade *grade, double rgb[3])
{
  const CufGradeParams *params = &grade->params;
  const double kr = grade->from.kr, kb = grade->from.kb, angle = M_PI * params->hue;
  const double luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2],
               u = (rgb[2] - luma) / (1 - kb), v = (rgb[0] - luma) / (1 - kr),
               y = luma * params->contrast + params->brightness * 255 / 219;

  rgb[0] = y + params->saturation * (v * cos (angle) - u * sin (angle)) * (1 - kr);
  rgb[2] = y + params->saturation * (u * cos (angle) + v * sin (angle)) * (1 - kb);
  rgb[1] = (y - kr * rgb[0] - kb * rgb[2]) / (1 - kr - kb);
}

static void
grade_pixel (void *data, int x, int y, double codes[4])
{
  const Grade *grade = data;
  const CufGradeParams *params = &grade->params;
  double in[4], rgba[4];

  codes_at (&grade->in, x, y, codes);
  color_of_codes (&grade->from, codes, in);
  for (int i = 0; i < 3; i++) {
    rgba[i] = params->matrix[i][3];
    for (int j = 0; j < 3; j++)
      rgba[i] += params->matrix[i][j] * params->gains[j] * in[j];
  }
  balance (grade, rgba);
  for (int c = 0; c < 3 && params->gamma != 1; c++)
    rgba[c] = pow (unit (rgba[c]), 1 / params->gamma);
  if (grade->lut.shaper.size)
    apply_shaper (&grade->lut.shaper, rgba);
  if (grade->lut.cube.size)
    apply_cube (&grade->lut.cube, rgba);
  for (int c = 0; c < 3 && (params->gamma != 1 || params->lut); c++)
    rgba[c] = unit (rgba[c]);
  for (int c = 0; c < 3; c++)
    codes[c] = code_of_color (&grade->to, rgba, c);
}

static float *
random_table (Random *random, CufLutTable *table, int size, int count)
{
  float *entries = calloc (4 * count + 1, sizeof *entries);

  *table = (CufLutTable){ size, .entries = entries };
  for (int c = 0; c < 3; c++) {
    table->least[c] = random_real (random, -0.2, 0.2);
    table->most[c] = random_real (random, 0.8, 1.2);
  }
  for (int i = 0; i < 4 * count; i++)
    entries[i] = (float) random_real (random, -0.1, 1.1);
  return entries;
}

static CufGradeParams
random_params (Random *random)
{
  CufGradeParams params = { one_in (random, 4) };

  for (int i = 0; i < 12; i++) {
    params.gains[i % 3] = random_real (random, 0.7, 1.3);
    params.matrix[i / 4][i % 4] = (i / 4 == i % 4) + random_real (random, -0.1, 0.1);
  }
  params.brightness = random_real (random, -0.2, 0.2);
  params.contrast = random_real (random, 0.5, 1.5);
  params.saturation = random_real (random, 0, 2);
  params.hue = random_real (random, -1, 1);
  params.gamma = one_in (random, 4) ? random_real (random, 0.5, 1.5) : 1;
  params.colormap = one_in (random, 8) ? random_int (random, 1, 3) : CUF_COLORMAP_NONE;
  return params;
}

void
check_color (Case *test)
{
  static uint64_t serial;
  Random *random = &test->random;
  const CufPicture picture = random_pixel_picture (test);
  const int shaper_size = one_in (random, 5) ? random_int (random, 2, 4) : 0,
            side = one_in (random, 4) ? random_int (random, 2, 6) : 0;
  Grade grade = { frame_new_input (test, &picture), .lut.serial = ++serial };
  CufPicture other = picture;

  grade.params = random_params (random);
  grade.params.bit_depth = random_bit_depth (test, &grade.in);
  grade.params.lut = shaper_size || side ? &grade.lut : NULL;
  if (grade.params.colormap != CUF_COLORMAP_NONE)
    other.format = random_format (random, false);
  grade.from = with_depth (picture, grade.params.bit_depth);
  grade.to = with_depth (other, grade.params.bit_depth);

  float *shaper = random_table (random, &grade.lut.shaper, shaper_size, shaper_size),
        *cube = random_table (random, &grade.lut.cube, side, side * side * side);
  Frame out = frame_new_output (test, &other);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_color_plan (
                 test->ops[op], &grade.params, &grade.in.images[op].picture, &other, &test->error),
        &test->error);
  run_and_check (test, &grade.in, &out,
      grade.params.finds_white || grade.params.colormap != CUF_COLORMAP_NONE ? NULL
                                                                             : pixel_reference,
      &(PixelMap){ grade_pixel, &grade, &grade.to,
          grade.params.gamma != 1 ? light_tolerance (&grade.to) : 1 });
  frame_free (test, &grade.in);
  frame_free (test, &out);
  free (shaper);
  free (cube);
}
