/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which light R'G'B' values stand for, and how they become those of another kind.
 *
 * Light is counted in shares of what a curve gives for 1. A change has these steps: the source's
 * curve, HLG's gain from the scene to the display, tone mapping, a matrix between the primaries,
 * HLG's gain back to the scene, and the inverse of the target's curve. This file has them in
 * float64, for single colours and for the tables of kernels/shared/light. */
#pragma once

#include "common/matrix.h"

enum {
  CUF_SDR_WHITE_NITS = 203,  /* in HDR video, as BT.2408 has it */
  CUF_USUAL_PEAK_NITS = 1000 /* of HLG's display, and of PQ that does not say */
};

/* Those up to sRGB's are the ordinary ones. */
typedef enum {
  CUF_CURVE_VIDEO, /* BT.1886's power of 2.4, with which BT.601, BT.709 and BT.2020 are shown */
  CUF_CURVE_SRGB,
  CUF_CURVE_LINEAR,
  CUF_CURVE_GAMMA18,
  CUF_CURVE_GAMMA20,
  CUF_CURVE_GAMMA22,
  CUF_CURVE_GAMMA28,
  CUF_CURVE_ADOBE,
  CUF_CURVE_LOG100,
  CUF_CURVE_LOG316,
  CUF_CURVE_PQ,
  CUF_CURVE_HLG,
} CufCurve;

/* Those up to EBU 3213's are the ordinary ones, and those from BT.2020's on are wide. */
typedef enum {
  CUF_PRIMARIES_BT709,
  CUF_PRIMARIES_BT601_625,
  CUF_PRIMARIES_BT601_525,
  CUF_PRIMARIES_EBU3213,
  CUF_PRIMARIES_BT470M,
  CUF_PRIMARIES_FILM,
  CUF_PRIMARIES_BT2020,
  CUF_PRIMARIES_ADOBE,
  CUF_PRIMARIES_XYZ,
  CUF_PRIMARIES_DCI_P3,
  CUF_PRIMARIES_DISPLAY_P3,
} CufPrimaries;

/* Zeroed, it is ordinary video. Small, since every image carries one. */
typedef struct {
  uint8_t curve;     /* a CufCurve */
  uint8_t primaries; /* a CufPrimaries */
  uint16_t peak;     /* of HDR, in nits; 0 if it is not known */
} CufLight;

typedef enum {
  CUF_COLOR_AUTO, /* takes the ordinary curves as one, and the ordinary primaries too */
  CUF_COLOR_EXACT,
  CUF_COLOR_NONE,
} CufColorMode;

/* What an element's properties say about changes of light. */
typedef struct {
  CufColorMode mode;
  int peak; /* in place of the source's, unless it is 0 */
} CufColorParams;

/* Equal changes have equal bytes, and one that changes nothing is zeroed. */
typedef struct {
  CufLight from, to;
} CufLightChange;

static inline bool
cuf_light_is_hdr (CufLight light)
{
  return light.curve >= CUF_CURVE_PQ;
}

static inline bool
cuf_light_is_wide (CufLight light)
{
  return light.primaries >= CUF_PRIMARIES_BT2020;
}

/* The most nits that a picture of this light has. */
int cuf_light_peak (CufLight light);

CufLightChange cuf_light_change (CufLight from, CufLight to, CufColorParams params);

static inline bool
cuf_light_changes (CufLightChange change)
{
  return change.from.curve != change.to.curve || change.from.primaries != change.to.primaries;
}

/* The steps. Each takes and gives numbers from 0 to 1, but for the gains and the matrix. */

double cuf_curve_to_light (CufCurve curve, double value);
double cuf_curve_from_light (CufCurve curve, double light);

/* Between two HLG pictures, the two gains would cancel. */
static inline bool
cuf_light_leaves_scene (CufLightChange change)
{
  return change.from.curve == CUF_CURVE_HLG && change.to.curve != CUF_CURVE_HLG;
}

static inline bool
cuf_light_enters_scene (CufLightChange change)
{
  return change.from.curve != CUF_CURVE_HLG && change.to.curve == CUF_CURVE_HLG;
}

/* For either way: the shares of R, G and B in the luminance of the HLG side, and the gain for a
 * luminance. */
void cuf_light_luminances (CufLightChange change, double shares[3]);
double cuf_light_scene_gain (CufLightChange change, double luminance);

bool cuf_light_maps_tones (CufLightChange change);
/* For a colour whose greatest channel is `most`. */
double cuf_light_tone_gain (CufLightChange change, double most);

CufMatrix cuf_light_matrix (CufLightChange change);

/* All steps, for one colour. */
void cuf_light_convert (CufLightChange change, double rgb[3]);
