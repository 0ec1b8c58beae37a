/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour equations of BT.601, BT.709, BT.2020, BT.2100 and BT.2390, in float64. */
#include "tests/kernels/harness.h"

static double
most_of (const CufPicture *picture)
{
  return pow (2, picture->format->depth - picture->headroom) - 1;
}

static double
to_code (const CufPicture *picture, double value, bool chroma)
{
  const int depth = picture->format->depth - picture->headroom;

  if (picture->full_range)
    return value * (pow (2, depth) - 1) + (chroma ? pow (2, depth - 1) : 0);
  return (chroma ? 224 * value + 128 : 219 * value + 16) * pow (2, depth - 8);
}

static double
to_value (const CufPicture *picture, double code, bool chroma)
{
  return (code - to_code (picture, 0, chroma)) /
      (to_code (picture, 1, chroma) - to_code (picture, 0, chroma));
}

double
code_of_color (const CufPicture *picture, const double rgba[4], int component)
{
  const double luma =
      picture->kr * rgba[0] + (1 - picture->kr - picture->kb) * rgba[1] + picture->kb * rgba[2];

  if (component == 3)
    return most_of (picture) * (picture->format->has_alpha ? rgba[3] : 1);
  if (picture->format->family == CUF_FAMILY_RGB)
    return to_code (picture, rgba[component], false);
  if (component == 0)
    return to_code (picture, luma, false);
  return to_code (picture,
      component == 1 ? (rgba[2] - luma) / (2 - 2 * picture->kb)
                     : (rgba[0] - luma) / (2 - 2 * picture->kr),
      true);
}

double
code_of_argb (const CufPicture *picture, uint32_t argb, int component)
{
  double rgba[] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0,
    (argb >> 24) / 255.0 };

  convert_light ((CufLight){ 0 }, picture->light, rgba);
  return fmin (round (code_of_color (picture, rgba, component)), most_of (picture));
}

void
color_of_codes (const CufPicture *picture, const double codes[4], double rgba[4])
{
  const CufFamily family = picture->format->family;
  const double luma = to_value (picture, codes[0], false);

  for (int i = 0; i < 3; i++)
    rgba[i] = family == CUF_FAMILY_RGB ? to_value (picture, codes[i], false) : luma;
  rgba[3] = picture->format->has_alpha ? codes[3] / most_of (picture) : 1;
  if (family == CUF_FAMILY_YUV) {
    rgba[0] += (2 - 2 * picture->kr) * to_value (picture, codes[2], true);
    rgba[2] += (2 - 2 * picture->kb) * to_value (picture, codes[1], true);
    rgba[1] =
        (luma - picture->kr * rgba[0] - picture->kb * rgba[2]) / (1 - picture->kr - picture->kb);
  }
}

CufLight
random_light (Random *random)
{
  static const CufCurve curves[] = { CUF_CURVE_VIDEO, CUF_CURVE_LINEAR, CUF_CURVE_PQ,
    CUF_CURVE_HLG };
  static const CufPrimaries primaries[] = { CUF_PRIMARIES_BT709, CUF_PRIMARIES_BT2020,
    CUF_PRIMARIES_DISPLAY_P3 };
  CufLight light = { curves[random_int (random, 0, 3)] };

  light.primaries = primaries[random_int (random, 0, 2)];
  light.peak =
      light.curve == CUF_CURVE_PQ && one_in (random, 2) ? random_int (random, 100, 10000) : 0;
  return light;
}

int
light_tolerance (const CufPicture *picture)
{
  return 1 << (picture->format->depth - picture->headroom - 8);
}

