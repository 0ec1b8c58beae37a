/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random outputs in every coding and layout. Scores and edges are far enough apart that float32
 * and the float64 reference choose the same candidates, or else are equal. */
#include "kernels/decode/decode.h"

#include <stdlib.h>

#include "kernels/tensor/job.h"
#include "tests/kernels/harness.h"

enum {
  MAX_CLASSES = 40,
  MAX_POINTS = 5
};

/* An output, with its values as the reference reads them. */
typedef struct {
  int items, fields;
  double *values;
  CufBuffer memory[2];
  CufView views[2];
} Array;

typedef struct {
  Array boxes, scores, classes, points, objectness;
} Level;

typedef struct {
  int level, item, class_number, order;
  double score, edges[4];
} Candidate;

static double
value_at (const Array *array, int slot, int item, int field)
{
  return array->values[((size_t) slot * array->items + item) * array->fields + field];
}

/* Its values are multiples of `step`, which every type holds exactly. */
static Array
array_new (Case *test, int slots, int items, int fields, int low, int high, double step)
{
  Random *random = &test->random;
  const int count = slots * items * fields;
  const bool is_planar = one_in (random, 2);
  const CufView view = { NULL,
    random_int (
        random, 0, step == 1 && low >= 0 && high < 256 ? CUF_VALUE_INT64 : CUF_VALUE_FLOAT16),
    random_int (random, 0, 3), items * fields, is_planar ? 1 : fields, is_planar ? items : 1 };
  const size_t size = (view.first + count) * sizeof (int64_t);
  Array array = { items, fields, malloc (count * sizeof (double)), .views = { view, view } };

  for (int op = 0; op < test->n_ops; op++) {
    require (
        cuf_buffer_reserve_zeroed (&array.memory[op], &test->ops[op]->stream, size, &test->error),
        &test->error);
    array.views[op].data = array.memory[op].data;
  }

  void *data = array.memory[0].data;
  for (int i = 0; data && i < count; i++) {
    const double value = array.values[i] = random_int (random, low, high) * step;
    const int at = view.first + i / fields / items * view.slot_step +
        i / fields % items * view.item_step + i % fields * view.field_step;

    if (view.type == CUF_VALUE_FLOAT32)
      ((float *) data)[at] = (float) value;
    else if (view.type == CUF_VALUE_FLOAT16)
      ((uint16_t *) data)[at] = cuf_float16_bits ((float) value);
    else if (view.type == CUF_VALUE_UINT8)
      ((uint8_t *) data)[at] = (uint8_t) value;
    else if (view.type == CUF_VALUE_INT32)
      ((int32_t *) data)[at] = (int32_t) value;
    else
      ((int64_t *) data)[at] = (int64_t) value;
  }
  if (test->n_ops > 1)
    transfer (test, CUF_UPLOAD, array.memory[0].data, array.memory[1].data, size);
  return array;
}

static void
array_free (Case *test, Array *array)
{
  for (int op = 0; op < test->n_ops; op++)
    cuf_buffer_clear (&array->memory[op], &test->ops[op]->stream);
  free (array->values);
}

static Level
level_new (Case *test, const CufDecodeParams *params, int slots, int items)
{
  const bool are_logits =
      params->score_coding == CUF_SCORES_SOFTMAX || params->score_coding == CUF_SCORES_SIGMOID;
  const bool is_labelled = params->score_coding == CUF_SCORES_LABELLED,
             has_cells = params->box_coding == CUF_BOXES_CELL;
  Level level = { 0 };

  level.boxes = array_new (test, slots, items, 4, has_cells ? -8 : 0,
      has_cells ? 16 : 1 << random_int (&test->random, 2, 7), has_cells ? 1 / 8.0 : 1);
  level.scores =
      array_new (test, slots, items, is_labelled ? 1 : params->n_classes + params->has_background,
          are_logits ? -128 : 0, are_logits ? 64 : 1024, are_logits ? 1 / 16.0 : 1 / 1024.0);
  if (is_labelled)
    level.classes = array_new (test, slots, items, 1, 0, params->n_classes - 1, 1);
  if (params->n_points)
    level.points =
        array_new (test, slots, items, params->n_points * params->point_fields, -64, 64, 1 / 4.0);
  if (has_cells && params->score_coding == CUF_SCORES_BEST)
    level.objectness = array_new (test, slots, items, 1, 0, 16, 1 / 16.0);
  return level;
}

