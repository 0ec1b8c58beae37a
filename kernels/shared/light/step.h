/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A change of light for each pixel, as the CPU code and the kernels work it out. common/light.h has
 * the steps.
 *
 * Every curve is a table of straight pieces, so a pixel takes only float32 sums and products, on
 * which both backends agree. A curve that is steep near 0 has pieces that double in length with
 * each octave, and the top bits of a float name its piece. */
#pragma once

#include "common/grid.h"
#include "kernels/shared/affine.h"

enum {
  /* The source's curve needs the most. A colour at the edge of the target's gamut is a small
   * difference of its results, whose error the target's curve then magnifies. */
  CUF_EVEN_PIECES = 2048,
  CUF_OCTAVES = 32,
  CUF_OCTAVE_PIECE_BITS = 5,
  CUF_OCTAVE_PIECES = CUF_OCTAVES << CUF_OCTAVE_PIECE_BITS,
  /* Of a float's bits, those below a piece's number, and the number of the first piece. */
  CUF_PIECE_SHIFT = 23 - CUF_OCTAVE_PIECE_BITS,
  CUF_FIRST_PIECE = (127 - CUF_OCTAVES) << CUF_OCTAVE_PIECE_BITS,
};

typedef struct __attribute__ ((aligned (8))) {
  float value, slope;
} CufPiece;

typedef struct {
  float primaries[3][3];
  float luminances[3];
  bool leaves_scene, maps_tones, enters_scene;
} CufLightFactors;

/* Each table has a last piece for 1, and one to spare for its alignment. */
typedef struct __attribute__ ((aligned (16))) {
  CufPiece to_light[CUF_EVEN_PIECES + 2];
  CufPiece from_light[CUF_OCTAVE_PIECES + 2];
  CufPiece tone_gains[CUF_OCTAVE_PIECES + 2];
  CufPiece scene_gains[CUF_OCTAVE_PIECES + 2];
  CufLightFactors factors;
} CufLightTables;

CUF_INLINE float
cuf_larger (float a, float b)
{
#ifdef __CUDACC__
  return fmaxf (a, b);
#else
  return a > b ? a : b;
#endif
}

/* A piece's value is that at its middle. Adding a float whose last bit is worth one piece rounds to
 * the nearest of those. */
CUF_INLINE float
cuf_look_up_even (const CufPiece *pieces, float x)
{
  const float rounder = 0x1p23F / (float) CUF_EVEN_PIECES, rounded = x + rounder;
  const CufPiece piece = pieces[cuf_float_bits (rounded) - cuf_float_bits (rounder)];

  return piece.value + piece.slope * (x - (rounded - rounder));
}

/* A piece's value is that of its line at 0. The first piece reaches down to there. */
CUF_INLINE float
cuf_look_up_by_octave (const CufPiece *pieces, float x)
{
  const CufPiece piece =
      pieces[cuf_max (cuf_float_bits (x) >> CUF_PIECE_SHIFT, CUF_FIRST_PIECE) - CUF_FIRST_PIECE];

  return piece.value + piece.slope * x;
}

CUF_INLINE float
cuf_dot (const float a[3], const float b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* From R'G'B', which may leave 0 to 1, to the other R'G'B'. `factors` repeats those of the tables,
 * so that a kernel can have them among its constants. */
CUF_INLINE void
cuf_change_light (const CufLightTables *tables, const CufLightFactors *factors, float rgb[3])
{
  float light[3], gain = 1;

  CUF_UNROLL
  for (int i = 0; i < 3; i++)
    light[i] = cuf_look_up_even (tables->to_light, cuf_saturate (rgb[i]));
  if (factors->leaves_scene)
    gain = cuf_look_up_by_octave (tables->scene_gains, cuf_dot (factors->luminances, light));
  if (factors->maps_tones)
    gain *= cuf_look_up_by_octave (
        tables->tone_gains, gain * cuf_larger (light[0], cuf_larger (light[1], light[2])));
  CUF_UNROLL
  for (int i = 0; i < 3; i++)
    rgb[i] = cuf_saturate (gain * cuf_dot (factors->primaries[i], light));
  if (factors->enters_scene) {
    gain = cuf_look_up_by_octave (tables->scene_gains, cuf_dot (factors->luminances, rgb));
    CUF_UNROLL
    for (int i = 0; i < 3; i++)
      rgb[i] = cuf_saturate (gain * rgb[i]);
  }
  CUF_UNROLL
  for (int i = 0; i < 3; i++)
    rgb[i] = cuf_look_up_by_octave (tables->from_light, rgb[i]);
}
