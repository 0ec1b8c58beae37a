/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Canny in three launches, with no wait for the host.
 *
 * Hysteresis asks which weak pixels are connected to a strong one, so it is a union-find whose
 * nodes are groups of weak pixels, with one more node that means "strong".
 *  1. Tiles. A warp finds the candidates of 64x32 pixels, a row of bits for each lane, and groups
 *     those that touch within the tile.
 *  2. Seams. A warp joins the groups that touch across its tile's top and left sides.
 *  3. Paint. A warp looks up the root of each group of its tile and writes the output. */
#include "kernels/canny/classify.cuh"
#include "kernels/canny/grey.cuh"
#include "kernels/canny/label.cuh"
#include "kernels/canny/paint.cuh"
#include "kernels/canny/seams.cuh"

template <int NORM>
CUF_INLINE void
classify_and_label (const CufCannyJob &job)
{
  __shared__ union {
    ClassifyMemory classify;
    LabelMemory label;
  } all_memory[CUF_CANNY_WARPS];
  auto &memory = all_memory[warp ()];
  const int tile = warp_tile ();

  if (tile < job.tiles)
    label_tile (job, tile, classify_tile<NORM> (job, tile_corner (job, tile), memory.classify),
        memory.label);
}

CUF_KERNEL (cuf_canny_tiles_l1, CufCannyJob, CUF_CANNY_THREADS, 8)
{
  classify_and_label<0> (job);
}

CUF_KERNEL (cuf_canny_tiles_l2, CufCannyJob, CUF_CANNY_THREADS, 8)
{
  classify_and_label<1> (job);
}

CUF_KERNEL (cuf_canny_tiles_inf, CufCannyJob, CUF_CANNY_THREADS, 8)
{
  classify_and_label<2> (job);
}

/* Follows cuf_canny_wide. */
CUF_KERNEL (cuf_canny_label, CufCannyJob, CUF_CANNY_THREADS)
{
  __shared__ LabelMemory memory[CUF_CANNY_WARPS];
  const int tile = warp_tile ();

  if (tile < job.tiles)
    label_tile (job, tile, job.rows[tile * CUF_CANNY_TILE_HEIGHT + lane ()], memory[warp ()]);
}