static double
place (const CufDecodeParams *params, const Candidate *candidate, int axis, double value)
{
  const CufLevel *level = &params->levels[candidate->level];
  const int cell[2] = { candidate->item % level->columns, candidate->item / level->columns };

  return (value + (params->box_coding == CUF_BOXES_CELL ? cell[axis] : 0)) * level->scale[axis];
}

static void
set_edges (const CufDecodeParams *params, const Level *level, int slot, Candidate *candidate)
{
  for (int axis = 0; params->box_coding != CUF_BOXES_NONE && axis < 2; axis++) {
    const double scale = params->levels[candidate->level].scale[axis];
    const double first = place (params, candidate, axis,
                     value_at (&level->boxes, slot, candidate->item, axis)),
                 second = value_at (&level->boxes, slot, candidate->item, 2 + axis);
    const double size = (params->box_coding == CUF_BOXES_CELL ? exp (second) : second) * scale;

    candidate->edges[axis] = params->box_coding == CUF_BOXES_CORNERS ? first : first - size / 2;
    candidate->edges[2 + axis] =
        params->box_coding == CUF_BOXES_CORNERS ? fmax (first, size) : first + size / 2;
  }
}

static void
set_score (const CufDecodeParams *params, const Level *level, int slot, Candidate *candidate)
{
  const double *scores =
      &level->scores
           .values[((size_t) slot * level->scores.items + candidate->item) * level->scores.fields];
  double sum = 0;

  if (params->score_coding == CUF_SCORES_SIGMOID) {
    candidate->score = 1 / (1 + exp (-scores[candidate->class_number]));
    return;
  }
  for (int i = 0; i < level->scores.fields; i++) {
    sum += exp (scores[i]);
    if (i < params->n_classes && scores[i] > scores[candidate->class_number])
      candidate->class_number = i;
  }
  candidate->score = scores[candidate->class_number];
  if (params->score_coding == CUF_SCORES_SOFTMAX)
    candidate->score = exp (candidate->score) / sum;
  if (level->classes.values)
    candidate->class_number = (int) value_at (&level->classes, slot, candidate->item, 0);
  if (level->objectness.values)
    candidate->score =
        sqrt (candidate->score * value_at (&level->objectness, slot, candidate->item, 0));
}

static int
best_first (const void *a, const void *b)
{
  const Candidate *first = a, *second = b;

  return first->score != second->score ? (first->score < second->score ? 1 : -1)
                                       : first->order - second->order;
}

static double
overlap (const double a[4], const double b[4])
{
  const double shared = fmax (fmin (a[2], b[2]) - fmax (a[0], b[0]), 0) *
      fmax (fmin (a[3], b[3]) - fmax (a[1], b[1]), 0);

  return shared > 0
      ? shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)
      : 0;
}

/* Moves the chosen ones to the front. Returns how many there are, up to max_count + 1. */
static int
choose (const CufDecodeParams *params, const Level *levels, const uint8_t *is_wanted, int slot,
    Candidate *list)
{
  const int classes_each = params->score_coding == CUF_SCORES_SIGMOID ? params->n_classes : 1;
  int count = 0, kept = 0;

  for (int level = 0; level < params->n_levels; level++) {
    for (int i = 0; i < params->levels[level].n_items * classes_each; i++) {
      list[count] = (Candidate){ level, i / classes_each, i % classes_each, count };
      set_score (params, &levels[level], slot, &list[count]);
      set_edges (params, &levels[level], slot, &list[count]);
      count += list[count].score > params->min_score &&
          (!is_wanted || is_wanted[list[count].class_number]);
    }
  }
  qsort (list, count, sizeof *list, best_first);
  for (int i = 0; i < count && kept <= params->max_count; i++) {
    bool is_free = true;

    for (int j = 0; j < kept && is_free && params->most_overlap < 1; j++)
      is_free = list[j].class_number != list[i].class_number ||
          overlap (list[j].edges, list[i].edges) <= params->most_overlap;
    if (is_free)
      list[kept++] = list[i];
  }
  return kept;
}

