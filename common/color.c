/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/color.h"

#include <math.h>

#include "common/matrix.h"

/* A code is zero + span * value, where value runs from 0 to 1, or from -1/2 to 1/2 for chroma. */
typedef struct {
  double zero, span;
} Range;

static Range
component_range (const CufPicture *picture, int component)
{
  int depth = picture->format->depth - picture->headroom;
  double unit = 1 << (depth - 8), full = (1 << depth) - 1;

  if (picture->format->family == CUF_FAMILY_YUV && component > 0)
    return (Range){ 128 * unit, picture->full_range ? full : 224 * unit };
  return picture->full_range ? (Range){ 0, full } : (Range){ 16 * unit, 219 * unit };
}

static CufMatrix
from_rgb (const CufPicture *picture)
{
  double kr = picture->kr, kb = picture->kb, kg = 1 - kr - kb;
  double u = 0.5 / (1 - kb), v = 0.5 / (1 - kr);

  if (picture->format->family == CUF_FAMILY_RGB)
    return cuf_matrix_identity ();
  return (CufMatrix){ { { kr, kg, kb }, { -kr * u, -kg * u, 0.5 }, { 0.5, -kg * v, -kb * v } } };
}

static CufMatrix
value_matrix (const CufPicture *from, const CufPicture *to)
{
  CufMatrix to_rgb = cuf_matrix_identity ();

  /* Grey is the luma that is already there, whichever matrix made it. */
  if (from->format->family == CUF_FAMILY_YUV && to->format->family == CUF_FAMILY_GRAY)
    return cuf_matrix_identity ();
  cuf_matrix_invert (from_rgb (from), &to_rgb);
  return cuf_matrix_then (to_rgb, from_rgb (to));
}

static double
snap (double value)
{
  return fabs (value - round (value)) < 1e-9 ? round (value) : value;
}

CufColorTransform
cuf_color_transform (const CufPicture *from, const CufPicture *to)
{
  CufMatrix matrix = value_matrix (from, to);
  int n_inputs = from->format->family == CUF_FAMILY_GRAY ? 1 : 3;
  double opaque = cuf_bits_max (cuf_picture_bits (to));
  CufColorTransform transform = { 0 };

  for (int i = 0; i < 3; i++) {
    Range out = component_range (to, i);
    double offset = out.zero;

    for (int j = 0; j < n_inputs; j++) {
      Range in = component_range (from, j);
      transform.gain[i][j] = snap (matrix.m[i][j] * out.span / in.span);
      offset -= transform.gain[i][j] * in.zero;
    }
    transform.offset[i] = snap (offset);
  }

  if (from->format == to->format || (from->format->has_alpha && to->format->has_alpha))
    transform.gain[CUF_ALPHA][CUF_ALPHA] = opaque / cuf_bits_max (cuf_picture_bits (from));
  else
    transform.offset[CUF_ALPHA] = opaque;
  return transform;
}

static CufPicture
rgba_picture (void)
{
  return (CufPicture){ .format = cuf_format_by_name ("RGBA"), .full_range = true };
}

CufColorTransform
cuf_color_to_rgb (const CufPicture *from)
{
  const CufPicture rgba = rgba_picture ();
  CufColorTransform transform = cuf_color_transform (from, &rgba);

  for (int i = 0; i < CUF_MAX_CHANNELS; i++) {
    transform.offset[i] /= 255;
    for (int j = 0; j < CUF_MAX_CHANNELS; j++)
      transform.gain[i][j] /= 255;
  }
  return transform;
}

CufColorTransform
cuf_color_from_rgb (const CufPicture *to)
{
  const CufPicture rgba = rgba_picture ();
  CufColorTransform transform = cuf_color_transform (&rgba, to);

  for (int i = 0; i < CUF_MAX_CHANNELS * CUF_MAX_CHANNELS; i++)
    transform.gain[i / CUF_MAX_CHANNELS][i % CUF_MAX_CHANNELS] *= 255;
  return transform;
}

CufLightChange
cuf_color_of_paint (const CufPicture *picture)
{
  return cuf_light_change ((CufLight){ 0 }, picture->light, (CufColorParams){ CUF_COLOR_AUTO });
}

void
cuf_color_codes (const CufPicture *picture, uint32_t argb, int32_t codes[CUF_MAX_CHANNELS])
{
  const CufColorTransform transform = cuf_color_from_rgb (picture);
  double color[] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0,
    (argb >> 24) / 255.0 };

  cuf_light_convert (cuf_color_of_paint (picture), color);
  for (int i = 0; i < CUF_MAX_CHANNELS; i++) {
    double code = transform.offset[i];

    for (int j = 0; j < CUF_MAX_CHANNELS; j++)
      code += transform.gain[i][j] * color[j];
    codes[i] = cuf_clamp ((int) lround (code), 0, cuf_bits_white (cuf_picture_bits (picture)));
  }
}

void
cuf_color_samples (
    const CufPicture *picture, int grid, uint32_t argb, uint16_t samples[CUF_MAX_CHANNELS])
{
  const CufGridFormat *layout = &picture->format->grids[grid];
  int32_t codes[CUF_MAX_CHANNELS];

  cuf_color_codes (picture, argb, codes);
  for (int channel = 0; channel < layout->channels; channel++)
    samples[channel] = (uint16_t) (codes[layout->components[channel]] << picture->format->shift);
}
