/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour equations of BT.601, BT.709 and BT.2020, in float64. */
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
  const double rgba[] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0,
    (argb & 255) / 255.0, (argb >> 24) / 255.0 };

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
