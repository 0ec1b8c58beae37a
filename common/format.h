/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixel formats, as data.
 *
 * A plane is a block of rows in memory. A grid is a set of samples that share their positions in
 * the picture and a plane. The two coincide except in YUY2 and UYVY, whose one plane holds a luma
 * grid and a chroma grid. Kernels work on grids. */
#pragma once

#include "common/limits.h"
#include "common/portable.h"

#ifdef __CUDACC__
#error "Kernels work on grids, and must not depend on the formats"
#endif

typedef enum {
  CUF_FAMILY_GRAY,
  CUF_FAMILY_YUV,
  CUF_FAMILY_RGB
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

typedef struct {
  const char *name; /* GStreamer's */
  CufFamily family;
  int depth;        /* bits of data in a sample */
  int shift;        /* unused bits below them */
  int sub_x, sub_y; /* 1 where chroma has half the samples */
  bool has_alpha;
  int n_grids;
  CufGridFormat grids[CUF_MAX_GRIDS];
} CufFormat;

extern const CufFormat cuf_formats[];
extern const int cuf_n_formats;

/* NULL for a format that is not supported. */
const CufFormat *cuf_format_by_name (const char *name);

int cuf_format_n_planes (const CufFormat *format);
int cuf_format_sample_bytes (const CufFormat *format);

/* Whether a grid has fewer samples than the picture has pixels. */
bool cuf_format_grid_is_subsampled (const CufFormat *format, int grid);

/* The bytes in a row of a plane, without padding, and its rows. */
int cuf_format_row_bytes (const CufFormat *format, int plane, int width);
int cuf_format_rows (const CufFormat *format, int plane, int height);
