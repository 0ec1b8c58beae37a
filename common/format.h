/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixel formats, as data.
 *
 * A plane is a block of rows in memory. A grid is a set of samples that share their positions in
 * the picture and a plane. The two coincide except in YUY2 and its like, whose one plane holds a
 * luma grid and a chroma grid. Kernels work on grids. Those of chroma come last.
 *
 * A few formats pack their samples in a way that no grid describes. Their grids are those of a
 * planar copy, which a run makes on the way in and out. */
#pragma once

#include "common/limits.h"
#include "common/packing.h"

#ifdef __CUDACC__
#error "Kernels work on grids, and must not depend on the formats"
#endif

typedef enum {
  CUF_FAMILY_GRAY,
  CUF_FAMILY_YUV,
  CUF_FAMILY_RGB,
  CUF_FAMILY_BAYER
} CufFamily;

/* Distances count samples. */
typedef struct {
  int plane;
  int offset;       /* of the first sample in a row */
  int step;         /* from pixel to pixel */
  int channel_step; /* from channel to channel */
  int channels;
  int components[CUF_MAX_CHANNELS]; /* what each channel holds */
} CufGridFormat;

typedef struct CufFormat CufFormat;
struct CufFormat {
  const char *name; /* GStreamer's */
  CufFamily family;
  int depth;        /* bits of data in a sample */
  int shift;        /* unused bits below them */
  int sub_x, sub_y; /* 1 where chroma has half the samples */
  bool has_alpha;
  int n_grids;
  CufGridFormat grids[CUF_MAX_GRIDS];
  CufPacking packing;
  const CufFormat *planar; /* of the copy, if there is a packing */
  int red_x, red_y;        /* where Bayer's first red sample lies */
};

extern const CufFormat cuf_formats[];
extern const int cuf_n_formats;

extern const CufFormat cuf_bayer_formats[];
extern const int cuf_n_bayer_formats;

/* NULL for a format that is not supported. */
const CufFormat *cuf_format_by_name (const char *name);

/* The format of what starts at this pixel, which only for Bayer is another. */
const CufFormat *cuf_format_from_pixel (const CufFormat *format, int x, int y);
/* The format whose planes hold the grids: itself, unless it has a packing. */
const CufFormat *cuf_format_unpacked (const CufFormat *format);

int cuf_format_n_planes (const CufFormat *format);

static inline int
cuf_format_sample_bytes (const CufFormat *format)
{
  return format->depth > 8 ? 2 : 1;
}

/* The bytes that each row has to start on a multiple of, on a GPU. */
int cuf_format_alignment (const CufFormat *format);

/* The components of YUV are Y, U, V and alpha, in that order. */
static inline bool
cuf_format_grid_is_chroma (const CufFormat *format, int grid)
{
  const int component = format->grids[grid].components[0];

  return format->family == CUF_FAMILY_YUV && (component == 1 || component == 2);
}

/* Whether luma and chroma share their rows, as in YUY2. */
static inline bool
cuf_format_is_woven (const CufFormat *format)
{
  return format->n_grids == 2 && format->grids[1].plane == 0;
}

/* Whether a grid has fewer samples than the picture has pixels. */
bool cuf_format_grid_is_subsampled (const CufFormat *format, int grid);

/* The bytes in a row of a plane, without padding, and its rows. */
int cuf_format_row_bytes (const CufFormat *format, int plane, int width);
int cuf_format_rows (const CufFormat *format, int plane, int height);
