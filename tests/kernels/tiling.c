/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CufDivisor must find the row of every tile that an operation can cut the largest frame into. */
#include "kernels/tiling.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/blur/kernels.h"
#include "kernels/compare/job.h"
#include "kernels/corners/job.h"
#include "kernels/deinterlace/job.h"
#include "kernels/denoise/job.h"
#include "kernels/draw/job.h"
#include "kernels/hog/job.h"
#include "kernels/mirror/job.h"
#include "kernels/morphology/kernels.h"
#include "kernels/resize/bands.h"
#include "kernels/shared/grey/job.h"
#include "kernels/shared/label/job.h"
#include "kernels/shared/light/job.h"
#include "kernels/shared/pack/job.h"
#include "kernels/shared/smooth/job.h"
#include "kernels/shared/sweep.h"
#include "kernels/shared/weigh/job.h"
#include "kernels/tensor/job.h"
#include "kernels/warp/job.h"

enum {
  SIZE = CUF_MAX_SIZE,
  ROW_BYTES = 4 * SIZE
};

/* The quotient never falls as the index rises, so the two ends of each row speak for it all. */
static bool
is_exact (int columns, int rows)
{
  const CufDivisor divisor = cuf_divisor (columns);

  for (uint32_t row = 0; row < (uint32_t) rows; row++) {
    if (cuf_divide (row * columns, divisor) != row ||
        cuf_divide ((row + 1) * columns - 1, divisor) != row) {
      printf ("# wrong in row %u of %d columns\n", row, columns);
      return false;
    }
  }
  return true;
}

int
main (void)
{
  /* Each has at most this many columns, of tiles that are at least this tall. The resize's woven
   * parts count as one. */
  const struct {
    const char *name;
    int columns, tile_height;
  } tilings[] = {
    { "resize on tensor cores", 2 * CUF_BANDS_MAX_COLUMNS, CUF_BAND_ROWS },
    { "sparse resize", 2 * cuf_div_up (SIZE, CUF_SPARSE_THREADS), CUF_SPARSE_ROWS },
    { "enlarging", 2 * cuf_div_up (ROW_BYTES, CUF_ENLARGE_BYTES (1, 1)), CUF_ENLARGE_ROWS },
    /* A tile has an output for each thread, or the inputs of nearly half a stretch. */
    { "general resize", cuf_div_up (SIZE, cuf_min (CUF_GENERAL_THREADS, CUF_GENERAL_STRETCH / 4)),
        1 },
    { "compare", cuf_div_up (ROW_BYTES, CUF_LANES * CUF_COMPARE_LANE_BYTES (4)),
        CUF_COMPARE_WARPS },
    { "convert and demosaic", cuf_div_up (SIZE, 8 * (CUF_LANES - 2)), 8 },
    { "pack", cuf_div_up (SIZE, CUF_PACK_THREADS), CUF_PACK_ROWS },
    { "draw", cuf_div_up (SIZE, CUF_DRAW_TILE_WIDTH), CUF_DRAW_TILE_HEIGHT },
    { "flip", cuf_div_up (8 * SIZE, CUF_FLIP_TILE_BYTES), CUF_FLIP_TILE_ROWS },
    { "turn", cuf_div_up (SIZE, cuf_turn_tile_rows (8)), CUF_TURN_TILE_COLUMNS },
    { "mirror by samples", cuf_div_up (SIZE, CUF_SAMPLES_TILE_WIDTH), CUF_SAMPLES_TILE_HEIGHT },
    { "warp", cuf_div_up (SIZE, CUF_CELL_WIDTH), CUF_CELL_HEIGHT },
    { "tensor", cuf_div_up (SIZE, CUF_TENSOR_TILE_WIDTH), CUF_TENSOR_TILE_HEIGHT },
    { "grey", cuf_div_up (SIZE, CUF_GREY_TILE_WIDTH), CUF_GREY_TILE_HEIGHT },
    { "smooth", cuf_div_up (ROW_BYTES, CUF_SMOOTH_TILE_SAMPLES), 1 },
    { "median", cuf_div_up (ROW_BYTES, CUF_MEDIAN_TILE_BYTES), CUF_MEDIAN_TILE_HEIGHT },
    { "morphology", cuf_div_up (ROW_BYTES, CUF_MORPHOLOGY_PITCH / 2), 1 },
    { "sweep", cuf_div_up (ROW_BYTES, CUF_SWEEP_TILE_BYTES), CUF_SWEEP_ROUND_ROWS },
    { "corners", cuf_div_up (SIZE, CUF_CORNERS_TILE_WIDTH), CUF_CORNERS_TILE_HEIGHT },
    { "hog", cuf_div_up (SIZE, CUF_HOG_TILE_COLUMNS * CUF_HOG_CELL),
        CUF_HOG_TILE_ROWS * CUF_HOG_CELL },
    { "light", cuf_div_up (SIZE, 2 * CUF_LIGHT_TILE_WIDTH), 2 * CUF_LIGHT_TILE_HEIGHT },
    { "weigh", cuf_div_up (SIZE + 1, 2 * CUF_WEIGH_TILE_WIDTH), 2 * CUF_WEIGH_TILE_HEIGHT },
    { "deinterlace", cuf_div_up (ROW_BYTES, CUF_DEINTERLACE_TILE_BYTES),
        2 * CUF_DEINTERLACE_PAIRS },
    { "pixels", cuf_div_up (SIZE, 2 * CUF_PIXEL_TILE_WIDTH), 2 * CUF_PIXEL_TILE_HEIGHT },
    { "denoise", cuf_div_up (SIZE, CUF_DENOISE_WIDTH), CUF_DENOISE_HEIGHT },
    { "mask", cuf_div_up (SIZE, CUF_MASK_TILE_WIDTH), CUF_MASK_TILE_HEIGHT },
  };
  int failures = 0;

  printf ("1..%d\n", CUF_N_ELEMENTS (tilings));
  for (int i = 0; i < CUF_N_ELEMENTS (tilings); i++) {
    const int rows = cuf_div_up (SIZE, tilings[i].tile_height);
    bool exact = true;

    for (int columns = 1; columns <= tilings[i].columns && exact; columns++)
      exact = is_exact (columns, rows);
    printf ("%sok %d - %s, up to %d by %d tiles\n", exact ? "" : "not ", i + 1, tilings[i].name,
        tilings[i].columns, rows);
    failures += !exact;
  }
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
