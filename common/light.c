/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/light.h"

#include <math.h>

enum {
  PQ_NITS = 10000
};

/* The constants of BT.2100. */
static const struct {
  double m1, m2, c1, c2, c3;
} pq = { 2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128 };
static const struct {
  double a, b, c, gamma;
} hlg = { 0.17883277, 0.28466892, 0.55991073, 1.2 };

static const double exponents[] = { [CUF_CURVE_VIDEO] = 2.4,
  [CUF_CURVE_LINEAR] = 1,
  [CUF_CURVE_GAMMA18] = 1.8,
  [CUF_CURVE_GAMMA20] = 2,
  [CUF_CURVE_GAMMA22] = 2.2,
  [CUF_CURVE_GAMMA28] = 2.8,
  [CUF_CURVE_ADOBE] = 563.0 / 256 };

/* clang-format off */
#define D65 { 0.3127, 0.3290 }
#define ILLUMINANT_C { 0.310, 0.316 }
/* The chromaticities of red, green, blue and white. */
static const CufPoint chromaticities[][4] = {
  [CUF_PRIMARIES_BT709] = { { 0.640, 0.330 }, { 0.300, 0.600 }, { 0.150, 0.060 }, D65 },
  [CUF_PRIMARIES_BT601_625] = { { 0.640, 0.330 }, { 0.290, 0.600 }, { 0.150, 0.060 }, D65 },
  [CUF_PRIMARIES_BT601_525] = { { 0.630, 0.340 }, { 0.310, 0.595 }, { 0.155, 0.070 }, D65 },
  [CUF_PRIMARIES_EBU3213] = { { 0.630, 0.340 }, { 0.295, 0.605 }, { 0.155, 0.077 }, D65 },
  [CUF_PRIMARIES_BT470M] = { { 0.670, 0.330 }, { 0.210, 0.710 }, { 0.140, 0.080 }, ILLUMINANT_C },
  [CUF_PRIMARIES_FILM] = { { 0.681, 0.319 }, { 0.243, 0.692 }, { 0.145, 0.049 }, ILLUMINANT_C },
  [CUF_PRIMARIES_BT2020] = { { 0.708, 0.292 }, { 0.170, 0.797 }, { 0.131, 0.046 }, D65 },
  [CUF_PRIMARIES_ADOBE] = { { 0.640, 0.330 }, { 0.210, 0.710 }, { 0.150, 0.060 }, D65 },
  [CUF_PRIMARIES_XYZ] = { { 1, 0 }, { 0, 1 }, { 0, 0 }, { 1.0 / 3, 1.0 / 3 } },
  [CUF_PRIMARIES_DCI_P3] = { { 0.680, 0.320 }, { 0.265, 0.690 }, { 0.150, 0.060 }, { 0.314, 0.351 } },
  [CUF_PRIMARIES_DISPLAY_P3] = { { 0.680, 0.320 }, { 0.265, 0.690 }, { 0.150, 0.060 }, D65 },
};
/* clang-format on */

/* What the curve gives for 1. */
static int
full_nits (CufLight light)
{
  return light.curve == CUF_CURVE_PQ ? PQ_NITS
      : light.curve == CUF_CURVE_HLG ? CUF_USUAL_PEAK_NITS
                                     : CUF_SDR_WHITE_NITS;
}

int
cuf_light_peak (CufLight light)
{
  return cuf_min (
      cuf_light_is_hdr (light) && light.peak ? light.peak : CUF_USUAL_PEAK_NITS, full_nits (light));
}

static CufLight
with_ordinary_as_one (CufLight light)
{
  light.curve = light.curve <= CUF_CURVE_SRGB ? CUF_CURVE_VIDEO : light.curve;
  light.primaries =
      light.primaries <= CUF_PRIMARIES_EBU3213 ? CUF_PRIMARIES_BT709 : light.primaries;
  return light;
}

CufLightChange
cuf_light_change (CufLight from, CufLight to, CufColorParams params)
{
  CufLightChange change = { from, to };

  if (params.mode == CUF_COLOR_AUTO) {
    change = (CufLightChange){ with_ordinary_as_one (from), with_ordinary_as_one (to) };
    /* Other primaries need true light, so there the curve that comes with them counts. */
    if (change.from.curve == change.to.curve)
      change.from.curve = change.to.curve =
          change.from.primaries != CUF_PRIMARIES_BT709 ? from.curve : to.curve;
  }
  change.from.peak = (uint16_t) (params.peak ? params.peak : from.peak);
  change.from.peak = (uint16_t) cuf_light_peak (change.from);
  change.to.peak = 0;
  return params.mode != CUF_COLOR_NONE && cuf_light_changes (change) ? change
                                                                     : (CufLightChange){ 0 };
}

double
cuf_curve_to_light (CufCurve curve, double value)
{
  switch (curve) {
    case CUF_CURVE_SRGB:
      return value <= 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4);
    case CUF_CURVE_LOG100:
    case CUF_CURVE_LOG316:
      return value > 0 ? pow (10, (value - 1) * (curve == CUF_CURVE_LOG100 ? 2 : 2.5)) : 0;
    case CUF_CURVE_PQ:
      value = pow (value, 1 / pq.m2);
      return pow (fmax (value - pq.c1, 0) / (pq.c2 - pq.c3 * value), 1 / pq.m1);
    case CUF_CURVE_HLG:
      return value <= 0.5 ? value * value / 3 : (exp ((value - hlg.c) / hlg.a) + hlg.b) / 12;
    default:
      return pow (value, exponents[curve]);
  }
}

