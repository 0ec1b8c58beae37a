/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/overlay/overlay.h"

#include "common/scratch.h"
#include "kernels/mirror/mirror.h"
#include "kernels/overlay/kernels.h"
#include "kernels/resize/stages.h"
#include "kernels/shared/pixels/pixels.h"

CUF_DEFINE_KERNELS (CUF_OVERLAY_KERNELS)

enum {
  STEP_CONVERT,
  STEP_COPY
};

enum {
  WIDEST_PATCH = 8
};

typedef struct {
  CufPicture from, to;
  CufFormat format; /* of the second */
  int bit_depth;
} Conversion;

typedef struct {
  CufOp op;
  CufOverlayJob job;
  CufRect area; /* of the frame, as it is stored; may be empty */
  CufBits out_bits;
  bool converts, is_converted, repeats;
  Conversion conversion;
  CufScratch converted;
} Overlay;

/* Planes of full size, in the frame's codes. Grey gets chroma, for the key's sake. */
static CufPicture
layer_like (const CufPicture *frame, int depth, bool has_alpha, CufFormat *format)
{
  const bool is_rgb = frame->format->family == CUF_FAMILY_RGB;

  *format = *cuf_format_by_name (is_rgb ? (has_alpha ? "GBRA" : "GBR")
          : has_alpha                   ? "A420"
                                        : "Y444");
  format->depth = depth;
  format->sub_x = format->sub_y = 0;
  return (CufPicture){ format, .light = frame->light, frame->kr, frame->kb, frame->full_range };
}

static bool
has_codes_of (const CufPicture *layer, const CufPicture *wanted)
{
  return layer->format->family == wanted->format->family &&
      layer->format->depth == wanted->format->depth && layer->full_range == wanted->full_range &&
      (wanted->format->family == CUF_FAMILY_RGB ||
          (layer->kr == wanted->kr && layer->kb == wanted->kb)) &&
      !cuf_light_changes (cuf_picture_light_change (layer, wanted, (CufColorParams){ 0 }));
}

static bool
is_planned (const Conversion *last, const CufPicture *from, const CufPicture *to, int bit_depth)
{
  CufPicture wanted = *to;

  wanted.format = last->to.format;
  return cuf_picture_equal (&last->from, from) && cuf_picture_equal (&last->to, &wanted) &&
      last->format.name == to->format->name && last->format.depth == to->format->depth &&
      last->bit_depth == bit_depth &&
      memcmp (&last->from.light, &from->light, sizeof from->light) == 0 &&
      memcmp (&last->to.light, &to->light, sizeof to->light) == 0;
}

/* A layer that only moves or fades keeps its conversion. */
static bool
plan_conversion (
    Overlay *self, const CufPicture *from, const CufPicture *to, int bit_depth, CufError *error)
{
  Conversion *own = &self->conversion;

  self->converts =
      from->width != to->width || from->height != to->height || !has_codes_of (from, to);
  self->is_converted &= self->converts;
  if (!self->converts || is_planned (own, from, to, bit_depth))
    return true;

  *own = (Conversion){ .to = *to, *to->format, bit_depth };
  own->to.format = &own->format;
  self->is_converted = false;
  if (!cuf_scratch_reserve (&self->converted, &self->op.stream, &own->to, error) ||
      !cuf_light_resize_plan (self->op.steps[STEP_CONVERT],
          &(CufResizeParams){ CUF_FILTER_BILINEAR, true, { 0, 0, from->width, from->height },
              { 0, 0, to->width, to->height }, .bit_depth = bit_depth, .weighs_alpha = true },
          from, &own->to, error))
    return false;
  own->from = *from;
  return true;
}

static void
plan_place (
    Overlay *self, const CufOverlayParams *params, const CufPicture *frame, const CufPicture *layer)
{
  const CufRect place = params->place;
  const CufRect upright = cuf_turn_rect (params->frame_turn,
      (CufRect){ 0, 0, frame->width, frame->height }, frame->width, frame->height);
  const CufRect area =
      cuf_turn_rect (cuf_turn_inverse (params->frame_turn), place, upright.width, upright.height);
  /* Whole patches, so that both backends clear the unused bits of the same samples. */
  const int left = cuf_max (area.x, 0) / WIDEST_PATCH * WIDEST_PATCH,
            right = cuf_round_up (cuf_max (area.x + area.width, 0), WIDEST_PATCH),
            top = cuf_max (area.y, 0);
  CufMatrix map = cuf_mirror_matrix (&params->frame_turn, frame->width, frame->height), to_stored;

  cuf_matrix_invert (
      cuf_mirror_matrix (&params->layer_turn, layer->width, layer->height), &to_stored);
  map = cuf_matrix_then (
      cuf_matrix_then (map, cuf_matrix_translation (-place.x, -place.y)), to_stored);
  for (int i = 0; i < 6; i++)
    self->job.to_layer[i / 3][i % 3] = (int32_t) lround (map.m[i / 3][i % 3]);
  self->area = (CufRect){ left, top, cuf_min (right, frame->width) - left,
    cuf_min (area.y + area.height, frame->height) - top };
}

