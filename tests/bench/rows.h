/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of the kernel benchmark: what each does, and what it should reach. */
#pragma once

#include "kernels/blur/blur.h"
#include "kernels/canny/canny.h"
#include "kernels/combine/combine.h"
#include "kernels/corners/corners.h"
#include "kernels/demosaic/demosaic.h"
#include "kernels/hog/hog.h"
#include "kernels/lines/lines.h"
#include "kernels/math/math.h"
#include "kernels/mirror/mirror.h"
#include "kernels/morphology/morphology.h"
#include "kernels/motion/motion.h"
#include "kernels/redact/redact.h"
#include "kernels/resize/resize.h"
#include "kernels/tensor/tensor.h"
#include "kernels/threshold/threshold.h"
#include "kernels/warp/warp.h"
#include "tests/bench/pictures.h"

typedef enum {
  WORK_MIRROR,
  WORK_RESIZE,
  WORK_WARP,
  WORK_CANNY,
  WORK_COMPARE,
  WORK_DRAW,
  WORK_REDACT,
  WORK_TENSOR,
  WORK_DEMOSAIC,
  WORK_BLUR,
  WORK_MORPHOLOGY,
  WORK_THRESHOLD,
  WORK_MATH,
  WORK_COMBINE,
  WORK_BLOBS,
  WORK_MOTION,
  WORK_CORNERS,
  WORK_LINES,
  WORK_HOG
} Work;

enum {
  MAX_CUTS = 64
};

typedef struct {
  CufBlurParams blur;
  CufMorphologyParams morphology;
  CufThresholdParams threshold;
  CufMathParams math;
  CufCombineParams combine;
  CufBlobsParams blobs;
  CufMotionParams motion;
  CufCornersParams corners;
  CufLinesParams lines;
  CufHogParams hog;
} Filter;

typedef struct {
  char name[96];
  Work work;
  CufPicture in, out;
  bool unaligned; /* pitches one pixel longer than rows, and an odd start */
  bool replans;   /* before every frame */
  bool has_peer;
  CufTurn mirror;
  CufResizeParams resize;
  CufDemosaicParams demosaic;
  CufWarpParams warp;
  double blur_sigma; /* Canny's */
  CufRedactParams redact;
  const CufRedactRegion *regions;
  int n_regions;
  /* A batch's frames lie one above the other in `in`, and its tensor has as many bytes as `out`. */
  CufTensorParams tensor;
  const CufCut *cuts; /* one for each slot */
  bool cuts_regions;
  Filter filter;
  bool has_pattern; /* in the input's first grid, which is otherwise noise */
  int pattern;

  /* Targets. 0 is none. */
  double most_time;    /* in microseconds */
  double most_copies;  /* times the copy's time */
  double least_gain;   /* times as fast as NPP */
  double most_of_base; /* times the time of another row */
  int base;
  bool beats_cvcuda;
} Row;

/* Returns how many there are. */
int make_rows (Row **rows);