double
cuf_curve_from_light (CufCurve curve, double light)
{
  switch (curve) {
    case CUF_CURVE_SRGB:
      return light <= 0.0031308 ? light * 12.92 : 1.055 * pow (light, 1 / 2.4) - 0.055;
    case CUF_CURVE_LOG100:
    case CUF_CURVE_LOG316:
      return light > 0 ? fmax (1 + log10 (light) / (curve == CUF_CURVE_LOG100 ? 2 : 2.5), 0) : 0;
    case CUF_CURVE_PQ:
      light = pow (light, pq.m1);
      return pow ((pq.c1 + pq.c2 * light) / (1 + pq.c3 * light), pq.m2);
    case CUF_CURVE_HLG:
      return light <= 1.0 / 12 ? sqrt (3 * light) : hlg.a * log (12 * light - hlg.b) + hlg.c;
    default:
      return pow (light, 1 / exponents[curve]);
  }
}

static double
dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void
find_white (CufPrimaries primaries, double xyz[3])
{
  const CufPoint white = chromaticities[primaries][3];

  xyz[0] = white.x / white.y;
  xyz[1] = 1;
  xyz[2] = (1 - white.x - white.y) / white.y;
}

/* Each primary is scaled so that the three add up to white. */
static CufMatrix
to_xyz (CufPrimaries primaries)
{
  CufMatrix matrix, inverse;
  double white[3];

  for (int i = 0; i < 3; i++) {
    const CufPoint primary = chromaticities[primaries][i];

    matrix.m[0][i] = primary.x;
    matrix.m[1][i] = primary.y;
    matrix.m[2][i] = 1 - primary.x - primary.y;
  }
  cuf_matrix_invert (matrix, &inverse);
  find_white (primaries, white);
  for (int i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] *= dot (inverse.m[i % 3], white);
  return matrix;
}

/* To Bradford's cone responses, in shares of white's. So white stays white between any two. */
static CufMatrix
to_cones (CufPrimaries primaries)
{
  const CufMatrix bradford = { { { 0.8951, 0.2664, -0.1614 }, { -0.7502, 1.7135, 0.0367 },
      { 0.0389, -0.0685, 1.0296 } } };
  CufMatrix matrix = cuf_matrix_then (to_xyz (primaries), bradford);
  double white[3];

  find_white (primaries, white);
  for (int i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] /= dot (bradford.m[i / 3], white);
  return matrix;
}

CufMatrix
cuf_light_matrix (CufLightChange change)
{
  CufMatrix matrix = cuf_matrix_identity ();

  if (change.from.primaries != change.to.primaries) {
    cuf_matrix_invert (to_cones (change.to.primaries), &matrix);
    matrix = cuf_matrix_then (to_cones (change.from.primaries), matrix);
  }
  for (int i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] *= (double) full_nits (change.from) / full_nits (change.to);
  return matrix;
}

void
cuf_light_luminances (CufLightChange change, double shares[3])
{
  const CufMatrix matrix =
      to_xyz (cuf_light_leaves_scene (change) ? change.from.primaries : change.to.primaries);

  for (int i = 0; i < 3; i++)
    shares[i] = matrix.m[1][i];
}

double
cuf_light_scene_gain (CufLightChange change, double luminance)
{
  const double darkest = 1e-10; /* keeps the gain for black finite */

  return pow (fmax (luminance, darkest),
      cuf_light_leaves_scene (change) ? hlg.gamma - 1 : 1 / hlg.gamma - 1);
}

bool
cuf_light_maps_tones (CufLightChange change)
{
  return change.from.peak > full_nits (change.to);
}

/* BT.2390's curve. It works on PQ values, in shares of the peak's. Up to a knee they stay, and from
 * there a cubic bends them to end level at the target's white. */
double
cuf_light_tone_gain (CufLightChange change, double most)
{
  const double peak = cuf_curve_from_light (CUF_CURVE_PQ, (double) change.from.peak / PQ_NITS),
               light = most * full_nits (change.from) / PQ_NITS;
  const double white =
                   cuf_curve_from_light (CUF_CURVE_PQ, (double) full_nits (change.to) / PQ_NITS) /
      peak,
               knee = 2 * white - 1;
  const double t =
      (fmin (cuf_curve_from_light (CUF_CURVE_PQ, light) / peak, 1) - knee) / (1 - knee);

  if (t <= 0)
    return 1;

  const double bent =
      knee + (1 - knee) * t * (1 - t) * (1 - t) + (white - knee) * t * t * (3 - 2 * t);
  return cuf_curve_to_light (CUF_CURVE_PQ, bent * peak) / light;
}

static double
saturate (double value)
{
  return fmin (fmax (value, 0), 1);
}

void
cuf_light_convert (CufLightChange change, double rgb[3])
{
  if (!cuf_light_changes (change))
    return;

  const CufMatrix matrix = cuf_light_matrix (change);
  double shares[3], light[3], gain = 1;

  cuf_light_luminances (change, shares);
  for (int i = 0; i < 3; i++)
    light[i] = cuf_curve_to_light (change.from.curve, saturate (rgb[i]));
  if (cuf_light_leaves_scene (change))
    gain = cuf_light_scene_gain (change, dot (shares, light));
  if (cuf_light_maps_tones (change))
    gain *= cuf_light_tone_gain (change, gain * fmax (light[0], fmax (light[1], light[2])));
  for (int i = 0; i < 3; i++)
    rgb[i] = saturate (gain * dot (matrix.m[i], light));
  gain = cuf_light_enters_scene (change) ? cuf_light_scene_gain (change, dot (shares, rgb)) : 1;
  for (int i = 0; i < 3; i++)
    rgb[i] = cuf_curve_from_light (change.to.curve, saturate (gain * rgb[i]));
}