/* Luma is 1 for white, and chroma runs from -1/2 to 1/2. */
static CufKey
key_for (const CufOverlayParams *params, const CufPicture *layer)
{
  const CufPicture yuv = { cuf_format_by_name ("Y444_16LE"), .light = layer->light, layer->kr,
    layer->kb, true };
  const CufColorTransform to_yuv = cuf_color_transform (layer, &yuv),
                          from_yuv = cuf_color_transform (&yuv, layer);
  const double white = 65535, neutral = 32768;
  int32_t codes[CUF_MAX_CHANNELS];

  cuf_color_codes (&yuv, params->key_color, codes);

  const double chroma = hypot (codes[1] - neutral, codes[2] - neutral),
               u = (codes[1] - neutral) / chroma, v = (codes[2] - neutral) / chroma;
  /* The brightness is near that of the strongest channel, and black has some too. A trace of the
   * hue is noise. */
  const double axes[3][3] = { { 1, 1.5 * u, 1.5 * v }, { 0, u, v }, { 0, -v, u } },
               offsets[] = { 0.1, -0.015, 0 };
  /* No real screen is as pure as a key of 0x0000ff. */
  const double own = fmin (chroma / (codes[0] + 1.5 * chroma + offsets[0] * white), 0.3),
               clear_from = own * (1 - params->similarity),
               opaque_to = fmax (clear_from - own * params->softness, 0),
               ramp = fmax (clear_from - opaque_to, 1e-4);
  CufKey key = { .gain = (float) (-1 / ramp), (float) (1 + opaque_to / ramp) };

  for (int i = 0; i < 3; i++) {
    double offset = offsets[i], gains[3] = { 0 };

    for (int k = 0; k < 3; k++) {
      offset += axes[i][k] * (to_yuv.offset[k] - (k ? neutral : 0)) / white;
      for (int j = 0; j < 3; j++)
        gains[j] += axes[i][k] * to_yuv.gain[k][j] / white;
    }
    key.axes.offsets[i] = (float) offset;
    for (int j = 0; j < 3; j++)
      key.axes.gains[i][j] = (float) gains[j];
    key.spill[i] =
        (float) (-params->despill * white * (from_yuv.gain[i][1] * u + from_yuv.gain[i][2] * v));
  }
  return key;
}

bool
cuf_overlay_plan (CufOp *op, const CufOverlayParams *params, const CufPicture *frame,
    const CufPicture *layer, CufError *error)
{
  Overlay *self = (Overlay *) op;
  const CufPicture lowered = cuf_picture_with_depth (frame, params->bit_depth);
  const int depth = cuf_picture_data_depth (frame, params->bit_depth);
  const bool has_alpha = layer->format->has_alpha, transposes = params->layer_turn.transpose;
  const double opaque = (1 << depth) - 1;
  CufFormat format;
  CufPicture wanted = layer_like (frame, depth, has_alpha, &format);

  wanted.width = transposes ? params->place.height : params->place.width;
  wanted.height = transposes ? params->place.width : params->place.height;
  self->job = (CufOverlayJob){ .alpha_gain = has_alpha ? (float) (params->alpha / opaque) : 0,
    has_alpha ? 0 : (float) params->alpha,
    frame->format->has_alpha ? (float) opaque : 0,
    params->key_color != 0 };
  if (self->job.has_key)
    self->job.key = key_for (params, &wanted);
  self->out_bits = cuf_picture_bits (&lowered);
  plan_place (self, params, frame, &wanted);
  if (params->alpha == 0)
    self->area.width = 0;
  return plan_conversion (self, layer, &wanted, params->bit_depth, error);
}

void
cuf_overlay_repeat_layer (CufOp *op)
{
  ((Overlay *) op)->repeats = true;
}

/* Whether the layer's patches are the frame's, and cover the area. */
static bool
is_alike (const Overlay *self, const CufImage *frame, const CufImage *layer)
{
  const int32_t (*map)[3] = self->job.to_layer;
  const CufRect area = self->area;

  return layer->picture.format == frame->picture.format && cuf_pixels_allow_patches (layer) &&
      map[0][0] == 1 && map[1][1] == 1 && map[0][2] % WIDEST_PATCH == 0 && map[1][2] % 2 == 0 &&
      area.x + area.width + map[0][2] <= layer->picture.width &&
      cuf_min (cuf_round_up (area.y + area.height, 2), frame->picture.height) + map[1][2] <=
      layer->picture.height;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Overlay *self = (Overlay *) op;
  const bool shows = images->n_in > 1 && self->area.width > 0 && self->area.height > 0;
  const CufImage *layer = self->converts ? &self->converted.image : &images->in[shows];

  self->is_converted &= self->repeats;
  self->repeats = false;
  if (!(shows && cuf_picture_is_all (&images->out->picture, self->area)) &&
      !cuf_op_run (op->steps[STEP_COPY], &(CufRun){ images->in, 1, images->out }, error))
    return false;
  if (!shows)
    return true;
  if (self->converts && !self->is_converted &&
      !cuf_op_run (op->steps[STEP_CONVERT], &(CufRun){ &images->in[1], 1, layer }, error))
    return false;
  self->is_converted = self->converts;
  self->job.layer = cuf_pixel_image (layer);
  if (is_alike (self, images->in, layer))
    return cuf_pixels_run_two (op, KERNEL_overlay, KERNEL_overlay_alike_nv12, &self->job.pixels,
        &self->job.layer, images, self->out_bits, self->area, error);
  return cuf_pixels_run (
      op, KERNEL_overlay, &self->job.pixels, images, self->out_bits, self->area, error);
}

static void
clear (CufOp *op)
{
  cuf_scratch_clear (&((Overlay *) op)->converted, &op->stream);
}

/* A mirror that is never planned copies. */
CUF_DEFINE_OP (overlay, Overlay, .run = run, .clear = clear,
    .steps = { [STEP_CONVERT] = &cuf_light_resize_class, [STEP_COPY] = &cuf_mirror_class });