static double
pq_of_nits (double nits)
{
  const double y = pow (nits / 10000, 0.1593017578125);

  return pow ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

static double
nits_of_pq (double value)
{
  const double e = pow (value, 1 / 78.84375);

  return 10000 * pow (fmax (e - 0.8359375, 0) / (18.8515625 - 18.6875 * e), 1 / 0.1593017578125);
}

static CufMatrix
xyz_of (CufLight light)
{
  if (light.primaries == CUF_PRIMARIES_BT2020)
    return (CufMatrix){ { { 0.6369580483, 0.1446169036, 0.1688809752 },
        { 0.2627002120, 0.6779980715, 0.0593017165 }, { 0, 0.0280726930, 1.0609850577 } } };
  if (light.primaries == CUF_PRIMARIES_DISPLAY_P3)
    return (CufMatrix){ { { 0.4865709486, 0.2656676932, 0.1982172852 },
        { 0.2289745641, 0.6917385218, 0.0792869141 }, { 0, 0.0451133819, 1.0439443689 } } };
  return (CufMatrix){ { { 0.4123907993, 0.3575843394, 0.1804807884 },
      { 0.2126390059, 0.7151686788, 0.0721923154 },
      { 0.0193308187, 0.1191947798, 0.9505321522 } } };
}

static double
times_row (CufMatrix matrix, int row, const double rgb[3])
{
  return matrix.m[row][0] * rgb[0] + matrix.m[row][1] * rgb[1] + matrix.m[row][2] * rgb[2];
}

static void
scale (double rgb[3], double factor)
{
  for (int i = 0; i < 3; i++)
    rgb[i] *= factor;
}

static double
white_nits (CufLight light)
{
  return light.curve == CUF_CURVE_PQ ? 10000 : light.curve == CUF_CURVE_HLG ? 1000 : 203;
}

static void
to_nits (CufLight light, double display_gamma, double rgb[3])
{
  for (int i = 0; i < 3; i++) {
    const double v = fmin (fmax (rgb[i], 0), 1);

    rgb[i] = light.curve == CUF_CURVE_PQ ? nits_of_pq (v)
        : light.curve == CUF_CURVE_HLG
        ? (v <= 0.5 ? v * v / 3 : (exp ((v - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        : 203 * pow (v, light.curve == CUF_CURVE_LINEAR ? 1 : 2.4);
  }
  if (light.curve == CUF_CURVE_HLG)
    scale (rgb, 1000 * pow (times_row (xyz_of (light), 1, rgb), display_gamma - 1));
}

static void
from_nits (CufLight light, double display_gamma, double rgb[3])
{
  const double luminance = times_row (xyz_of (light), 1, rgb) / 1000;

  if (light.curve == CUF_CURVE_HLG && luminance > 0)
    scale (rgb, pow (luminance, 1 / display_gamma - 1));
  for (int i = 0; i < 3; i++) {
    const double v = fmin (rgb[i] / white_nits (light), 1);

    rgb[i] = light.curve == CUF_CURVE_PQ ? pq_of_nits (rgb[i])
        : light.curve == CUF_CURVE_HLG
        ? (v <= 1.0 / 12 ? sqrt (3 * v) : 0.17883277 * log (12 * v - 0.28466892) + 0.55991073)
        : pow (v, light.curve == CUF_CURVE_LINEAR ? 1 : 1 / 2.4);
  }
}

static void
map_tones (double peak, double white, double rgb[3])
{
  const double most = fmax (rgb[0], fmax (rgb[1], rgb[2])),
               x = fmin (pq_of_nits (most) / pq_of_nits (peak), 1),
               t = pq_of_nits (white) / pq_of_nits (peak), k = 2 * t - 1, s = (x - k) / (1 - k);

  if (peak > white && x > k)
    scale (rgb,
        nits_of_pq (pq_of_nits (peak) *
            ((2 * s * s * s - 3 * s * s + 1) * k + (s * s * s - 2 * s * s + s) * (1 - k) +
                (3 * s * s - 2 * s * s * s) * t)) /
            most);
}

void
convert_light (CufLight from, CufLight to, double rgb[3])
{
  const double peak = from.curve < CUF_CURVE_PQ ? 203 : from.peak ? from.peak : 1000;
  /* From HLG to HLG, the light of the scene is converted. */
  const double gamma = from.curve == to.curve ? 1 : 1.2;
  CufMatrix matrix;

  if (from.curve == to.curve && from.primaries == to.primaries)
    return;
  to_nits (from, gamma, rgb);
  map_tones (peak, white_nits (to), rgb);
  cuf_matrix_invert (xyz_of (to), &matrix);
  matrix = cuf_matrix_then (xyz_of (from), matrix);

  const double nits[] = { rgb[0], rgb[1], rgb[2] };
  for (int i = 0; i < 3; i++)
    rgb[i] = fmin (fmax (times_row (matrix, i, nits), 0), white_nits (to));
  from_nits (to, gamma, rgb);
}
