/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a frame and hides parts of it: polygons, which are planned, and regions, which change with
 * each frame.
 *
 * Those that overlap form a group. The box around a group is cut evenly into cells, no smaller than
 * those of its coarsest member, and a hidden sample depends on nothing but those cells' means. */
#pragma once

#include "common/polygon.h"
#include "kernels/op.h"
#include "kernels/redact/job.h"

enum {
  CUF_REDACT_MAX_CELLS = 256, /* along a side of a group */
  CUF_REDACT_LEAST_CELL = 2,  /* pixels along a side, since a cell of one would hide nothing */
};

typedef struct {
  CufRedactMethod method;
  int cells;                   /* across the shorter side of a region or a polygon */
  uint32_t color;              /* ARGB, for CUF_REDACT_FILL */
  const CufPolygons *polygons; /* or NULL */
  bool interlaced;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufRedactParams;

typedef struct {
  CufRect box;      /* within the picture, and not empty */
  int shorter_side; /* before the picture's edges cut it, which must not make its cells finer */
} CufRedactRegion;

extern const CufOpClass cuf_redact_class;

/* The output has the input's format and size. The regions must be set after this. */
bool cuf_redact_plan (
    CufOp *op, const CufRedactParams *params, const CufPicture *in, CufError *error);

/* For the runs that follow. */
bool cuf_redact_set_regions (CufOp *op, const CufRedactRegion *regions, int count, CufError *error);

/* Whether a run does more than copy. */
bool cuf_redact_hides_anything (const CufOp *op);
