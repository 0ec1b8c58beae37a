/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The decoding of one run of a model, as the CPU code and the kernels read it, and its arithmetic.
 *
 * A candidate is an item, or under CUF_SCORES_SIGMOID one class of an item. Those that score enough
 * are listed as keys, whose order is that of the scores, and then of the candidates. A NaN goes
 * first, so that a broken model is not taken for one that finds nothing. */
#pragma once

#include <math.h>

#include "kernels/decode/params.h"

enum {
  CUF_SCORE_THREADS = 128,
  CUF_CHOOSE_THREADS = 512,
};

typedef struct {
  float edges[4];
  int32_t class_number;
  int32_t candidate;
  float score;
} CufFound;

typedef struct {
  uint32_t n_keys;
  uint32_t first_row;
  uint32_t n_found; /* up to max_count + 1, of which the last has no row */
} CufSlotTally;

typedef struct {
  CufDecodeParams params;
  const uint8_t *is_wanted; /* by class, or NULL for all */
  int32_t n_wanted;         /* the length of that; later classes are not wanted */

  int32_t n_slots, n_candidates;
  int32_t key_room; /* for each slot; a power of two */
  uint64_t *keys;
  int32_t *classes; /* of each slot's listed candidates */
  CufFound *found;  /* max_count + 1 for each slot */

  uint32_t *n_rows;
  CufSlotTally *tallies;
  float *rows;
} CufDecodeJob;

/* e^x to within two units of the last place, and with the same bits on both backends. */
CUF_INLINE float
cuf_exp (float x)
{
  const float rounder = 3 << 22, clamped = x < -87 ? -87 : x > 88 ? 88 : x;
  const float shifted = clamped * 1.44269504F + rounder, doublings = shifted - rounder;
  const float rest = clamped - doublings * 0.693359375F + doublings * 2.12194440e-4F;
  const float tail = 1 / 24.0F + rest * (1 / 120.0F + rest * (1 / 720.0F + rest * (1 / 5040.0F)));

  return (1 + rest * (1 + rest * (0.5F + rest * (1 / 6.0F + rest * tail)))) *
      cuf_float_of_bits ((cuf_bits_of_float (shifted) + 127) << 23);
}

CUF_INLINE int
cuf_candidates_per_item (const CufDecodeParams *params)
{
  return params->score_coding == CUF_SCORES_SIGMOID ? params->n_classes : 1;
}

typedef struct {
  const CufLevel *level;
  int slot, index;
} CufItem;

CUF_INLINE CufItem
cuf_item_of (const CufDecodeParams *params, int slot, int candidate)
{
  CufItem item = { params->levels, slot, candidate / cuf_candidates_per_item (params) };

  for (; item.index >= item.level->n_items; item.level++)
    item.index -= item.level->n_items;
  return item;
}

CUF_INLINE float
cuf_item_read (CufItem item, const CufView *view, int field)
{
  return cuf_view_read (view, item.slot, item.index, field);
}

typedef struct {
  float score;
  int class_number;
} CufScored;

/* The first of equal scores wins, and so does a NaN. */
CUF_INLINE CufScored
cuf_best_class (CufItem item, CufValueType type, int n_classes)
{
  CufScored best = { -INFINITY, 0 };

#ifdef __CUDACC__
#pragma unroll 16
#endif
  for (int i = 0; i < n_classes; i++) {
    const float score = cuf_view_read_as (&item.level->scores, type, item.slot, item.index, i);
    const bool wins = (score > best.score) | (score != score);

    best.score = wins ? score : best.score;
    best.class_number = wins ? i : best.class_number;
  }
  return best;
}

CUF_INLINE CufScored
cuf_score (const CufDecodeParams *params, int slot, int candidate)
{
  const CufItem item = cuf_item_of (params, slot, candidate);
  const CufLevel *level = item.level;
  const CufValueType type = level->scores.type;
  CufScored best;

  if (params->score_coding == CUF_SCORES_LABELLED) {
    const float number = cuf_item_read (item, &level->classes, 0);

    best.score = cuf_item_read (item, &level->scores, 0);
    best.class_number = number >= 0 && number < 1 << 24 ? (int) number : -1;
    return best;
  }
  if (params->score_coding == CUF_SCORES_SIGMOID) {
    best.class_number = candidate % params->n_classes;
    best.score = 1 / (1 + cuf_exp (-cuf_item_read (item, &level->scores, best.class_number)));
    return best;
  }

  best = type == CUF_VALUE_FLOAT32 ? cuf_best_class (item, CUF_VALUE_FLOAT32, params->n_classes)
      : type == CUF_VALUE_FLOAT16  ? cuf_best_class (item, CUF_VALUE_FLOAT16, params->n_classes)
                                   : cuf_best_class (item, type, params->n_classes);
  if (params->score_coding == CUF_SCORES_SOFTMAX) {
    float sum = 0;

    for (int i = 0; i < params->n_classes + params->has_background; i++)
      sum += cuf_exp (cuf_item_read (item, &level->scores, i) - best.score);
    best.score = 1 / sum;
  }
  if (level->objectness.data) {
    const float product = best.score * cuf_item_read (item, &level->objectness, 0);

    best.score = product < 0 ? 0 : sqrtf (product);
  }
  return best;
}

