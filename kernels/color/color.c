/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/color/color.h"

#include "kernels/color/colormaps.h"
#include "kernels/color/kernels.h"
#include "kernels/shared/pixels/pixels.h"

CUF_DEFINE_KERNELS (CUF_COLOR_KERNELS)

enum {
  GAMMA_ENTRIES = 1025
};

typedef struct {
  CufOp op;
  CufColorJob job;
  CufWhiteJob white;
  int kernel;
  CufBits out_bits;
  bool has_fields;
  CufBuffer white_state;
  CufTable gamma, shaper, cube, palette;
  /* What those hold. */
  double gamma_power;
  uint64_t lut_serial;
} Color;

static CufColorTransform
then (CufColorTransform first, CufColorTransform second)
{
  CufColorTransform both = { 0 };

  for (int i = 0; i < 3; i++) {
    both.offset[i] = second.offset[i];
    for (int k = 0; k < 3; k++) {
      both.offset[i] += second.gain[i][k] * first.offset[k];
      for (int j = 0; j < 3; j++)
        both.gain[i][j] += second.gain[i][k] * first.gain[k][j];
    }
  }
  return both;
}

/* From R'G'B' to R'G'B'. videobalance's part is defined on limited-range YUV of 8 bits. */
static CufColorTransform
adjustments (const CufGradeParams *params, const CufPicture *in)
{
  const CufPicture yuv = { cuf_format_by_name ("Y444"), .kr = in->kr, .kb = in->kb };
  const double along = params->saturation * cos (M_PI * params->hue),
               across = params->saturation * sin (M_PI * params->hue);
  const CufColorTransform balance = {
    { { params->contrast }, { 0, along, across }, { 0, -across, along } },
    { 16 * (1 - params->contrast) + 255 * params->brightness, 128 * (1 - along - across),
        128 * (1 - along + across) },
  };
  CufColorTransform mix = { 0 };

  for (int i = 0; i < 3; i++) {
    mix.offset[i] = params->matrix[i][3];
    for (int j = 0; j < 3; j++)
      mix.gain[i][j] = params->matrix[i][j] * params->gains[j];
  }
  return then (then (mix, cuf_color_from_rgb (&yuv)), then (balance, cuf_color_to_rgb (&yuv)));
}

static CufLutView
view_of (const CufTable *table, int size)
{
  return (CufLutView){ (const CufLutEntry *) table->buffer.data, size, { 1, 1, 1 } };
}

static bool
plan_gamma (Color *self, double gamma, CufError *error)
{
  CufLutEntry entries[GAMMA_ENTRIES];

  if (gamma == 1)
    return true;
  if (1 / gamma != self->gamma_power) {
    for (int i = 0; i < GAMMA_ENTRIES; i++)
      entries[i] = (CufLutEntry){ { (float) pow (i / (GAMMA_ENTRIES - 1.0), 2 / gamma) } };
    if (!cuf_table_write (&self->gamma, &self->op.stream, entries, sizeof entries, error))
      return false;
    self->gamma_power = 1 / gamma;
  }
  self->job.gamma = view_of (&self->gamma, GAMMA_ENTRIES);
  return true;
}

static bool
plan_table (Color *self, CufTable *table, const CufLutTable *given, size_t count, bool is_new,
    CufLutView *view, CufError *error)
{
  if (count == 0)
    return true;
  if (is_new &&
      !cuf_table_write (
          table, &self->op.stream, given->entries, count * sizeof (CufLutEntry), error))
    return false;
  *view = view_of (table, given->size);
  for (int c = 0; c < 3; c++) {
    view->scales[c] = (float) (1 / (given->most[c] - given->least[c]));
    view->offsets[c] = (float) (-given->least[c] / (given->most[c] - given->least[c]));
  }
  return true;
}

static bool
plan_lut (Color *self, const CufLut *lut, CufError *error)
{
  if (!lut)
    return true;

  const bool is_new = lut->serial != self->lut_serial;
  const size_t side = lut->cube.size;
  const bool planned = plan_table (self, &self->shaper, &lut->shaper, lut->shaper.size, is_new,
                           &self->job.shaper, error) &&
      plan_table (
          self, &self->cube, &lut->cube, side * side * side, is_new, &self->job.cube, error);
  self->lut_serial = planned ? lut->serial : 0;
  return planned;
}

