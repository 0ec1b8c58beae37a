/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Canny in three launches, with no wait for the host.
 *
 * Hysteresis asks which weak pixels are connected to a strong one, so it is a union-find whose
 * nodes are groups of weak pixels, with one more node that means "strong".
 *  1. Tiles. A warp finds the candidates of 64x32 pixels, a row of bits for each lane, and groups
 *     those that touch within the tile.
 *  2. Seams, a kernel of the shared labelling. A warp joins the groups that touch across its tile's
 * top and left sides.
 *  3. Paint. A warp looks up the root of each group of its tile and writes the output. */
#include "kernels/canny/classify.cuh"
#include "kernels/canny/kernels.h"
#include "kernels/canny/paint.cuh"
#include "kernels/shared/label/groups.cuh"

template <int NORM>
CUF_INLINE void
classify_and_label (const CufCannyJob &job)
{
  __shared__ union {
    ClassifyMemory classify;
    LabelMemory label;
  } all_memory[CUF_LABEL_WARPS];
  auto &memory = all_memory[warp ()];
  const int tile = warp_tile ();

  if (tile < job.labels.tiles)
    label_tile (job.labels, tile,
        classify_tile<NORM> (job, tile_corner (job.labels, tile), memory.classify), memory.label);
}

CUF_DEFINE_KERNELS (CUF_CANNY_KERNELS)
