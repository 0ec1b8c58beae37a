/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame moves as whole words. The layer's samples are loaded one by one, which serves any of
 * its layouts, places and turns. */
#include "kernels/overlay/kernels.h"

/* The layer covers all of the job's part, and is moved by whole patches. */
template <typename A, int WIDTH>
CUF_INLINE void
lay_alike (const CufOverlayJob &job)
{
  Patch<A, WIDTH> layer;
  int column, row;

  if (!find_quad (job.pixels, WIDTH / 2, column, row))
    return;
  layer.template move<false> (
      job.layer, 2 * column + job.to_layer[0][2], 2 * row + job.to_layer[1][2]);
  map_patch<A, A, WIDTH> (job.pixels, column, row, [&] (int x, int y, float *codes) {
    float over[] = { layer.get (0, x, y), layer.get (1, x, y), layer.get (2, x, y),
      layer.get (3, x, y) };

    cuf_overlay_blend (&job, over, true, codes);
  });
}

CUF_DEFINE_KERNELS (CUF_OVERLAY_KERNELS)
