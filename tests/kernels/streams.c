/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operations that remember earlier frames, on a few frames of a scene whose truth is known. */
#include "kernels/denoise/denoise.h"
#include "kernels/flow/flow.h"
#include "tests/kernels/pixels.h"

enum {
  FRAMES = 4,
  NOISE = 12 /* at most, in 8-bit codes */
};

static int
level_of (const CufFormat *format, int component)
{
  return (60 + 40 * component) << (format->depth - 8);
}

/* Calls `code` for each sample of the whole frame. */
static void
paint (Frame *frame,
    int (*code) (void *data, const CufFormat *format, int component, double x, double y),
    void *data)
{
  const CufPicture *whole = &frame->whole;
  const CufRect all = { 0, 0, whole->width, whole->height };

  for (int c = 0; c < 4; c++) {
    const Samples across = samples_in (whole, all, c, CUF_X),
                  down = samples_in (whole, all, c, CUF_Y);

    for (int i = 0; has_component (whole->format, c) && i < across.count * down.count; i++) {
      const int x = i % across.count, y = i / across.count;

      frame_set_code (
          frame, c, x, y, code (data, whole->format, c, x * across.spacing, y * down.spacing));
    }
  }
}

static int
noisy_level (void *random, const CufFormat *format, int component, double x, double y)
{
  const int reach = component == CUF_ALPHA ? 0 : NOISE << (format->depth - 8);

  return level_of (format, component) + random_int (random, -reach, reach);
}

/* Each output is a mean of inputs, and alpha stays. */
static Expected
within_noise (void *format, int component, int x, int y)
{
  const int level = level_of (format, component),
            reach = component == CUF_ALPHA ? 0 : NOISE << (((const CufFormat *) format)->depth - 8);

  return (Expected){ level - reach, level + reach };
}

static double
luma_error (const Frame *frame)
{
  const CufRect crop = frame->crop;
  double sum = 0;

  for (int i = 0; i < crop.width * crop.height; i++)
    sum += pow (frame_code (frame, 0, crop.x + i % crop.width, crop.y + i / crop.width) -
            level_of (frame->whole.format, 0),
        2);
  return sum;
}

void
check_denoise (Case *test)
{
  const CufPicture picture = random_picture (test);
  const CufDenoiseParams params = { one_in (&test->random, 3) ? 7 : 0, 1 };
  Frame in = frame_new_input (test, &picture);

  for (int op = 0; op < test->n_ops; op++) {
    cuf_denoise_restart (test->ops[op]);
    require (cuf_denoise_plan (test->ops[op], &params, &in.images[op].picture, &test->error),
        &test->error);
  }
  for (int frame = 0; frame < FRAMES; frame++) {
    Frame out = frame_new_output (test, &picture);

    paint (&in, noisy_level, &test->random);
    run_and_check (test, &in, &out, within_noise, (void *) picture.format);
    if (frame == FRAMES - 1 && cuf_min (picture.width, picture.height) >= 32 &&
        luma_error (&out) > luma_error (&in) / 6)
      fail (test, "%g of the noise's variance is left", luma_error (&out) / luma_error (&in));
    frame_free (test, &out);
  }
  frame_free (test, &in);
}

static int
waves (void *data, const CufFormat *format, int component, double x, double y)
{
  const CufPoint *shift = data;
  const double u = x - shift->x, v = y - shift->y;

  return (int) lround ((128 + 40 * sin (u / 4.1 + sin (v / 9)) + 40 * sin (v / 3.7 + sin (u / 11)) +
                           20 * sin ((u + 2 * v) / 29)) *
      (1 << (format->depth - 8)));
}

void
check_flow (Case *test)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);
  CufPoint shift = { 0, 0 }, step = { 0, 0 };
  CufMatches matches[2];

  picture.width = random_int (random, 80, 300);
  picture.height = random_int (random, 80, 200);

  Frame in = frame_new_input (test, &picture);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_flow_plan (test->ops[op], &in.images[op].picture, 0, &test->error), &test->error);
  for (int frame = 0; frame < FRAMES; frame++) {
    int close = 0;

    paint (&in, waves, &shift);
    frame_upload (test, &in);
    memset (matches, 0, sizeof matches);
    for (int op = 0; op < test->n_ops; op++)
      require (cuf_op_run (test->ops[op], &(CufRun){ &in.images[op], 1 }, &test->error) &&
              cuf_flow_read (test->ops[op], &matches[op], &test->error),
          &test->error);
    for (int i = 0; i < matches->count; i++)
      close += hypot (matches->to[i].x - matches->from[i].x - step.x,
                   matches->to[i].y - matches->from[i].y - step.y) < 0.15;
    if (frame > 0 ? close < 4 || close < 0.8 * matches->count : matches->count > 0)
      fail (test, "%d of %d matches are right in frame %d", close, matches->count, frame);
    for (int i = 0;
         test->n_ops > 1 && i < cuf_max (matches[0].count, matches[1].count) && !test->failed;
         i++) {
      if (matches[0].to[i].x != matches[1].to[i].x || matches[0].to[i].y != matches[1].to[i].y)
        fail (test, "the GPU's match %d differs in frame %d", i, frame);
    }
    step.x = random_real (random, -4, 4);
    step.y = random_real (random, -4, 4);
    shift = (CufPoint){ shift.x + step.x, shift.y + step.y };
  }
  frame_free (test, &in);
}
