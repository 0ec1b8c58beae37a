/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tensor/tensor.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

enum {
  MAX_IMAGES = 3,
  MAX_CUTS = 4
};

typedef struct {
  CufTensorParams params;
  Frame frames[MAX_IMAGES];
  CufCut cuts[MAX_CUTS];
  int n_images, n_cuts, n_slots, channels;
} Batch;

static CufTensorParams
random_params (Case *test)
{
  Random *random = &test->random;
  CufTensorParams params = { .max_slots = MAX_CUTS + 1 };

  params.width = cuf_div_up (random_size (test), 2);
  params.height = cuf_div_up (random_size (test), 4);
  if (one_in (random, 40)) {
    params.width = params.height = 2;
    *(one_in (random, 2) ? &params.width : &params.height) = CUF_MAX_SIZE;
  }
  params.type = random_int (random, 0, CUF_N_NUMBER_TYPES - 1);
  params.channels = random_int (random, CUF_CHANNELS_RGB, CUF_CHANNELS_GRAY);
  params.interleaved = one_in (random, 2);
  params.border_color = random_bits (random);
  params.filter = random_int (random, CUF_FILTER_NEAREST, CUF_FILTER_CATROM);
  params.antialias = !one_in (random, 3);
  params.weighs_alpha = !one_in (random, 4);
  for (int c = 0; c < 3; c++) {
    params.mean[c] = one_in (random, 3) ? 0 : random_real (random, 0, 1);
    /* The large ones reach float16's subnormals. */
    params.std[c] = random_real (random, 0.2, 1) * (one_in (random, 8) ? 20000 : 1);
  }
  describe (test, "%dx%d, type %d, channels %d, interleaved %d, filter %d, antialias %d",
      params.width, params.height, params.type, params.channels, params.interleaved, params.filter,
      params.antialias);
  return params;
}

static CufRect
all_or_part (Case *test, int width, int height)
{
  return one_in (&test->random, 2) ? random_rect (test, width, height)
                                   : (CufRect){ 0, 0, width, height };
}

static void
draw_batch (Case *test, Batch *batch)
{
  Random *random = &test->random;

  batch->params = random_params (test);
  batch->channels = batch->params.channels == CUF_CHANNELS_GRAY ? 1 : 3;
  batch->n_images = random_int (random, 1, MAX_IMAGES);
  batch->n_cuts = random_int (random, 0, MAX_CUTS);
  batch->n_slots = batch->n_cuts + (batch->n_cuts == 0 || one_in (random, 4));
  for (int i = 0; i < batch->n_images; i++) {
    CufPicture picture = random_picture (test);

    /* The reference would have to hold a plane that is long in both directions. */
    if (batch->params.width == CUF_MAX_SIZE)
      picture.height = cuf_min (picture.height, 20);
    /* Other primaries would magnify the filter's small errors at the edge of the gamut. */
    if (one_in (random, 5))
      picture.light.curve = one_in (random, 2) ? CUF_CURVE_PQ : CUF_CURVE_HLG;
    batch->frames[i] = frame_new_input (test, &picture);
    frame_randomise_opacity (test, &batch->frames[i]);
    if (i == 0)
      batch->params.bit_depth = random_bit_depth (test, &batch->frames[i]);
    else
      frame_lower_depth (test, &batch->frames[i], batch->params.bit_depth);
    frame_upload (test, &batch->frames[i]);
  }
  for (CufCut *cut = batch->cuts; cut < batch->cuts + batch->n_cuts; cut++) {
    cut->image = random_int (random, 0, batch->n_images - 1);
    cut->source = all_or_part (
        test, batch->frames[cut->image].crop.width, batch->frames[cut->image].crop.height);
    cut->content = all_or_part (test, batch->params.width, batch->params.height);
    cut->turn = (CufTurn){ 0 };
    if (one_in (random, 2) && cuf_max (batch->params.width, batch->params.height) < CUF_MAX_SIZE)
      cut->turn = (CufTurn){ one_in (random, 2), one_in (random, 2), one_in (random, 2) };
  }
}

static double
number_at (const uint8_t *data, CufNumberType type, size_t index)
{
  if (type == CUF_UINT8)
    return data[index];
  if (type == CUF_FLOAT32)
    return ((const float *) data)[index];

  const int bits = ((const uint16_t *) data)[index], exponent = bits >> 10 & 31;
  return ldexp ((bits & 1023) + (exponent ? 1024 : 0), cuf_max (exponent, 1) - 25) *
      (bits >> 15 ? -1 : 1);
}

/* Whether a number is the nearest of its type to the normalised value of a code, or of one within
 * `slack` of it. */
static bool
is_value_of (const CufTensorParams *params, int channel, double code, double slack, double number)
{
  const double std = params->std[channel], value = (code / 255 - params->mean[channel]) / std;
  const double half_a_step = params->type == CUF_FLOAT16
      ? ldexp (1, cuf_max (ilogb (fabs (value) + slack / 255 / std), -14) - 11)
      : 0;

  return params->type == CUF_UINT8
      ? number == code
      : fabs (number - value) <= half_a_step + (slack / 255 + 3e-7) / std;
}