static bool
is_near (double actual, double expected)
{
  return fabs (actual - expected) <= 2e-6 * fmax (fabs (expected), 64);
}

static bool
is_row_of (const CufDecodeParams *params, const Level *levels, int slot, const Candidate *expected,
    const float *row)
{
  bool matches = row[CUF_ROW_SLOT] == (float) slot &&
      row[CUF_ROW_CLASS] == (float) expected->class_number &&
      fabs (row[CUF_ROW_SCORE] - expected->score) <= 1e-6;

  for (int i = 0; i < 4; i++)
    matches &= is_near (row[CUF_ROW_EDGES + i], expected->edges[i]);
  for (int i = 0; i < 3 * params->n_points; i++) {
    const double value = i % 3 < params->point_fields
        ? value_at (&levels[expected->level].points, slot, expected->item,
              i / 3 * params->point_fields + i % 3)
        : 1;

    matches &= is_near (
        row[CUF_ROW_POINTS + i], i % 3 < 2 ? place (params, expected, i % 3, value) : value);
  }
  return matches;
}

static void
check_slot (Case *test, const CufDecodeParams *params, const Level *levels,
    const uint8_t *is_wanted, int slot)
{
  Candidate *list = malloc (cuf_decode_candidates (params) * sizeof *list);
  const int count = choose (params, levels, is_wanted, slot, list),
            width = cuf_row_floats (params->n_points);
  const CufDecoded on_cpu = cuf_decode_get (test->ops[0], slot),
                   on_gpu = cuf_decode_get (test->ops[test->n_ops - 1], slot);

  if (on_cpu.count + on_cpu.has_more != count)
    fail (test, "slot %d has %d rows, and not %d", slot, on_cpu.count + on_cpu.has_more, count);
  for (int i = 0; i < on_cpu.count && !test->failed; i++) {
    if (!is_row_of (params, levels, slot, &list[i], on_cpu.rows + i * width))
      fail (test, "row %d of slot %d is not item %d", i, slot, list[i].item);
  }
  if (on_gpu.count != on_cpu.count || on_gpu.has_more != on_cpu.has_more ||
      memcmp ((const void *) on_gpu.rows, on_cpu.rows, sizeof (float) * width * on_cpu.count) != 0)
    fail (test, "the backends differ in slot %d, with %d and %d rows", slot, on_cpu.count,
        on_gpu.count);
  free (list);
}

static CufDecodeParams
random_params (Random *random)
{
  CufDecodeParams params = { 0 };

  params.n_levels = random_int (random, 1, CUF_MAX_LEVELS);
  params.score_coding = random_int (random, 0, CUF_SCORES_LABELLED);
  params.box_coding = random_int (random, 0, CUF_BOXES_CELL);
  params.n_classes = random_int (random, 1, one_in (random, 2) ? 3 : MAX_CLASSES);
  params.has_background = params.score_coding == CUF_SCORES_SOFTMAX && one_in (random, 2);
  params.n_points = one_in (random, 2) ? 0 : random_int (random, 1, MAX_POINTS);
  params.point_fields = random_int (random, 2, 3);
  params.min_score = one_in (random, 4) ? 0 : (float) random_real (random, 0, 1);
  params.most_overlap = one_in (random, 6) ? 1 : (float) random_real (random, 0, 1);
  params.max_count = random_int (random, 1, 1 << random_int (random, 0, 11));
  return params;
}