/* 0 for a candidate that is not listed. */
CUF_INLINE uint64_t
cuf_key_of (const CufDecodeJob *job, int candidate, CufScored scored)
{
  const bool is_nan = scored.score != scored.score;
  const bool is_wanted = !job->is_wanted ||
      ((uint32_t) scored.class_number < (uint32_t) job->n_wanted &&
          job->is_wanted[scored.class_number]);

  return is_nan || (is_wanted && scored.score > job->params.min_score)
      ? (uint64_t) (is_nan ? 0x7fc00000 : cuf_bits_of_float (scored.score)) << 32 |
          ~(uint32_t) candidate
      : 0;
}

/* From the model's units to the slot's pixels. */
CUF_INLINE float
cuf_item_place (const CufDecodeParams *params, CufItem item, int axis, float value)
{
  const CufLevel *level = item.level;

  if (params->box_coding == CUF_BOXES_CELL)
    value += (float) (axis ? item.index / level->columns : item.index % level->columns);
  return value * level->scale[axis];
}

CUF_INLINE CufFound
cuf_found_of_key (const CufDecodeJob *job, int slot, uint64_t key)
{
  const CufDecodeParams *params = &job->params;
  const int candidate = (int) ~(uint32_t) key;
  const CufItem item = cuf_item_of (params, slot, candidate);
  CufFound found = { { 0, 0, 0, 0 }, job->classes[slot * job->n_candidates + candidate], candidate,
    cuf_float_of_bits ((uint32_t) (key >> 32)) };

  if (params->box_coding == CUF_BOXES_NONE)
    return found;
  CUF_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    const float place =
        cuf_item_place (params, item, axis, cuf_item_read (item, &item.level->boxes, axis));
    const float second = cuf_item_read (item, &item.level->boxes, 2 + axis);
    const float scaled = (params->box_coding == CUF_BOXES_CELL ? cuf_exp (second) : second) *
        item.level->scale[axis];
    const bool are_corners = params->box_coding == CUF_BOXES_CORNERS;
    const float start = are_corners ? place : place - scaled / 2,
                end = are_corners ? scaled : place + scaled / 2;

    found.edges[axis] = start;
    found.edges[2 + axis] = end < start ? start : end;
  }
  return found;
}

CUF_INLINE float
cuf_shared_length (const CufFound *a, const CufFound *b, int axis)
{
  const float start = a->edges[axis] > b->edges[axis] ? a->edges[axis] : b->edges[axis],
              end =
                  a->edges[2 + axis] < b->edges[2 + axis] ? a->edges[2 + axis] : b->edges[2 + axis];

  return end - start;
}

CUF_INLINE float
cuf_found_area (const CufFound *found)
{
  return (found->edges[2] - found->edges[0]) * (found->edges[3] - found->edges[1]);
}

CUF_INLINE bool
cuf_suppresses (const CufDecodeParams *params, const CufFound *better, const CufFound *other)
{
  const float width = cuf_shared_length (better, other, 0),
              height = cuf_shared_length (better, other, 1), shared = width * height;

  return (better->class_number == other->class_number) & (width > 0) & (height > 0) &
      (params->most_overlap < 1) &&
      shared / (cuf_found_area (better) + cuf_found_area (other) - shared) > params->most_overlap;
}

CUF_INLINE float
cuf_row_value (const CufDecodeParams *params, int slot, const CufFound *found, int column)
{
  if (column < CUF_ROW_POINTS)
    return column == CUF_ROW_SLOT ? (float) slot
        : column < CUF_ROW_SCORE  ? found->edges[column - CUF_ROW_EDGES]
        : column == CUF_ROW_SCORE ? found->score
                                  : (float) found->class_number;

  const CufItem item = cuf_item_of (params, slot, found->candidate);
  const int point = (column - CUF_ROW_POINTS) / 3, field = (column - CUF_ROW_POINTS) % 3;
  if (field >= params->point_fields)
    return 1;

  const float value =
      cuf_item_read (item, &item.level->points, point * params->point_fields + field);
  return field < 2 ? cuf_item_place (params, item, field, value) : value;
}