/* A component of a pixel of the slot's content, from a reference that gives RGB. */
static double
code_in_sdr (Resize *resize, CufLight light, const CufPicture *out, int component, int x, int y)
{
  double rgba[4] = { 0 };

  for (int c = 0; c < 3; c++)
    rgba[c] = resize_reference (resize, c, x, y).low / 255;
  convert_light (light, (CufLight){ 0 }, rgba);
  return code_of_color (out, rgba, component);
}

static void
check_slot (Case *test, const Batch *batch, int slot, const uint8_t *data)
{
  const CufTensorParams *params = &batch->params;
  const CufCut *cut = slot < batch->n_cuts ? &batch->cuts[slot] : NULL;
  const CufTurn turn = cut ? cut->turn : (CufTurn){ 0 };
  /* The reference is the picture before its turn. */
  const CufPicture out = { cuf_format_by_name (batch->channels == 1 ? "GRAY8" : "RGB"),
    turn.transpose ? params->height : params->width,
    turn.transpose ? params->width : params->height, .kr = 0.299, .kb = 0.114, .full_range = true };
  const int pixels = params->width * params->height;
  const bool keeps_fractions = cut && params->type != CUF_UINT8 &&
      cuf_picture_data_depth (&batch->frames[cut->image].whole, params->bit_depth) > 8;
  const Frame *in = &batch->frames[cut ? cut->image : 0];
  const bool is_hdr = cuf_light_is_hdr (in->whole.light);
  Frame weighed = params->weighs_alpha && in->whole.format->has_alpha
      ? frame_weighed (in, (CufRect){ 0, 0, in->crop.width, in->crop.height }, params->border_color)
      : (Frame){ 0 };
  CufPicture filtered = out;
  filtered.format = is_hdr ? cuf_format_by_name ("RGB") : out.format;
  Resize *resize = cut
      ? resize_reference_new (&(CufResizeParams){ params->filter, params->antialias, cut->source,
                                  cuf_turn_rect (cuf_turn_inverse (turn), cut->content,
                                      params->width, params->height),
                                  params->border_color },
            weighed.whole.format ? &weighed : in, &filtered)
      : NULL;

  for (int i = 0; i < pixels * batch->channels && !test->failed; i++) {
    const int pixel = params->interleaved ? i / batch->channels : i % pixels,
              channel = params->interleaved ? i % batch->channels : i / pixels;
    const int component = params->channels == CUF_CHANNELS_BGR ? 2 - channel : channel;
    const int x = pixel % params->width, y = pixel / params->width;
    const int across = turn.transpose ? y : x, down = turn.transpose ? x : y;
    const int column = turn.flip_x ? out.width - 1 - across : across,
              row = turn.flip_y ? out.height - 1 - down : down;
    const bool is_content = cut && cuf_rect_contains (&cut->content, x, y);
    const double exact = !is_content ? code_of_argb (&out, params->border_color, component)
        : is_hdr ? code_in_sdr (resize, in->whole.light, &out, component, column, row)
                 : resize_reference (resize, component, column, row).low;
    /* The interface allows 2. Floats do so much better that only a near tie may go either way.
     * Tone mapping is up to four times as steep as a plain conversion. */
    const double slack = is_hdr ? 0.25 : 0.05;
    const double code = fmin (fmax (exact, 0), 255),
                 number =
                     number_at (data, params->type, (size_t) slot * pixels * batch->channels + i);

    if (keeps_fractions && is_content
            ? !is_value_of (params, channel, code, slack, number)
            : !is_value_of (params, channel, round (code - slack), 0, number) &&
                !is_value_of (params, channel, round (code + slack), 0, number))
      fail (test, "slot %d, channel %d at %d,%d is %g on the CPU, and code %.3f in float64", slot,
          channel, x, y, number, code);
  }
  if (resize)
    resize_reference_free (resize);
  frame_free (test, &weighed);
}

void
check_tensor (Case *test)
{
  Batch batch;

  draw_batch (test, &batch);

  const CufTensorShape shape = cuf_tensor_shape (&batch.params, batch.n_slots);
  for (int op = 0; op < test->n_ops; op++) {
    require (cuf_tensor_plan (test->ops[op], &batch.params, &test->error), &test->error);
    cuf_tensor_set_cuts (test->ops[op], batch.cuts, batch.n_cuts, batch.n_slots);
  }

  uint8_t *tensor = run_to_tensor (test, batch.frames, batch.n_images, cuf_tensor_bytes (&shape));
  for (int slot = 0; slot < batch.n_slots; slot++)
    check_slot (test, &batch, slot, tensor);
  free (tensor);
  for (int i = 0; i < batch.n_images; i++)
    frame_free (test, &batch.frames[i]);
}
