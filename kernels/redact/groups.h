/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Areas that overlap must share their cells. If each had its own, small cells would show detail
 * within large ones, and so would the differences between cells that are shifted by a pixel. */
#pragma once

#include "kernels/redact/reach.h"

/* A region or a polygon. */
typedef struct {
  CufRect box; /* in pixels, within the picture */
  int shorter_side;
  bool is_polygon;
  int next; /* in its group, or -1 */
} CufArea;

typedef struct {
  CufRect samples;  /* that serve the box */
  CufRect box;      /* around its areas */
  int shorter_side; /* the longest of theirs */
  int first, last;  /* of its areas */
} CufAreaGroup;

/* Joins areas until no two groups' boxes share a sample of `reach`, that of the coarsest grid.
 * Which areas belong together does not depend on their order. `groups` has room for one for each
 * area. Returns how many there are. */
int cuf_group_areas (CufArea *areas, int n_areas, const CufReach *reach, CufAreaGroup *groups);