static bool
plan_palette (Color *self, CufColormap map, const CufPicture *out, CufError *error)
{
  CufLutEntry entries[CUF_COLORMAP_STOPS];

  if (map == CUF_COLORMAP_NONE)
    return true;
  for (int i = 0; i < CUF_COLORMAP_STOPS; i++) {
    const uint32_t stop = cuf_colormaps[map - 1][i];
    double rgb[] = { (stop >> 16) / 255.0, (stop >> 8 & 255) / 255.0, (stop & 255) / 255.0 };

    cuf_light_convert (cuf_color_of_paint (out), rgb);
    entries[i] = (CufLutEntry){ { (float) rgb[0], (float) rgb[1], (float) rgb[2] } };
  }
  if (!cuf_table_write (&self->palette, &self->op.stream, entries, sizeof entries, error))
    return false;
  self->job.palette = view_of (&self->palette, CUF_COLORMAP_STOPS);
  return true;
}

bool
cuf_color_plan (CufOp *op, const CufGradeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Color *self = (Color *) op;
  const CufPicture from = cuf_picture_with_depth (in, params->bit_depth),
                   to = cuf_picture_with_depth (out, params->bit_depth);
  const bool has_tables =
      params->gamma != 1 || params->lut || params->colormap != CUF_COLORMAP_NONE;
  const CufColorTransform to_rgb = cuf_color_to_rgb (&from), from_rgb = cuf_color_from_rgb (&to),
                          adjusted = adjustments (params, in),
                          after = has_tables ? adjusted : then (adjusted, from_rgb),
                          first = then (to_rgb, after), direct = cuf_color_transform (&from, &to);

  if (params->finds_white &&
      !cuf_buffer_reserve (&self->white_state, &op->stream, sizeof (CufWhiteState), error))
    return false;
  self->white = (CufWhiteJob){ .to_rgb = cuf_color_matrix (&to_rgb, 0),
    cuf_color_matrix (&after, 0),
    1,
    params->finds_white ? (CufWhiteState *) self->white_state.data : NULL };
  self->job = (CufColorJob){ .first = cuf_color_matrix (&first, 0),
    self->white.state,
    (float) direct.gain[CUF_ALPHA][CUF_ALPHA],
    (float) direct.offset[CUF_ALPHA],
    .lumas = { (float) in->kr, (float) (1 - in->kr - in->kb), (float) in->kb },
    cuf_color_matrix (&from_rgb, 0) };
  self->kernel = has_tables ? KERNEL_look_up
      : params->finds_white ? KERNEL_balance_white
                            : KERNEL_balance;
  self->out_bits = cuf_picture_bits (&to);
  self->has_fields = params->has_fields && (in->format->sub_y || out->format->sub_y) &&
      in->height > 2 && !in->phase[CUF_Y];
  return plan_gamma (self, params->gamma, error) && plan_lut (self, params->lut, error) &&
      plan_palette (self, params->colormap, out, error);
}

void
cuf_color_set_white_rate (CufOp *op, double rate)
{
  ((Color *) op)->white.rate = (float) rate;
}

static bool
change (Color *self, CufImage in, CufImage out, CufError *error)
{
  return cuf_pixels_run (&self->op, self->kernel, &self->job.pixels, &(CufRun){ &in, 1, &out },
      self->out_bits, (CufRect){ 0, 0, out.picture.width, out.picture.height }, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Color *self = (Color *) op;
  const CufImage *in = images->in, *out = images->out;

  if (self->white.state) {
    self->white.in = cuf_pixel_image (in);
    if (!cuf_op_launch (op, KERNEL_find_white, &self->white, 1, 0, error))
      return false;
  }
  if (!self->has_fields)
    return change (self, *in, *out, error);
  return change (self, cuf_image_field (in, 0), cuf_image_field (out, 0), error) &&
      change (self, cuf_image_field (in, 1), cuf_image_field (out, 1), error);
}

static void
clear (CufOp *op)
{
  Color *self = (Color *) op;

  cuf_buffer_clear (&self->white_state, &op->stream);
  cuf_table_clear (&self->gamma, &op->stream);
  cuf_table_clear (&self->shaper, &op->stream);
  cuf_table_clear (&self->cube, &op->stream);
  cuf_table_clear (&self->palette, &op->stream);
}

CUF_DEFINE_OP (color, Color, .run = run, .clear = clear);
