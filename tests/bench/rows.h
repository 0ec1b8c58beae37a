/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of the kernel benchmark: what each does, and what it should reach. */
#pragma once

#include "kernels/canny/canny.h"
#include "kernels/mirror/mirror.h"
#include "kernels/redact/redact.h"
#include "kernels/resize/resize.h"
#include "kernels/warp/warp.h"
#include "tests/support/patterns.h"

typedef enum {
  WORK_MIRROR,
  WORK_RESIZE,
  WORK_WARP,
  WORK_CANNY,
  WORK_COMPARE,
  WORK_DRAW,
  WORK_REDACT
} Work;

enum {
  PATTERN_MOSAIC = N_PATTERNS
};

typedef struct {
  char name[96];
  Work work;
  CufPicture in, out;
  bool unaligned; /* pitches one pixel longer than rows, and an odd start */
  bool replans;   /* before every frame */
  bool has_peer;
  CufMirrorParams mirror;
  CufResizeParams resize;
  CufWarpParams warp;
  CufRedactParams redact;
  const CufRedactRegion *regions;
  int n_regions;
  int pattern; /* Canny's input */

  /* Targets. 0 is none. */
  double most_copies;  /* times the copy's time */
  double least_gain;   /* times as fast as NPP */
  double most_of_base; /* times the time of another row */
  int base;
} Row;

/* Returns how many there are. */
int make_rows (Row **rows);
