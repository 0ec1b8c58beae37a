/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of motion detection. */
#pragma once

#include "common/polygon.h"

typedef enum {
  CUF_MOTION_FRAME,
  CUF_MOTION_MASK,
  CUF_MOTION_BACKGROUND
} CufMotionOutput;

typedef struct {
  int analysis_width;          /* a narrower picture keeps its own */
  double learning_rate;        /* for each step of time */
  double threshold;            /* in 8-bit codes */
  double min_area, max_change; /* as shares of the frame */
  const CufPolygons *zones;    /* NULL, or none, is everywhere */
  const CufPolygons *ignore;   /* may be NULL */
  CufMotionOutput output;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufMotionParams;
