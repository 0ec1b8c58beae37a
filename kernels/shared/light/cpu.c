/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/light/kernels.h"
#include "kernels/vector.h"

enum {
  RUN_QUADS = 64
};

CUF_INLINE void
change_run (const CufLightTables *tables, CufLightFactors factors, bool leaves_scene,
    bool maps_tones, bool enters_scene, float (*restrict rgb)[3], int pixels)
{
  factors.leaves_scene = leaves_scene;
  factors.maps_tones = maps_tones;
  factors.enters_scene = enters_scene;
  for (int i = 0; i < pixels; i++) {
    float pixel[3] = { rgb[i][0], rgb[i][1], rgb[i][2] };

    cuf_change_light (tables, &factors, pixel);
    CUF_UNROLL
    for (int c = 0; c < 3; c++)
      rgb[i][c] = pixel[c];
  }
}

/* Only a loop without branches becomes vector code, so each set of steps has its own. */
CUF_INLINE void
change_pixels (const CufLightJob *job, float (*rgb)[3], int pixels)
{
  const CufLightFactors factors = job->factors;

  CUF_UNROLL
  for (int steps = 0; steps < 8; steps++) {
    if (steps == (factors.leaves_scene | factors.maps_tones << 1 | factors.enters_scene << 2))
      change_run (job->tables, factors, steps & 1, steps & 2, steps & 4, rgb, pixels);
  }
}

CUF_INLINE void
change_rows (const CufLightJob *job, bool sub_x, bool sub_y, CufSlice slice)
{
  float rgb[RUN_QUADS * CUF_QUAD_PIXELS][3];

  CUF_FOR_EACH_IN_SLICE (row, slice, job->quads.rows) {
    for (int first = 0; first < job->quads.columns; first += RUN_QUADS) {
      const int count = cuf_min (RUN_QUADS, job->quads.columns - first);

      for (int i = 0; i < count; i++)
        cuf_light_read_quad (
            job, cuf_quad (&job->quads, first + i, row), sub_x, sub_y, &rgb[i * CUF_QUAD_PIXELS]);
      change_pixels (job, rgb, count * CUF_QUAD_PIXELS);
      for (int i = 0; i < count; i++)
        cuf_light_write_quad (
            job, cuf_quad (&job->quads, first + i, row), sub_x, sub_y, &rgb[i * CUF_QUAD_PIXELS]);
    }
  }
}

static void
change_light (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufLightJob job = *(const CufLightJob *) data;

  if (job.quads.sub_y)
    change_rows (&job, true, true, slice);
  else if (job.quads.sub_x)
    change_rows (&job, true, false, slice);
  else
    change_rows (&job, false, false, slice);
}

CUF_DEFINE_VECTOR_KERNEL (cuf_light_cpu, change_light, .is_sliced = true);
