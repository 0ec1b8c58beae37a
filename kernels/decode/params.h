/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a model's outputs describe what it has found. */
#pragma once

#include "kernels/decode/view.h"

enum {
  CUF_MAX_LEVELS = 3
};

typedef enum {
  CUF_SCORES_BEST,     /* one for each class, of which the best counts */
  CUF_SCORES_SOFTMAX,  /* the same as logits */
  CUF_SCORES_SIGMOID,  /* logits, of which each class counts by itself */
  CUF_SCORES_LABELLED, /* a single one, whose class is in `classes` */
} CufScoreCoding;

typedef enum {
  CUF_BOXES_NONE,    /* of a classifier */
  CUF_BOXES_CORNERS, /* left, top, right, bottom */
  CUF_BOXES_CENTRE,  /* the centre and the size */
  CUF_BOXES_CELL,    /* in cells: the centre from the item's own, and the logarithm of the size */
} CufBoxCoding;

/* Items that share their outputs. */
typedef struct {
  int32_t n_items;
  CufView boxes, scores, classes, points;
  CufView objectness; /* optional; the score is then the geometric mean of the two */
  float scale[2];     /* the pixels of a unit, in x and y */
  int32_t columns;    /* of cells */
} CufLevel;

typedef struct {
  CufLevel levels[CUF_MAX_LEVELS];
  int32_t n_levels;
  CufScoreCoding score_coding;
  CufBoxCoding box_coding;
  int32_t n_classes;      /* 0 if labelled scores leave that open */
  int32_t has_background; /* a further logit, which only takes its share of the softmax */
  int32_t n_points;
  int32_t point_fields; /* x, y and maybe a score */

  float min_score;    /* which a score must exceed */
  float most_overlap; /* the intersection over union that two boxes of a class may have */
  int32_t max_count;  /* for a slot */
} CufDecodeParams;

/* A row has these floats, and then x, y and a score for each point. */
enum {
  CUF_ROW_SLOT,
  CUF_ROW_EDGES,
  CUF_ROW_SCORE = CUF_ROW_EDGES + 4,
  CUF_ROW_CLASS,
  CUF_ROW_POINTS
};

CUF_INLINE int
cuf_row_floats (int n_points)
{
  return CUF_ROW_POINTS + 3 * n_points;
}
