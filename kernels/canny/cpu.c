/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Canny on the CPU: rows of gradients in loops that vectorise, then a flood over a map. */
#include "kernels/canny/kernels.h"
#include "kernels/shared/mask/paint.h"
#include "kernels/shared/sums.h"
#include "kernels/vector.h"

/* A pixel of the map, which has a frame of NONE. The flood keeps its way back in the map, so it
 * needs no stack: EDGE + n was entered from its neighbour n. */
enum {
  NONE,
  WEAK,
  STRONG,
  EDGE,
  FLOOD_START = EDGE + 8
};

/* Every row of working memory has this much room on both sides. */
enum {
  MARGIN = 16,
  N_ROWS = 11
};

typedef struct {
  int32_t *dx, *dy, *magnitude;
} Gradients;

static size_t
row_length (int width)
{
  return (size_t) width + 2 * (size_t) MARGIN;
}

static size_t
scratch_bytes (const void *data)
{
  const CufCannyPaintJob *job = data;
  const int width = job->canny.grey.width, height = job->canny.grey.height;

  return N_ROWS * row_length (width) * sizeof (int32_t) + (size_t) (width + 2) * (height + 2);
}

static int32_t *
scratch_row (void *scratch, int width, int index)
{
  return (int32_t *) scratch + index * row_length (width) + MARGIN;
}

static uint8_t *
scratch_picture (void *scratch, int width)
{
  return (uint8_t *) (scratch_row (scratch, width, N_ROWS) - MARGIN);
}

CUF_INLINE void
find_magnitudes (int norm, const Gradients *row, int width)
{
  for (int x = 0; x < width; x++)
    row->magnitude[x] = cuf_canny_magnitude (norm, row->dx[x], row->dy[x]);
}

static void
find_gradients (const CufCannyJob *job, int y, const Gradients *row, void *scratch)
{
  const CufCannyDetector *detector = &job->detector;
  const int width = job->grey.width, radius = detector->aperture / 2;
  int32_t *smoothed = scratch_row (scratch, width, 0), *sloped = scratch_row (scratch, width, 1);

  memset (scratch, 0, 2 * row_length (width) * sizeof *smoothed);
  for (int i = 0; i < detector->aperture; i++) {
    const uint8_t *pixels =
        cuf_grid_row (&job->grey, cuf_clamp (y + i - radius, 0, job->grey.height - 1));
    add_bytes (smoothed, pixels, detector->smooth[i], width);
    add_bytes (sloped, pixels, detector->slope[i], width);
  }
  extend_row (smoothed, width, radius, CUF_BORDER_REPLICATE);
  extend_row (sloped, width, radius, CUF_BORDER_REPLICATE);

  memset (row->dx, 0, width * sizeof *row->dx);
  memset (row->dy, 0, width * sizeof *row->dy);
  for (int i = 0; i < detector->aperture; i++) {
    add_sums (row->dx, smoothed + i - radius, detector->slope[i], width);
    add_sums (row->dy, sloped + i - radius, detector->smooth[i], width);
  }
  for (int x = 0; x < width && detector->aperture == 7; x++) {
    row->dx[x] = cuf_canny_scale (7, row->dx[x]);
    row->dy[x] = cuf_canny_scale (7, row->dy[x]);
  }

  if (detector->norm == 0)
    find_magnitudes (0, row, width);
  else
    find_magnitudes (detector->norm, row, width);
}

static void
classify_row (CufCannyDetector detector, const int32_t *above, Gradients row, const int32_t *below,
    int width, uint8_t *restrict map)
{
  for (int x = 0; x < width; x++) {
    const int peak = cuf_canny_is_peak (
        row.dx[x], row.dy[x], above + x - 1, row.magnitude + x - 1, below + x - 1);
    map[x] = (uint8_t) (-peak &
        ((row.magnitude[x] > detector.low) + (row.magnitude[x] > detector.high)));
  }
}

static void
classify (const CufCannyJob *job, const CufGrid *map, void *scratch)
{
  const int width = map->width;
  Gradients rows[3];

  memset (scratch, 0, N_ROWS * row_length (width) * sizeof (int32_t));
  for (int i = 0; i < 3; i++)
    rows[i] = (Gradients){ scratch_row (scratch, width, 2 + 3 * i),
      scratch_row (scratch, width, 3 + 3 * i), scratch_row (scratch, width, 4 + 3 * i) };

  find_gradients (job, 0, &rows[0], scratch);
  for (int y = 0; y < map->height; y++) {
    const Gradients *below = &rows[(y + 1) % 3];

    if (y + 1 < map->height)
      find_gradients (job, y + 1, below, scratch);
    else
      memset (below->magnitude, 0, width * sizeof *below->magnitude);
    classify_row (job->detector, rows[(y + 2) % 3].magnitude, rows[y % 3], below->magnitude, width,
        cuf_grid_row (map, y));
  }
}

/* Walks depth first through every weak pixel that `at` is connected to. */
static void
flood (uint8_t *at, ptrdiff_t pitch)
{
  /* Neighbour 7 - n lies opposite neighbour n. */
  const ptrdiff_t neighbours[8] = { -pitch - 1, -pitch, -pitch + 1, -1, 1, pitch - 1, pitch,
    pitch + 1 };

  *at = FLOOD_START;
  for (;;) {
    unsigned weak = 0;

    CUF_UNROLL
    for (int n = 0; n < 8; n++)
      weak |= (unsigned) (at[neighbours[n]] == WEAK) << n;
    if (weak) {
      const int n = __builtin_ctz (weak);
      at += neighbours[n];
      *at = (uint8_t) (EDGE + 7 - n);
    } else if (*at == FLOOD_START) {
      return;
    } else {
      at += neighbours[*at - EDGE];
    }
  }
}

static void
find_edges (const void *data, void *scratch, CufSlice slice)
{
  const CufCannyPaintJob *job = data;
  const int width = job->canny.grey.width, height = job->canny.grey.height;
  const size_t size = (size_t) (width + 2) * (height + 2);
  uint8_t *framed = scratch_picture (scratch, width);
  const CufGrid map = {
    .data = framed + width + 3, .pitch = width + 2, .width = width, .height = height
  };

  memset (framed, NONE, size);
  classify (&job->canny, &map, scratch);
  for (uint8_t *at = framed; (at = memchr (at, STRONG, framed + size - at)); at++)
    flood (at, map.pitch);
  cuf_paint_on_cpu (&job->paint, &map, 0);
}

CUF_DEFINE_VECTOR_KERNEL (cuf_canny_cpu, find_edges, scratch_bytes);