void
check_decode (Case *test)
{
  Random *random = &test->random;
  CufDecodeParams params = random_params (random);
  const int slots = random_int (random, 1, 4);
  /* The scores of a softmax can lie closer together than float32 tells, if there are many. */
  const int most_items = params.score_coding == CUF_SCORES_SOFTMAX ? 6
      : params.score_coding == CUF_SCORES_SIGMOID                  ? 300
                                                  : 1 << random_int (random, 3, 13);
  uint8_t wanted[MAX_CLASSES];
  const uint8_t *is_wanted = one_in (random, 3) ? wanted : NULL;
  Level levels[CUF_MAX_LEVELS] = { 0 };

  for (int i = 0; i < MAX_CLASSES; i++)
    wanted[i] = one_in (random, 2);
  for (int i = 0; i < params.n_levels; i++) {
    CufLevel *level = &params.levels[i];

    level->n_items = random_int (random, 1, most_items);
    level->columns = random_int (random, 1, 40);
    level->scale[0] = (float) random_int (random, 1, 4);
    level->scale[1] = (float) random_int (random, 1, 4);
    levels[i] = level_new (test, &params, slots, level->n_items);
  }
  describe (test, "scores %d, boxes %d, %d classes, %ld candidates, at most %d",
      params.score_coding, params.box_coding, params.n_classes,
      (long) cuf_decode_candidates (&params), params.max_count);

  for (int op = 0; op < test->n_ops; op++) {
    for (int i = 0; i < params.n_levels; i++) {
      params.levels[i].boxes = levels[i].boxes.views[op];
      params.levels[i].scores = levels[i].scores.views[op];
      params.levels[i].classes = levels[i].classes.views[op];
      params.levels[i].points = levels[i].points.views[op];
      params.levels[i].objectness = levels[i].objectness.views[op];
    }
    require (cuf_decode_plan (test->ops[op], &params, is_wanted, MAX_CLASSES, &test->error) &&
            cuf_decode_run (test->ops[op], slots, &test->error),
        &test->error);
  }
  for (int slot = 0; slot < slots; slot++)
    check_slot (test, &params, levels, is_wanted, slot);
  for (Level *level = levels; level < levels + params.n_levels; level++) {
    array_free (test, &level->boxes);
    array_free (test, &level->scores);
    array_free (test, &level->classes);
    array_free (test, &level->points);
    array_free (test, &level->objectness);
  }
}

typedef struct {
  CufPictureParams params;
  Array array;
} Drawn;

static Expected
drawn_reference (void *data, int component, int x, int y)
{
  const Drawn *drawn = data;
  const CufPictureParams *params = &drawn->params;
  const CufRect part = params->part,
                all = cuf_turn_rect (params->turn, part, part.width, part.height),
                from = cuf_turn_rect (cuf_turn_inverse (params->turn), (CufRect){ x, y, 1, 1 },
                    all.width, all.height);
  const double code = component == 3
      ? 255
      : value_at (&drawn->array, params->slot, (part.y + from.y) * params->width + part.x + from.x,
            params->fields[component]) *
              params->gains[component] +
          params->offsets[component];
  const double clamped = fmin (fmax (code, 0), 255);

  return (Expected){ clamped - 1e-3, clamped + 1e-3 };
}

void
check_model_picture (Case *test)
{
  Random *random = &test->random;
  const int width = random_int (random, 1, 200), height = random_int (random, 1, 40);
  Drawn drawn = { { .slot = 1, .width = width, .part = random_rect (test, width, height) },
    array_new (test, 2, width * height, 3, -100, 1100, 1 / 1024.0) };
  CufPictureParams *params = &drawn.params;

  params->turn.transpose = one_in (random, 2);
  params->turn.flip_x = one_in (random, 2);
  params->turn.flip_y = one_in (random, 2);
  for (int i = 0; i < 3; i++) {
    params->fields[i] = random_int (random, 0, 2);
    params->gains[i] = (float) random_real (random, 100, 300);
    params->offsets[i] = (float) random_real (random, -20, 20);
  }

  const CufRect turned = cuf_turn_rect (params->turn, params->part, width, height);
  CufPicture picture = cuf_picture_gray8 (turned.width, turned.height);
  if (one_in (random, 2))
    picture.format = cuf_format_by_name ("RGBx");

  Frame out = frame_new_output (test, &picture);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    params->view = drawn.array.views[op];
    cuf_decode_set_picture (test->ops[op], params);
    require (cuf_op_run (test->ops[op], &(CufRun){ .out = &out.images[op] }, &test->error),
        &test->error);
  }
  check_output (test, &out, drawn_reference, &drawn);
  frame_free (test, &out);
  array_free (test, &drawn.array);
}
