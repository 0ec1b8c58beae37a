/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of a resize. */
#pragma once

#include "common/image.h"

typedef enum {
  CUF_FILTER_NEAREST,
  CUF_FILTER_BILINEAR,
  CUF_FILTER_CATROM,
  CUF_FILTER_MITCHELL,
  CUF_FILTER_SPLINE,
  CUF_FILTER_HERMITE,
  CUF_FILTER_B05C03,
  CUF_FILTER_LANCZOS,
  CUF_FILTER_AREA,
  CUF_N_FILTERS,
} CufFilter;

typedef struct {
  CufFilter filter;
  bool antialias; /* stretch the filter by the reduction factor */
  CufRect crop;   /* of the input */
  /* Where that goes in the output. Each side that is not the frame's own lies between two chroma
   * samples. */
  CufRect content;
  uint32_t border_color; /* ARGB */
  int bit_depth;         /* of the data in GRAY16, in and out; 0 is the format's */
  bool dithers;          /* where deep colour video goes to 8 bits */
  bool weighs_alpha;     /* which is otherwise a channel like the others */
  CufColorParams color;  /* only cuf_light_resize_class heeds these */
} CufResizeParams;

static inline bool
cuf_resize_dithers (const CufResizeParams *params, const CufPicture *in, const CufPicture *out)
{
  return params->dithers && in->format->depth > 8 && out->format->depth == 8 &&
      in->format->family != CUF_FAMILY_GRAY && out->format->family != CUF_FAMILY_GRAY;
}
